"""One text taken through the model's own pipeline, keeping track of what came from where."""

from functools import cached_property
from typing import Any

import numpy as np

from textklas.compiled.strings import pack, unpack
from textklas.explain.origins import Origins, spellings_of
from textklas.explain.places import token_places
from textklas.model.scoring import Scorer
from textklas.text.language import Lexicon


class Trace:
    """Token `i` comes from `words[places[i]]`. Features are worked out only when asked for."""

    def __init__(self, scorer: Scorer, text: str, words: list[str]) -> None:
        self._extractor: Any = scorer.extractor
        self._lexicon, self._size = Lexicon(scorer.language), len(words)
        self._prepared = scorer.language.prepare(pack([text]))
        self._rows = self._lexicon.read(self._prepared)
        self._tokens = self._rows.items[: self._rows.offsets[-1]]
        self.places = token_places(
            self._lexicon, unpack(self._prepared)[0], len(self._tokens), words
        )
        self.tokens = spellings_of(self._lexicon, self._tokens)

    @cached_property
    def matrix(self) -> Any:
        """The classifier's input: one CSR row."""
        return self._extractor.matrix(self._lexicon.words, self._rows, self._prepared)

    @cached_property
    def origins(self) -> Origins:
        return Origins(self._extractor, self._lexicon, self._tokens)

    @property
    def vocabulary_size(self) -> int:
        """The columns of `matrix` from this one on are embeddings."""
        return len(self._extractor.vocabulary.keys)

    def features(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the columns and values of the features that tokens produced."""
        counted = self.matrix.indices < self.vocabulary_size
        return self.matrix.indices[counted], self.matrix.data[counted].astype(np.float64)

    def word_shares(self, columns: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """Turn amounts (columns, classes) into (words, classes), with the same totals."""
        shares = np.zeros((max(self._size, 1), amounts.shape[1]))
        np.add.at(shares, self.places, self.origins.spread(columns, amounts))
        return shares[: self._size]

    def tokens_of_words(self) -> list[list[str]]:
        tokens: list[list[str]] = [[] for _ in range(max(self._size, 1))]
        for place, token in zip(self.places, self.tokens, strict=True):
            tokens[place].append(token)  # A pattern can make tokens of a text with no words.
        return tokens[: self._size]
