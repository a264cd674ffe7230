"""What the estimators of texts share."""

import inspect
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from textklas.config import Config, ConfigSource, Settings, make_config, read_settings

Trained = TypeVar("Trained", bound=Any)


class OfTexts(BaseEstimator):
    """An estimator that takes raw texts. What it keeps in `_built` is a cache, and no pickle's."""

    config: ConfigSource
    _built: Any = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_built"}


class Configurable(OfTexts):
    """An estimator whose `**settings` are parameters, for `clone` and `GridSearchCV`.

    A setting left as None takes its value from `config`, or else its default.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "__init__" not in vars(cls):
            return
        # scikit-learn finds an estimator's parameters in this signature, as editors do.
        own = inspect.signature(cls.__init__).parameters
        added = [key for key in Config.__struct_fields__ if key not in own]
        cls.__init__.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [parameter for parameter in own.values() if parameter.kind != parameter.VAR_KEYWORD]
            + [
                inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=None)
                for key in added
            ]
        )

    def _keep(self, settings: Settings) -> None:
        # Names are checked now, and values only by `fit`, as scikit-learn expects.
        make_config({key: None for key in settings if key not in Config.__struct_fields__})
        for key in Config.__struct_fields__:
            setattr(self, key, settings.get(key))

    def _settings(self) -> Settings:
        given = {key: getattr(self, key) for key in Config.__struct_fields__}
        return read_settings(self.config, **given)


class OfModel(Configurable, Generic[Trained]):
    """An estimator whose result is `model_`, whose methods say what these do."""

    model_: Trained

    @property
    def classes_(self) -> np.ndarray:
        return self.model_.classes_

    def predict(self, X: Iterable[str]) -> Any:
        return self._model().predict(X)

    def tag(self, texts: Iterable[str], min_confidence: float = 0) -> pd.DataFrame:
        return self._model().tag(texts, min_confidence)

    def save(self, path: str | Path) -> None:
        self._model().save(path)

    def _model(self) -> Trained:
        check_is_fitted(self)
        return self.model_
