"""Counting names by label in bounded memory."""

from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from scipy import sparse

from textklas.monitoring.arrays import integers
from textklas.tables.arrays import numbers

MOST_NAMES = 100_000
_MERGED_AT = 150_000


class Counts(NamedTuple):
    """`table` is sparse, (names, labels + 1): the posts with each label, then all posts."""

    names: pa.Array
    table: Any

    def merged(self) -> Self:
        """Add up the rows of equal names."""
        encoded = self.names.dictionary_encode()
        which = integers(encoded.indices)
        shape = len(encoded.dictionary), len(which)
        ones = np.ones(len(which), np.int64)
        adder = sparse.csc_array((ones, which, np.arange(len(which) + 1)), shape)
        return type(self)(encoded.dictionary, adder.tocsr() @ self.table)

    def totals(self) -> np.ndarray:
        return self.table[:, [-1]].toarray()[:, 0]

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.names.take(numbers(rows)), self.table[rows])


class Tally:
    """Past `most` names the rarest are forgotten, and a count may be up to `error` too low."""

    def __init__(self, most: int = MOST_NAMES) -> None:
        self.most, self.error = most, 0
        self._parts: list[Counts] = []
        self._added = 0

    def add(self, counts: Counts) -> None:
        self._parts.append(counts)
        self._added += len(counts.names)
        if self._added > _MERGED_AT:
            merged = self.counts()
            if len(merged.names) > self.most:
                totals = merged.totals()
                cut = int(np.partition(totals, -self.most - 1)[-self.most - 1])
                self._parts = [merged.take(np.flatnonzero(totals > cut))]
                self.error += cut

    def counts(self) -> Counts:
        names, tables = zip(*self._parts, strict=True)
        merged = Counts(pa.concat_arrays(names), sparse.vstack(tables, "csr")).merged()
        self._parts, self._added = [merged], 0
        return merged
