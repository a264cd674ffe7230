"""Tagging a Spark DataFrame."""

import pickle
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from textklas.batch.streaming import free_names
from textklas.errors import DataError, require_extra
from textklas.model.model import Model, as_model

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


def tag(dataframe: "DataFrame", model: Model | str | Path, text_column: str) -> "DataFrame":
    """Add `predicted` and `confidence`, as `Model.tag` gives them; null for a text with no tokens.

    `model` is a model, a fitted `TextClassifier`, a file on the driver or a bundled name.
    """
    require_extra("spark", "pyspark")
    from pyspark.sql.functions import pandas_udf
    from pyspark.sql.pandas.types import from_arrow_type

    if text_column not in dataframe.columns:
        raise DataError(
            f"There is no column {text_column!r}. Choose from: {', '.join(dataframe.columns)}."
        )
    loaded = as_model(model)
    content, names = pickle.dumps(loaded), loaded.tag_names()
    label = pa.string() if loaded.multilabel else pa.array(loaded.classes_).type
    labels = [pa.array(column.labels).type for column in loaded.task.columns.values()] or [label]
    types = [kind for label in labels for kind in (label, pa.float64())]
    result = pa.struct(zip(names, types, strict=True))

    # arrow_udf needs Spark 4.1, and mapInArrow would send every column through Python.
    @pandas_udf(from_arrow_type(result))
    def score(batches: Iterator[pd.Series]) -> Iterator[pd.DataFrame]:
        worker_model = _unpickled(content)
        worker_model.threads = 1  # Spark already runs a task on each core.
        yield from map(worker_model.tag, batches)

    scored = score(dataframe[f"`{text_column.replace('`', '``')}`"].cast("string"))
    added = zip(names, free_names(names, dataframe.columns), strict=True)
    return dataframe.select("*", *(scored[name].alias(free) for name, free in added))


@lru_cache(maxsize=4)
def _unpickled(content: bytes) -> Model:
    """Spark reuses a worker process for many tasks, but unpickles the function for each."""
    return pickle.loads(content)
