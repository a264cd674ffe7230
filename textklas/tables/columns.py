"""Which columns hold the text and the labels: by name first, then by content."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, starmap
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from textklas.errors import ChoiceError, DataError
from textklas.labels import label_key, missing_keys
from textklas.tables import names
from textklas.tables.arrays import concat, filled, rewritten, starts_with
from textklas.tables.cells import OBJECT, as_text
from textklas.tables.table import InputTable

# Links, and cells without a letter, such as numbers and dates.
NOT_TEXT = r"^(https?://\S+|([\d\s.,:/TZ+-]|[AP]M|GMT|UTC|WIB)+|\w{3} \w{3} \d\d [\d:]+ \+\d+ \d+)$"
# Links, dates, versions and sentences.
NOT_CLASS = re.compile(r"https?://|www\.|v?\d+[./:-]\d+[./:-]\d|(\S+ ){5}")
# A text that was saved as Python prints its list of tokens: ['tidak', 'bagus'].
TOKEN_LIST = r"""^\[(['"].*['"])?\]$"""
WORD = re.compile(r"\w{3,}")
JUDGED_ROWS = 50
MOST_GUESSED_CLASSES = 50

Given = str | int | Sequence[str | int]  # Names, or positions from 1.


@dataclass(frozen=True)
class Columns:
    """The names of the columns that hold a table's texts and its labels.

    Several text columns are joined, and several label columns each hold 0 or 1, or a label.
    `undecided` lists columns that may hold labels, when none was clear enough to choose.
    `attributes` hold numbers and categories to learn from; with them, there may be no text.
    """

    text: list[str]
    label: list[str]
    undecided: list[str] = field(default_factory=list)
    attributes: list[str] = field(default_factory=list)

    def describe(self) -> str:
        """Say in words what was chosen."""
        line = f"text from {' + '.join(map(repr, self.text))}" if self.text else "no text"
        if self.attributes:
            line += f", the columns {_listed(self.attributes)}"
        if self.undecided:
            return f"{line}; for labels, give --label-column one of {_listed(self.undecided)}"
        kind = "labels from the columns" if len(self.label) > 1 else "labels from"
        return f"{line}, {kind} {_listed(self.label)}" if self.label else line

    def texts(self, batch: pa.RecordBatch | pa.Table) -> pa.Array:
        """Return the text of each row, which is "" where there is none."""
        if not self.text:
            return filled(pa.nulls(len(batch), pa.string()))
        parts = [_unlisted(filled(text_of(batch, name))) for name in self.text]
        return parts[0] if len(parts) == 1 else pc.utf8_trim(concat(*parts, between=" "), " ")


def _unlisted(texts: pa.Array) -> pa.Array:
    return rewritten(texts, starts_with(texts, b"["), _words_of_lists)


def _words_of_lists(texts: pa.Array) -> pa.Array:
    if not (are_lists := pc.match_substring_regex(texts, TOKEN_LIST)).true_count:
        return texts
    words = pc.replace_substring_regex(texts, r"""['"],? ['"]""", " ")
    words = pc.replace_substring_regex(words, r"""^\[['"]?|['"]?\]$""", "")
    return pc.if_else(are_lists, words, texts)


def text_of(rows: pa.RecordBatch | pa.Table, name: str) -> pa.Array:
    """Return one column with its cells as text."""
    column = rows.column(rows.schema.names.index(name))
    return as_text(column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column)


def choose_columns(
    table: InputTable,
    *,
    text: Given = (),
    label: Given = (),
    usual_text: Sequence[str] = (),
    labels: Literal["required", "optional", "ignored"],
) -> Columns:
    """Take the columns that are given, by name or position, and find the others.

    `usual_text` names the columns that a model was trained on, which are tried first.
    """
    text = resolve_names(table, text, "--text-column")
    label = resolve_names(table, label, "--label-column")
    if both := [name for name in text if name in label]:
        raise DataError(f"{both[0]!r} cannot be both --text-column and --label-column.")
    free = [_Column(table.sample, name) for name in table.columns if name not in text + label]
    text = text or _usual(free, usual_text) or _find_text(table, free)
    if labels == "ignored" or label:
        return Columns(text, [] if labels == "ignored" else label)
    free = [c for c in free if c.name not in text and not c.has_word(names.OUR_OWN)]
    found, is_clear = _find_label([c for c in free if not c.holds_objects])
    if is_clear:
        return Columns(text, found)
    if labels == "required":
        raise _unclear(table, found, "label")
    return Columns(text, [], undecided=found)


class _Column:
    """A column's name, and what the first rows say of it."""

    def __init__(self, sample: pa.Table, name: str) -> None:
        self.sample, self.name, self.words = sample, name, names.words(name)
        self.key, self.is_metadata = names.key(name), self.has_word(names.METADATA)

    def has_word(self, group: frozenset[str]) -> bool:
        return not group.isdisjoint(self.words)

    @cached_property
    def texts(self) -> pa.Array:
        if "binary" in str(self.sample.schema.field(self.name).type):
            return filled(pa.nulls(len(self.sample), pa.string()))
        return filled(text_of(self.sample, self.name))

    @cached_property
    def is_filled(self) -> pa.Array:
        return pc.match_substring_regex(self.texts, r"\S")

    @cached_property
    def cells(self) -> pa.Array:
        """The cells that are not blank."""
        return self.texts.filter(self.is_filled)

    @cached_property
    def first_texts(self) -> list[str]:
        return [text[:2000] for text in _unlisted(self.texts[:JUDGED_ROWS]).to_pylist()]

    @cached_property
    def marks(self) -> tuple[int, int]:
        """The number of capitals and of punctuation marks, which cleaning removes."""
        text = "".join(self.first_texts)
        return sum(map(str.isupper, text)), sum(map(text.count, ".,!?@#"))

    def is_copy_of(self, other: "_Column") -> bool:
        """Whether this column is the other's text after cleaning or stemming."""
        own, theirs = (len("".join(column.first_texts)) for column in (self, other))
        is_named, other_is = self.has_word(names.PROCESSED), other.has_word(names.PROCESSED)
        telling = 0 if self.marks[0] or other.marks[0] else 1
        is_plainer = is_named or self.marks[telling] * 10 < other.marks[telling]
        if other_is or not is_plainer or not 0.7 * own < theirs < 4 * own:
            return False
        pairs = zip(self.first_texts, map(str.lower, other.first_texts), strict=True)
        # A prefix can swallow a root's first letter: "tulis" is in "menulis".
        kept = [w[len(w) > 3 :] in text for copy, text in pairs for w in WORD.findall(copy.lower())]
        return sum(kept) > 0.65 * len(kept)

    @property
    def holds_objects(self) -> bool:
        return bool(pc.match_substring_regex(self.cells, OBJECT).true_count)

    @cached_property
    def length(self) -> float:
        """Words a row, or zero if most cells are not text."""
        other = pc.match_substring_regex(self.cells, f"{NOT_TEXT}|{OBJECT}").true_count
        if other >= len(self.cells) * 0.8:
            return 0
        spaces = pc.sum(pc.count_substring(self.cells, " ")).as_py()
        return (spaces + len(self.cells)) / len(self.sample)

    @cached_property
    def classes(self) -> set[str]:
        """The values, if they are few enough to be classes."""
        values = self.cells.unique()
        few = len(values) <= MOST_GUESSED_CLASSES
        keys = set(map(label_key, values.to_pylist())) if few else set()
        return keys - missing_keys(keys)

    @property
    def may_be_label(self) -> bool:
        return not (self.has_word(names.NOT_LABEL) or any(map(NOT_CLASS.match, self.classes)))


def _usual(columns: list[_Column], usual: Sequence[str]) -> list[str]:
    """A name such as column_1 says nothing, so under it there must be running text."""
    fitting = {c.name for c in columns if c.key != "column" or c.length >= 2}
    return list(usual) if fitting.issuperset(usual) else []


def _find_text(table: InputTable, columns: list[_Column]) -> list[str]:
    found = next(filter(None, map(_different, _text_candidates(columns))), [])
    found = list(dict.fromkeys(_original(column, columns) for column in found))
    if len(found) == 1:  # Files that were merged may have the text under two names.
        found += [c for c in columns if c.key in names.TEXT[1] and c.length and _apart(found[0], c)]
    if not found or not all(starmap(_apart, combinations(found, 2))):
        raise _unclear(table, [column.name for column in found], "text")
    return [column.name for column in found]


def _original(column: _Column, columns: list[_Column]) -> _Column:
    """Cleaning loses words such as "tidak", so the text as it was written is the one to read."""
    sources = [c for c in columns if c is not column and column.is_copy_of(c) and c.length]
    return max(sources, key=lambda source: (source.marks, source.length), default=column)


def _apart(one: _Column, other: _Column) -> bool:
    """Whether both columns are used, but never in the same row."""
    shared = pc.and_(one.is_filled, other.is_filled).true_count
    return bool(len(one.cells) and len(other.cells) and not shared)


def _text_candidates(columns: list[_Column]) -> Iterator[list[_Column]]:
    """Groups of equally likely columns, the likeliest group first."""
    for group in names.TEXT:
        yield [c for c in columns if c.key in group and c.length]
    plain = [c for c in columns if not c.is_metadata]
    yield [c for c in plain if c.has_word(names.TEXT[1]) and c.length >= 2]
    yield [c for c in columns if c.key in ("text", "teks", *names.TEXT[0])]
    taken = names.OUR_OWN.union(*names.LABEL)
    yield _longest([c for c in plain if c.key not in taken])
    yield [c for c in columns if len(columns) == 1 or c.key in names.TEXT[1]]
    yield _longest([c for c in columns if c.key not in taken])


def _longest(columns: list[_Column]) -> list[_Column]:
    most = max((column.length for column in columns), default=0)
    return [column for column in columns if column.length > most / 2]


def _find_label(columns: list[_Column]) -> tuple[list[str], bool]:
    """Return the likeliest columns, and whether they are clearly the labels."""
    plain = [c for c in columns if not c.is_metadata]
    named = [[c for c in columns if c.key in group] for group in names.LABEL]
    named += [[c for c in plain if c.has_word(group) and c.classes] for group in names.LABEL]
    for candidates in named:
        if found := _different([c for c in candidates if len(c.cells)] or candidates):
            return [c.name for c in found], len(found) == 1
    plain = [c for c in plain if c.classes]
    flags = [c for c in plain if c.classes <= {"0", "1"} and c.may_be_label]
    sentiments = [c for c in plain if c.classes <= names.CLASSES]
    stars = [c for c in plain if c.has_word(names.STARS) and c.may_be_label]
    if (found := _different(sentiments or stars)) and len(flags) < 3:
        return [c.name for c in found], len(found) == 1
    repeating = [c for c in plain if 1 < len(c.classes) <= max(len(c.cells) / 2, 5)]
    found = flags if len(flags) > 1 else _different(repeating)
    if not all(c.may_be_label for c in found):
        return [c.name for c in found if c.may_be_label], False
    # Beside an author, a few bare numbers are more often a scraper's counts than classes.
    is_export = any(c.has_word(names.AUTHOR) for c in columns)
    are_bare = all(key.isdigit() or key in ("true", "false") for c in found for key in c.classes)
    is_doubtful = is_export and are_bare and len(flags) < 3
    return [c.name for c in found], (len(found) == 1 or len(flags) > 1) and not is_doubtful


def _different(columns: list[_Column]) -> list[_Column]:
    """Copies of one column are no tie."""
    copies = all(column.texts.equals(columns[0].texts) for column in columns[1:])
    return columns[:1] if copies else columns


def find_column(table: InputTable, given: str | int) -> str | None:
    """Turn a name in any case, or a position from 1, into the table's own name for a column."""
    known = {str(position): name for position, name in enumerate(table.columns, 1)}
    known |= {name.strip().casefold(): name for name in table.columns}
    return str(given) if str(given) in table.columns else known.get(str(given).strip().casefold())


def resolve_names(table: InputTable, given: Given, option: str) -> list[str]:
    """Find each of the columns that were given to `option`."""
    chosen = []
    for name in map(str, [given] if isinstance(given, str | int) else given):
        if (match := find_column(table, name)) is None:
            listed = _listed(table.columns)
            raise DataError(f"{table.name} has no column {name!r}. Give {option} one of {listed}.")
        chosen.append(match)
    return list(dict.fromkeys(chosen))


def _unclear(table: InputTable, tied: list[str], role: str) -> DataError:
    problem = f"the {role} could be any of {_listed(tied)}" if tied else f"no {role} column found"
    advice = (
        " To learn from columns of numbers, give --all-columns."
        if tied
        else " With no labels, see `textklas train --keywords` or `textklas label`."
    )
    return ChoiceError(
        f"{table.name} ({table.format}): {problem}. The columns are {_listed(table.columns)}. "
        f"Choose with --{role}-column.{advice * (role == 'label')}",
        f"--{role}-column",
        dict.fromkeys([*tied, *table.columns]),
    )


def _listed(columns: Sequence[str]) -> str:
    return ", ".join(map(repr, columns))
