"""Writing workbooks, a row at a time."""

import datetime
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError, FileSizeError, XlsxInputError

from textklas import limits
from textklas.errors import DataError
from textklas.tables.cells import as_text

MOST_ROWS = 1_048_576
LONGEST_CELL = 32_767
EXACT_BELOW = 10**15  # Excel keeps 15 digits.
REMEDY = "Write .csv or .parquet instead."


@contextmanager
def open_book(path: Path) -> Iterator[xlsxwriter.Workbook]:
    """Start a workbook that keeps only its current row in memory."""
    with TemporaryDirectory(prefix="textklas-") as scratch:
        options = {"constant_memory": True, "tmpdir": scratch}
        book = xlsxwriter.Workbook(path, options | {"default_date_format": "yyyy-mm-dd hh:mm:ss"})
        try:
            yield book
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        except FileSizeError:
            raise DataError(f"The result is too large for xlsx. {REMEDY}") from None
        finally:
            for sheet in book.worksheets():  # Windows cannot remove a file that is open.
                sheet.row_data_fh.close()


class Sheet:
    """A worksheet that grows a batch at a time."""

    def __init__(self, book: xlsxwriter.Workbook, title: str | None = None) -> None:
        try:
            self.sheet = book.add_worksheet(title)
        except XlsxInputError as error:
            raise DataError(f"{error} Choose another name for the sheet.") from None
        self.bold = book.add_format({"bold": True})
        self.day = book.add_format({"num_format": "yyyy-mm-dd"})
        self.row = 0

    def write(self, batch: pa.RecordBatch | pa.Table) -> None:
        """Add rows. The first call also writes the header."""
        if max(self.row, 1) + batch.num_rows > MOST_ROWS or batch.num_columns > limits.COLUMNS:
            raise DataError(
                f"A sheet holds {MOST_ROWS - 1:,} rows and {limits.COLUMNS:,} columns, and the "
                f"result has more. {REMEDY}"
            )
        columns = [_values(column) for column in batch.columns]
        if not self.row:
            self._write_header(batch.schema.names, columns)
        for cells in zip(*columns, strict=True):
            for column, cell in enumerate(cells):
                self._write_cell(column, cell)
            self.row += 1

    def _write_header(self, names: list[str], columns: list[list[Any]]) -> None:
        self.sheet.freeze_panes(1, 0)
        for column, (name, cells) in enumerate(zip(names, columns, strict=True)):
            widest = max(len(str(cell)) for cell in [name, *cells[:100]])
            self.sheet.set_column(column, column, min(widest + 2, 80))
            self._write_text(column, name, self.bold)
        self.row = 1

    def _write_cell(self, column: int, cell: Any) -> None:
        if cell is None or cell == "" or cell != cell:  # NaN differs from itself.
            return
        if isinstance(cell, bool):
            self.sheet.write_boolean(self.row, column, cell)
        elif _is_exact_number(cell):
            self.sheet.write_number(self.row, column, cell)
        elif isinstance(cell, datetime.date) and cell.year > 1900:
            style = None if isinstance(cell, datetime.datetime) else self.day
            self.sheet.write_datetime(self.row, column, cell, style)
        else:
            self._write_text(column, str(cell))

    def _write_text(self, column: int, text: str, style: Any = None) -> None:
        """A cell of the string type never runs as a formula, so it needs no guard."""
        if len(text.encode("utf-16-le")) > 2 * LONGEST_CELL:
            raise DataError(
                f"Row {self.row}, column {column + 1} is longer than the {LONGEST_CELL:,} "
                f"characters that an Excel cell holds. {REMEDY}"
            )
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for XML.
            self.sheet.write_rich_string(self.row, column, text[0], text[1], text[2:])
        else:
            self.sheet.write_string(self.row, column, text, style)


def _is_exact_number(cell: Any) -> bool:
    if isinstance(cell, float):
        return math.isfinite(cell)
    return isinstance(cell, int) and abs(cell) < EXACT_BELOW


def _values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    kind = column.type
    if pa.types.is_floating(kind):  # By way of text, a float32 0.9 does not become 0.899999976.
        return as_text(column).cast(pa.float64()).to_pylist()
    if pa.types.is_timestamp(kind) and not kind.tz:  # Excel has no time zones.
        return column.cast(pa.timestamp("us"), safe=False).to_pylist()
    native = pa.types.is_integer(kind) or pa.types.is_boolean(kind) or pa.types.is_date(kind)
    return (column if native else as_text(column)).to_pylist()
