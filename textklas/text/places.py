"""Where each token stood in the text as it was given, and how it was capitalised there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textklas.compiled.jit import inline, kernel
from textklas.compiled.strings import Strings, code_at
from textklas.text.edits import Edits

LOWER, TITLE, UPPER, MIXED = range(4)  # As in `bank`, `Bank`, `BANK` and `iBank`.


class Places(NamedTuple):
    """Token `i` came from `text[starts[i]:ends[i]]` of its own text, written in `cases[i]`.

    The tokens that one slang word stands for share its place. A token with no capitals is `LOWER`.
    """

    starts: np.ndarray
    ends: np.ndarray
    cases: np.ndarray


def find_places(
    texts: Strings,
    trail: Sequence[Edits],
    prepared: Strings,
    first: np.ndarray,
    last: np.ndarray,
    rows: np.ndarray,
) -> Places:
    """`first` and `last` are where each token's outer characters start in `prepared`.

    `trail` holds the edits that turned `texts` into `prepared`, and `rows` each text's first token.
    Both `first` and `last` are overwritten.
    """
    places = Places(first, last, np.empty(len(first), np.uint8))
    _read_cases(prepared.data, places)
    for edits in reversed(trail):
        _undo(edits, places)
    # A character has one byte that does not start with the bits 10.
    following = np.flatnonzero(texts.data.view(np.int8) < -0x40)
    _count_characters(following, texts.offsets, rows, places)
    return places


@kernel
def _read_cases(data: np.ndarray, places: Places) -> None:
    """Fill the cases, and move each end past the token's last character."""
    for token in range(len(places.cases)):
        at, last, capitals, small, opens = places.starts[token], places.ends[token], 0, 0, False
        while at <= last:
            code, at = code_at(data, at)
            capital = 0x41 <= code <= 0x5A or (0xC0 <= code <= 0xDE and code != 0xD7)
            opens |= capital and capitals + small == 0
            capitals, small = capitals + capital, small + (0x61 <= code <= 0x7A)
        places.ends[token] = at
        if capitals > 1 and not small:
            places.cases[token] = UPPER
        else:
            places.cases[token] = TITLE if opens else MIXED if capitals else LOWER


@inline
def _count_below(rising: np.ndarray, value: int, count: int) -> int:
    """Return `rising.searchsorted(value)`, given the `count` for a value near it."""
    while count < len(rising) and rising[np.uint64(count)] < value:
        count += 1
    while count and rising[np.uint64(count - 1)] >= value:
        count -= 1
    return count


@kernel
def _undo(edits: Edits, places: Places) -> None:
    """Move the places to the text before the edits. Part of a replacement stands for it all."""
    (old, new), (starts, ends, _), count = edits, places, 0
    for token in range(len(starts)):
        count = _count_below(new[:, 0], starts[token] + 1, count)
        beyond = starts[token] - new[count - 1, 1]
        starts[token] = old[count - 1, 0] if beyond < 0 else old[count - 1, 1] + beyond
        count = _count_below(new[:, 0], ends[token], count)
        ends[token] = old[count - 1, 1] + max(ends[token] - new[count - 1, 1], 0)


@kernel
def _count_characters(
    following: np.ndarray, offsets: np.ndarray, rows: np.ndarray, places: Places
) -> None:
    """Turn places in the bytes of all texts into places in the characters of each."""
    count = 0
    for row in range(len(rows) - 1):
        count = _count_below(following, offsets[row], count)
        zero = offsets[row] - count
        for token in range(rows[row], rows[row + 1]):
            for each in (places.starts, places.ends):
                count = _count_below(following, each[token], count)
                each[token] -= count + zero
