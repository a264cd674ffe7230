"""Scoring without a matrix: a linear model folded into a row of sums for each distinct token."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from textklas.compiled.jit import inline, kernel
from textklas.compiled.memory import fetch
from textklas.compiled.rows import WIDTH_STEP, add_some
from textklas.text.scanner import Ragged
from textklas.text.tokens import FORM_SHIFT
from textklas.text.words import Words, padded

_KEPT_BYTES = 2**24
_AHEAD = 48  # A token's place is fetched from memory this many tokens before it is needed.


def sum_width(classes: int) -> int:
    """Return the columns of one sum: a score for each class, then a squared length, then zeros."""
    return (classes // WIDTH_STEP + 1) * WIDTH_STEP


def sum_type(weights: np.ndarray) -> np.dtype:
    """Return the type of number in which sums are taken. Weights may be saved in a narrower one."""
    return np.promote_types(weights.dtype, np.float32)


class Folded(ABC):
    """A block with its weights. It gives a text one or more sums, which add up to its scores.

    `normalised` says of each sum whether it is divided by the root of its squared length.
    """

    normalised: list[bool]

    @abstractmethod
    def add_tokens(self, words: Words, tokens: np.ndarray, rows: np.ndarray, column: int) -> None:
        """Add what each token gives wherever it stands to its row, from `column` on."""

    def add_phrases(self, words: Words, tokens: Ragged, rows: np.ndarray, column: int) -> None:  # noqa: B027
        """Add what each text's runs of tokens give to that text's row."""


class TokenScorer:
    """One thread's sums, for the words of one lexicon.

    Row `places[form]` of `rows` has the sums of a token's form. Row 0 is zero, and place 0, the
    sentence boundary's, counts the rows in use. A token with a `skipped` bit adds nothing.
    The first forms met, which are mostly the common ones, keep their rows. Once those fill
    `_KEPT_BYTES`, a form has its row for one call only.
    """

    def __init__(
        self, blocks: Sequence[Folded], bias: np.ndarray, skipped: int, dtype: Any
    ) -> None:
        self.bias, self._skipped = bias, skipped
        self.normalised = np.array([each for block in blocks for each in block.normalised])
        ends = sum_width(len(bias)) * np.cumsum([len(block.normalised) for block in blocks])
        self._blocks = list(zip(blocks, [0, *ends.tolist()], strict=False))
        self.places, self._passing = np.ones(1, np.int32), np.empty(0, np.int32)
        self.rows = np.zeros((1, ends[-1]), dtype)
        self._kept = _KEPT_BYTES // self.rows.nbytes + 1

    def head_start(self, common_words: str) -> str:
        """Return as many of the words as leave room for others, even with many classes."""
        most = self._kept // 2
        return " ".join(common_words.split(" ", most)[:most])

    def copy(self) -> Self:
        twin = copy(self)
        twin.places, twin.rows = self.places.copy(), self._with_room(len(self.rows))
        return twin

    def sums(self, words: Words, tokens: Ragged) -> np.ndarray:
        """Return the sums of each row of `tokens`, in which a repeated token counts again."""
        return self._sums(words, tokens, 0)

    def scores(self, words: Words, tokens: Ragged) -> np.ndarray:
        """Return (texts, classes)."""
        totals = self._sums(words, tokens, self._skipped)
        scores = np.empty((len(totals), len(self.bias)))
        _score(totals, self.normalised, self.bias, scores)
        return scores

    def _sums(self, words: Words, tokens: Ragged, skipped: int) -> np.ndarray:
        totals = np.zeros((len(tokens.offsets) - 1, self.rows.shape[1]), self.rows.dtype)
        for block, column in self._blocks:  # Phrases first, while their words are in the cache.
            block.add_phrases(words, tokens, totals, column)
        chosen = self._rows_of(words, tokens.items[: tokens.offsets.item(-1)], skipped)
        _add_forms(self.rows, chosen, tokens.offsets, totals)
        return totals

    def _rows_of(self, words: Words, tokens: np.ndarray, skipped: int) -> np.ndarray:
        """Return the rows to add for the tokens, after giving each new form its row of sums."""
        if len(self.places) < 2 * len(words.keys):
            self.places = padded(self.places, 2 * len(words.keys))
        if len(self._passing):
            self.places[self._passing >> FORM_SHIFT], self.places[0] = 0, self._kept
        first, (chosen, fresh) = self.places.item(0), np.empty((2, len(tokens)), np.int32)
        count = _place(tokens, skipped, self.places, chosen, fresh)
        self._passing = fresh[self._kept - first : count]
        if count:
            if first + count > len(self.rows):
                self.rows = self._with_room(self._kept + 2 * count)
            self.rows[first : first + count] = 0
            for block, column in self._blocks:
                block.add_tokens(words, fresh[:count], self.rows[first:], column)
        return chosen

    def _with_room(self, size: int) -> np.ndarray:
        """Return a copy of the rows in use. The rest takes no memory until it is written."""
        rows, used = (
            np.empty((size, self.rows.shape[1]), self.rows.dtype),
            self.rows[: self.places[0]],
        )
        rows[: len(used)] = used
        return rows


@kernel
def _place(
    tokens: np.ndarray, skipped: int, places: np.ndarray, chosen: np.ndarray, fresh: np.ndarray
) -> int:
    first, count = places[0], 0
    for at in range(len(tokens)):
        fetch(places, tokens[np.uint64(min(at + _AHEAD, len(tokens) - 1))] >> FORM_SHIFT)
        form = np.uint32(tokens[at] >> FORM_SHIFT)
        if places[form] == 0:
            places[form], fresh[count], count = first + count, tokens[at], count + 1
        chosen[at] = places[form] * (tokens[at] & skipped == 0) - 1
    places[0] += count
    return count


@kernel
def _add_forms(
    rows: np.ndarray, chosen: np.ndarray, offsets: np.ndarray, totals: np.ndarray
) -> None:
    for text in range(len(totals)):
        add_some(rows, None, chosen, offsets[text], offsets[text + 1], totals[text])


@kernel
def _score(
    totals: np.ndarray, normalised: np.ndarray, bias: np.ndarray, scores: np.ndarray
) -> None:
    classes, width = len(bias), totals.shape[1] // len(normalised)
    for text in range(len(scores)):
        total, score = totals[text], scores[text]
        for label in range(classes):
            score[label] = bias[label]
        for each in range(len(normalised)):
            sums = total[each * width :]
            scale = inverse_root(sums[classes]) if normalised[each] else 1.0
            for label in range(classes):
                score[label] += sums[label] * scale


@inline
def inverse_root(square: float) -> float:
    return 1 / np.sqrt(square) if square > 0 else 0.0
