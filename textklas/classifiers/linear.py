"""The default: an SVM for each class, on features scaled by how telling Naive Bayes finds them.

The idea is NBSVM's (Wang and Manning, 2012). Its scores are averaged with those of a ridge
regression on the built-in knowledge, and with those of the model that it started from, if any.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from textklas.classifiers.base import Hyperplanes, Problem
from textklas.classifiers.ridge import fit_ridge
from textklas.classifiers.solver import column_sums, fit_svm
from textklas.compiled.threads import in_parallel
from textklas.config import Config, Settings
from textklas.features.knowledge import KINDS_OF_COLUMN
from textklas.parts import Parts, checked
from textklas.tasks import Task

_SMOOTHING = 0.3
_LEAST_SCALE = 0.3
_LONG_TEXT_TOKENS = 120
_MOST_WEIGHTS = 100_000_000  # Features times classes.


class Linear(Hyperplanes):
    """One class against the rest. The parts hold each voice's weights before they are averaged."""

    blocks = ("ngrams", "embeddings", "columns", "knowledge", "start")
    defaults: ClassVar[Settings] = {"count_repeats": False, "knowledge": True}
    search: ClassVar = {
        "start_weight": (0.0, 0.05, 0.1, 0.2, 0.3, 0.5),
        "knowledge_weight": (0.0, 0.15, 0.3, 0.45, 0.6, 0.75),
        "C": (0.1, 0.2, 0.3, 1.0),
        "word_ngrams": (1, 2),
        "negation": (True, False),
        "stopwords": (False, True),
    }
    scoring_settings = ("start_weight", "knowledge_weight")
    screens_on_sample = True

    @classmethod
    def defaults_for(cls, rows: int, classes: int, tokens_a_text: float, task: Task) -> Settings:
        is_long = tokens_a_text >= _LONG_TEXT_TOKENS
        # The more the rows can teach, the less is taken from elsewhere.
        plenty = rows / classes * (4 if is_long else 1) * (1 if task.exclusive else 8)
        step = np.searchsorted([50, 300, 1_000, 4_000], plenty)
        usual = {
            "max_features": min(200_000 if is_long else 400_000, _MOST_WEIGHTS // classes),
            "start_weight": (0.3, 0.2, 0.1, 0.05, 0.05)[step],
            "knowledge_weight": (0.6, 0.6, 0.45, 0.3, 0.15)[step],
        }
        # In an article the words suffice, and their character n-grams only drown them.
        return usual | ({"char_ngrams": (), "C": 1.0} if is_long else {})

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        own = {name: problem.blocks[name] for name in cls.blocks[:3] if name in problem.blocks}
        columns = sum(matrix.shape[1] for matrix in problem.blocks.values())
        # The solver is no more exact than half precision.
        weights = np.zeros((columns, problem.targets.shape[1]), np.float16)
        bias = _fit_svms(replace(problem, blocks=own), config, weights)
        parts = {"weights": weights, "bias": bias}
        if (vectors := problem.blocks.get("knowledge")) is not None:
            first = sum(matrix.shape[1] for matrix in own.values())
            weights[first : first + vectors.shape[1]], parts["knowledge_bias"] = fit_ridge(
                vectors, problem.targets, problem.row_weights(config.balance), KINDS_OF_COLUMN
            )
        if "start" in problem.blocks:
            np.fill_diagonal(weights[-weights.shape[1] :], 1)
        return parts

    def hyperplanes(self) -> tuple[np.ndarray, np.ndarray]:
        return self.parts["weights"], self._mixture(self.config)[1]

    def shares(self) -> dict[str, float]:
        shares = self._mixture(self.config)[0]
        return {name: shares[name] for name in self.layout.columns}

    def rescorer(self, matrices: Mapping[str, Any]) -> Callable[[Config], np.ndarray]:
        voices = {
            name: _product(matrices[name], self.saved_weights[columns].astype(np.float32))
            for name, columns in self.layout.columns.items()
        }

        def scores(config: Config) -> np.ndarray:
            shares, bias = self._mixture(config)
            return sum((shares[name] * voice for name, voice in voices.items()), bias)

        return scores

    def _mixture(self, config: Config) -> tuple[dict[str, float], np.ndarray]:
        """Return each block's share of the scores, and the bias."""
        start = config.start_weight * ("start" in self.layout.columns)
        known = (1 - start) * config.knowledge_weight * ("knowledge" in self.layout.columns)
        own = 1 - (start + known)
        bias = own * self.parts["bias"].astype(np.float64)
        if known:
            bias += known * checked(self.parts["knowledge_bias"], np.floating, len(bias))
        return dict.fromkeys(self.layout.columns, own) | {"start": start, "knowledge": known}, bias


def _fit_svms(problem: Problem, config: Config, weights: np.ndarray) -> np.ndarray:
    """Fill the first rows of `weights`, and return the bias."""
    matrix, targets, exclusive = problem.inputs, problem.targets, problem.task.exclusive
    counted, classes = problem.blocks["ngrams"].shape[1], targets.shape[1]
    everywhere = column_sums(matrix, problem.weights)[:counted]
    costs = config.C * problem.row_weights(config.balance)

    def tellingness(label: int) -> np.ndarray:
        inside = column_sums(matrix, problem.weights * targets[:, label])[:counted]
        return _tellingness(inside, everywhere - inside)

    if not exclusive:  # Labels of one scheme share their cues, which helps the rare ones.
        shared = np.average(in_parallel(tellingness, range(classes)), 0, targets.sum(0) + 1)

    def fit(label: int) -> float:
        scales = np.ones(matrix.shape[1], np.float32)
        scales[:counted] = tellingness(label) if exclusive else (tellingness(label) + shared) / 2
        signs = np.where(targets[:, label], 1.0, -1.0)
        weights[: len(scales), label], bias = fit_svm(matrix, signs, costs, scales)
        return bias

    if classes == 2 and exclusive:
        bias = fit(1)
        weights[:, 0] = -weights[:, 1]
        return np.array([-bias, bias])
    return np.array(in_parallel(fit, range(classes)))


def _product(matrix: Any, weights: np.ndarray) -> np.ndarray:
    """Return `matrix @ weights` without BLAS, whose threads would spin against the other fits."""
    is_dense = isinstance(matrix, np.ndarray)
    return np.einsum("ij,kj", matrix, weights.T.copy()) if is_dense else matrix @ weights


def _tellingness(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """Return the absolute log-ratio of each feature's share inside and outside a class."""
    inside, outside = inside + _SMOOTHING, np.maximum(outside, 0) + _SMOOTHING
    return np.abs(np.log(inside / inside.sum() / (outside / outside.sum()))) + _LEAST_SCALE
