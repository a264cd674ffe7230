"""From a classifier's scores to probabilities."""

from typing import NamedTuple, Self

import numpy as np


class Calibration(NamedTuple):
    """Labels and probabilities both come from `scores * scales + offsets`, so they agree.

    A single-label model has one scale (a temperature) and no offsets. A multi-label model has a
    scale for each label, and an offset that puts that label's threshold at probability 0.5.
    """

    scales: np.ndarray
    offsets: np.ndarray

    @classmethod
    def none(cls, classes: int) -> Self:
        return cls(np.ones(classes), np.zeros(classes))

    def apply(self, scores: np.ndarray) -> np.ndarray:
        logits = scores * self.scales
        logits += self.offsets
        return logits


def probabilities(logits: np.ndarray, multilabel: bool) -> np.ndarray:
    if multilabel:
        return 0.5 + 0.5 * np.tanh(logits / 2)
    columns = logits.T.copy()  # numpy is slow to reduce along a short last axis.
    columns -= columns.max(0)
    np.exp(columns, out=columns)
    columns /= sum(columns)  # In one order, so that the batch size cannot move the last digit.
    return columns.T
