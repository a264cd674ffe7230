"""What each form says to the tokens around it, summed once from the weights of its clues."""

import numpy as np

from textklas.compiled.jit import kernel
from textklas.compiled.lanes import LANES, lanes_at, lanes_of, put_lanes
from textklas.compiled.memory import LINE_BYTES, fetch
from textklas.entities.clues import Clues
from textklas.entities.reading import LOOKS, STYLES
from textklas.text.words import Words, padded

_CELLS = 2**22
_KEPT = 0.875  # The share of the rows that outlast their shard.
_AHEAD = 4  # While one form is summed, the weights of this later one are fetched.
_SILENT = LOOKS - 1  # No token has this look, so its weights are zero, as an unknown clue's are.


class FormRows:
    """A thread's `table`: the rows of the looks, and then those of the forms that it has met.

    The forms met first are kept, and the common ones are among them. Others are summed for each
    shard again, so the table need not grow.
    """

    def __init__(self, clues: Clues, weights: np.ndarray, words: Words) -> None:
        self._clues, self._weights, room = clues, weights, _CELLS // weights.shape[1]
        self.table = padded(weights[:LOOKS].astype(np.int16), room)
        self._used, self._most = LOOKS, int(_KEPT * room)
        self._row_of = np.full(STYLES * len(words.keys), 0, np.int32)

    def number(self, words: Words, forms: np.ndarray) -> None:
        """Replace each form by its row of `table`, which holds until the next call."""
        if len(self._row_of) < STYLES * len(words.keys):
            self._row_of = padded(self._row_of, STYLES * len(words.keys))
        new, first = np.empty_like(forms), self._used
        new = new[: _number(forms, self._row_of, first, new)]
        if first + len(new) >= len(self.table):
            self.table = padded(self.table[:first], first + 2 * len(new))
        _sum_rows(self._weights, self._clues.of(words, new), self.table[first:])
        self._used = min(first + len(new), self._most)
        self._row_of[new[self._used - first :]] = 0


@kernel
def _number(forms: np.ndarray, row_of: np.ndarray, first: int, new: np.ndarray) -> int:
    """List the forms with no row in `new`, give them the rows from `first` on, and count them."""
    count = 0
    for at in range(len(forms)):
        form = np.uint32(forms[at])
        fetch(row_of, forms[min(at + 32, len(forms) - 1)])
        is_new = row_of[form] == 0  # No branch on this, since it is unpredictable.
        row_of[form] += (first + count) * is_new
        forms[at], new[count], count = row_of[form], form, count + is_new
    return count


@kernel
def _sum_rows(weights: np.ndarray, clues: np.ndarray, sums: np.ndarray) -> None:
    cells = weights.shape[1]
    for form in range(len(clues)):
        for cell in range(0, cells, LINE_BYTES):
            for clue in clues[min(form + _AHEAD, len(clues) - 1)]:
                fetch(weights, clue * cells + cell)
        for block in range(0, cells, LANES):
            first, total = min(block, cells - LANES), lanes_of(0)
            for clue in clues[form]:
                total = total + lanes_at(weights, (clue if clue >= 0 else _SILENT) * cells + first)
            put_lanes(sums, form * cells + first, total)
