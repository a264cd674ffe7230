"""Where each token stood in the text as it was given, and how it was capitalised there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textklas.compiled.jit import inline, kernel
from textklas.compiled.lanes import LANES, lanes_above, lanes_at, lanes_of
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
    # A character has one byte that does not start with the bits 10. The others are like insertions.
    following = np.flatnonzero(texts.data.view(np.int8) < -0x40)
    characters = (following - np.arange(len(following))).repeat(2).reshape(-1, 2)
    for edits in (*reversed(trail), Edits.of(characters, np.ones_like(following))):
        _undo(edits, places)
    zeros = np.repeat((texts.offsets - following.searchsorted(texts.offsets))[:-1], np.diff(rows))
    first -= zeros
    last -= zeros
    return places


@kernel
def _read_cases(data: np.ndarray, places: Places) -> None:
    """Fill the cases, and move each end past the token's last character."""
    for token in range(len(places.cases)):
        at, last, capitals, small, opens = places.starts[token], places.ends[token], 0, 0, False
        if last < at + LANES <= len(data):  # Most tokens are plain at a glance, with no loop.
            seen = lanes_at(data, at)
            odd = lanes_above(seen, lanes_of(0x40)) & ~lanes_above(seen, lanes_of(0x5A))
            if (odd | lanes_above(lanes_of(0), seen)) & (2 << last - at) - 1 == 0:
                at = last + 1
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


@kernel
def _undo(edits: Edits, places: Places) -> None:
    """Move the places to the text before the edits. Part of a replacement stands for it all."""
    (old, new), (starts, ends, _) = edits, places
    edit = low = high = shift = 0  # No edit lies from `low` to `high`.
    for token in range(len(starts)):
        start, end = starts[token], ends[token]
        if low <= start and end <= high:
            starts[token], ends[token] = start + shift, end + shift
            continue
        edit = _last_edit(new, start, edit)
        beyond = start - new[edit, 1]
        starts[token] = old[edit, 0] if beyond < 0 else old[edit, 1] + beyond
        edit = _last_edit(new, end - 1, edit)
        low, high = new[edit, 1], new[edit + 1, 0] if edit + 1 < len(new) else 2**62
        ends[token], shift = old[edit, 1] + max(end - low, 0), old[edit, 1] - low


@inline
def _last_edit(new: np.ndarray, at: int, edit: int) -> int:
    """Return the last edit that starts at or before `at`, searching from one near it."""
    while edit + 1 < len(new) and new[edit + 1, 0] <= at:
        edit += 1
    while new[edit, 0] > at:
        edit -= 1
    return edit
