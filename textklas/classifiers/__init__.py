"""From matrices to scores. A new classifier is one module and one row of this table."""

from importlib import import_module
from typing import TYPE_CHECKING

from textklas.config import Config, Settings, make_config
from textklas.errors import ConfigError
from textklas.features import BLOCKS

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
    for block in BLOCKS:
        if getattr(asked, block, False):
            require_block(asked.classifier, block)
    for_embeddings = kind.embedding_defaults if asked.embeddings else {}
    return make_config({**kind.defaults, **for_embeddings, **settings})


def require_block(classifier: str, block: str) -> None:
    """Stop, naming those that can, unless `classifier` can read the feature block."""
    if block not in classifier_type(classifier).blocks:
        able = [n for n in CLASSIFIERS if n != "transformer" and block in classifier_type(n).blocks]
        raise ConfigError(f"{classifier} cannot use {block}. Use one of: {', '.join(able)}.")


def block_names(config: Config) -> list[str]:
    """Return the classifier's own block, and those that a setting of their name turns on."""
    own, *optional = classifier_type(config.classifier).blocks
    return [own, *(name for name in optional if getattr(config, name, False))]
