"""Adding columns to a stream of rows, in order and in bounded memory."""

from collections.abc import Callable, Sequence
from itertools import count

import pyarrow as pa

from textklas.compiled.threads import in_order
from textklas.data.source import log
from textklas.progress import progress
from textklas.tables import InputTable, Writer
from textklas.tables.writer import Encoded


def add_columns(
    table: InputTable,
    names: Sequence[str],
    compute: Callable[[pa.RecordBatch], list[pa.Array]],
    writer: Writer,
) -> int:
    """Write every row with the columns that `compute` gives for it, and return how many."""
    header = [*table.columns, *free_names(names, table.columns)]

    written = 0

    def work(batch: pa.RecordBatch) -> tuple[Encoded, int]:
        columns = [*batch.columns, *compute(batch)]
        return writer.encode(pa.RecordBatch.from_arrays(columns, header)), len(batch)

    def write(result: tuple[Encoded, int]) -> None:
        nonlocal written
        encoded, rows = result
        writer.write(encoded)
        written += rows
        advance(rows)

    with progress("Rows") as advance:
        in_order(work, write, table.batches())
    return written


def free_names(names: Sequence[str], taken: Sequence[str]) -> list[str]:
    """Number the new columns if the table already has one of their names."""
    used = {name.casefold() for name in taken}
    suffixes = ("" if number == 1 else f"_{number}" for number in count(1))
    suffix = next(s for s in suffixes if used.isdisjoint(f"{name}{s}".casefold() for name in names))
    free = [f"{name}{suffix}" for name in names]
    if suffix:
        log.info("The input's own columns are kept; the new ones are %s.", ", ".join(free))
    return free
