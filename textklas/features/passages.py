"""Features kept token by token, so that a classifier can weigh one part of a text above another."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from textklas.compiled.jit import kernel
from textklas.compiled.strings import keys_of, pack
from textklas.config import Config
from textklas.errors import ConfigError
from textklas.features.base import Block, FittedBlock, Fitter
from textklas.features.counts import NgramKeys
from textklas.features.knowledge import Knowledge, lengths_of
from textklas.features.ngrams import Ngrams
from textklas.parts import Parts, nested, under
from textklas.text.chain import Chain
from textklas.text.lexicon import Tokenised
from textklas.text.scanner import Ragged
from textklas.text.tokens import FIRST, NEGATED, WORD_SHIFT
from textklas.text.words import CONTRAST, FLAGS

# How much of a cue passes a comma, a sentence's end and a word of contrast.
_COMMA, _STOP, _CONTRAST = 0.3, 0.15, 0.1
_LEADING = 0.5  # A verdict mostly follows its aspect.
_FLOOR = 0.02


class TokenFeatures(Block):
    """The n-grams and the knowledge of each token. Its matrix is a `Passages`."""

    holds = ("ngrams", "knowledge")

    def __init__(self, chain: Chain, parts: Parts) -> None:
        super().__init__(chain, parts)
        self.ngrams = Ngrams(chain, under("ngrams/", parts))
        self.knowledge = Knowledge(chain, own) if (own := under("knowledge/", parts)) else None
        self.width = self.ngrams.width + (self.knowledge.width if self.knowledge else 0)
        if not self.ngrams.vocabulary.is_additive:
            raise ConfigError(
                "The aspects classifier cannot use one-hot features, sublinear_tf or norm = l2. "
                "Leave that out, or choose another classifier, such as linear."
            )

    @classmethod
    def study(cls, chain: Chain, texts: Tokenised) -> Fitter:
        fit_ngrams = Ngrams.study(chain, texts)

        def fit(config: Config, rows: np.ndarray) -> FittedBlock:
            known = Knowledge.new(chain).parts if config.knowledge else {}
            parts = nested({"ngrams": fit_ngrams(config, rows).block.parts, "knowledge": known})
            block = cls(chain.under_config(config), parts)
            return FittedBlock(block, lambda rows: block.matrix(_taken(texts, rows)))

        return fit

    def matrix(self, texts: Tokenised) -> "Passages":
        return Passages(self, texts)


class Passages:
    """Some texts, whose features can be had with each token counted any number of times."""

    def __init__(self, block: TokenFeatures, texts: Tokenised) -> None:
        self._block, self._texts, self._offsets = block, texts, texts.tokens.offsets
        self._vocabulary, self._tokens = (
            block.ngrams.vocabulary,
            texts.tokens.items[: self._offsets[-1]],
        )
        alone = Ragged(self._tokens, np.arange(len(self._tokens) + 1))
        keys = NgramKeys(block.ngrams.rules, texts.words, alone)
        self._counts = keys.counts(self._vocabulary.index)
        self._forms = keys.tokens.items  # A vector is kept once for each distinct token.
        self._known = block.knowledge and block.knowledge.token_vectors(texts.words, keys.distinct)

    def without_negation(self) -> "Passages":
        tokens = Ragged(self._tokens & ~NEGATED, self._offsets)
        return Passages(self._block, self._texts._replace(tokens=tokens))

    def matrices(self, counted: Any = 1, rows: Any = slice(None)) -> dict[str, Any]:
        """Return each block's matrix for `rows`."""
        has = self._has(counted)[rows]
        matrices = {"ngrams": self._vocabulary.weigh(has @ self._counts)}
        if self._known:
            vectors, squares = self._known
            has = self._has(counted, self._forms, len(vectors))[rows]
            matrices["knowledge"] = has @ vectors / lengths_of(has @ squares)[:, None]
        return matrices

    def weighed(self, weights: np.ndarray) -> "Weighed":
        """Work out what each token says. The last row of `weights` is the bias."""
        split = self._counts.shape[1]
        kinds = [(self._counts @ (weights[:split] * s[:, None]), sq) for s, sq in self._scales]
        if self._known:  # Not a BLAS product, whose rounding depends on the batch.
            sums = np.einsum("ij,jk", self._known[0], weights[split:-1])
            kinds.append((sums[self._forms], self._known[1][self._forms]))
        sums, squares = (np.stack(each, 1, dtype=np.float32) for each in zip(*kinds, strict=True))
        return Weighed(sums, squares, self._offsets, weights[-1])

    def nearness(self, cues: np.ndarray, fading: float) -> np.ndarray:
        """Return how near each token is to the tokens with high `cues`: 1 at a text's nearest.

        `fading` is how much of a cue passes a plain word.
        """
        near, passing = np.empty(len(cues)), np.where(self._breaks, self._breaks, fading)
        _spread(np.square(np.maximum(cues, 0) + 1e-6), passing, self._offsets, near)
        return near

    @cached_property
    def _scales(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Words and pieces are normalised apart: each has its scales, and each token's square."""
        vocabulary = self._vocabulary
        scales = (vocabulary.scales * (vocabulary.is_piece == kind) for kind in (0, 1))
        return [(own, self._counts @ own**2 * vocabulary.normalised) for own in scales]

    @cached_property
    def _breaks(self) -> np.ndarray:
        """How much of a cue passes each token that parts clauses, and 0 for the others."""
        words, ids = self._texts.words, self._tokens >> WORD_SHIFT
        comma, *stops = keys_of(pack(",.!?"))
        kinds = [
            words.facts[ids, FLAGS] & CONTRAST != 0,
            np.isin(words.keys[ids], stops) | (self._tokens & FIRST != 0),
            words.keys[ids] == comma,
        ]
        return np.select(kinds, [_CONTRAST, _STOP, _COMMA])

    def _has(self, counted: Any, columns: np.ndarray | None = None, width: int = 0) -> Any:
        """Return (texts, tokens) of `counted`; or put each token's number in the column given."""
        from scipy import sparse

        count = len(self._tokens)
        values = np.broadcast_to(counted, count).astype(np.float32)
        places = np.arange(count) if columns is None else columns, self._offsets
        shape = len(self._offsets) - 1, width or count
        return sparse.csr_array((values, *(each.astype(np.int32) for each in places)), shape)


class Weighed(NamedTuple):
    """Each token's `sums` (tokens, kinds, classes) and `squares`, for each kind of feature."""

    sums: np.ndarray
    squares: np.ndarray
    offsets: np.ndarray
    bias: np.ndarray

    def shares(self, classes: Any, counted: Any = 1) -> np.ndarray:
        """Return (tokens, classes): what each token gives to `matrices(counted) @ weights`."""
        return self._added(np.asarray(classes), counted)[0]

    def scores(self, classes: Any, counted: Any = 1) -> np.ndarray:
        """Return (texts, classes)."""
        return self._added(np.asarray(classes), counted)[1] + self.bias[classes]

    def _added(self, classes: np.ndarray, counted: Any) -> tuple[np.ndarray, np.ndarray]:
        shares, totals = (
            np.zeros((n, len(classes))) for n in (len(self.sums), len(self.offsets) - 1)
        )
        counts = np.full(len(shares), counted, np.float64)
        _share_out(self.sums, self.squares, self.offsets, classes, counts, shares, totals)
        return shares, totals


@kernel
def _share_out(
    sums: np.ndarray,
    squares: np.ndarray,
    offsets: np.ndarray,
    classes: np.ndarray,
    counts: np.ndarray,
    shares: np.ndarray,
    totals: np.ndarray,
) -> None:
    for text in range(len(totals)):
        for kind in range(squares.shape[1]):
            square = 0.0
            for at in range(offsets[text], offsets[text + 1]):
                square += counts[at] * squares[at, kind]
            scale = 1 / np.sqrt(square) if square > 0 else 1.0
            for at in range(offsets[text], offsets[text + 1]):
                for column in range(len(classes)):
                    share = sums[at, kind, classes[column]] * counts[at] * scale
                    shares[at, column] += share
                    totals[text, column] += share


def _taken(texts: Tokenised, rows: np.ndarray) -> Tokenised:
    sizes = np.diff(texts.tokens.offsets)[rows]
    offsets = np.append(0, sizes.cumsum())
    places = np.repeat(texts.tokens.offsets[rows] - offsets[:-1], sizes) + np.arange(offsets[-1])
    return texts._replace(tokens=Ragged(texts.tokens.items[places], offsets))


@kernel
def _spread(cues: np.ndarray, passing: np.ndarray, offsets: np.ndarray, near: np.ndarray) -> None:
    for text in range(len(offsets) - 1):
        start, end, onward, backward, most = offsets[text], offsets[text + 1], 0.0, 0.0, 0.0
        for at in range(start, end):
            near[at] = onward = onward * passing[at] + cues[at]
        for at in range(end - 1, start - 1, -1):
            near[at] += _LEADING * backward
            backward, most = (backward + cues[at]) * passing[at], max(most, near[at])
        for at in range(start, end):
            near[at] = near[at] / most + _FLOOR
