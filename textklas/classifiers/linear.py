"""The default: an SVM for each class, on features scaled by how telling Naive Bayes finds them.

The idea is NBSVM's (Wang and Manning, 2012). Its scores are averaged with those of a ridge
regression on the built-in knowledge, and with those of the model that it started from, if any.
"""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from textklas.classifiers.base import Hyperplanes, Problem, stack_hyperplanes
from textklas.classifiers.ridge import fit_ridge
from textklas.classifiers.solver import fit_svm
from textklas.compiled.threads import in_parallel
from textklas.config import Config, Settings
from textklas.features.knowledge import KINDS_OF_COLUMN
from textklas.parts import Parts, checked
from textklas.tasks import Task

_SMOOTHING = 0.3
_LEAST_SCALE = 0.3
_LONG_TEXT_TOKENS = 120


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

    @classmethod
    def defaults_for(cls, rows_a_class: float, tokens_a_text: float, task: Task) -> Settings:
        is_long = tokens_a_text >= _LONG_TEXT_TOKENS
        # The more the rows can teach, the less is taken from elsewhere.
        plenty = rows_a_class * (4 if is_long else 1) * (1 if task.exclusive else 8)
        step = np.searchsorted([50, 300, 1_000, 4_000], plenty)
        shares = {
            "start_weight": (0.3, 0.2, 0.1, 0.05, 0.05)[step],
            "knowledge_weight": (0.6, 0.6, 0.45, 0.3, 0.15)[step],
        }
        # In an article the words suffice, and their character n-grams only drown them.
        return shares | ({"char_ngrams": (), "C": 1.0, "max_features": 200_000} if is_long else {})

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        own = {name: problem.blocks[name] for name in cls.blocks[:3] if name in problem.blocks}
        parts = _fit_svms(replace(problem, blocks=own), config)
        weights = [parts["weights"]]
        if "knowledge" in problem.blocks:
            slopes, parts["knowledge_bias"] = fit_ridge(
                problem.blocks["knowledge"],
                problem.targets,
                problem.row_weights(config.balance),
                KINDS_OF_COLUMN,
            )
            weights.append(slopes)
        if "start" in problem.blocks:
            weights.append(np.eye(problem.targets.shape[1]))
        # The solver is no more exact than half precision.
        return parts | {"weights": np.vstack(weights, dtype=np.float16)}

    def hyperplanes(self) -> tuple[np.ndarray, np.ndarray]:
        weights, bias = super().hyperplanes()
        start = self.config.start_weight * ("start" in self.layout.columns)
        known = self.config.knowledge_weight * ("knowledge" in self.layout.columns)
        shares = {"start": start, "knowledge": (1 - start) * known}
        own = 1 - sum(shares.values())
        for name, columns in self.layout.columns.items():
            weights[columns] *= shares.get(name, own)
        of_knowledge = checked(self.parts["knowledge_bias"], np.floating, len(bias)) if known else 0
        return weights, own * bias + shares["knowledge"] * of_knowledge


def _fit_svms(problem: Problem, config: Config) -> Parts:
    matrix, targets, exclusive = problem.inputs, problem.targets, problem.task.exclusive
    counted, weights = problem.blocks["ngrams"].shape[1], problem.weights.astype(np.float32)
    inside = (matrix.T @ (targets * weights[:, None]))[:counted].T
    everywhere = inside.sum(0) if exclusive else (matrix.T @ weights)[:counted]
    scales = np.ones((len(inside), matrix.shape[1]), np.float32)
    for label, mass in enumerate(inside):
        scales[label, :counted] = _tellingness(mass, everywhere - mass)
    if not exclusive:  # Labels of one scheme share their cues, which helps the rare ones.
        scales = (scales + np.average(scales, 0, targets.sum(0) + 1).astype(np.float32)) / 2
    costs = config.C * problem.row_weights(config.balance)

    def fit(label: int) -> tuple[np.ndarray, float]:
        return fit_svm(matrix, np.where(targets[:, label], 1.0, -1.0), costs, scales[label])

    if targets.shape[1] == 2 and exclusive:
        slopes, bias = fit(1)
        return stack_hyperplanes([(-slopes, -bias), (slopes, bias)], np.float16)
    return stack_hyperplanes(in_parallel(fit, range(targets.shape[1])), np.float16)


def _tellingness(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """Return the absolute log-ratio of each feature's share inside and outside a class."""
    inside, outside = inside + _SMOOTHING, np.maximum(outside, 0) + _SMOOTHING
    return np.abs(np.log(inside / inside.sum() / (outside / outside.sum()))) + _LEAST_SCALE
