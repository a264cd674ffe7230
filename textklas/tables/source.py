"""The bytes of a file or a pipe, in chunks, and what a format's reader makes of them."""

import gzip
import io
import sys
import threading
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from queue import Empty, Queue
from time import monotonic
from typing import Any

import pyarrow as pa

from textklas import limits
from textklas.errors import DataError

CHUNK_BYTES = 2 * 2**20
PIPE_PATIENCE = 0.1  # Seconds to wait for a fuller chunk.


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about the file; None leaves it to be found."""

    sheet: str | int | None = None
    separator: str | None = None
    encoding: str | None = None
    header: bool | None = None


@dataclass
class RowStream:
    """One opened source."""

    format: str
    schema: pa.Schema
    batches: Iterator[pa.RecordBatch]


class ByteStream:
    """A path or "-", unpacked if it is gzip. `head` is the first of `chunks`."""

    def __init__(self, path: str | Path) -> None:
        self.path = None if path == "-" else Path(path)
        self.name = display_name(path)
        self.suffix = Path(self.name.lower().removesuffix(".gz")).suffix
        self.is_file = self.path is not None and self.path.is_file()
        chunks = self._read()
        self.head = next(chunks, b"")
        self.packed = self.head.startswith(b"\x1f\x8b")
        if self.packed:
            chunks = _unpack(chain([self.head], chunks))
            self.head = next(chunks, b"")
        self.chunks = chain([self.head], chunks)

    @property
    def is_small(self) -> bool:
        """Whether `head` is known to be all there is."""
        return self.is_file and len(self.head) < CHUNK_BYTES

    def seekable(self) -> Path | io.BytesIO:
        """The whole source, for formats that keep their index at the end."""
        if self.path and self.is_file and not self.packed:
            return self.path
        whole = io.BytesIO()
        for chunk in self.chunks:
            whole.write(chunk)
            if whole.tell() > limits.WORKBOOK_BYTES:
                raise DataError(f"{self.name} is too large to hold. Give it as an unpacked file.")
        whole.seek(0)
        return whole

    def _read(self) -> Iterator[bytes]:
        with self.path.open("rb") if self.path else nullcontext(sys.stdin.buffer) as stream:
            if stream.seekable():
                yield from iter(lambda: stream.read(CHUNK_BYTES), b"")
            else:
                # A thread blocked in the buffered stream would hold its lock at exit.
                yield from _as_they_arrive(getattr(stream, "raw", stream))


def display_name(path: str | Path) -> str:
    return "standard input" if path == "-" else str(path)


def _as_they_arrive(pipe: Any) -> Iterator[bytes]:
    """Full chunks from a fast pipe, and whatever has come from a slow one."""
    arrivals: Queue[bytes | Exception] = Queue(maxsize=64)

    def listen() -> None:  # A thread, because Windows cannot poll a pipe.
        try:
            while piece := pipe.read(2**16):
                arrivals.put(piece)
            arrivals.put(b"")
        except (OSError, ValueError) as error:
            arrivals.put(error)

    threading.Thread(target=listen, daemon=True).start()
    while piece := arrivals.get():
        chunk, deadline = bytearray(), monotonic() + PIPE_PATIENCE
        with suppress(Empty):
            while piece:
                if isinstance(piece, Exception):
                    raise piece
                chunk += piece
                if len(chunk) >= CHUNK_BYTES:
                    break
                piece = arrivals.get(timeout=max(0, deadline - monotonic()))
        yield bytes(chunk)
        if not piece:
            return


class _Rejoined:
    """Chunks as a file to read from."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.chunks, self.current = chunks, io.BytesIO()

    def read(self, size: int) -> bytes:
        data = self.current.read(size)
        while len(data) < size and (chunk := next(self.chunks, b"")):
            self.current = io.BytesIO(chunk)
            data += self.current.read(size - len(data))
        return data


def _unpack(chunks: Iterator[bytes]) -> Iterator[bytes]:
    packed: Any = _Rejoined(chunks)
    with gzip.GzipFile(fileobj=packed, mode="rb") as stream:
        yield from iter(lambda: stream.read(CHUNK_BYTES), b"")
