"""What examiners ask to see in full. These tables go into the workbook, and not onto the page."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from textklas.data.cells import described
from textklas.data.examples import Examples
from textklas.reports.blocks import Table, one_cell
from textklas.reports.values import Label, Phrase, Share
from textklas.training.evaluation import Evaluation
from textklas.training.run import TrainingRun


def row_texts(examples: Examples, columns: Sequence[str]) -> list[str]:
    """Write out each row: its text, and then its cells."""
    if not columns:
        return examples.texts
    pairs = zip(examples.texts, described(columns, examples.cells), strict=True)
    return [" | ".join(filter(None, pair)) for pair in pairs]


def split_table(run: TrainingRun, labels: list[Label]) -> Table:
    """Rows are counted from 1 among the labelled rows, and on through --valid and --test files."""
    examples = run.bench.examples
    texts, given = (
        row_texts(examples, run.model.config.columns),
        label_cells(examples.targets, labels),
    )
    rows = [
        [Phrase(f"column.{part}"), row + 1, texts[row], given[row]]
        for part, numbers in run.rows.items()
        for row in numbers.tolist()
    ]
    return Table("split", ["part", "row", "text", "label"], rows)


def predictions_table(
    evaluation: Evaluation, labels: list[Label], columns: Sequence[str], numbers: np.ndarray
) -> Table:
    examples = evaluation.examples
    cells = zip(
        (numbers + 1).tolist(),
        row_texts(examples, columns),
        label_cells(examples.targets, labels),
        label_cells(evaluation.predicted, labels),
        (examples.targets == evaluation.predicted).all(1).astype(int).tolist(),
        *(map(Share, chances) for chances in evaluation.probabilities.T.tolist()),
        strict=True,
    )
    chances = [label._replace(name=f"P({label.name})") for label in labels]
    return Table("predictions", ["row", "text", "true", "predicted", "right", *chances], [*cells])


def fold_tables(
    results: Sequence[tuple[Sequence[Any], Mapping[str, Any]]],
    names: Sequence[str],
    labels: list[Label],
) -> list[Table]:
    """Give each fold's scores and confusion matrix. Each result comes with cells for `names`."""
    scores, matrices = [], []
    for named, result in results:
        columns = (result[key] for key in ("folds", "fold_accuracies", "fold_confusions"))
        for fold, (f1, accuracy, matrix) in enumerate(zip(*columns, strict=True), 1):
            scores.append([*named, fold, f1, accuracy])
            matrices += [[*named, fold, labels[at], *row] for at, row in enumerate(matrix or ())]
    return [
        Table("folds", [*names, "fold", "macro_f1", "accuracy"], scores, folded=True),
        Table("fold_confusions", [*names, "fold", "true_predicted", *labels], matrices),
    ]


def label_cells(flags: Iterable[np.ndarray], labels: list[Label]) -> list[Any]:
    return [one_cell([labels[at] for at in np.flatnonzero(row)]) for row in flags]
