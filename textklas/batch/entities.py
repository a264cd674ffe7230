"""Adding the names in each row to a whole file."""

from functools import partial

import pyarrow as pa

from textklas.batch.streaming import add_columns
from textklas.model.entities import EntityModel
from textklas.tables import Columns, InputTable, Writer

_PLACE, _TEXT = pa.int64(), pa.string()
SPANS_TYPE = pa.list_(
    pa.struct(
        {"start": _PLACE, "end": _PLACE, "text": _TEXT, "type": _TEXT, "confidence": pa.float64()}
    )
)


def entity_names(model: EntityModel, spans: bool) -> list[str]:
    """Return the names of the columns that `entity_columns` gives."""
    return [*model.contents.types, *["entities"] * spans]


def entity_columns(
    model: EntityModel, texts: pa.Array, spans: bool, min_confidence: float = 0
) -> list[pa.Array]:
    """Return a column of names for each type, and maybe one with each text's list of spans."""
    found = model.mentions(texts, min_confidence, threads=1)
    cells = [pa.array(c, _TEXT) for c in found.cells(model.contents.types, len(texts)).values()]
    return [*cells, pa.array(found.records(len(texts)), SPANS_TYPE)] if spans else cells


def mark_table(
    model: EntityModel,
    table: InputTable,
    columns: Columns,
    writer: Writer,
    min_confidence: float = 0,
    spans: bool = False,
) -> int:
    """Write every row with its `entity_columns`, and return how many there were."""
    compute = partial(entity_columns, model, spans=spans, min_confidence=min_confidence)
    return add_columns(table, columns, writer, entity_names(model, spans), compute)
