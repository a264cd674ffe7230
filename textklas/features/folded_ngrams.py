"""The counted features, folded with their weights into sums for each token and each text."""

import numpy as np

from textklas.compiled.index import Index, find_each
from textklas.compiled.jit import kernel
from textklas.compiled.rows import add_rows
from textklas.features.folding import Folded, sum_width
from textklas.features.keys import KIND_BITS, PIECE, NgramRules, list_word_keys, phrase_keys
from textklas.features.vocabulary import Vocabulary
from textklas.text.scanner import Ragged
from textklas.text.words import Words

_KEYS_AT_ONCE = 4096


class FoldedNgrams(Folded):
    """After a row of zeros, `table` has a row a feature. Character n-grams are summed apart."""

    def __init__(self, rules: NgramRules, vocabulary: Vocabulary, weights: np.ndarray) -> None:
        scales, classes = vocabulary.scales, weights.shape[1]
        self.rules, self.index = rules, vocabulary.index
        self.normalised = [vocabulary.normalised] * (2 if self.rules.longest_piece else 1)
        self.table = np.zeros((len(scales) + 1, sum_width(classes)), weights.dtype)
        np.multiply(weights, scales[:, None], out=self.table[1:, :classes])
        self.table[1:, classes] = np.square(scales)

    def add_tokens(self, words: Words, tokens: np.ndarray, rows: np.ndarray, column: int) -> None:
        keys = Ragged(np.empty(_KEYS_AT_ONCE, np.int64), np.zeros(_KEYS_AT_ONCE + 1, np.int64))
        found = np.empty(_KEYS_AT_ONCE, np.int32)
        _add_tokens(self.rules, self.index, self.table, words, tokens, keys, found, rows, column)

    def add_phrases(self, words: Words, tokens: Ragged, rows: np.ndarray, column: int) -> None:
        if (count := tokens.offsets.item(-1) * (self.rules.word_ngrams - 1)) > 0:
            keys, found = np.empty(count, np.int64), np.empty(count, np.int32)
            _add_phrases(
                self.rules, self.index, self.table, words, tokens, keys, found, rows, column
            )


@kernel
def _add_tokens(
    rules: NgramRules,
    index: Index,
    table: np.ndarray,
    words: Words,
    tokens: np.ndarray,
    keys: Ragged,
    found: np.ndarray,
    rows: np.ndarray,
    column: int,
) -> None:
    done = 0
    while done < len(tokens):  # Many words at a time, so that their cache misses overlap.
        listed = list_word_keys(rules, words, tokens[done : done + _KEYS_AT_ONCE], keys)
        find_each(index, keys.items[: keys.offsets[listed]], found)
        for at in range(listed):
            start = split = keys.offsets[at]
            end, row = keys.offsets[at + 1], rows[done + at][column:]
            while split < end and keys.items[split] & KIND_BITS != PIECE:
                split += 1
            add_rows(table, found[start:split], None, row)
            if split < end:
                add_rows(table, found[split:end], None, row[table.shape[1] :])
        done += listed


@kernel
def _add_phrases(
    rules: NgramRules,
    index: Index,
    table: np.ndarray,
    words: Words,
    tokens: Ragged,
    keys: np.ndarray,
    found: np.ndarray,
    rows: np.ndarray,
    column: int,
) -> None:
    offsets, each = tokens.offsets, rules.word_ngrams - 1
    phrase_keys(rules, words, tokens.items[: offsets[-1]], keys)
    find_each(index, keys, found)
    for text in range(len(rows)):
        add_rows(
            table, found[offsets[text] * each : offsets[text + 1] * each], None, rows[text][column:]
        )
