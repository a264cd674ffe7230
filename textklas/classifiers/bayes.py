"""Naive Bayes: multinomial, complement, Bernoulli and Gaussian, as scikit-learn defines them."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from textklas.classifiers.base import Classifier, Hyperplanes, Layout, Problem
from textklas.config import Config, Settings
from textklas.errors import ConfigError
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
    column_defaults: ClassVar[Settings] = {"scaling": "minmax"}
    textless_defaults: ClassVar[Settings] = {"nb_variant": "gaussian"}

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        if config.columns and problem.blocks["columns"].min() < 0:
            raise ConfigError('This Naive Bayes cannot count below zero. Set scaling = "minmax".')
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


class ComplementBayes(NaiveBayes):
    """Prefers the class whose complement fits a text worst (Rennie et al., 2003). No priors."""

    def _logs(self, counts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        counts, _ = self.balanced(counts, sizes)
        others = counts.sum(-1, keepdims=True) - counts + self.config.alpha
        return -np.log(others / others.sum(0)), np.where(sizes > 0, 0.0, -1e3)


class _EveryFeatureBayes(Classifier):
    """A variant in which absent features count too.

    Its log-likelihood is a weighted sum of the `terms` of a row, and its parts are their `sums` in
    each class, and the `sizes`. A multi-label model has a class for each label and for its absence.
    """

    defaults: ClassVar[Settings] = NaiveBayes.defaults
    scoring_settings = NaiveBayes.scoring_settings

    def __init__(self, config: Config, parts: Parts, layout: Layout) -> None:
        super().__init__(config, parts, layout)
        sizes = checked(parts["sizes"], np.float64, layout.classes * (2 - self.task.exclusive))
        sums = checked(parts["sums"], np.float64, None, layout.features, len(sizes))
        self.weights, bias = self.likelihoods(sums, np.maximum(sizes, 1e-9))
        priors = np.minimum(sizes, 1e-9) if config.balance else sizes
        self.bias = bias + np.log(np.maximum(priors / priors.sum(), 1e-300))

    @staticmethod
    @abstractmethod
    def terms(inputs: Any) -> list[Any]: ...

    @abstractmethod
    def likelihoods(self, sums: np.ndarray, sizes: np.ndarray) -> tuple[list[Any], np.ndarray]:
        """Return the weights of each term, and the log-likelihood of a row of zeros."""

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        flags = problem.targets
        flags = flags if problem.task.exclusive else np.hstack([flags, ~flags])
        masses = flags * problem.weights[:, None]
        sums = np.array([term.T @ masses for term in cls.terms(problem.inputs)])
        return {"sums": sums, "sizes": masses.sum(0)}

    def scores(self, inputs: Any) -> np.ndarray:
        pairs = zip(self.terms(inputs), self.weights, strict=True)
        logs = sum((term @ weights for term, weights in pairs), self.bias)
        return logs if self.task.exclusive else np.subtract(*np.hsplit(logs, 2))


class BernoulliBayes(_EveryFeatureBayes):
    """Each feature is present or absent, with the chance (texts with it + α) / (texts + 2α)."""

    defaults: ClassVar[Settings] = NaiveBayes.defaults | {"features": "onehot"}
    search: ClassVar = NaiveBayes.search

    @staticmethod
    def terms(inputs: Any) -> list[Any]:
        return [inputs > 0]

    def likelihoods(self, sums: np.ndarray, sizes: np.ndarray) -> tuple[list[Any], np.ndarray]:
        alpha = self.config.alpha * (sizes / sizes.mean() if self.config.balance else 1)
        chances = (sums[0] + alpha) / (sizes + 2 * alpha)
        return [np.log(chances) - np.log1p(-chances)], np.log1p(-chances).sum(0)


class GaussianBayes(_EveryFeatureBayes):
    """Each feature is normal in each class. Expanding (x - mean)² keeps the matrix sparse."""

    search: ClassVar = {"balance": (True, False)}

    @staticmethod
    def terms(inputs: Any) -> list[Any]:
        return [exact := inputs.astype(np.float64), exact.power(2)]

    def likelihoods(self, sums: np.ndarray, sizes: np.ndarray) -> tuple[list[Any], np.ndarray]:
        (means, squares), overall = sums / sizes, sums.sum(2) / sizes.sum()
        smoothing = 1e-9 * max((overall[1] - overall[0] ** 2).max(), 1e-9)
        variances = np.maximum(squares - means**2, 0) + smoothing
        at_zero = -0.5 * (np.log(2 * np.pi * variances) + means**2 / variances).sum(0)
        return [means / variances, -0.5 / variances], at_zero
