"""A small copy of a large job, on which settings are cheap to try."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from textklas.config import Config
from textklas.errors import DataError
from textklas.training.splits import Fold
from textklas.training.workbench import Workbench

_MANY_ROWS, _MANY_CELLS = 20_000, 300_000  # A cell is a row times a class.
_SAMPLED_ROWS, _SAMPLED_CLASSES = 4_000, 20


def is_large(bench: Workbench, folds: Sequence[Fold]) -> bool:
    rows = len(folds[0].fitted)
    return rows > _MANY_ROWS or rows * len(bench.examples.classes) > _MANY_CELLS


def sample_of(
    bench: Workbench, config: Config, folds: Sequence[Fold]
) -> tuple[Workbench, list[Fold]]:
    """Take evenly spaced rows of the largest classes. Each stays on its side of its fold."""
    examples = bench.examples
    sizes = examples.targets[folds[0].fitted].sum(0)
    largest = np.sort(np.argsort(-sizes, kind="stable")[: max(_SAMPLED_CLASSES, len(sizes) // 8)])
    targets, classes = examples.targets[:, largest], [examples.classes[at] for at in largest]

    def thinned(rows: np.ndarray) -> np.ndarray:
        rows = bench.in_order(rows[targets[rows].any(1)] if examples.task.exclusive else rows)
        if not len(rows):
            raise DataError("A fold has no rows of the largest classes.")
        spaced = np.arange(0, len(rows), len(rows) // _SAMPLED_ROWS + 1)
        return rows[np.union1d(spaced, targets[rows].argmax(0))]  # Even a rare class has a row.

    folds = [Fold(*map(thinned, fold)) for fold in folds]
    rows = np.unique(np.concatenate([side for fold in folds for side in fold]))
    sample = replace(examples, targets=targets, classes=classes).take(rows)
    return Workbench(sample, config, bench.seed), [Fold(*map(rows.searchsorted, f)) for f in folds]
