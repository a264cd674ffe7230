"""Users' own files of words: slang dictionaries, stopwords and the like."""

import ast
import csv
import io
import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from textklas.errors import ConfigError, DataError
from textklas.labels import label_key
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
# The words of a header, above the groups' names and above their words.
_NAMES = "name nama label class kelas category kategori topic topik group thing brand merek aspek"
_PHRASES = "word words kata kunci keyword keywords phrase phrases frasa alias aliases sebutan"
_ASSIGNMENT = re.compile(r"""^[ \t]*("[^"\n]*"|'[^'\n]*'|[^\s"'#=,;[][^"=,;\t\n]*?)[ \t]*=""", re.M)
_SCORE = r"(?P<score>[+-]?\d{1,9}([.,]\d+)?(e[+-]?0?\d)?)"
_SCORED = re.compile(rf"(?P<entry>[^\t]{{1,200}}?)\s{_SCORE}(\t\D.*)?")
_SCORE_HEADER = set(
    names.words(
        "kata word words term token teks text skor score weight bobot nilai value "
        "polaritas polarity sentimen sentiment"
    )
)
_SCORE_FIRST = re.compile(rf"{_SCORE}\t(?P<entry>[^\t]+)")
_EXAMPLE = 'Write each line as in: listrik = ["pln", "mati lampu"]'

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


def read_word_scores(paths: Sequence[str | Path]) -> dict[str, float]:
    """Return each word or phrase with its score, summed over the files.

    A file of words alone, or of scores without signs, gets its sign from its name.
    """
    scores: dict[str, float] = {}
    for path in map(Path, paths):
        own, name = _scored_entries(path), path.stem.lower()
        is_negative, is_positive = (
            re.search(rf"{s}[ia]ti|(?<![a-z]){s}(?![a-z])", name) for s in ("neg", "pos")
        )
        if None in own.values() and bool(is_negative) == bool(is_positive):
            raise ConfigError(
                f"{path} has words but no scores. Write each line as in `bagus,4`, or put "
                "`positive` or `negative` in the file's name."
            )
        is_unsigned = all(score is None or score >= 0 for score in own.values())
        sign = -1 if is_negative and not is_positive and is_unsigned else 1
        for entry, score in own.items():
            scores[entry] = scores.get(entry, 0) + sign * (1 if score is None else score)
    if min(scores.values()) >= 0 and len(paths) > 1:
        raise ConfigError("No score is below zero. Put `negative` in the name of that file.")
    return scores


def _scored_entries(path: Path) -> dict[str, float | None]:
    rows = enumerate(_without_numbering(_read_rows(path)), 1)
    cells = {at: [*filter(None, map(str.strip, row))] for at, row in rows}
    lines = {at: "\t".join(row).replace("−", "-").lower() for at, row in cells.items() if row}
    found = {
        at: _SCORED.fullmatch(line) or _SCORE_FIRST.fullmatch(line) for at, line in lines.items()
    }
    is_bare, has_header = not any(found.values()), False
    entries: dict[str, float | None] = {}
    for at, line in lines.items():
        if match := found[at]:
            entries[match["entry"]] = float(match["score"].replace(",", "."))
        elif not entries and not _SCORE_HEADER.isdisjoint(names.words(line)):
            has_header |= "\t" in line
        elif is_bare and "\t" not in line:
            entries[line] = None
        elif entries or has_header or "\t" in line:  # One cell above it all is a title.
            raise ConfigError(f"{path}, line {at}: write a word or phrase, then its score.")
    if not entries:
        raise ConfigError(f"{path} has no words. Write each line as in `bagus,4`.")
    return entries


def read_word_groups(path: str | Path) -> dict[str, list[str]]:
    """Return each name's words and phrases, from lines of `name = ["word", "a phrase"]` or a table.

    A table has the name, then its words: parted by commas, in more columns, or in more rows.
    """
    with _opened(Path(path)) as content:
        text = "\n".join(_lines(content)) if isinstance(content, Lines) else ""
    first = re.sub(r"(?m)^\s*(#.*|\[.*\])$", "", text).lstrip()
    if _ASSIGNMENT.match(first) or re.search(r"=\s*\[", first):
        groups = _toml_groups(text, path)
    else:
        groups = _table_groups(content if isinstance(content, list) else _table(text), path)
    if not groups:
        raise ConfigError(f"{path}, line 1: there are no names and words. {_EXAMPLE}")
    return {
        name: list(dict.fromkeys(filter(None, (" ".join(word.split()) for word in words))))
        for name, words in groups.items()
    }


def _toml_groups(text: str, path: str | Path) -> dict[str, list[str]]:
    """Beyond TOML, a name needs no quotes, and quotes may be curly."""
    text = text.translate(str.maketrans("“”‘’\xa0", "\"\"'' "))
    text = _ASSIGNMENT.sub(
        lambda m: m[0] if m[1][0] in "\"'" else f"{json.dumps(m[1], ensure_ascii=False)} =", text
    )
    text = re.sub(r"(?m)^\[[\w ]+\]$", "", text, count=1)  # One heading above it all is harmless.
    try:
        groups = tomllib.loads(f"{text}\n")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        problem, _, place = str(error).partition(" (at ")
        line = next(iter(re.findall(r"\d+", place)), text.rstrip().count("\n") + 1)
        raise ConfigError(f"{path}, line {line}: {problem}. {_EXAMPLE}") from None
    for name, value in groups.items():
        words = value.split(",") if isinstance(value, str) else value
        if not (name.strip() and isinstance(words, list) and {*map(type, words)} <= {str, int}):
            line = text.count("\n", 0, max(text.find(f'"{name}"'), text.find(f"[{name}"), 0)) + 1
            raise ConfigError(f"{path}, line {line}: this is not a name and its words. {_EXAMPLE}")
        groups[name] = list(map(str, words))
    return groups


def _table(text: str) -> Rows:
    text = re.sub(r"(?m)^# .*$", "", text)
    marks = re.findall(r"(?m)^[^\t;|,:\n]*([\t;|,:])", re.sub(r'"[^"]*"', "", text))
    separator = max(marks, key=marks[:50].count, default=",")
    lines = (line[:100_000] for line in io.StringIO(text))
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _table_groups(rows: Rows, path: str | Path) -> dict[str, list[str]]:
    start, name_at, words_at = 0, 0, None
    for number, row in enumerate(rows[:5], 1):
        titles = [set(names.words(cell)) for cell in row]
        named, worded = (
            [at for at, title in enumerate(titles) if title and title <= {*known.split(), "daftar"}]
            for known in (_NAMES, _PHRASES)
        )
        if worded and sum(map(bool, titles)) > len(worded) and (named or number == 1):
            others = [at for at, title in enumerate(titles) if title - {"no"} and at not in worded]
            start, name_at = number, next(iter(named + others), 0)
            words_at = {*worded, *range(len(row), max(map(len, rows)))}
            words_at |= {at for at in range(worded[0], len(row)) if not row[at].strip()}
            break
    groups: dict[str, list[str]] = {}
    name, spellings = "", dict[str, str]()
    for number, row in enumerate(rows[start:], start + 1):
        if not "".join(row).strip():
            continue
        name = " ".join("".join(row[name_at : name_at + 1]).split()) or name  # A merged cell.
        if not name or (len(row) == 1 and re.search(r"[=\[\]{]", name)) or "[" in row[-1][:1]:
            raise ConfigError(
                f"{path}, line {number}: this is not a name and its words. {_EXAMPLE}"
            )
        cells = [cell for at, cell in enumerate(row) if (at in words_at if words_at else at)]
        name = spellings.setdefault(label_key(name), name)
        groups.setdefault(name, []).extend(re.split(r"[,;|\n]", ",".join(cells)))
    return groups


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


@contextmanager
def _opened(path: Path) -> Iterator[Rows | Lines]:
    """Yield a workbook's cells or another file's text, and explain a failure to read them."""
    try:
        with explained(str(path)):
            stream = ByteStream(path)
            if stream.head.startswith(WORKBOOK_MARKS):
                sheet = open_table(path, header=False).read()
                columns = [filled(text_of(sheet, name)).to_pylist() for name in sheet.column_names]
                yield list(map(list, zip(*columns, strict=True)))
            else:
                yield TextStream(stream, None).whole()
    except DataError as error:
        raise ConfigError(f"Cannot read the word list. {error}") from None


def _read_rows(path: Path) -> Rows:
    """The cells of each line, row or JSON entry. An empty one is []."""
    with _opened(path) as block:
        if not isinstance(block, Lines):
            return block
        if block.data.lstrip()[:1] in (b"{", b"["):
            return _entries(_literal(block, str(path)))
    lines = [line.partition("#")[0].strip() for line in _lines(block)]
    return [_cells(line) if line.translate(_MARKS).strip() else [] for line in lines]


def _lines(block: Lines) -> list[str]:
    """Blank what Markdown and Excel put around a table, so that each line keeps its number."""
    return [re.sub(r"^(```.*|sep=.)$", "", line) for line in block.data.decode().splitlines()]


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
    if isinstance(value, list):
        return " ".join(map(str, value))
    return "" if value is None else str(value)
