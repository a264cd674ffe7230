"""Where each token stood in the text as it was given, and how it was capitalised there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textklas.compiled.jit import kernel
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
    """
    starts, ends, cases = first, np.empty_like(last), np.empty(len(first), np.uint8)
    _read_cases(prepared.data, first, last, ends, cases)
    for edits in reversed(trail):
        starts, ends = edits.undo(starts, ends)
    # A character has one byte that does not start with the bits 10.
    following = np.flatnonzero(texts.data & 0xC0 == 0x80)
    starts, ends, zeros = (at - following.searchsorted(at) for at in (starts, ends, texts.offsets))
    zeros = np.repeat(zeros[:-1], np.diff(rows))
    return Places(starts - zeros, ends - zeros, cases)


@kernel
def _read_cases(
    data: np.ndarray, first: np.ndarray, last: np.ndarray, ends: np.ndarray, cases: np.ndarray
) -> None:
    for token in range(len(first)):
        at, capitals, small, opens = first[token], 0, 0, False
        while at <= last[token]:
            code, at = code_at(data, at)
            capital = 0x41 <= code <= 0x5A or (0xC0 <= code <= 0xDE and code != 0xD7)
            opens |= capital and capitals + small == 0
            capitals, small = capitals + capital, small + (0x61 <= code <= 0x7A)
        ends[token] = at
        if capitals > 1 and not small:
            cases[token] = UPPER
        else:
            cases[token] = TITLE if opens else MIXED if capitals else LOWER
