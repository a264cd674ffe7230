"""From texts to a classifier's scores, a shard a thread."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from textklas.classifiers.base import Hyperplanes
from textklas.compiled.strings import Strings, pack
from textklas.compiled.threads import in_parallel, thread_count
from textklas.data.cells import Rows, as_rows
from textklas.features.base import fold_all, joined, total_offset
from textklas.features.folding import Folded, TokenScorer, sum_type
from textklas.features.keys import skipped_marks
from textklas.model.contents import Contents
from textklas.text.lexicon import Lexicon
from textklas.text.pool import Pool, Result
from textklas.text.texts import Texts, as_texts


class Worker(NamedTuple):
    """What one thread scores with. A model that does not fold has no `sums`."""

    lexicon: Lexicon
    sums: TokenScorer | None

    def is_full(self) -> bool:
        return self.lexicon.is_full()

    def copy(self) -> Self:
        return type(self)(self.lexicon.copy(), self.sums and self.sums.copy())


class Scorer:
    """Uses folded tables where the model is a sum over words, and the matrix otherwise."""

    def __init__(self, contents: Contents) -> None:
        self._contents, classifier = contents, contents.classifier
        self.folded = None
        if isinstance(classifier, Hyperplanes):
            self.folded = fold_all(contents.blocks, classifier.saved_weights, classifier.shares())
        hire = partial(_hire, contents, self.folded)  # A method would keep a dropped model alive.
        first = hire()
        self.pool = Pool(hire, [*(first.copy() for _ in range(thread_count() - 1)), first])

    def scores(self, texts: Any) -> np.ndarray:
        """Return the scores as they are before calibration."""
        return np.concatenate(self.map(lambda scores, _: scores, texts, None))

    def map(
        self, finish: Callable[[np.ndarray, np.ndarray], Result], texts: Any, threads: int | None
    ) -> list[Result]:
        """Return `finish(scores, numbers of tokens)` for each shard, in that shard's thread."""
        given = self.inputs(texts)

        def score(rows: range) -> Result:
            cells = given.cells[rows.start : rows.stop] if isinstance(given, Rows) else None
            return self.pool.run(
                lambda worker, shard: finish(*self._score(worker, shard, cells)), given.packed(rows)
            )

        return in_parallel(score, given.shards(threads, 8 * len(self._contents.classes)), threads)

    def inputs(self, given: Any) -> Texts:
        """Take texts; or, for a model that reads columns, a table."""
        if columns := self._contents.chain.config.columns:
            return as_rows(given, columns, self._contents.info.get("text_columns", ()))
        return as_texts(given)

    def _score(self, worker: Worker, shard: Strings, cells: Any) -> tuple[np.ndarray, np.ndarray]:
        texts = worker.lexicon.read(shard)
        lengths = texts.tokens.offsets[1:] - texts.tokens.offsets[:-1]
        if worker.sums:
            return worker.sums.scores(texts.words, texts.tokens), lengths
        texts, lengths = texts._replace(cells=cells), lengths + (cells is not None)
        inputs = joined([block.matrix(texts) for block in self._contents.blocks.values()])
        return self._contents.classifier.scores(inputs), lengths


def _hire(contents: Contents, folded: list[Folded] | None) -> Worker:
    """Make a worker that already knows the commonest words of the training texts."""
    chain, classifier, lexicon = contents.chain, contents.classifier, Lexicon(contents.chain)
    if not (folded and isinstance(classifier, Hyperplanes)):
        return Worker(lexicon, None)
    weights = classifier.saved_weights
    bias = classifier.bias + total_offset(contents.blocks, weights, classifier.shares())
    sums = TokenScorer(folded, bias, skipped_marks(chain.config), sum_type(weights))
    # PySastrawi would spend seconds on words that may never come.
    common = "" if chain.sastrawi else sums.head_start(contents.common_words)
    tokens = lexicon.tokens(lexicon.scan(pack([common])), chain.config)
    sums.scores(lexicon.words, tokens)
    return Worker(lexicon, sums)
