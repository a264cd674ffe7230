"""CSV and TSV: from the first rows to the columns, and from blocks of lines to batches."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from textklas import limits
from textklas.errors import DataError
from textklas.tables import dialect
from textklas.tables.arrays import content
from textklas.tables.decoding import Lines, TextStream, check_length
from textklas.tables.formulas import unguard
from textklas.tables.header import Header, find_header
from textklas.tables.mending import HIDDEN_CR, LONE_CR, WRAPPED, RowPattern
from textklas.tables.quotes import find_quotes
from textklas.tables.source import RowStream


def read_delimited(
    text: TextStream, head: Lines, rest: Iterator[Lines], separator: str, has_header: bool | None
) -> RowStream:
    """Find the header in the first block, `head`, and parse everything below it."""
    if has_gaps := dialect.has_gaps(head.data, separator):
        head = head._replace(data=dialect.without_gaps(head.data, separator))
    records = dialect.sample(head.data, separator)
    header = find_header([record.cells for record in records], has_header)
    body, start = records[header.height :], records[header.height - 1].end if header.height else 0
    width = _width(header, body)
    if separator == "," and header.cells and header.cells[-1].endswith(";"):
        raise DataError(f"{text.name} mixes commas and semicolons. {WRAPPED}")
    if width > limits.COLUMNS:
        raise DataError(f"{text.name} has over {limits.COLUMNS:,} columns. Check --separator.")

    fitting = [record.cells for record in body if len(record.cells) == width]
    sampled, top = head.data[: body[-1].end] if body else b"", head.data[:start].rstrip(b"\r\n")
    schema = pa.schema([(name, pa.string()) for name in header.names(width)])
    parser = _Parser(
        schema,
        RowPattern(text.name, separator, width, fitting, sampled),
        ours=header.at == 0 and top.startswith(b'"') and top.endswith(b'"') and not has_gaps,
        has_gaps=has_gaps,
        cr_only=sum(head.data[end - 1] == ord("\r") for _, end in records) >= len(records) / 2,
    )
    head = head.after(start)
    if text.stream.is_small:  # Blank lines at the very end are no rows.
        head = Lines(head.data.rstrip(b"\r\n"), head.number)
    batches = map(header.dropped_from, parser.batches(chain([head], rest)))
    kind = dialect.describe(separator) + header.note()
    rows = RowStream(kind, schema, batches, ("separator", "encoding", "header"))
    return _without_unused(rows, header) if text.stream.is_small else rows


def _without_unused(rows: RowStream, header: Header) -> RowStream:
    """Drop the empty columns that Excel leaves, which is safe only once all rows are seen."""
    seen, every = list(rows.batches), range(len(rows.schema))
    used = [n for n in every if any(header.cells[n : n + 1]) or any(content(b[n]) for b in seen)]
    schema = pa.schema(map(rows.schema.field, used or every))
    return replace(rows, schema=schema, batches=(batch.select(schema.names) for batch in seen))


def _width(header: Header, body: list[dialect.Record]) -> int:
    """The header's, unless it and the rows differ by closing separators only."""
    usual, own = dialect.usual_width(body), len(header.cells)
    differs = not body or any(header.cells[usual:]) or any(any(row.cells[own:]) for row in body)
    return own if own and differs else usual


@dataclass(frozen=True)
class _Parser:
    """Arrow parses the blocks that are sound, and the others once they are mended.

    A file is `ours` if it quotes every name, as our writer does; then it means its empty rows and
    its guarded formulas. One that `has_gaps` has spaces before its quotes. `cr_only` marks one
    whose rows end in a bare CR.
    """

    schema: pa.Schema
    pattern: RowPattern
    ours: bool
    has_gaps: bool
    cr_only: bool

    def batches(self, blocks: Iterator[Lines]) -> Iterator[pa.RecordBatch]:
        """Parse each block. A row that goes on in the next block waits for it."""
        rest = Lines(b"", 0)
        for data, number in blocks:
            if not self.cr_only and b"\r" in data:
                data = LONE_CR.sub(HIDDEN_CR, data)
            block = Lines(rest.data + data, rest.number if rest.data else number)
            if self.has_gaps:
                block = block._replace(
                    data=dialect.without_gaps(block.data, self.pattern.separator)
                )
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
        quotes = find_quotes(data, self.pattern.separator)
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
            csv.ParseOptions(delimiter=self.pattern.separator, ignore_empty_lines=not is_list),
            csv.ConvertOptions(column_types=self.schema, check_utf8=False),
        )
        batches = []
        for columns in (batch.columns for batch in table.to_batches()):
            if has_hidden:
                columns = [pc.replace_substring(cells, HIDDEN_CR, "\r") for cells in columns]
            if self.ours:
                columns = [unguard(cells, self.pattern.separator) for cells in columns]
            batch = pa.RecordBatch.from_arrays(columns, schema=self.schema)
            batches.append(batch if self.ours or is_list else _without_empty_rows(batch))
        return batches


def _without_empty_rows(batch: pa.RecordBatch) -> pa.RecordBatch:
    used = reduce(pc.or_, (pc.binary_length(cells).cast(pa.bool_()) for cells in batch.columns))
    return batch.filter(used) if used.false_count else batch
