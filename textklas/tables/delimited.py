"""CSV and TSV: from the first rows to the columns."""

from collections.abc import Iterator
from itertools import chain

import pyarrow as pa

from textklas.errors import DataError
from textklas.tables import dialect
from textklas.tables.arrays import content
from textklas.tables.csv_parser import WRAPPED, Parser
from textklas.tables.decoding import Lines, TextStream
from textklas.tables.header import column_names, find_header, header_note
from textklas.tables.source import RowStream

MOST_COLUMNS = 16_384  # As in Excel.


def read_delimited(
    text: TextStream, head: Lines, rest: Iterator[Lines], separator: str, header: bool | None
) -> RowStream:
    records = dialect.sample(head.data, separator)
    at = find_header([record.cells for record in records], header)
    top, start, width = None, 0, dialect.usual_width(records)
    if at is not None:
        top, start = records[at]
        width = _width(top, records[at + 1 :])
        if separator == "," and top[-1].endswith(";"):
            raise DataError(f"{text.name} mixes commas and semicolons. {WRAPPED}")
    if width > MOST_COLUMNS:
        raise DataError(f"{text.name} has over {MOST_COLUMNS:,} columns. Check --separator.")

    # Our writer quotes every name, and means its empty rows and guarded formulas.
    first = head.data[:start].rstrip(b"\r\n")
    ours = at == 0 and first.startswith(b'"') and first.endswith(b'"')
    cr_only = sum(head.data[end - 1] == ord("\r") for _, end in records) >= len(records) / 2
    parser = Parser(text.name, column_names(top, width), separator, ours=ours, cr_only=cr_only)
    batches = parser.batches(chain([head.after(start)], rest))
    rows = RowStream(_describe(separator) + header_note(at), parser.schema, batches)
    unnamed = {n for n in range(width) if not any((top or [])[n : n + 1])}
    return _without_unused(rows, unnamed) if unnamed and text.source.is_small else rows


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
    return RowStream(rows.format, schema, (batch.select(schema.names) for batch in batches))


def _describe(separator: str) -> str:
    known = dialect.SEPARATORS | {dialect.ONE_COLUMN: "one column"}
    return "TSV" if separator == "\t" else f"CSV, {known.get(separator, repr(separator))}"
