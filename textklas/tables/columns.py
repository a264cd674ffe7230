"""Which columns hold the text and the labels: by name first, then by content."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from textklas.errors import ChoiceError, DataError
from textklas.labels import label_key
from textklas.tables import names
from textklas.tables.arrays import concat, filled
from textklas.tables.cells import OBJECT, as_text
from textklas.tables.labels import missing_keys
from textklas.tables.table import InputTable

# Links, and cells without a letter, such as numbers and dates.
NOT_TEXT = r"^(https?://\S+|[\d\s.,:/TZ+-]+|\w{3} \w{3} \d\d [\d:]+ \+\d+ \d+)$"
MOST_GUESSED_CLASSES = 50

Given = str | int | Sequence[str | int]  # Names, or positions from 1.


@dataclass(frozen=True)
class Columns:
    """The chosen columns. `undecided` lists label columns that were equally likely."""

    text: list[str]
    label: list[str]
    undecided: list[str] = field(default_factory=list)

    def describe(self) -> str:
        line = f"text from {' + '.join(map(repr, self.text))}"
        if self.undecided:
            return f"{line}; for labels, give --label-column one of {_listed(self.undecided)}"
        kind = "labels from the 0/1 columns" if len(self.label) > 1 else "labels from"
        return f"{line}, {kind} {_listed(self.label)}" if self.label else line

    def texts(self, batch: pa.RecordBatch | pa.Table) -> pa.Array:
        parts = [filled(text_of(batch, name)) for name in self.text]
        return parts[0] if len(parts) == 1 else concat(*parts, between=" ")


def text_of(rows: pa.RecordBatch | pa.Table, name: str) -> pa.Array:
    column = rows.column(rows.schema.names.index(name))
    return as_text(column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column)


def choose_columns(
    table: InputTable,
    *,
    text: Given = (),
    label: Given = (),
    labels: Literal["required", "optional", "ignored"],
) -> Columns:
    """Take the columns that are given, by name or position, and find the others."""
    text = resolve_names(table, text, "--text-column")
    label = resolve_names(table, label, "--label-column")
    if both := [name for name in text if name in label]:
        raise DataError(f"{both[0]!r} cannot be both --text-column and --label-column.")
    free = [_Column(table.sample, name) for name in table.columns if name not in text + label]
    if not text:
        found = next(filter(None, map(_different, _text_candidates(free))), [])
        if len(found) != 1:
            raise _unclear(table, found, "text")
        text = found
    if labels == "ignored" or label:
        return Columns(text, [] if labels == "ignored" else label)
    free = [c for c in free if c.name not in text and names.OUR_OWN.isdisjoint(c.words)]
    found, are_flags = _find_label([c for c in free if not c.holds_objects])
    if len(found) == 1 or are_flags:
        return Columns(text, found)
    if labels == "required":
        raise _unclear(table, found, "label")
    return Columns(text, [], undecided=found)


class _Column:
    """A column's name, and what the first rows say of it."""

    def __init__(self, sample: pa.Table, name: str) -> None:
        self.sample, self.name, self.words = sample, name, names.words(name)
        self.key = "".join(self.words)
        self.is_metadata = not names.METADATA.isdisjoint(self.words)
        self.kind = sample.schema.types[sample.column_names.index(name)]

    @cached_property
    def cells(self) -> pa.Array:
        """The cells that are not blank."""
        if self.kind in (pa.binary(), pa.large_binary()):
            return pa.nulls(0, pa.string())
        cells = text_of(self.sample, self.name)
        return cells.filter(pc.match_substring_regex(cells, r"\S"))

    @property
    def holds_objects(self) -> bool:
        return bool(pc.match_substring_regex(self.cells, OBJECT).true_count)

    @cached_property
    def length(self) -> float:
        """Words a row, or zero if most cells are not text."""
        other = pc.match_substring_regex(self.cells, f"{NOT_TEXT}|{OBJECT}").true_count
        if pa.types.is_nested(self.kind) or other >= len(self.cells) * 0.8:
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


def _text_candidates(columns: list[_Column]) -> Iterator[list[_Column]]:
    """Groups of equally likely columns, the likeliest group first."""
    for group in names.TEXT:
        yield [c for c in columns if c.key in group and c.length]
    plain = [c for c in columns if not c.is_metadata]
    yield [c for c in plain if not names.TEXT[1].isdisjoint(c.words) and c.length >= 2]
    yield [c for c in columns if c.key in ("text", "teks", *names.TEXT[0])]
    taken = names.OUR_OWN.union(*names.LABEL)
    yield _longest([c for c in plain if c.key not in taken])
    yield [c for c in columns if len(columns) == 1 or c.key in names.TEXT[1]]
    yield _longest([c for c in columns if c.key not in taken])


def _longest(columns: list[_Column]) -> list[_Column]:
    most = max((column.length for column in columns), default=0)
    return [column for column in columns if column.length > most / 2]


def _find_label(columns: list[_Column]) -> tuple[list[str], bool]:
    """The likeliest columns, and whether they are flags that belong together."""
    plain = [c for c in columns if not c.is_metadata]
    named = [[c for c in columns if c.key in group] for group in names.LABEL]
    for group in names.LABEL:
        named.append([c for c in plain if not group.isdisjoint(c.words) and c.classes])
    for candidates in named:
        if found := _different([c for c in candidates if len(c.cells)] or candidates):
            return found, False
    flags = [c for c in plain if c.classes and c.classes <= {"0", "1"}]
    if len(flags) > 1:
        return [c.name for c in flags], True
    repeating = [c for c in plain if 1 < len(c.classes) <= max(len(c.cells) / 2, 5)]
    sentiments = [c for c in plain if c.classes and c.classes <= names.CLASSES]
    stars = [c for c in plain if not names.STARS.isdisjoint(c.words) and c.classes]
    return _different(sentiments or stars or repeating), False


def _different(columns: list[_Column]) -> list[str]:
    """Copies of one column are no tie."""
    copies = all(column.cells.equals(columns[0].cells) for column in columns[1:])
    return [column.name for column in (columns[:1] if copies else columns)]


def resolve_names(table: InputTable, given: Given, option: str) -> list[str]:
    known = {str(position): name for position, name in enumerate(table.columns, 1)}
    known |= {name.strip().casefold(): name for name in table.columns}
    chosen = []
    for name in map(str, [given] if isinstance(given, str | int) else given):
        match = name if name in table.columns else known.get(name.strip().casefold())
        if match is None:
            raise DataError(
                f"{table.name} has no column {name!r}. Give {option} one of "
                f"{_listed(table.columns)}."
            )
        chosen.append(match)
    return list(dict.fromkeys(chosen))


def _unclear(table: InputTable, tied: list[str], role: str) -> DataError:
    problem = f"the {role} could be any of {_listed(tied)}" if tied else f"no {role} column found"
    return ChoiceError(
        f"{table.name} ({table.format}): {problem}. The columns are {_listed(table.columns)}. "
        f"Choose with --{role}-column.",
        f"--{role}-column",
        dict.fromkeys([*tied, *table.columns]),
    )


def _listed(columns: Sequence[str]) -> str:
    return ", ".join(map(repr, columns))
