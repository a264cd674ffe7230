"""Tagging and preprocessing whole files."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from textklas.batch.streaming import add_columns, batches_of
from textklas.data.cells import refuse_columns
from textklas.data.dataset import MARK_COLUMN, WORD_LIST
from textklas.errors import ConfigError
from textklas.model.model import Model, Tags
from textklas.tables import Columns, InputTable, Writer
from textklas.tables.arrays import numbers, strings
from textklas.tables.source import RowStream
from textklas.text.repeats import repeat_groups
from textklas.text.steps import STEP_NAMES, Tokeniser
from textklas.text.texts import to_arrow

if TYPE_CHECKING:
    from textklas.model.about import Judge

DECIMALS = 6


def tag_table(
    model: Model,
    table: InputTable,
    columns: Columns,
    writer: Writer,
    *,
    min_confidence: float = 0,
    probabilities: bool = False,
    judge: "Judge | None" = None,
) -> int:
    """Write every row with `predicted` and `confidence`, and return how many there were.

    With a `judge`, each of its things gets a column for its label, confidence and evidence.
    """
    is_marked = model.config.classifier == "word_scores"

    def compute(texts: Any) -> list[pa.Array]:
        tags = model.tags_by_column(texts, min_confidence, 1, probabilities)
        added = [array for own in tags for array in tag_columns(own, probabilities)]
        if is_marked:
            added.append(strings([WORD_LIST] * len(texts)))
        return added + (_thing_columns(model, judge, texts, min_confidence) if judge else [])

    names, things = model.tag_names(probabilities), judge.names if judge else []
    names += [MARK_COLUMN] * is_marked
    names += [f"{thing}{end}" for end in ("", "_confidence", "_evidence") for thing in things]
    if twice := [name for name, count in Counter(map(str.casefold, names)).items() if count > 1]:
        raise ConfigError(f"Two new columns would be called {twice[0]!r}. Rename that thing.")
    return add_columns(table, columns, writer, names, compute, len(model.classes_))


def _thing_columns(
    model: Model, judge: "Judge", texts: pa.Array, min_confidence: float
) -> list[pa.Array]:
    verdicts = judge.verdicts(texts, threads=1)
    places = np.full((len(judge.names), len(texts)), -1)
    places[verdicts.things, verdicts.rows] = np.arange(len(verdicts.rows))
    sure = numbers(verdicts.codes, verdicts.confidence >= min_confidence)
    kinds = (
        strings(map(str, model.classes_)).take(sure),
        numbers(verdicts.confidence.round(DECIMALS)),
        to_arrow(verdicts.evidence).cast(pa.string()),
    )
    return [values.take(numbers(at, at >= 0)) for values in kinds for at in places]


def tag_columns(tags: Tags, probabilities: bool = False) -> list[pa.Array]:
    """Return the columns `predicted` and `confidence`, and maybe each class's probability."""
    predicted = strings(map(str, tags.names)).take(numbers(tags.codes, tags.codes >= 0))
    values = [tags.confidence, *(tags.probabilities.T if probabilities else ())]
    return [predicted, *(numbers(column.round(DECIMALS), ~np.isnan(column)) for column in values)]


def preprocess_table(
    tokeniser: Tokeniser, table: InputTable, columns: Columns, writer: Writer, steps: bool
) -> int:
    """Write every row with its `tokens`, or with a column for each step."""
    names = STEP_NAMES if steps else ["tokens"]

    def compute(texts: pa.Array) -> list[pa.Array]:
        shards = zip(*tokeniser.shards(texts, steps, threads=1), strict=True)
        return [pa.concat_arrays(list(map(to_arrow, own))).cast(pa.string()) for own in shards]

    return add_columns(table, columns, writer, names, compute)


def least_sure(model: Model, table: InputTable, columns: Columns, count: int) -> pa.RecordBatch:
    """Return the `count` distinct texts with the lowest confidence, and an empty `label` column."""
    refuse_columns(model.config.columns, "--least-sure")
    if model.task.columns:
        raise ConfigError("--least-sure does not suit a model with a label a column. Leave it out.")
    texts = strings([])
    confidence = np.empty(0)
    for batch in batches_of(table, len(model.classes_)):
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
    rows = RowStream.of_texts("texts", ["text"], [[strings(texts)]])
    return InputTable("texts", [], rows), Columns(["text"], [])
