"""Which of the first rows of a sheet or a CSV file names the columns, if any does."""

import re
from collections.abc import Sequence
from functools import reduce
from itertools import zip_longest
from statistics import median

import pyarrow as pa
import pyarrow.compute as pc

from textklas.tables import names
from textklas.tables.arrays import literal

SAMPLE_ROWS = 200
TITLE_ROWS = 20
NUMBER_OR_DATE = re.compile(r"[-+]?\d([\d\s.,:/TZ+-]|[AP]M|GMT|UTC|WI(B|TA|T))*")

Row = Sequence[str]


def find_header(rows: Sequence[Row], header: bool | None) -> int | None:
    """The header's index among `rows`, none of which is empty. Rows above it are a title."""
    if header is False or not rows:
        return None
    rows = [[cell.strip() for cell in row] for row in rows[:SAMPLE_ROWS]]
    sizes = [sum(map(bool, row)) for row in rows]
    usual_size = median(sizes[len(sizes) // 2 :])
    # A title fills one cell, or at any rate far fewer than the rows of the table.
    first = next(at for at, size in enumerate(sizes) if size > usual_size / 2 or size == max(sizes))
    for at, row in enumerate(rows[:TITLE_ROWS]):
        known = sum(map(names.is_usual, {*row}))  # "no,no" is two answers, not two names.
        plausible = at == first or (known >= 2 and sizes[at] >= max(sizes[: at + 1]))
        if plausible and _evidence(row, rows[at + 1 :]) >= 1:
            if at == first and known < 2 and _named_later(rows, at):
                continue
            return at
    if first and _evidence(rows[0], rows[1:]) >= 2:  # As in ",text" above numbered rows.
        return 0
    return first if header else None


def first_row(rows: Sequence[Row], header: int) -> int:
    """The index of the first row of data. Up to two rows before it may describe the columns."""
    at = header + 1
    while at < min(header + 3, len(rows) - 2) and _describes(rows[at], rows[at + 1 :]):
        at += 1
    return at


def without_headers(batch: pa.RecordBatch, header: Row | None) -> pa.RecordBatch:
    """Drop the rows that repeat the header, as they do in files that were joined end to end."""
    if header is None or batch.num_columns == 1:
        return batch
    pairs = list(zip(header, batch.columns, strict=False))[1:]
    same = (pc.equal(cells, literal(name)) for name, cells in pairs)
    if (first := next(same, None)) is None or not first.true_count:
        return batch
    # The first cell may have a byte order mark, and so its quotes too.
    named = pc.equal(pc.utf8_trim(batch.column(0), '\ufeff"'), literal(header[0]))
    return batch.filter(pc.invert(reduce(pc.and_, [first, named, *same])))


def column_names(header: Row | None, width: int) -> list[str]:
    """Return a name of its own for each column."""
    if header is None and width == 1:
        return ["text"]
    return names.distinct([*(header or ()), *[""] * width][:width])


def header_note(at: int | None) -> str:
    """Say what was unusual about the header, to go after the format's name."""
    return ", no header" if at is None else ", title skipped" if at else ""


def _describes(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row holds longer names for the columns, or their types as Orange writes them."""
    columns = list(zip_longest(row, *(other for other in below if other != row), fillvalue=""))
    tops = [(top.strip(), rest) for top, *rest in columns if top.strip()]
    if len(columns) == 1 or any(
        top in rest or top.casefold() in names.CLASSES for top, rest in tops
    ):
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


def _named_later(rows: Sequence[Row], at: int) -> bool:
    """Whether this is a note such as "Sumber; Twitter" above the real header."""
    return any(sum(map(names.is_usual, {*row})) >= 2 for row in rows[at + 1 : at + 6])


def _evidence(row: Row, below: Sequence[Row]) -> float:
    """How unlike the rows below it this row is, summed over the columns."""
    numbered = [cell for cell in row if cell]
    if numbered == [str(n) for n in range(len(numbered))] and len(row) > 1:
        return 2  # pandas writes 0, 1, ... for columns without names.
    body = [other for other in below if other != row]  # Joined files repeat their header.
    columns = list(zip_longest(row, *body, fillvalue=""))
    votes = [_vote(top, [cell for cell in rest if cell]) for top, *rest in columns if top]
    return (
        sum(votes) if len(row) > 1 else 2 * (names.heads_texts(row[0]) or names.is_question(row[0]))
    )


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
