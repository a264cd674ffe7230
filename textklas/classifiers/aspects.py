"""A label a column as one model, in which a verdict is tied to the aspect near it.

`linear` learns each column from the whole text. That tells whether a text speaks of the column,
and which words do. One more `linear`, shared by all columns, gives the verdict of the words near
those, so what "kotor" means is learned once, and it does not count against a far aspect.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from textklas.classifiers.base import Classifier, Layout, Problem
from textklas.classifiers.linear import Linear
from textklas.config import Config, Settings
from textklas.errors import ConfigError
from textklas.features.passages import Passages
from textklas.parts import Parts, checked
from textklas.tasks import LabelColumns, OneLabel, Task

_NEAR_SHARE = 0.8  # Of a verdict. The rest is the column's own, from the whole text.
_MOST_WEIGHT = 4
_HEAD_START = 0.1  # For being spoken of, which few texts are.


class Aspects(Classifier):
    """The last row of `whole` (a column a class) and of `near` (one a label) is the bias."""

    blocks = ("passages", "knowledge")
    defaults: ClassVar[Settings] = {"knowledge": True, "knowledge_weight": 0.3, "C": 1.0}
    search: ClassVar = {"C": (0.3, 1.0)}

    def __init__(self, config: Config, parts: Parts, layout: Layout) -> None:
        super().__init__(config, parts, layout)
        self._task = _suited(layout.task)
        self._whole, self._near = (
            checked(parts[name], np.floating, layout.features + 1, width).astype(np.float32)
            for name, width in (("whole", layout.classes), ("near", len(self._task.labels[0])))
        )

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        from scipy import sparse

        task, texts, targets = _suited(problem.task), problem.inputs, problem.targets
        matrices, (labels, which) = texts.matrices(), task.labels
        features = sum(matrix.shape[1] for matrix in matrices.values())
        whole, near = (np.zeros((features + 1, len(each)), np.float16) for each in (which, labels))
        for _, own, _ in task.columns.values():
            whole[:, own] = _fit(replace(problem, blocks=matrices, targets=targets[:, own]), config)
        cells, flags, weights = [], [], []
        for spoken, nearness in _nearness(task, texts, whole.astype(np.float32)):
            rows = np.flatnonzero(targets[:, spoken].any(1))
            cells.append(texts.matrices(nearness, rows))
            flags.append(targets[rows][:, spoken] @ np.eye(len(labels), dtype=bool)[which[spoken]])
            weights.append(problem.weights[rows])
        if cells and (used := np.vstack(flags).any(0)).sum() > 1:
            stack = {"ngrams": sparse.vstack, "knowledge": np.vstack}
            blocks = {name: stack[name]([cell[name] for cell in cells]) for name in matrices}
            verdicts = replace(problem, blocks=blocks, targets=np.vstack(flags)[:, used])
            near[-1] = -1  # What a label scores where it does not hold.
            near[:, used] = _fit(replace(verdicts, weights=np.concatenate(weights)), config)
        return {"whole": whole, "near": near}

    def scores(self, inputs: Passages) -> np.ndarray:
        task = self._task
        scores = _scores(inputs.matrices(), self._whole)
        for spoken, nearness in _nearness(task, inputs, self._whole):
            near = _scores(inputs.matrices(nearness), self._near)[:, task.labels[1][spoken]]
            verdicts = _NEAR_SHARE * near + (1 - _NEAR_SHARE) * scores[:, spoken]
            scores[:, spoken] = verdicts - verdicts.max(1, keepdims=True)
        for _, own, _ in task.columns.values():
            if len(silent := own[task.is_silent[own]]):
                scores[:, own[own != silent]] += _HEAD_START - scores[:, silent]
        return scores


class _Tempered(OneLabel):
    """Weighed up to the size of the others, a very rare label would be seen everywhere."""

    def row_weights(self, flags: np.ndarray) -> np.ndarray:
        return np.minimum(super().row_weights(flags), _MOST_WEIGHT)


def _suited(task: Task) -> LabelColumns:
    if not isinstance(task, LabelColumns):
        raise ConfigError(
            "The aspects classifier learns a label a column. Give several label columns, or "
            "choose another classifier."
        )
    return task


def _nearness(
    task: LabelColumns, texts: Passages, whole: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each column that can be silent: its other classes, and each token's nearness to it."""
    silent = np.flatnonzero(task.is_silent)
    cues = dict(zip(silent, texts.shares(-whole[:-1, silent]).T, strict=True))
    return [
        (own[own != at], texts.nearness(cues[at]))
        for _, own, _ in task.columns.values()
        for at in own
        if at in cues and len(own) > 1
    ]


def _fit(problem: Problem, config: Config) -> np.ndarray:
    """Return the weights of `linear` for one label a row, with the bias under them."""
    problem, split = replace(problem, task=_Tempered()), problem.blocks["ngrams"].shape[1]
    widths = {"ngrams": slice(0, split)}
    if "knowledge" in problem.blocks:
        widths["knowledge"] = slice(split, split + problem.blocks["knowledge"].shape[1])
    layout = Layout(widths, problem.targets.shape[1], problem.task)
    fitted = Linear(config, Linear.learn(problem, config), layout)
    return np.vstack([fitted.weights, fitted.bias])


def _scores(matrices: Mapping[str, Any], weights: np.ndarray) -> np.ndarray:
    split = matrices["ngrams"].shape[1]
    scores = (matrices["ngrams"] @ weights[:split] + weights[-1]).astype(np.float64)
    if "knowledge" in matrices:  # Not a BLAS product, whose rounding depends on the batch.
        scores += np.einsum("ij,jk", matrices["knowledge"], weights[split:-1])
    return scores
