"""The block of counted features: words and their runs, concepts, and character n-grams."""

from typing import Any

import numpy as np

from textklas.compiled.index import build_index
from textklas.config import Config
from textklas.errors import DataError
from textklas.features.base import Block, FittedBlock, Fitter
from textklas.features.counts import NgramKeys
from textklas.features.folded_ngrams import FoldedNgrams
from textklas.features.folding import Folded
from textklas.features.keys import ngram_rules
from textklas.features.origins import Origins, feature_names
from textklas.features.vocabulary import Vocabulary, common_features
from textklas.parts import Parts
from textklas.text.chain import Chain
from textklas.text.lexicon import Tokenised
from textklas.text.words import Words


class Ngrams(Block):
    """The three kinds share one vocabulary, since `max_features` ranks them together."""

    def __init__(self, chain: Chain, parts: Parts) -> None:
        super().__init__(chain, parts)
        self.rules = ngram_rules(chain.config, chain.lists)
        self.vocabulary = Vocabulary(chain.config, **parts)
        self.width = len(self.vocabulary.keys)

    @classmethod
    def study(cls, chain: Chain, texts: Tokenised) -> Fitter:
        """Features are listed for all rows at once, but a fit sees only its own rows' features."""
        listed = NgramKeys(ngram_rules(chain.config, chain.lists), texts.words, texts.tokens)
        keys = listed.keys()
        every = listed.columns(build_index(keys))

        def fit(config: Config, rows: np.ndarray) -> FittedBlock:
            frequencies = every.frequencies(rows)
            columns = common_features(config, frequencies)
            if not len(columns) and (config.word_ngrams or config.char_ngrams):
                raise DataError(
                    f"No feature is left in the training texts, with min_df = {config.min_df} and "
                    f"max_features = {config.max_features}. Relax them, or give more texts."
                )
            parts = {
                "keys": keys[columns],
                "frequencies": frequencies[columns],
                "texts": np.array(len(rows)),
            }
            block, kept = cls(chain.under_config(config), parts), every.narrowed(columns)
            return FittedBlock(block, lambda rows: block.vocabulary.weigh(kept.counts(rows)))

        return fit

    def matrix(self, texts: Tokenised) -> Any:
        counts = NgramKeys(self.rules, texts.words, texts.tokens).counts(self.vocabulary.index)
        return self.vocabulary.weigh(counts)

    def names(self, texts: Tokenised) -> list[str]:
        return feature_names(self.chain, self.rules, self.vocabulary.index, texts)

    def fold(self, weights: np.ndarray, share: float) -> list[Folded] | None:
        if not self.vocabulary.is_additive:
            return None
        return [FoldedNgrams(self.rules, self.vocabulary, weights, share)]

    def origins(self, words: Words, tokens: np.ndarray) -> Origins:
        """Find which of one text's tokens produced each feature."""
        return Origins(self.chain, self.rules, self.vocabulary.index, words, tokens)

    def token_shares(self, text: Tokenised, weights: np.ndarray) -> np.ndarray:
        row, tokens = self.matrix(text), text.tokens.items[: text.tokens.offsets[-1]]
        amounts = row.data[:, None].astype(np.float64) * weights[row.indices]
        return self.origins(text.words, tokens).spread(row.indices, amounts)
