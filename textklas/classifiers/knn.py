"""k nearest neighbours."""

from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from textklas.classifiers.base import (
    EMBEDDINGS_ALONE,
    Classifier,
    Layout,
    Problem,
    checked_rows,
    row_parts,
)
from textklas.classifiers.search import InvertedIndex
from textklas.config import Config, Settings
from textklas.parts import Parts, checked

_TIE_BREAK = 1e-9


class Neighbours(Classifier):
    """Keeps the training matrix and its `targets`. Of equally near rows, the earlier is taken.

    `rows` gives each one's number among the training rows, and `weights` multiplies its vote.
    """

    blocks = ("ngrams", "knowledge", "embeddings", "columns")
    defaults: ClassVar[Settings] = {
        "norm": "l2",
        "sublinear_tf": True,
        "char_ngrams": (),
        "stopwords": True,
        "keep_punctuation": False,
        "k": 35,
    }
    embedding_defaults: ClassVar[Settings] = EMBEDDINGS_ALONE
    textless_defaults: ClassVar[Settings] = {"metric": "euclidean", "votes": "plain"}
    search: ClassVar = {
        "k": (1, 3, 5, 9, 15, 25, 35, 51, 75),
        "votes": ("weighted", "plain"),
        "concepts": (True, False),
        "word_ngrams": (1, 2),
        "stemmer": ("textklas", "none"),
    }
    scoring_settings = ("k", "votes")

    def __init__(self, config: Config, parts: Parts, layout: Layout) -> None:
        super().__init__(config, parts, layout)
        self.targets = checked(parts["targets"], np.bool_, None, layout.classes)
        self.weights = checked(parts["weights"], np.floating, len(self.targets))
        checked(parts["rows"], np.integer, len(self.targets))
        self.matrix = checked_rows(parts, len(self.targets), layout.features)
        self.index = InvertedIndex(self.matrix, config.metric, parts["must_overlap"].item())
        self._flags = self.targets.astype(np.float64)
        self._priors = self._flags.mean(0)
        self._class_sizes = self._flags @ self._flags.sum(0)

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        return row_parts(problem.inputs) | {
            "targets": problem.targets,
            "weights": problem.weights,
            "rows": problem.numbers,
            "must_overlap": np.array(list(problem.blocks) == ["ngrams"]),
        }

    def vote(self, inputs: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each query's neighbours (-1 for none), their distances and their votes."""
        rows, distances = self.index.nearest(inputs, self.config.k)
        votes = self.weights[rows]
        if self.config.votes == "weighted":
            cosine = self.config.metric == "cosine"
            votes *= np.square(
                np.maximum(1 - distances, 1e-6) if cosine else 1 / (distances + 1e-6)
            )
            if self.config.balance and self.task.exclusive:
                # A large class fills any neighbourhood; dividing by its whole size overcorrects.
                votes /= np.sqrt(self._class_sizes[rows])
        return rows, distances, np.where(rows >= 0, votes, 0)

    def scores(self, inputs: Any) -> np.ndarray:
        rows, _, votes = self.vote(inputs)
        totals = votes.sum(1, keepdims=True)
        ballots = votes / np.where(totals > 0, totals, 1)
        # Each rank gets half the bonus of the one before, so the nearest of tied classes wins.
        ballots += (rows >= 0) * (_TIE_BREAK * 0.5 ** np.arange(rows.shape[1]))
        starts = np.arange(len(rows) + 1) * rows.shape[1]
        cast = sparse.csr_array(
            (ballots.ravel(), np.maximum(rows, 0).ravel(), starts), (len(rows), len(self.targets))
        )
        return self.scores_from_shares(np.where(totals > 0, cast @ self._flags, self._priors))
