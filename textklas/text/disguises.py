"""`unmask`: join spaced-out letters, and put a mark before each word that looks like spam's."""

from typing import NamedTuple

import numpy as np

from textklas.compiled.blocks import BLOCK
from textklas.compiled.jit import inline, inner, kernel
from textklas.compiled.strings import Strings, is_digit, is_letter
from textklas.text.alphabet import DIGIT, FLAG, LETTER, REWRITTEN
from textklas.text.scanner import kind_at
from textklas.text.spelling import LONGEST_WORD, is_known
from textklas.text.stemming import StemTables
from textklas.text.words import Words

# The marks are in capitals, so that no case-folded word can be taken for one.
_DISGUISED = np.frombuffer(b" DISGUISED ", np.uint8)
_STRESSED = np.frombuffer(b" STRESSED ", np.uint8)
_NUMBERED = np.frombuffer(b" NUMBERED ", np.uint8)
_SUFFIXED = np.frombuffer(b" SUFFIXED ", np.uint8)
GROWTH = 7  # A marked word has four bytes or more, and two marks have 21 at most.

_BLANK, _COMMA, _D, _O, _ZERO = b" ,do0"
_FEWEST_PIECES, _FEWEST_LETTERS, _WIDEST_GAP, _LONGEST_NUMBER = 4, 3, 12, 3
_FIRST_UNUSUAL_LEAD = 0xC6  # In UTF-8, accented letters and the soft hyphen start lower.
# How gambling sites end their names, but not `bet`, which is also slang for `banget`.
# A change here changes the tokens of saved models, and so needs a new version of the chain.
_ENDINGS = np.array(
    [int.from_bytes(end) for end in b"toto togel slot win hoki jitu poker spin jp".split()]
)


class _Traced(NamedTuple):
    """Byte `i` of `data` came from the character that starts at `source[origins[i]]`."""

    data: np.ndarray
    origins: np.ndarray
    source: np.ndarray
    kinds: np.ndarray


def unmask(
    kinds: np.ndarray,
    stems: StemTables,
    listed: Words,
    source: Strings,
    cleaned: Strings,
    origins: np.ndarray,
) -> Strings:
    """Return `cleaned` joined and marked, and update `origins`, which has room for `GROWTH`."""
    read = _Traced(cleaned.data, origins[: len(cleaned.data)].copy(), source.data, kinds)
    written = read._replace(data=np.empty(len(origins) + BLOCK, np.uint8), origins=origins)
    offsets, root = np.zeros_like(cleaned.offsets), np.empty(LONGEST_WORD, np.uint8)
    _unmask(stems, listed, read, cleaned.offsets, written, offsets, root)
    return Strings(written.data[: offsets[-1] + BLOCK], offsets)


@kernel
def _unmask(
    stems: StemTables,
    listed: Words,
    text: _Traced,
    rows: np.ndarray,
    out: _Traced,
    offsets: np.ndarray,
    root: np.ndarray,
) -> None:
    size = 0
    for row in range(1, len(rows)):
        at, end = rows[row - 1], rows[row]
        has_plain_letters = -1  # Few texts need to know.
        while at < end:
            start = _skip(text, at, end, False)
            size = _copy(text, at, start, out, size)
            at, first = _skip(text, start, end, True), size
            spaced_end = _spaced_end(text, start, end) if at - start <= 2 else 0
            at = max(at, spaced_end)
            while start < at:
                stop = _skip(text, start, at, True)
                size, start = _copy(text, start, stop, out, size), _skip(text, stop, at, False)
            word = out.data[first:size]
            if not 4 <= len(word) <= LONGEST_WORD:
                continue
            styled = _is_styled(out, first, size)
            if styled and has_plain_letters < 0:
                has_plain_letters = int(_has_plain_letters(text, rows[row - 1], end))
            disguised = spaced_end > 0 or (styled and has_plain_letters > 0)
            numbered, suffixed = _is_numbered(word), _is_suffixed(word)
            known = (disguised or suffixed) and is_known(stems, listed, word, len(word), root)
            if disguised and known:
                first, size = _mark(_STRESSED, out, first, size)
            elif disguised:
                first, size = _mark(_DISGUISED, out, first, size)
            if numbered:
                first, size = _mark(_NUMBERED, out, first, size)
            elif suffixed and not known:
                first, size = _mark(_SUFFIXED, out, first, size)
        offsets[row] = size
    out.data[size : size + BLOCK] = _BLANK


@inline
def _skip(text: _Traced, at: int, end: int, in_word: bool) -> int:
    """Return where a run of letters and digits ends, or else a run of other characters."""
    while at < end:
        byte = text.data[np.uint64(at)]
        kind, following = text.kinds[byte] & (REWRITTEN - 1), at + 1
        if byte >= 0x80:
            kind, following = kind_at(text.kinds, text.data, at)
        if (kind in (LETTER, DIGIT)) != in_word:
            break
        at = following
    return at


@inline
def _copy(text: _Traced, start: int, end: int, out: _Traced, size: int) -> int:
    for at in range(end - start - 1, -1, -1):  # Backwards, so that a word can move to the right.
        out.data[size + at], out.origins[size + at] = (
            text.data[start + at],
            text.origins[start + at],
        )
    return size + end - start


@inner
def _mark(mark: np.ndarray, out: _Traced, first: int, size: int) -> tuple[int, int]:
    """Put `mark` before the word `out[first:size]`, whose place it shares."""
    moved = first + len(mark)
    size = _copy(out, first, size, out, moved)
    for at in range(len(mark)):
        out.data[first + at], out.origins[first + at] = mark[at], out.origins[moved]
    out.origins[moved - 2] = out.origins[size - 1]
    return moved, size


@inner
def _spaced_end(text: _Traced, start: int, end: int) -> int:
    """Return where `S L O T 88` or `GA RU DA KU` ends if it starts here, or else 0."""
    singles = _pieces_end(text, start, end, False)
    if singles > 0:
        return singles
    pairs = _pieces_end(text, start, end, True)
    second = _skip(text, _skip(text, start, end, True), end, False)
    # But `Di S L O T` is two words.
    return 0 if pairs == 0 or _pieces_end(text, second, end, False) > 0 else pairs


@inner
def _pieces_end(text: _Traced, at: int, end: int, pairs: bool) -> int:
    """Follow single letters and short numbers, and with `pairs` also two capitalised letters."""
    pieces = letters = last = 0
    widest = 1
    while at < end:
        stop, lead = _skip(text, at, end, True), text.data[at]
        if is_digit(lead):
            fits = letters > 0 and stop - at <= _LONGEST_NUMBER and is_digit(text.data[stop - 1])
            fits |= stop - at == 2 and text.data[at + 1] == _D and letters > 0
        else:
            small = text.source[text.origins[at]] == lead and lead & 0x20 != 0
            paired = pairs and stop - at == 2 and not small and not _touches_flag(text, at)
            fits = is_letter(lead) and (stop - at == 1 or paired)
        if not fits or pieces == LONGEST_WORD:
            break
        pieces, letters, last = pieces + 1, letters + is_letter(lead), stop
        at, blanks, comma = _skip(text, stop, end, False), 0, False
        for byte in text.data[stop:at]:
            blanks, comma = blanks + (byte == _BLANK), comma or byte == _COMMA
        widest = max(widest, blanks * (pieces == 1))
        # A wider gap parts two words, and a comma the degrees in `S.E., M.M.`
        if blanks > widest or at - stop > _WIDEST_GAP or (comma and blanks > 0):
            break
    return last if pieces >= _FEWEST_PIECES and letters >= _FEWEST_LETTERS else 0


@inner
def _has_plain_letters(text: _Traced, start: int, end: int) -> bool:
    """In a text that is decorated throughout, no word stands out."""
    letters = plain = 0
    for at in range(start, end):
        if is_letter(text.data[at]):
            letters, plain = letters + 1, plain + (text.source[text.origins[at]] < 0x80)
    return 4 * plain > letters


@inline
def _is_styled(text: _Traced, start: int, end: int) -> bool:
    """Tell whether two or more characters were written in an unusual way."""
    styled = 0
    for at in range(start, end):
        origin = text.origins[at]
        if text.data[at] >= 0x80 or (
            at + 1 < end and text.source[origin] >= 0x80 and _touches_flag(text, at)
        ):
            return False
        filled = at + 1 < end and text.origins[at + 1] > origin + 1
        # What follows a plain letter may be a mark or a filler.
        lead = text.source[origin + (filled and text.source[origin] < 0x80)]
        styled += lead >= _FIRST_UNUSUAL_LEAD
    return styled >= 2


@inner
def _touches_flag(text: _Traced, at: int) -> bool:
    """Tell whether this letter and the next were regional indicators that show as a flag."""
    kind, following = kind_at(text.kinds, text.source, text.origins[at])
    touching = kind == FLAG and following == text.origins[at + 1]
    return touching and kind_at(text.kinds, text.source, following)[0] == FLAG


@inline
def _is_numbered(word: np.ndarray) -> bool:
    """Tell a name with a number on its end, as in `slot88`, `visi4d` and `wibu69jp`. Not a year."""
    end = len(word)
    while end > 0 and is_letter(word[end - 1]):
        end -= 1
    start = end
    while start > 0 and is_digit(word[start - 1]):
        start -= 1
    lottery = end - start == 1 and end + 1 == len(word) and word[end] == _D
    return start >= 3 and is_letter(word[0]) and (2 <= end - start <= _LONGEST_NUMBER or lottery)


@inline
def _is_suffixed(word: np.ndarray) -> bool:
    """Tell a name such as `nagatoto` or `nagat0t0`: four letters or more, then an ending."""
    tail = np.int64(0)
    for length in range(1, min(len(word) - 3, 6)):
        byte = np.int64(word[len(word) - length])
        tail |= (_O if byte == _ZERO else byte) << 8 * (length - 1)
        for ending in _ENDINGS:
            if tail == ending:
                return True
    return False
