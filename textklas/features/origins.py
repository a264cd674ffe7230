"""Which tokens produced each feature. A model keeps only hashes, so this also names them."""

import numpy as np

from textklas.compiled.index import Index, find_all
from textklas.compiled.strings import unpack
from textklas.features.counts import NgramKeys
from textklas.features.keys import (
    CONCEPT,
    KIND_BITS,
    PIECE,
    NgramRules,
    concept_groups,
    concept_name,
    pieces_of,
)
from textklas.text.chain import Chain
from textklas.text.lexicon import Tokenised
from textklas.text.scanned import spell_each
from textklas.text.scanner import Ragged
from textklas.text.tokens import NEGATED, NEGATION_MARK, WORD_SHIFT
from textklas.text.words import Words, spellings


class Origins:
    """Known feature `columns[i]` occurs in the `lengths[i]` tokens that end at `lasts[i]`."""

    def __init__(
        self, chain: Chain, rules: NgramRules, index: Index, words: Words, tokens: np.ndarray
    ) -> None:
        self._keys, self._concepts = index.keys, list(concept_groups(chain.lists))
        self._tokens = unpack(spell_each(words, tokens, chain.config))
        ngrams = NgramKeys(rules, words, Ragged(tokens, np.array([0, len(tokens)])))
        listed, offsets = ngrams.of_words
        own = [listed[offsets[word] : offsets[word + 1]] for word in ngrams.tokens.items]
        phrases = ngrams.of_texts.items
        ends, extra = np.divmod(np.arange(len(phrases)), max(rules.word_ngrams - 1, 1))
        singles = np.repeat(np.arange(len(tokens)), list(map(len, own)))
        columns = find_all(index, np.concatenate([*own, phrases]))
        known = np.flatnonzero(columns >= 0)
        self.columns = columns[known]
        self.lasts = np.append(singles, ends)[known]
        self.lengths = np.append(np.ones_like(singles), extra + 2)[known]
        distinct, firsts = np.unique(self.columns, return_index=True)
        self._firsts = dict(zip(distinct.tolist(), firsts.tolist(), strict=True))

    def name(self, column: int) -> str | None:
        """Return a feature in words, or None if these tokens do not reveal it."""
        if (kind := self._keys[column] & KIND_BITS) == CONCEPT:
            return concept_name(self._keys[column], self._concepts)
        if (at := self._firsts.get(column)) is None:
            return None
        end = self.lasts[at] + 1
        name = " ".join(self._tokens[end - self.lengths[at] : end])
        return f"part of {name}" if kind == PIECE else name

    def spread(self, columns: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """Divide each feature's `amounts` equally among its occurrences, then their tokens."""
        rows = np.full(len(self._keys), -1)
        rows[columns] = np.arange(len(columns))
        parts = np.bincount(self.columns)[self.columns] * self.lengths
        shares = np.zeros((len(self._tokens), amounts.shape[1]))
        for back in range(self.lengths.max(initial=0)):
            chosen = (self.lengths > back) & (rows[self.columns] >= 0)
            each = amounts[rows[self.columns[chosen]]] / parts[chosen, None]
            np.add.at(shares, self.lasts[chosen] - back, each)
        return shares


def feature_names(chain: Chain, rules: NgramRules, index: Index, texts: Tokenised) -> list[str]:
    """Name every feature that `texts` have, in the order of `index`."""
    words = texts.words
    ngrams, groups = NgramKeys(rules, words, texts.tokens), list(concept_groups(chain.lists))
    terms, spelled = (
        unpack(spell_each(words, ngrams.distinct, chain.config)),
        unpack(spellings(words)),
    )
    names, (keys, offsets) = {}, ngrams.of_words
    for at, token in enumerate(ngrams.distinct.tolist()):
        mark = NEGATION_MARK * bool(token & NEGATED)
        pieces = iter(pieces_of(spelled[token >> WORD_SHIFT], rules))
        for key in keys[offsets[at] : offsets[at + 1]].tolist():
            if key & KIND_BITS == PIECE:
                names[key] = f"{mark}<{next(pieces)}>"
            else:
                names[key] = concept_name(key, groups) if key & KIND_BITS == CONCEPT else terms[at]
    phrases, firsts = np.unique(ngrams.of_texts.items, return_index=True)
    for key, first in zip(phrases.tolist(), firsts.tolist(), strict=True):
        end, extra = divmod(first, rules.word_ngrams - 1)
        names[key] = " ".join(terms[at] for at in ngrams.tokens.items[end - extra - 1 : end + 1])
    return [names[key] for key in index.keys.tolist()]
