"""Making scores honest, by fitting them to rows that the classifier did not see."""

from typing import NamedTuple, Self

import numpy as np

from textklas.metrics import ratio

_FEWEST_FOR_A_THRESHOLD = 10


class Calibration(NamedTuple):
    """Labels and probabilities both come from `scores * scales + offsets`, so they agree."""

    scales: np.ndarray
    offsets: np.ndarray

    @classmethod
    def none(cls, classes: int) -> Self:
        return cls(np.ones(classes), np.zeros(classes))

    def apply(self, scores: np.ndarray) -> np.ndarray:
        logits = scores * self.scales
        logits += self.offsets
        return logits


def temperature(scores: np.ndarray, truth: np.ndarray) -> float:
    """Return the factor on the scores that makes the true labels likeliest."""
    # One imagined mistake keeps the factor finite when every row was right.
    wanted = (truth * len(truth) + 1 / truth.shape[1]) / (len(truth) + 1)
    scores = scores - scores.max(1, keepdims=True)
    low, high = 1e-4, 1e2
    for _ in range(24):  # The loss is convex, so its slope changes sign once.
        scale = np.sqrt(low * high)
        chances = np.exp(scale * scores)
        slope = ((chances / chances.sum(1, keepdims=True) - wanted) * scores).sum()
        low, high = (low, scale) if slope > 0 else (scale, high)
    return float(scale)


def threshold(scores: np.ndarray, truth: np.ndarray) -> float:
    """Return the middle of the cut-offs whose F1 is close to the best; the very best is noise."""
    if min(truth.sum(), (~truth).sum()) < _FEWEST_FOR_A_THRESHOLD:
        return 0
    values, which = np.unique(-scores, return_inverse=True)
    hits, claimed = np.cumsum(np.bincount(which, truth)), np.cumsum(np.bincount(which))
    f1 = ratio(2 * hits, claimed + truth.sum())
    cuts = -(values + np.append(values[1:], values[-1] + 1)) / 2
    return float(np.median(cuts[f1 >= 0.97 * f1.max()]))
