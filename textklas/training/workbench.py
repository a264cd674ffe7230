"""Labelled texts scanned once, on which any settings can be fitted to any rows."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from textklas.classifiers import classifier_type
from textklas.classifiers.base import Classifier, Problem
from textklas.compiled.index import build_index
from textklas.compiled.strings import pack, unpack
from textklas.compiled.threads import in_parallel
from textklas.config import Config
from textklas.data.examples import Examples
from textklas.errors import ConfigError, DataError
from textklas.features.counts import NgramKeys
from textklas.features.extractor import with_embeddings
from textklas.features.ngrams import ngram_rules
from textklas.features.vocabulary import Vocabulary
from textklas.text.language import Language
from textklas.text.scanned import ScannedTexts, fingerprints
from textklas.text.tokens import dropped_flags
from textklas.training.emptiness import explain_emptiness
from textklas.training.splits import Fold, make_folds, parse_split, positions


class Fitted(NamedTuple):
    """`columns` are those of the workbench's counts that `vocabulary` kept."""

    config: Config
    vocabulary: Vocabulary | None
    columns: np.ndarray | None
    classifier: Classifier


class Workbench:
    """Counts are taken for all rows at once, but a fit sees only its own rows' features.

    A config given to a method may differ from the first in stopwords, negation, the tokens kept,
    stemming on or off, features and the classifier: all that needs no second scan.
    """

    def __init__(self, examples: Examples, config: Config, seed: int) -> None:
        examples.check_learnable()
        if not isinstance(seed, int | np.integer):
            raise ConfigError(f"The seed must be a whole number, not {seed!r}.")
        self.examples, self.config, self.seed = examples, config, int(seed)
        self.language = Language(config)
        self.scanned = ScannedTexts(self.language, examples.texts)
        if not len(self.scanned.tokens(config).items):
            raise DataError(explain_emptiness(examples.texts, config))
        self._counts: dict[Any, tuple[np.ndarray, Any]] = {}
        self._counting = threading.Lock()

    @cached_property
    def groups(self) -> np.ndarray:
        """A key for each row, the same for texts that are equal after cleaning."""
        return fingerprints(self.scanned.lexicon, self.scanned.found)

    @cached_property
    def prepared(self) -> list[str]:
        return unpack(self.language.prepare(pack(self.examples.texts)))

    @cached_property
    def embedder(self) -> Any:
        if not self.config.embeddings:
            return None
        from textklas.neural.embeddings import Embedder

        return Embedder(self.config.embeddings)

    @cached_property
    def vectors(self) -> np.ndarray | None:
        return self.embedder and self.embedder.embed(self.prepared)

    def places(self, rows: np.ndarray) -> np.ndarray:
        return positions(self.groups[rows], self.examples.targets[rows], self.seed)

    def folds(self, rows: np.ndarray, count: int) -> list[Fold]:
        return make_folds(rows, self.places(rows), count)

    def counts(self, config: Config) -> tuple[np.ndarray, Any]:
        """Return every feature's key, and the count matrix of all rows."""
        rules = ngram_rules(config, self.language.lists)
        signature = (dropped_flags(config), config.negation, config.concepts, *rules[3:])
        with self._counting:
            counted = self._counts.pop(signature, None)
            if counted is None:
                self._counts = dict(list(self._counts.items())[-1:])  # The best so far, usually.
                ngrams = NgramKeys(rules, self.scanned.lexicon.words, self.scanned.tokens(config))
                keys = ngrams.keys()
                counted = keys, ngrams.counts(build_index(keys))
            self._counts[signature] = counted
            return counted

    def fit(self, config: Config, rows: np.ndarray, held_out: np.ndarray | None = None) -> Fitted:
        """Fit on `rows`. Only early stopping looks at `held_out`."""
        kind, examples = classifier_type(config.classifier), self.examples
        vocabulary = columns = watched = None
        if kind.reads_text:
            inputs: Any = self._texts(rows)
            watched = (
                None if held_out is None else (self._texts(held_out), examples.targets[held_out])
            )
        else:
            keys, counts = self.counts(config)
            counts = counts[rows]
            vocabulary, columns = Vocabulary.fit(config, keys, counts)
            inputs = self._matrix(vocabulary, counts[:, columns], rows)
            if not inputs.nnz:
                raise DataError(
                    f"No feature is left in the training texts, with min_df = {config.min_df} and "
                    f"max_features = {config.max_features}. Relax them, or give more texts."
                )
        embedded = 0 if self.vectors is None else self.vectors.shape[1]
        problem = Problem(
            inputs, examples.targets[rows], examples.multilabel, self.seed, embedded, watched
        )
        return Fitted(
            config,
            vocabulary,
            columns,
            kind(config, kind.learn(problem, config), examples.multilabel),
        )

    def scores(self, fitted: Fitted, rows: np.ndarray) -> np.ndarray:
        if fitted.vocabulary is None:
            return fitted.classifier.scores(self._texts(rows))
        counts = self.counts(fitted.config)[1][rows][:, fitted.columns]
        return fitted.classifier.scores(self._matrix(fitted.vocabulary, counts, rows))

    def held_out_scores(self, config: Config, folds: Sequence[Fold]) -> np.ndarray:
        """Return the scores of each fold's held-out rows in turn, from that fold's fit."""
        self.vectors  # noqa: B018 (computed once, before the threads ask)
        return np.vstack(
            in_parallel(
                lambda fold: self.scores(self.fit(config, fold.fitted), fold.held_out), folds
            )
        )

    def _texts(self, rows: np.ndarray) -> list[str]:
        return [self.prepared[row] for row in rows]

    def _matrix(self, vocabulary: Vocabulary, counts: Any, rows: np.ndarray) -> Any:
        vectors = None if self.vectors is None else self.vectors[rows]
        return with_embeddings(vocabulary.weigh(counts), vectors)


def held_out_rows(folds: Sequence[Fold]) -> np.ndarray:
    return np.concatenate([fold.held_out for fold in folds])


def split_rows(bench: Workbench, rows: np.ndarray, split: str) -> dict[str, np.ndarray]:
    """Deal `rows` into "train", "valid" and "test"."""
    shares = parse_split(split)
    needed = np.count_nonzero(shares)
    if not bench.examples.multilabel:
        for name, members in zip(
            bench.examples.classes, bench.examples.targets[rows].T, strict=True
        ):
            if (texts := len(np.unique(bench.groups[rows[members]]))) < needed:
                raise DataError(
                    f"The class {name!r} has {texts} distinct text{'s' * (texts > 1)}, too few to "
                    f"split {split}. Add examples, merge it with --label-map, or give --split 100."
                )
    part = np.searchsorted(np.cumsum(shares)[:2], bench.places(rows), "right")
    return {name: rows[part == at] for at, name in enumerate(("train", "valid", "test"))}
