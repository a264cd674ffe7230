"""Tuning, calibrating and fitting one model."""

from collections.abc import Collection
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

import textklas
from textklas.classifiers import classifier_type, resolve_config
from textklas.compiled.strings import unpack
from textklas.config import Config, Settings
from textklas.data.examples import Examples
from textklas.features.extractor import Extractor
from textklas.model.calibration import Calibration
from textklas.model.model import Model
from textklas.model.scoring import Scorer
from textklas.text.language import Language
from textklas.text.words import FLAGS, IGNORED, spellings
from textklas.training.calibrating import fit_calibration
from textklas.training.splits import Fold
from textklas.training.tuning import tune
from textklas.training.workbench import Fitted, Workbench, held_out_rows

FOLDS = 5
_FEWEST_ROWS = 30  # With fewer, tuning and calibration would only fit noise.
_ENOUGH_HELD_OUT = 2_000
_LONG_TEXT_TOKENS = 120
_COMMON_WORDS, _COMMON_TEXTS = 50_000, 3
LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "PySastrawi", "nltk")


class Outcome(NamedTuple):
    """A fitted classifier with its calibration, the rows it saw, and how it was chosen."""

    fitted: Fitted
    calibration: Calibration
    rows: np.ndarray
    chosen_on: str
    trials: list[dict[str, Any]]


def fit_model(examples: Examples, settings: Settings, seed: int = 0) -> Model:
    """Fit on all of `examples`; settings left open come from cross-validation inside them."""
    bench = Workbench(examples, resolve_config(settings), seed)
    return assemble(bench, choose_and_fit(bench, bench.config, settings, np.arange(len(examples))))


def choose_and_fit(
    bench: Workbench,
    config: Config,
    pinned: Collection[str],
    rows: np.ndarray,
    valid: np.ndarray | None = None,
) -> Outcome:
    """Fit on `rows`, choosing the settings not `pinned` on `valid`, or else on folds of `rows`."""
    examples, reads_text = bench.examples, classifier_type(config.classifier).reads_text
    config = _for_length(bench, config, pinned, rows)
    calibration = Calibration.none(len(examples.classes))
    if valid is not None and len(valid):
        folds, chosen_on = [Fold(rows, valid)], f"{len(valid):,} validation rows"
    else:
        folds = _inner_folds(bench, config, rows)[: 1 if reads_text else None]
        chosen_on = f"{len(folds)} of {FOLDS} cross-validation folds inside the training rows"
    if not folds or not (config.tune or config.calibrate or reads_text):
        return Outcome(bench.fit(config, rows), calibration, rows, "", [])
    trials: list[dict[str, Any]] = []
    if reads_text:  # Too slow to fit twice: the held-out rows stay out.
        rows, held_out = folds[0]
        fitted = bench.fit(config, rows, held_out)
        scores = bench.scores(fitted, held_out)
    else:
        config, scores, trials = tune(bench, config, pinned, folds)
        fitted = bench.fit(config, rows)
    if config.calibrate:
        truth = examples.targets[held_out_rows(folds)]
        calibration = fit_calibration(scores, truth, examples.multilabel)
    return Outcome(fitted, calibration, rows, chosen_on, trials)


def assemble(bench: Workbench, outcome: Outcome) -> Model:
    config, vocabulary, _, classifier = outcome.fitted
    language = Language(config, bench.language.lists, bench.language.alphabet)
    extractor = Extractor(language, vocabulary, bench.embedder) if vocabulary else None
    info = {
        "fitted_rows": len(outcome.rows),
        "class_sizes": bench.examples.targets[outcome.rows].sum(0).tolist(),
        "chosen_on": outcome.chosen_on,
        "tuning": outcome.trials,
        "seed": bench.seed,
        "versions": {
            "textklas": textklas.__version__,
            **{name: version(name) for name in LIBRARIES},
        },
    }
    scorer = Scorer(language, extractor, classifier, _common_words(bench, outcome.rows))
    return Model(scorer, bench.examples.classes, outcome.calibration, info)


def _for_length(
    bench: Workbench, config: Config, pinned: Collection[str], rows: np.ndarray
) -> Config:
    if (
        np.median(np.diff(bench.scanned.found.offsets)[rows]) < _LONG_TEXT_TOKENS
        or not config.word_ngrams
    ):
        return config
    defaults = classifier_type(config.classifier).long_text_defaults
    return replace(config, **{key: value for key, value in defaults.items() if key not in pinned})


def _inner_folds(bench: Workbench, config: Config, rows: np.ndarray) -> list[Fold]:
    """Return as few folds as hold out enough rows."""
    if len(rows) < _FEWEST_ROWS:
        return []
    enough = _ENOUGH_HELD_OUT * (4 if bench.examples.multilabel else 1 if config.tune else 0.5)
    return bench.folds(rows, FOLDS)[: int(np.ceil(enough * FOLDS / len(rows)))]


def _common_words(bench: Workbench, rows: np.ndarray) -> str:
    """Return the words that several training texts have, for a loaded model to start from."""
    from scipy import sparse

    words, (items, offsets) = unpack(spellings(bench.scanned.lexicon.words)), bench.scanned.found
    present = sparse.csr_array(
        (np.ones(len(items), bool), items, offsets), (len(offsets) - 1, len(words))
    )
    present = present[rows].tocsc()
    present.sum_duplicates()
    texts = np.diff(present.indptr)
    ignored = bench.scanned.lexicon.words.facts[: len(words), FLAGS] & IGNORED != 0
    least = max(_COMMON_TEXTS, bench.config.min_df)
    # Numbers may be someone's telephone or account, so they stay out.
    common = [
        (-texts[at], words[at])
        for at in np.flatnonzero((texts >= least) & ~ignored)
        if words[at].isalpha()
    ]
    return " ".join(word for _, word in sorted(common)[:_COMMON_WORDS])
