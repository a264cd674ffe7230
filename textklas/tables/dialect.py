"""Whether a text is a table at all, and what separates its cells."""

import re
from collections import Counter
from typing import NamedTuple

from textklas.errors import DataError
from textklas.tables import names
from textklas.tables.header import SAMPLE_ROWS, TITLE_ROWS

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
ONE_COLUMN = "\x1f"  # The separator of a table that has none.
SAMPLE_CELLS = 50_000
_TYPED_BYTES = 2**15


class Record(NamedTuple):
    """A sampled row, and where its bytes end."""

    cells: list[str]
    end: int


def sample(data: bytes, separator: str) -> list[Record]:
    """Split the first rows that are not empty, forgiving any fault."""
    mark = re.escape(separator.encode())
    cell = re.compile(rb'(?:"((?:[^"]++|"")*+)"|([^%b\r\n]*+))(%b|\r*\n|\r|\Z)' % (mark, mark))
    records: list[Record] = []
    cells = []
    for count, match in enumerate(cell.finditer(data)):
        quoted, bare, end = match.groups()
        cells.append((bare if quoted is None else quoted.replace(b'""', b'"')).decode())
        if end != separator.encode() or count == SAMPLE_CELLS:
            if any(map(str.strip, cells)):
                records.append(Record(cells, match.end()))
            cells = []
            if len(records) == SAMPLE_ROWS or count >= SAMPLE_CELLS:
                break
    return records


def without_gaps(data: bytes, separator: str) -> bytes:
    """Turn `a, "b"` into `a," b"`, since a parser sees a quote only at the start of a cell."""
    mark = re.escape(separator.encode())
    # A block may end within a cell.
    quoted = rb'(?<![^%b\r\n])( *+)"((?:[^"]++|"")*+(?:"(?![^%b\r\n])|\Z))' % (mark, mark)
    return re.sub(quoted, lambda cell: b'"' + cell[1] + cell[2], data)


def has_gaps(data: bytes, separator: str) -> bool:
    """Tell a table that was typed with a space after every separator, and has quoted cells."""
    start = data[:_TYPED_BYTES].decode(errors="ignore").encode()
    if not re.search(re.escape(separator.encode()) + b' +"', start):
        return False
    closed = without_gaps(start, separator)
    rows = [record.cells for record in sample(closed, separator)]
    # The header may lack the spaces, and the last row may be cut.
    return closed != start and all(c[:1] in " " for row in rows[1:-1] or rows for c in row[1:])


def find_separator(data: bytes, suffix: str) -> str | None:
    """Tell what separates the cells. None means lines of text, which may well contain commas."""
    declared = suffix in (".csv", ".tsv")
    closed = {m: without_gaps(data, m) if has_gaps(data, m) else data for m in SEPARATORS}
    scores = {mark: _score(sample(closed[mark], mark), mark, declared) for mark in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best]:
        return best
    first = sample(data, ONE_COLUMN)[:1]
    return ONE_COLUMN if declared or (first and names.heads_texts(first[0].cells[0])) else None


def parse_separator(given: str, option: str = "--separator") -> str:
    """Turn what the user typed, such as ";" or "tab", into one character."""
    spelt = {name.removesuffix("s"): mark for mark, name in SEPARATORS.items()}
    separator = (spelt | {r"\t": "\t", "none": ONE_COLUMN}).get(given.lower(), given)
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise DataError(
            f"{option} {given!r} cannot be used. Give one character, or one of: "
            f"{', '.join(spelt)}, none."
        )
    return separator


def describe(separator: str) -> str:
    """Name the format that has this separator."""
    known = SEPARATORS | {ONE_COLUMN: "one column"}
    return "TSV" if separator == "\t" else f"CSV, {known.get(separator, repr(separator))}"


def usual_width(records: list[Record]) -> int:
    """The commonest number of cells; of equals, the first that is more than a title's one."""
    widths = Counter(len(record.cells) for record in records)
    return max(widths, key=lambda width: (widths[width], width > 1), default=1)


def _score(records: list[Record], separator: str, declared: bool) -> float:
    rows = [record.cells for record in records]
    for at, row in enumerate(rows[:TITLE_ROWS]):
        known = sum(map(names.is_usual, row))
        if len(row) > 1 and known:
            fitting = sum(len(other) == len(row) for other in rows[at:]) / len(rows[at:])
            # Under a clear header, rows that do not fit are faults to report.
            if (at == 0 or fitting > 0.8) and (known > 1 or not _is_prose([row])):
                return 2 + fitting - at / TITLE_ROWS
    width = usual_width(records)
    fits = [row for row in rows if len(row) == width]
    if width == 1 or len(fits) < 0.6 * len(rows):
        return 0
    share = len(fits) / len(rows)
    if separator == "\t":
        return 0.5 + share
    columns = list(zip(*fits, strict=True))
    if _is_prose(fits):
        return share if share == 1 and any(map(_is_classes, columns)) else 0
    return share if declared or (share > 0.8 and any(map(_is_codes, columns))) else 0


def _is_prose(rows: list[list[str]]) -> bool:
    """People put a space after a comma, and programs do not."""
    later = [cell for row in rows for cell in row[1:]]
    return sum(cell.startswith(" ") for cell in later) >= len(later) / 2


def _is_classes(cells: tuple[str, ...]) -> bool:
    values = [cell.strip().casefold() for cell in cells[1:]]
    return bool(values) and names.CLASSES.issuperset(values)


def _is_codes(cells: tuple[str, ...]) -> bool:
    """Labels, numbers or ids: what a sentence cut at its commas does not give."""
    values = [cell.strip() for cell in cells[1:]]
    if _is_classes(cells) or (len(values) > 1 and all(map(str.isdigit, values))):
        return True
    return len(values) > 3 and all(values) and len(set(values)) <= len(values) / 2
