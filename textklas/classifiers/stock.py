"""scikit-learn's linear SVM and logistic regression, for comparison."""

import threading
from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from textklas.classifiers.base import EMBEDDINGS_ALONE, Hyperplanes, Problem
from textklas.config import Config, Settings
from textklas.parts import Parts

_NEVER = 10.0  # The bias of a class that the training rows lack.
_SIGNS = np.array([-1, 1], np.float32)
_ONE_AT_A_TIME = threading.Lock()  # liblinear has one random generator for the whole process.


class _Stock(Hyperplanes):
    blocks = ("ngrams", "knowledge", "embeddings", "columns")

    @staticmethod
    @abstractmethod
    def estimator(**options: Any) -> Any: ...

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        def fit(labels: np.ndarray, classes: int) -> Parts:
            weights = np.zeros((problem.inputs.shape[1], classes), np.float32)
            bias = np.full(classes, -_NEVER)
            present = np.unique(labels)
            if len(present) == 1:
                bias[present] = _NEVER
                return {"weights": weights, "bias": bias}
            class_weight = "balanced" if config.balance else None
            estimator = cls.estimator(
                C=config.C, class_weight=class_weight, random_state=problem.seed
            )
            with _ONE_AT_A_TIME:
                estimator.fit(problem.inputs, labels, problem.weights)
            # Of two classes, scikit-learn scores only the second.
            sides = np.array([-0.5, 0.5]) if len(present) == 2 else 1
            weights[:, present], bias[present] = (
                estimator.coef_.T * sides,
                estimator.intercept_ * sides,
            )
            return {"weights": weights, "bias": bias}

        if problem.task.exclusive:
            return fit(problem.targets.argmax(1), problem.targets.shape[1])
        pairs = [fit(column.astype(int), 2) for column in problem.targets.T]
        return {key: np.stack([pair[key] @ _SIGNS for pair in pairs], -1) for key in pairs[0]}


class SupportVectors(_Stock):
    """LinearSVC, one class against the rest."""

    defaults: ClassVar[Settings] = {"C": 0.3, "char_ngrams": (), "knowledge": True}
    embedding_defaults: ClassVar[Settings] = EMBEDDINGS_ALONE
    search: ClassVar = {
        "knowledge": (True, False),
        "C": (0.1, 0.3, 1.0, 3.0),
        "word_ngrams": (1, 2),
    }

    @staticmethod
    def estimator(**options: Any) -> Any:
        from sklearn.svm import LinearSVC

        return LinearSVC(max_iter=5000, **options)


class LogisticRegression(_Stock):
    """Multinomial logistic regression."""

    defaults: ClassVar[Settings] = {"C": 10.0, "char_ngrams": (), "knowledge": True}
    embedding_defaults: ClassVar[Settings] = EMBEDDINGS_ALONE
    search: ClassVar = {"knowledge": (True, False), "C": (1.0, 10.0, 100.0), "word_ngrams": (1, 2)}

    @staticmethod
    def estimator(**options: Any) -> Any:
        from sklearn import linear_model

        return linear_model.LogisticRegression(solver="newton-cg", **options)
