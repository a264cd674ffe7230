"""The compiled stemmer: list a word's possible roots and keep the likeliest."""

from collections.abc import Sequence

import numpy as np

from textklas.compiled.index import EMPTY_KEY, extend_key, find, key_of
from textklas.compiled.jit import inline, inner, kernel
from textklas.compiled.strings import Strings, copy_bytes, pack, unpack
from textklas.text.stemming.affixes import (
    BEFORE,
    COST,
    FORBIDDEN,
    KIND,
    PREFIX_START,
    RESTORED,
    SUFFIX_START,
)
from textklas.text.stemming.tables import CERTAIN, LONGEST_WORD, StemTables

_HYPHEN = ord("-")
_FIRST_LETTER = ord("a")
_ANY = -1
# A long root is seldom matched by chance: each letter counts for it, up to this many.
_LETTERS_COUNTED = 7
_LETTER_WEIGHT = 3


@inline
def _best_root(tables: StemTables, data: np.ndarray, start: int, end: int, only: int) -> int:
    """Return the listed word with the best score above zero, or -1.

    With `only` set, return that one if the affixes allow it at all.
    """
    steps, first, readings, confixes = tables.affixes
    best, best_score = -1, 0 if only == _ANY else -CERTAIN
    back, stop = SUFFIX_START, end
    while back and stop > start:
        for suffix in range(first[back], first[back + 1]):
            front, at = PREFIX_START, start
            while front and at < stop:
                for prefix in range(first[front], first[front + 1]):
                    cost = confixes[readings[prefix, KIND], readings[suffix, KIND]]
                    if cost == FORBIDDEN or not readings[prefix, BEFORE] >> (data[at] & 31) & 1:
                        continue
                    key, letters = EMPTY_KEY, stop - at
                    if readings[prefix, RESTORED]:
                        key, letters = extend_key(key, readings[prefix, RESTORED]), letters + 1
                    for position in range(at, stop):
                        key = extend_key(key, data[position])
                    word = find(tables.words.slots, key)
                    if word < 0 or (only != _ANY and word != only):
                        continue
                    score = tables.weights[word] + _LETTER_WEIGHT * min(letters, _LETTERS_COUNTED)
                    score -= cost + readings[prefix, COST] + readings[suffix, COST]
                    if score > best_score:
                        if stop - at == end - start:  # A listed word is never taken apart.
                            return word
                        best, best_score = word, score
                front, at = steps[front, data[at]], at + 1
        back, stop = steps[back, data[stop - 1]], stop - 1
    return best


@inner
def _shared_root(tables: StemTables, data: np.ndarray, start: int, hyphen: int, end: int) -> int:
    """Return the root of both halves, or -1. The second is more often bare, so it leads."""
    word = _best_root(tables, data, hyphen + 1, end, _ANY)
    if word >= 0 and _best_root(tables, data, start, hyphen, word) >= 0:
        return word
    word = _best_root(tables, data, start, hyphen, _ANY)
    return _best_root(tables, data, hyphen + 1, end, word) if word >= 0 else -1


@inner
def _is_suffix(tables: StemTables, data: np.ndarray, start: int, end: int) -> bool:
    state = SUFFIX_START
    for at in range(end - 1, start - 1, -1):
        state = tables.affixes.steps[state, data[at]]
    return state != 0


@inline
def find_root(tables: StemTables, data: np.ndarray, start: int, end: int, out: np.ndarray) -> int:
    """Write the root of the lower-case word `data[start:end]` to `out` and return its length.

    Return 0 for a word that is unknown, and so stays as it is.
    """
    if end - start > LONGEST_WORD:
        return 0
    word = _best_root(tables, data, start, end, _ANY)
    hyphen = start
    while hyphen < end and data[hyphen] != _HYPHEN:
        hyphen += 1
    # The dictionary's own hyphenated words weigh nothing, so that kupu-kupu matches kupu2.
    if hyphen < end and (word < 0 or tables.weights[word] == 0):
        shared = _shared_root(tables, data, start, hyphen, end)
        if shared >= 0:
            word = shared
        # A hyphen shows where even an unknown root ends: zombie-zombie, iphone-nya.
        elif _is_suffix(tables, data, hyphen, end) or (
            data[start] >= _FIRST_LETTER
            and key_of(data, start, hyphen) == key_of(data, hyphen + 1, end)
        ):
            return copy_bytes(data, start, hyphen, out, 0)
    if word < 0:
        return 0
    letters, offsets = tables.roots
    return copy_bytes(letters, offsets[word], offsets[word + 1], out, 0)


def stem_words(tables: StemTables, words: Sequence[str]) -> list[str]:
    """Return the root of each lower-case word, or the word itself where none is known."""
    roots = Strings(
        np.empty(LONGEST_WORD * len(words) + 128, np.uint8), np.zeros(len(words) + 1, np.int64)
    )
    _find_each(tables, pack(words), roots)
    return [root or word for root, word in zip(unpack(roots), words, strict=True)]


@kernel
def _find_each(tables: StemTables, words: Strings, roots: Strings) -> None:
    for row in range(len(words.offsets) - 1):
        start, end, used = words.offsets[row], words.offsets[row + 1], roots.offsets[row]
        roots.offsets[row + 1] = used + find_root(tables, words.data, start, end, roots.data[used:])
