"""One config, fitted to each of some folds and scored on the rows that they hold out."""

from collections.abc import Callable, Sequence

import numpy as np

from textklas.compiled.threads import in_parallel
from textklas.config import Config
from textklas.training.splits import Fold
from textklas.training.workbench import Fitted, Workbench


class Trial:
    """`rows` are each fold's held-out rows in turn, and `truth` their labels."""

    def __init__(self, bench: Workbench, config: Config, folds: Sequence[Fold]) -> None:
        def fit(fold: Fold) -> tuple[Fitted, Callable[[Config], np.ndarray]]:
            fitted = bench.fit(config, fold.fitted)
            return fitted, fitted.classifier.rescorer(fitted.matrices(fold.held_out))

        self.bench, self.folds = bench, folds
        self.fits, self._rescorers = zip(*in_parallel(fit, folds), strict=True)
        self.rows = np.concatenate([fold.held_out for fold in folds])
        self.truth = bench.examples.targets[self.rows]

    def scores(self, config: Config) -> np.ndarray:
        """Score `rows`. Only the classifier's scoring settings may have changed since the fits."""
        return np.vstack(in_parallel(lambda rescorer: rescorer(config), self._rescorers))
