"""Where the quoted cells of a CSV block are.

Arrow's parser forgives a stray quote by merging rows and dropping characters, so the
quoting is checked first. This also tells where a block can be cut between rows.
"""

import sys
from typing import NamedTuple

import numpy as np


class Quotes(NamedTuple):
    """Byte positions. A last cell that is still open has no entry in `closes`."""

    opens: np.ndarray
    closes: np.ndarray
    broken: np.ndarray  # The opens of cells with more text after the closing quote.

    @property
    def unclosed(self) -> bool:
        """Whether the block ends within a cell."""
        return len(self.opens) > len(self.closes)

    def outside(self, positions: np.ndarray) -> np.ndarray:
        """Tell which positions are in no quoted cell."""
        return self.opens.searchsorted(positions) == self.closes.searchsorted(positions)

    def cells_at(self, positions: np.ndarray) -> list[slice]:
        """Return the quoted cells that hold any of the positions."""
        cells = np.unique(self.opens.searchsorted(positions[~self.outside(positions)]) - 1)
        ends = np.append(self.closes, sys.maxsize - 1)[cells] + 1
        return list(map(slice, self.opens[cells].tolist(), ends.tolist()))


def find_quotes(data: bytes, separator: str) -> Quotes:
    """Find the quoted cells of a block that starts at the start of a row."""
    chars = np.frombuffer(data, np.uint8)
    marks = np.flatnonzero(chars == ord('"'))
    firsts = marks[np.diff(marks, prepend=-2) > 1]
    lasts = marks[np.diff(marks, append=len(data) + 1) > 1]
    is_edge = np.zeros(256, bool)
    is_edge[list(f"{separator}\r\n".encode())] = True
    at_start = is_edge[chars[firsts - 1]] | (firsts == 0)
    at_end = is_edge[chars.take(lasts + 1, mode="clip")] | (lasts == len(data) - 1)

    # A run of an even number of quotes changes nothing. An odd run after an edge opens or
    # closes a cell. Any other odd run closes a cell or is plain text (5" screen): outside.
    odd = (lasts - firsts) % 2 == 0
    flips = np.cumsum(odd & at_start)
    inside = (flips - np.maximum.accumulate(np.where(odd & ~at_start, flips, 0))) % 2 == 1
    was_inside = np.concatenate([[False], inside])[:-1]
    opening = at_start & ~was_inside
    closing = (opening | was_inside) & ~inside
    opens = firsts[opening]
    return Quotes(opens, lasts[closing], opens[: closing.sum()][~at_end[closing]])
