"""Count matrices. A word's features are listed once, however often the word occurs."""

from typing import Any

import numpy as np

from textklas.compiled.index import Index, find_all
from textklas.compiled.jit import inline, kernel
from textklas.features.keys import ROOM_A_WORD, NgramRules, list_word_keys, phrase_keys
from textklas.text.scanner import Ragged
from textklas.text.tokens import distinct_forms
from textklas.text.words import Words, padded


class NgramKeys:
    """Feature keys: `of_words` for each distinct token, and `of_texts` for each text."""

    def __init__(self, rules: NgramRules, words: Words, tokens: Ragged) -> None:
        items = tokens.items[: tokens.offsets[-1]]
        self.distinct, which = distinct_forms(items)
        self.tokens = Ragged(which, tokens.offsets)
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
        keys = np.sort(
            np.append(self.of_words.items[: self.of_words.offsets[-1]], self.of_texts.items)
        )
        return keys[(np.diff(keys, append=0) != 0) & (keys != 0)]

    def counts(self, vocabulary: Index) -> Any:
        """Return a CSR matrix (texts, vocabulary) of counts. Other features are left out."""
        from scipy import sparse

        of_words, of_texts = (
            Ragged(find_all(vocabulary, keys[: offsets[-1]]), offsets)
            for keys, offsets in (self.of_words, self.of_texts)
        )
        tokens = Ragged(np.where(self.skipped, -1, self.tokens.items), self.tokens.offsets)
        most = np.diff(of_words.offsets)[self.tokens.items].sum() + len(of_texts.items)
        columns = Ragged(np.empty(most + 1, np.int32), np.zeros_like(self.tokens.offsets))
        counts, tally = np.empty(most, np.float32), np.zeros(len(vocabulary.keys) + 1, np.float32)
        _count(tokens, of_words, of_texts, tally, columns, counts)
        size = columns.offsets[-1]
        offsets = columns.offsets.astype(np.int32 if size < 2**31 else np.int64)
        shape = len(offsets) - 1, len(vocabulary.keys)
        return sparse.csr_array((counts[:size], columns.items[:size], offsets), shape)


@kernel
def _list_word_keys(rules: NgramRules, words: Words, tokens: np.ndarray, keys: Ragged) -> int:
    return list_word_keys(rules, words, tokens, keys)


@kernel
def _list_phrase_keys(
    rules: NgramRules, words: Words, tokens: np.ndarray, keys: np.ndarray
) -> None:
    phrase_keys(rules, words, tokens, keys)


@kernel
def _count(
    tokens: Ragged,
    of_words: Ragged,
    of_texts: Ragged,
    tally: np.ndarray,
    columns: Ragged,
    counts: np.ndarray,
) -> None:
    """A row's columns come in the order met, which depends on that row alone."""
    size = 0
    for row in range(len(tokens.offsets) - 1):
        tally[-1] = 1  # Unknown features are tallied here, and never look new.
        for word in tokens.items[tokens.offsets[row] : tokens.offsets[row + 1]]:
            if word >= 0:
                size = _tally(of_words, word, tally, columns.items, size)
        size = _tally(of_texts, row, tally, columns.items, size)
        for at in range(columns.offsets[row], size):
            counts[at], tally[columns.items[at]] = tally[columns.items[at]], 0
        columns.offsets[row + 1] = size


@inline
def _tally(features: Ragged, row: int, tally: np.ndarray, columns: np.ndarray, size: int) -> int:
    for column in features.items[features.offsets[row] : features.offsets[row + 1]]:
        columns[size] = column
        size += tally[column] == 0
        tally[column] += 1
    return size
