"""The arithmetic that turns texts into vectors for words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

_WINDOW, _CONTEXTS, _PASSES = 20, 15_000, 15


def has_words(rows: Sequence[Sequence[int]], words: int) -> Any:
    """Return a 0/1 matrix (rows, words)."""
    distinct = [sorted(set(row)) for row in rows]
    offsets = np.cumsum([0, *map(len, distinct)])
    columns = np.fromiter((word for row in distinct for word in row), np.int32)
    return sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, offsets), (len(rows), words)
    )


def company_vectors(documents: Sequence[Sequence[int]], words: int, size: int) -> np.ndarray:
    """Describe each word by the company that it keeps: an SVD of its positive PMI with others.

    Words are numbered from the commonest, and only the common ones count as company.
    """
    step = _WINDOW // 2
    windows = [
        d[at : at + _WINDOW] for d in documents for at in range(0, max(len(d) - step, 1), step)
    ]
    has = has_words(windows, words)
    pairs = (has.T @ has[:, :_CONTEXTS]).tocoo()
    others = pairs.row != pairs.col
    cells = pairs.data[others], (pairs.row[others], pairs.col[others])
    return ppmi_vectors(sparse.coo_array(cells, pairs.shape), size)


def ppmi_vectors(pairs: Any, size: int) -> np.ndarray:
    """Return a vector for each row of a COO matrix of counts, from its positive PMI."""
    row, column, count = pairs.row, pairs.col, pairs.data
    contexts = np.bincount(column, count) ** 0.75
    pmi = np.log(count * contexts.sum() / np.bincount(row, count)[row] / contexts[column])
    positive = pmi > 0
    table = sparse.csr_array(
        (pmi[positive].astype(np.float32), (row[positive], column[positive])), pairs.shape
    )
    # Half-way to rows of equal length, so that common words do not decide every axis.
    table = sparse.diags_array(np.maximum(table.power(2).sum(1), 1e-9) ** -0.25) @ table
    left, strengths, _ = randomized_svd(table, size, n_iter=3, random_state=0)
    return normalize(left * np.sqrt(strengths)).astype(np.float32)


def ridge(inputs: np.ndarray, targets: np.ndarray, penalty: float) -> np.ndarray:
    square = inputs.T @ inputs + penalty * np.eye(inputs.shape[1], dtype=np.float32)
    return np.linalg.solve(square, inputs.T @ targets)


def summing_to(texts: Any, targets: np.ndarray, clues: np.ndarray, penalty: float) -> np.ndarray:
    """Return vectors for words such that `texts @ vectors` is near `targets`, less their mean.

    Each starts from a linear map of the word's `clues`, which is all that an unseen word gets, and
    moves away from that by ridge regression.
    """
    guessed = np.column_stack([texts @ clues, np.ones(len(targets), np.float32)])
    mapping = ridge(guessed, targets, 20)
    return clues @ mapping[:-1] + _sparse_ridge(texts, targets - guessed @ mapping, penalty)


def main_axes(vectors: np.ndarray, size: int, weights: np.ndarray) -> np.ndarray:
    """Return the rows on their first principal axes."""
    centred = vectors - np.average(vectors, 0, weights).astype(np.float32)
    axes = np.linalg.eigh((centred * weights[:, None].astype(np.float32)).T @ centred)[1]
    return centred @ axes[:, : -size - 1 : -1]


def _sparse_ridge(inputs: Any, targets: np.ndarray, penalty: float) -> np.ndarray:
    """Conjugate gradients on all columns at once, which scipy's solvers take one by one."""
    transposed, diagonal = inputs.T.tocsr(), (inputs.power(2).sum(0) + penalty)[:, None]
    residual = transposed @ targets
    solution, direction = np.zeros_like(residual), residual / diagonal
    size = (residual * direction).sum(0)
    for _ in range(_PASSES):
        image = transposed @ (inputs @ direction) + penalty * direction
        step = size / (direction * image).sum(0)
        solution += step * direction
        residual -= step * image
        before, size = size, (residual * residual / diagonal).sum(0)
        direction = residual / diagonal + size / before * direction
    return solution
