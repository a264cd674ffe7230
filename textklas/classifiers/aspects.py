"""A label a column as one model, in which a verdict is tied to the aspect near it.

`linear` learns whether a text speaks of each column, and so which words do: the column's cues. One
more `linear`, shared by all columns, gives the verdict of the words near the cues. So what "kotor"
means is learned once, and it does not count against a far aspect.
"""

from dataclasses import replace
from typing import ClassVar, NamedTuple

import msgspec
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
# Verdicts are much alike in any field, so they lean less on the rows and more on the knowledge.
_VERDICT_COST, _VERDICT_KNOWLEDGE = 0.3, 1.5


class _Cues(NamedTuple):
    """How cues are read. A model saves these, so that it keeps its answers if they change."""

    fading: float = 0.97  # How much of a cue passes a plain word.
    local: float = 0.4  # How much being spoken of is judged near the cues, not by the whole text.


_CUES = _Cues()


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
        self._cues = _Cues(*checked(parts["cues"], np.floating, 2).clip(0, 1))

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        from scipy import sparse

        task, texts, targets = _suited(problem.task), problem.inputs, problem.targets
        # "tidak ada wifi" still speaks of the wifi, so being spoken of ignores negation.
        plain, (labels, which) = texts.without_negation(), task.labels
        matrices, plain_matrices = texts.matrices(), plain.matrices()
        features = sum(matrix.shape[1] for matrix in matrices.values())
        whole, near = (np.zeros((features + 1, len(each)), np.float16) for each in (which, labels))
        for _, own, _ in task.columns.values():
            whole[:, own] = _fit(replace(problem, blocks=matrices, targets=targets[:, own]), config)
        cells, flags, weights = [], [], []
        for silent, spoken in task.silences:
            sides = np.column_stack([targets[:, silent], ~targets[:, silent]])
            mentions = replace(problem, blocks=plain_matrices, targets=sides)
            whole[:, silent] = _fit(mentions, config)[:, 0]
            cues = -plain.weighed(whole[:, [silent]].astype(np.float32)).shares([0])[:, 0]
            rows = np.flatnonzero(targets[:, spoken].any(1))
            cells.append(texts.matrices(texts.nearness(cues, _CUES.fading), rows))
            flags.append(targets[rows][:, spoken] @ np.eye(len(labels), dtype=bool)[which[spoken]])
            weights.append(problem.weights[rows])
        if cells and (used := np.vstack(flags).any(0)).sum() > 1:
            stack = {"ngrams": sparse.vstack, "knowledge": np.vstack}
            blocks = {name: stack[name]([cell[name] for cell in cells]) for name in matrices}
            verdicts = replace(problem, blocks=blocks, targets=np.vstack(flags)[:, used])
            known = min(_VERDICT_KNOWLEDGE * config.knowledge_weight, 1)
            config = msgspec.structs.replace(
                config, C=_VERDICT_COST * config.C, knowledge_weight=known
            )
            near[-1] = -1  # What a label scores where it does not hold.
            near[:, used] = _fit(replace(verdicts, weights=np.concatenate(weights)), config)
        return {"whole": whole, "near": near, "cues": np.array(_CUES)}

    def scores(self, inputs: Passages) -> np.ndarray:
        (fading, local), silences, classes = self._cues, self._task.silences, self._whole.shape[1]
        said = inputs.weighed(np.hstack([self._whole, self._near]))
        plain = inputs.without_negation().weighed(self._whole[:, [own for own, _ in silences]])
        scores = said.scores(np.arange(classes))
        for at, (silent, spoken) in enumerate(silences):
            nearness = inputs.nearness(-plain.shares([at])[:, 0], fading)
            unspoken = (1 - local) * plain.scores([at]) + local * plain.scores([at], nearness)
            near = said.scores(classes + self._task.labels[1][spoken], nearness)
            verdicts = _NEAR_SHARE * near + (1 - _NEAR_SHARE) * scores[:, spoken]
            scores[:, spoken] = verdicts - verdicts.max(1, keepdims=True) + _HEAD_START - unspoken
            scores[:, [silent]] = unspoken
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


def _fit(problem: Problem, config: Config) -> np.ndarray:
    """Return the weights of `linear` for one label a row, with the bias under them."""
    problem, split = replace(problem, task=_Tempered()), problem.blocks["ngrams"].shape[1]
    widths = {"ngrams": slice(0, split)}
    if "knowledge" in problem.blocks:
        widths["knowledge"] = slice(split, split + problem.blocks["knowledge"].shape[1])
    layout = Layout(widths, problem.targets.shape[1], problem.task)
    fitted = Linear(config, Linear.learn(problem, config), layout)
    return np.vstack([fitted.weights, fitted.bias])
