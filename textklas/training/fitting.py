"""Tuning, calibrating and fitting one model."""

from collections.abc import Collection
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

import textklas
from textklas.classifiers import classifier_type, require_block, resolve_config
from textklas.compiled.strings import unpack
from textklas.config import Config, Settings
from textklas.data.examples import Examples
from textklas.model.contents import Contents
from textklas.model.model import Model
from textklas.tasks.calibration import Calibration
from textklas.text.scanned import ScannedTexts
from textklas.text.words import FLAGS, IGNORED, spellings
from textklas.training.splits import Fold
from textklas.training.starting import inherited_settings, start_parts
from textklas.training.tuning import tune
from textklas.training.workbench import Fitted, Workbench, plain_blocks

FOLDS = 5
_FEWEST_ROWS = 30  # With fewer, tuning and calibration would only fit noise.
_COMMON_WORDS, _COMMON_TEXTS = 50_000, 3
LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "PySastrawi", "nltk")


class Outcome(NamedTuple):
    """A fitted classifier with its calibration, the rows it saw, and how it was chosen."""

    fitted: Fitted
    calibration: Calibration
    rows: np.ndarray
    chosen_on: str
    trials: list[dict[str, Any]]


def fit_model(
    examples: Examples, settings: Settings, seed: int = 0, start: Model | None = None
) -> Model:
    """Fit on all of `examples`; settings left open come from cross-validation inside them."""
    bench = open_workbench(examples, settings, seed, start)
    return assemble(bench, choose_and_fit(bench, bench.config, settings, np.arange(len(examples))))


def usual_settings(examples: Examples) -> Settings:
    """Return the defaults for this kind of label. They are made for texts alone."""
    return dict(examples.task.settings) if examples.cells is None else {}


def open_workbench(
    examples: Examples, settings: Settings, seed: int, start: Model | None = None
) -> Workbench:
    """With `start`, every fit begins from that model's scores, and by default reads as it does."""
    if start is None:
        return Workbench(examples, resolve_config(usual_settings(examples) | settings), seed)
    config = resolve_config(inherited_settings(start) | settings)
    require_block(config.classifier, "start")
    return Workbench(examples, config, seed, {"start": start_parts(start, examples)})


def choose_and_fit(
    bench: Workbench,
    config: Config,
    pinned: Collection[str],
    rows: np.ndarray,
    valid: np.ndarray | None = None,
) -> Outcome:
    """Fit on `rows`, choosing the settings not `pinned` on `valid`, or else on folds of `rows`."""
    examples, stops_early = bench.examples, classifier_type(config).stops_early
    config = _for_the_data(bench, config, pinned, rows)
    calibration = Calibration.none(len(examples.classes))
    if valid is not None and len(valid):
        folds, chosen_on = [Fold(rows, bench.in_order(valid))], f"{len(valid):,} validation rows"
    else:
        folds = _inner_folds(bench, config, rows)[: 1 if stops_early else None]
        chosen_on = f"{len(folds)} of {FOLDS} cross-validation folds inside the training rows"
    if not folds or not (config.tune or config.calibrate or stops_early):
        return Outcome(bench.fit(config, rows), calibration, rows, "", [])
    trials: list[dict[str, Any]] = []
    if stops_early:  # Too slow to fit twice: the held-out rows stay out.
        rows, held_out = folds[0]
        fitted = bench.fit(config, rows, held_out)
        scores, truth = fitted.scores(held_out), examples.targets[held_out]
    else:
        config, trial, trials = tune(bench, config, pinned, folds)
        scores, truth, (blocks, classifier) = trial.scores(config), trial.truth, trial.fits[0]
        is_whole = len(folds[0].fitted) == len(rows)  # As it is beside validation rows.
        fitted = Fitted(blocks, classifier.under(config)) if is_whole else bench.fit(config, rows)
    if config.calibrate:
        calibration = examples.task.calibrate(scores, truth)
    return Outcome(fitted, calibration, rows, chosen_on, trials)


def assemble(bench: Workbench, outcome: Outcome) -> Model:
    """Make a model of a fit, with only what its answers need."""
    blocks, classifier = outcome.fitted.classifier.reduced(plain_blocks(outcome.fitted.blocks))
    scanned = bench.scanned(classifier.config)
    info = {
        "fitted_rows": len(outcome.rows),
        "class_sizes": bench.examples.targets[outcome.rows].sum(0).tolist(),
        "blocks": [
            *blocks,
            *(n for b in blocks.values() for n in b.holds if getattr(classifier.config, n, True)),
        ],
        "chosen_on": outcome.chosen_on,
        "tuning": outcome.trials,
        "seed": bench.seed,
        "versions": library_versions(),
    }
    chain = scanned.chain.under_config(classifier.config)
    common = _common_words(scanned, outcome.rows, classifier.config.min_df)
    classes = bench.examples.classes
    return Model(Contents(chain, blocks, classifier, outcome.calibration, classes, common, info))


def library_versions() -> dict[str, str]:
    return {"textklas": textklas.__version__, **{name: version(name) for name in LIBRARIES}}


def _for_the_data(
    bench: Workbench, config: Config, pinned: Collection[str], rows: np.ndarray
) -> Config:
    examples, lengths = bench.examples, np.diff(bench.scanned(config).found.offsets)[rows]
    tokens = float(np.median(lengths)) if config.word_ngrams else 0
    kind = classifier_type(config)
    defaults = kind.defaults_for(len(rows), len(examples.classes), tokens, examples.task)
    return replace(config, **{key: value for key, value in defaults.items() if key not in pinned})


def _inner_folds(bench: Workbench, config: Config, rows: np.ndarray) -> list[Fold]:
    """Return as few folds as hold out enough rows."""
    if len(rows) < _FEWEST_ROWS:
        return []
    enough = bench.examples.task.enough_held_out * (1 if config.tune else 0.5)
    return bench.folds(rows, FOLDS)[: int(np.ceil(enough * FOLDS / len(rows)))]


def _common_words(scanned: ScannedTexts, rows: np.ndarray, min_df: int) -> str:
    """Return the words that several training texts have, for a loaded model to start from."""
    from scipy import sparse

    words, (items, offsets) = unpack(spellings(scanned.lexicon.words)), scanned.found
    has = sparse.csr_array(
        (np.ones(len(items), bool), items, offsets), (len(offsets) - 1, len(words))
    )
    has = has[rows].tocsc()
    has.sum_duplicates()
    texts = np.diff(has.indptr)
    ignored = scanned.lexicon.words.facts[: len(words), FLAGS] & IGNORED != 0
    least = max(_COMMON_TEXTS, min_df)
    # Numbers may be someone's telephone or account, so they stay out.
    common = [
        (-texts[at], words[at])
        for at in np.flatnonzero((texts >= least) & ~ignored)
        if words[at].isalpha()
    ]
    return " ".join(word for _, word in sorted(common)[:_COMMON_WORDS])
