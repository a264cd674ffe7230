"""Scoring without a matrix: a linear model folded into a row of sums for each distinct token."""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from textklas.classifiers.base import Hyperplanes
from textklas.compiled.index import Index, find
from textklas.compiled.jit import inline, inner, kernel
from textklas.features.extractor import Extractor
from textklas.features.ngrams import (
    KIND_BITS,
    MOST_KEYS_A_WORD,
    PIECE,
    Recipe,
    phrase_keys,
    word_keys,
)
from textklas.features.vocabulary import inverse_root
from textklas.text.scanner import Rows
from textklas.text.words import Words, padded

_LANES = 4  # Rows are summed this many columns at a time.
_MOST_BYTES = 2**26


class Table(NamedTuple):
    """A row for each feature: its scaled weights, then its squared scale. The last row is zero."""

    keys: np.ndarray
    slots: np.ndarray
    rows: np.ndarray
    bias: np.ndarray
    normalised: int


class Sums(NamedTuple):
    """Row `places[token >> 1]` sums a token's word features, then its character n-grams.

    Row 0 is scratch space, and place 0, the sentence boundary's, counts the rows in use.
    """

    places: np.ndarray
    rows: np.ndarray
    keys: np.ndarray


def build_table(extractor: Extractor, classifier: Hyperplanes) -> Table:
    vocabulary, weights = extractor.vocabulary, classifier.weights
    features, classes = len(vocabulary.keys), len(classifier.bias)
    if weights.shape != (features, classes):
        raise ValueError("its weights do not match its vocabulary")
    rows = np.zeros((features + 1, (classes // _LANES + 1) * _LANES), weights.dtype)
    np.multiply(weights, vocabulary.scales[:, None], out=rows[:-1, :classes])
    rows[:-1, classes] = np.square(vocabulary.scales)
    return Table(*vocabulary.index, rows, classifier.bias, int(vocabulary.normalised))


class Folder:
    """One thread's sums, for the words of one lexicon."""

    def __init__(self, recipe: Recipe, table: Table) -> None:
        self.recipe, self.table = recipe, table
        rows = np.zeros((1, 2 * table.rows.shape[1]), table.rows.dtype)
        self.sums = Sums(np.ones(1, np.int32), rows, np.empty(MOST_KEYS_A_WORD, np.int64))

    def is_full(self) -> bool:
        return self.sums.places.item(0) * self.sums.rows.strides[0] > _MOST_BYTES

    def copy(self) -> Self:
        twin = copy(self)
        twin.sums = Sums(*(array.copy() for array in self.sums))
        return twin

    def reserve(self, words: Words, tokens: int) -> None:
        places, rows, keys = self.sums
        needed = places.item(0) + min(tokens, 2 * words.counts.item(0))
        phrases = tokens * (self.recipe.word_ngrams - 1)
        if len(places) < 2 * len(words.keys) or len(rows) < needed or len(keys) < phrases:
            self.sums = Sums(
                padded(places, 2 * len(words.keys)),
                rows if len(rows) >= needed else padded(rows[: places[0]], 2 * needed),
                keys if len(keys) >= phrases else np.empty(2 * phrases, np.int64),
            )

    def scores(self, words: Words, tokens: Rows) -> np.ndarray:
        """Return (texts, classes). This uses up `tokens`."""
        self.reserve(words, tokens.offsets.item(-1))
        scores = np.empty((len(tokens.offsets) - 1, len(self.table.bias)))
        _score(self.recipe, self.table, words, self.sums, tokens, scores)
        return scores


@kernel
def _score(
    recipe: Recipe, table: Table, words: Words, sums: Sums, tokens: Rows, scores: np.ndarray
) -> None:
    items, offsets = tokens.items[: tokens.offsets[-1]], tokens.offsets
    for token in items:
        if sums.places[np.uint32(token >> 1)] == 0:
            _fold(recipe, table, words, sums, token)
    # Whole-shard passes let the processor overlap the cache misses of many look-ups.
    phrases = sums.keys[: phrase_keys(recipe, words, items, sums.keys)]
    _look_up(table, phrases)
    for at in range(len(items)):
        items[at] = sums.places[np.uint32(items[at] >> 1)]
    classes, width, total = len(table.bias), table.rows.shape[1], sums.rows[0]
    each = max(recipe.word_ngrams - 1, 0)
    for row in range(len(scores)):
        total[:] = 0
        _add_rows(sums.rows, items[offsets[row] : offsets[row + 1]], total)
        _add_rows(table.rows, phrases[offsets[row] * each : offsets[row + 1] * each], total)
        of_words = inverse_root(total[classes]) if table.normalised else 1.0
        of_pieces = inverse_root(total[width + classes]) if table.normalised else 1.0
        for label in range(classes):
            score = total[label] * of_words + total[width + label] * of_pieces
            scores[row, label] = score + table.bias[label]


@inner
def _fold(recipe: Recipe, table: Table, words: Words, sums: Sums, token: int) -> None:
    keys = sums.keys[: word_keys(recipe, words, token, sums.keys)]
    whole = 0
    while whole < len(keys) and keys[whole] & KIND_BITS != PIECE:
        whole += 1
    _look_up(table, keys)
    place = sums.places[token >> 1] = sums.places[0]
    sums.places[0] += 1
    _add_rows(table.rows, keys[:whole], sums.rows[place])
    _add_rows(table.rows, keys[whole:], sums.rows[place][table.rows.shape[1] :])


@inline
def _look_up(table: Table, keys: np.ndarray) -> None:
    """Replace each key with its row; an unknown feature's -1 is the row of zeros."""
    for at in range(len(keys)):
        keys[at] = find(Index(table.keys, table.slots), keys[at])


@inline
def _add_rows(rows: np.ndarray, chosen: np.ndarray, total: np.ndarray) -> None:
    for lane in range(0, rows.shape[1], _LANES):
        a = b = c = d = 0.0
        for at in range(len(chosen)):
            row = rows[chosen[at]][lane:]
            a, b, c, d = a + row[0], b + row[1], c + row[2], d + row[3]
        total[lane] += a
        total[lane + 1] += b
        total[lane + 2] += c
        total[lane + 3] += d
