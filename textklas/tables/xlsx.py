"""Writing workbooks. XlsxWriter makes all but the rows, since it takes them a cell at a time."""

import io
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.exceptions import XlsxInputError
from xlsxwriter.utility import xl_col_to_name, xl_range

from textklas import limits
from textklas.errors import DataError
from textklas.tables.arrays import (
    booleans,
    concat,
    content,
    escaped,
    filled,
    layout,
    matches,
    numbers,
    rewritten,
    strings,
    where,
)
from textklas.tables.cells import as_text

MOST_ROWS = 1_048_576
LONGEST_CELL = 32_767
REMEDY = "Write .csv or .parquet instead."
# A cell gives its style as a number, and these are numbered in the order of their first use.
STYLES = [{"bold": True}, {"num_format": "yyyy-mm-dd"}, {"num_format": "yyyy-mm-dd hh:mm:ss"}]
BOLD, DAY, MOMENT = ' s="1"', ' s="2"', ' s="3"'
DAY_OF_1970, DAY_OF_1901, DAY_OF_10000 = 25_569, 367, 2_958_466  # As Excel counts.
# What XML cannot hold is spelt as in _x0000_, and so is the start of a text that looks like that.
SPELT = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
MAY_BE_SPELT = r"[\x00-\x08\x0b-\x1f\x{fffe}\x{ffff}]|_x"


class Sheet:
    """A worksheet that grows a batch at a time. Its rows wait in `spool`, as XML."""

    def __init__(self, title: str, spool: IO[bytes]) -> None:
        self.title, self.spool = title, spool
        self.height, self.widths = 0, list[int]()

    def write(self, batch: pa.RecordBatch) -> None:
        """Add rows. The first call also writes the header."""
        if max(self.height, 1) + len(batch) > MOST_ROWS or batch.num_columns > limits.COLUMNS:
            raise DataError(
                f"A sheet holds {MOST_ROWS - 1:,} rows and {limits.COLUMNS:,} columns, and the "
                f"result has more. {REMEDY}"
            )
        if not self.height:
            for name, column in zip(batch.schema.names, batch[:100].columns, strict=True):
                widest = max(map(len, [name, *filled(as_text(column)).to_pylist()]))
                self.widths.append(min(widest + 2, 80))
            self._add([strings([name]) for name in batch.schema.names], BOLD)
        self._add(batch.columns)
        if self.spool.tell() > 0.9 * ZIP64_LIMIT:
            raise DataError(f"The result is too large for xlsx. {REMEDY}")

    def fill(self, frame: bytes, part: IO[bytes]) -> None:
        """Write XlsxWriter's XML of a sheet, with these rows in the place of its own."""
        start, end = re.split(rb"<row .*</row>", frame)
        extent = xl_range(0, 0, max(self.height - 1, 0), max(len(self.widths) - 1, 0))
        part.write(start.replace(b"A1:C1", extent.encode()))
        self.spool.seek(0)
        shutil.copyfileobj(self.spool, part)
        part.write(end)

    def _add(self, columns: list[pa.Array], style: str = "") -> None:
        rows = as_text(numbers(self.height + 1 + np.arange(len(columns[0]))))
        cells = []
        for at, column in enumerate(columns):
            if pa.types.is_floating(column.type):
                column = where(pc.invert(pc.is_nan(column)), column)
            texts = as_text(column)
            cell = pc.coalesce(_values(column, texts), _texts(texts, self.height, at))
            cells.append(filled(concat(f'<c r="{xl_col_to_name(at)}', rows, f'"{style}', cell)))
        self.spool.write(content(concat('<row r="', rows, '">', *cells, "</row>")))
        self.height += len(rows)


@contextmanager
def open_sheets(path: Path, titles: Sequence[str]) -> Iterator[list[Sheet]]:
    """Yield a sheet for each title, and pack them into a workbook once they are written."""
    with ExitStack() as stack:
        yield (sheets := [Sheet(title, stack.enter_context(TemporaryFile())) for title in titles])
        parts = {f"xl/worksheets/sheet{n}.xml": sheet for n, sheet in enumerate(sheets, 1)}
        frame = stack.enter_context(ZipFile(_without_rows(sheets)))
        book = stack.enter_context(ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1))
        for name in frame.namelist():
            if name in parts:
                with book.open(name, "w") as part:
                    parts[name].fill(frame.read(name), part)
            else:
                book.writestr(name, frame.read(name))


def _without_rows(sheets: list[Sheet]) -> io.BytesIO:
    """Make a workbook whose sheets hold only a blank cell in each style, from A1 to C1."""
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        for sheet in sheets:
            try:
                page = book.add_worksheet(sheet.title)
            except XlsxInputError as error:
                raise DataError(f"{error} Choose another name for the sheet.") from None
            page.freeze_panes(1, 0)
            for at, width in enumerate(sheet.widths):
                page.set_column(at, at, width)
            for at, style in enumerate(STYLES):
                page.write_blank(0, at, None, book.add_format(style))
    return file


def _values(column: pa.Array, texts: pa.Array) -> pa.Array:
    """The XML that follows each cell's address, or null for what Excel can only hold as text."""
    kind, style = column.type, ""
    if pa.types.is_boolean(kind):
        style, values = ' t="b"', column.cast(pa.int8())
    elif pa.types.is_integer(kind):  # Excel keeps 15 digits.
        values = where(pc.match_substring_regex(texts, r"^-?\d{1,15}$"), column)
    elif pa.types.is_floating(kind):
        values = where(pc.is_finite(column), column)
    elif pa.types.is_date(kind) or (pa.types.is_timestamp(kind) and not kind.tz):
        moments = column.cast(pa.timestamp("us"), safe=False).cast(pa.int64())
        days = np.array(moments.to_pylist(), float) / 86_400e6 + DAY_OF_1970
        style = DAY if pa.types.is_date(kind) else MOMENT
        values = numbers(days, (days >= DAY_OF_1901) & (days < DAY_OF_10000))
    else:
        values = pa.nulls(len(column))
    return concat(f"{style}><v>", as_text(values), "</v></c>")


def _texts(texts: pa.Array, first_row: int, column: int) -> pa.Array:
    """The same for texts, or null for an empty one. A cell of this type is never a formula."""
    sizes = np.diff(layout(texts)[0])
    for row in np.flatnonzero(sizes > LONGEST_CELL):
        if len(texts[row].as_py().encode("utf-16-le")) > 2 * LONGEST_CELL:
            raise DataError(
                f"Row {first_row + row}, column {column + 1} is longer than the {LONGEST_CELL:,} "
                f"characters that an Excel cell holds. {REMEDY}"
            )
    texts = rewritten(texts, matches(texts, MAY_BE_SPELT), _spelt)
    texts = where(booleans(sizes > 0), escaped(texts, {"&": "&amp;", "<": "&lt;", ">": "&gt;"}))
    return concat(' t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>")


def _spelt(texts: pa.Array) -> pa.Array:
    return strings(SPELT.sub(lambda m: f"_x{ord(m[0]):04X}_", text) for text in texts.to_pylist())
