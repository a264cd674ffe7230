"""Indonesian text classification."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from textklas.data.reading import read as read
    from textklas.errors import TextklasError as TextklasError
    from textklas.estimators.entities import EntityTagger as EntityTagger
    from textklas.estimators.neighbours import KNNClassifier as KNNClassifier
    from textklas.estimators.neighbours import KNNRegressor as KNNRegressor
    from textklas.estimators.preprocessor import Preprocessor as Preprocessor
    from textklas.estimators.text import TextClassifier as TextClassifier
    from textklas.estimators.trees import TreeClassifier as TreeClassifier
    from textklas.estimators.vectorizer import Vectorizer as Vectorizer
    from textklas.model.model import Model as Model
    from textklas.model.model import load as load
    from textklas.text.stems import stem as stem

__version__ = "0.2.0"

# Imports are most of a small job, so each name is imported at its first use.
_MODULES = {
    "EntityTagger": "estimators.entities",
    "KNNClassifier": "estimators.neighbours",
    "KNNRegressor": "estimators.neighbours",
    "Model": "model.model",
    "Preprocessor": "estimators.preprocessor",
    "TextClassifier": "estimators.text",
    "TextklasError": "errors",
    "TreeClassifier": "estimators.trees",
    "Vectorizer": "estimators.vectorizer",
    "load": "model.model",
    "read": "data.reading",
    "stem": "text.stems",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name == "spark":
        return import_module(f"{__name__}.spark")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
