"""One sheet of a workbook, read by calamine."""

import io
import re
import zipfile
from collections.abc import Sequence
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import IO, Any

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
from textklas.tables.arrays import scalars, strings
from textklas.tables.header import SAMPLE_ROWS, find_header
from textklas.tables.source import BATCH_ROWS, ByteStream, ReadOptions, RowStream, check_unpacked

FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"[^<>]{0,200}(?<!/)>')
STATED_END = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
FREE_CELLS = 2**21  # So many cost little memory, however few of them are filled.


def read_excel(stream: ByteStream, options: ReadOptions) -> RowStream:
    """Read the sheet that holds the table. A column of numbers or of dates keeps its type."""
    file = stream.seekable()
    try:
        if stream.head.startswith(b"PK"):
            _check_size(file, stream)
        # Given a path, calamine trusts the extension.
        data = file.getvalue() if isinstance(file, io.BytesIO) else Path(file).read_bytes()
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            sheet, rows = _choose_sheet(book, options.sheet, stream.name)
            sheets = len(book.sheet_names)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DataError(
            f"{stream.name} cannot be read as a workbook ({error}). "
            "Copy the data to a new xlsx file without a password."
        ) from None
    places = list(islice((at for at, row in enumerate(rows) if row), SAMPLE_ROWS))
    header, width = find_header(_sample(rows), options.header), len(rows[0])
    top = None if header.at is None else rows[places[header.at]]
    body = rows[places[header.height - 1] + 1 :] if top else rows
    # In a single column, an empty row is an empty cell. Joined sheets repeat their header.
    body = [row or [""] for row in body] if width == 1 else [r for r in body if r and r != top]
    columns = list(zip(*body, strict=True)) or [()] * width
    named = header.cells or [""] * width
    used = [n for n, cells in enumerate(columns) if named[n] or cells.count("") < len(cells)]
    names = header._replace(cells=[named[n] for n in used]).names(len(used))
    table = pa.table([_column(columns[n]) for n in used], names)
    kind = f"Excel, sheet {sheet!r}" + (f" of {sheets}" if sheets > 1 else "") + header.note()
    return RowStream(kind, table.schema, iter(table.to_batches(BATCH_ROWS)), ("sheet", "header"))


def _check_size(file: str | Path | io.BytesIO, stream: ByteStream) -> None:
    """calamine holds every cell from a sheet's first to its last, whether filled or not."""
    with zipfile.ZipFile(file) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_unpacked(size, min(stream.most_bytes, limits.WORKBOOK_BYTES), stream.name)
        for member in archive.infolist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                continue
            allowed = max(FREE_CELLS, member.file_size)
            with archive.open(member) as sheet:
                column, row = _far_corner(sheet, allowed)
            if _area(column, row) > allowed:
                raise DataError(
                    f"{stream.name} has a nearly empty sheet that reaches to "
                    f"{(column + row).decode()}. Delete the stray cells far from the table "
                    "(Ctrl+End goes there), or save the sheet as CSV."
                )


def _far_corner(sheet: IO[bytes], allowed: int) -> tuple[bytes, bytes]:
    """The last filled column and row; of the first rows only, if the sheet says it is small."""
    column, row, stated = b"A", b"1", None
    while xml := sheet.read(2**20):
        cells = FILLED_CELL.findall(xml)
        column = max([column, *(cell[0] for cell in cells)], key=lambda name: (len(name), name))
        row = max([row, *(cell[1] for cell in cells)], key=int)
        # The stated end counts cells that are only coloured, so a large one proves nothing.
        if (stated := stated or STATED_END.search(xml)) and _area(*stated.groups()) <= allowed:
            break
    return column, row


def _area(column: bytes, row: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - 64, column, 0) * int(row)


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
    if len(tables) == 1:  # So does the rest of the table, on a sheet without a header.
        width = len(_sample(found[tables[0]])[0])
        tables = [t for t, rows in found.items() if t in tables or _continues(_sample(rows), width)]
    if len(found) > 1 and len(tables) != 1:
        listed = ", ".join(f"{title!r} ({len(rows):,} rows)" for title, rows in found.items())
        raise ChoiceError(
            f"{name} has several sheets: {listed}. Choose one with --sheet.", "--sheet", found
        )
    title = (tables or list(found))[0]
    return title, found[title]


def _is_table(rows: list[list[Any]]) -> bool:
    sample = _sample(rows)
    return len(sample) > 20 or find_header(sample, None).at is not None


def _continues(sample: list[list[str]], width: int) -> bool:
    full = sum(len(row) == width and all(row) for row in sample)
    return width > 1 and full > len(sample) / 2


def _sample(rows: list[list[Any]]) -> list[list[str]]:
    return [list(map(_text, row)) for row in islice(filter(None, rows), SAMPLE_ROWS)]


def _rows(book: CalamineWorkbook, title: str) -> list[list[Any]]:
    """The rows from the first filled one to the last. An empty one is []."""
    sheet = book.get_sheet_by_name(title, load_merged_cells=False)
    cells = sheet.iter_rows(preserve_errors=True) if sheet.height else ()
    rows = [row if row.count("") < len(row) else [] for row in cells]
    filled = [at for at, row in enumerate(rows) if row]
    return rows[filled[0] : filled[-1] + 1] if filled else []


def _column(cells: Sequence[Any]) -> pa.Array:
    """A column of one type keeps it; a mixed one becomes text."""
    if set(map(type, cells)) == {str}:
        return strings(cells)
    values = [None if cell == "" else _whole(cell) for cell in cells]
    kinds = {kind.__name__ for kind in set(map(type, values))} - {"NoneType"}
    if kinds in ({"int"}, {"bool"}, {"float"}, {"int", "float"}):
        return scalars(
            values, "double" if "float" in kinds else "int64" if "int" in kinds else "bool"
        )
    if kinds in ({"date"}, {"datetime"}, {"time"}):
        return pa.array(values)
    if kinds == {"date", "datetime"}:  # calamine gives midnight as a date.
        return pa.array([v and v.isoformat() for v in values]).cast(pa.timestamp("us"))
    return strings(map(_text, cells))


def _whole(cell: Any) -> Any:
    """Excel has floats only."""
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53
    return int(cell) if is_whole else cell


def _text(cell: Any) -> str:
    """Errors such as #NAME? read as Excel shows them."""
    return cell.value if isinstance(cell, CellError) else str(_whole(cell))
