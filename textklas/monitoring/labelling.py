"""Where the posts' labels come from: a model, or the file's own column."""

from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from textklas.errors import DataError
from textklas.model.model import Model
from textklas.tables import Columns, InputTable, read_labelled
from textklas.tables.labels import LabelMap
from textklas.tables.source import RowStream


class Labelling(NamedTuple):
    """`flags(posts)[i, j]` tells whether post `i` has the label `classes[j]`."""

    classes: list[str]
    multilabel: bool
    flags: Callable[[pa.RecordBatch], np.ndarray]


def by_model(model: Model, option: str = "--label-column", cells: str = "text") -> Labelling:
    if model.task.columns:
        raise DataError(
            "monitor does not suit a model with a label a column. Tag the file with "
            f"`textklas predict`, then give one of the new columns as {option}."
        )

    def flags(posts: pa.RecordBatch) -> np.ndarray:
        tags = model.tags(posts[cells], threads=1)
        if model.multilabel:
            return tags.probabilities >= 0.5
        return tags.codes[:, None] == np.arange(len(tags.names))

    return Labelling(list(map(str, model.classes_)), model.multilabel, flags)


def by_file(table: InputTable, columns: list[str], label_map: LabelMap | None) -> Labelling:
    """Read the labels as training does. That takes every row, so the table stays in memory."""
    rows = table.read()
    again = RowStream(table.format, table.schema, iter(rows.to_batches()))
    # The label's cells stand in for the text, so that a rating without a review counts too.
    labelled = InputTable(table.name, table.paths, again), Columns(columns, columns)
    found = read_labelled(*labelled, label_map=label_map)
    if not len(found.rows):
        raise DataError(f"{columns[0]!r} has no labels. Leave out --label-column to use the model.")
    labels = found.labels if found.multilabel else [[label] for label in found.labels]
    codes = {name: at for at, name in enumerate(found.label_names)}
    owners = np.repeat(found.rows, list(map(len, labels)))
    places = owners, np.array([codes[label] for label in chain(*labels)], int)
    flags = sparse.csr_array((np.ones(len(owners), bool), places), (len(rows), len(codes)))
    return Labelling(
        found.label_names, found.multilabel, lambda posts: flags[posts["row"].to_numpy()].toarray()
    )
