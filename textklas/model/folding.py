"""Scoring without a matrix: a linear model folded into a row of sums for each distinct token."""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from textklas.classifiers.base import Hyperplanes
from textklas.compiled.index import Index, find_each
from textklas.compiled.jit import inline, kernel
from textklas.features.extractor import Extractor
from textklas.features.ngrams import (
    KIND_BITS,
    PIECE,
    NgramRules,
    list_word_keys,
    phrase_keys,
)
from textklas.features.vocabulary import inverse_root
from textklas.text.scanner import Ragged
from textklas.text.tokens import FORM_SHIFT
from textklas.text.words import Words, padded

_LANES = 4  # Rows are summed this many columns at a time.
_KEYS_AT_ONCE = 4096
_FIRST_BYTES, _MOST_BYTES = 2**22, 2**26


class FoldedWeights(NamedTuple):
    """After a row of zeros, a row for each feature: its scaled weights, then its squared scale."""

    keys: np.ndarray
    slots: np.ndarray
    rows: np.ndarray
    bias: np.ndarray
    normalised: int


class Sums(NamedTuple):
    """Row `places[form]` sums the word features of a token's form, then any character n-grams.

    Row 0 is zero, and place 0, the sentence boundary's, counts the rows in use.
    """

    places: np.ndarray
    rows: np.ndarray


class Scratch(NamedTuple):
    """Room for the keys of one shard, and for the sums of one text."""

    keys: np.ndarray
    columns: np.ndarray
    fresh: np.ndarray
    offsets: np.ndarray
    total: np.ndarray


def build_table(extractor: Extractor, classifier: Hyperplanes) -> FoldedWeights:
    vocabulary, weights = extractor.vocabulary, classifier.weights
    features, classes = len(vocabulary.keys), len(classifier.bias)
    if weights.shape != (features, classes):
        raise ValueError("its weights do not match its vocabulary")
    rows = np.zeros((features + 1, (classes // _LANES + 1) * _LANES), weights.dtype)
    np.multiply(weights, vocabulary.scales[:, None], out=rows[1:, :classes])
    rows[1:, classes] = np.square(vocabulary.scales)
    return FoldedWeights(*vocabulary.index, rows, classifier.bias, int(vocabulary.normalised))


class TokenScorer:
    """One thread's sums, for the words of one lexicon."""

    def __init__(self, rules: NgramRules, table: FoldedWeights) -> None:
        self.rules, self.table = rules, table
        width = table.rows.shape[1] * (2 if rules.longest_piece else 1)
        rows = np.full((_FIRST_BYTES // table.rows.itemsize // width, width), 0, table.rows.dtype)
        self.sums = Sums(np.ones(1, np.int32), rows)
        self._scratch = self._new_scratch(0)

    def is_full(self) -> bool:
        return self.sums.places.item(0) * self.sums.rows.strides[0] > _MOST_BYTES

    def head_start(self, common_words: str) -> str:
        """Return as many of the words as leave room for others, even with many classes."""
        most = _MOST_BYTES // 4 // self.sums.rows.strides[0]
        return " ".join(common_words.split(" ", most)[:most])

    def copy(self) -> Self:
        twin = copy(self)
        twin.sums, twin._scratch = Sums(*map(np.copy, self.sums)), self._new_scratch(0)
        return twin

    def scores(self, words: Words, tokens: Ragged) -> np.ndarray:
        """Return (texts, classes). This uses up `tokens`."""
        count = tokens.offsets.item(-1)
        if len(self.sums.places) < 2 * len(words.keys):
            self.sums = self.sums._replace(places=padded(self.sums.places, 2 * len(words.keys)))
        if len(self._scratch.fresh) < count:
            self._scratch = self._new_scratch(count + count // 2)
        while not _fold(self.rules, self.table, words, self.sums, self._scratch, tokens):
            self.sums = self.sums._replace(rows=padded(self.sums.rows, 2 * len(self.sums.rows)))
        scores = np.empty((len(tokens.offsets) - 1, len(self.table.bias)))
        _score(self.rules, self.table, words, self.sums, self._scratch, tokens, scores)
        return scores

    def _new_scratch(self, tokens: int) -> Scratch:
        keys = max(tokens * max(self.rules.word_ngrams - 1, 1), _KEYS_AT_ONCE)
        return Scratch(
            np.empty(keys, np.int64),
            np.empty(keys, np.int32),
            np.empty(tokens, np.int32),
            np.zeros(_KEYS_AT_ONCE + 1, np.int64),
            np.zeros_like(self.sums.rows[0]),
        )


@kernel
def _fold(
    rules: NgramRules,
    table: FoldedWeights,
    words: Words,
    sums: Sums,
    scratch: Scratch,
    tokens: Ragged,
) -> bool:
    """Give each new form its row of sums. Returns False if `sums` ran out of room first."""
    place, count, fitted = sums.places[0], 0, True
    for token in tokens.items[: tokens.offsets[-1]]:
        if sums.places[np.uint32(token >> FORM_SHIFT)] == 0:
            fitted = place + count < len(sums.rows)
            if not fitted:
                break
            sums.places[token >> FORM_SHIFT], scratch.fresh[count] = place + count, token
            count += 1
    sums.places[0] += count
    fresh, width = scratch.fresh[:count], table.rows.shape[1]
    keys = Ragged(scratch.keys[:_KEYS_AT_ONCE], scratch.offsets)
    while len(fresh):  # Many words at a time, so that their cache misses overlap.
        listed = list_word_keys(rules, words, fresh[:_KEYS_AT_ONCE], keys)
        find_each(
            Index(table.keys, table.slots), keys.items[: keys.offsets[listed]], scratch.columns
        )
        for at in range(listed):
            start = split = keys.offsets[at]
            end, row = keys.offsets[at + 1], sums.rows[place + at]
            while split < end and keys.items[split] & KIND_BITS != PIECE:
                split += 1
            _add_rows(table.rows, scratch.columns[start:split], row)
            if split < end:
                _add_rows(table.rows, scratch.columns[split:end], row[width:])
        fresh, place = fresh[listed:], place + listed
    return fitted


@kernel
def _score(
    rules: NgramRules,
    table: FoldedWeights,
    words: Words,
    sums: Sums,
    scratch: Scratch,
    tokens: Ragged,
    scores: np.ndarray,
) -> None:
    items, offsets, total = tokens.items[: tokens.offsets[-1]], tokens.offsets, scratch.total
    phrases = scratch.keys[: phrase_keys(rules, words, items, scratch.keys)]
    find_each(Index(table.keys, table.slots), phrases, scratch.columns)
    for at in range(len(items)):
        place = sums.places[np.uint32(items[at] >> FORM_SHIFT)]
        items[at] = place * (items[at] & rules.skipped == 0) - 1
    classes, width, each = len(table.bias), table.rows.shape[1], max(rules.word_ngrams - 1, 0)
    pieces = len(total) - width
    for row in range(len(scores)):
        start, end = offsets[row], offsets[row + 1]
        total[:] = 0
        _add_rows(sums.rows, items[start:end], total)
        _add_rows(table.rows, scratch.columns[start * each : end * each], total)
        of_words = inverse_root(total[classes]) if table.normalised else 1.0
        of_pieces = inverse_root(total[pieces + classes]) if table.normalised else 1.0
        for label in range(classes):
            score = total[label] * of_words + total[pieces + label] * of_pieces * (pieces > 0)
            scores[row, label] = score + table.bias[label]


@inline
def _add_rows(rows: np.ndarray, chosen: np.ndarray, total: np.ndarray) -> None:
    """Add up `rows[chosen + 1]`. Unsigned indices spare a check for negative ones."""
    for lane in range(0, rows.shape[1], _LANES):
        i, j, k, m = np.uint64(lane), np.uint64(lane + 1), np.uint64(lane + 2), np.uint64(lane + 3)
        a, b, c, d = total[i], total[j], total[k], total[m]
        for at in range(len(chosen)):
            row = np.uint32(chosen[at] + 1)
            a, b, c, d = a + rows[row, i], b + rows[row, j], c + rows[row, k], d + rows[row, m]
        total[i], total[j], total[k], total[m] = a, b, c, d
