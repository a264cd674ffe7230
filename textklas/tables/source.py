"""The unpacked bytes of a file or a pipe, in chunks, and what a format's reader makes of them."""

import gzip
import io
import os
import sys
import threading
import zipfile
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from queue import Empty, Queue
from time import monotonic
from typing import Any, Self

import pyarrow as pa

from textklas import limits
from textklas.errors import DataError, TooLargeError

CHUNK_BYTES = 2 * 2**20
BATCH_ROWS = 10_000  # For the formats that are held in memory whole.
WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".xlsx", ".xls", ".parquet")
PIPE_PATIENCE = 0.1  # Seconds to wait for a fuller chunk.


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about the file; None leaves it to be found.

    A file that unpacks to more than `most_bytes` is refused.
    """

    sheet: str | int | None = None
    separator: str | None = None
    encoding: str | None = None
    header: bool | None = None
    most_bytes: int = sys.maxsize


@dataclass
class RowStream:
    """One opened file: its format in words, its columns, and its rows a batch at a time.

    `options` names the fields of `ReadOptions` that mean something for this format.
    """

    format: str
    schema: pa.Schema
    batches: Iterator[pa.RecordBatch]
    options: Collection[str] = ()

    @classmethod
    def of_texts(
        cls, kind: str, names: list[str], parts: Iterable[Iterable[pa.Array]], *options: str
    ) -> Self:
        """Make a batch of each part, which has an array of texts for each of `names`, or none."""
        schema = pa.schema([(name, pa.string()) for name in names])
        batches = (pa.record_batch(arrays, schema=schema) for arrays in map(list, parts) if arrays)
        return cls(kind, schema, batches, ("encoding", *options))


class ByteStream:
    """The bytes of a path or of "-", unpacked from gzip or zip. `head` is the first of `chunks`."""

    chunks: Iterator[bytes]

    def __init__(self, path: str | Path, most_bytes: int = sys.maxsize) -> None:
        self.path, self.name, self.most_bytes = path, display_name(path), most_bytes
        self.is_file = path != "-" and os.path.isfile(path)  # noqa: PTH113
        self._packed = False
        self._start(self._read(), self.name)
        if self.head.startswith(b"\x1f\x8b"):
            self._packed = True
            self._start(_gunzip(self.chunks), self.name.lower().removesuffix(".gz"))
        if self.head.startswith(WORKBOOK_MARKS[0]):
            self._unzip()

    @property
    def is_small(self) -> bool:
        """Whether `head` is known to be all there is."""
        return self.is_file and len(self.head) < CHUNK_BYTES

    def again(self) -> "ByteStream":
        """Open the same file once more, from its start."""
        return ByteStream(self.path, self.most_bytes)

    def check_size(self, most_bytes: int) -> None:
        """Refuse what is too large to hold. A file is measured first, without being held."""
        self.most_bytes = min(self.most_bytes, most_bytes)
        if self.is_file and not self.is_small:
            deque(self.again().chunks, maxlen=0)

    def seekable(self) -> str | Path | io.BytesIO:
        """Return all of the bytes, for formats that keep their index at the end."""
        if self.is_file and not self._packed:
            return self.path
        self.most_bytes = min(self.most_bytes, limits.WORKBOOK_BYTES)
        whole = io.BytesIO()
        whole.writelines(self.chunks)
        self.chunks = _chunks(io.BytesIO(whole.getvalue()))
        whole.seek(0)
        return whole

    def _start(self, chunks: Iterator[bytes], name: str) -> None:
        chunks = self._counted(chunks)
        self.suffix = os.path.splitext(name)[1].lower()  # noqa: PTH122
        self.head = next(chunks, b"")
        self.chunks = chain([self.head], chunks)

    def _counted(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        size = 0
        for chunk in chunks:
            check_unpacked(size := size + len(chunk), self.most_bytes, self.name)
            yield chunk

    def _read(self) -> Iterator[bytes]:
        with nullcontext(sys.stdin.buffer) if self.path == "-" else open(self.path, "rb") as file:  # noqa: PTH123
            # A thread blocked in a buffered pipe would hold its lock at exit.
            yield from (
                _chunks(file) if file.seekable() else _as_they_arrive(getattr(file, "raw", file))
            )

    def _unzip(self) -> None:
        """Read the one table in an archive. A workbook is a zip file too, and stays as it is."""
        if not zipfile.is_zipfile(file := self.seekable()):
            return
        with zipfile.ZipFile(file) as archive:
            members = archive.namelist()
            if any(name == "mimetype" or name.startswith("xl/") for name in members):
                return
            visible = (name for name in members if not Path(name).name.startswith("."))
            tables = [name for name in visible if name.lower().endswith(TABLE_SUFFIXES)]
            if len(tables) != 1 or archive.getinfo(tables[0]).flag_bits & 1:  # 1 is a password.
                raise DataError(
                    f"{self.name} is a zip archive with {len(tables):,} files of rows. "
                    "Unpack it, and name the files or the folder to read."
                )
            self._packed = True
            self._start(_chunks(archive.open(tables[0])), tables[0])


def check_unpacked(size: int, most_bytes: int, name: str) -> None:
    """Refuse a file that has unpacked to `size` bytes, if that is past the limit."""
    if size > most_bytes:
        raise TooLargeError(
            f"{name} is larger than the limit of {most_bytes:,} bytes once unpacked. "
            "Split it, or save it as CSV or JSON Lines."
        )


def display_name(path: str | Path) -> str:
    """Return what messages call a path."""
    return "standard input" if path == "-" else str(path)


def _chunks(file: Any) -> Iterator[bytes]:
    return iter(lambda: file.read(CHUNK_BYTES), b"")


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


def _gunzip(chunks: Iterator[bytes]) -> Iterator[bytes]:
    packed: Any = _Rejoined(chunks)
    return _chunks(gzip.GzipFile(fileobj=packed, mode="rb"))
