"""scikit-learn's SVM with an RBF or polynomial kernel."""

import threading
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from textklas import limits
from textklas.classifiers.base import Classifier, Layout, Problem, checked_rows, row_parts
from textklas.classifiers.stock import SupportVectors
from textklas.config import Config, Settings
from textklas.errors import DataError
from textklas.parts import Parts, checked

_ROWS_AT_ONCE = 256
_ONE_AT_A_TIME = threading.Lock()  # Each fit holds a number for every pair of rows.


class KernelMachine(Classifier):
    """An SVC for each class against the rest. It keeps their support vectors and `duals`."""

    blocks = SupportVectors.blocks
    defaults: ClassVar[Settings] = {"C": 1.0, "char_ngrams": ()}
    embedding_defaults: ClassVar[Settings] = SupportVectors.embedding_defaults
    search: ClassVar = {"C": (0.3, 1.0, 3.0, 10.0), "word_ngrams": (1, 2)}

    def __init__(self, config: Config, parts: Parts, layout: Layout) -> None:
        super().__init__(config, parts, layout)
        duals = checked(parts["duals"], np.float64, None, layout.classes)
        self.vectors = checked_rows(parts, len(duals), layout.features)
        self.bias = checked(parts["bias"], np.float64, layout.classes)
        self.gamma = checked(parts["gamma"], np.float64).item()
        self._duals = sparse.csr_array(duals.T)  # Sparse sums are the same in any batch.

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        from sklearn.svm import SVC

        rows, targets = problem.inputs.astype(np.float64), problem.targets
        if len(targets) > limits.KERNEL_ROWS:
            raise DataError(
                f"The {config.kernel} kernel holds at most {limits.KERNEL_ROWS:,} training rows, "
                f'and there are {len(targets):,}. Set kernel = "linear", or train on a sample.'
            )
        cells = np.prod(rows.shape, dtype=float)
        variance = (rows.data @ rows.data) / cells - (rows.data.sum() / cells) ** 2
        gamma = config.gamma or (1 / (rows.shape[1] * variance) if variance > 0 else 1.0)
        duals, bias = np.zeros(targets.shape), np.where(targets.all(0), 1.0, -1.0)
        with _ONE_AT_A_TIME:
            pairs = np.empty((len(targets), len(targets)))
            for some, values in _kernel(config, gamma, rows, rows):
                pairs[some] = values
            for label in np.flatnonzero(targets.any(0) & ~targets.all(0)):
                machine = SVC(C=config.C, kernel="precomputed")
                machine.fit(pairs, targets[:, label], problem.row_weights(config.balance))
                duals[machine.support_, label] = machine.dual_coef_[0]
                bias[label] = machine.intercept_[0]
        kept = np.flatnonzero(duals.any(1))
        numbers = {"duals": duals[kept], "bias": bias, "gamma": np.array(gamma)}
        return row_parts(problem.inputs[kept]) | numbers

    def scores(self, inputs: Any) -> np.ndarray:
        scores = np.empty((inputs.shape[0], len(self.bias)))
        for some, values in _kernel(self.config, self.gamma, inputs, self.vectors):
            scores[some] = (self._duals @ values.T).T + self.bias
        return scores


def _kernel(
    config: Config, gamma: float, rows: Any, vectors: Any
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield exp(-γ|x - v|²) or (γ x·v + coef0)^degree, for some of the rows at a time."""
    rows, vectors = rows.astype(np.float64), vectors.astype(np.float64)
    columns, lengths = vectors.T.tocsr(), [each.power(2).sum(1) for each in (rows, vectors)]
    for start in range(0, rows.shape[0], _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        products = (rows[some] @ columns).toarray()
        if config.kernel == "poly":
            yield some, (gamma * products + config.coef0) ** config.degree
        else:
            yield some, np.exp(gamma * (2 * products - lengths[0][some, None] - lengths[1]))
