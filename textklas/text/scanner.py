"""Word tokenisation: one pass over cleaned bytes that yields word ids."""

from typing import NamedTuple

import numpy as np

from textklas.compiled.index import EMPTY_KEY, extend_key, key_of
from textklas.compiled.jit import inner, kernel
from textklas.compiled.strings import Strings, code_at, is_digit, is_letter
from textklas.text.alphabet import DIGIT, EMOJI, FLAG, JOINER, LETTER, MODIFIER, REWRITTEN, SYMBOL
from textklas.text.cleaning import SENTENCE_END
from textklas.text.words import Words, intern

_BLANK, _HYPHEN, _APOSTROPHE, _DOT, _COMMA, _COLON, _SLASH, _AT, _HASH = b" -'.,:/@#"
_ALPHANUMERIC = np.array([bytes([byte]).isalnum() for byte in range(256)])
_MAY_GO_ON = np.array([byte >= 0x80 or byte in b"-'.,:/" for byte in range(256)])


class Rows(NamedTuple):
    """Row `i` is `items[offsets[i]:offsets[i + 1]]`."""

    items: np.ndarray
    offsets: np.ndarray


@kernel
def scan(kinds: np.ndarray, texts: Strings, words: Words, found: Rows) -> None:
    """Fill `found` with each text's word ids, adding new words to `words`."""
    data, count = texts.data, 0
    found.offsets[0] = 0
    for row in range(1, len(texts.offsets)):
        at, end = texts.offsets[row - 1], texts.offsets[row]
        while at < end:
            # Nearly every token is plain letters, hashed as they go by.
            start, key = at, EMPTY_KEY
            while at < end and _ALPHANUMERIC[data[np.uint64(at)]]:
                key, at = extend_key(key, data[np.uint64(at)]), at + 1
            stop = at
            if at == start or _MAY_GO_ON[data[np.uint64(at)]]:
                stop, at = _token_end(kinds, data, start, at, end)
                key = key_of(data, start, stop)
            if stop > start:
                found.items[np.uint64(count)] = intern(words, key, data, start, stop)
                count += 1
            at += data[np.uint64(at)] == _BLANK
        found.offsets[row] = count


@inner
def kind_at(kinds: np.ndarray, data: np.ndarray, at: int) -> tuple[int, int]:
    """Return the kind of the character at `data[at]`, and where the next one starts."""
    code, following = code_at(data, at)
    return kinds[code] & (REWRITTEN - 1), following


@inner
def _token_end(
    kinds: np.ndarray, data: np.ndarray, start: int, at: int, end: int
) -> tuple[int, int]:
    """Return where the token that starts at `start` ends, and where to look for the next."""
    if at == start:
        kind, at = kind_at(kinds, data, start)
        signed = data[start] == _AT or data[start] == _HASH  # Left there if they are to be kept.
        if kind in (EMOJI, FLAG):
            at = _emoji_end(kinds, data, kind, at, end)
            return at, at
        if kind == SYMBOL and not (signed and at < end and is_letter(data[at])):
            return at, _repeats_end(data, start, at, end)
        if kind not in (LETTER, DIGIT, SYMBOL):
            return at if data[start] == SENTENCE_END else start, at
    while at < end:
        kind, following = kind_at(kinds, data, at)
        if not (kind in (LETTER, DIGIT) or (following < end and _joins(data, at))):
            break
        at = following
    return at, at


@inner
def _joins(data: np.ndarray, at: int) -> bool:
    """Tell whether a sign is inside a word, as in `covid-19`, `jum'at` and `Rp10.000`."""
    sign, before, after = data[at], data[at - 1], data[at + 1]
    if sign == _HYPHEN:
        return _ALPHANUMERIC[after]
    if sign == _APOSTROPHE:
        return is_letter(before) and is_letter(after)
    return sign in (_DOT, _COMMA, _COLON, _SLASH) and is_digit(before) and is_digit(after)


@inner
def _emoji_end(kinds: np.ndarray, data: np.ndarray, previous: int, at: int, end: int) -> int:
    whole = at
    while at < end:
        kind, at = kind_at(kinds, data, at)
        if previous == FLAG:
            return at if kind == FLAG else whole
        if not (kind in (MODIFIER, JOINER) or (kind == EMOJI and previous == JOINER)):
            break
        previous, whole = kind, whole if kind == JOINER else at
    return whole


@inner
def _repeats_end(data: np.ndarray, start: int, at: int, end: int) -> int:
    """Skip the repeats of a sign, so that `!!!` is one token."""
    while data[start] < 0x80 and at < end and data[at] == data[start]:
        at += 1
    return at
