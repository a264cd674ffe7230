"""A folder of .txt files: a file a text, a subfolder a class."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from textklas.errors import DataError
from textklas.tables.arrays import string_columns
from textklas.tables.decoding import TextStream, check_length
from textklas.tables.source import CHUNK_BYTES, ByteStream, RowStream

NUMBER = re.compile(r"\d+")
SHORT_BYTES = 2**15


def read_folder(folder: Path, encoding: str | None) -> RowStream:
    """Give the columns `file` and `text`, and `label` if there are subfolders."""
    files = list(_text_files(str(folder)))
    if not files:
        raise DataError(f"The folder {folder} has no .txt files. To read other files, name them.")
    names = ["file", "text", "label"][: 3 if any("/" in file for file in files) else 2]

    def parts() -> Iterator[list[tuple[str | bytes, ...]]]:
        rows, size = [], 0
        for file in files:
            text = _read(f"{folder}/{file}", encoding)
            rows.append((file, text, file.rpartition("/")[0])[: len(names)])
            size += len(text)
            if size > CHUNK_BYTES:
                yield rows
                rows, size = [], 0
        yield rows

    return RowStream.of_texts("folder of text files", names, map(string_columns, parts()))


def _text_files(folder: str, prefix: str = "") -> Iterator[str]:
    """Yield the visible files, with 2.txt before 10.txt. Strings are far faster than paths."""
    entries = [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
    for entry in sorted(entries, key=lambda e: NUMBER.sub(lambda n: n[0].zfill(20), e.name)):
        if entry.is_dir(follow_symlinks=False):
            yield from _text_files(entry.path, f"{prefix}{entry.name}/")
        elif entry.name.lower().endswith(".txt") and entry.is_file():
            yield prefix + entry.name


def _read(path: str, encoding: str | None) -> str | bytes:
    # Most files are short and in UTF-8, and a stream for each would cost more than its text.
    with open(path, "rb", buffering=0) as file, suppress(UnicodeError):  # noqa: PTH123
        data = file.read(SHORT_BYTES)
        if len(data) < SHORT_BYTES and not encoding and 0 not in data:
            return data.decode().removeprefix("\ufeff").rstrip("\r\n")
    data = b""
    for block in TextStream(ByteStream(path), encoding).blocks():
        data += block.data
        check_length(len(data), path)
    return data.rstrip(b"\r\n")
