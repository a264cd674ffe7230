"""Each text has one of the classes."""

from typing import Any

import numpy as np

from textklas.tasks.base import Task
from textklas.tasks.calibration import Calibration, temperature


class OneLabel(Task):
    """The highest score wins, and the chances are the softmax of the scores."""

    name = "one label"
    exclusive = True
    enough_held_out = 2_000

    def row_weights(self, flags: np.ndarray) -> np.ndarray:
        rows, classes = flags.shape
        return (rows / classes / np.maximum(flags.sum(0), 1))[flags.argmax(1)]

    def scores_from_shares(self, shares: np.ndarray, floor: float) -> np.ndarray:
        return np.log(shares + floor)

    def calibrate(self, scores: np.ndarray, truth: np.ndarray) -> Calibration:
        classes = truth.shape[1]
        return Calibration(np.full(classes, temperature(scores, truth)), np.zeros(classes))

    def decide(self, logits: np.ndarray) -> np.ndarray:
        return logits.argmax(1)[:, None] == np.arange(logits.shape[1])

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        columns = logits.T.copy()  # numpy is slow to reduce along a short last axis.
        columns -= columns.max(0)
        np.exp(columns, out=columns)
        columns /= sum(columns)  # In one order, so that the batch size cannot move the last digit.
        return columns.T

    def sureness(self, chances: np.ndarray) -> np.ndarray:
        return chances.max(1, keepdims=True)

    def rightness(self, truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return (truth == predicted).all(1, keepdims=True)

    def predictions(self, classes: np.ndarray, logits: np.ndarray) -> np.ndarray:
        return classes[logits.argmax(1)]

    def codes(self, classes: np.ndarray, logits: np.ndarray) -> tuple[list[Any], np.ndarray]:
        return classes.tolist(), logits.argmax(1)
