"""Exact nearest neighbours on an inverted index, in memory that does not grow with the queries."""

from typing import Any, NamedTuple

import numpy as np

from textklas.compiled.jit import inner, kernel

_BLOCK = 64


class Sparse(NamedTuple):
    """The arrays of a CSR or CSC matrix."""

    values: np.ndarray
    indices: np.ndarray
    offsets: np.ndarray


class InvertedIndex:
    """Finds the rows of `matrix` nearest to a query. Of equally near rows, the earlier wins.

    Only features that both have contribute to an overlap, from which every metric follows:
    |q - x|² = |q|² + |x|² - 2 q·x, and likewise for Manhattan distance.
    With `must_overlap`, a row that shares no feature with the query is never its neighbour.
    """

    def __init__(self, matrix: Any, metric: str, must_overlap: bool) -> None:
        self.metric, self.must_overlap = metric, must_overlap
        self.dtype, self.shape = matrix.dtype, matrix.shape
        self.sizes = self._sizes(matrix)
        self.postings = self._arrays(self._scaled(matrix, self.sizes).tocsc())

    def nearest(self, queries: Any, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return row numbers and distances, each (queries, k), nearest first.

        A row is -1 where no neighbour is left. Cosine distance is one minus the similarity.
        """
        if queries.shape[1] != self.shape[1]:
            raise ValueError(f"expected {self.shape[1]} features, got {queries.shape[1]}")
        sizes = self._sizes(queries)
        rows = np.full((queries.shape[0], min(k, self.shape[0])), -1, np.int32)
        least = 0.0 if self.must_overlap else -np.inf
        cosine = self.metric == "cosine"
        closeness = np.full(rows.shape, least if cosine else -np.inf, self.dtype)
        _search(
            self.postings,
            self._arrays(self._scaled(queries, sizes)),
            self.sizes[: 0 if cosine else None] / 2,
            self.metric == "manhattan",
            least,
            np.zeros(self.shape[0], self.dtype),
            rows,
            closeness,
        )
        gaps = np.maximum(1 - closeness if cosine else sizes[:, None] - 2 * closeness, 0)
        return rows, np.sqrt(gaps) if self.metric == "euclidean" else gaps

    def _sizes(self, matrix: Any) -> np.ndarray:
        parts = np.abs(matrix.data) if self.metric == "manhattan" else np.square(matrix.data)
        rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
        return np.bincount(rows, parts, matrix.shape[0]).astype(self.dtype)

    def _scaled(self, matrix: Any, sizes: np.ndarray) -> Any:
        if self.metric != "cosine":
            return matrix
        unit = matrix.copy()
        unit.data /= np.repeat(np.sqrt(np.where(sizes > 0, sizes, 1)), np.diff(matrix.indptr))
        return unit

    def _arrays(self, matrix: Any) -> Sparse:
        return Sparse(
            matrix.data.astype(self.dtype),
            matrix.indices.astype(np.uint32),
            matrix.indptr.astype(np.int64),
        )


@kernel
def _search(
    postings: Sparse,
    queries: Sparse,
    half_sizes: np.ndarray,
    manhattan: bool,
    least: float,
    overlaps: np.ndarray,
    rows: np.ndarray,
    closeness: np.ndarray,
) -> None:
    for query in range(len(rows)):
        for at in range(queries.offsets[query], queries.offsets[query + 1]):
            feature, value = queries.indices[at], queries.values[at]
            start, end = postings.offsets[feature], postings.offsets[feature + 1]
            holders, values = postings.indices[start:end], postings.values[start:end]
            if manhattan:
                for hit in range(len(holders)):
                    shared = abs(value) + abs(values[hit]) - abs(value - values[hit])
                    overlaps[holders[hit]] += shared / 2
            else:
                for hit in range(len(holders)):
                    overlaps[holders[hit]] += value * values[hit]
        for row in range(len(half_sizes)):
            overlaps[row] = overlaps[row] - half_sizes[row] if overlaps[row] > least else -np.inf
        _keep_best(overlaps, rows[query], closeness[query])


@inner
def _keep_best(overlaps: np.ndarray, rows: np.ndarray, best: np.ndarray) -> None:
    """Insert the largest overlaps into `best`, and clear `overlaps` for the next query."""
    last = len(best) - 1
    for start in range(0, len(overlaps), _BLOCK):
        block, bar, promising = overlaps[start : start + _BLOCK], best[last], False
        for at in range(len(block)):  # Vectorised; most blocks go no further.
            promising |= block[at] > bar
        for at in range(len(block) if promising else 0):
            if block[at] > best[last]:
                place = last
                while place > 0 and best[place - 1] < block[at]:
                    best[place], rows[place] = best[place - 1], rows[place - 1]
                    place -= 1
                best[place], rows[place] = block[at], start + at
    overlaps[:] = 0
