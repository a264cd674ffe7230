"""Topics and typical posts, from a sample that fits in memory."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from textklas.reports.colours import largest
from textklas.reports.words import count_stems, readable, surface_forms
from textklas.text.chain import Chain
from textklas.text.scanned import ScannedTexts

_MOST_TERMS, _TOPIC_WORDS, _POSTS_A_TOPIC = 3_000, 7, 5
_TOO_COMMON = 0.3  # The word that was searched for is in most posts, and parts none of them.
_ALIKE = 0.7


class Themes:
    """The posts at `places` as TF-IDF rows of length one. The first `sample` are a random sample.

    Posts that repeat one another share one of `keys`.
    """

    def __init__(
        self, chain: Chain, texts: Any, places: np.ndarray, keys: np.ndarray, sample: int
    ) -> None:
        corpus = ScannedTexts(chain, texts)
        self.forms = surface_forms(corpus)
        self._places, self._keys, self._sample = places, keys, sample
        stems, has = count_stems(corpus.lexicon, corpus.found)
        self._stems, self._has = stems, has
        # Repeats count once, or a campaign of copies would fill every topic.
        self._distinct = np.sort(np.unique(keys[:sample], return_index=True)[1])
        texts, frequencies = len(self._distinct), has.tocsr()[self._distinct].sum(0)
        useful = (frequencies > 1) & (frequencies <= max(_TOO_COMMON * texts, 5))
        kept = largest(frequencies * useful, min(_MOST_TERMS, useful.sum()))
        self._words = [readable(stems[at].as_py(), self.forms) for at in kept]
        weights = sparse.csr_array(has[:, kept] * (np.log(texts / frequencies[kept]) + 1))
        lengths = np.sqrt((weights**2).sum(1))
        self._matrix = sparse.csr_array(weights / np.maximum(lengths, 1)[:, None])

    def having(self, words: set[str]) -> Iterator[tuple[str, np.ndarray]]:
        """Yield each of some readable words with the posts that have it, in any of its forms."""
        for at, stem in enumerate(self._stems.to_pylist()):
            if (word := readable(stem, self.forms)) in words:
                yield word, self._places[self._has[:, [at]].indices]

    def typical(self, places: np.ndarray, count: int) -> np.ndarray:
        """Return those of some posts that are closest to their mean, no two of them much alike."""
        rows = pd.Index(self._places).get_indexer(places)
        matrix, chosen = self._matrix[rows], list[int]()
        closeness = matrix @ matrix.sum(0)
        while len(chosen) < count and (closeness >= 0).any():
            chosen.append(best := int(closeness.argmax()))
            alike = matrix @ matrix[[best]].toarray()[0] > _ALIKE
            closeness[alike | (self._keys[rows] == self._keys[rows[best]])] = -1
        return places[chosen]

    def topics(self, count: int, seed: int) -> list[tuple[list[str], np.ndarray, np.ndarray]]:
        """Return each topic's words, its posts, and those in the sample. The largest is first."""
        count = min(count, len(self._distinct) // _POSTS_A_TOPIC, len(self._words))
        if not count:
            return []
        from sklearn.decomposition import NMF
        from sklearn.exceptions import ConvergenceWarning

        factors = NMF(count, init="nndsvd", tol=1e-3, max_iter=100, random_state=seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            terms = factors.fit(self._matrix[self._distinct]).components_
        terms /= np.maximum(np.linalg.norm(terms, axis=1, keepdims=True), 1e-12)
        strengths = self._matrix @ terms.T
        strongest = np.where(strengths.max(1) > 0.03, strengths.argmax(1), -1)
        topics = []
        for number, weights in enumerate(terms):
            words = [self._words[at] for at in largest(weights, _TOPIC_WORDS) if weights[at]]
            if len(sampled := np.flatnonzero(strongest[: self._sample] == number)):
                topics.append((words, self._places[strongest == number], self._places[sampled]))
        return sorted(topics, key=lambda topic: -len(topic[2]))
