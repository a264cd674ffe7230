"""Labelled texts in the one form that training and evaluation use."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

import numpy as np

from textklas import limits
from textklas.data.cells import Rows
from textklas.errors import DataError
from textklas.labels import (
    COLUMN_SIGN,
    UNMENTIONED,
    are_flags,
    class_names,
    column_classes,
    label_key,
)
from textklas.tasks import LabelColumns, OneLabel, SeveralLabels, Task
from textklas.text.texts import Texts, as_texts

_FLAGS = {"0": False, "1": True, "false": False, "true": True}
_SILENT = {UNMENTIONED, "0", "netral", "neutral", "neut", "net", "none", "tidak ada"}


@dataclass(frozen=True)
class Examples:
    """`targets[i, j]` tells whether `texts[i]` has the label `classes[j]`.

    `weights`, if given, says how much each row counts in training. `cells`, if given, holds each
    text's row of a table.
    """

    texts: list[str]
    targets: np.ndarray
    classes: list[Any]
    task: Task
    weights: np.ndarray | None = None
    cells: Any = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "task", self.task.with_classes(self.classes))

    def __len__(self) -> int:
        return len(self.texts)

    def inputs(self) -> Any:
        """Return what a model reads."""
        return self.texts if self.cells is None else Rows(self.texts, self.cells)

    @classmethod
    def of(
        cls, texts: Iterable[str] | Texts, labels: Any, classes: Sequence[Any] | None = None
    ) -> Self:
        """`labels` is a label a text, a list of labels a text, or a table of 0/1 or of labels."""
        strings = as_texts(texts).tolist()
        if labels is None or isinstance(labels, str):
            raise DataError("Expected a list of labels, one for each text.")
        shape: Any = getattr(labels, "shape", ())
        if len(shape) == 2 and shape[1] > 1:
            examples = cls(strings, *_from_table(labels))
        else:
            examples = cls(strings, *_from_names(_as_list(labels), classes))
        if len(examples.targets) != len(strings):
            raise DataError(f"There are {len(strings)} texts but {len(examples.targets)} labels.")
        return replace(examples, cells=texts.cells) if isinstance(texts, Rows) else examples

    def by_column(self, names: Sequence[str]) -> Self:
        """Take classes such as `harga=positif` as a label in each of the columns `names`."""
        return replace(self, task=_column_task(names, self.sizes()))

    def take(self, rows: np.ndarray) -> Self:
        texts = [self.texts[row] for row in rows]
        weights = None if self.weights is None else self.weights[rows]
        cells = None if self.cells is None else self.cells[rows]
        return replace(self, texts=texts, targets=self.targets[rows], weights=weights, cells=cells)

    def weighted(self, weights: Any) -> Self:
        """Give each row a weight. A row that weighs nothing is left out."""
        weights = np.asarray(weights)
        numbers = weights.dtype.kind in "biuf" and weights.shape == (len(self),)
        if not (numbers and np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
            raise DataError(
                f"sample_weight must be {len(self):,} numbers, one for each text: "
                "none negative or missing, and not all zero."
            )
        return replace(self, weights=weights.astype(float)).take(np.flatnonzero(weights))

    def with_classes(self, classes: Sequence[Any]) -> Self:
        """Put `classes` first and in that order; labels beyond them follow."""
        order = {name: at for at, name in enumerate(dict.fromkeys([*classes, *self.classes]))}
        targets = np.zeros((len(self), len(order)), bool)
        targets[:, [order[name] for name in self.classes]] = self.targets
        return replace(self, targets=targets, classes=list(order))

    def respelled(self, known: Sequence[Any] = ()) -> Self:
        """Merge the spellings of each label into the one in `known`, or else the commonest."""
        spellings = class_names(self.sizes()) | {label_key(name): name for name in known[::-1]}
        renamed = [spellings[label_key(name)] for name in self.classes]
        classes = list(dict.fromkeys(renamed))
        if self.task.exclusive:  # A model's numbers may meet a file's texts.
            classes.sort(key=lambda name: (isinstance(name, str), name))
        targets = np.zeros((len(self), len(classes)), bool)
        for name, column in zip(renamed, self.targets.T, strict=True):
            targets[:, classes.index(name)] |= column
        return replace(self, targets=targets, classes=classes)

    def sizes(self) -> dict[Any, int]:
        return dict(zip(self.classes, self.targets.sum(0).tolist(), strict=True))

    def check_learnable(self) -> None:
        if not len(self):
            raise DataError("There are no labelled texts to learn from.")
        if len(present := [name for name, size in self.sizes().items() if size]) < 2:
            only = f"only one class, {present[0]!r}" if present else "no label on any text"
            raise DataError(f"There is {only}. A classifier needs examples of at least two.")


def join_examples(parts: Sequence[Examples]) -> Examples:
    if len({frozenset(part.task.columns) for part in parts if len(part)}) > 1:
        raise DataError("The files do not have the same columns of labels. Give them the same.")
    classes = list(dict.fromkeys(chain(*(part.classes for part in parts))))
    return Examples(
        [text for part in parts for text in part.texts],
        np.vstack([part.with_classes(classes).targets for part in parts]),
        classes,
        min((part.task for part in parts), key=lambda task: task.exclusive),
        cells=None if parts[0].cells is None else np.vstack([part.cells for part in parts]),
    )


def _as_list(labels: Any) -> list[Any]:
    if hasattr(labels, "to_pylist"):
        return labels.to_pylist()
    return np.ravel(labels).tolist() if hasattr(labels, "shape") else list(labels)


def _from_table(table: Any) -> tuple[np.ndarray, list[Any], Task]:
    cells = table.toarray() if hasattr(table, "toarray") else np.asarray(table)
    _check_count(cells.shape[1])
    columns = list(getattr(table, "columns", range(cells.shape[1])))
    if cells.dtype.kind in "biuf" and np.isin(cells, (0, 1)).all():
        return cells.astype(bool), columns, SeveralLabels()
    written = cells.astype(str)
    counts = Counter(written.ravel().tolist())
    keys = {cell: "" if cell == "None" else label_key(cell) for cell in counts}
    if not {*keys.values()} - _FLAGS.keys():
        return np.isin(written, [c for c in keys if _FLAGS[keys[c]]]), columns, SeveralLabels()
    if are_flags(Counter(keys[cell] for cell in counts.elements()), _FLAGS):
        raise DataError("A table of labels must hold only 0 and 1, with no missing values.")
    spellings = class_names(counts)
    names = {cell: spellings[key] for cell, key in keys.items() if key}
    rows = [column_classes(columns, row, names) for row in written.tolist()]
    targets, classes, _ = _from_names(rows, None)
    task = _column_task(list(map(str, columns)), dict(zip(classes, targets.sum(0), strict=True)))
    return targets, classes, replace(task, numbered=cells.dtype.kind in "iu")


def _column_task(names: Sequence[str], sizes: Mapping[str, int]) -> LabelColumns:
    """The silent label is the commonest of those that sound so, or else of all."""
    if len(set(names)) < len(names):
        raise DataError("Two columns of labels have the same name. Rename one.")
    counts = Counter[str]()
    for name, size in sizes.items():
        counts[name.rpartition(COLUMN_SIGN)[2]] += size
    silent = max(counts, key=lambda label: (label_key(label) in _SILENT, counts[label]), default="")
    return LabelColumns(list(names), silent)


def _from_names(
    labels: list[Any], classes: Sequence[Any] | None
) -> tuple[np.ndarray, list[Any], Task]:
    collections = list | tuple | set | frozenset | np.ndarray
    several = any(issubclass(kind, collections) for kind in set(map(type, labels)))
    count, at = len(labels), np.arange(len(labels))
    if several:
        rows = [list(label) if isinstance(label, collections) else [label] for label in labels]
        at, labels = at.repeat(list(map(len, rows))), list(chain(*rows))
    names = set(labels)
    if not all(map(label_key, names)):
        raise DataError("Some labels are missing (None, NaN or empty). Drop those rows first.")
    if len({isinstance(name, str) for name in names}) > 1:
        raise DataError("The labels mix text and numbers. Make them all one or the other.")
    _check_count(len(names))
    ordered = np.array(sorted(names) if classes is None else classes).tolist()
    columns = {name: at for at, name in enumerate(ordered)}
    targets = np.zeros((count, len(ordered)), bool)
    targets[at, np.array([columns[name] for name in labels], int)] = True
    return targets, ordered, SeveralLabels() if several else OneLabel()


def _check_count(classes: int) -> None:
    if classes > limits.CLASSES:
        raise DataError(
            f"There are {classes:,} different labels; the limit is {limits.CLASSES:,}. "
            "Were the texts given as the labels?"
        )
