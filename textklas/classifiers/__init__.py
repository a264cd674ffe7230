"""From matrices to scores. A new classifier is one module and one row of this table."""

from importlib import import_module
from typing import TYPE_CHECKING

from textklas.config import Config, Settings, make_config
from textklas.errors import ConfigError
from textklas.features import BLOCKS, block_type

if TYPE_CHECKING:
    from textklas.classifiers.base import Classifier

CLASSIFIERS = {
    "linear": "linear.Linear",
    "nb": "bayes.NaiveBayes",
    "knn": "knn.Neighbours",
    "svm": "stock.SupportVectors",
    "logreg": "stock.LogisticRegression",
    "tree": "tree.Cart",
    "id3": "quinlan.Id3",
    "c45": "quinlan.C45",
    "forest": "tree.Forest",
    "bagging": "tree.Bagging",
    "boosting": "tree.Boosting",
    "aspects": "aspects.Aspects",
    "transformer": "transformer.Transformer",
    "word_scores": "word_scores.WordScores",
}
TRAINED_ON_FEATURES = [
    name for name in CLASSIFIERS if name not in ("aspects", "transformer", "word_scores")
]
# The variants that have a class of their own, and the setting that chooses among a classifier's.
VARIANTS = {
    "rbf": "kernels.KernelMachine",
    "poly": "kernels.KernelMachine",
    "complement": "bayes.ComplementBayes",
    "bernoulli": "bayes.BernoulliBayes",
    "gaussian": "bayes.GaussianBayes",
}
_CHOOSERS = {"svm": "kernel", "nb": "nb_variant"}


def variant_name(config: Config) -> str:
    """Return the key in `VARIANTS` that the config chooses, or else its classifier."""
    chosen = getattr(config, _CHOOSERS.get(config.classifier, "classifier"))
    return chosen if chosen in VARIANTS else config.classifier


def classifier_type(config: Config) -> "type[Classifier]":
    path = (CLASSIFIERS | VARIANTS)[variant_name(config)]
    module, _, attribute = path.partition(".")
    return getattr(import_module(f"{__name__}.{module}"), attribute)


def resolve_config(settings: Settings) -> Config:
    """Fill in what the user left open with the chosen classifier's defaults."""
    asked = make_config(settings)
    if asked.columns and not asked.reads_words:  # These may choose a variant, so they come first.
        settings = {**classifier_type(asked).textless_defaults, **settings}
    kind = classifier_type(make_config(settings))
    for block in BLOCKS:
        if getattr(asked, block, False):
            require_block(asked.classifier, block)
    if "ngrams" not in kind.blocks and {asked.selection, asked.resampling} != {"none"}:
        raise ConfigError(
            f"{asked.classifier} has no features to select or resample. Leave those out."
        )
    for_embeddings = kind.embedding_defaults if asked.embeddings else {}
    for_columns = kind.column_defaults if asked.columns else {}
    return make_config({**kind.defaults, **for_embeddings, **for_columns, **settings})


def require_block(classifier: str, block: str) -> None:
    """Stop, naming those that can, unless `classifier` can read the feature block."""

    def can(name: str) -> bool:
        return block in classifier_type(make_config({"classifier": name})).blocks

    if not can(classifier):
        able = [name for name in TRAINED_ON_FEATURES if can(name)]
        raise ConfigError(f"{classifier} cannot use {block}. Use one of: {', '.join(able)}.")


def block_names(config: Config) -> list[str]:
    """Return the classifier's own block, and those that a setting of their name turns on."""
    own, *optional = classifier_type(config).blocks
    asked = [name for name in optional if getattr(config, name, False)]
    return [own, *(name for name in asked if name not in block_type(own).holds)]
