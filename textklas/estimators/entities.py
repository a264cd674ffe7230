"""The entity tagger as a scikit-learn estimator."""

from collections.abc import Iterable
from typing import Any, Self

import pandas as pd

from textklas.config import ConfigSource
from textklas.data.spans import MarkedTexts
from textklas.estimators.base import OfModel
from textklas.model.entities import EntityModel
from textklas.training.entities import evaluate_entities, fit_entities


class EntityTagger(OfModel[EntityModel]):
    """Learns to find names, or any other spans, from texts in which they are marked.

    `config` is a TOML file or a dict of settings. A setting may also be given by itself, as in
    `EntityTagger(knowledge=False)`. The result is `model_`.
    """

    def __init__(self, *, config: ConfigSource = None, seed: int = 0, **settings: Any) -> None:
        self._keep(settings)
        self.config, self.seed = config, seed

    def fit(self, X: Iterable[str], y: Iterable[Any]) -> Self:
        """`y` has a list of (start, end, type) for each text, such as `[(3, 7, "LOC")]`."""
        self.model_ = fit_entities(MarkedTexts.of(X, y), self._settings(), self.seed)
        return self

    def entities(self, texts: Iterable[str], min_confidence: float = 0) -> pd.DataFrame:
        return self._model().entities(texts, min_confidence)

    def score(self, X: Iterable[str], y: Iterable[Any]) -> float:
        """Return the micro-F1 of spans."""
        return self.evaluate(X, y)["micro_f1"]

    def evaluate(self, texts: Iterable[str], spans: Iterable[Any]) -> dict[str, Any]:
        """Return the scores that `textklas evaluate --json` gives under `test`."""
        return evaluate_entities(self._model(), MarkedTexts.of(texts, spans)).scores
