"""Every config key as a parameter of an estimator."""

import inspect
from typing import Any

from sklearn.base import BaseEstimator

from textklas.config import Config, ConfigSource, Settings, make_config, read_settings


class Configurable(BaseEstimator):
    """An estimator of texts whose `**settings` are parameters, for `clone` and `GridSearchCV`.

    A setting left as None takes its value from `config`, or else its default.
    """

    config: ConfigSource

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _keep(self, settings: Settings) -> None:
        # Names are checked now, and values only by `fit`, as scikit-learn expects.
        make_config({key: None for key in settings if key not in Config.__struct_fields__})
        for key in Config.__struct_fields__:
            setattr(self, key, settings.get(key))

    def _settings(self) -> Settings:
        given = {key: getattr(self, key) for key in Config.__struct_fields__}
        return read_settings(self.config, **given)
