"""The table of distinct words seen so far. A word's id is its row."""

from typing import NamedTuple

import numpy as np

from textklas.compiled.index import build_index, find, insert
from textklas.compiled.jit import inline, kernel
from textklas.compiled.strings import Strings, copy_bytes, keys_of

# Columns of `facts`. A word is read as STANDARD, then as whatever the word REST is read as (0 for
# nothing), which spells out slang that stands for several words.
# The two columns from SEEN hold the last text that had the word, plain and negated.
STANDARD, REST, STEM, FLAGS, SEEN = range(5)
FACTS = 6
PUNCTUATION, NUMBER, PICTURE, NEGATOR, STOPWORD, IGNORED, PROTECTED, BOUNDARY, CONTRAST = (
    1 << bit for bit in range(9)
)
ENDS_AT_HYPHEN = 1 << 9
# Entries of `counts`: how many words there are, have their facts and come from the word lists,
# and how many texts were read.
SIZE, LEARNED, LISTED, TEXTS = range(4)


class Words(NamedTuple):
    """Word 0 is the sentence boundary."""

    keys: np.ndarray
    slots: np.ndarray
    data: np.ndarray
    offsets: np.ndarray
    facts: np.ndarray
    counts: np.ndarray


def spellings(words: Words) -> Strings:
    return Strings(words.data, words.offsets[: words.counts[SIZE] + 1])


def with_room(words: Words, more_words: int, more_bytes: int) -> Words:
    """Return `words`, or a larger copy if so many more would not fit."""
    size = words.counts.item(SIZE)
    used = words.offsets.item(size)
    if size + more_words <= len(words.keys) and used + more_bytes <= len(words.data):
        return words
    return resized(words, size + more_words, 2 * used + more_bytes)


def resized(words: Words, capacity: int, byte_capacity: int) -> Words:
    size = words.counts[SIZE]
    capacity = 2 ** int(max(capacity, len(words.keys))).bit_length() - 1
    return Words(
        *build_index(padded(words.keys[:size], capacity), size),
        padded(words.data[: words.offsets[size]], byte_capacity),
        padded(words.offsets[: size + 1], capacity + 1),
        padded(words.facts[:size], capacity),
        words.counts.copy(),
    )


def padded(array: np.ndarray, length: int) -> np.ndarray:
    # Filled now: with `np.zeros`, each page would fault later, in the middle of a kernel.
    longer = np.empty((length, *array.shape[1:]), array.dtype)
    longer[: len(array)], longer[len(array) :] = array, 0
    return longer


@inline
def intern(words: Words, key: int, data: np.ndarray, start: int, end: int) -> int:
    """Return the id of the word `data[start:end]`, adding it if it is new."""
    word = find(words.slots, key)
    if word < 0:
        word = words.counts[SIZE]
        words.keys[word], words.counts[SIZE] = key, word + 1
        words.offsets[word + 1] = copy_bytes(data, start, end, words.data, words.offsets[word])
        insert(words.slots, key, word)
    return word


def intern_all(words: Words, strings: Strings) -> np.ndarray:
    ids = np.empty(len(strings.offsets) - 1, np.int32)
    _intern_each(words, keys_of(strings), strings, ids)
    return ids


@kernel
def _intern_each(words: Words, keys: np.ndarray, strings: Strings, ids: np.ndarray) -> None:
    for at in range(len(ids)):
        ids[at] = intern(
            words, keys[at], strings.data, strings.offsets[at], strings.offsets[at + 1]
        )
