"""What every feature block provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

import numpy as np

from textklas.config import FITTING_SETTINGS, Config, settings_key
from textklas.features.folding import Folded
from textklas.parts import Parts
from textklas.text.chain import Chain
from textklas.text.lexicon import Tokenised


class FittedBlock(NamedTuple):
    """A block, and a function that gives its matrix for any rows of the training texts."""

    block: "Block"
    matrix_of: Callable[[np.ndarray], Any]


Fitter: TypeAlias = Callable[[Config, np.ndarray], FittedBlock]


class Block(ABC):
    """Turns texts into `width` columns of numbers. It is its `parts`, which a model file holds."""

    width: int
    holds: ClassVar[tuple[str, ...]] = ()  # Other blocks, if it has them inside it.

    def __init__(self, chain: Chain, parts: Parts) -> None:
        self.chain, self.parts = chain, parts

    @classmethod
    def new(cls, chain: Chain) -> Self:
        """Return a block that needs no training texts."""
        return cls(chain, {})

    @classmethod
    def study_key(cls, config: Config) -> str:
        """Return what two configs must share for one `study` to serve both."""
        return settings_key(config, FITTING_SETTINGS)

    @classmethod
    def study(cls, chain: Chain, texts: Tokenised) -> Fitter:
        """Do the costly work on all training texts once, and return a way to fit any rows."""
        return cls.new(chain).fitter(texts)

    def fitter(self, texts: Tokenised) -> Fitter:
        """Return the fitter of a block that has nothing to learn."""
        fitted = FittedBlock(self, self.matrix(texts).__getitem__)
        return lambda config, rows: fitted

    @abstractmethod
    def matrix(self, texts: Tokenised) -> Any:
        """Return (texts, width), as an array or a CSR matrix."""

    def names(self, texts: Tokenised) -> list[str]:
        """Name each column, given the texts that the block was fitted to."""
        return [f"{type(self).__name__.lower()}_{at}" for at in range(self.width)]

    def fold(self, weights: np.ndarray, share: float) -> list[Folded] | None:
        """Return `matrix @ weights * share` as sums over tokens, or None if it is no such sum."""
        return None

    def offset(self, weights: np.ndarray) -> np.ndarray:
        """Return what every text gets of `matrix @ weights`, beside its tokens' sums or shares."""
        return np.zeros(weights.shape[1])

    def token_shares(self, text: Tokenised, weights: np.ndarray) -> np.ndarray | None:
        """Split one text's `matrix @ weights` into (tokens, classes), or return None."""
        return None

    def reduced(self, weights: np.ndarray) -> tuple["Block", np.ndarray]:
        """Return a smaller block, if there is one, and the weights that give it the same scores."""
        return self, weights


def joined(matrices: Sequence[Any]) -> Any:
    """Put the matrices of several blocks side by side."""
    if len(matrices) == 1:
        return matrices[0]
    from scipy import sparse

    return sparse.hstack(list(map(sparse.csr_array, matrices)), "csr")


def columns_of(blocks: Mapping[str, Block]) -> dict[str, slice]:
    """Return where each block's columns are in the joined matrix."""
    ends = np.cumsum([block.width for block in blocks.values()]).tolist()
    return {
        name: slice(end - blocks[name].width, end) for name, end in zip(blocks, ends, strict=True)
    }


def with_weights(
    blocks: Mapping[str, Block], weights: np.ndarray
) -> Iterator[tuple[Block, np.ndarray]]:
    """Pair each block with its own rows of a classifier's weights."""
    return ((blocks[name], weights[columns]) for name, columns in columns_of(blocks).items())


def total_offset(
    blocks: Mapping[str, Block], weights: np.ndarray, shares: Mapping[str, float] | None = None
) -> np.ndarray:
    offsets = [
        blocks[name].offset(weights[columns]) * (shares or {}).get(name, 1)
        for name, columns in columns_of(blocks).items()
    ]
    return np.sum(offsets, 0)


def fold_all(
    blocks: Mapping[str, Block], weights: np.ndarray, shares: Mapping[str, float] | None = None
) -> list[Folded] | None:
    """Fold every block, or return None if one of them does not fold.

    A block's share multiplies its weights. It is given apart, since a scaled copy may be large.
    """
    folded = []
    for name, columns in columns_of(blocks).items():
        if (sums := blocks[name].fold(weights[columns], (shares or {}).get(name, 1))) is None:
            return None
        folded += sums
    return folded
