"""Texts of which only some, or none, have labels."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from textklas.data.dataset import LabelledFile, dataset_of
from textklas.data.examples import Examples
from textklas.data.source import Source, has_columns, log
from textklas.errors import DataError
from textklas.labels import label_key
from textklas.tables import expand_paths, read_labelled
from textklas.text.texts import as_texts


class PartlyLabelled(NamedTuple):
    """All the `texts`, and those of them that have a label, if any does.

    `random` marks the labelled rows that the labelling page picked at random.
    """

    texts: list[str]
    labelled: Examples | None
    random: np.ndarray | None = None

    @classmethod
    def of(cls, texts: Any, labels: Any = None) -> "PartlyLabelled":
        """A label that is None, NaN or empty marks a text that has none."""
        strings = as_texts(texts).tolist()
        if labels is None:
            return cls(strings, None)
        if len(getattr(labels, "shape", ())) == 2:  # A table's own items are its column names.
            cells = np.asarray(labels, object)
            labels = cells[:, 0] if cells.shape[1] == 1 else cells
        labels = list(labels)
        Examples.of(strings, [0] * len(labels))  # Checks that there are as many of each.
        rows = [row for row, label in enumerate(labels) if label_key(label)]
        kept = ([each[row] for row in rows] for each in (strings, labels))
        return cls(strings, Examples.of(*kept) if rows else None)


def load_partly_labelled(
    source: Source, classes: Collection[Any]
) -> tuple[PartlyLabelled, Sequence[str]]:
    """Read each file with its own columns, and also return the first one's text columns.

    Labels that were only guessed at must be some of `classes`.
    """
    texts: list[str] = []
    tables, files, first = [], [], list[str]()
    for path in expand_paths(source.paths):
        own = replace(source.of(path), lenient=bool(first), usual_text=first, label_map=None)
        table, columns = own.open("optional")
        tables.append(table)
        first = first or columns.text
        texts += columns.texts(table.read()).to_pylist()
        found = columns.label and read_labelled(table, columns, label_map=source.label_map)
        if not (found and found.labels):
            continue
        is_named = source.label_column and has_columns(table, source.label_column)
        if is_named or {*map(label_key, classes)} & {*map(label_key, found.label_names)}:
            files.append(LabelledFile(table, columns, found))
        else:
            name = columns.label[0]
            log.info("The labels in %r are not the keywords' classes, and are not used.", name)
    source.check_used(tables)
    if files:
        dataset = dataset_of(files, list(classes))
        return PartlyLabelled(texts, dataset.examples, dataset.random), first
    if source.label_map:
        raise DataError("--label-map gives no row one of the keywords' classes. Leave it out.")
    return PartlyLabelled(texts, None), first
