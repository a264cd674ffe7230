"""A linear SVM with squared hinge loss, by dual coordinate descent (Hsieh et al., 2008).

It solves the problem that scikit-learn's LinearSVC does. LinearSVC would need a rescaled copy of
the matrix for each class, and its one random generator rules out fitting classes in threads.
"""

from typing import Any

import numpy as np

from textklas.compiled.jit import kernel

_MOST_PASSES = 200
_LONGEST_RUN, _RUNS = 8, 500


def fit_svm(
    matrix: Any,
    signs: np.ndarray,
    costs: np.ndarray,
    scales: np.ndarray,
    tolerance: float | None = None,
) -> tuple[np.ndarray, float]:
    """Fit on `matrix * scales`, and return weights for the unscaled matrix and the bias.

    `signs` is +1 or -1 for each row and `costs` its C. It stops when the root mean square of the
    projected gradients is within `tolerance`. By default that grows with the rows: few rows give
    small scores, which a loose fit would drown, and many give the same answers after a few passes.
    """
    rows = matrix.shape[0]
    tolerance = tolerance or np.clip(np.sqrt(rows) / 2_400, 0.005, 0.1)
    # A weight and its squared scale are read together, so they share a cache line.
    features = np.zeros((matrix.shape[1], 2), np.float32)
    features[:, 1] = np.square(scales)
    duals, gradients, bias = np.zeros(rows), np.zeros(rows), np.zeros(1)
    problem = matrix.data, matrix.indices, matrix.indptr, signs, 0.5 / costs
    rng, active = np.random.default_rng(0), np.arange(rows)
    for _ in range(_MOST_PASSES):
        error = _descend(*problem, _shuffled(active, rng), features, bias, duals, gradients)
        if error > tolerance:
            # Rows far on the right side of the margin rest until the others have settled.
            active = active[(duals[active] > 0) | (gradients[active] < error / 2)]
        elif len(active) < rows:
            active = np.arange(rows)
        else:
            break
    return features[:, 0], bias.item()


def column_sums(matrix: Any, weights: np.ndarray) -> np.ndarray:
    """Return `weights @ matrix`, without reading the rows that weigh nothing."""
    sums = np.zeros(matrix.shape[1], np.float32)
    _add_rows(matrix.data, matrix.indices, matrix.indptr, weights.astype(np.float32), sums)
    return sums


@kernel
def _add_rows(
    values: np.ndarray,
    columns: np.ndarray,
    offsets: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
) -> None:
    for row, weight in enumerate(weights):
        if weight:
            for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
                sums[np.uint32(columns[at])] += weight * values[at]


def _shuffled(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shuffle runs of rows, since memory gives up neighbours far sooner than single rows."""
    run = min(len(rows) // _RUNS + 1, _LONGEST_RUN)
    places = (rng.permutation(np.arange(0, len(rows), run))[:, None] + np.arange(run)).ravel()
    return rows[places[places < len(rows)]]


@kernel
def _descend(
    values: np.ndarray,
    columns: np.ndarray,
    offsets: np.ndarray,
    signs: np.ndarray,
    ridges: np.ndarray,
    order: np.ndarray,
    features: np.ndarray,
    bias: np.ndarray,
    duals: np.ndarray,
    gradients: np.ndarray,
) -> float:
    """Make one pass, and return the root mean square of the projected gradients that are not 0."""
    squares, moved = 0.0, 0
    for row in order:
        start, end = offsets[row], offsets[row + 1]
        row_values, row_columns = values[start:end], columns[start:end]
        score = curvature = np.float32(0)
        for at in range(len(row_values)):
            value, column = row_values[at], np.uint32(row_columns[at])
            score += value * features[column, 0]
            curvature += value * value * features[column, 1]
        gradient = gradients[row] = signs[row] * (score + bias[0]) - 1 + ridges[row] * duals[row]
        if gradient < 0 or duals[row] > 0:
            squares, moved = squares + gradient**2, moved + 1
            change = max(-gradient / (curvature + 1 + ridges[row]), -duals[row])
            duals[row] += change
            step = np.float32(change * signs[row])
            bias[0] += step
            for at in range(len(row_values)):
                column = np.uint32(row_columns[at])
                features[column, 0] += step * row_values[at] * features[column, 1]
    return np.sqrt(squares / max(moved, 1))
