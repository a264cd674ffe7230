"""Which settings play a part in a model, and which play none."""

from textklas.config import FITTING_SETTINGS, Config

_ENSEMBLES = ("forest", "bagging", "boosting")
_TREES = ("tree", "id3", "c45", *_ENSEMBLES)
# The classifiers that read each setting. Every classifier reads those that are not listed.
_READERS = {
    "C": ("linear", "aspects", "svm", "logreg"),
    "pruning": ("tree",),
    "pruning_confidence": ("c45",),
    "trees": _ENSEMBLES,
    **dict.fromkeys(("knowledge_weight", "start_weight"), ("linear", "aspects")),
    **dict.fromkeys(("alpha", "nb_variant"), ("nb",)),
    **dict.fromkeys(("k", "metric", "votes"), ("knn",)),
    **dict.fromkeys(("kernel", "gamma", "degree", "coef0"), ("svm",)),
    **dict.fromkeys(("max_depth", "min_leaf"), _TREES),
    **dict.fromkeys(("encoder", "epochs", "learning_rate", "max_tokens"), ("transformer",)),
}
CLASSIFIER_SETTINGS = (*_READERS, "balance", "calibrate")
_COUNTING = ("features", "idf", "norm", "sublinear_tf", "min_df", "max_features", "selection")
_BEFORE_TOKENS = ("repair", "patterns", "sentences", "embeddings")


def idle_settings(config: Config) -> set[str]:
    """Return the settings whose value changes nothing, given the other settings."""
    of_words = {*Config.__struct_fields__} - FITTING_SETTINGS - {*_BEFORE_TOKENS} | {*_COUNTING}
    conditions = [
        (config.classifier != "transformer", (*of_words, "balance", "knowledge", "resampling")),
        (config.reads_words, of_words),
        (config.reads_words or config.embeddings or not config.columns, _BEFORE_TOKENS),
        (config.columns, ("columns",)),
        (config.columns and config.classifier not in ("id3", "c45"), ("scaling",)),
        (config.classifier != "word_scores", FITTING_SETTINGS - {"classifier"}),
        (config.features == "tfidf", ("idf", "norm")),
        (config.features != "onehot", ("sublinear_tf", "count_repeats")),
        (config.selection != "none", ("selected_features",)),
        (config.negation, ("negation_span",)),
        (config.knowledge, ("knowledge_weight",)),
        (config.kernel != "linear", ("gamma",)),
        (config.kernel == "poly", ("degree", "coef0")),
        (config.nb_variant != "gaussian", ("alpha",)),
        *((config.classifier in readers, (key,)) for key, readers in _READERS.items()),
    ]
    return {key for holds, keys in conditions if not holds for key in keys}
