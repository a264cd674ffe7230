"""Fitting a calibration to the scores of rows that the classifier did not see."""

import numpy as np

from textklas.metrics import ratio
from textklas.model.calibration import Calibration

_FEWEST_FOR_A_THRESHOLD = 10


def fit_calibration(scores: np.ndarray, truth: np.ndarray, multilabel: bool) -> Calibration:
    classes = truth.shape[1]
    if not multilabel:
        return Calibration(np.full(classes, _temperature(scores, truth)), np.zeros(classes))
    thresholds = fit_thresholds(scores, truth)
    margins = (scores - thresholds).T[..., None] * [0, 1]
    sides = np.stack([~truth.T, truth.T], -1)
    scales = np.array([_temperature(*pair) for pair in zip(margins, sides, strict=True)])
    return Calibration(scales, -scales * thresholds)


def fit_thresholds(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return np.array([_threshold(*label) for label in zip(scores.T, truth.T, strict=True)])


def _temperature(scores: np.ndarray, truth: np.ndarray) -> float:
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


def _threshold(scores: np.ndarray, truth: np.ndarray) -> float:
    """Return the middle of the cut-offs whose F1 is close to the best; the very best is noise."""
    if min(truth.sum(), (~truth).sum()) < _FEWEST_FOR_A_THRESHOLD:
        return 0
    values, which = np.unique(-scores, return_inverse=True)
    hits, claimed = np.cumsum(np.bincount(which, truth)), np.cumsum(np.bincount(which))
    f1 = ratio(2 * hits, claimed + truth.sum())
    cuts = -(values + np.append(values[1:], values[-1] + 1)) / 2
    return float(np.median(cuts[f1 >= 0.97 * f1.max()]))
