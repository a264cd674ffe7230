"""Users' own files of words: slang dictionaries, stopwords and the like."""

import ast
import csv
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from textklas.errors import ConfigError, DataError
from textklas.tables import names, open_table
from textklas.tables.arrays import filled
from textklas.tables.columns import text_of
from textklas.tables.decoding import Lines, TextStream
from textklas.tables.json_rows import parse_json
from textklas.tables.source import WORKBOOK_MARKS, ByteStream
from textklas.tables.table import explained

# The words of a header, above the slang and above what it means.
SLANG = set(names.words("slang alay gaul informal tidak non singkatan typo original before asal"))
MEANING = set(names.words("formal baku arti makna meaning normal replacement after standard"))
HEADER = SLANG | MEANING | {"kata", "bahasa", "word", "words", "no", "id"}
_MARKS = str.maketrans(',;=:"', "     ")

Rows = list[list[str]]


def read_words(path: Path) -> list[str]:
    """Return every word in a file."""
    rows = _without_numbering(_read_rows(path))
    words = " ".join(chain.from_iterable(rows)).translate(_MARKS).split()
    return words[1:] if words and words[0].lower() in ("stopword", "stopwords") else words


def read_slang(path: Path) -> dict[str, str]:
    """Return each slang word with its meaning, from lines, a table or JSON."""
    rows = _read_rows(path)
    header = next(filter(None, rows), [])
    slang, meaning = _column(header, SLANG), _column(header, MEANING, unless=SLANG)
    has_header = slang is not None and meaning is not None
    if slang is None or meaning is None:
        rows, slang, meaning = _without_numbering(rows), 0, 1
        first = next(filter(None, rows), [])
        has_header = bool(first) and HEADER.issuperset(names.words(" ".join(first[:2])) or [""])
    # Lines may part the words of a meaning with commas, but a table's other columns are notes.
    is_table = has_header or len({len(row) for row in rows if row}) == 1
    entries = {}
    for number, row in [(number, row) for number, row in enumerate(rows, 1) if row][has_header:]:
        cells = row if len(row) > 1 else row[0].translate(_MARKS).split(maxsplit=1)
        if len(cells) <= max(slang, meaning):
            raise ConfigError(f"{path}, line {number}: write the slang word, then its meaning.")
        words = cells[meaning] if is_table else " ".join(cells[meaning:])
        if cells[slang].strip() and words.strip():
            entries[cells[slang].strip()] = " ".join(words.translate(_MARKS).split())
    return entries


def _column(header: list[str], words: set[str], unless: set[str] | None = None) -> int | None:
    """Find a column by its name: "tidak baku" names the slang, and "baku" its meaning."""
    for at, cell in enumerate(header):
        own = set(names.words(cell))
        if own & words and own <= HEADER and own != {"tidak"} and own.isdisjoint(unless or ()):
            return at
    return None


def _without_numbering(rows: Rows) -> Rows:
    """Drop a first column that counts the rows. Slang such as "4" for "for" is never all of it."""
    body = [row for row in rows if row][1:]
    is_numbered = len(body) > 1 and all(len(row) > 1 and row[0].strip().isdigit() for row in body)
    return [row[1:] for row in rows] if is_numbered else rows


def _read_rows(path: Path) -> Rows:
    """The cells of each line, row or JSON entry. An empty one is []."""
    try:
        with explained(str(path)):
            stream = ByteStream(path)
            if stream.head.startswith(WORKBOOK_MARKS):
                sheet = open_table(path, header=False).read()
                columns = [filled(text_of(sheet, name)).to_pylist() for name in sheet.column_names]
                return list(map(list, zip(*columns, strict=True)))
            block = TextStream(stream, None).whole()
            if block.data.lstrip()[:1] in (b"{", b"["):
                return _entries(_literal(block, str(path)))
    except DataError as error:
        raise ConfigError(f"Cannot read the word list. {error}") from None
    lines = [line.partition("#")[0].strip() for line in block.data.decode().splitlines()]
    return [_cells(line) if line.translate(_MARKS).strip() else [] for line in lines]


def _cells(line: str) -> list[str]:
    separator = next((mark for mark in "\t;|=,:" if mark in line), ",")
    return next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))


def _literal(block: Lines, name: str) -> list[Any]:
    """Notebooks save a dict as JSON, or as Python prints it."""
    if b"'" in block.data[:20]:
        with suppress(SyntaxError, TypeError, ValueError):
            return [ast.literal_eval(block.data.decode().strip())]
    return parse_json(block, name)


def _entries(values: list[Any]) -> Rows:
    match values:
        case [list(items)] | [set(items)]:
            values = list(items)
        case [dict(one)] if len(one) == 1 and isinstance(
            inner := next(iter(one.values())), dict | list
        ):
            return _entries([inner])
        case [dict(pairs)]:
            values = list(pairs.items())
    if values and all(isinstance(value, dict) and len(value) > 1 for value in values):
        values = [list(values[0]), *([value.get(key) for key in values[0]] for value in values)]
    rows = (next(iter(v.items()), ()) if isinstance(v, dict) else v for v in values)
    return [list(map(_cell, row if isinstance(row, list | tuple) else [row])) for row in rows]


def _cell(value: Any) -> str:
    return (
        " ".join(map(str, value))
        if isinstance(value, list)
        else ""
        if value is None
        else str(value)
    )
