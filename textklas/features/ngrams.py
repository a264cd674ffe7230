"""The block of counted features: words and their runs, concepts, and character n-grams."""

from typing import Any

import numpy as np

from textklas.compiled.index import Index, build_index, find_each
from textklas.compiled.jit import kernel
from textklas.config import Config
from textklas.errors import DataError
from textklas.features.base import Block, FittedBlock, Fitter
from textklas.features.counts import NgramKeys
from textklas.features.folding import Folded, add_rows, sum_width
from textklas.features.keys import (
    KIND_BITS,
    PIECE,
    NgramRules,
    list_word_keys,
    ngram_rules,
    phrase_keys,
)
from textklas.features.origins import Origins, feature_names
from textklas.features.vocabulary import Vocabulary, common_features
from textklas.parts import Parts
from textklas.text.chain import Chain
from textklas.text.lexicon import Tokenised
from textklas.text.scanner import Ragged
from textklas.text.words import Words

_KEYS_AT_ONCE = 4096


class Ngrams(Block):
    """The three kinds share one vocabulary, since `max_features` ranks them together."""

    def __init__(self, chain: Chain, parts: Parts) -> None:
        super().__init__(chain, parts)
        self.rules = ngram_rules(chain.config, chain.lists)
        self.vocabulary = Vocabulary(chain.config, **parts)
        self.width = len(self.vocabulary.keys)

    @classmethod
    def study(cls, chain: Chain, texts: Tokenised) -> Fitter:
        """Counts are taken for all rows at once, but a fit sees only its own rows' features."""
        listed = NgramKeys(ngram_rules(chain.config, chain.lists), texts.words, texts.tokens)
        keys = listed.keys()
        counts = listed.counts(build_index(keys))

        def fit(config: Config, rows: np.ndarray) -> FittedBlock:
            columns, frequencies = common_features(config, counts, rows)
            if not len(columns) and (config.word_ngrams or config.char_ngrams):
                raise DataError(
                    f"No feature is left in the training texts, with min_df = {config.min_df} and "
                    f"max_features = {config.max_features}. Relax them, or give more texts."
                )
            parts = {
                "keys": keys[columns],
                "frequencies": frequencies,
                "texts": np.array(len(rows)),
            }
            block = cls(chain.under_config(config), parts)
            return FittedBlock(block, lambda rows: block.vocabulary.weigh(counts[rows][:, columns]))

        return fit

    def matrix(self, texts: Tokenised) -> Any:
        counts = NgramKeys(self.rules, texts.words, texts.tokens).counts(self.vocabulary.index)
        return self.vocabulary.weigh(counts)

    def names(self, texts: Tokenised) -> list[str]:
        return feature_names(self.chain, self.rules, self.vocabulary.index, texts)

    def fold(self, weights: np.ndarray) -> list[Folded] | None:
        return [_FoldedNgrams(self, weights)] if self.vocabulary.is_additive else None

    def origins(self, words: Words, tokens: np.ndarray) -> Origins:
        """Find which of one text's tokens produced each feature."""
        return Origins(self.chain, self.rules, self.vocabulary.index, words, tokens)

    def token_shares(self, text: Tokenised, weights: np.ndarray) -> np.ndarray:
        row, tokens = self.matrix(text), text.tokens.items[: text.tokens.offsets[-1]]
        amounts = row.data[:, None].astype(np.float64) * weights[row.indices]
        return self.origins(text.words, tokens).spread(row.indices, amounts)


class _FoldedNgrams(Folded):
    """After a row of zeros, `table` has a row a feature. Character n-grams are summed apart."""

    def __init__(self, block: Ngrams, weights: np.ndarray) -> None:
        scales, classes = block.vocabulary.scales, weights.shape[1]
        self.rules, self.index = block.rules, block.vocabulary.index
        self.normalised = [block.vocabulary.normalised] * (2 if self.rules.longest_piece else 1)
        self.table = np.zeros((block.width + 1, sum_width(classes)), weights.dtype)
        np.multiply(weights, scales[:, None], out=self.table[1:, :classes])
        self.table[1:, classes] = np.square(scales)

    def add_tokens(self, words: Words, tokens: np.ndarray, rows: np.ndarray, column: int) -> None:
        keys = Ragged(np.empty(_KEYS_AT_ONCE, np.int64), np.zeros(_KEYS_AT_ONCE + 1, np.int64))
        found = np.empty(_KEYS_AT_ONCE, np.int32)
        _add_tokens(self.rules, self.index, self.table, words, tokens, keys, found, rows, column)

    def add_phrases(self, words: Words, tokens: Ragged, rows: np.ndarray, column: int) -> None:
        if (count := tokens.offsets.item(-1) * (self.rules.word_ngrams - 1)) > 0:
            keys, found = np.empty(count, np.int64), np.empty(count, np.int32)
            _add_phrases(
                self.rules, self.index, self.table, words, tokens, keys, found, rows, column
            )


@kernel
def _add_tokens(
    rules: NgramRules,
    index: Index,
    table: np.ndarray,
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
        find_each(index, keys.items[: keys.offsets[listed]], found)
        for at in range(listed):
            start = split = keys.offsets[at]
            end, row = keys.offsets[at + 1], rows[done + at][column:]
            while split < end and keys.items[split] & KIND_BITS != PIECE:
                split += 1
            add_rows(table, found[start:split], row)
            if split < end:
                add_rows(table, found[split:end], row[table.shape[1] :])
        done += listed


@kernel
def _add_phrases(
    rules: NgramRules,
    index: Index,
    table: np.ndarray,
    words: Words,
    tokens: Ragged,
    keys: np.ndarray,
    found: np.ndarray,
    rows: np.ndarray,
    column: int,
) -> None:
    offsets, each = tokens.offsets, rules.word_ngrams - 1
    phrase_keys(rules, words, tokens.items[: offsets[-1]], keys)
    find_each(index, keys, found)
    for text in range(len(rows)):
        add_rows(table, found[offsets[text] * each : offsets[text + 1] * each], rows[text][column:])
