"""The default: an SVM for each class, on features scaled by how telling Naive Bayes finds them.

The idea is NBSVM's (Wang and Manning, 2012).
"""

from typing import ClassVar

import numpy as np

from textklas.classifiers.base import Hyperplanes, Parts, Problem, stack_hyperplanes
from textklas.classifiers.solver import fit_svm
from textklas.compiled.threads import in_parallel
from textklas.config import Config, Settings

_SMOOTHING = 0.3
_LEAST_SCALE = 0.3


class Linear(Hyperplanes):
    """One class against the rest."""

    defaults: ClassVar[Settings] = {"count_repeats": False}
    embedding_defaults: ClassVar[Settings] = {}
    # In an article the words suffice, and their character n-grams only drown them.
    long_text_defaults: ClassVar[Settings] = {"char_ngrams": (), "C": 1.0, "max_features": 200_000}
    search: ClassVar = {
        "C": (0.1, 0.2, 0.3, 1.0),
        "word_ngrams": (1, 2),
        "negation": (True, False),
        "stopwords": (False, True),
    }

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        matrix, targets = problem.inputs, problem.targets
        counted = matrix.shape[1] - problem.embedded
        inside = (matrix.T @ targets.astype(np.float32))[:counted].T
        everywhere = matrix.sum(0)[:counted] if problem.multilabel else inside.sum(0)
        scales = np.ones((len(inside), matrix.shape[1]), np.float32)
        for label, mass in enumerate(inside):
            scales[label, :counted] = _tellingness(mass, everywhere - mass)
        if problem.multilabel:  # Labels of one scheme share their cues, which helps the rare ones.
            scales = (scales + np.average(scales, 0, targets.sum(0) + 1).astype(np.float32)) / 2
        costs = config.C * problem.row_weights(config.balance and not problem.multilabel)

        def fit(label: int) -> tuple[np.ndarray, float]:
            return fit_svm(matrix, np.where(targets[:, label], 1.0, -1.0), costs, scales[label])

        if targets.shape[1] == 2 and not problem.multilabel:
            weights, bias = fit(1)
            planes = [(-weights, -bias), (weights, bias)]
        else:
            planes = in_parallel(fit, range(targets.shape[1]))
        return stack_hyperplanes(planes, np.float16)  # The solver is no more exact than that.


def _tellingness(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """Return the absolute log-ratio of each feature's share inside and outside a class."""
    inside, outside = inside + _SMOOTHING, np.maximum(outside, 0) + _SMOOTHING
    return np.abs(np.log(inside / inside.sum() / (outside / outside.sum()))) + _LEAST_SCALE
