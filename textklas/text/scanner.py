"""Word tokenisation: one pass over cleaned bytes that yields word ids."""

from typing import NamedTuple, Self

import numpy as np

from textklas.compiled.blocks import BLOCK, between, bits_below, equal, first_bit
from textklas.compiled.index import find, find_each, key_of
from textklas.compiled.jit import inline, inner, kernel
from textklas.compiled.strings import Strings, code_at, is_digit, is_letter, keys_of_spans
from textklas.text.alphabet import DIGIT, EMOJI, FLAG, JOINER, LETTER, MODIFIER, REWRITTEN, SYMBOL
from textklas.text.cleaning import SENTENCE_END
from textklas.text.words import ENDS_AT_HYPHEN, FLAGS, Words, intern

_BLANK, _HYPHEN, _APOSTROPHE, _DOT, _COMMA, _COLON, _SLASH, _AT, _HASH = b" -'.,:/@#"
_ZERO, _NINE, _CAPITAL_A, _CAPITAL_Z, _A, _Z, _FIRST_SIGN, _LAST_SIGN = b"09AZaz!~"


class Ragged(NamedTuple):
    """Row `i` is `items[offsets[i]:offsets[i + 1]]`."""

    items: np.ndarray
    offsets: np.ndarray


class Notes(NamedTuple):
    """Each scanned word's key, and its start and end as the halves of one number."""

    keys: np.ndarray
    spans: np.ndarray

    @classmethod
    def of_size(cls, size: int) -> Self:
        # Apart, since numpy asks for huge pages from 4 MB on, and one can take 10 ms to get.
        return cls(np.empty(size, np.int64), np.empty(size, np.int64))


@kernel
def scan(kinds: np.ndarray, texts: Strings, words: Words, notes: Notes, found: Ragged) -> int:
    """Fill `found` with each text's word ids, and return how many are -1, for a new word."""
    data, (keys, spans), count = texts.data, notes, 0
    found.offsets[0] = 0
    for row in range(1, len(texts.offsets)):
        at, end = texts.offsets[row - 1], texts.offsets[row]
        while at < end:
            count, start, stop = _plain_tokens(data, at, end, spans, count)
            if start == end or (start > at and stop == at + BLOCK):
                at = start
                continue
            if data[stop] == _HYPHEN and stop > start and _ends_negator(words, data, start, stop):
                at = stop + 1
            else:
                stop, at = _token_end(kinds, data, start, stop, end)
            spans[count] = start << 32 | stop
            count += stop > start
        found.offsets[row] = count
    ids, new = found.items[:count], 0
    keys_of_spans(data, spans[:count], keys)
    find_each(words.slots, keys[:count], ids)
    for at in range(count):
        new += ids[at] < 0
    return new


@inline
def _plain_tokens(
    data: np.ndarray, at: int, end: int, spans: np.ndarray, count: int
) -> tuple[int, int, int]:
    """Note the ASCII words, and the signs before a space, up to any other byte or a block's end.

    Returns the new count, where the unfinished token starts, and where reading stopped.
    """
    letters = between(data, at, _A, _Z) | between(data, at, _CAPITAL_A, _CAPITAL_Z)
    letters |= between(data, at, _ZERO, _NINE)
    blanks = equal(data, at, _BLANK)
    signs = between(data, at, _FIRST_SIGN, _LAST_SIGN) & ~letters & blanks >> 1
    signs &= bits_below(BLOCK - 1)
    length = min(first_bit(~(letters | blanks | signs)), end - at)
    starts = (letters & ~(letters << 1) | signs) & bits_below(length)
    ends = (~letters & letters << 1 | signs << 1) & bits_below(length)
    while ends:
        spans[np.uint64(count)] = at + first_bit(starts) << 32 | at + first_bit(ends)
        count, starts, ends = count + 1, starts & starts - 1, ends & ends - 1
    return count, at + min(first_bit(starts), length), at + length


@kernel
def add_new_words(texts: Strings, words: Words, notes: Notes, found: Ragged) -> None:
    for at in range(found.offsets[-1]):
        if found.items[at] < 0:
            start, end = notes.spans[at] >> 32, notes.spans[at] & 0xFFFFFFFF
            found.items[at] = intern(words, notes.keys[at], texts.data, start, end)


@inner
def kind_at(kinds: np.ndarray, data: np.ndarray, at: int) -> tuple[int, int]:
    """Return the kind of the character at `data[at]`, and where the next one starts."""
    code, following = code_at(data, at)
    return kinds[code] & (REWRITTEN - 1), following


@inner
def _ends_negator(words: Words, data: np.ndarray, start: int, hyphen: int) -> bool:
    """Tell the hyphen of `gak-enak`, which is as a space, from that of `jangan-jangan`."""
    key = key_of(data, start, hyphen)
    word = find(words.slots, key)
    if word < 0 or not words.facts[word, FLAGS] & ENDS_AT_HYPHEN or not is_letter(data[hyphen + 1]):
        return False
    return key_of(data, hyphen + 1, min(2 * hyphen + 1 - start, len(data))) != key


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
        return is_letter(after) or is_digit(after)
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
