"""The features a model knows, and how their counts are weighted."""

from functools import cached_property
from typing import Any

import numpy as np

from textklas.compiled.index import Index, build_index
from textklas.compiled.jit import kernel
from textklas.config import Config
from textklas.features.folding import inverse_root
from textklas.features.keys import KIND_BITS, PIECE
from textklas.parts import checked


class Vocabulary:
    """`frequencies[j]` of the `texts` training texts have the feature `keys[j]`.

    A count is multiplied by `scales`. Words and character n-grams are then
    normalised apart. The "tokens" norm is the root of the summed squared scales, a repeat counted
    each time: unlike "l2" it is a sum over words, so it folds into a table.
    """

    def __init__(
        self, config: Config, keys: np.ndarray, frequencies: np.ndarray, texts: int
    ) -> None:
        checked(keys, np.int64, None)
        checked(frequencies, np.integer, len(keys), within=range(1, int(texts) + 1))
        self.config, self.keys, self.frequencies, self.texts = config, keys, frequencies, int(texts)
        self.is_piece = (keys & KIND_BITS == PIECE).astype(np.uint8)
        if config.features != "tfidf":
            scales = np.ones(len(keys))
        elif config.idf == "smooth":
            scales = np.log((1 + texts) / (1 + frequencies)) + 1
        else:
            scales = np.log10(texts / frequencies)
        self.scales = scales.astype(np.float32)
        self.normalised = config.features == "tfidf" and config.norm != "none"

    @cached_property
    def index(self) -> Index:
        """Only a matrix needs this. A folded model has tables of its own."""
        return build_index(self.keys)

    @property
    def is_additive(self) -> bool:
        """Tell whether a text's weighted features and norms are sums over its tokens."""
        config = self.config
        l2 = self.normalised and config.norm == "l2"
        return not (config.features == "onehot" or config.sublinear_tf or l2)

    def weigh(self, counts: Any) -> Any:
        """Turn a CSR matrix of counts into features, in place."""
        if self.config.features == "onehot":
            counts.data[:] = 1
        elif self.config.sublinear_tf:
            np.log(counts.data, out=counts.data)
            counts.data += 1
        if self.config.features == "tfidf":
            matrix = counts.data, counts.indices, counts.indptr
            _scale(*matrix, self.scales, self.is_piece, self.normalised, self.config.norm == "l2")
        return counts


def common_features(config: Config, frequencies: np.ndarray) -> np.ndarray:
    """Return the features to keep, given how many texts have each."""
    least = config.min_df
    if len(frequencies) > config.max_features:  # Equally common features stay or go together.
        cut = np.partition(frequencies, -config.max_features - 1)[-config.max_features - 1]
        least = max(least, cut + 1)
    kept = np.flatnonzero(frequencies >= least)
    # Commonest first: those then never collide in the index, and share cache lines.
    return kept[np.argsort(-frequencies[kept], kind="stable")]


@kernel
def _scale(
    values: np.ndarray,
    columns: np.ndarray,
    offsets: np.ndarray,
    scales: np.ndarray,
    is_piece: np.ndarray,
    normalised: bool,
    l2: bool,
) -> None:
    for row in range(len(offsets) - 1):
        words = pieces = 0.0
        for at in range(offsets[row], offsets[row + 1]):
            scale, piece = scales[columns[at]], is_piece[columns[at]]
            values[at] *= scale
            square = values[at] * (values[at] if l2 else scale)
            words, pieces = words + square * (1 - piece), pieces + square * piece
        if normalised:
            words, pieces = inverse_root(words), inverse_root(pieces)
            for at in range(offsets[row], offsets[row + 1]):
                values[at] *= pieces if is_piece[columns[at]] else words
