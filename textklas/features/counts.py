"""Count matrices. A word's features are listed once, however often the word occurs."""

from typing import Any, NamedTuple, Self

import numpy as np

from textklas.compiled.index import Index, find_all
from textklas.compiled.jit import inline, kernel
from textklas.compiled.memory import fetch
from textklas.features.keys import ROOM_A_WORD, NgramRules, list_word_keys, phrase_keys
from textklas.text.scanner import Ragged
from textklas.text.tokens import distinct_forms
from textklas.text.words import Words, padded


class NgramKeys:
    """Feature keys: `of_words` for each distinct token, and `of_texts` for each text."""

    def __init__(self, rules: NgramRules, words: Words, tokens: Ragged) -> None:
        items = tokens.items[: tokens.offsets[-1]]
        self.distinct, which = distinct_forms(items)
        self.tokens = Ragged(which.astype(np.int32), tokens.offsets)
        self.of_words = Ragged(np.empty(0, np.int64), np.zeros(len(self.distinct) + 1, np.int64))
        listed = 0
        while listed < len(self.distinct):
            room = 2 * len(self.of_words.items) + 24 * len(self.distinct) + ROOM_A_WORD
            self.of_words = self.of_words._replace(items=padded(self.of_words.items, room))
            rest = Ragged(self.of_words.items, self.of_words.offsets[listed:])
            listed += _list_word_keys(rules, words, self.distinct[listed:], rest)
        self.skipped = items & rules.skipped != 0
        width = max(rules.word_ngrams - 1, 0)
        self.of_texts = Ragged(np.empty(len(items) * width, np.int64), tokens.offsets * width)
        _list_phrase_keys(rules, words, items, self.of_texts.items)

    def keys(self) -> np.ndarray:
        """Return the distinct keys, sorted, so that the order of the texts does not matter."""
        keys = self._every_key()
        keys.sort()
        keys = np.append(keys[:1], keys[1:][keys[1:] != keys[:-1]])
        return keys[keys != 0]

    def columns(self, vocabulary: Index) -> "NgramColumns":
        """Look up each key in a vocabulary."""
        # The tokens' lists come first, then an empty one, then one for each text.
        starts = np.append(self.of_words.offsets, self.of_words.offsets[-1] + self.of_texts.offsets)
        lists = Ragged(find_all(vocabulary, self._every_key()), starts)
        (tokens, offsets), empty = self.tokens, len(self.distinct)
        steps = np.arange(len(offsets))
        has = np.insert(np.where(self.skipped, empty, tokens), offsets[1:], empty + steps[1:])
        texts = Ragged(has, offsets + steps)
        sizes = np.add.reduceat(np.diff(starts).astype(np.int32)[has], texts.offsets[:-1])
        return NgramColumns(texts, lists, sizes, len(vocabulary.keys))

    def counts(self, vocabulary: Index) -> Any:
        """Return a CSR matrix (texts, vocabulary) of counts. Other features are left out."""
        return self.columns(vocabulary).counts(np.arange(len(self.tokens.offsets) - 1))

    def _every_key(self) -> np.ndarray:
        return np.append(self.of_words.items[: self.of_words.offsets[-1]], self.of_texts.items)


class NgramColumns(NamedTuple):
    """A count matrix of `width` columns, in a fraction of its room.

    Each of the `texts` has some of the `lists` of columns, whose lengths add up to its `sizes`.
    A column of -1 counts for nothing.
    """

    texts: Ragged
    lists: Ragged
    sizes: np.ndarray
    width: int

    def frequencies(self, rows: np.ndarray) -> np.ndarray:
        """Return how many of `rows` have each column."""
        tallies = np.zeros((self.width, 2), np.int32)
        listed = np.empty(self.sizes.max(initial=0), np.int32)
        _count_texts(self.texts, self.lists, rows, listed, tallies)
        return tallies[:, 0].copy()

    def narrowed(self, columns: np.ndarray) -> Self:
        """Keep only these columns, in this order."""
        places = np.full(self.width + 1, -1, np.int32)
        places[columns] = np.arange(len(columns))
        lists = self.lists._replace(items=places[self.lists.items])
        return self._replace(lists=lists, width=len(columns))

    def counts(self, rows: np.ndarray) -> Any:
        """Return the CSR matrix of `rows`."""
        from scipy import sparse

        most = self.sizes[rows].sum()
        columns = Ragged(np.empty(most, np.int32), np.zeros(len(rows) + 1, np.int64))
        counts, tally = np.empty(most, np.float32), np.zeros(self.width, np.float32)
        _count(self.texts, self.lists, rows, tally, columns, counts)
        size = columns.offsets[-1]
        offsets = columns.offsets.astype(np.int32 if size < 2**31 else np.int64)
        shape = len(rows), self.width
        return sparse.csr_array((counts[:size], columns.items[:size], offsets), shape)


@kernel
def _list_word_keys(rules: NgramRules, words: Words, tokens: np.ndarray, keys: Ragged) -> int:
    return list_word_keys(rules, words, tokens, keys)


@kernel
def _list_phrase_keys(
    rules: NgramRules, words: Words, tokens: np.ndarray, keys: np.ndarray
) -> None:
    phrase_keys(rules, words, tokens, keys)


@inline
def _list_columns(
    texts: Ragged, lists: Ragged, rows: np.ndarray, done: int, out: np.ndarray, tallies: np.ndarray
) -> int:
    """Write the columns of `rows[done]` to `out`, with their repeats, and return how many.

    Their `tallies` are fetched from memory, and so is what the next rows will need.
    """
    items, offsets, last = texts.items, texts.offsets, len(rows) - 1
    row, soon, later = rows[done], rows[min(done + 1, last)], rows[min(done + 2, last)]
    fetch(items, offsets[rows[min(done + 3, last)]])
    for each in items[offsets[later] : offsets[later + 1]]:
        fetch(lists.offsets, each)
    for each in items[offsets[soon] : offsets[soon + 1]]:
        fetch(lists.items, lists.offsets[each])
        fetch(lists.items, lists.offsets[each + 1])
    size, width = 0, tallies.strides[0] // tallies.itemsize
    for each in items[offsets[row] : offsets[row + 1]]:
        for column in lists.items[lists.offsets[each] : lists.offsets[each + 1]]:
            out[np.uint64(size)], size = column, size + (column >= 0)
            fetch(tallies, column * width)
    return size


@kernel
def _count(
    texts: Ragged,
    lists: Ragged,
    rows: np.ndarray,
    tally: np.ndarray,
    columns: Ragged,
    counts: np.ndarray,
) -> None:
    """A row's columns come in the order met, which depends on that row alone."""
    size = 0
    for done in range(len(rows)):
        listed = columns.items[size:]
        for column in listed[: _list_columns(texts, lists, rows, done, listed, tally)]:
            columns.items[np.uint64(size)] = column
            size += tally[np.uint32(column)] == 0
            tally[np.uint32(column)] += 1
        for at in range(np.uint64(columns.offsets[done]), np.uint64(size)):
            column = np.uint32(columns.items[at])
            counts[at], tally[column] = tally[column], 0
        columns.offsets[done + 1] = size


@kernel
def _count_texts(
    texts: Ragged, lists: Ragged, rows: np.ndarray, listed: np.ndarray, tallies: np.ndarray
) -> None:
    """Each column has its number of texts, and beside it how many rows were done at the last."""
    for done in range(len(rows)):
        for column in listed[: _list_columns(texts, lists, rows, done, listed, tallies)]:
            tallies[np.uint32(column), 0] += tallies[np.uint32(column), 1] <= done
            tallies[np.uint32(column), 1] = done + 1
