"""The arithmetic of scores. Truth and predictions are boolean arrays of shape (rows, classes)."""

import numpy as np


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Divide, with 0/0 as 0."""
    return part / np.where(whole > 0, whole, 1)


def mean_f1(hits: np.ndarray, actual: np.ndarray, claimed: np.ndarray) -> np.ndarray:
    """Average F1 along the last axis, over the classes that occur or were predicted."""
    return ratio(ratio(2 * hits, actual + claimed).sum(-1), (actual + claimed > 0).sum(-1))


def macro_f1(truth: np.ndarray, predicted: np.ndarray) -> float:
    return float(mean_f1((truth & predicted).sum(0), truth.sum(0), predicted.sum(0)))


def accuracy(truth: np.ndarray, predicted: np.ndarray) -> float:
    """Return the share of rows whose labels are all right."""
    return float((truth == predicted).all(1).mean())


def kappa(truth: np.ndarray, predicted: np.ndarray, exclusive: bool) -> float:
    """Return Cohen's kappa. With several labels a row, it is over all the yes-or-no decisions."""
    actual, claimed = truth.mean(0), predicted.mean(0)
    if exclusive:
        missed, by_chance = 1 - accuracy(truth, predicted), 1 - actual @ claimed
    else:
        missed, by_chance = (
            (truth != predicted).mean(),
            (actual + claimed - 2 * actual * claimed).mean(),
        )
    return float(1 - missed / by_chance) if by_chance else 0.0


def roc_curve(truth: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return one class's false and true positive rates, as the threshold falls past each chance."""
    which = np.unique(-chances, return_inverse=True)[1]
    false, true = (np.append(0, np.bincount(which, side).cumsum()) for side in (~truth, truth))
    return ratio(false, false[-1]), ratio(true, true[-1])


def auc(false: np.ndarray, true: np.ndarray) -> float | None:
    """Return the area under a ROC curve, or None if the class has all the rows or none."""
    return float(np.trapezoid(true, false)) if false[-1] and true[-1] else None


def distinct_rows(flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the number of one row of each kind, and each row's kind."""
    packed = np.ascontiguousarray(np.packbits(flags, axis=1))
    rows = packed.view(f"V{packed.shape[1]}")[:, 0]
    return np.unique(rows, return_index=True, return_inverse=True)[1:]
