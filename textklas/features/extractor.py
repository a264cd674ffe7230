"""The fitted step from tokens to a classifier's input."""

from typing import Any

import numpy as np

from textklas.compiled.strings import Strings, unpack
from textklas.features.counts import NgramKeys
from textklas.features.ngrams import ngram_rules
from textklas.features.vocabulary import Vocabulary
from textklas.text.language import Language
from textklas.text.scanner import Ragged
from textklas.text.words import Words


class Extractor:
    """Weighted n-grams, followed by the columns of `embedder` if there is one."""

    def __init__(self, language: Language, vocabulary: Vocabulary, embedder: Any = None) -> None:
        self.rules = ngram_rules(language.config, language.lists)
        self.vocabulary, self.embedder = vocabulary, embedder
        self.is_additive = vocabulary.is_additive and embedder is None

    def matrix(self, words: Words, tokens: Ragged, texts: Strings) -> Any:
        counts = NgramKeys(self.rules, words, tokens).counts(self.vocabulary.index)
        vectors = self.embedder.embed(unpack(texts)) if self.embedder else None
        return with_embeddings(self.vocabulary.weigh(counts), vectors)


def with_embeddings(matrix: Any, vectors: np.ndarray | None) -> Any:
    from scipy import sparse

    return matrix if vectors is None else sparse.hstack([matrix, sparse.csr_array(vectors)], "csr")
