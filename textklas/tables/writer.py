"""Streaming rows to a file or to standard output."""

import codecs
import gzip
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from pyarrow import csv

from textklas.errors import DataError
from textklas.files import atomic_path, check_standard_output, check_writable
from textklas.tables.arrays import concat, content, filled, no_rows, strings
from textklas.tables.cells import as_json, as_text
from textklas.tables.dialect import SEPARATORS, parse_separator
from textklas.tables.formulas import guard
from textklas.tables.source import BATCH_ROWS

TEXT_SUFFIXES = (".csv", ".tsv", ".jsonl")
SUFFIXES = (*TEXT_SUFFIXES, ".xlsx", ".parquet", *(f"{text}.gz" for text in TEXT_SUFFIXES))


class Encoded(NamedTuple):
    """A batch that is ready to be written."""

    schema: pa.Schema
    data: Any


class Writer:
    """Takes batches of one schema. The first gives the header, even if it has no rows."""

    def __init__(self, sink: Any) -> None:
        self._sink, self._started = sink, False

    def encode(self, batch: pa.RecordBatch) -> Encoded:
        """Do the costly part of `write` ahead. Safe in any thread and any order."""
        try:
            return Encoded(batch.schema, self._encode(batch))
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise DataError(f"A column cannot be text ({error}). Write .parquet instead.") from None

    def write(self, batch: pa.RecordBatch | Encoded) -> None:
        """Add rows to the end of the output."""
        schema, data = batch if isinstance(batch, Encoded) else self.encode(batch)
        if not self._started:
            self._start(schema)
            self._started = True
        self._put(data)

    def _encode(self, batch: pa.RecordBatch) -> Any:
        return batch

    def _start(self, schema: pa.Schema) -> None:
        pass

    def _put(self, data: Any) -> None:
        self._sink.write(data)


class _Text(Writer):
    def _put(self, data: Any) -> None:
        self._sink.write(data)
        self._sink.flush()


class _Delimited(_Text):
    def __init__(self, sink: Any, separator: str) -> None:
        super().__init__(sink)
        self._separator = separator
        self._options = csv.WriteOptions(include_header=False, delimiter=separator)

    def _encode(self, batch: pa.RecordBatch) -> pa.Buffer:
        columns = [
            c if _is_number(c.type) else guard(as_text(c), self._separator) for c in batch.columns
        ]
        if len(columns) == 1:  # A lone null would be a blank line, which readers skip.
            columns = [filled(as_text(columns[0]))]
        out = pa.BufferOutputStream()
        csv.write_csv(pa.RecordBatch.from_arrays(columns, batch.schema.names), out, self._options)
        return out.getvalue()

    def _start(self, schema: pa.Schema) -> None:
        names = [strings([name]) for name in schema.names]
        self._put(self._encode(pa.record_batch(names, schema.names)))


class _JsonLines(_Text):
    def _encode(self, batch: pa.RecordBatch) -> bytes:
        return content(concat(as_json(batch.to_struct_array()), "\n")) if len(batch) else b""


class _Parquet(Writer):
    def __init__(self, path: Path, stack: ExitStack) -> None:
        super().__init__(None)
        self._path, self._stack = path, stack

    def _start(self, schema: pa.Schema) -> None:
        from pyarrow.parquet import ParquetWriter

        try:
            self._sink = self._stack.enter_context(ParquetWriter(self._path, schema))
        except pa.ArrowNotImplementedError as error:
            raise DataError(f"Parquet cannot hold a column ({error}). Write .jsonl.") from None


@contextmanager
def open_writer(
    target: str | Path | None,
    *,
    inputs: Sequence[Path] = (),
    json: bool = False,
    separator: str | None = None,
) -> Iterator[Writer]:
    """Open a file for rows, in the format of its extension. It appears only once it is complete.

    None or "-" is standard output, as CSV or with `json` as JSON Lines. `separator` is for CSV.
    No file in `inputs` is ever overwritten.
    """
    target = None if str(target) == "-" else target
    name = str(target or (".jsonl" if json else ".csv")).lower()
    suffix = next((suffix for suffix in SUFFIXES if name.endswith(suffix)), "")
    if target:
        check_writable(Path(target), inputs)
    if not suffix:
        raise DataError(f"Cannot tell the format of {target}. End it with {', '.join(SUFFIXES)}.")
    if json and not suffix.startswith(".jsonl"):
        raise DataError(
            f"--json does not go with -o {target}. Leave it out, or write a .jsonl file."
        )
    if separator and not suffix.startswith(".csv"):
        raise DataError("--output-separator is for CSV. Leave it out, or write a .csv file.")
    separator = parse_separator(
        separator or ("tab" if "tsv" in suffix else ","), "--output-separator"
    )
    if separator not in SEPARATORS:
        raise DataError("Give --output-separator a comma, a semicolon, a bar or tab.")
    if target is None:
        check_standard_output(inputs)
        sys.stdout.flush()
        yield _JsonLines(sys.stdout.buffer) if json else _Delimited(sys.stdout.buffer, separator)
        return
    with _writing(Path(target)) as path, ExitStack() as stack:
        yield _open(path, suffix, separator, stack)


def write_workbook(target: str | Path, sheets: Mapping[str, pa.Table]) -> None:
    """Write an xlsx file with one sheet for each name and table."""
    from textklas.tables.xlsx import open_sheets

    with _writing(Path(target)) as path, open_sheets(path, list(sheets)) as opened:
        for sheet, table in zip(opened, sheets.values(), strict=True):
            for batch in table.to_batches(BATCH_ROWS) or [no_rows(table.schema)]:
                sheet.write(batch)


def _open(path: Path, suffix: str, separator: str, stack: ExitStack) -> Writer:
    if suffix == ".parquet":
        return _Parquet(path, stack)
    if suffix == ".xlsx":
        from textklas.tables.xlsx import open_sheets

        return Writer(*stack.enter_context(open_sheets(path, ["Sheet1"])))
    sink: Any = stack.enter_context(path.open("wb"))
    if suffix.endswith(".gz"):
        sink = stack.enter_context(gzip.GzipFile(fileobj=sink, compresslevel=3, mtime=0, mode="wb"))
    if suffix.startswith(".jsonl"):
        return _JsonLines(sink)
    sink.write(codecs.BOM_UTF8)  # Without it Excel reads Windows-1252 and garbles emoji.
    return _Delimited(sink, separator)


@contextmanager
def _writing(target: Path) -> Iterator[Path]:
    try:
        with atomic_path(target) as path:
            yield path
    except OSError as error:
        raise DataError(
            f"Cannot write {target}: {error.strerror or error}. Check that the disk has room, "
            "and that the file is not read-only or open in Excel."
        ) from None


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind)
