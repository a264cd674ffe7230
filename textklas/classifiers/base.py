"""What every classifier provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np

from textklas.config import Config, Settings

Parts: TypeAlias = dict[str, Any]

EMBEDDINGS_ALONE = {"word_ngrams": 0, "char_ngrams": (), "concepts": False}


@dataclass(frozen=True)
class Problem:
    """Rows to learn from. `targets` is boolean, of shape (rows, classes).

    `inputs` is a CSR matrix whose last `embedded` columns are embeddings, or the texts themselves
    for a classifier that `reads_text`. Such a one also gets `held_out` (texts, targets).
    """

    inputs: Any
    targets: np.ndarray
    multilabel: bool
    seed: int = 0
    embedded: int = 0
    held_out: tuple[list[str], np.ndarray] | None = None

    def row_weights(self, balance: bool) -> np.ndarray:
        """Return weights that give each class of a single-label problem the same total."""
        rows, classes = self.targets.shape
        if not balance:
            return np.ones(rows)
        return self.targets @ (rows / classes / np.maximum(self.targets.sum(0), 1))


class Classifier(ABC):
    """A fitted classifier is its `parts`: the plain arrays that a model file holds."""

    defaults: ClassVar[Settings] = {}
    embedding_defaults: ClassVar[Settings | None] = None
    long_text_defaults: ClassVar[Settings] = {}
    search: ClassVar[Mapping[str, tuple[Any, ...]]] = {}
    reads_text: ClassVar[bool] = False

    def __init__(self, config: Config, parts: Parts, multilabel: bool) -> None:
        self.config, self.parts, self.multilabel = config, parts, multilabel

    @classmethod
    @abstractmethod
    def learn(cls, problem: Problem, config: Config) -> Parts: ...

    @abstractmethod
    def scores(self, inputs: Any) -> np.ndarray:
        """Return (rows, classes): probabilities are their softmax, or sigmoid if multi-label."""

    def scores_from_shares(self, shares: np.ndarray) -> np.ndarray:
        # Calibration needs a finite price for a class that got no share and was right.
        floor = 0.02 if self.config.calibrate else 1e-12
        against = np.maximum(1 - shares, 0) + floor if self.multilabel else 1
        return np.log((shares + floor) / against)


class Hyperplanes(Classifier):
    """A classifier whose scores are `inputs @ weights + bias`, and so can fold into a table."""

    def __init__(self, config: Config, parts: Parts, multilabel: bool) -> None:
        super().__init__(config, parts, multilabel)
        self.weights, self.bias = self.hyperplanes()

    def hyperplanes(self) -> tuple[np.ndarray, np.ndarray]:
        return self.parts["weights"].astype(np.float32), self.parts["bias"].astype(np.float64)

    def scores(self, inputs: Any) -> np.ndarray:
        return inputs @ self.weights + self.bias


def stack_hyperplanes(planes: list[tuple[np.ndarray, float]], dtype: type = np.float32) -> Parts:
    weights, bias = zip(*planes, strict=True)
    return {"weights": np.column_stack(weights).astype(dtype), "bias": np.array(bias)}
