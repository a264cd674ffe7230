"""Adding up counts, and doing so for words in bounded memory."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

_MOST_WORDS, _MERGED_AT = 100_000, 150_000


def one_hot(codes: np.ndarray, width: int) -> Any:
    """Return a sparse row for each code, with a 1 in that column. The row of -1 is empty."""
    ends, columns = np.cumsum(np.append(False, codes >= 0), dtype=np.int32), codes[codes >= 0]
    cells = np.ones(len(columns), np.int32), columns.astype(np.int32), ends
    return sparse.csr_array(cells, (len(codes), width))


def added_up(codes: np.ndarray, rows: Any, size: int) -> Any:
    """Add each of the sparse `rows` to the row that its code names, unless that is -1."""
    return one_hot(codes, size).T.tocsr() @ rows


def rows_of_columns(matrix: Any) -> list[np.ndarray]:
    """Return, for each column of a sparse matrix, the rows where it has a value."""
    return np.split((columns := matrix.tocsc()).indices, columns.indptr[1:-1])


class Tally:
    """A sparse row of counts for each word.

    Past `most` words the rarest are forgotten, and a count may be up to `error` too low.
    """

    def __init__(self, most: int = _MOST_WORDS) -> None:
        self._most, self.error = most, 0
        self._parts: list[tuple[pa.Array, Any]] = []

    def add(self, words: pa.Array, counts: Any) -> None:
        self._parts.append((words, counts))
        if sum(len(words) for words, _ in self._parts) > self._most + _MERGED_AT:
            words, counts = self._merged()
            highest = np.append(counts.max(1).toarray(), np.zeros(self._most + 1, int))
            cut = int(np.partition(highest, -self._most - 1)[-self._most - 1])
            kept = np.flatnonzero(highest > cut)
            self._parts, self.error = [(words.take(kept), counts[kept])], self.error + cut

    def counts(self) -> tuple[pa.Array, Any]:
        """Words are sorted, so that a tie does not depend on which thread met a word first."""
        words, counts = self._merged()
        order = pc.sort_indices(words).to_numpy()
        return words.take(order), counts[order]

    def _merged(self) -> tuple[pa.Array, Any]:
        words, counts = zip(*self._parts, strict=True)
        coded = pa.concat_arrays(words).dictionary_encode()
        rows = sparse.vstack(counts, "csr")
        return coded.dictionary, added_up(coded.indices.to_numpy(), rows, len(coded.dictionary))
