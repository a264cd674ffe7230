"""Word tokenisation: one pass over cleaned bytes that yields word ids."""

from string import punctuation
from typing import NamedTuple

import numpy as np

from textklas.compiled.index import EMPTY_KEY, PRIME, Index, extend_key, find, find_each, key_of
from textklas.compiled.jit import inner, kernel
from textklas.compiled.strings import Strings, code_at, is_digit, is_letter
from textklas.text.alphabet import DIGIT, EMOJI, FLAG, JOINER, LETTER, MODIFIER, REWRITTEN, SYMBOL
from textklas.text.cleaning import SENTENCE_END
from textklas.text.words import ENDS_AT_HYPHEN, FLAGS, Words, intern

_BLANK, _HYPHEN, _APOSTROPHE, _DOT, _COMMA, _COLON, _SLASH, _AT, _HASH = b" -'.,:/@#"
_ALPHANUMERIC = np.array([bytes([byte]).isalnum() for byte in range(256)])
# What a byte multiplies the running key by: a space resets it. Other bytes need a closer look.
_SIGN = -1
_FACTORS = np.where(_ALPHANUMERIC, PRIME, -2)
_FACTORS[_BLANK], _FACTORS[list(punctuation.encode())] = 0, _SIGN


class Ragged(NamedTuple):
    """Row `i` is `items[offsets[i]:offsets[i + 1]]`."""

    items: np.ndarray
    offsets: np.ndarray


@kernel
def scan(kinds: np.ndarray, texts: Strings, words: Words, notes: np.ndarray, found: Ragged) -> int:
    """Fill `found` with each text's word ids, and return how many are -1, for a new word.

    The rows of `notes` get each word's key, and its start and end as the halves of one number.
    """
    data, keys, spans, count = texts.data, notes[0], notes[1], 0
    found.offsets[0] = 0
    for row in range(1, len(texts.offsets)):
        at, end = texts.offsets[row - 1], texts.offsets[row]
        start, key = at, EMPTY_KEY
        while at < end:
            byte = data[np.uint64(at)]
            factor = _FACTORS[byte]
            if factor >= 0:
                # A letter, digit or space: no branch here, since word ends are unpredictable.
                keys[np.uint64(count)], spans[np.uint64(count)] = key, start << 32 | at
                count += (factor == 0) & (at > start)
                key, at = (key ^ byte) * factor, at + 1
                start = max(start, at * (factor == 0))
            elif factor == _SIGN and data[np.uint64(at + 1)] == _BLANK:
                keys[np.uint64(count)], spans[np.uint64(count)] = key, start << 32 | at
                count += at > start
                keys[count], spans[count] = extend_key(EMPTY_KEY, byte), at << 32 | at + 1
                count, start, key, at = count + 1, at + 2, EMPTY_KEY, at + 2
            elif byte == _HYPHEN and at > start and _ends_negator(words, key, data, start, at):
                keys[count], spans[count] = key, start << 32 | at
                count, start, key, at = count + 1, at + 1, EMPTY_KEY, at + 1
            else:
                stop, at = _token_end(kinds, data, start, at, end)
                keys[count], spans[count] = key_of(data, start, stop), start << 32 | stop
                count, start, key = count + (stop > start), at, EMPTY_KEY
        found.offsets[row] = count
    ids, new = found.items[:count], 0
    find_each(Index(words.keys, words.slots), keys[:count], ids)
    for at in range(count):
        new += ids[at] < 0
    return new


@kernel
def add_new_words(texts: Strings, words: Words, notes: np.ndarray, found: Ragged) -> None:
    for at in range(found.offsets[-1]):
        if found.items[at] < 0:
            start, end = notes[1, at] >> 32, notes[1, at] & 0xFFFFFFFF
            found.items[at] = intern(words, notes[0, at], texts.data, start, end)


@inner
def kind_at(kinds: np.ndarray, data: np.ndarray, at: int) -> tuple[int, int]:
    """Return the kind of the character at `data[at]`, and where the next one starts."""
    code, following = code_at(data, at)
    return kinds[code] & (REWRITTEN - 1), following


@inner
def _ends_negator(words: Words, key: int, data: np.ndarray, start: int, hyphen: int) -> bool:
    """Tell the hyphen of `gak-enak`, which is as a space, from that of `jangan-jangan`."""
    word = find(Index(words.keys, words.slots), key)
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
