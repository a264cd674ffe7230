"""The rows of a CSV file, parsed by Arrow a block at a time, with faults named by line."""

import re
from collections.abc import Iterator
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from textklas.errors import DataError
from textklas.tables.decoding import Lines, check_length
from textklas.tables.formulas import unguard
from textklas.tables.quotes import NO_QUOTES, Quotes, find_quotes

WRAPPED = (
    "It looks as if Excel put each whole line in one cell and saved that. Use the original "
    "file, or split the cells with Data > Text to Columns."
)
# Python's csv module leaves a lone CR unquoted, and Arrow would end the row there.
LONE_CR = re.compile(rb"\r(?!\r{0,9}(?:\n|\Z))")
HIDDEN_CR = b"\xff"  # Never part of UTF-8.


class Parser:
    """`ours` marks a file of our writer, and `cr_only` one whose rows end in a bare CR."""

    def __init__(
        self, name: str, columns: list[str], separator: str, *, ours: bool, cr_only: bool
    ) -> None:
        self.name, self.separator, self.ours, self.cr_only = name, separator, ours, cr_only
        self.schema = pa.schema([(column, pa.string()) for column in columns])
        self.quoted = True if ours else None  # Unknown until a cell starts with a quote.

    def batches(self, blocks: Iterator[Lines]) -> Iterator[pa.RecordBatch]:
        pending = None
        for block in blocks:
            if not self.cr_only and b"\r" in block.data:
                block = Lines(LONE_CR.sub(HIDDEN_CR, block.data), block.line)
            if pending:
                block = Lines(pending.data + block.data, pending.line)
            quotes, pending = self._quotes(block), None
            if quotes.unclosed:  # A cell goes on in the next block.
                cut = int(quotes.row_ends(block.data).max(initial=0))
                block, pending = Lines(block.data[:cut], block.line), block.after(cut)
                check_length(len(pending.data), f"{self.name}, line {pending.line}")
            yield from self._parse(block, quotes)
        if pending:
            if self.quoted or not self._rows_are_lines(pending):
                raise self._fault(pending.line, "a quote is never closed. Close or remove it.")
            self.quoted = False
            yield from self._parse(pending, NO_QUOTES)

    def _quotes(self, block: Lines) -> Quotes:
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

    def _is_unquoted(self, block: Lines, quotes: Quotes) -> bool:
        """Whether quotes are just part of the text, as in files written by joining strings."""
        lines = len(block.data.splitlines())
        if len(quotes.broken):
            suspect = len(quotes.closes) - len(quotes.broken) < lines / 2
        else:  # Two unrelated quotes would pair up and swallow the rows between them.
            breaks = np.flatnonzero(np.frombuffer(block.data, np.uint8) == ord("\n"))
            suspect = self.separator == "\t" and not quotes.outside(breaks).all()
        return suspect and self._rows_are_lines(block)

    def _rows_are_lines(self, block: Lines) -> bool:
        counts = {line.count(self.separator.encode()) for line in block.data.splitlines() if line}
        return counts == {len(self.schema) - 1}

    def _parse(self, block: Lines, quotes: Quotes) -> Iterator[pa.RecordBatch]:
        if not block.data:
            return
        data = block.data
        if data.startswith(b"\xef\xbb\xbf"):  # Arrow would drop it as a byte order mark.
            data = b"\n" + data
        # Arrow decodes a row to show it to the handler, which a hidden CR does not survive.
        skip_blank = None if HIDDEN_CR in data else self._skip_blank
        try:
            table = csv.read_csv(
                pa.BufferReader(data),
                csv.ReadOptions(
                    column_names=self.schema.names, block_size=len(data) + 1, use_threads=False
                ),
                csv.ParseOptions(
                    delimiter=self.separator,
                    quote_char=self.quoted is not False and '"',
                    invalid_row_handler=skip_blank,
                ),
                csv.ConvertOptions(column_types=self.schema, check_utf8=False),
            )
        except pa.ArrowInvalid as error:
            raise self._misfit(block, quotes) or error from None
        for batch in table.to_batches():
            columns = batch.columns
            if HIDDEN_CR in data:
                columns = [pc.replace_substring(cells, HIDDEN_CR, "\r") for cells in columns]
            if self.ours:
                columns = [unguard(cells) for cells in columns]
            yield self._without_empty_rows(pa.RecordBatch.from_arrays(columns, schema=self.schema))

    def _without_empty_rows(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        if self.ours or batch.num_columns == 1:
            return batch
        used = reduce(pc.or_, (pc.binary_length(cells).cast(pa.bool_()) for cells in batch.columns))
        return batch.filter(used) if used.false_count else batch

    def _skip_blank(self, row: csv.InvalidRow) -> str:
        return "skip" if self._is_blank(row.text) else "error"

    def _is_blank(self, row: str) -> bool:
        return not row.strip(f"{self.separator} \t\r\n\x1a")

    def _misfit(self, block: Lines, quotes: Quotes) -> DataError | None:
        """Find the row that Arrow refused: it counts rows, and people look for lines."""
        marks = np.flatnonzero(np.frombuffer(block.data, np.uint8) == ord(self.separator))
        bounds = np.concatenate([[0], quotes.row_ends(block.data), [len(block.data)]])
        widths = np.diff(marks[quotes.outside(marks)].searchsorted(bounds)) + 1
        for at in np.flatnonzero(widths != len(self.schema)):
            row = (
                block.data[bounds[at] : bounds[at + 1]]
                .replace(HIDDEN_CR, b"\r")
                .decode()
                .rstrip("\r\n")
            )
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
