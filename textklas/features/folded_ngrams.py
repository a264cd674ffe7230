"""The counted features, folded with their weights into sums for each token and each text."""

from typing import NamedTuple

import numpy as np

from textklas.compiled.index import build_index, find_each
from textklas.compiled.jit import inline, kernel
from textklas.compiled.memory import fetch_all
from textklas.compiled.rows import add_some, as_table
from textklas.features.folding import Folded, sum_width
from textklas.features.keys import KIND_BITS, PHRASE, PIECE, NgramRules, list_word_keys, phrase_keys
from textklas.features.vocabulary import Vocabulary
from textklas.text.scanner import Ragged
from textklas.text.words import Words

_KEYS_AT_ONCE = 4096


class _Table(NamedTuple):
    """After a row of zeros, each key has `weights` and a factor: its scale times the `share`."""

    slots: np.ndarray
    weights: np.ndarray
    factors: np.ndarray
    share: float
    classes: int


class FoldedNgrams(Folded):
    """Character n-grams are summed apart from the other features.

    Words and phrases each have a table of features, which spares the processor's cache.
    """

    def __init__(
        self, rules: NgramRules, vocabulary: Vocabulary, weights: np.ndarray, share: float
    ) -> None:
        self.rules, is_phrase = rules, vocabulary.keys & KIND_BITS == PHRASE
        self.normalised = [vocabulary.normalised] * (2 if rules.longest_piece else 1)
        self.of_words = _table(vocabulary, weights, share, np.flatnonzero(~is_phrase))
        self.of_phrases = _table(vocabulary, weights, share, np.flatnonzero(is_phrase))

    def add_tokens(self, words: Words, tokens: np.ndarray, rows: np.ndarray, column: int) -> None:
        keys = Ragged(np.empty(_KEYS_AT_ONCE, np.int64), np.zeros(_KEYS_AT_ONCE + 1, np.int64))
        found = np.empty(_KEYS_AT_ONCE, np.int32)
        _add_tokens(self.rules, self.of_words, words, tokens, keys, found, rows, column)

    def add_phrases(self, words: Words, tokens: Ragged, rows: np.ndarray, column: int) -> None:
        if (count := tokens.offsets.item(-1) * (self.rules.word_ngrams - 1)) > 0:
            keys, found = np.empty(count, np.int64), np.empty(count, np.int32)
            _add_phrases(self.rules, self.of_phrases, words, tokens, keys, found, rows, column)


def _table(
    vocabulary: Vocabulary, weights: np.ndarray, share: float, features: np.ndarray
) -> _Table:
    slots, classes = build_index(vocabulary.keys[features]).slots, weights.shape[1]
    factors = np.append(np.float32(0), vocabulary.scales[features]) * share
    table = as_table(weights[features], sum_width(classes))
    return _Table(slots, table, factors, float(share), classes)


@inline
def _add_features(table: _Table, found: np.ndarray, start: int, end: int, sums: np.ndarray) -> None:
    square = add_some(table.weights, table.factors, found, start, end, sums)
    sums[table.classes] = square / table.share**2 if square else 0


@kernel
def _add_tokens(
    rules: NgramRules,
    table: _Table,
    words: Words,
    tokens: np.ndarray,
    keys: Ragged,
    found: np.ndarray,
    rows: np.ndarray,
    column: int,
) -> None:
    done = 0
    fetch_all(rules.slots, len(tokens))
    fetch_all(table.factors, len(tokens))
    while done < len(tokens):  # Many words at a time, so that their cache misses overlap.
        listed = list_word_keys(rules, words, tokens[done : done + _KEYS_AT_ONCE], keys)
        find_each(table.slots, keys.items[: keys.offsets[listed]], found)
        for at in range(listed):
            start = split = keys.offsets[at]
            end, row = keys.offsets[at + 1], rows[done + at][column:]
            while split < end and keys.items[split] & KIND_BITS != PIECE:
                split += 1
            _add_features(table, found, start, split, row)
            if split < end:
                _add_features(table, found, split, end, row[table.weights.shape[1] :])
        done += listed


@kernel
def _add_phrases(
    rules: NgramRules,
    table: _Table,
    words: Words,
    tokens: Ragged,
    keys: np.ndarray,
    found: np.ndarray,
    rows: np.ndarray,
    column: int,
) -> None:
    offsets, each = tokens.offsets, rules.word_ngrams - 1
    phrase_keys(rules, words, tokens.items[: offsets[-1]], keys)
    find_each(table.slots, keys, found)
    fetch_all(table.factors, len(keys) // 16)
    for text in range(len(rows)):
        start, end = offsets[text] * each, offsets[text + 1] * each
        _add_features(table, found, start, end, rows[text][column:])
