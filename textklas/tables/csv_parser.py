"""The rows of a CSV file, parsed by Arrow a block at a time."""

import codecs
import re
from collections.abc import Iterator
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from textklas.tables.decoding import Lines, check_length
from textklas.tables.formulas import unguard
from textklas.tables.mending import RowPattern
from textklas.tables.quotes import find_quotes

# Python's csv module leaves a lone CR unquoted, and Arrow would end the row there.
LONE_CR = re.compile(rb"\r(?!\r{0,9}(?:\n|\Z))")
HIDDEN_CR = b"\xff"  # Never part of UTF-8.


class CsvParser:
    """`ours` marks a file of our writer, and `cr_only` one whose rows end in a bare CR."""

    def __init__(
        self, columns: list[str], pattern: RowPattern, *, ours: bool, cr_only: bool
    ) -> None:
        self.pattern, self.separator = pattern, pattern.separator
        self.ours, self.cr_only = ours, cr_only
        self.schema = pa.schema([(column, pa.string()) for column in columns])

    def batches(self, blocks: Iterator[Lines]) -> Iterator[pa.RecordBatch]:
        """Parse each block. A row that goes on in the next block waits for it."""
        rest = Lines(b"", 0)
        for data, number in blocks:
            if not self.cr_only and b"\r" in data:
                data = LONE_CR.sub(HIDDEN_CR, data)
            block = Lines(rest.data + data, rest.number if rest.data else number)
            try:
                end = self._end_of_rows(block.data)
                batches = self._parse(block.data[:end])
            except ValueError:
                mended, end = self.pattern.mend(block, is_last=False)
                batches = self._parse(mended)
            yield from batches
            rest = block.after(end) if end < len(block.data) else Lines(b"", 0)
            check_length(len(rest.data), f"{self.pattern.file}, line {rest.number}")
        if rest.data:
            yield from self._parse(self.pattern.mend(rest, is_last=True)[0])

    def _end_of_rows(self, data: bytes) -> int:
        """Where the last whole row ends. Raise if Arrow would misread the quotes."""
        if b'"' not in data:
            return len(data)
        quotes = find_quotes(data, self.separator)
        if len(quotes.broken):
            raise ValueError("text follows a closing quote")
        is_doubtful = not self.ours and self.pattern.may_join_rows
        if not (is_doubtful or quotes.unclosed):
            return len(data)
        end = ord("\r" if self.cr_only else "\n")
        breaks = np.flatnonzero(np.frombuffer(data, np.uint8) == end)
        if is_doubtful and any(self.pattern.joins_rows(data[c]) for c in quotes.cells_at(breaks)):
            raise ValueError("two stray quotes have rows between them")
        if not quotes.unclosed:
            return len(data)
        return int(breaks[quotes.outside(breaks)].max(initial=-1)) + 1

    def _parse(self, data: bytes) -> list[pa.RecordBatch]:
        if not data:
            return []
        # In a single column, a blank line is an empty cell.
        is_list, has_hidden = len(self.schema) == 1, HIDDEN_CR in data
        has_mark = data.startswith(codecs.BOM_UTF8)  # Arrow would drop it from a first line.
        data = b"\n" * has_mark + data
        table = csv.read_csv(
            pa.BufferReader(data.replace(b"\r\r\n", b"\n") if is_list and not self.ours else data),
            csv.ReadOptions(
                column_names=self.schema.names,
                block_size=len(data) + 1,
                use_threads=False,
                skip_rows=int(has_mark),
            ),
            csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=not is_list),
            csv.ConvertOptions(column_types=self.schema, check_utf8=False),
        )
        batches = []
        for columns in (batch.columns for batch in table.to_batches()):
            if has_hidden:
                columns = [pc.replace_substring(cells, HIDDEN_CR, "\r") for cells in columns]
            if self.ours:
                columns = [unguard(cells, self.separator) for cells in columns]
            batch = pa.RecordBatch.from_arrays(columns, schema=self.schema)
            batches.append(batch if self.ours or is_list else _without_empty_rows(batch))
        return batches


def _without_empty_rows(batch: pa.RecordBatch) -> pa.RecordBatch:
    used = reduce(pc.or_, (pc.binary_length(cells).cast(pa.bool_()) for cells in batch.columns))
    return batch.filter(used) if used.false_count else batch
