"""The language work on a new word, done once: `anak2`, stretched letters and its stem."""

import numpy as np

from textklas.compiled.index import find, key_of
from textklas.compiled.jit import inline, inner, kernel
from textklas.compiled.memory import fetch_all
from textklas.compiled.strings import copy_bytes, is_digit, is_letter
from textklas.text.alphabet import EMOJI, FLAG, SYMBOL
from textklas.text.scanner import kind_at
from textklas.text.stemming import StemTables, find_root
from textklas.text.words import (
    FLAGS,
    LEARNED,
    LISTED,
    NUMBER,
    PICTURE,
    PROTECTED,
    PUNCTUATION,
    REST,
    SIZE,
    STANDARD,
    STEM,
    Words,
    intern,
)

LONGEST_WORD = 128  # Anything longer is kept as it is.
STRETCHED, REDUPLICATION = 1, 2

_TWO, _HYPHEN = b"2-"
# Ways to shorten a stretched word, tried in turn: the letters left of a run of three or more,
# and of a run at the word's end.
_SHORTENINGS = np.array([(1, 1), (2, 1), (1, 2), (2, 2)])


@kernel
def learn(
    kinds: np.ndarray, stems: StemTables, steps: int, words: Words, scratch: np.ndarray
) -> bool:
    """Work out the facts of each new word. Returns False if `words` ran out of room first."""
    counts, facts, data = words.counts, words.facts, words.data
    root, new = scratch[2], counts[SIZE] - counts[LEARNED]
    fetch_all(stems.words.slots, 3 * new)
    fetch_all(stems.weights, new // 2)
    fetch_all(stems.roots.offsets, new // 3)
    fetch_all(stems.roots.data, new // 3)
    while counts[LEARNED] < counts[SIZE]:
        word, size = counts[LEARNED], counts[SIZE]
        if size + 2 > len(facts) or words.offsets[size] + 2 * LONGEST_WORD > len(data):
            return False
        counts[LEARNED] += 1
        start, end = words.offsets[word], words.offsets[word + 1]
        if not is_letter(data[start]):
            facts[word, FLAGS] |= _shape(kinds, data, start, end)
        facts[word, STEM] = word
        if word >= counts[LISTED]:
            facts[word, STANDARD] = word
            if _may_be_respelled(data[start:end]) and _respell(stems, steps, words, word, scratch):
                continue
        length = 0 if facts[word, FLAGS] & PROTECTED else find_root(stems, data, start, end, root)
        if length:
            facts[word, STEM] = intern(words, key_of(root, 0, length), root, 0, length)
    return True


@inner
def _shape(kinds: np.ndarray, data: np.ndarray, start: int, end: int) -> int:
    kind, following = kind_at(kinds, data, start)
    if kind in (EMOJI, FLAG):
        return PICTURE
    if kind == SYMBOL and following == end:
        return PUNCTUATION
    for byte in data[start:end]:
        if is_letter(byte) or byte >= 0x80:
            return 0
    return NUMBER * is_digit(data[start])


@inline
def _may_be_respelled(word: np.ndarray) -> bool:
    """Rule out most words in one pass, looking for a `2`, a hyphen, a triple, or a final double."""
    odd, doubled, previous = False, False, np.int64(0)
    for byte in word:
        odd |= (byte == _TWO) | (byte == _HYPHEN) | (doubled & (byte == previous))
        doubled, previous = byte == previous, np.int64(byte)
    return (odd or doubled) and len(word) <= LONGEST_WORD


@inner
def _respell(stems: StemTables, steps: int, words: Words, word: int, scratch: np.ndarray) -> bool:
    """Point `word` at its plain spelling, if that is another word."""
    spelling = scratch[0]
    original = size = copy_bytes(
        words.data, words.offsets[word], words.offsets[word + 1], spelling, 0
    )
    if steps & REDUPLICATION:
        size = _merge_reduplication(spelling, size)
    if steps & STRETCHED:
        size = _unstretch(stems, words, spelling, size, scratch)
    if size == original:
        return False
    plain = intern(words, key_of(spelling, 0, size), spelling, 0, size)
    # Read as nothing and then as `plain`, whose own facts may not be known yet.
    words.facts[word, STANDARD], words.facts[word, REST] = -1, plain
    return True


@inner
def _merge_reduplication(word: np.ndarray, size: int) -> int:
    """Turn `anak2nya` and `anak-anaknya` into `anaknya`, in place."""
    half = 0
    while half < size and is_letter(word[half]):
        half += 1
    if half < 3 or half == size:
        return size
    rest = half + 1
    if word[half] == _HYPHEN and rest + half <= size:
        if key_of(word, 0, half) != key_of(word, rest, rest + half):
            return size
        rest += half
    elif word[half] != _TWO:
        return size
    if rest < size and not is_letter(word[rest]):
        return size
    return copy_bytes(word, rest, size, word, half)


@inner
def _unstretch(
    stems: StemTables, words: Words, word: np.ndarray, size: int, scratch: np.ndarray
) -> int:
    """Shorten `bagusss` in place, to a known word if there is one."""
    stretch, trial, root = _stretch(word, size), scratch[1], scratch[2]
    # A doubled last letter may be right (`fitness`); three in a row never are.
    if stretch == 0 or (stretch == 2 and is_known(stems, words, word, size, root)):
        return size
    for way in range(len(_SHORTENINGS)):
        if is_known(stems, words, trial, _shorten(word, size, way, trial), root):
            return _shorten(word, size, way, word)
    return size if stretch == 2 else _shorten(word, size, 0, word)


@inner
def _stretch(word: np.ndarray, size: int) -> int:
    """Return 3 for a letter thrice in a row, 2 for a longer word's doubled last one, else 0."""
    for at in range(2, size):
        if word[at] == word[at - 1] and word[at] == word[at - 2] and is_letter(word[at]):
            return 3 if at > 2 or size > 3 else 0  # But `www` and `iii` are whole.
    return 2 if size > 4 and word[size - 1] == word[size - 2] and is_letter(word[size - 1]) else 0


@inner
def _shorten(word: np.ndarray, size: int, way: int, out: np.ndarray) -> int:
    start = length = 0
    while start < size:
        letter, end = word[start], start + 1
        while end < size and word[end] == letter:
            end += 1
        keep = end - start
        if is_letter(letter) and (end == size or keep > 2):
            keep = min(keep, _SHORTENINGS[way, 1 if end == size else 0])
        out[length : length + keep] = letter
        start, length = end, length + keep
    return length


@inner
def is_known(
    stems: StemTables, words: Words, word: np.ndarray, size: int, root: np.ndarray
) -> bool:
    listed = 0 <= find(words.slots, key_of(word, 0, size)) < words.counts[LISTED]
    return listed or find_root(stems, word, 0, size, root) > 0
