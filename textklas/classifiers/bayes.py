"""Multinomial Naive Bayes with Laplace smoothing."""

from typing import ClassVar

import numpy as np

from textklas.classifiers.base import Hyperplanes, Problem
from textklas.config import Config, Settings
from textklas.parts import Parts, checked


class NaiveBayes(Hyperplanes):
    """Keeps the counts themselves, so that its arithmetic can be shown.

    Its parts are `counts` (features, classes), `totals` of each feature, `sizes` of the classes
    and `rows`. A multi-label model holds, for each label, the log-odds against its absence.
    """

    defaults: ClassVar[Settings] = {"features": "counts", "word_ngrams": 1, "char_ngrams": ()}
    search: ClassVar = {
        "alpha": (0.03, 0.1, 0.3, 0.5, 1.0, 2.0, 4.0),
        "balance": (True, False),
        "word_ngrams": (1, 2),
        "stopwords": (False, True),
        "stemmer": ("textklas", "none"),
    }
    scoring_settings = ("alpha", "balance")

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        weighted = problem.targets * problem.weights[:, None]
        return {
            "counts": problem.inputs.T @ weighted,
            "totals": problem.inputs.T @ problem.weights,
            "sizes": weighted.sum(0),
            "rows": np.array(problem.weights.sum()),
        }

    def hyperplanes(self) -> tuple[np.ndarray, np.ndarray]:
        counts = checked(self.parts["counts"], np.float64, None, None)
        sizes = self.parts["sizes"]
        if self.task.exclusive:
            return self._logs(counts, sizes)
        absent = np.maximum(self.parts["totals"][:, None] - counts, 0)
        weights, bias = self._logs(
            np.stack([absent, counts], -1), np.stack([self.parts["rows"] - sizes, sizes], -1)
        )
        return weights[..., 1] - weights[..., 0], bias[..., 1] - bias[..., 0]

    def balanced(self, counts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return counts and class sizes as if each class (last axis) had as much text as another.

        Without this, smoothing flattens a small class far more than a large one.
        """
        if not self.config.balance:
            return counts, sizes
        tokens = np.maximum(counts.sum(0), 1e-9)
        return counts * (tokens.mean(-1, keepdims=True) / tokens), np.minimum(sizes, 1)

    def _logs(self, counts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        counts, sizes = self.balanced(counts, sizes)
        smoothed, sizes = counts + self.config.alpha, np.maximum(sizes, 1e-9)
        return np.log(smoothed / smoothed.sum(0)), np.log(sizes / sizes.sum(-1, keepdims=True))
