"""Bytes in any usual encoding as numbered blocks of whole UTF-8 lines."""

import codecs
import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np

from textklas import limits
from textklas.errors import DataError
from textklas.tables.arrays import strings
from textklas.tables.source import ByteStream

DISPLAY_NAMES = {"sloppy-windows-1252": "Windows-1252", "cp1252": "Windows-1252"}


class Lines(NamedTuple):
    """Whole lines of UTF-8. `number` is the line number of the first, counted from 1."""

    data: bytes
    number: int

    def number_at(self, position: int) -> int:
        """Return the number of the line that holds a byte."""
        end = b"\n" if b"\n" in self.data else b"\r"
        before = np.frombuffer(self.data, np.uint8, position)
        return self.number + int(np.count_nonzero(before == end[0]))

    def after(self, position: int) -> "Lines":
        """Return the lines from a byte onwards."""
        return Lines(self.data[position:], self.number_at(position))


class TextStream:
    """A `ByteStream` read as text. Without an `encoding`, its bytes tell which one it has."""

    def __init__(self, stream: ByteStream, encoding: str | None) -> None:
        self.name, self.stream = stream.name, stream
        wide = json.detect_encoding(stream.head)  # UTF-16 and UTF-32 show in the first bytes.
        self.codec = _codec(encoding) if encoding else None if "utf-8" in wide else wide
        self._number = 1

    @property
    def encoding(self) -> str:
        """The name to show to people."""
        codec = self.codec or "utf-8"
        return "UTF-8" if codec.startswith("utf-8") else DISPLAY_NAMES.get(codec, codec.upper())

    def blocks(self) -> Iterator[Lines]:
        """Yield the text about 2 MB at a time, cut at line ends."""
        if self.stream.is_small:  # Its last line belongs in the first block, ended or not.
            yield self.whole()
            return
        pending = b""
        for chunk in self._as_utf8():
            # A carriage return at the very end may be half of a line end.
            if cut := chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -2) + 1:
                yield self._checked(pending + memoryview(chunk)[:cut])
                pending = b""
            pending += chunk[cut:]
            check_length(len(pending), f"{self.name}, line {self._number}")
        if pending:
            yield self._checked(pending)

    def whole(self) -> Lines:
        """Return all of the text as one block."""
        return self._checked(b"".join(self._as_utf8()))

    def _checked(self, data: bytes) -> Lines:
        block = Lines(
            data.removeprefix(codecs.BOM_UTF8) if self._number == 1 else data, self._number
        )
        if not _is_utf8(block.data):
            readable = block.data.decode(errors="surrogateescape").encode(errors="replace")
            differs = np.frombuffer(readable, np.uint8) != np.frombuffer(block.data, np.uint8)
            raise self._undecodable(block.number_at(int(differs.argmax())))
        self._number = block.number_at(len(block.data))
        return block

    def _as_utf8(self) -> Iterator[bytes]:
        decoder, chunks = None, self.stream.chunks
        for chunk in chain(chunks, [b""]):
            try:
                if not self.codec and not chunk.isascii():  # ASCII fits every encoding.
                    # Half a character at the end would rule out UTF-8.
                    while not chunk[-1:].isascii() and (more := next(chunks, b"")):
                        check_length(len(chunk := chunk + more), self.name)
                    self.codec = "utf-8" if _is_utf8(chunk) else _guess(chunk)
                if self.codec and self.encoding != "UTF-8":
                    decoder = decoder or codecs.getincrementaldecoder(self.codec)()
                    chunk = decoder.decode(chunk, final=not chunk).encode()
            except UnicodeError as error:
                before = chunk[: getattr(error, "start", 0)]
                raise self._undecodable(self._number + before.count(b"\n")) from None
            yield chunk

    def _undecodable(self, line: int) -> DataError:
        return DataError(
            f"{self.name}, line {line}: the bytes are not {self.encoding}. Save the file as "
            "UTF-8, or name its encoding with --encoding (latin-1 accepts any bytes)."
        )


def check_length(size: int, place: str) -> None:
    """Refuse a text of `size` bytes if that is past the limit."""
    if size > limits.TEXT_BYTES:
        raise DataError(
            f"{place}: a text is longer than the limit of {limits.TEXT_BYTES / 2**20:g} MB. "
            "Split it, or look there for a quote that is never closed."
        )


def _is_utf8(data: bytes) -> bool:
    with suppress(ValueError):
        strings([data]).validate(full=True)  # Several times faster than decoding.
        return True
    return False


def _guess(data: bytes) -> str:
    from ftfy import guess_bytes

    return guess_bytes(data)[1]


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)  # Unlike a look-up, this refuses codecs such as "zip".
    except (LookupError, ValueError):
        raise DataError(
            f"Unknown --encoding {encoding!r}. Usual ones are utf-8, utf-16 and windows-1252."
        ) from None
    return codecs.lookup(encoding).name
