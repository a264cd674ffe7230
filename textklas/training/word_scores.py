"""A model made from a list of words and their scores, with no training texts."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from textklas.classifiers import classifier_type, resolve_config
from textklas.classifiers.base import Layout
from textklas.config import Settings
from textklas.errors import ConfigError, DataError
from textklas.features.base import columns_of
from textklas.features.counts import NgramKeys
from textklas.features.keys import ngram_rules
from textklas.features.ngrams import Ngrams
from textklas.model.contents import Contents
from textklas.model.model import Model
from textklas.tasks import OneLabel
from textklas.tasks.calibration import Calibration
from textklas.text.chain import Chain
from textklas.text.scanned import ScannedTexts
from textklas.text.scanner import Ragged
from textklas.text.tokens import FIRST, NEGATED
from textklas.training.fitting import library_versions

CLASSES = ["negatif", "netral", "positif"]
_LONGEST_PHRASE = 8


def fit_word_scores(scores: Mapping[str, float], settings: Settings) -> Model:
    """Return a model whose score for `positif` is a text's sum, and for `negatif` its opposite."""
    config = resolve_config(settings | {"classifier": "word_scores"})
    kind = classifier_type(config)
    if clash := [k for k, v in kind.defaults.items() if k != "stemmer" and getattr(config, k) != v]:
        raise ConfigError(f"A word-score list only sums its words. Leave `{clash[0]}` out.")
    suffixed = {f"{entry}nya": score for entry, score in scores.items() if entry[-1].isalpha()}
    scanned = ScannedTexts(Chain(config), [*scores, *suffixed])
    items, offsets = scanned.tokens(config)
    phrases, values = [], []
    for at, score in enumerate([*scores.values(), *suffixed.values()]):
        tokens = items[offsets[at] : offsets[at + 1]]
        if not 0 < len(tokens) <= _LONGEST_PHRASE or (tokens[1:] & FIRST).any():
            continue
        # A negator before a phrase may reach any number of its words.
        for reach in range(1 if (tokens & NEGATED).any() else len(tokens) + 1):
            phrases.append(tokens | np.int32(NEGATED) * (np.arange(len(tokens)) < reach))
            values.append((at >= len(scores), -score if reach else score))
    if not phrases:
        raise DataError("No word of the list is left after preprocessing. Check the file.")
    lengths = np.array(list(map(len, phrases)))
    config = resolve_config(settings | {"classifier": "word_scores", "word_ngrams": lengths.max()})
    chain = scanned.chain.under_config(config)
    ragged = Ragged(np.concatenate(phrases), np.cumsum([0, *lengths]))
    listed = NgramKeys(ngram_rules(config, chain.lists), scanned.lexicon.words, ragged)
    last = ragged.offsets[1:] - 1
    keys = listed.of_words.items[listed.of_words.offsets[listed.tokens.items[last]]]
    longer = lengths > 1
    keys[longer] = listed.of_texts.items[(last * (lengths.max() - 1) + lengths - 2)[longer]]
    given = defaultdict(list)
    for key, value in zip(keys.tolist(), values, strict=True):
        given[key].append(value)
    keys, firsts = np.unique(keys, return_index=True)
    # An entry's own score comes before one that it gets from another with -nya.
    ranked = (sorted(given[key]) for key in keys.tolist())
    wanted = np.array([np.mean([v for rank, v in own if rank == own[0][0]]) for own in ranked])
    parts = {"keys": keys, "frequencies": np.ones(len(keys), np.int32), "texts": np.array(1)}
    blocks = {"ngrams": Ngrams(chain, parts)}
    # A phrase weighs what its words and shorter phrases leave short of its score.
    counts, weights = listed.counts(blocks["ngrams"].vocabulary.index)[firsts], np.zeros(len(keys))
    for length in np.unique(lengths):
        weights += (wanted - counts @ weights) * (lengths[firsts] == length)
    # `netral` wins at zero, and despite the rounding of fractions that add up to it.
    bias = np.array([0, 1e-5 * np.abs(wanted).max() or 1, 0])
    planes = {"weights": np.outer(weights, [-1, 0, 1]).astype(np.float32), "bias": bias}
    classifier = kind(config, planes, Layout(columns_of(blocks), len(CLASSES), OneLabel()))
    info = {
        "entries": len(scores),
        "fitted_rows": 0,
        "class_sizes": [0] * len(CLASSES),
        "blocks": list(blocks),
        "versions": library_versions(),
    }
    return Model(Contents(chain, blocks, classifier, Calibration.none(3), CLASSES, "", info))
