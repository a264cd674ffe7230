"""Which of the first rows of a sheet or a CSV file names the columns, if any does."""

import re
from collections.abc import Sequence
from functools import reduce
from itertools import zip_longest
from statistics import median
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from textklas.tables import names
from textklas.tables.arrays import literal

SAMPLE_ROWS = 200
TITLE_ROWS = 20
NUMBER_OR_DATE = re.compile(r"[-+]?\d([\d\s.,:/TZ+-]|[AP]M|GMT|UTC|WI(B|TA|T))*")

Row = Sequence[str]


class Header(NamedTuple):
    """A table's first `height` rows are no data. Its header `cells` are the row `at`, if any is."""

    cells: Row = ()
    at: int | None = None
    height: int = 0

    def names(self, width: int) -> list[str]:
        """Return a name of its own for each column."""
        if self.at is None and width == 1:
            return ["text"]
        return names.distinct([*self.cells, *[""] * width][:width])

    def note(self) -> str:
        """Say what was unusual, to go after the format's name."""
        return ", no header" if self.at is None else ", title skipped" if self.at else ""

    def dropped_from(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Drop the rows that repeat the header, as in files that were joined end to end."""
        pairs = list(zip(self.cells, batch.columns, strict=False))[1:]
        same = (pc.equal(cells, literal(name)) for name, cells in pairs)
        if (first := next(same, None)) is None or not first.true_count:
            return batch
        # The first cell may have a byte order mark, and so its quotes too.
        named = pc.equal(pc.utf8_trim(batch.column(0), '\ufeff"'), literal(self.cells[0]))
        return batch.filter(pc.invert(reduce(pc.and_, [first, named, *same])))


def find_header(rows: Sequence[Row], header: bool | None) -> Header:
    """Look among `rows`, none of which is empty. `header` says whether there is one, if known."""
    if header is False or not rows or (at := _names_row(rows, header)) is None:
        return Header()
    height = at + 1  # A title may stand above the names, and two rows below may describe them.
    while height < min(at + 3, len(rows) - 2) and _describes(rows[height], rows[height + 1 :]):
        height += 1
    return Header(rows[at], at, height)


def _names_row(rows: Sequence[Row], header: bool | None) -> int | None:
    rows = [[cell.strip() for cell in row] for row in rows[:SAMPLE_ROWS]]
    sizes = [sum(map(bool, row)) for row in rows]
    usual_size = median(sizes[len(sizes) // 2 :])
    # A title fills one cell, or at any rate far fewer than the rows of the table.
    first = next(at for at, size in enumerate(sizes) if size > usual_size / 2 or size == max(sizes))
    for at, row in enumerate(rows[:TITLE_ROWS]):
        known = _known_names(row)
        if known >= 2:
            plausible = at == first or sizes[at] >= max(sizes[: at + 1])
        else:  # With names below it, this is a note such as "Sumber; Twitter".
            plausible = at == first and all(_known_names(r) < 2 for r in rows[at + 1 : at + 6])
        if plausible and _evidence(row, rows[at + 1 :]) >= 1:
            return at
    if first and _evidence(rows[0], rows[1:]) >= 2:  # As in ",text" above numbered rows.
        return 0
    return first if header else None


def _describes(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row holds longer names for the columns, or their types as Orange writes them."""
    tops = _columns(row, below)
    is_data = any(top in rest or top.casefold() in names.CLASSES for top, rest in tops)
    if is_data or max(map(len, [row, *below])) == 1:
        return False
    if names.TYPES.issuperset(top for top, _ in tops):
        return True
    named = numeric = 0
    for top, rest in tops:
        if names.is_question(top) or (names.is_usual(top) and not any(map(names.is_usual, rest))):
            named += 1
        elif top[0].isalpha() and all(map(NUMBER_OR_DATE.fullmatch, rest)):
            numeric += 1
    return named > 0 and named + numeric > max(1, len(tops) * 2 / 3)


def _known_names(row: Row) -> int:
    return sum(map(names.is_usual, {*row}))  # "no,no" is two answers, not two names.


def _columns(row: Row, below: Sequence[Row]) -> list[tuple[str, list[str]]]:
    """Each filled cell of a row, with the cells below it. Joined files repeat their header."""
    columns = zip_longest(row, *(other for other in below if other != row), fillvalue="")
    return [(top.strip(), rest) for top, *rest in columns if top.strip()]


def _evidence(row: Row, below: Sequence[Row]) -> float:
    """How unlike the rows below it this row is, summed over the columns."""
    if len(row) == 1:
        return 2 * (names.heads_texts(row[0]) or names.is_question(row[0]))
    numbered = [cell for cell in row if cell]
    if numbered == [str(n) for n in range(len(numbered))]:
        return 2  # pandas writes 0, 1, ... for columns without names.
    return sum(_vote(top, list(filter(None, rest))) for top, rest in _columns(row, below))


def _vote(top: str, cells: list[str]) -> float:
    if top.casefold() in names.CLASSES and top.casefold() in map(str.casefold, cells):
        return -2
    if names.is_usual(top) and sum(map(names.is_usual, cells[:20])) < 2:
        # Above single words, "berita" or "keluhan" may be just another class.
        doubtful = top.casefold() in names.GENRES and cells and " " not in "".join(cells)
        return 1 if doubtful else 3
    if names.is_question(top):
        return 1
    if top in cells or NUMBER_OR_DATE.fullmatch(top):
        return -2
    if not cells:
        return 0
    if all(map(NUMBER_OR_DATE.fullmatch, cells)):
        return 1
    if top.casefold() in names.CLASSES:
        return -2
    if len({cell.casefold() for cell in cells}) <= len(cells) / 2:
        return 1
    if median(cell.count(" ") for cell in cells) >= 1:
        return 0.5 if top.count(" ") < 2 else -1
    return 0
