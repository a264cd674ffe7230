"""One sheet of a workbook, read by calamine."""

import io
import zipfile
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from textklas import limits
from textklas.errors import ChoiceError, DataError
from textklas.tables.header import SAMPLE_ROWS, column_names, find_header, header_note
from textklas.tables.source import ByteStream, ReadOptions, RowStream

BATCH_ROWS = 10_000


def read_excel(source: ByteStream, options: ReadOptions) -> RowStream:
    file = source.seekable()
    try:
        if source.head.startswith(b"PK"):
            _check_size(file, source.name)
        # Given a path, calamine trusts the extension.
        stream = io.BytesIO(file.read_bytes() if isinstance(file, Path) else file.getvalue())
        with CalamineWorkbook.from_filelike(stream) as book:
            sheet, rows = _choose_sheet(book, options.sheet, source.name)
            sheets = len(book.sheet_names)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DataError(
            f"{source.name} cannot be read as a workbook ({error}). If it is an archive, unpack "
            "it. Otherwise copy the data to a new xlsx file without a password."
        ) from None
    at = find_header([list(map(_text, row)) for row in rows[:SAMPLE_ROWS]], options.header)
    top = [""] * len(rows[0]) if at is None else list(map(_text, rows[at]))
    body = rows if at is None else rows[at + 1 :]
    columns = [[row[position] for row in body] for position in range(len(top))]
    used = [n for n, cells in enumerate(columns) if top[n] or any(c != "" for c in cells)]
    names = column_names(None if at is None else [top[n] for n in used], len(used))
    table = pa.table([_column(columns[n]) for n in used], names)
    notes = f", sheet {sheet!r}" + (f" of {sheets}" if sheets > 1 else "")
    return RowStream(
        f"Excel{notes}{header_note(at)}", table.schema, iter(table.to_batches(BATCH_ROWS))
    )


def _check_size(file: Path | io.BytesIO, name: str) -> None:
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise DataError(
                f"{name} unpacks to more than the limit of {limits.WORKBOOK_BYTES / 2**30:g} GB. "
                "Save the sheet as CSV."
            )


def _choose_sheet(
    book: CalamineWorkbook, wanted: str | int | None, name: str
) -> tuple[str, list[list[Any]]]:
    """The sheet asked for, by name or number; else the only visible one that holds a table."""
    sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        titles = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
    else:
        by_key = {str(n): s.name for n, s in enumerate(sheets, 1)}
        by_key |= {s.name.strip().casefold(): s.name for s in sheets}
        if (key := str(wanted).strip().casefold()) not in by_key:
            listed = ", ".join(repr(s.name) for s in sheets)
            raise DataError(f"{name} has no sheet {wanted!r}. Give --sheet one of: {listed}.")
        titles = [by_key[key]]
    found = {title: rows for title in titles if (rows := _rows(book, title))}
    if not found:
        raise DataError(f"{name} has no rows to read. Check the file and --sheet.")
    # A cover or notes beside the data need no question; a second table does.
    tables = [title for title, rows in found.items() if len(rows) > 1 and _is_table(rows)]
    if len(found) > 1 and len(tables) != 1:
        listed = ", ".join(f"{title!r} ({len(rows):,} rows)" for title, rows in found.items())
        raise ChoiceError(
            f"{name} has several sheets: {listed}. Choose one with --sheet.", "--sheet", found
        )
    title = (tables or list(found))[0]
    return title, found[title]


def _is_table(rows: list[list[Any]]) -> bool:
    sample = [list(map(_text, row)) for row in rows[:SAMPLE_ROWS]]
    return len(rows) > 20 or find_header(sample, None) is not None


def _rows(book: CalamineWorkbook, title: str) -> list[list[Any]]:
    """The rows that are not empty, with errors such as #NAME? as Excel shows them."""
    sheet = book.get_sheet_by_name(title, load_merged_cells=False)
    rows = sheet.iter_rows(preserve_errors=True) if sheet.height else ()
    used = (row for row in rows if row.count("") < len(row))
    return [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in used]


def _column(cells: list[Any]) -> pa.Array:
    """A column of one type keeps it; a mixed one becomes text."""
    values = [None if cell == "" else _whole(cell) for cell in cells]
    kinds = {type(value).__name__ for value in values if value is not None}
    if kinds in ({"int"}, {"bool"}, {"float"}, {"int", "float"}, {"date"}, {"datetime"}, {"time"}):
        return pa.array(values)
    if kinds == {"date", "datetime"}:  # calamine gives midnight as a date.
        return pa.array([v and v.isoformat() for v in values]).cast(pa.timestamp("us"))
    return pa.array(map(_text, cells), pa.string())


def _whole(cell: Any) -> Any:
    """Excel has floats only."""
    return (
        int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell
    )


def _text(cell: Any) -> str:
    return str(_whole(cell))
