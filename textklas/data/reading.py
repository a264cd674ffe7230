"""The commands' reader, for programs."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from textklas.data.source import Source
from textklas.labels import COLUMN_SIGN
from textklas.tables import Columns, read_labelled
from textklas.tables.cells import JSON_TEXT
from textklas.text.repair import repair as repair_strings
from textklas.text.texts import Texts, to_arrow

if TYPE_CHECKING:
    import pandas as pd


def read(
    paths: str | Path | Sequence[str | Path],
    *,
    text_column: str | int | Sequence[str | int] = (),
    label_column: str | int | Sequence[str | int] = (),
    repair: bool = True,
    **options: Any,
) -> "pd.DataFrame":
    """Return every row and column, with the texts repaired and each class spelled one way.

    `attrs["text_column"]` and `attrs["label_column"]` name the columns that were chosen.
    `options` are `label_map`, `sheet`, `separator`, `encoding` and `header`.
    """
    import pandas as pd

    source = Source(_several(paths), _several(text_column), _several(label_column), **options)
    table, columns = source.open("optional")
    rows = table.read()
    # pandas would turn integers with gaps, such as tweet ids, into floats.
    frame = rows.to_pandas(
        types_mapper={pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}.get
    )
    for name in (field.name for field in rows.schema if field.type == JSON_TEXT):
        frame[name] = pd.Series(
            [cell and json.loads(cell) for cell in rows[name].to_pylist()], dtype=object
        )
    for name in columns.text if repair else ():
        mended = repaired(Columns([name], []).texts(rows)).to_pandas()
        frame[name] = mended.where(frame[name].notna())
    if len(columns.label) == 1:
        labelled = read_labelled(table, columns, label_map=source.label_map)
        frame[columns.label[0]] = pd.Series(labelled.labels, labelled.rows)
    elif columns.label:
        labelled = read_labelled(table, columns, label_map=source.label_map)
        for at, name in enumerate(labelled.label_columns):
            own = [row[at].rpartition(COLUMN_SIGN)[2] for row in labelled.labels]
            frame[name] = pd.Series(own, labelled.rows)
        if source.label_map and not labelled.label_columns:
            labelled = read_labelled(table, columns)  # The columns keep their names.
        for name in () if labelled.label_columns else columns.label:
            frame[name] = pd.Series([name in row for row in labelled.labels], labelled.rows, "Int8")
    frame.attrs = {
        "text_column": one_or_all(columns.text),
        "label_column": one_or_all(columns.label),
    }
    return frame


def repaired(array: pa.Array) -> pa.ChunkedArray:
    """Undo HTML, escapes and mojibake in each text."""
    texts = Texts(array)
    return pa.chunked_array(
        [to_arrow(repair_strings(texts.packed(rows))) for rows in texts.shards()]
    )


def one_or_all(names: list[str]) -> str | list[str] | None:
    """Give one name as itself, several as a list, and none as None."""
    return names[0] if len(names) == 1 else names or None


def _several(given: Any) -> Sequence[Any]:
    return [given] if isinstance(given, str | int | Path) else given or ()
