"""A text has one label in each of several columns, such as a sentiment for each aspect."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from textklas.labels import COLUMN_SIGN, LABEL_SEPARATOR
from textklas.metrics import distinct_rows
from textklas.tasks.base import LabelColumn, Task
from textklas.tasks.calibration import Calibration, temperature, threshold
from textklas.tasks.one_label import OneLabel

_ONE = OneLabel()


@dataclass(frozen=True)
class LabelColumns(Task):
    """A class is a column with one of its labels, as in `harga=positif`. Each column has a winner.

    `silent` is the label of a column that a text does not speak of. If `numbered`, the labels are
    given back as whole numbers.
    """

    name = "a label a column"
    exclusive = False
    enough_held_out = 2_000
    settings: ClassVar = {"classifier": "aspects"}

    names: Sequence[str]
    silent: str
    numbered: bool = False
    classes: Sequence[str] = ()

    def with_classes(self, classes: Sequence[Any]) -> Self:
        are_numbers = all(
            name.rpartition(COLUMN_SIGN)[2].removeprefix("-").isdecimal() for name in classes
        )
        return replace(self, classes=list(classes), numbered=self.numbered and are_numbers)

    @cached_property
    def columns(self) -> dict[str, LabelColumn]:
        found: dict[str, dict[int, Any]] = {name: {} for name in self.names}
        for at, own in enumerate(self.classes):
            name, _, label = own.rpartition(COLUMN_SIGN)
            found.setdefault(name, {})[at] = int(label) if self.numbered else label
        return {
            name: LabelColumn(_ONE, np.array(list(own)), np.array(list(own.values())))
            for name, own in found.items()
            if own
        }

    @cached_property
    def labels(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct labels of all columns, and which of them each class has."""
        own = [name.rpartition(COLUMN_SIGN)[2] for name in self.classes]
        return np.unique(own, return_inverse=True)

    @cached_property
    def is_silent(self) -> np.ndarray:
        """Whether each class says that its column is not spoken of."""
        return np.array([name.endswith(COLUMN_SIGN + self.silent) for name in self.classes])

    @cached_property
    def silences(self) -> list[tuple[int, np.ndarray]]:
        """The silent class and the other classes of each column that has both."""
        classes = (column.classes for column in self.columns.values())
        return [
            (at, own[own != at])
            for own in classes
            for at in own[self.is_silent[own]]
            if len(own) > 1
        ]

    def cells(self, values: np.ndarray) -> np.ndarray:
        labels, which = self.labels
        cells = np.zeros((len(self.columns), len(values), len(labels)), values.dtype)
        for own, column in zip(cells, self.columns.values(), strict=True):
            own[:, which[column.classes]] = values[:, column.classes]
        return cells.reshape(-1, len(labels))

    def row_weights(self, flags: np.ndarray) -> np.ndarray:
        return np.ones(len(flags))  # The threshold makes up for the many silent cells.

    def scores_from_shares(self, shares: np.ndarray, floor: float) -> np.ndarray:
        return _ONE.scores_from_shares(shares, floor)

    def calibrate(self, scores: np.ndarray, truth: np.ndarray) -> Calibration:
        """Give each column a scale, and move the line between silent and spoken of."""
        thresholds, scales = self.thresholds(scores, truth), np.ones(scores.shape[1])
        for _, own, _ in self.columns.values():
            scales[own] = temperature((scores - thresholds)[:, own], truth[:, own])
        return Calibration(scales, -scales * thresholds)

    def thresholds(self, scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """Return one cut for all columns, as each alone has few rows that speak of it."""
        margins, spoken = [np.zeros(0)], [np.zeros(0, bool)]
        for silent, others in self.silences:
            margins.append(scores[:, others].max(1) - scores[:, silent])
            spoken.append(~truth[:, silent])
        return -threshold(np.concatenate(margins), np.concatenate(spoken)) * self.is_silent

    def decide(self, logits: np.ndarray) -> np.ndarray:
        return self._by_column(_ONE.decide, logits).astype(bool)

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return self._by_column(_ONE.probabilities, logits)

    def sureness(self, chances: np.ndarray) -> np.ndarray:
        return np.column_stack([chances[:, c.classes].max(1) for c in self.columns.values()])

    def rightness(self, truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        same = truth == predicted
        return np.column_stack([same[:, c.classes].all(1) for c in self.columns.values()])

    def predictions(self, classes: np.ndarray, logits: np.ndarray) -> np.ndarray:
        return np.column_stack(
            [_ONE.predictions(labels, logits[:, own]) for _, own, labels in self.columns.values()]
        )

    def codes(self, classes: np.ndarray, logits: np.ndarray) -> tuple[list[Any], np.ndarray]:
        flags = self.decide(logits) & ~self.is_silent
        first, codes = distinct_rows(flags)
        return [LABEL_SEPARATOR.join(classes[row]) for row in flags[first]], codes

    def ranking(self, chances: np.ndarray) -> np.ndarray:
        return np.lexsort((-chances, self.is_silent, ~self.decide(chances[None])[0]))

    def _by_column(self, convert: Any, logits: np.ndarray) -> np.ndarray:
        converted = np.zeros(logits.shape)
        for _, own, _ in self.columns.values():
            converted[:, own] = convert(logits[:, own])
        return converted
