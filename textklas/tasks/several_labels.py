"""A text has any number of the classes."""

from typing import Any

import numpy as np

from textklas.labels import LABEL_SEPARATOR
from textklas.metrics import distinct_rows
from textklas.tasks.base import Task
from textklas.tasks.calibration import Calibration, temperature, threshold


class SeveralLabels(Task):
    """Each label is a decision of its own: present if its logit is at least zero."""

    name = "several labels"
    exclusive = False
    enough_held_out = 8_000  # Each label needs a threshold, and some are rare.

    def row_weights(self, flags: np.ndarray) -> np.ndarray:
        return np.ones(len(flags))  # The thresholds make up for rare labels.

    def scores_from_shares(self, shares: np.ndarray, floor: float) -> np.ndarray:
        return np.log((shares + floor) / (np.maximum(1 - shares, 0) + floor))

    def calibrate(self, scores: np.ndarray, truth: np.ndarray) -> Calibration:
        """Give each label a scale, and an offset that puts its threshold at a chance of 0.5."""
        thresholds = self.thresholds(scores, truth)
        margins = (scores - thresholds).T[..., None] * [0, 1]
        sides = np.stack([~truth.T, truth.T], -1)
        scales = np.array([temperature(*pair) for pair in zip(margins, sides, strict=True)])
        return Calibration(scales, -scales * thresholds)

    def thresholds(self, scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return np.array([threshold(*label) for label in zip(scores.T, truth.T, strict=True)])

    def decide(self, logits: np.ndarray) -> np.ndarray:
        return logits >= 0

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return 0.5 + 0.5 * np.tanh(logits / 2)

    def sureness(self, chances: np.ndarray) -> np.ndarray:
        return np.maximum(chances, 1 - chances)

    def rightness(self, truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return truth == predicted

    def predictions(self, classes: np.ndarray, logits: np.ndarray) -> np.ndarray:
        return self.decide(logits).astype(int)

    def codes(self, classes: np.ndarray, logits: np.ndarray) -> tuple[list[Any], np.ndarray]:
        flags = self.decide(logits)
        first, codes = distinct_rows(flags)
        return [LABEL_SEPARATOR.join(map(str, classes[row])) for row in flags[first]], codes
