"""Labels that are probably wrong."""

from typing import Any

import numpy as np

from textklas.config import Settings
from textklas.data.examples import Examples
from textklas.labels import LABEL_SEPARATOR
from textklas.training.compare import checked_folds
from textklas.training.fitting import open_workbench
from textklas.training.trial import Trial

_FOLDS = 10
_ROWS_A_FOLD = 5


def find_suspects(examples: Examples, settings: Settings, seed: int = 0) -> list[dict[str, Any]]:
    """Return the rows that a model fitted without them labels otherwise, most doubtful first.

    `doubt` is one minus the probability of the given label (of the worst one, if multi-label).
    """
    bench = open_workbench(examples, settings, seed)
    count = int(np.clip(len(examples) // _ROWS_A_FOLD // len(examples.classes), 2, _FOLDS))
    trial = Trial(bench, bench.config, checked_folds(bench, np.arange(len(examples)), count))
    scores = trial.scores(bench.config)[np.argsort(trial.rows)]
    truth, task = examples.targets, examples.task
    logits = task.calibrate(scores, truth).apply(scores)
    predicted, doubt = task.decide(logits), np.abs(truth - task.probabilities(logits)).max(1)
    names = np.array(list(map(str, examples.classes)))
    return [
        {
            "row": int(row),
            "text": examples.texts[row],
            "label": LABEL_SEPARATOR.join(names[truth[row]]),
            "suggested": LABEL_SEPARATOR.join(names[predicted[row]]),
            "doubt": float(doubt[row]),
        }
        for row in np.argsort(-doubt, kind="stable")
        if (truth[row] != predicted[row]).any()
    ]
