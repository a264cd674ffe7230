"""A short search over settings, one at a time, on rows that the fits do not see."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from textklas.classifiers import classifier_type
from textklas.config import FITTING_SETTINGS, Config
from textklas.metrics import accuracy, macro_f1
from textklas.progress import progress
from textklas.tasks import Task
from textklas.training.splits import Fold
from textklas.training.workbench import Trial, Workbench, held_out_rows

# These have no default worth defending, so their best value is taken however small its lead.
_FREELY_CHOSEN = ("k", "alpha", "pruning")
_MOST_CELLS = 100_000


class Tuned(NamedTuple):
    """The chosen config, its scores for the held-out rows, and a record of every trial."""

    config: Config
    scores: np.ndarray
    trials: list[dict[str, Any]]


def tune(bench: Workbench, config: Config, pinned: Collection[str], folds: Sequence[Fold]) -> Tuned:
    """Try the values of each setting not `pinned`, keeping a change only if it is beyond noise."""
    kind, task = classifier_type(config), bench.examples.task
    # The weight of a block that is not there has nothing to weigh.
    idle = {f"{name}_weight" for name in kind.blocks if name not in bench.block_names(config)}
    search = {
        key: kind.search[key] for key in kind.search if config.tune and key not in {*pinned, *idle}
    }
    if not config.word_ngrams:
        search = {key: values for key, values in search.items() if key in FITTING_SETTINGS}
    truth, fits = bench.examples.targets[held_out_rows(folds)], Trial(bench, config, folds)
    best, trials = fits.scores, []
    with progress("Tuning", sum(map(len, search.values()))) as advance:
        for key, values in search.items():
            current = getattr(config, key)
            tried = {current: (fits, best)}
            for value in values:
                changed = replace(config, **{key: value})
                if value != current and key in kind.scoring_settings:
                    tried[value] = fits, fits.scores_under(changed)
                elif value != current:
                    tried[value] = (trial := Trial(bench, changed, folds)), trial.scores
                advance(1)
            decided = {v: task.decide(s - task.thresholds(s, truth)) for v, (_, s) in tried.items()}
            f1 = {
                value: macro_f1(task.cells(truth), task.cells(own))
                for value, own in decided.items()
            }
            if key.endswith("_weight"):
                scores = {value: scores for value, (_, scores) in tried.items()}
                chosen = _likeliest(scores, current, truth, task)
            else:
                chosen = max(f1, key=f1.__getitem__)
                # One standard error of a paired difference in accuracy.
                changes = (decided[chosen] != decided[current]).sum()
                noise = np.sqrt(changes / 2) / max(truth.sum(), 1)
                if key not in _FREELY_CHOSEN and f1[chosen] - f1[current] < noise:
                    chosen = current
            config, (fits, best) = replace(config, **{key: chosen}), tried[chosen]
            trials += [
                {"setting": key, "value": value, "macro_f1": f1[value], "chosen": value == chosen}
                | {"error": 1 - accuracy(truth, decided[value])}
                for value in sorted(f1)
            ]
    return Tuned(config, best, trials)


def _likeliest(
    scores: dict[float, np.ndarray], current: float, truth: np.ndarray, task: Task
) -> float:
    """Choose a block's weight by the Brier score, which is far steadier than F1 on few rows."""
    step, losses = truth.size // _MOST_CELLS + 1, {}
    for weight, each in scores.items():
        logits = task.calibrate(each[::step], truth[::step]).apply(each[::step])
        losses[weight] = np.square(task.probabilities(logits) - truth[::step]).sum(1)
    # The gain over the current weight, less one and a half standard errors.
    gains = {weight: losses[current] - loss for weight, loss in losses.items()}
    sure = {
        weight: gain.mean() - 1.5 * gain.std() / np.sqrt(len(gain))
        for weight, gain in gains.items()
    }
    return max(sure, key=sure.__getitem__)
