"""Scores of predictions against the truth, as plain data."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from textklas.data.examples import Examples
from textklas.errors import DataError
from textklas.metrics import (
    accuracy,
    auc,
    distinct_rows,
    kappa,
    macro_f1,
    mean_f1,
    ratio,
    roc_curve,
)
from textklas.model.model import Model
from textklas.tasks import LabelColumns, OneLabel, Task
from textklas.tasks.base import LabelColumn

_RESAMPLES = 1_000
_BINS = 10


@dataclass(frozen=True)
class Evaluation:
    """Rows with their predicted flags and probabilities, each (rows, classes).

    `baseline` holds the flags that the majority-class baseline gives every row.
    """

    examples: Examples
    predicted: np.ndarray
    probabilities: np.ndarray
    baseline: np.ndarray

    @cached_property
    def cells(self) -> "Evaluation":
        """With a label a column, all cells as rows of one label. Otherwise, this evaluation."""
        task, texts = self.examples.task, self.examples.texts
        if not isinstance(task, LabelColumns):
            return self
        named = [f"[{column}] {text}" for column in task.columns for text in texts]
        cells = Examples(
            named, task.cells(self.examples.targets), task.labels[0].tolist(), OneLabel()
        )
        baseline = np.broadcast_to(self.baseline, self.predicted.shape)
        return Evaluation(cells, *map(task.cells, (self.predicted, self.probabilities, baseline)))

    @cached_property
    def scores(self) -> dict[str, Any]:
        """Everything as fractions, ready for JSON. Intervals are 95% bootstrap intervals.

        With a label a column they are over all cells, and `columns` has each column's.
        """
        if columns := self.examples.task.columns:
            each = {name: self._of_column(column).scores for name, column in columns.items()}
            return self.cells.scores | {"rows": len(self.examples), "columns": each}
        return self._scores()

    def _of_column(self, column: LabelColumn) -> "Evaluation":
        task, own, labels = column
        examples = Examples(
            self.examples.texts, self.examples.targets[:, own], labels.tolist(), task
        )
        arrays = self.predicted, self.probabilities, self.baseline
        return Evaluation(examples, *(array[..., own] for array in arrays))

    def _scores(self) -> dict[str, Any]:
        truth, predicted, classes = self.examples.targets, self.predicted, self.examples.classes
        hits, actual, claimed = (truth & predicted).sum(0), truth.sum(0), predicted.sum(0)
        each = _rates(hits, actual, claimed, len(truth))
        occurring = actual + claimed > 0
        means = {
            "macro": {
                name: ratio(values @ occurring, occurring.sum()) for name, values in each.items()
            },
            "micro": _rates(hits.sum(), actual.sum(), claimed.sum(), truth.size),
            "weighted": {
                name: ratio(values @ actual, actual.sum()) for name, values in each.items()
            },
        }
        intervals, class_intervals = _bootstrap(truth, predicted)
        aucs = [auc(*roc_curve(*each)) for each in zip(truth.T, self.probabilities.T, strict=True)]
        areas = [area for area in aucs if area is not None]
        baseline = np.broadcast_to(self.baseline, truth.shape)
        gaps = [abs(b["accuracy"] - b["confidence"]) for b in self.reliability]
        return {
            "rows": len(truth),
            "accuracy": accuracy(truth, predicted),
            **{
                f"{mean}_{name}": float(value)
                for mean in means
                for name, value in means[mean].items()
            },
            "kappa": kappa(truth, predicted, self.examples.task.exclusive),
            "macro_auc": float(np.mean(areas)) if areas else None,
            "intervals": intervals,
            "calibration_error": float(
                np.average(gaps, weights=[b["rows"] for b in self.reliability])
            ),
            "baseline": {
                "accuracy": accuracy(truth, baseline),
                "macro_f1": macro_f1(truth, baseline),
            },
            "classes": {
                str(label): {name: float(values[at]) for name, values in each.items()}
                | {"support": int(actual[at]), "f1_interval": class_intervals[at], "auc": aucs[at]}
                for at, label in enumerate(classes)
            },
            "confusion": confusion(truth, predicted) if self.examples.task.exclusive else None,
        }

    @cached_property
    def reliability(self) -> list[dict[str, float]]:
        """Rows, mean confidence and accuracy in each tenth of the confidence range that has rows.

        Each label of a multi-label row counts as a decision of its own.
        """
        task, truth = self.examples.task, self.examples.targets
        confidence = task.sureness(self.probabilities).ravel()
        right = task.rightness(truth, self.predicted).ravel()
        bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
        return [
            {
                "rows": int(inside.sum()),
                "confidence": float(np.sort(confidence[inside]).mean()),  # Whatever the row order.
                "accuracy": float(right[inside].mean()),
            }
            for inside in (bins == at for at in np.unique(bins))
        ]


def evaluate(model: Model, examples: Examples) -> Evaluation:
    """Score `model`. A label that it does not know counts as a class that it always misses."""
    classes = model.classes_.tolist()
    if not len(examples):
        raise DataError("There are no labelled texts to score.")
    if (columns := model.task.columns).keys() != examples.task.columns.keys():
        wanted = f"a label in each of {_listed(list(columns))}" if columns else model.task.name
        given = f"the columns {_listed(list(examples.task.columns))}"
        raise DataError(
            f"The model gives {wanted}, but these rows have "
            f"{given if examples.task.columns else examples.task.name}. Give the labels that it "
            "was trained on, with --label-column."
        )
    if not set(classes) & set(examples.classes):
        raise DataError(
            f"The model's classes are {_listed(classes)}, but the labels are "
            f'{_listed(examples.classes)}. Match them with --label-map "{examples.classes[0]}=...".'
        )
    if model.task.exclusive and not examples.task.exclusive:
        raise DataError("The model gives one label a text, but these texts have several.")
    logits, known = model.decision_function(examples.inputs()), examples.with_classes(classes)
    sizes = np.array(model.info["class_sizes"])
    baseline = majority(sizes, model.info["fitted_rows"], model.task)
    answers = (
        model.task.decide(logits),
        model.task.probabilities(logits),
        baseline[None],
    )
    predicted, chances, baseline = (
        np.pad(array, ((0, 0), (0, len(known.classes) - len(classes)))) for array in answers
    )
    known = Examples(known.texts, known.targets, known.classes, model.task, cells=known.cells)
    return Evaluation(known, predicted, chances, baseline[0])


def majority(sizes: np.ndarray, rows: int, task: Task) -> np.ndarray:
    """Return the flags of the commonest class, or of the labels that most rows have."""
    return task.decide(sizes[None] - rows / 2)[0]


def _rates(
    hits: np.ndarray, actual: np.ndarray, claimed: np.ndarray, rows: int
) -> dict[str, np.ndarray]:
    return {
        "precision": ratio(hits, claimed),
        "recall": ratio(hits, actual),
        "specificity": ratio(rows - actual - claimed + hits, rows - actual),
        "f1": ratio(2 * hits, actual + claimed),
    }


def confusion(truth: np.ndarray, predicted: np.ndarray) -> list[list[int]]:
    """Rows are true classes and columns predicted ones."""
    classes = truth.shape[1]
    cells = np.bincount(truth.argmax(1) * classes + predicted.argmax(1), minlength=classes**2)
    return cells.reshape(classes, classes).tolist()


def _bootstrap(truth: np.ndarray, predicted: np.ndarray) -> tuple[dict[str, Any], list[Any]]:
    """Resample the distinct outcomes rather than the rows: the same thing, at any size."""
    first, which = distinct_rows(np.hstack([truth, predicted]))
    shares = np.bincount(which) / len(truth)
    drawn = np.random.default_rng(0).multinomial(len(truth), shares, _RESAMPLES).astype(np.float32)
    true, claimed = truth[first], predicted[first]
    tallies = drawn @ (true & claimed), drawn @ true, drawn @ claimed
    # A resample often misses a small class's few hits, so its macro-F1 is low. That is taken off.
    means = mean_f1(*tallies)
    means += macro_f1(truth, predicted) - means.mean()
    samples = {
        "accuracy": drawn @ (true == claimed).all(1) / len(truth),
        "macro_f1": means.clip(0, 1),
        "classes": ratio(2 * tallies[0], tallies[1] + tallies[2]),
    }
    intervals = {
        name: np.percentile(values, [2.5, 97.5], axis=0).T.tolist()
        for name, values in samples.items()
    }
    return intervals, intervals.pop("classes")


def _listed(names: list[Any]) -> str:
    return ", ".join(map(repr, names[:12])) + (", ..." if names[12:] else "")
