"""A short search over settings, one at a time, on rows that the fits do not see."""

from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from textklas.classifiers import classifier_type
from textklas.compiled.threads import in_parallel, thread_count
from textklas.config import FITTING_SETTINGS, Config
from textklas.errors import DataError
from textklas.metrics import accuracy, macro_f1
from textklas.progress import progress
from textklas.tasks import Task
from textklas.training.samples import is_large, sample_of
from textklas.training.splits import Fold
from textklas.training.trial import Trial
from textklas.training.workbench import Workbench

# These have no default worth defending, so their best value is taken however small its lead.
_FREELY_CHOSEN = ("k", "alpha", "pruning")
_MOST_CELLS = 100_000

Search = Mapping[str, Sequence[Any]]
Records = list[dict[str, Any]]


class Tuned(NamedTuple):
    """The chosen config, its fits, and a record of every value that was tried."""

    config: Config
    trial: Trial
    records: Records


def tune(bench: Workbench, config: Config, pinned: Collection[str], folds: Sequence[Fold]) -> Tuned:
    """Try the values of each setting not `pinned`, keeping a change only if it is beyond noise."""
    search = _open_settings(bench, config, pinned)
    with progress("Tuning", 1 + len(search)) as advance:
        with ThreadPoolExecutor(1) as beside:  # Much of a large fit leaves a core free.
            screening = beside.submit(_screened, bench, config, search, folds)
            wait([screening] if thread_count() == 1 else [])
            tuned = Tuned(config, Trial(bench, config, folds), [])
        search, settled = screening.result()
        advance(1 + len({record["setting"] for record in settled}))
        for key, values in search.items():
            tuned = _choose(tuned, key, values)
            advance(1)
    return tuned._replace(records=tuned.records + settled)


def _open_settings(bench: Workbench, config: Config, pinned: Collection[str]) -> Search:
    kind = classifier_type(config)
    # The weight of a block that is not there has nothing to weigh.
    idle = {f"{name}_weight" for name in kind.blocks if name not in bench.block_names(config)}
    return {
        key: values
        for key, values in kind.search.items()
        if config.tune
        and key not in {*pinned, *idle}
        and (config.word_ngrams or key in FITTING_SETTINGS)
    }


def _choose(best: Tuned, key: str, values: Sequence[Any]) -> Tuned:
    """Try the `values` of one setting against the `best` so far."""
    bench, folds, truth = best.trial.bench, best.trial.folds, best.trial.truth
    task = bench.examples.task
    current, trials, scores = getattr(best.config, key), {}, {}
    for value in dict.fromkeys([current, *values]):
        changed = replace(best.config, **{key: value})
        is_fitted = value == current or key in classifier_type(changed).scoring_settings
        trials[value] = best.trial if is_fitted else Trial(bench, changed, folds)
        scores[value] = trials[value].scores(changed)
    decided = {v: task.decide(s - task.thresholds(s, truth)) for v, s in scores.items()}
    f1 = {v: macro_f1(task.cells(truth), task.cells(own)) for v, own in decided.items()}
    if key.endswith("_weight"):
        chosen = _likeliest(scores, current, truth, task)
    else:
        chosen = max(f1, key=f1.__getitem__)
        # One standard error of a paired difference in accuracy.
        changes = (decided[chosen] != decided[current]).sum()
        noise = np.sqrt(changes / 2) / max(truth.sum(), 1)
        if key not in _FREELY_CHOSEN and f1[chosen] - f1[current] < noise:
            chosen = current
    records = [
        {"setting": key, "value": value, "macro_f1": f1[value], "chosen": value == chosen}
        | {"error": 1 - accuracy(truth, decided[value])}
        for value in sorted(f1)
    ]
    return Tuned(replace(best.config, **{key: chosen}), trials[chosen], best.records + records)


def _screened(
    bench: Workbench, config: Config, search: Search, folds: Sequence[Fold]
) -> tuple[Search, Records]:
    """Return what is worth trying on all rows, and the records of what a sample has settled.

    A sample may favour other values than all rows would, so it only proposes a change.
    """
    kind = classifier_type(config)
    costly = search.keys() - kind.scoring_settings
    if not (kind.screens_on_sample and costly and is_large(bench, folds)):
        return search, []
    try:
        bench.study_ahead(config)
        small, folds = sample_of(bench, config, folds)
        tuned = Tuned(config, Trial(small, config, folds), [])
        for key, values in search.items():
            tuned = _choose(tuned, key, values)
    except DataError:  # So few rows may leave no feature.
        return search, []
    settled = {key for key in costly if getattr(tuned.config, key) == getattr(config, key)}
    left = {
        key: [getattr(tuned.config, key)] if key in costly else values
        for key, values in search.items()
        if key not in settled
    }
    records = [each | {"on_sample": True} for each in tuned.records if each["setting"] in settled]
    return left, records


def _likeliest(
    scores: dict[float, np.ndarray], current: float, truth: np.ndarray, task: Task
) -> float:
    """Choose a block's weight by the Brier score, which is far steadier than F1 on few rows."""
    step = truth.size // _MOST_CELLS + 1

    def loss(each: np.ndarray) -> np.ndarray:
        logits = task.calibrate(each[::step], truth[::step]).apply(each[::step])
        return np.square(task.probabilities(logits) - truth[::step]).sum(1)

    losses = dict(zip(scores, in_parallel(loss, list(scores.values())), strict=True))
    # The gain over the current weight, less one and a half standard errors.
    gains = {weight: losses[current] - own for weight, own in losses.items()}
    sure = {
        weight: gain.mean() - 1.5 * gain.std() / np.sqrt(len(gain))
        for weight, gain in gains.items()
    }
    return max(sure, key=sure.__getitem__)
