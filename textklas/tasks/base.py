"""What every task provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from textklas.tasks.calibration import Calibration


class LabelColumn(NamedTuple):
    """One of several columns of labels: its own task, its places among the classes, its labels."""

    task: "Task"
    classes: np.ndarray
    labels: np.ndarray


@dataclass(frozen=True)
class Task(ABC):
    """The rules for one kind of label: how it is learned, decided, calibrated and written out.

    Flags, scores, logits and chances are all arrays of shape (texts, classes).
    """

    name: ClassVar[str]
    exclusive: ClassVar[bool]  # Whether a text has exactly one of the classes.
    enough_held_out: ClassVar[int]  # Rows on which to tune and calibrate.
    settings: ClassVar[Mapping[str, Any]] = {}  # The defaults that this kind of label changes.

    @property
    def columns(self) -> Mapping[str, LabelColumn]:
        """Each column by its name, if answers and scores go by column."""
        return {}

    def with_classes(self, classes: Sequence[Any]) -> Self:
        """Return this task for these classes, in this order."""
        return self

    def cells(self, values: np.ndarray) -> np.ndarray:
        """Turn (texts, classes) into what is scored: a row for each answer, a column a label."""
        return values

    def ranking(self, chances: np.ndarray) -> np.ndarray:
        """Order one text's classes by how much they are worth explaining."""
        return np.argsort(-chances, kind="stable")

    def describe(self) -> dict[str, Any]:
        """Return what a model file keeps: the task's name and its fields."""
        return {"name": self.name, **asdict(self)}

    @abstractmethod
    def row_weights(self, flags: np.ndarray) -> np.ndarray:
        """Return the weights that make up for unequal classes."""

    @abstractmethod
    def scores_from_shares(self, shares: np.ndarray, floor: float) -> np.ndarray:
        """Return the scores that have `shares` as their chances, were `floor` zero."""

    @abstractmethod
    def calibrate(self, scores: np.ndarray, truth: np.ndarray) -> Calibration:
        """Fit a calibration to the scores of held-out rows."""

    def thresholds(self, scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """Return what calibration would take off each class's score before deciding."""
        return np.zeros(scores.shape[1])

    @abstractmethod
    def decide(self, logits: np.ndarray) -> np.ndarray:
        """Return the flags of the predicted labels."""

    @abstractmethod
    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        """Return each class's chance."""

    @abstractmethod
    def sureness(self, chances: np.ndarray) -> np.ndarray:
        """Return (texts, decisions): the chance that each decision about a text is right."""

    @abstractmethod
    def rightness(self, truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """Return (texts, decisions): whether each of those decisions was right."""

    @abstractmethod
    def predictions(self, classes: np.ndarray, logits: np.ndarray) -> np.ndarray:
        """Return what `Model.predict` gives."""

    @abstractmethod
    def codes(self, classes: np.ndarray, logits: np.ndarray) -> tuple[list[Any], np.ndarray]:
        """Return the distinct answers as they are written in a cell, and which each text has."""
