"""A folder of .txt files: a file a text, a subfolder a class."""

import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from textklas.errors import DataError
from textklas.tables.arrays import strings
from textklas.tables.decoding import TextStream, check_length
from textklas.tables.source import CHUNK_BYTES, ByteStream, RowStream


def read_folder(folder: Path, encoding: str | None) -> RowStream:
    found = (path.relative_to(folder) for path in folder.rglob("*.[tT][xX][tT]") if path.is_file())
    visible = (file for file in found if not any(part.startswith(".") for part in file.parts))
    files = sorted(visible, key=_natural_order)
    if not files:
        raise DataError(f"The folder {folder} has no .txt files. To read other files, name them.")
    names = ["file", "text", "label"][: 3 if any(file.parent.name for file in files) else 2]
    schema = pa.schema([(name, pa.string()) for name in names])

    def batches() -> Iterator[pa.RecordBatch]:
        rows, size = [], 0
        for file in files:
            text = _read(folder / file, encoding)
            rows.append((file.as_posix(), text, "/".join(file.parent.parts)))
            size += len(text)
            if size > CHUNK_BYTES or file is files[-1]:
                columns = [strings(cells) for cells in zip(*rows, strict=True)]
                yield pa.RecordBatch.from_arrays(columns[: len(names)], schema=schema)
                rows, size = [], 0

    return RowStream("folder of text files", schema, batches())


def _read(path: Path, encoding: str | None) -> bytes:
    data = b""
    for block in TextStream(ByteStream(path), encoding).blocks():
        data += block.data
        check_length(len(data), str(path))
    return data.rstrip(b"\r\n")


def _natural_order(file: Path) -> list[str]:
    """2.txt comes before 10.txt."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in file.parts]
