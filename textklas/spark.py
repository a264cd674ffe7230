"""Tagging a Spark DataFrame."""

import pickle
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from textklas.batch.entities import SPANS_TYPE
from textklas.batch.streaming import free_names
from textklas.data.cells import refuse_columns
from textklas.errors import DataError, require_extra
from textklas.model.model import AnyModel, Model, any_model

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


def tag(dataframe: "DataFrame", model: "AnyModel | str | Path", text_column: str) -> "DataFrame":
    """Add `predicted` and `confidence`, as `Model.tag` gives them; null for a text with no tokens.

    An entity model adds a column of names for each type, and the spans as `entities`.
    `model` is a model, a fitted estimator, a file on the driver or a bundled name.
    """
    require_extra("spark", "pyspark")
    from pyspark.sql.functions import pandas_udf
    from pyspark.sql.pandas.types import from_arrow_type

    if text_column not in dataframe.columns:
        raise DataError(
            f"There is no column {text_column!r}. Choose from: {', '.join(dataframe.columns)}."
        )
    loaded = any_model(model)
    refuse_columns(loaded.config.columns, "Spark")
    content, fields = _pickled(loaded), _fields(loaded)
    names, result = list(fields), pa.struct(fields)

    # arrow_udf needs Spark 4.1, and mapInArrow would send every column through Python.
    @pandas_udf(from_arrow_type(result))
    def score(batches: Iterator[pd.Series]) -> Iterator[pd.DataFrame]:
        worker_model = _unpickled(content)
        worker_model.threads = 1  # Spark already runs a task on each core.
        yield from (_tagged(worker_model, batch) for batch in batches)

    scored = score(dataframe[f"`{text_column.replace('`', '``')}`"].cast("string"))
    added = zip(names, free_names(names, dataframe.columns), strict=True)
    return dataframe.select("*", *(scored[name].alias(free) for name, free in added))


def _fields(model: AnyModel) -> dict[str, pa.DataType]:
    if not isinstance(model, Model):
        return dict.fromkeys(model.contents.types, pa.string()) | {"entities": SPANS_TYPE}
    label = pa.string() if model.multilabel else pa.array(model.classes_).type
    labels = [pa.array(column.labels).type for column in model.task.columns.values()] or [label]
    types = [kind for label in labels for kind in (label, pa.float64())]
    return dict(zip(model.tag_names(), types, strict=True))


def _tagged(model: AnyModel, texts: pd.Series) -> pd.DataFrame:
    if isinstance(model, Model):
        return model.tag(texts)
    found, rows = model.mentions(texts), len(texts)
    columns = {**found.cells(model.contents.types, rows), "entities": found.records(rows)}
    return pd.DataFrame(columns, dtype=object)


@lru_cache(maxsize=4)
def _pickled(model: AnyModel) -> bytes:
    """A stream tags each of its batches with the same model, and packing one takes long."""
    return pickle.dumps(model)


@lru_cache(maxsize=4)
def _unpickled(content: bytes) -> AnyModel:
    """Spark reuses a worker process for many tasks, but unpickles the function for each."""
    return pickle.loads(content)
