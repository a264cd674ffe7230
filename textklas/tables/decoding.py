"""Bytes in any encoding as numbered blocks of whole UTF-8 lines."""

import codecs
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from textklas import limits
from textklas.errors import DataError
from textklas.tables.arrays import strings
from textklas.tables.source import ByteStream

# What Indonesian text is saved in. Given every code page, a detector guesses on short files.
ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "latin-1",
)
DISPLAY_NAMES = {"utf-8-sig": "UTF-8", "cp1252": "Windows-1252", "iso8859-1": "Latin-1"}


class Lines(NamedTuple):
    """Whole lines of UTF-8, and the number of the first."""

    data: bytes
    line: int

    def line_at(self, position: int) -> int:
        end = b"\n" if b"\n" in self.data else b"\r"
        before = np.frombuffer(self.data, np.uint8, position)
        return self.line + int(np.count_nonzero(before == end[0]))

    def after(self, position: int) -> "Lines":
        return Lines(self.data[position:], self.line_at(position))


class TextStream:
    """A source read as text."""

    def __init__(self, source: ByteStream, encoding: str | None) -> None:
        self.name, self.source = source.name, source
        self.codec = encoding and _codec(encoding)
        self._line = 1

    @property
    def encoding(self) -> str:
        codec = self.codec or "utf-8"
        return DISPLAY_NAMES.get(codec, codec.upper())

    def blocks(self) -> Iterator[Lines]:
        if self.source.is_small:  # Its last line belongs in the first block, ended or not.
            yield self.whole()
            return
        pending = b""
        for chunk in self.chunks():
            pending += chunk
            # A carriage return at the very end may be half of a line end.
            if cut := pending.rfind(b"\n") + 1 or pending.rfind(b"\r", 0, -2) + 1:
                yield self.block(pending[:cut])
                pending = pending[cut:]
            check_length(len(pending), f"{self.name}, line {self._line}")
        if pending:
            yield self.block(pending)

    def whole(self) -> Lines:
        return self.block(b"".join(self.chunks()))

    def block(self, data: bytes) -> Lines:
        """Number and check the next stretch of `chunks`."""
        block = Lines(data.removeprefix(codecs.BOM_UTF8) if self._line == 1 else data, self._line)
        try:
            strings([block.data]).validate(full=True)  # Several times faster than decoding.
        except ValueError:
            readable = block.data.decode(errors="surrogateescape").encode(errors="replace")
            differs = np.frombuffer(readable, np.uint8) != np.frombuffer(block.data, np.uint8)
            raise self._undecodable(block.line_at(int(differs.argmax()))) from None
        self._line = block.line_at(len(block.data))
        return block

    def chunks(self) -> Iterator[bytes]:
        """Recode to UTF-8. Plain ASCII says nothing of the encoding, so the choice waits."""
        decoder = None
        for chunk in chain(self.source.chunks, [b""]):
            if not self.codec and (not chunk.isascii() or b"\0" in chunk):
                if not chunk[-1:].isascii():  # Half a character would rule out UTF-8.
                    chunk += next(self.source.chunks, b"")
                self.codec = self._detect(chunk)
            if not self.codec or self.codec in ("utf-8", "utf-8-sig"):
                yield chunk
                continue
            decoder = decoder or codecs.getincrementaldecoder(self.codec)()
            try:
                yield decoder.decode(chunk, final=not chunk).encode()
            except UnicodeError as error:
                before = chunk[: getattr(error, "start", 0)]
                raise self._undecodable(self._line + before.count(b"\n")) from None

    def _detect(self, chunk: bytes) -> str:
        import chardet

        found = chardet.detect(
            chunk, max_bytes=len(chunk), include_encodings=ENCODINGS, prefer_superset=True
        )
        if not found["encoding"]:
            raise DataError(
                f"{self.name} is not text, a workbook or Parquet. Save it as CSV or xlsx, "
                "or name its encoding with --encoding."
            )
        return _codec(found["encoding"])

    def _undecodable(self, line: int) -> DataError:
        return DataError(
            f"{self.name}, line {line}: the bytes are not {self.encoding}. Save the file as "
            "UTF-8, or name its encoding with --encoding (latin-1 accepts any bytes)."
        )


def check_length(size: int, place: str) -> None:
    if size > limits.TEXT_BYTES:
        raise DataError(
            f"{place}: a text is longer than the limit of {limits.TEXT_BYTES / 2**20:g} MB. "
            "Split it, or look there for a quote that is never closed."
        )


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)  # Unlike a look-up, this refuses codecs such as "zip".
    except (LookupError, ValueError):
        raise DataError(
            f"Unknown --encoding {encoding!r}. Usual ones are utf-8, utf-16 and windows-1252."
        ) from None
    return codecs.lookup(encoding).name
