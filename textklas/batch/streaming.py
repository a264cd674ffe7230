"""Adding columns to a stream of rows, in order and in bounded memory."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

import pyarrow as pa

from textklas.compiled.threads import in_order
from textklas.data.attributes import inputs_of
from textklas.data.source import log
from textklas.progress import progress
from textklas.tables import Columns, InputTable, Writer
from textklas.tables.writer import Encoded

BATCH_CELLS = 2**19


def add_columns(
    table: InputTable,
    columns: Columns,
    writer: Writer,
    names: Sequence[str],
    compute: Callable[[Any], list[pa.Array]],
    classes: int = 0,
) -> int:
    """Write every row with the columns that `compute` gives for its text, and return how many."""
    header, written = [*table.columns, *free_names(names, table.columns)], 0

    def work(batch: pa.RecordBatch) -> tuple[Encoded, int]:
        arrays = [*batch.columns, *compute(inputs_of(columns, batch))]
        return writer.encode(pa.record_batch(arrays, header)), len(batch)

    def write(result: tuple[Encoded, int]) -> None:
        nonlocal written
        encoded, rows = result
        writer.write(encoded)
        written += rows
        advance(rows)

    with progress("Rows") as advance:
        in_order(work, write, batches_of(table, max(classes, len(names))))
    return written


def batches_of(table: InputTable, width: int) -> Iterator[pa.RecordBatch]:
    """Cut the batches so that `width` values for each row, such as its scores, take little room."""
    rows = max(BATCH_CELLS // width, 1)
    for batch in table.batches():
        yield from (batch.slice(at, rows) for at in range(0, len(batch) or 1, rows))


def free_names(names: Sequence[str], taken: Sequence[str]) -> list[str]:
    """Number the new columns if the table already has one of their names."""
    used = {name.casefold() for name in taken}
    suffixes = ("" if number == 1 else f"_{number}" for number in count(1))
    suffix = next(s for s in suffixes if used.isdisjoint(f"{name}{s}".casefold() for name in names))
    free = [f"{name}{suffix}" for name in names]
    if suffix:
        log.info("The input's own columns are kept; the new ones are %s.", ", ".join(free))
    return free
