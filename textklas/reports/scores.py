"""The sections on how well a model did: scores, confusions, calibration and mistakes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from textklas.metrics import auc, roc_curve
from textklas.reports.appendix import label_cells, row_texts
from textklas.reports.blocks import Section, Table, clipped
from textklas.reports.charts import calibration_chart, class_chart, confusion_chart, roc_chart
from textklas.reports.colours import largest, largest_in_order
from textklas.reports.data import labels_of
from textklas.reports.values import Label, Phrase, Share
from textklas.training.evaluation import Evaluation

_RATES = ("precision", "recall", "specificity", "f1")
_MOST_MISTAKES, _MOST_MATRIX_CLASSES, _FEW_CLASSES, _MOST_CONFUSIONS = 15, 100, 8, 12


def headlines(scores: Mapping[str, Any]) -> dict[str, Any]:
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
        [Phrase(f"column.{k}"), scores[k], None, None, None] for k in ("kappa", "macro_auc")
    ]
    classes = list(zip(labels, scores["classes"].values(), strict=True))
    rows = [[label, *map(s.get, _RATES), *s["f1_interval"], s["support"]] for label, s in classes]
    bars = [(label, own["f1"], *own["f1_interval"]) for label, own in classes]
    charts = [class_chart("f1", "f1", bars, [own["support"] for _, own in classes])]
    rows += [
        [Phrase(f"text.{mean}"), *(scores[f"{mean}_{rate}"] for rate in _RATES), None, None, None]
        for mean in ("macro", "micro", "weighted")
    ]
    if exclusive:
        charts.append(confusion_chart(labels, counts := np.array(scores["confusion"])))
    note = Phrase("note.overall" if exclusive else "note.overall_multilabel")
    return Section(
        "scores",
        *remarks,
        Table("overall", ["measure", "score", "low", "high", "baseline"], overall, note),
        Table("classes", ["label", *_RATES, "f1_low", "f1_high", "rows"], rows),
        charts,
        *_confusions(counts, labels) if exclusive else [_decisions(evaluation, labels)],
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
    return scores_section(
        cells, labels_of(cells.examples), [*remarks, *tables, Phrase("text.cells")]
    )


def check_sections(evaluation: Evaluation, labels: list[Label], columns: Any) -> list[Section]:
    """A mistaken row is shown with its cells of the `columns` that the model reads."""
    written = replace(evaluation.examples, texts=row_texts(evaluation.examples, columns))
    cells = replace(evaluation, examples=written).cells
    mistakes = _mistakes(cells, labels_of(cells.examples) if written.task.columns else labels)
    return [_roc(evaluation, labels), _calibration(evaluation), mistakes]


def _roc(evaluation: Evaluation, labels: list[Label]) -> Section:
    """Each class is taken against the rest."""
    truth, classes = evaluation.examples.targets, evaluation.probabilities.T
    curves = [roc_curve(*each) for each in zip(truth.T, classes, strict=True)]
    areas = [auc(*curve) for curve in curves]
    drawn = [at for at in largest_in_order(truth.sum(0), _FEW_CLASSES) if areas[at] is not None]
    table = Table("auc", ["label", "auc"], [*zip(labels, areas, strict=True)], folded=True)
    chart = roc_chart({labels[at]: curves[at] for at in drawn})
    return Section("roc", Phrase("text.roc"), [chart], table) if drawn else Section("roc")


def _calibration(evaluation: Evaluation) -> Section:
    rows = [
        [Share(b["confidence"]), Share(b["accuracy"]), b["rows"]] for b in evaluation.reliability
    ]
    return Section(
        "calibration",
        Phrase("text.calibration", error=Share(evaluation.scores["calibration_error"])),
        [calibration_chart(*zip(*rows, strict=True))],
        Table("calibration", ["confidence", "accuracy", "decisions"], rows, folded=True),
    )


def _mistakes(evaluation: Evaluation, labels: list[Label]) -> Section:
    truth, predicted, task = (
        evaluation.examples.targets,
        evaluation.predicted,
        evaluation.examples.task,
    )
    wrong = ~task.rightness(truth, predicted)
    confidence = (task.sureness(evaluation.probabilities) * wrong).max(1)
    count, rows = int(wrong.any(1).sum()), dict[str, list[Any]]()
    for at in largest(confidence, count):
        text = clipped(evaluation.examples.texts[at])
        named = label_cells([truth[at], predicted[at]], labels)
        rows.setdefault(text, [text, *named, Share(confidence[at])])
        if len(rows) == _MOST_MISTAKES:
            break
    columns = ["text", "true", "predicted", "confidence"]
    table = Table("mistakes", columns, list(rows.values()), Phrase("note.mistakes"))
    return Section("mistakes", Phrase("text.mistakes", wrong=count, rows=len(truth)), table)


def _confusions(counts: np.ndarray, labels: list[Label]) -> list[Table]:
    tables = []
    if len(labels) > _FEW_CLASSES:
        errors = (counts * ~np.eye(len(counts), dtype=bool)).ravel()
        rows = [
            [labels[at // len(labels)], labels[at % len(labels)], int(errors[at])]
            for at in largest(errors, _MOST_CONFUSIONS)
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
