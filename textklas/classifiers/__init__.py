"""From matrices to scores. A new classifier is one module and one row of this table."""

from importlib import import_module
from typing import TYPE_CHECKING

from textklas.config import Config, Settings, make_config
from textklas.errors import ConfigError

if TYPE_CHECKING:
    from textklas.classifiers.base import Classifier

CLASSIFIERS = {
    "linear": "linear.Linear",
    "nb": "bayes.NaiveBayes",
    "knn": "knn.Neighbours",
    "svm": "stock.SupportVectors",
    "logreg": "stock.LogisticRegression",
    "tree": "tree.Tree",
    "transformer": "transformer.Transformer",
}


def classifier_type(name: str) -> "type[Classifier]":
    module, _, attribute = CLASSIFIERS[name].partition(".")
    return getattr(import_module(f"{__name__}.{module}"), attribute)


def resolve_config(settings: Settings) -> Config:
    """Fill in what the user left open with the chosen classifier's defaults."""
    asked = make_config(settings)
    kind = classifier_type(asked.classifier)
    if asked.embeddings and kind.embedding_defaults is None:
        raise ConfigError(f"{asked.classifier} cannot use embeddings. Use linear, logreg or knn.")
    for_embeddings = kind.embedding_defaults if asked.embeddings else None
    return make_config({**kind.defaults, **(for_embeddings or {}), **settings})
