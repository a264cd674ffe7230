"""From texts to a classifier's scores, a shard a thread."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from textklas.classifiers.base import Classifier, Hyperplanes
from textklas.compiled.strings import Strings, pack, unpack
from textklas.compiled.threads import thread_count
from textklas.features.extractor import Extractor
from textklas.model.folding import TokenScorer, build_table
from textklas.text.language import Language, Lexicon
from textklas.text.pool import Pool, Result
from textklas.text.texts import as_texts


class _Worker(NamedTuple):
    lexicon: Lexicon
    folder: TokenScorer | None

    def is_full(self) -> bool:
        return self.lexicon.is_full() or (self.folder is not None and self.folder.is_full())

    def copy(self) -> Self:
        return type(self)(self.lexicon.copy(), self.folder and self.folder.copy())


class Scorer:
    """Uses the folded table where the model is a sum over words, and the matrix otherwise."""

    def __init__(
        self, language: Language, extractor: Extractor | None, classifier: Classifier, common: str
    ) -> None:
        self.language, self.extractor, self.classifier = language, extractor, classifier
        self.common_words = common
        self._table = None
        if isinstance(classifier, Hyperplanes) and extractor and extractor.is_additive:
            self._table = build_table(extractor, classifier)
        first = self._hire()
        self._pool = Pool(self._hire, [*(first.copy() for _ in range(thread_count() - 1)), first])

    def scores(self, texts: Any, threads: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return the scores, and each text's number of tokens."""
        scores, lengths = zip(*self.map(lambda *both: both, texts, threads), strict=True)
        return np.concatenate(scores), np.concatenate(lengths)

    def map(
        self, finish: Callable[[np.ndarray, np.ndarray], Result], texts: Any, threads: int | None
    ) -> list[Result]:
        """Return `finish(scores, lengths)` for each shard, worked out in that shard's thread."""
        return self._pool.map(
            lambda worker, shard: finish(*self._score(worker, shard)), as_texts(texts), threads
        )

    def _hire(self) -> _Worker:
        """Make a worker that already knows the commonest words of the training texts."""
        lexicon, folder = Lexicon(self.language), None
        if self.extractor and self._table:
            folder = TokenScorer(self.extractor.rules, self._table)
            # PySastrawi would spend seconds on words that may never come.
            words = "" if self.language.sastrawi else folder.head_start(self.common_words)
            tokens = lexicon.read(pack([words]))
            folder.scores(lexicon.words, tokens)
        return _Worker(lexicon, folder)

    def _score(self, worker: _Worker, texts: Strings) -> tuple[np.ndarray, np.ndarray]:
        lexicon, folder = worker
        prepared = self.language.prepare(texts)
        tokens = lexicon.read(prepared)
        lengths = tokens.offsets[1:] - tokens.offsets[:-1]
        if folder:
            return folder.scores(lexicon.words, tokens), lengths
        if self.extractor:
            inputs = self.extractor.matrix(lexicon.words, tokens, prepared)
            return self.classifier.scores(inputs), lengths
        return self.classifier.scores(unpack(prepared)), lengths
