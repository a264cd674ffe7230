"""The same kNN, on rows of numbers."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from textklas.classifiers.base import Layout, Problem
from textklas.classifiers.knn import Neighbours
from textklas.config import make_config
from textklas.tasks import OneLabel


class _Nearest(BaseEstimator):
    """The search that the classifier and the regressor share."""

    origin_: Any
    scale_: Any

    def __init__(
        self,
        k: int = 5,
        *,
        metric: str = "euclidean",
        votes: str = "plain",
        standardise: bool = False,
    ) -> None:
        self.k, self.metric, self.votes, self.standardise = k, metric, votes, standardise

    def _index(self, rows: np.ndarray, y: np.ndarray, flags: np.ndarray) -> None:
        settings = {"k": self.k, "metric": self.metric, "votes": self.votes}
        config = make_config({**settings, "balance": False, "calibrate": False})
        # Sorted, since a sum's last digit depends on its order. Distances do not change with the
        # origin, but lose digits far from it.
        ordered = np.sort(rows, axis=0)
        scaler = StandardScaler().fit(ordered)
        shifted = 0 if self.metric == "cosine" else ordered[len(ordered) // 2]
        self.origin_, self.scale_ = (
            (scaler.mean_, scaler.scale_) if self.standardise else (shifted, 1)
        )
        order = np.lexsort((np.unique(y, return_inverse=True)[1], *rows.T))
        inputs, task = {"numbers": self._matrix(rows[order])}, OneLabel()
        problem = Problem(inputs, flags[order], task, np.ones(len(y)), order)
        layout = Layout({"numbers": slice(0, rows.shape[1])}, flags.shape[1], task)
        self.neighbours_ = Neighbours(config, Neighbours.learn(problem, config), layout)

    def kneighbors(self, rows: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return the distances and the numbers of each row's neighbours, nearest first."""
        queries = self._queries(rows)
        found, distances, _ = self.neighbours_.vote(queries)
        return distances, self.neighbours_.parts["rows"][found]

    def _queries(self, rows: Any) -> Any:
        check_is_fitted(self)
        return self._matrix(validate_data(self, rows, dtype=np.float64, reset=False))

    def _matrix(self, rows: np.ndarray) -> Any:
        return sparse.csr_array((rows - self.origin_) / self.scale_)


class KNNClassifier(ClassifierMixin, _Nearest):
    """Exact kNN. Row order never changes a result, and a tied vote goes to the nearer class.

    `metric` is "euclidean", "manhattan" or "cosine"; `votes` is "plain" or "weighted".
    `standardise` first gives each column mean 0 and variance 1.
    """

    def fit(self, rows: Any, y: Any) -> Self:
        rows, y = validate_data(self, rows, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        self._index(rows, y, y[:, None] == self.classes_)
        return self

    def predict_proba(self, rows: Any) -> np.ndarray:
        queries = self._queries(rows)
        return OneLabel().probabilities(self.neighbours_.scores(queries))

    def predict(self, rows: Any) -> np.ndarray:
        chances = self.predict_proba(rows)
        return self.classes_[chances.argmax(1)]


class KNNRegressor(RegressorMixin, _Nearest):
    """Predicts the mean of the k nearest rows' numbers. Its parameters are `KNNClassifier`'s."""

    def fit(self, rows: Any, y: Any) -> Self:
        rows, y = validate_data(self, rows, y, dtype=np.float64, y_numeric=True)
        self.targets_ = y.astype(np.float64)
        self._index(rows, y, np.ones((len(y), 1), bool))
        return self

    def predict(self, rows: Any) -> np.ndarray:
        queries = self._queries(rows)
        found, _, votes = self.neighbours_.vote(queries)
        totals = (self.targets_[self.neighbours_.parts["rows"][found]] * votes).sum(1)
        return totals / votes.sum(1)
