"""The classifier as a scikit-learn estimator."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin

from textklas.config import ConfigSource
from textklas.data.attributes import giveaways
from textklas.data.cells import as_rows, column_names, table_settings
from textklas.data.examples import Examples
from textklas.errors import ConfigError, DataError
from textklas.estimators.base import OfModel
from textklas.explain import Explanation
from textklas.model.model import Model, as_model
from textklas.text.matching import WordGroups
from textklas.training.evaluation import Evaluation, evaluate
from textklas.training.fitting import fit_model


class TextClassifier(ClassifierMixin, OfModel[Model]):
    """Preprocessing, features and a classifier in one estimator.

    `config` is a TOML file, the name of a shipped config, or a dict of settings. Any setting may
    also be given by itself, as in `TextClassifier("knn", k=5)`, and then overrides it. `start` is
    a model, or its name or file, to begin from. `keywords` gives a few words for each class, as a
    dict or a file, in place of labels. Tuning and calibration use cross-validation inside the
    training texts. With `columns`, `X` is a table of those and at most one more, the text. The
    result is `model_`.
    """

    def __init__(
        self,
        classifier: str | None = None,
        *,
        config: ConfigSource = None,
        start: Model | str | Path | None = None,
        keywords: WordGroups | str | Path | None = None,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        self._keep({"classifier": classifier, **settings})
        self.config, self.start, self.keywords, self.seed = config, start, keywords, seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def fit(self, X: Iterable[str], y: Any = None, sample_weight: Any = None) -> Self:
        """`y` has a label for each text; or a list of labels, a row of 0/1 or a row of labels.

        With `keywords`, leave it out, or give None for each text that has no label.
        """
        fit = self._fit_labels if self.keywords is None else self._fit_keywords
        self.model_ = fit(X, y, sample_weight)
        return self

    def predict_proba(self, X: Iterable[str]) -> np.ndarray:
        return self._model().predict_proba(X)

    def score(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy: the share of texts whose labels are all right."""
        result = self._evaluation(X, y)
        right = (result.examples.targets == result.predicted).all(1)
        return float(np.average(right, weights=sample_weight))

    def evaluate(self, texts: Iterable[str], labels: Any) -> dict[str, Any]:
        """Return the scores that `textklas evaluate --json` gives under `test`."""
        return self._evaluation(texts, labels).scores

    def about(self, texts: Iterable[str], things: WordGroups | str | Path) -> pd.DataFrame:
        return self._model().about(texts, things)

    def explain(self, text: Any) -> Explanation:
        return self._model().explain(text)

    def _fit_labels(self, texts: Any, labels: Any, weights: Any) -> Model:
        settings, rows, text_columns = self._settings(), texts, []
        if columns := settings.get("columns"):
            text_columns = [name for name in map(str, column_names(texts)) if name not in columns]
            if len(text_columns) > 1:
                raise DataError(
                    "Beside `columns`, the table may have one column, the text; it has "
                    f"{', '.join(text_columns)}. Drop the others, or name them in `columns`."
                )
            rows = as_rows(texts, columns, text_columns)
            settings |= table_settings(columns, bool(text_columns))
        examples = Examples.of(rows, labels)
        examples = examples if weights is None else examples.weighted(weights)
        start = None if self.start is None else as_model(self.start)
        model = fit_model(examples.respelled(), settings, self.seed, start)
        if columns:
            model.info |= {"text_columns": text_columns, "giveaways": giveaways(examples, columns)}
        return model

    def _fit_keywords(self, texts: Iterable[str], labels: Any, weights: Any) -> Model:
        from textklas.data.partly_labelled import PartlyLabelled
        from textklas.training.keywords import fit_keywords
        from textklas.wordlists import read_word_groups

        if self.start is not None or weights is not None:
            raise ConfigError("keywords go with neither start nor sample_weight. Leave those out.")
        words: Any = self.keywords
        words = read_word_groups(words) if isinstance(words, str | Path) else words
        data = PartlyLabelled.of(texts, labels)
        return fit_keywords(data.texts, words, self._settings(), self.seed, data.labelled)

    def _evaluation(self, texts: Iterable[str], labels: Any) -> Evaluation:
        names = list((model := self._model()).task.columns)
        if names and isinstance(labels, np.ndarray) and labels.shape[1:] == (len(names),):
            labels = pd.DataFrame(labels, columns=names)  # They are as `predict` gives them.
        examples = Examples.of(model.scorer.inputs(texts), labels)
        if not examples.task.exclusive and examples.classes == list(range(len(self.classes_))):
            examples = replace(examples, classes=self.classes_.tolist())  # As `predict` gives them.
        return evaluate(model, examples.respelled(self.classes_.tolist()))
