"""A short search over settings, one at a time, on rows that the fits do not see."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from textklas.classifiers import classifier_type
from textklas.config import Config
from textklas.metrics import decide, macro_f1
from textklas.progress import progress
from textklas.training.calibrating import fit_thresholds
from textklas.training.splits import Fold
from textklas.training.workbench import Workbench, held_out_rows

# These have no default worth defending, so their best value is taken however small its lead.
_FREELY_CHOSEN = ("k", "alpha", "pruning")


class Tuned(NamedTuple):
    """The chosen config, its scores for the held-out rows, and a record of every trial."""

    config: Config
    scores: np.ndarray
    trials: list[dict[str, Any]]


def tune(bench: Workbench, config: Config, pinned: Collection[str], folds: Sequence[Fold]) -> Tuned:
    search = classifier_type(config.classifier).search if config.tune else {}
    search = {key: values for key, values in search.items() if key not in pinned}
    if not config.word_ngrams:
        search = {key: values for key, values in search.items() if key in ("k", "C", "votes")}
    truth, multilabel = bench.examples.targets[held_out_rows(folds)], bench.examples.multilabel
    best, trials = bench.held_out_scores(config, folds), []
    with progress("Tuning", sum(map(len, search.values()))) as advance:
        for key, values in search.items():
            current = getattr(config, key)
            tried = {current: best}
            for value in values:
                if value not in tried:
                    tried[value] = bench.held_out_scores(replace(config, **{key: value}), folds)
                advance(1)
            decided = {value: _decide(scores, truth, multilabel) for value, scores in tried.items()}
            f1 = {value: macro_f1(truth, predicted) for value, predicted in decided.items()}
            chosen = max(f1, key=f1.__getitem__)
            # One standard error of a paired difference in accuracy.
            noise = np.sqrt((decided[chosen] != decided[current]).sum() / 2) / max(truth.sum(), 1)
            if key not in _FREELY_CHOSEN and f1[chosen] - f1[current] < noise:
                chosen = current
            config, best = replace(config, **{key: chosen}), tried[chosen]
            trials += [
                {"setting": key, "value": value, "macro_f1": f1[value], "chosen": value == chosen}
                for value in sorted(f1)
            ]
    return Tuned(config, best, trials)


def _decide(scores: np.ndarray, truth: np.ndarray, multilabel: bool) -> np.ndarray:
    return decide(scores - fit_thresholds(scores, truth) if multilabel else scores, multilabel)
