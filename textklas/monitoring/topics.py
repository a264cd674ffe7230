"""Topics and typical posts, from a sample that fits in memory."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy import sparse

from textklas.monitoring.posts import Posts
from textklas.reports.colours import largest
from textklas.reports.words import count_stems, readable, surface_forms
from textklas.text.chain import Chain
from textklas.text.repeats import repeat_groups
from textklas.text.scanned import ScannedTexts

_MOST_TERMS, _TOPIC_WORDS, _POSTS_A_TOPIC = 3_000, 7, 5
_TOO_COMMON = 0.3  # The word that was searched for is in most posts, and parts none of them.
_ALIKE = 0.7


class Topic(NamedTuple):
    """`rows` are the sample's posts for which this is the strongest topic."""

    words: list[str]
    rows: np.ndarray


class Themes:
    """The sample's posts as TF-IDF rows of length one."""

    def __init__(self, chain: Chain, posts: Posts) -> None:
        corpus = ScannedTexts(chain, posts.texts)
        self.forms = surface_forms(corpus)
        self._keys = repeat_groups(chain, posts.texts)
        stems, has = count_stems(corpus.lexicon, corpus.found)
        # Repeats count once, or a campaign of copies would fill every topic.
        self._distinct = np.sort(np.unique(self._keys, return_index=True)[1])
        texts, frequencies = len(self._distinct), has.tocsr()[self._distinct].sum(0)
        useful = (frequencies > 1) & (frequencies <= max(_TOO_COMMON * texts, 5))
        kept = largest(frequencies * useful, min(_MOST_TERMS, useful.sum()))
        self._words = [readable(stems[at].as_py(), self.forms) for at in kept]
        weights = sparse.csr_array(has[:, kept] * (np.log(texts / frequencies[kept]) + 1))
        lengths = np.sqrt((weights**2).sum(1))
        self._matrix = sparse.csr_array(weights / np.maximum(lengths, 1)[:, None])

    def typical(self, rows: np.ndarray, count: int) -> list[int]:
        """Return the posts closest to the mean of `rows`, no two of them much alike."""
        matrix, chosen = self._matrix[rows], list[int]()
        closeness = matrix @ matrix.sum(0)
        while len(chosen) < count and (closeness >= 0).any():
            best = closeness.argmax()
            chosen.append(int(rows[best]))
            alike = matrix @ matrix[[best]].toarray()[0] > _ALIKE
            closeness[alike | (self._keys[rows] == self._keys[rows[best]])] = -1
        return chosen

    def topics(self, count: int, seed: int) -> list[Topic]:
        """Return up to `count` topics, the largest first."""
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
        topics = [
            Topic(
                [self._words[at] for at in largest(weights, _TOPIC_WORDS) if weights[at]],
                np.flatnonzero(strongest == number),
            )
            for number, weights in enumerate(terms)
        ]
        return sorted((t for t in topics if len(t.rows)), key=lambda topic: -len(topic.rows))
