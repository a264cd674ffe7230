"""Batches that wait on disk."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa


class Spool:
    """Add every batch, and then read them back as often as needed."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._count = file, 0

    def add(self, batch: pa.RecordBatch) -> None:
        with pa.ipc.new_stream(self._file, batch.schema) as stream:
            stream.write_batch(batch)
        self._count += 1

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        self._file.seek(0)
        for _ in range(self._count):
            yield from pa.ipc.open_stream(self._file)
