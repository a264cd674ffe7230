"""The sections on how well a model did: scores, confusions, calibration and mistakes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from textklas.metrics import auc, roc_curve
from textklas.reports.blocks import Section, Table, clipped, one_cell
from textklas.reports.charts import (
    MOST_BARS,
    bar_chart,
    calibration_chart,
    confusion_chart,
    roc_chart,
)
from textklas.reports.colours import coloured, largest
from textklas.reports.data import charted
from textklas.reports.values import Label, Phrase, Share
from textklas.training.evaluation import Evaluation

_RATES = ("precision", "recall", "specificity", "f1")
_MOST_MISTAKES, _MOST_MATRIX_CLASSES, _FEW_CLASSES = 15, 100, 8


def headlines(scores: Mapping[str, Any]) -> dict[str | Label, Any]:
    return {
        "accuracy": scores["accuracy"],
        "macro_f1": scores["macro_f1"],
        "baseline_f1": scores["baseline"]["macro_f1"],
        "scored_rows": scores["rows"],
    }


def scores_section(evaluation: Evaluation, labels: list[Label], remarks: list[Any]) -> Section:
    if evaluation.examples.task.columns:
        return _columns_section(evaluation, remarks)
    scores, exclusive = evaluation.scores, evaluation.examples.task.exclusive
    overall = [
        [Phrase(f"column.{key}"), scores[key], *scores["intervals"][key], scores["baseline"][key]]
        for key in ("accuracy", "macro_f1")
    ]
    overall += [
        [Phrase(f"column.{key}"), scores[key], None, None, None] for key in ("kappa", "macro_auc")
    ]
    classes = list(scores["classes"].values())
    rows = [
        [label, *map(each.get, _RATES), *each["f1_interval"], each["support"]]
        for label, each in zip(labels, classes, strict=True)
    ]
    rows += [
        [Phrase(f"text.{mean}"), *(scores[f"{mean}_{rate}"] for rate in _RATES), None, None, None]
        for mean in ("macro", "micro", "weighted")
    ]
    shown = charted([each["support"] for each in classes])
    charts = [
        bar_chart(
            "f1" if len(shown) == len(labels) else "f1_largest",
            [labels[at] for at in shown],
            [classes[at]["f1"] for at in shown],
            "f1",
            [classes[at]["f1_interval"] for at in shown],
        )
    ]
    if exclusive:
        counts = np.array(scores["confusion"])
        charts.append(confusion_chart(labels, counts))
        confusions = _confusions(counts, labels)
    else:
        confusions = [_decisions(evaluation, labels)]
    note = Phrase("note.overall" if exclusive else "note.overall_multilabel")
    return Section(
        "scores",
        [
            *remarks,
            Table("overall", ["measure", "score", "low", "high", "baseline"], overall, note),
            Table("classes", ["label", *_RATES, "f1_low", "f1_high", "rows"], rows),
            charts,
            *confusions,
        ],
    )


def _columns_section(evaluation: Evaluation, remarks: list[Any]) -> Section:
    """Give each column's scores, and then those of all cells."""
    columns, cells = evaluation.scores["columns"].items(), evaluation.cells
    rows = [
        [name, own["macro_f1"], *own["intervals"]["macro_f1"], own["accuracy"]]
        for name, own in columns
    ]
    by_label = [
        [name, label, *map(each.get, _RATES), each["support"]]
        for name, own in columns
        for label, each in own["classes"].items()
    ]
    tables = [
        Table("columns", ["column", "macro_f1", "low", "high", "accuracy"], rows),
        Table("column_classes", ["column", "label", *_RATES, "rows"], by_label, folded=True),
    ]
    return scores_section(cells, _labels(cells), [*remarks, *tables, Phrase("text.cells")])


def _labels(cells: Evaluation) -> list[Label]:
    return coloured(cells.examples.classes, cells.examples.targets.sum(0))


def roc_section(evaluation: Evaluation, labels: list[Label]) -> Section:
    """Each class is taken against the rest."""
    truth, classes = evaluation.examples.targets, evaluation.probabilities.T
    curves = [roc_curve(*each) for each in zip(truth.T, classes, strict=True)]
    areas = [auc(*curve) for curve in curves]
    drawn = [at for at in sorted(largest(truth.sum(0), _FEW_CLASSES)) if areas[at] is not None]
    table = Table("auc", ["label", "auc"], [*zip(labels, areas, strict=True)], folded=True)
    chart = roc_chart({labels[at]: curves[at] for at in drawn})
    return Section("roc", [Phrase("text.roc"), [chart], table] if drawn else [])


def calibration_section(evaluation: Evaluation) -> Section:
    bins = evaluation.reliability
    rows = [[Share(each["confidence"]), Share(each["accuracy"]), each["rows"]] for each in bins]
    return Section(
        "calibration",
        [
            Phrase("text.calibration", error=Share(evaluation.scores["calibration_error"])),
            [calibration_chart(bins)],
            Table("calibration", ["confidence", "accuracy", "decisions"], rows, folded=True),
        ],
    )


def mistakes_section(evaluation: Evaluation, labels: list[Label]) -> Section:
    if evaluation.examples.task.columns:
        return mistakes_section(evaluation.cells, _labels(evaluation.cells))
    truth, predicted = evaluation.examples.targets, evaluation.predicted
    task = evaluation.examples.task
    wrong = ~task.rightness(truth, predicted)
    confidence = (task.sureness(evaluation.probabilities) * wrong).max(1)

    def named(flags: np.ndarray) -> Label | Phrase | str:
        return one_cell([labels[at] for at in np.flatnonzero(flags)])

    rows: dict[str, list[Any]] = {}
    for at in largest(confidence, int(wrong.any(1).sum())):
        text = clipped(evaluation.examples.texts[at])
        rows.setdefault(text, [text, named(truth[at]), named(predicted[at]), Share(confidence[at])])
        if len(rows) == _MOST_MISTAKES:
            break
    summary = Phrase("text.mistakes", wrong=int(wrong.any(1).sum()), rows=len(truth))
    columns = ["text", "true", "predicted", "confidence"]
    table = Table("mistakes", columns, list(rows.values()), Phrase("note.mistakes"))
    return Section("mistakes", [summary, table])


def _confusions(counts: np.ndarray, labels: list[Label]) -> list[Table]:
    tables = []
    if len(labels) > _FEW_CLASSES:
        errors = (counts * ~np.eye(len(counts), dtype=bool)).ravel()
        rows = [
            [labels[at // len(labels)], labels[at % len(labels)], int(errors[at])]
            for at in largest(errors, MOST_BARS // 2)
            if errors[at]
        ]
        tables.append(Table("confused", ["true", "predicted", "rows"], rows))
    if len(labels) <= _MOST_MATRIX_CLASSES:
        matrix = [[label, *row] for label, row in zip(labels, counts.tolist(), strict=True)]
        columns: list[str | Label] = ["true_predicted", *labels]
        tables.append(Table("confusion", columns, matrix, folded=len(labels) > _FEW_CLASSES))
    return tables


def _decisions(evaluation: Evaluation, labels: list[Label]) -> Table:
    """A multi-label model has a two-by-two confusion matrix for each label."""
    truth, predicted = evaluation.examples.targets, evaluation.predicted
    cells = truth & predicted, ~truth & predicted, truth & ~predicted, ~truth & ~predicted
    rows = list(zip(labels, *(cell.sum(0).tolist() for cell in cells), strict=True))
    return Table("confusion", ["label", "tp", "fp", "fn", "tn"], rows)
