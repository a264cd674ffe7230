"""What each attribute would gain at a node of a tree, as Quinlan defines it."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from textklas.classifiers.base import Problem

SLACK = 1e-9  # Sums of fractions of rows are not exact.


class Splits(NamedTuple):
    """The best split on each feature that can part the rows. Gain and split info are in bits."""

    features: np.ndarray
    thresholds: np.ndarray
    gains: np.ndarray
    split_infos: np.ndarray


class Attributes:
    """Training rows, with a level for each distinct value of each feature, in rising order.

    A tally is the weight of rows in each class; with several labels a row, with and without each.
    Absent words have no level: they are what remains of a node once the levels are taken off.
    """

    def __init__(self, problem: Problem) -> None:
        self.matrix = sparse.csr_array(problem.inputs)
        count, words = len(problem.targets), self.matrix.shape[1] - len(problem.categories)
        self.categories = np.array([0] * words + list(problem.categories), np.int32)
        counted, cells = self.matrix[:, :words].tocoo(), self.matrix[:, words:].toarray()
        places = np.indices(cells.shape).reshape(2, -1)
        rows, features = (
            np.append(counted.row, places[0]),
            np.append(counted.col, places[1] + words),
        )
        values = np.append(counted.data, np.where(np.isnan(cells), np.inf, cells))
        # Complex numbers sort by their real part first.
        pairs = features.astype(complex)
        pairs.imag = values
        levels, which = np.unique(pairs, return_inverse=True)
        self._features, self._values = levels.real.astype(int), levels.imag
        self._has = sparse.csr_array((np.ones(len(rows)), (rows, which)), (count, len(levels)))
        self.matrix, targets = self.matrix.tocsc(), problem.targets
        self.decisions = 1 if problem.task.exclusive else targets.shape[1]
        self.flags = targets if problem.task.exclusive else np.hstack([targets, ~targets])

    def size(self, tallies: np.ndarray) -> Any:
        return tallies @ np.ones(tallies.shape[-1]) / self.decisions

    def information(self, tallies: np.ndarray) -> Any:
        """Return rows × entropy. With several labels a row, the entropy is their mean."""
        return _plogp(self.size(tallies)) - self.size(_plogp(tallies))

    def values(self, feature: int, rows: np.ndarray) -> np.ndarray:
        column, entries = np.zeros(len(self.flags)), slice(*self.matrix.indptr[feature:][:2])
        column[self.matrix.indices[entries]] = self.matrix.data[entries]
        return column[rows]

    def splits(self, rows: np.ndarray, weights: np.ndarray, least: float) -> Splits:
        """Return the splits that leave at least `least` rows in each of two branches."""
        has, masses = self._has[rows], self.flags[rows] * weights[:, None]
        levels, which = _renumbered(has.indices, has.shape[1])
        tallies = sparse.csc_array((has.data, which, has.indptr), (len(levels), len(rows)))
        tallies, values, whole = tallies @ masses, self._values[levels], masses.sum(0)
        features, starts, owners = np.unique(
            self._features[levels], return_index=True, return_inverse=True
        )
        if not len(features):
            return Splits(features, *np.empty((3, 0)))

        def each(amounts: np.ndarray) -> np.ndarray:
            return np.add.reduceat(amounts, starts)

        missing = each(tallies * np.isinf(values)[:, None])
        tallies[np.isinf(values)], known = 0, whole - missing
        # Each level is tried as the lowest value above a threshold.
        before = np.cumsum(tallies, 0) - tallies
        above = (before[starts] + each(tallies))[owners] - before
        below = known[owners] - above
        sides = self.size(above), self.size(below)
        left = self.information(above) + self.information(below)
        left[np.minimum(*sides) < least - SLACK] = np.inf
        is_best = left <= np.minimum.reduceat(left, starts)[owners] + SLACK
        best = np.minimum.reduceat(np.where(is_best, np.arange(len(left)), len(left)), starts)
        thresholds = (values[best] + np.where(best > starts, values[best - 1], 0)) / 2
        left, spread = left[best], _plogp(sides[0][best]) + _plogp(sides[1][best])
        if (named := self.categories[features] > 0).any():
            sizes = self.size(tallies)
            parted = np.where(each(1 * (sizes >= least - SLACK)) > 1, 0, np.inf)
            left[named] = (each(self.information(tallies)) + parted)[named]
            spread[named], thresholds[named] = each(_plogp(sizes))[named], 0
        # Rows without the value gain nothing, and count as one more branch in the split info.
        size = self.size(whole)
        gains = np.maximum(self.information(known) - left, 0) / size
        infos = (_plogp(size) - spread - _plogp(self.size(missing))) / size
        return Splits(*(array[left < np.inf] for array in (features, thresholds, gains, infos)))


def _plogp(amounts: Any) -> Any:
    amounts = np.maximum(amounts, 0)
    return xlogy(amounts, amounts) / np.log(2)


def _renumbered(numbers: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Do as `np.unique` with its inverse, without sorting where the numbers are many."""
    if len(numbers) < limit // 16:
        return np.unique(numbers, return_inverse=True)
    present = np.bincount(numbers, minlength=limit) > 0
    return np.flatnonzero(present), (np.cumsum(present) - 1)[numbers]
