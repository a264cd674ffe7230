"""What textklas knows of Indonesian words before it sees a label: a short vector for each."""

from functools import cache
from typing import NamedTuple, Self

import numpy as np

from textklas.compiled.index import EMPTY_KEY, build_index, extend_key, find_each, short_key
from textklas.compiled.jit import inline, kernel
from textklas.compiled.memory import LINE_BYTES, fetch, fetch_all
from textklas.compiled.rows import add_rows, as_table
from textklas.features.base import Block
from textklas.features.folding import Folded, sum_width
from textklas.features.keys import skipped_marks
from textklas.files import PACKAGE
from textklas.parts import Parts, checked
from textklas.text.chain import Chain
from textklas.text.lexicon import Tokenised
from textklas.text.tokens import NEGATED, WORD_SHIFT, distinct_forms
from textklas.text.words import STEM, Words

KNOWLEDGE_FILE = PACKAGE / "bundled" / "knowledge.npz"
# A vector has numbers for what a word is about, then for its sentiment, then for its emotions.
KINDS_OF_COLUMN = np.repeat([0, 1, 2], [116, 3, 9])
FEELINGS = np.count_nonzero(KINDS_OF_COLUMN)
# An unknown word counts as its stem or, less surely, as the longest known word that it starts with.
_STEM_SHARE, _OPENING_SHARE, _SHORTEST_OPENING, _LONGEST_OPENING = 0.8, 0.5, 5, 12
_MOST_STAND_INS = _LONGEST_OPENING - _SHORTEST_OPENING + 2
_TOKENS_AT_ONCE, _AHEAD = 4096, 8


class WordVectors(NamedTuple):
    """Word `i` has the vector `codes[i] * scales[i]`, times `factors[1]` if negated, else `[0]`.

    `weights[i]`, how much the word counts in a text, is already part of its scale.
    """

    slots: np.ndarray
    codes: np.ndarray
    scales: np.ndarray
    weights: np.ndarray
    factors: np.ndarray


class Knowledge(Block):
    """A text's vector is the sum of its words', over the root of their summed squared weights."""

    def __init__(self, chain: Chain, parts: Parts) -> None:
        super().__init__(chain, parts)
        size = len(keys := checked(parts["keys"], np.uint32, None))
        codes = checked(parts["codes"], np.int8, size, None)
        self.width = codes.shape[1]
        self.table = WordVectors(
            build_index(keys.astype(np.int64)).slots,
            codes,
            checked(parts["scales"], np.floating, size).astype(np.float32),
            checked(parts["weights"], np.floating, size).astype(np.float32),
            checked(parts["factors"], np.float32, 2, self.width),
        )

    @classmethod
    def new(cls, chain: Chain) -> Self:
        return cls(chain, _shipped())

    def token_vectors(self, words: Words, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each token's vector and squared weight. Both are zero for an unknown word."""
        return _token_vectors(self.table, words, tokens)

    def matrix(self, texts: Tokenised) -> np.ndarray:
        from scipy import sparse

        tokens, offsets = texts.tokens.items[: texts.tokens.offsets[-1]], texts.tokens.offsets
        forms, which = distinct_forms(tokens)
        has = sparse.csr_array(
            (self._counted(tokens), which, offsets), (len(offsets) - 1, len(forms))
        )
        vectors, squares = self.token_vectors(texts.words, forms)
        sums = has @ vectors
        sums /= lengths_of(has @ squares)[:, None]
        return sums

    def fold(self, weights: np.ndarray, share: float) -> list[Folded]:
        return [_FoldedKnowledge(self, weights, share)]

    def token_shares(self, text: Tokenised, weights: np.ndarray) -> np.ndarray:
        tokens = text.tokens.items[: text.tokens.offsets[-1]]
        (vectors, squares), counted = self.token_vectors(text.words, tokens), self._counted(tokens)
        return vectors @ weights * counted[:, None] / lengths_of(squares @ counted)

    def reduced(self, weights: np.ndarray) -> tuple[Block, np.ndarray]:
        """Keep only each word's scores, plain and negated, if they are fewer than its vector."""
        classes, table = weights.shape[1], self.table
        if 2 * classes >= self.width:
            return self, weights
        both = np.hstack([factors[:, None] * weights for factors in table.factors])
        sides = np.repeat(np.eye(2, dtype=np.float32), classes, 1)
        # In float64, the rounding of a threaded product cannot change a code.
        scores = table.codes @ both.astype(np.float64) * table.scales[:, None]
        parts = self.parts | quantised(scores) | {"factors": sides}
        return type(self)(self.chain, parts), np.tile(np.eye(classes, dtype=weights.dtype), (2, 1))

    def _counted(self, tokens: np.ndarray) -> np.ndarray:
        return (tokens & skipped_marks(self.chain.config) == 0).astype(np.float32)


def _token_vectors(
    table: WordVectors, words: Words, tokens: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    vectors = np.zeros((len(tokens), table.codes.shape[1]), np.float32)
    squares = np.zeros(len(tokens), np.float32)
    keys = np.empty(len(tokens) + _MOST_STAND_INS, np.int64)
    _look_up(table, words, tokens, keys, np.empty(len(keys), np.int32), vectors, squares)
    return vectors, squares


def quantised(vectors: np.ndarray) -> Parts:
    """Return the `codes` and `scales` that hold each number of `vectors` in one byte."""
    scales = np.maximum(np.abs(vectors).max(1) / 127, 1e-7).astype(np.float16)
    codes = np.clip(np.rint(vectors / scales[:, None]), -127, 127)
    return {"codes": codes.astype(np.int8), "scales": scales}


@cache
def _shipped() -> Parts:
    with np.load(KNOWLEDGE_FILE) as arrays:
        return dict(arrays)


def lengths_of(squares: np.ndarray) -> np.ndarray:
    return np.sqrt(np.where(squares > 0, squares, 1))


class _FoldedKnowledge(Folded):
    def __init__(self, block: Knowledge, weights: np.ndarray, share: float) -> None:
        self.normalised, classes = [True], weights.shape[1]
        self.vectors = block.table._replace(factors=block.table.factors * np.float32(share))
        # A vector has no number for the row of zeros, so all rows move up by one.
        self.table = as_table(weights, sum_width(classes))[1:]
        self.every_row, self.classes = np.arange(len(weights), dtype=np.int32) - 1, classes

    def add_tokens(self, words: Words, tokens: np.ndarray, rows: np.ndarray, column: int) -> None:
        for at in range(0, len(tokens), _TOKENS_AT_ONCE):
            some = tokens[at : at + _TOKENS_AT_ONCE]
            vectors, squares = _token_vectors(self.vectors, words, some)
            _add_scores(
                vectors, squares, self.table, self.every_row, self.classes, rows[at:], column
            )


@kernel
def _look_up(
    table: WordVectors,
    words: Words,
    tokens: np.ndarray,
    keys: np.ndarray,
    rows: np.ndarray,
    vectors: np.ndarray,
    squares: np.ndarray,
) -> None:
    slots, count, width = table.slots, len(tokens), table.codes.shape[1]
    fetch_all(slots, count)
    fetch_all(table.codes, count)
    fetch_all(table.scales, count)
    fetch_all(table.weights, count)
    for at in range(count):
        keys[at] = short_key(words.keys[np.uint32(tokens[at] >> WORD_SHIFT)])
    find_each(slots, keys[:count], rows)
    for at in range(count):
        for column in range(0, width, LINE_BYTES):
            fetch(table.codes, rows[min(at + _AHEAD, count - 1)] * width + column)
        row, share = rows[at], 1.0
        if row < 0:
            row, share = _stand_in(
                slots, words, tokens[at] >> WORD_SHIFT, keys[count:], rows[count:]
            )
        if row >= 0:
            codes, factors = table.codes[row], table.factors[1 if tokens[at] & NEGATED else 0]
            vector, scale = vectors[at], np.float32(share * table.scales[row])
            for column in range(len(codes)):
                vector[column] = codes[column] * factors[column] * scale
            squares[at] = (share * table.weights[row]) ** 2


@inline
def _stand_in(
    slots: np.ndarray, words: Words, word: int, keys: np.ndarray, rows: np.ndarray
) -> tuple[int, float]:
    """Return the row that stands for an unknown word, or -1, and how surely it does."""
    start, key, count = words.offsets[word], EMPTY_KEY, 1
    keys[0] = short_key(words.keys[np.uint32(words.facts[word, STEM])])
    for at in range(min(words.offsets[word + 1] - start - 1, _LONGEST_OPENING)):
        key = extend_key(key, words.data[np.uint64(start + at)])
        keys[count] = short_key(key)
        count += at + 1 >= _SHORTEST_OPENING
    find_each(slots, keys[:count], rows)
    row = -1
    for at in range(1, count):
        row = rows[at] if rows[at] >= 0 else row
    return (rows[0], _STEM_SHARE) if rows[0] >= 0 else (row, _OPENING_SHARE)


@kernel
def _add_scores(
    vectors: np.ndarray,
    squares: np.ndarray,
    table: np.ndarray,
    every_row: np.ndarray,
    classes: int,
    rows: np.ndarray,
    column: int,
) -> None:
    for at in range(len(vectors)):
        if squares[at]:
            add_rows(table, vectors[at], every_row, rows[at][column:])
            rows[at, column + classes] = squares[at]
