"""Classifiers and preprocessing steps side by side, on the same folds."""

import time
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from textklas.classifiers import resolve_config
from textklas.classifiers.settings import idle_settings
from textklas.config import Config, Settings
from textklas.data.examples import Examples
from textklas.errors import ConfigError, DataError
from textklas.metrics import accuracy, macro_f1
from textklas.progress import progress
from textklas.training.evaluation import confusion, majority
from textklas.training.fitting import choose_and_fit, usual_settings
from textklas.training.grid import Candidate, Grid, candidates
from textklas.training.splits import Fold, parse_split
from textklas.training.workbench import Workbench

CLASSICAL = ("linear", "nb", "knn", "svm", "logreg", "tree")
BASELINE = "majority"

# Each step, and the settings that switch it off.
STEPS: dict[str, Settings] = {
    "cleaning": {
        "remove_links": False,
        "remove_handles": False,
        "remove_rt": False,
        "hashtags": "keep",
    },
    "case folding": {"lowercase": False},
    "stretched letters": {"shorten_stretched": False, "merge_reduplication": False},
    "slang": {"slang": False},
    "negation": {"negation": False},
    "stopwords": {"stopwords": False},
    "stemming": {"stemmer": "none"},
    "punctuation": {"keep_punctuation": False},
    "concepts": {"concepts": False},
    "knowledge": {"knowledge": False},
    "character n-grams": {"char_ngrams": ()},
}


class FoldScore(NamedTuple):
    """`held_out_share` is the held-out rows for each fitted one.

    `confusion` is the fold's matrix, or None with several labels a text.
    """

    macro_f1: float
    accuracy: float
    seconds: float
    held_out_share: float
    confusion: list[list[int]] | None = None


def compare(
    examples: Examples,
    settings: Settings,
    *,
    classifiers: Sequence[str] = (),
    grid: Grid | None = None,
    folds: int = 5,
    splits: Sequence[str] = (),
    ablate: bool = False,
    seed: int = 0,
) -> list[dict[str, Any]]:
    """Return a row for each split, classifier, point of `grid` and step switched off, best first.

    A split ratio is repeated `folds` times, over different rows. Each fit is tuned inside its own
    training rows. `within_noise` compares a classifier with the best one, and a row without a
    step with the same classifier with it.
    """
    usual = [*CLASSICAL]
    # The classifier that `train` takes for these labels has no features to select or resample.
    if {settings.get(key, "none") for key in ("selection", "resampling")} == {"none"}:
        usual += filter(None, [usual_settings(examples).get("classifier")])
    tried = candidates(settings, classifiers or (() if grid else usual), grid or {})
    configs = [resolve_config(each.settings) for each in tried]
    variants = [(at, "") for at in range(len(tried))]
    variants += [
        (at, step) for at, _ in variants for step in STEPS if ablate and _is_on(configs[at], step)
    ]
    bench = Workbench(examples, configs[0], seed)
    everything = np.arange(len(examples))
    designs = {split: _rotations(bench, split, folds) for split in splits}
    designs = designs or {f"{folds} folds": checked_folds(bench, everything, folds)}
    results: dict[str, dict[tuple[int, str], list[FoldScore]]] = {design: {} for design in designs}
    with progress("Comparing", len(variants) * len(designs)) as advance:
        for at, step in variants:
            chosen = tried[at].settings | STEPS.get(step, {})
            config = resolve_config(chosen)
            for design, parts in designs.items():
                results[design][at, step] = [_score(bench, config, chosen, fold) for fold in parts]
                advance(1)
    for design, parts in designs.items():
        results[design][len(tried), ""] = [_baseline(examples, fold) for fold in parts]
    tried.append(Candidate({"classifier": BASELINE}, {}))
    return [row for design, scores in results.items() for row in _ranked(design, scores, tried)]


def cross_validate(
    bench: Workbench, config: Config, pinned: Collection[str], rows: np.ndarray, folds: int
) -> list[FoldScore]:
    return [_score(bench, config, pinned, fold) for fold in checked_folds(bench, rows, folds)]


def checked_folds(bench: Workbench, rows: np.ndarray, count: int) -> list[Fold]:
    if not 2 <= count <= 100:
        raise ConfigError(f"--folds must be from 2 to 100, not {count}.")
    if len(folds := bench.folds(rows, count)) < count:
        raise DataError(f"There are too few distinct texts for {count} folds. Give fewer --folds.")
    return folds


def summarise(scores: Sequence[FoldScore]) -> dict[str, Any]:
    f1, accuracy, seconds = np.array([score[:3] for score in scores]).T
    return {
        "macro_f1": float(f1.mean()),
        "macro_f1_sd": float(f1.std(ddof=1)),
        "accuracy": float(accuracy.mean()),
        "accuracy_sd": float(accuracy.std(ddof=1)),
        "seconds": float(np.median(seconds)),  # The first fit also pays for imports.
        "folds": f1.tolist(),
        "fold_accuracies": accuracy.tolist(),
        "fold_confusions": [score.confusion for score in scores],
    }


def within_noise(first: Sequence[FoldScore], second: Sequence[FoldScore]) -> bool:
    """A paired t-test at 5%, corrected for shared training rows (Nadeau and Bengio, 2003)."""
    from scipy.special import stdtrit

    gaps = np.array([a.macro_f1 - b.macro_f1 for a, b in zip(first, second, strict=True)])
    variance = gaps.var(ddof=1) * (1 / len(gaps) + first[0].held_out_share)
    return bool(abs(gaps.mean()) <= stdtrit(len(gaps) - 1, 0.975) * np.sqrt(variance))


def _is_on(config: Config, step: str) -> bool:
    idle = idle_settings(config)
    return any(getattr(config, key) != off and key not in idle for key, off in STEPS[step].items())


def _rotations(bench: Workbench, split: str, count: int) -> list[Fold]:
    """Slide the test share along the rows. A validation share joins the training rows."""
    if not (test := parse_split(split)[2]):
        raise ConfigError(f"The split {split} leaves no test rows to compare on.")
    rows = np.arange(len(bench.examples))
    checked_folds(bench, rows, count)
    places = bench.places(rows)
    masks = [(places + turn / count) % 1 >= 1 - test for turn in range(count)]
    if not all(mask.any() and not mask.all() for mask in masks):
        raise DataError(f"There are too few distinct texts to split {split}.")
    return [Fold(rows[~mask], rows[mask]) for mask in masks]


def _score(bench: Workbench, config: Config, pinned: Collection[str], fold: Fold) -> FoldScore:
    started = time.perf_counter()
    outcome = choose_and_fit(bench, config, pinned, fold.fitted)
    logits = outcome.calibration.apply(outcome.fitted.scores(fold.held_out))
    predicted = bench.examples.task.decide(logits)
    return _measured(bench.examples, fold, predicted, time.perf_counter() - started)


def _baseline(examples: Examples, fold: Fold) -> FoldScore:
    flags = majority(examples.targets[fold.fitted].sum(0), len(fold.fitted), examples.task)
    return _measured(examples, fold, np.tile(flags, (len(fold.held_out), 1)), 0)


def _measured(examples: Examples, fold: Fold, predicted: np.ndarray, seconds: float) -> FoldScore:
    truth, predicted = map(examples.task.cells, (examples.targets[fold.held_out], predicted))
    share = len(fold.held_out) / len(fold.fitted)
    matrix = confusion(truth, predicted) if examples.task.exclusive else None
    return FoldScore(macro_f1(truth, predicted), accuracy(truth, predicted), seconds, share, matrix)


def _ranked(
    design: str, scores: dict[tuple[int, str], list[FoldScore]], tried: list[Candidate]
) -> list[dict[str, Any]]:
    summaries = {variant: summarise(folds) for variant, folds in scores.items()}
    names = [each.settings["classifier"] for each in tried]
    order = sorted(summaries, key=lambda v: (-summaries[v[0], ""]["macro_f1"], names[v[0]], v))
    rows = []
    for at, step in order:
        reference = (at, "") if step else order[0]
        gap = summaries[at, step]["macro_f1"] - summaries[reference]["macro_f1"]
        noise = (
            None if (at, step) == reference else within_noise(scores[at, step], scores[reference])
        )
        row = {"split": design, "classifier": names[at], "grid": tried[at].point, "without": step}
        rows.append(row | summaries[at, step] | {"difference": gap, "within_noise": noise})
    return rows
