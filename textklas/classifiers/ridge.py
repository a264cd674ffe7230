"""A ridge regression that finds how much each kind of column matters (MacKay, 1992)."""

import threading
from functools import cache
from typing import Any

import numpy as np

_PENALTY, _PRIOR_STRENGTH, _ROUNDS = 4.0, 3.0, 6
_ROWS_AT_ONCE = 1_024
_ONE_AT_A_TIME = threading.Lock()


def fit_ridge(
    vectors: np.ndarray, flags: np.ndarray, weights: np.ndarray, kinds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weights and bias that bring each vector nearest to +1 or -1 for each class.

    The columns of one of the `kinds` share a penalty, which the rows themselves decide. So a task
    about subjects learns to ignore feelings, even from a few rows.
    """
    # BLAS's own threads would spin against those of the other fits. The limit is the process's.
    with _ONE_AT_A_TIME, _libraries().limit(limits=1, user_api="blas"):
        return _solved(*_moments(vectors, flags, weights), weights.sum(), kinds)


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController  # Loading a model has no need of it.

    return ThreadpoolController()


def _moments(
    vectors: np.ndarray, flags: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weighted XᵀX and XᵀY, where X ends in a column of ones and Y is +1 or -1."""
    square = np.zeros((vectors.shape[1] + 1,) * 2)
    towards = np.zeros((len(square), flags.shape[1]))
    for at in range(0, len(vectors), _ROWS_AT_ONCE):
        rows = slice(at, at + _ROWS_AT_ONCE)
        roots = np.sqrt(weights[rows, None], dtype=float)
        inputs = np.hstack([vectors[rows] * roots, roots])
        square += inputs.T @ inputs
        towards += inputs.T @ np.where(flags[rows], roots, -roots)
    return square, towards


def _solved(
    square: np.ndarray, towards: np.ndarray, total: float, kinds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    classes = towards.shape[1]
    free = max(classes - 1, 1)
    penalties = np.full(len(kinds), _PENALTY)
    for _ in range(_ROUNDS + 1):
        inverse = np.linalg.inv(square + np.diag([*penalties, 0]))  # The bias is not held back.
        solution = inverse @ towards
        errors = max(total * classes - (towards * solution).sum(), 1e-9)
        # How many weights of each kind the rows pin down, and how large they are beside the noise.
        pinned = np.bincount(kinds, 1 - penalties * inverse.diagonal()[:-1]) * free
        sizes = (
            np.bincount(kinds, np.square(solution[:-1]).sum(1)) * max(total - 1, 1) * free / errors
        )
        penalties = np.maximum(
            (pinned + _PRIOR_STRENGTH) / (sizes + _PRIOR_STRENGTH / _PENALTY), 0.1
        )[kinds]
    return solution[:-1], solution[-1]
