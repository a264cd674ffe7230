"""Which tokens produced each feature. A model keeps only hashes, so this also names them."""

import numpy as np

from textklas.compiled.index import find_all
from textklas.compiled.strings import unpack
from textklas.features.counts import NgramKeys
from textklas.features.extractor import Extractor
from textklas.features.ngrams import CONCEPT, KIND_BITS, PIECE, concept_groups
from textklas.text.language import Lexicon
from textklas.text.scanned import spell_out
from textklas.text.scanner import Ragged
from textklas.text.tokens import NEGATION_MARK


def spellings_of(lexicon: Lexicon, tokens: np.ndarray) -> list[str]:
    each = Ragged(tokens, np.arange(len(tokens) + 1))
    return unpack(spell_out(lexicon.words, each, lexicon.language.config))


class Origins:
    """Known feature `columns[i]` occurs in the `lengths[i]` tokens that end at `lasts[i]`."""

    def __init__(self, extractor: Extractor, lexicon: Lexicon, tokens: np.ndarray) -> None:
        self._keys, self._lexicon, self._tokens = extractor.vocabulary.keys, lexicon, tokens
        self._concepts = list(concept_groups(lexicon.language.lists))
        ngrams = NgramKeys(
            extractor.rules, lexicon.words, Ragged(tokens, np.array([0, len(tokens)]))
        )
        listed, offsets = ngrams.of_words
        own = [listed[offsets[word] : offsets[word + 1]] for word in ngrams.tokens.items]
        phrases = ngrams.of_texts.items
        ends, extra = np.divmod(np.arange(len(phrases)), max(extractor.rules.word_ngrams - 1, 1))
        singles = np.repeat(np.arange(len(tokens)), list(map(len, own)))
        columns = find_all(extractor.vocabulary.index, np.concatenate([*own, phrases]))
        known = np.flatnonzero(columns >= 0)
        self.columns = columns[known]
        self.lasts = np.append(singles, ends)[known]
        self.lengths = np.append(np.ones_like(singles), extra + 2)[known]
        distinct, firsts = np.unique(self.columns, return_index=True)
        self._firsts = dict(zip(distinct.tolist(), firsts.tolist(), strict=True))

    def name(self, column: int) -> str | None:
        """Return a feature in words, or None if these tokens do not reveal it."""
        number, kind = divmod(int(self._keys[column]), KIND_BITS + 1)
        if kind == CONCEPT:
            group, negated = divmod(number, 2)
            return f"{NEGATION_MARK * negated}[{self._concepts[group]}]"
        if (at := self._firsts.get(column)) is None:
            return None
        end = self.lasts[at] + 1
        name = " ".join(spellings_of(self._lexicon, self._tokens[end - self.lengths[at] : end]))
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
