"""Starting from an earlier model: matching its labels, and taking its scores as a block."""

from collections.abc import Sequence
from typing import Any

from textklas.classifiers.base import Hyperplanes
from textklas.config import Settings
from textklas.data.cells import refuse_columns
from textklas.data.examples import Examples
from textklas.errors import ConfigError, DataError
from textklas.features.start import Start
from textklas.labels import label_key
from textklas.model.model import Model
from textklas.parts import Parts

# What the earlier model needs of the tokens to score them as it did. Its `ignored_words` stay
# behind: it has no weights for them, and the user's rows may have a use for them.
_INHERITED = (  # noqa: SIM905
    "repair patterns sentences normalise_unicode unmask lowercase "
    "remove_links remove_handles remove_rt "
    "hashtags keep_punctuation keep_numbers keep_emoji shorten_stretched merge_reduplication slang "
    "negation negation_span stopwords stemmer roots add_slang remove_slang add_stopwords "
    "remove_stopwords add_roots remove_roots protected_words count_repeats"
).split()
# The usual names of the bundled models' labels, in either language.
_SYNONYMS = {
    "positif": "positive pos positip +",
    "negatif": "negative neg negatip -",
    "netral": "neutral neu net",
    "ekonomi": "economy business bisnis finance keuangan",
    "gaya_hidup": "lifestyle",
    "hiburan": "entertainment showbiz",
    "internasional": "international world dunia",
    "nasional": "national",
    "olahraga": "sport sports",
    "otomotif": "automotive",
    "teknologi": "technology tech tekno",
    "judol": "judi judi_online gambling",
    "bukan": "bukan_judol non_judol",
}
_USUAL_NAMES = {name: usual for usual, names in _SYNONYMS.items() for name in names.split()}


def inherited_settings(start: Model) -> Settings:
    return {key: getattr(start.config, key) for key in _INHERITED}


def check_start(start: Model) -> None:
    """Refuse a model whose answers nothing can begin from, even as suggestions."""
    refuse_columns(start.config.columns, "Starting from a model")
    if start.task.columns:
        raise ConfigError("Cannot start from a model with a label a column. Leave that model out.")


def start_parts(start: Model, examples: Examples) -> Parts:
    """Return the block whose columns are `start`'s logits for the classes of `examples`."""
    check_start(start)
    classifier = start.contents.classifier
    if not (start.scorer.folded and isinstance(classifier, Hyperplanes)):
        raise ConfigError(
            f"Cannot start from this {start.config.classifier} model: its scores are no sum over "
            "words. Make one that is with `textklas distill`, and start from that."
        )
    if start.task != examples.task:
        raise DataError(
            f"The starting model gives {start.task.name} a text, but these rows have "
            f"{examples.task.name}. Train without it."
        )
    columns = match_labels(examples.classes, start.classes_.tolist())
    scales, offsets = start.calibration
    weights, bias = classifier.weights * scales, classifier.bias * scales + offsets
    return Start.parts_of(start.chain, start.contents.blocks, weights[:, columns], bias[columns])


def match_labels(labels: Sequence[Any], classes: Sequence[Any]) -> list[int]:
    """Return which of `classes` each label is, however it is spelled."""
    usual = {_usual_name(name): at for at, name in enumerate(classes)}
    exact = {label_key(name): at for at, name in enumerate(classes)}
    found = [exact.get(label_key(label), usual.get(_usual_name(label), -1)) for label in labels]
    if wrong := [
        name for name, at in zip(labels, found, strict=True) if at < 0 or found.count(at) > 1
    ]:
        raise DataError(
            f"Cannot match {', '.join(map(repr, wrong[:12]))} one to one with the starting model's "
            f"labels, which are {', '.join(map(repr, classes[:20]))}. Rename them, as in "
            f'--label-map "{wrong[0]}={classes[0]};...", or train without that model.'
        )
    return found


def _usual_name(label: Any) -> str:
    key = label_key(label).replace(" ", "_")
    return _USUAL_NAMES.get(key, key)
