"""CSV and TSV: from the first rows to the columns."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import pyarrow as pa

from textklas import limits
from textklas.errors import DataError
from textklas.tables import dialect
from textklas.tables.arrays import content
from textklas.tables.csv_parser import CsvParser
from textklas.tables.decoding import Lines, TextStream
from textklas.tables.header import (
    column_names,
    find_header,
    first_row,
    header_note,
    without_headers,
)
from textklas.tables.mending import WRAPPED, RowPattern
from textklas.tables.source import RowStream


def read_delimited(
    text: TextStream, head: Lines, rest: Iterator[Lines], separator: str, header: bool | None
) -> RowStream:
    """Find the header in the first block, `head`, and parse everything below it."""
    records = dialect.sample(head.data, separator)
    cells = [record.cells for record in records]
    at = find_header(cells, header)
    top, body, start, width = None, records, 0, dialect.usual_width(records)
    if at is not None:
        below = first_row(cells, at)
        top, body, start = cells[at], records[below:], records[below - 1].end
        width = _width(top, body)
        if separator == "," and top[-1].endswith(";"):
            raise DataError(f"{text.name} mixes commas and semicolons. {WRAPPED}")
    if width > limits.COLUMNS:
        raise DataError(f"{text.name} has over {limits.COLUMNS:,} columns. Check --separator.")

    # Our writer quotes every name, and means its empty rows and guarded formulas.
    first = head.data[:start].rstrip(b"\r\n")
    ours = at == 0 and first.startswith(b'"') and first.endswith(b'"')
    cr_only = sum(head.data[end - 1] == ord("\r") for _, end in records) >= len(records) / 2
    fitting = [record.cells for record in body if len(record.cells) == width]
    pattern = RowPattern(
        text.name, separator, width, fitting, head.data[: body[-1].end] if body else b""
    )
    parser = CsvParser(column_names(top, width), pattern, ours=ours, cr_only=cr_only)
    if text.stream.is_small:  # Blank lines at the very end are no rows.
        head = Lines(head.data[:start] + head.data[start:].rstrip(b"\r\n"), head.number)
    batches = parser.batches(chain([head.after(start)], rest))
    rows = RowStream(
        _describe(separator) + header_note(at),
        parser.schema,
        (without_headers(batch, top) for batch in batches),
        ("separator", "encoding", "header"),
    )
    unnamed = {n for n in range(width) if not any((top or [])[n : n + 1])}
    return _without_unused(rows, unnamed) if unnamed and text.stream.is_small else rows


def _width(header: list[str], body: list[dialect.Record]) -> int:
    """The header's, unless it and the rows differ by closing separators only."""
    usual = dialect.usual_width(body)
    if not body or any(header[usual:]) or any(any(row.cells[len(header) :]) for row in body):
        return len(header)
    return usual


def _without_unused(rows: RowStream, unnamed: set[int]) -> RowStream:
    """Drop the empty columns that Excel leaves, which is safe only once all rows are seen."""
    batches, every = list(rows.batches), range(len(rows.schema))
    used = [n for n in every if n not in unnamed or any(content(b[n]) for b in batches)]
    schema = pa.schema(rows.schema.field(n) for n in used or every)
    return replace(rows, schema=schema, batches=(b.select(schema.names) for b in batches))


def _describe(separator: str) -> str:
    known = dialect.SEPARATORS | {dialect.ONE_COLUMN: "one column"}
    return "TSV" if separator == "\t" else f"CSV, {known.get(separator, repr(separator))}"
