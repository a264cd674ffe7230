"""A model from a few words for each class, and texts that have no labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from textklas import limits
from textklas.classifiers import resolve_config
from textklas.config import Config, Settings
from textklas.data.examples import Examples
from textklas.data.partly_labelled import PartlyLabelled
from textklas.errors import ConfigError, DataError
from textklas.features.knowledge import Knowledge
from textklas.features.ngrams import Ngrams
from textklas.labels import label_key
from textklas.model.model import Model
from textklas.tasks import OneLabel
from textklas.text.chain import Chain
from textklas.text.matching import Matcher, WordGroups, as_lists
from textklas.text.repeats import NO_WORDS, repeat_groups, rows_unlike
from textklas.text.scanned import ScannedTexts
from textklas.training.evaluation import evaluate
from textklas.training.fitting import assemble, choose_and_fit, open_workbench
from textklas.training.memberships import describe, memberships
from textklas.training.splits import share_of, without

MOST_TEXTS = 100_000  # More distinct texts teach no more, so a sample is taken.
_FEWEST_SCORED, _HALF_THE_SAY = 20, 10
_DOUBT = 0.35  # The memberships are sharpened for learning, and would make a confidence too high.
_TOPIC_WORDS: Settings = {
    "word_ngrams": 1,
    "char_ngrams": (),
    "concepts": False,
    "keep_punctuation": False,
    "keep_numbers": False,
    "negation": False,
    "count_repeats": False,
    "features": "tfidf",
    "norm": "l2",
}


def fit_keywords(
    texts: Sequence[str],
    keywords: WordGroups,
    settings: Settings,
    seed: int = 0,
    labelled: Examples | None = None,
) -> Model:
    """Guess the class of each of `texts`, and fit an ordinary model to the guesses.

    The rows of `labelled` keep their own labels, and may bring further classes.
    """
    words = checked_keywords(keywords)
    if settings.get("tune"):
        raise ConfigError("Guessed labels give nothing to tune on. Leave tune out with keywords.")
    if labelled and not labelled.task.exclusive:
        raise DataError("Keywords give one label a text, but these rows have several.")
    labelled = labelled.respelled(list(words)).with_classes(list(words)) if labelled else None
    classes = labelled.classes if labelled else list(words)
    config = resolve_config(settings)
    own = labelled.texts if labelled else []
    # Each keyword is a text of its class too, so that the model knows it even if no text has it.
    seeds = [(word, at) for at, name in enumerate(words) for word in words[name]]
    rows = [*own, *(word for word, _ in seeds), *_distinct(Chain(config), own, list(texts), seed)]
    given = np.zeros((len(rows), len(classes)), bool)
    given[: len(own)] = labelled.targets if labelled else False
    given[len(own) + np.arange(len(seeds)), [at for _, at in seeds]] = True
    guessing = replace(config, knowledge=settings.get("knowledge", True))
    # The real labels get half the say once there are so many a class, however many the guesses.
    emphasis = np.ones(len(rows), np.float32)
    emphasis[: len(own)] = max(len(rows) / len(classes) / _HALF_THE_SAY, 1)
    logits = _guess(guessing, rows, words, given, emphasis)

    task = OneLabel()
    weights = task.probabilities(logits).max(1) ** 2 * emphasis
    examples = Examples(rows, task.decide(logits), classes, task, weights)
    fixed = {"C": 0.05, "knowledge_weight": 0.6} | settings | {"tune": False, "calibrate": False}
    bench = open_workbench(examples, fixed, seed)
    outcome = choose_and_fit(bench, bench.config, fixed, np.arange(len(rows)))
    if config.calibrate:
        sample = np.arange(0, len(rows), len(rows) // 2_000 + 1)
        chances = task.probabilities(_DOUBT * logits[sample])
        outcome = outcome._replace(
            calibration=task.calibrate(outcome.fitted.scores(sample), chances)
        )
    model = assemble(bench, outcome)
    model.info.update(fitted_on="rows labelled from keywords", keywords=list(words.items()))
    return model


def train_keywords(
    data: PartlyLabelled, keywords: WordGroups, settings: Settings, seed: int, test: Examples | None
) -> Model:
    """Fit, and score on `test`, or else on a third of the labelled rows if there are enough.

    No scored text, nor any repeat of one, is learned from.
    """
    texts, labelled, random = data
    chain = Chain(resolve_config(settings))
    if not test and labelled:
        # Rows that a model chose for labelling are the hard ones, and would give too low a score.
        is_marked = random is not None and random.any()
        fair = labelled.take(np.flatnonzero(np.asarray(random))) if is_marked else labelled
        if min(len(labelled) / 3, len(fair)) >= _FEWEST_SCORED:
            test = share_of(chain, fair, len(labelled) / len(fair) / 3, seed)
    if test:
        texts = [texts[row] for row in rows_unlike(chain, texts, test.texts)]
        labelled = labelled and without(chain, labelled, test)
    model = fit_keywords(texts, keywords, settings, seed, labelled)
    scores = {"test": evaluate(model, test).scores} if test else {}
    model.info.update(scores=scores, labelled_rows=len(labelled or ()))
    return model


def checked_keywords(keywords: WordGroups) -> dict[Any, list[str]]:
    """Return each class's words as a list, or say what is wrong with them."""
    example = 'Write them like listrik = ["pln", "padam"].'
    if not isinstance(keywords, Mapping) or not 2 <= len(keywords) <= limits.CLASSES:
        raise ConfigError(f"Keywords need from 2 to {limits.CLASSES:,} classes. {example}")
    if len({*map(label_key, keywords)} - {""}) < len(keywords):
        raise ConfigError("Two classes of keywords have the same name, or one has none. Rename it.")
    words = as_lists(keywords)
    if len(empty := [name for name in words if not words[name]]) > 1:
        raise ConfigError(
            f"{empty[0]!r} and {empty[1]!r} both have no keywords. Only one class can collect what "
            f"fits nowhere: give the others words. {example}"
        )
    return words


def _distinct(chain: Chain, labelled: list[str], texts: list[str], seed: int) -> list[str]:
    """Return one of each text that has words and no label, whatever the order of the rows."""
    texts = sorted(texts)
    taken, groups = np.split(repeat_groups(chain, labelled + texts), [len(labelled)])
    keys, rows = np.unique(groups, return_index=True)
    rows = rows[(keys != NO_WORDS) & ~np.isin(keys, taken)]
    if not len(rows) + len(labelled):
        raise DataError("No text has a word. Check that the right column was taken as the text.")
    return [
        texts[row] for row in np.random.default_rng(seed % 2**64).permutation(rows)[:MOST_TEXTS]
    ]


def _guess(
    config: Config,
    texts: list[str],
    words: dict[Any, list[str]],
    given: np.ndarray,
    emphasis: np.ndarray,
) -> np.ndarray:
    chain = Chain(replace(config, **_TOPIC_WORDS, min_df=1 + (len(texts) > 200)))
    scanned, everything = ScannedTexts(chain, texts), np.arange(len(texts))
    found = Matcher(chain, words).find(scanned.lexicon, scanned.found)
    matches = np.zeros(given.shape)
    np.add.at(matches, (found.texts, found.groups), 1)
    tokenised = scanned.tokenised(chain.config)
    counts = Ngrams.study(chain, tokenised)(chain.config, everything).matrix_of(everything)
    knowledge, further = Knowledge.new(chain), [""] * (given.shape[1] - len(words))
    joined = ScannedTexts(chain, [*map(" ".join, words.values()), *further]).tokenised(chain.config)
    vectors, keywords = describe(
        counts, *(knowledge.matrix(each) * config.knowledge for each in (tokenised, joined))
    )
    collects = np.array([not own for own in words.values()] + [False] * len(further))
    return memberships(vectors, keywords, matches, given, collects, emphasis)
