"""Features kept token by token, so that a classifier can weigh one part of a text above another."""

from functools import cached_property
from typing import Any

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
from textklas.text.tokens import FIRST, WORD_SHIFT
from textklas.text.words import CONTRAST, FLAGS

# How much of a cue passes a word, a comma, a sentence's end and a word of contrast.
_WORD, _COMMA, _STOP, _CONTRAST = 0.88, 0.3, 0.15, 0.1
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
    """Some texts, whose matrices can be had under any weight for each token."""

    def __init__(self, block: TokenFeatures, texts: Tokenised) -> None:
        self._vocabulary, self._offsets = block.ngrams.vocabulary, texts.tokens.offsets
        self._words, self._tokens = texts.words, texts.tokens.items[: self._offsets[-1]]
        alone = Ragged(self._tokens, np.arange(len(self._tokens) + 1))
        keys = NgramKeys(block.ngrams.rules, texts.words, alone)
        self._counts = keys.counts(self._vocabulary.index)
        self._forms = keys.tokens.items  # A vector is kept once for each distinct token.
        self._known = block.knowledge and block.knowledge.token_vectors(texts.words, keys.distinct)

    def matrices(self, weights: Any = 1, rows: Any = slice(None)) -> dict[str, Any]:
        """Return each block's matrix for `rows`, with each token counted `weights` times."""
        has = self._has(weights)[rows]
        matrices = {"ngrams": self._vocabulary.weigh(has @ self._counts)}
        if self._known:
            vectors, squares = self._known
            has = self._has(weights, self._forms, len(vectors))[rows]
            matrices["knowledge"] = has @ vectors / lengths_of(has @ squares)[:, None]
        return matrices

    def shares(self, weights: np.ndarray) -> np.ndarray:
        """Return (tokens, classes): what each token gives to its text's `matrices() @ weights`."""
        has, scales = self._has(1), self._vocabulary.scales
        shares = np.zeros((len(self._tokens), weights.shape[1]))
        for is_piece in (0, 1):
            own = scales * (self._vocabulary.is_piece == is_piece)
            squares = has @ (self._counts @ own**2) * self._vocabulary.normalised
            sums = self._counts @ (weights[: len(own)] * own[:, None])
            shares += sums / (has.T @ lengths_of(squares))[:, None]
        if self._known:
            vectors, squares = self._known
            sums = np.einsum("ij,jk", vectors, weights[len(scales) :])
            shares += sums[self._forms] / (has.T @ lengths_of(has @ squares[self._forms]))[:, None]
        return shares

    def nearness(self, cues: np.ndarray) -> np.ndarray:
        """Return how near each token is to the tokens with high `cues`: 1 at a text's nearest."""
        near = np.empty(len(cues))
        _spread(np.square(np.maximum(cues, 0) + 1e-6), self._passing, self._offsets, near)
        return near

    @cached_property
    def _passing(self) -> np.ndarray:
        words = self._tokens >> WORD_SHIFT
        comma, *stops = keys_of(pack(",.!?"))
        keys = self._words.keys[words]
        kinds = [
            self._words.facts[words, FLAGS] & CONTRAST != 0,
            np.isin(keys, stops) | (self._tokens & FIRST != 0),
            keys == comma,
        ]
        return np.select(kinds, [_CONTRAST, _STOP, _COMMA], _WORD)

    def _has(self, weights: Any, columns: np.ndarray | None = None, width: int = 0) -> Any:
        """Return (texts, tokens) of the weights; or put each token's in the column given."""
        from scipy import sparse

        count = len(self._tokens)
        values = np.broadcast_to(weights, count).astype(np.float32)
        places = np.arange(count) if columns is None else columns, self._offsets
        shape = len(self._offsets) - 1, width or count
        return sparse.csr_array((values, *(each.astype(np.int32) for each in places)), shape)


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
