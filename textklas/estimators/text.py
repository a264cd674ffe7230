"""The classifier as a scikit-learn estimator."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from textklas.config import ConfigSource, read_settings
from textklas.data.examples import Examples
from textklas.model.model import Model
from textklas.training.evaluation import Evaluation, evaluate
from textklas.training.fitting import fit_model

if TYPE_CHECKING:
    import pandas as pd

    from textklas.explain import Explanation


class TextClassifier(ClassifierMixin, BaseEstimator):
    """Preprocessing, features and a classifier in one estimator.

    `config` is a TOML file, the name of a shipped config, or a dict of settings. `classifier` and
    `tune`, when given, override it; without either, a `linear` classifier is tuned. Tuning and
    calibration use cross-validation inside the training texts. The result is `model_`.
    """

    def __init__(
        self,
        classifier: str | None = None,
        *,
        config: ConfigSource = None,
        tune: bool | None = None,
        seed: int = 0,
    ) -> None:
        self.classifier = classifier
        self.config = config
        self.tune = tune
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = True
        return tags

    def fit(self, texts: Iterable[str], labels: Any) -> Self:
        """`labels` has a label for each text; or a list of labels, or a row of 0/1, for each."""
        settings = read_settings(self.config, classifier=self.classifier, tune=self.tune)
        self.model_ = fit_model(Examples.of(texts, labels).respelled(), settings, self.seed)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, texts: Iterable[str]) -> np.ndarray:
        return self._model().predict(texts)

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        return self._model().predict_proba(texts)

    def score(self, texts: Iterable[str], labels: Any, sample_weight: Any = None) -> float:
        """Return the accuracy: the share of texts whose labels are all right."""
        result = self._evaluation(texts, labels)
        right = (result.examples.targets == result.predicted).all(1)
        return float(np.average(right, weights=sample_weight))

    def evaluate(self, texts: Iterable[str], labels: Any) -> dict[str, Any]:
        """Return the scores that `textklas evaluate --json` gives under `test`."""
        return self._evaluation(texts, labels).scores

    def tag(self, texts: Iterable[str], min_confidence: float = 0) -> "pd.DataFrame":
        return self._model().tag(texts, min_confidence)

    def explain(self, text: str) -> "Explanation":
        return self._model().explain(text)

    def save(self, path: str | Path) -> None:
        self._model().save(path)

    def _evaluation(self, texts: Iterable[str], labels: Any) -> Evaluation:
        model, examples = self._model(), Examples.of(texts, labels)
        if examples.multilabel and examples.classes == list(range(len(self.classes_))):
            examples = replace(examples, classes=self.classes_.tolist())  # As `predict` gives them.
        return evaluate(model, examples.respelled(self.classes_.tolist()))

    def _model(self) -> Model:
        check_is_fitted(self)
        return self.model_
