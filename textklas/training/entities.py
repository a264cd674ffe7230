"""Fitting an entity model, and scoring it on texts that were kept apart."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from textklas.compiled.index import build_index
from textklas.config import Config, Settings, make_config
from textklas.data.spans import MarkedTexts
from textklas.entities.clues import Clues, Traits
from textklas.entities.learning import fit_crf
from textklas.entities.reading import LOOKS, SentenceReader, Sentences, count_halves, span_chain
from textklas.errors import ConfigError, DataError
from textklas.model.entities import EntityContents, EntityModel
from textklas.tasks.spans import MOST_TYPES, Span, span_scores, token_states
from textklas.text.repeats import count_repeats, repeat_groups
from textklas.text.texts import as_texts
from textklas.training.fitting import library_versions
from textklas.training.splits import deal, kept_apart, positions

# Whatever may be part of a name is kept.
_DEFAULTS: Settings = {
    "remove_handles": False,
    "hashtags": "keep",
    "slang": False,  # It would read the `Dr` of `Dr. Budi` as `dari`. The traits know slang.
    "negation": False,
    "stemmer": "none",
    "roots": "free",
    "knowledge": True,
}
ENTITY_SETTINGS = ("knowledge", "epochs", "repair", "patterns", "remove_handles", "hashtags")
_EPOCHS, _FEWEST_STEPS, _MOST_EPOCHS = 20, 10_000, 200
_LEAST_WEIGHT = 2  # In steps. A clue with no weight above this is left out of the model.


class SpanEvaluation(NamedTuple):
    """Some marked texts, the spans that a model found in them, and its scores."""

    marked: MarkedTexts
    predicted: list[list[Span]]
    scores: dict[str, Any]


def fit_entities(marked: MarkedTexts, settings: Settings, seed: int = 0) -> EntityModel:
    """Fit a CRF on all of the texts."""
    chain, types = span_chain(entity_config(settings)), marked.types()
    if not 0 < len(types) <= MOST_TYPES:
        raise DataError(
            f"The training texts have {len(types)} types of span. Mark from 1 to {MOST_TYPES}."
        )
    marked = MarkedTexts.of_rows(sorted(zip(*marked, strict=True)))  # Their order changes nothing.
    reader, traits = SentenceReader(chain), Traits.built_in(chain.config.knowledge)
    text = reader.read(as_texts(marked.texts).packed(range(len(marked.texts))))
    truth = states_of(text, marked, types)
    if not truth.any():
        raise DataError("No span holds a word that is read. Links and full stops are left out.")
    forms, numbers = np.unique(text.forms, return_inverse=True)
    keys, clues = np.unique(Clues(traits).of(reader.lexicon.words, forms), return_inverse=True)
    text, clues = text._replace(forms=numbers.astype(np.int32)), (clues + LOOKS).astype(np.int32)
    usual = min(max(_EPOCHS, _FEWEST_STEPS // len(text.rows)), _MOST_EPOCHS)
    weights, moves = fit_crf(text, clues, truth, len(types), chain.config.epochs or usual, seed)
    step = float(max(weights.max(), -weights.min())) / 127
    weights = (weights / step).round().astype(np.int8)
    kept = np.abs(weights).max(1) > _LEAST_WEIGHT
    kept[:LOOKS] = True
    index = build_index(np.append(np.arange(LOOKS), keys)[kept])
    info = {"fitted_rows": len(marked.texts), "seed": seed, "versions": library_versions()}
    contents = EntityContents(chain, traits, index, weights[kept], step, moves, types, info)
    return EntityModel(contents)


def evaluate_entities(model: EntityModel, marked: MarkedTexts) -> SpanEvaluation:
    if marked.types() and not set(marked.types()) & set(model.contents.types):
        raise DataError(
            f"The texts have the types {', '.join(marked.types())}, but the model has "
            f"{', '.join(model.contents.types)}. Rename them, as --label-map does."
        )
    predicted = model.predict(marked.texts)
    return SpanEvaluation(marked, predicted, span_scores(marked.spans, predicted))


def train_entities(
    parts: Mapping[str, MarkedTexts],
    settings: Settings,
    split: str | None = None,
    seed: int = 0,
    refit: bool = False,
) -> tuple[EntityModel, SpanEvaluation | None]:
    """Split, fit and score. `parts` has "train", and may have "valid" and "test".

    Returns the model, whose `info` has the scores, and the last evaluation.
    """
    if split and len(parts) > 1:
        raise ConfigError("--split has no effect with --valid or --test. Give one or the other.")
    marked = MarkedTexts.joined(parts.values())
    groups, types = repeat_groups(span_chain(entity_config(settings)), marked.texts), marked.types()
    own = [{span.type for span in spans} for spans in parts["train"].spans]
    has = np.array([[kind in kinds for kind in types or [""]] for kinds in own])
    places = positions(groups[: len(own)], has, seed)
    rows = deal(np.arange(len(own)), places, split or ("100" if "test" in parts else "80/20"))
    ends = np.cumsum([len(part.texts) for part in parts.values()])
    rows |= dict(zip(list(parts)[1:], map(np.arange, ends, ends[1:]), strict=False))
    rows = kept_apart(groups, rows)
    model = fit_entities(marked.take(rows["train"]), settings, seed)
    scored = [name for name in ("valid", "test") if len(rows[name])]
    evaluations = {name: evaluate_entities(model, marked.take(rows[name])) for name in scored}
    model = fit_entities(marked, settings, seed) if refit else model
    model.info |= {
        "fitted_on": "all rows" if refit else "training rows",
        "split": {name: len(numbers) for name, numbers in rows.items()},
        "repeated_rows": count_repeats(groups),
        "overlapping_rows": len(groups) - sum(map(len, rows.values())),
        "scores": {name: evaluation.scores for name, evaluation in evaluations.items()},
    }
    return model, evaluations[scored[-1]] if scored else None


def entity_config(settings: Settings) -> Config:
    for key in settings.keys() - set(ENTITY_SETTINGS):
        raise ConfigError(
            f"The setting {key!r} has no use for entities. They have: {', '.join(ENTITY_SETTINGS)}."
        )
    return make_config(_DEFAULTS | settings)


def states_of(text: Sentences, marked: MarkedTexts, types: list[str]) -> np.ndarray:
    """Give each token to the span that it overlaps, so that the file's tokens need not be ours."""
    rows = np.repeat(text.rows, np.diff(text.offsets))
    count_halves(marked.texts, rows, text.starts, text.ends)
    spans = [
        (row << 32 | span.start, row << 32 | span.end, types.index(span.type))
        for row, own in enumerate(marked.spans)
        for span in own
    ]
    starts, ends, kinds = np.array([*spans, (2**62, 2**62, 0)]).T
    owners = ends.searchsorted(rows << 32 | text.starts, "right")
    inside = starts[owners] < (rows << 32 | text.ends)
    return token_states(np.where(inside, owners, -1), kinds, text.offsets)
