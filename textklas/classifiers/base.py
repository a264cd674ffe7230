"""What every classifier provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from textklas.config import Config, Settings
from textklas.features.base import Block, columns_of, joined
from textklas.features.folding import sum_type
from textklas.parts import Parts, checked
from textklas.tasks import Task

EMBEDDINGS_ALONE = {"word_ngrams": 0, "char_ngrams": (), "concepts": False, "knowledge": False}


@dataclass(frozen=True)
class Problem:
    """Rows to learn from: a matrix for each feature block, and flags of shape (rows, classes).

    The rows come in an order that depends on their content alone, and `numbers` gives each one's
    place as the user had them. A classifier that `stops_early` also gets `held_out` rows.
    If the last columns are a table's own, `categories` says how many each has, or 0 for a number.
    """

    blocks: Mapping[str, Any]
    targets: np.ndarray
    task: Task
    weights: np.ndarray
    numbers: np.ndarray
    seed: int = 0
    held_out: tuple[Any, np.ndarray] | None = None
    categories: Sequence[int] = ()

    @cached_property
    def inputs(self) -> Any:
        """The blocks' matrices side by side."""
        return joined(list(self.blocks.values()))

    def row_weights(self, balance: bool) -> np.ndarray:
        return self.weights * self.task.row_weights(self.targets) if balance else self.weights


class Layout(NamedTuple):
    """What a fitted classifier takes and gives: each block's columns, and scores for a task."""

    columns: Mapping[str, slice]
    classes: int
    task: Task

    @property
    def features(self) -> int:
        return max(columns.stop for columns in self.columns.values())


class Classifier(ABC):
    """A fitted classifier is its `parts`: the plain arrays that a model file holds.

    It reads the first of `blocks`, and those of the others that are asked for. Tuning tries the
    values in `search`, and needs no new fit for a setting in `scoring_settings`. If it
    `screens_on_sample`, a large job tries only the values that did well on a sample of its rows.
    """

    blocks: ClassVar[tuple[str, ...]] = ("ngrams", "columns")
    defaults: ClassVar[Settings] = {}
    embedding_defaults: ClassVar[Settings] = {}
    column_defaults: ClassVar[Settings] = {}
    textless_defaults: ClassVar[Settings] = {}
    search: ClassVar[Mapping[str, tuple[Any, ...]]] = {}
    scoring_settings: ClassVar[tuple[str, ...]] = ()
    screens_on_sample: ClassVar[bool] = False
    stops_early: ClassVar[bool] = False  # Such a one is too slow to be fitted twice.

    def __init__(self, config: Config, parts: Parts, layout: Layout) -> None:
        self.config, self.parts, self.layout, self.task = config, parts, layout, layout.task

    @classmethod
    def defaults_for(cls, rows: int, classes: int, tokens_a_text: float, task: Task) -> Settings:
        """Return the defaults that depend on how much training data there is, and of what kind."""
        return {}

    @classmethod
    @abstractmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        """Fit, and return the parts."""

    @abstractmethod
    def scores(self, inputs: Any) -> np.ndarray:
        """Return (rows, classes), which the task turns into labels and probabilities."""

    def under(self, config: Config) -> Self:
        """Return this classifier under a config that differs only in `scoring_settings`."""
        return self if config == self.config else type(self)(config, self.parts, self.layout)

    def rescorer(self, matrices: Mapping[str, Any]) -> Callable[[Config], np.ndarray]:
        """Return a function that gives some rows' scores `under` any such config."""
        inputs = joined(list(matrices.values()))
        return lambda config: self.under(config).scores(inputs)

    def reduced(self, blocks: Mapping[str, Block]) -> "tuple[Mapping[str, Block], Classifier]":
        """Return the smallest blocks that give the same scores, and the classifier for them."""
        return blocks, self

    def scores_from_shares(self, shares: np.ndarray) -> np.ndarray:
        # Calibration needs a finite price for a class that got no share and was right.
        return self.task.scores_from_shares(shares, 0.02 if self.config.calibrate else 1e-12)


class Hyperplanes(Classifier):
    """A classifier whose scores are `inputs @ weights + bias`, and so can fold into a table."""

    def __init__(self, config: Config, parts: Parts, layout: Layout) -> None:
        super().__init__(config, parts, layout)
        weights, bias = self.hyperplanes()
        self.saved_weights = checked(weights, np.floating, layout.features, layout.classes)
        self.bias = checked(bias, np.float64, layout.classes)

    def hyperplanes(self) -> tuple[np.ndarray, np.ndarray]:
        return self.parts["weights"], self.parts["bias"].astype(np.float64)

    @cached_property
    def weights(self) -> np.ndarray:
        """(features, classes). This may be very large, and neither tuning nor folding needs it."""
        weights = self.saved_weights.astype(sum_type(self.saved_weights))
        for name, share in self.shares().items():
            weights[self.layout.columns[name]] *= share
        return weights

    def shares(self) -> dict[str, float]:
        """Return what each block's `saved_weights` are multiplied by, if by anything."""
        return {}

    def scores(self, inputs: Any) -> np.ndarray:
        return inputs @ self.weights + self.bias

    def reduced(self, blocks: Mapping[str, Block]) -> tuple[Mapping[str, Block], Classifier]:
        if len(blocks) == 1 or "weights" not in self.parts:
            return blocks, self
        kept = {
            name: blocks[name].reduced(self.parts["weights"][columns])
            for name, columns in self.layout.columns.items()
            if not self._is_silent(name)
        }
        blocks = {name: block for name, (block, _) in kept.items()}
        parts = self.parts | {"weights": np.vstack([weights for _, weights in kept.values()])}
        layout = self.layout._replace(columns=columns_of(blocks))
        return blocks, type(self)(self.config, parts, layout)

    def _is_silent(self, block: str) -> bool:
        """Tell whether this classifier gives the block a weight, and that is zero."""
        return f"{block}_weight" in self.scoring_settings and not getattr(
            self.config, f"{block}_weight"
        )


def row_parts(matrix: Any) -> Parts:
    """Return the parts of a classifier that keeps training rows, as a CSR matrix."""
    return {"values": matrix.data, "columns": matrix.indices, "offsets": matrix.indptr}


def checked_rows(parts: Parts, rows: int, features: int) -> Any:
    from scipy import sparse

    values = checked(parts["values"], np.floating, None)
    matrix = sparse.csr_array((values, parts["columns"], parts["offsets"]), (rows, features))
    matrix.check_format(full_check=True)
    return matrix
