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
    ROOM_A_WORD,
    Recipe,
    drop_repeats,
    phrase_keys,
    word_keys,
)
from textklas.features.vocabulary import inverse_root
from textklas.text.scanner import Rows
from textklas.text.words import Words, padded

_LANES = 4  # Rows are summed this many columns at a time.
_FIRST_BYTES, _MOST_BYTES = 2**22, 2**26


class Table(NamedTuple):
    """After a row of zeros, a row for each feature: its scaled weights, then its squared scale."""

    keys: np.ndarray
    slots: np.ndarray
    rows: np.ndarray
    bias: np.ndarray
    normalised: int


class Sums(NamedTuple):
    """Row `places[token >> 1]` sums a token's word features, then any character n-grams.

    Row 0 is scratch space, and place 0, the sentence boundary's, counts the rows in use.
    The other arrays are scratch space too.
    """

    places: np.ndarray
    rows: np.ndarray
    seen: np.ndarray
    keys: np.ndarray
    columns: np.ndarray


def build_table(extractor: Extractor, classifier: Hyperplanes) -> Table:
    vocabulary, weights = extractor.vocabulary, classifier.weights
    features, classes = len(vocabulary.keys), len(classifier.bias)
    if weights.shape != (features, classes):
        raise ValueError("its weights do not match its vocabulary")
    rows = np.zeros((features + 1, (classes // _LANES + 1) * _LANES), weights.dtype)
    np.multiply(weights, vocabulary.scales[:, None], out=rows[1:, :classes])
    rows[1:, classes] = np.square(vocabulary.scales)
    return Table(*vocabulary.index, rows, classifier.bias, int(vocabulary.normalised))


class Folder:
    """One thread's sums, for the words of one lexicon."""

    def __init__(self, recipe: Recipe, table: Table) -> None:
        self.recipe, self.table = recipe, table
        width = table.rows.shape[1] * (2 if recipe.longest_piece else 1)
        rows = np.zeros((_FIRST_BYTES // table.rows.itemsize // width, width), table.rows.dtype)
        self.sums = Sums(
            np.ones(1, np.int32), rows, np.zeros(len(rows), bool), *_scratch(ROOM_A_WORD)
        )

    def is_full(self) -> bool:
        return self.sums.places.item(0) * self.sums.rows.strides[0] > _MOST_BYTES

    def copy(self) -> Self:
        twin = copy(self)
        twin.sums = Sums(*(array.copy() for array in self.sums))
        return twin

    def scores(self, words: Words, tokens: Rows) -> np.ndarray:
        """Return (texts, classes). This uses up `tokens`."""
        sums, phrases = self.sums, len(tokens.items) * (self.recipe.word_ngrams - 1)
        if len(sums.places) < 2 * len(words.keys) or len(sums.keys) < phrases:
            places = padded(sums.places, 2 * len(words.keys))
            self.sums = Sums(
                places, sums.rows, sums.seen, *_scratch(max(2 * phrases, len(sums.keys)))
            )
        scores = np.empty((len(tokens.offsets) - 1, len(self.table.bias)))
        while not _score(self.recipe, self.table, words, self.sums, tokens, scores):
            rows = padded(self.sums.rows, 2 * len(self.sums.rows))
            self.sums = self.sums._replace(rows=rows, seen=np.zeros(len(rows), bool))
        return scores


def _scratch(size: int) -> tuple[np.ndarray, np.ndarray]:
    return np.empty(size, np.int64), np.empty(size, np.int32)


@kernel
def _score(
    recipe: Recipe, table: Table, words: Words, sums: Sums, tokens: Rows, scores: np.ndarray
) -> bool:
    """Returns False, to be called again, if `sums` has no room for the new tokens."""
    items, offsets, index = (
        tokens.items[: tokens.offsets[-1]],
        tokens.offsets,
        Index(table.keys, table.slots),
    )
    for token in items:
        if sums.places[np.uint32(token >> 1)] == 0:
            if sums.places[0] == len(sums.rows):
                return False
            _fold(recipe, table, words, sums, token)
    find_each(index, sums.keys[: phrase_keys(recipe, words, items, sums.keys)], sums.columns)
    for at in range(len(items)):
        items[at] = sums.places[np.uint32(items[at] >> 1)] - 1
    classes, width, total = len(table.bias), table.rows.shape[1], sums.rows[0]
    each = max(recipe.word_ngrams - 1, 0)
    for row in range(len(scores)):
        start, end = offsets[row], offsets[row + 1]
        total[:] = 0
        own = items[start:end]
        kept = len(own) if recipe.count_repeats else drop_repeats(own, sums.seen, own)
        _add_rows(sums.rows, own[:kept], total)
        _add_rows(table.rows, sums.columns[start * each : end * each], total)
        scores[row] = 0
        for block in range(0, len(total), width):
            scale = inverse_root(total[block + classes]) if table.normalised else 1.0
            for label in range(classes):
                scores[row, label] += total[block + label] * scale
        for label in range(classes):
            scores[row, label] += table.bias[label]
    return True


@inline
def _fold(recipe: Recipe, table: Table, words: Words, sums: Sums, token: int) -> None:
    keys = sums.keys[: word_keys(recipe, words, token, sums.keys)]
    whole = 0
    while whole < len(keys) and keys[whole] & KIND_BITS != PIECE:
        whole += 1
    find_each(Index(table.keys, table.slots), keys, sums.columns)
    place = sums.places[token >> 1] = sums.places[0]
    sums.places[0] += 1
    _add_rows(table.rows, sums.columns[:whole], sums.rows[place])
    if whole < len(keys):
        _add_rows(
            table.rows, sums.columns[whole : len(keys)], sums.rows[place][table.rows.shape[1] :]
        )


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
