"""Adding columns to a stream of rows, in order and in bounded memory."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count

import pyarrow as pa

from textklas.compiled.threads import thread_count
from textklas.data.source import log
from textklas.progress import progress
from textklas.tables import Table, Writer


def add_columns(
    table: Table,
    names: Sequence[str],
    compute: Callable[[pa.RecordBatch], list[pa.Array]],
    writer: Writer,
) -> int:
    """Write every row with the columns that `compute` gives for it, and return how many."""
    header = [*table.columns, *free_names(names, table.columns)]

    def work(batch: pa.RecordBatch, earlier: Future[int] | None) -> int:
        encoded = writer.encode(
            pa.RecordBatch.from_arrays([*batch.columns, *compute(batch)], header)
        )
        # Each thread writes in its turn, so that answers need not wait for a slow pipe's next line.
        before = earlier.result() if earlier else 0
        writer.write(encoded)
        advance(len(batch))
        return before + len(batch)

    threads, running = thread_count(), deque[Future[int]]()
    with progress("Rows") as advance, ThreadPoolExecutor(threads) as pool:
        for batch in table.batches():
            running.append(pool.submit(work, batch, running[-1] if running else None))
            if len(running) > threads + 1 or (len(running) > 1 and running[0].done()):
                running.popleft().result()
        return running[-1].result()


def free_names(names: Sequence[str], taken: Sequence[str]) -> list[str]:
    """Number the new columns if the table already has one of their names."""
    used = {name.casefold() for name in taken}
    suffixes = ("" if number == 1 else f"_{number}" for number in count(1))
    suffix = next(s for s in suffixes if used.isdisjoint(f"{name}{s}".casefold() for name in names))
    free = [f"{name}{suffix}" for name in names]
    if suffix:
        log.info("The input's own columns are kept; the new ones are %s.", ", ".join(free))
    return free
