"""Tagging and preprocessing whole files."""

import numpy as np
import pyarrow as pa

from textklas.batch.streaming import add_columns
from textklas.model.model import Model, Tags
from textklas.tables import Columns, InputTable, Writer
from textklas.tables.arrays import numbers, strings
from textklas.tables.source import RowStream
from textklas.text.repeats import repeat_groups
from textklas.text.steps import STEP_NAMES, Tokeniser
from textklas.text.texts import to_arrow

DECIMALS = 6


def tag_table(
    model: Model,
    table: InputTable,
    columns: Columns,
    writer: Writer,
    *,
    min_confidence: float = 0,
    probabilities: bool = False,
) -> int:
    """Write every row with `predicted` and `confidence`, and return how many there were."""

    def compute(batch: pa.RecordBatch) -> list[pa.Array]:
        return tag_columns(
            model.tags(columns.texts(batch), min_confidence, threads=1), probabilities
        )

    return add_columns(table, model.tag_names(probabilities), compute, writer)


def tag_columns(tags: Tags, probabilities: bool = False) -> list[pa.Array]:
    """Return the columns `predicted` and `confidence`, and maybe each class's probability."""
    predicted = strings(map(str, tags.names)).take(numbers(tags.codes, tags.codes >= 0))
    values = [tags.confidence, *(tags.probabilities.T if probabilities else ())]
    return [predicted, *(numbers(column.round(DECIMALS), ~np.isnan(column)) for column in values)]


def preprocess_table(
    tokeniser: Tokeniser, table: InputTable, columns: Columns, writer: Writer, steps: bool
) -> int:
    """Write every row with its `tokens`, or with a column for each step."""

    def compute(batch: pa.RecordBatch) -> list[pa.Array]:
        if steps:
            return list(map(strings, tokeniser.steps(columns.texts(batch)).values()))
        shards = tokeniser.shards(columns.texts(batch), threads=1)
        return [pa.concat_arrays(list(map(to_arrow, shards))).cast(pa.string())]

    return add_columns(table, STEP_NAMES if steps else ["tokens"], compute, writer)


def least_sure(model: Model, table: InputTable, columns: Columns, count: int) -> pa.RecordBatch:
    """Return the `count` distinct texts with the lowest confidence, and an empty `label` column."""
    texts = strings([])
    confidence = np.empty(0)
    for batch in table.batches():
        new = columns.texts(batch)
        sureness = model.tags(new).confidence
        doubtful = np.flatnonzero(
            sureness < (confidence[-1] if len(confidence) == count else np.inf)
        )
        texts = pa.concat_arrays([texts, new.take(numbers(doubtful))])
        confidence = np.append(confidence, sureness[doubtful])
        order = np.argsort(confidence, kind="stable")
        firsts = np.unique(repeat_groups(model.chain, texts)[order], return_index=True)[1]
        kept = order[np.sort(firsts)[:count]]
        texts, confidence = texts.take(numbers(kept)), confidence[kept]
    arrays = [texts, pa.nulls(len(texts), pa.string()), *tag_columns(model.tags(texts))]
    name = columns.text[0] if len(columns.text) == 1 and columns.text[0] != "label" else "text"
    return pa.RecordBatch.from_arrays(arrays, [name, "label", *model.tag_names()])


def table_of(texts: list[str]) -> tuple[InputTable, Columns]:
    """Make a table with the one column `text`."""
    batch = pa.RecordBatch.from_arrays([strings(texts)], ["text"])
    return InputTable("texts", [], RowStream("texts", batch.schema, iter([batch]))), Columns(
        ["text"], []
    )
