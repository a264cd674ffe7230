"""CSV and TSV, parsed by Arrow a block at a time."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from textklas.errors import DataError
from textklas.tables import dialect
from textklas.tables.arrays import layout
from textklas.tables.decoding import Block, Text, check_length
from textklas.tables.formulas import unguard
from textklas.tables.header import column_names, find_header
from textklas.tables.quotes import NO_QUOTES, Quotes, find_quotes
from textklas.tables.source import Rows

MAX_COLUMNS = 16_384  # Excel's limit.
WRAPPED = (
    "It looks as if Excel put each whole line in one cell and saved that. Use the original "
    "file, or split the cells with Data > Text to Columns."
)


def read_delimited(
    text: Text, head: Block, rest: Iterator[Block], separator: str, header: bool | None
) -> Rows:
    records = dialect.sample(head.data, separator)
    at = find_header([record.cells for record in records], header)
    top, width, start = None, dialect.usual_width(records[at or 0 :]), 0
    if at is not None:
        top, _, start = records[at]
        body = records[at + 1 :]
        # The header sets the width, unless it and the rows differ by closing separators only.
        width = dialect.usual_width(body) if body else len(top)
        if any(top[width:]) or any(any(row.cells[len(top) :]) for row in body):
            width = len(top)
        if separator == "," and top[-1].endswith(";"):
            raise DataError(f"{text.name} mixes commas and semicolons. {WRAPPED}")
    if width > MAX_COLUMNS:
        raise DataError(f"{text.name} has over {MAX_COLUMNS:,} columns. Check --separator.")

    names = column_names(top, width)
    unused = set()
    if text.source.is_small and len(head.data) > start:  # Only then are all rows known.
        unused = {
            name
            for name, cell in zip(names, [*(top or ()), *[""] * width], strict=False)
            if not cell
        }
    # Our writer quotes every name, and means its empty rows and guarded formulas.
    first = head.data[:start].rstrip(b"\r\n")
    ours = at == 0 and first.startswith(b'"') and first.endswith(b'"')
    parser = _Parser(text.name, names, separator, ours)
    batches = parser.batches(chain([head.after(start)], rest))
    schema = parser.schema
    if unused:
        whole = list(batches)
        used = [n for n in names if n not in unused or any(_has_text(b[n]) for b in whole)] or names
        schema, batches = pa.schema(map(schema.field, used)), (b.select(used) for b in whole)
    return Rows(_describe(separator, at), schema, batches)


def _describe(separator: str, header_at: int | None) -> str:
    known = dialect.SEPARATORS | {dialect.ONE_COLUMN: "one column"}
    kind = "TSV" if separator == "\t" else f"CSV, {known.get(separator, repr(separator))}"
    return kind + (", no header" if header_at is None else ", title skipped" if header_at else "")


def _has_text(column: pa.Array) -> bool:
    offsets, _ = layout(column)
    return offsets[-1] > offsets[0]


class _Parser:
    def __init__(self, name: str, columns: list[str], separator: str, ours: bool) -> None:
        self.name, self.separator, self.ours = name, separator, ours
        self.schema = pa.schema([(column, pa.string()) for column in columns])
        self.quoted = True if ours else None  # Unknown until a cell starts with a quote.

    def batches(self, blocks: Iterator[Block]) -> Iterator[pa.RecordBatch]:
        pending = None
        for block in blocks:
            if pending:
                block = Block(pending.data + block.data, pending.line)
            quotes, pending = self._quotes(block), None
            if quotes.unclosed:  # A cell goes on in the next block.
                cut = int(quotes.row_ends(block.data).max(initial=0))
                block, pending = Block(block.data[:cut], block.line), block.after(cut)
                check_length(len(pending.data), f"{self.name}, line {pending.line}")
            yield from self._parse(block, quotes)
        if pending:
            if self.quoted or not self._rows_are_lines(pending):
                raise self._fault(pending.line, "a quote is never closed. Close or remove it.")
            self.quoted = False
            yield from self._parse(pending, NO_QUOTES)

    def _quotes(self, block: Block) -> Quotes:
        quotes = NO_QUOTES if self.quoted is False else find_quotes(block.data, self.separator)
        if self.quoted is None and len(quotes.closes):
            self.quoted = not self._is_unquoted(block, quotes)
            return self._quotes(block)
        if len(quotes.broken):
            raise self._fault(
                block.line_at(quotes.broken[0]),
                "a quoted cell has a stray quote, or is not closed, so its end is unclear. "
                'Write each quote inside a cell twice (""), or export the data again.',
            )
        return quotes

    def _is_unquoted(self, block: Block, quotes: Quotes) -> bool:
        """Whether quotes are just part of the text, as in files written by joining strings."""
        lines = len(block.data.splitlines())
        if len(quotes.broken):
            suspect = len(quotes.closes) - len(quotes.broken) < lines / 2
        else:  # Two unrelated quotes would pair up and swallow the rows between them.
            breaks = np.flatnonzero(np.frombuffer(block.data, np.uint8) == ord("\n"))
            suspect = self.separator == "\t" and not quotes.outside(breaks).all()
        return suspect and self._rows_are_lines(block)

    def _rows_are_lines(self, block: Block) -> bool:
        counts = {line.count(self.separator.encode()) for line in block.data.splitlines() if line}
        return counts == {len(self.schema) - 1}

    def _parse(self, block: Block, quotes: Quotes) -> Iterator[pa.RecordBatch]:
        if not block.data:
            return
        # Arrow takes U+FEFF at the start of its input for a byte order mark.
        data = b"\n" + block.data if block.data.startswith(b"\xef\xbb\xbf") else block.data
        try:
            table = csv.read_csv(
                pa.BufferReader(data),
                csv.ReadOptions(
                    column_names=self.schema.names, block_size=len(data) + 1, use_threads=False
                ),
                csv.ParseOptions(
                    delimiter=self.separator,
                    quote_char=self.quoted is not False and '"',
                    invalid_row_handler=lambda row: "skip" if self._is_blank(row.text) else "error",
                ),
                csv.ConvertOptions(column_types=self.schema, check_utf8=False),
            )
        except pa.ArrowInvalid as error:
            raise self._misfit(block, quotes) or error from None
        yield from map(self._finish, table.to_batches())

    def _finish(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        if self.ours:
            return pa.RecordBatch.from_arrays([*map(unguard, batch.columns)], schema=self.schema)
        if batch.num_columns == 1:
            return batch
        used = reduce(pc.or_, (pc.binary_length(cells).cast(pa.bool_()) for cells in batch.columns))
        return batch.filter(used) if used.false_count else batch

    def _is_blank(self, row: str) -> bool:
        return not row.strip(f"{self.separator} \t\r\n\x1a")

    def _misfit(self, block: Block, quotes: Quotes) -> DataError | None:
        """Find the row that Arrow refused: it counts rows, and people look for lines."""
        marks = np.flatnonzero(np.frombuffer(block.data, np.uint8) == ord(self.separator))
        bounds = np.concatenate([[0], quotes.row_ends(block.data), [len(block.data)]])
        widths = np.diff(marks[quotes.outside(marks)].searchsorted(bounds)) + 1
        for at in np.flatnonzero(widths != len(self.schema)):
            row = block.data[bounds[at] : bounds[at + 1]].decode().rstrip("\r\n")
            if self._is_blank(row):
                continue
            advice = "Mend that line: a text with the separator or a line break needs quotes."
            if widths[at] == 1 and re.fullmatch(r'".*,.*"', row) and self.separator == ",":
                advice = WRAPPED
            found = f"expected {len(self.schema)} cells but found {widths[at]} in {row[:60]!r}."
            return self._fault(block.line_at(bounds[at]), f"{found} {advice}")
        return None

    def _fault(self, line: int, what: str) -> DataError:
        return DataError(f"{self.name}, line {line}: {what}")
