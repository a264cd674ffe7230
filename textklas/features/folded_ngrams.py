"""The counted features, folded with their weights into sums for each token and each text."""

from typing import NamedTuple

import numpy as np

from textklas.compiled.index import Index, build_index, find_each
from textklas.compiled.jit import kernel
from textklas.compiled.rows import add_rows
from textklas.features.folding import Folded, sum_type, sum_width
from textklas.features.keys import KIND_BITS, PHRASE, PIECE, NgramRules, list_word_keys, phrase_keys
from textklas.features.vocabulary import Vocabulary
from textklas.text.scanner import Ragged
from textklas.text.words import Words

_KEYS_AT_ONCE = 4096


class _Table(NamedTuple):
    """After a row of zeros, `sums` has a row for each of `keys`."""

    keys: np.ndarray
    slots: np.ndarray
    sums: np.ndarray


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
    classes, scales = weights.shape[1], vocabulary.scales[features]
    sums = np.zeros((len(features) + 1, sum_width(classes)), sum_type(weights))
    for at in range(0, len(features), _KEYS_AT_ONCE):  # With many classes, a whole copy is large.
        some = slice(at, at + _KEYS_AT_ONCE)
        sums[1:][some, :classes] = weights[features[some]] * (scales[some, None] * share)
    sums[1:, classes] = np.square(scales)
    return _Table(*build_index(vocabulary.keys[features]), sums)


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
    while done < len(tokens):  # Many words at a time, so that their cache misses overlap.
        listed = list_word_keys(rules, words, tokens[done : done + _KEYS_AT_ONCE], keys)
        find_each(Index(table.keys, table.slots), keys.items[: keys.offsets[listed]], found)
        for at in range(listed):
            start = split = keys.offsets[at]
            end, row = keys.offsets[at + 1], rows[done + at][column:]
            while split < end and keys.items[split] & KIND_BITS != PIECE:
                split += 1
            add_rows(table.sums, found[start:split], None, row)
            if split < end:
                add_rows(table.sums, found[split:end], None, row[table.sums.shape[1] :])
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
    find_each(Index(table.keys, table.slots), keys, found)
    for text in range(len(rows)):
        own = found[offsets[text] * each : offsets[text + 1] * each]
        add_rows(table.sums, own, None, rows[text][column:])
