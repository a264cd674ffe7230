"""Labelled examples from files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from textklas.data.attributes import inputs_of
from textklas.data.examples import Examples, join_examples
from textklas.data.source import Source, log
from textklas.errors import DataError
from textklas.labels import label_key
from textklas.tables import Columns, InputTable, Labelled, expand_paths, read_labelled
from textklas.tables.columns import text_of

MARK_COLUMN, WORD_LIST = "predicted_by", "word list"  # What `predict` adds for such a model.
# Rows with several labels are slips if they are fewer than these shares of all rows.
_SLIPS = 0.01
_LIKELY_SLIPS = 0.1  # If there are one or two, or the first file has none.


@dataclass(frozen=True)
class Dataset:
    """Examples, with what a report says of where they came from.

    `random` marks the rows that the labelling page picked at random. `by_word_list` tells that
    labels came from a word-score list.
    """

    examples: Examples
    name: str
    text_columns: list[str]
    skipped_no_text: int
    skipped_no_label: int
    random: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    attributes: Sequence[str] = ()
    by_word_list: bool = False


class _File(NamedTuple):
    table: InputTable
    columns: Columns
    labelled: Labelled


def load_dataset(source: Source, classes: Sequence[Any] = ()) -> Dataset:
    """Read each file with its own columns. A label takes its spelling from `classes` if there."""
    paths, known = expand_paths(source.paths), list(classes)
    files: list[_File] = []
    cells: list[np.ndarray] = []
    for path in paths:
        # A later file, such as a filled-in list of doubtful rows, may name its columns otherwise.
        table, columns = replace(source.of(path), lenient=bool(files)).open("required")
        if columns.attributes:
            source = source.reading(columns.text, columns.attributes)
            cells.append(inputs_of(columns, table.read()).cells)
        files.append(
            _File(table, columns, read_labelled(table, columns, label_map=source.label_map))
        )
        _check_same_task(files[0], files[-1])
    source.check_used([file.table for file in files])
    _check_slips(files, is_new_task=not classes)
    parts: list[Examples] = []
    for at, (_, _, labelled) in enumerate(files):
        examples = Examples.of(labelled.texts, labelled.labels, labelled.label_names)
        if labelled.label_columns:
            examples = examples.by_column(labelled.label_columns)
        examples = replace(examples, cells=cells[at][labelled.rows]) if cells else examples
        parts.append(examples.respelled(known))
        known += parts[-1].classes
    no_text = sum(file.labelled.skipped_no_text for file in files)
    no_label = sum(file.labelled.skipped_no_label for file in files)
    if no_text or no_label:
        log.info(
            "Skipped %s rows with no text and %s with no label.", f"{no_text:,}", f"{no_label:,}"
        )
    name = ", ".join(file.table.name for file in files)
    picked = [why for *_, part in files for why in part.picked or [""] * len(part.labels)]
    random = np.array([why == "random" for why in picked], bool)
    text, attributes = files[0].columns.text, files[0].columns.attributes
    if by_list := any(map(_is_by_word_list, files)):
        log.warning("These labels came from a word list, so scores show only agreement with it.")
    return Dataset(join_examples(parts), name, text, no_text, no_label, random, attributes, by_list)


def _is_by_word_list(file: _File) -> bool:
    """The labels may be in a renamed or copied column, or be a person's beside the list's."""
    rows, names = file.table.sample, file.table.columns
    marks = [name for name in names if name.startswith(MARK_COLUMN)]
    if not any(WORD_LIST in text_of(rows, name).to_pylist() for name in marks):
        return False
    given = [name.replace(MARK_COLUMN, "predicted") for name in marks]
    labels = text_of(rows, file.columns.label[0])
    return any(name not in names or text_of(rows, name).equals(labels) for name in given)


def _check_same_task(first: _File, later: _File) -> None:
    """Stars in one file and sentiments in another must not become one set of classes."""
    pair = (first, later)
    one, other = ({*map(label_key, file.labelled.label_names)} for file in pair)
    are_renamed = len({str(file.columns.label).casefold() for file in pair}) > 1
    are_unlike = any(map(str.isalpha, "".join(one))) != any(map(str.isalpha, "".join(other)))
    if one and other and one.isdisjoint(other) and (are_renamed or are_unlike):
        columns = " and ".join(f"{file.columns.label[0]!r} of {file.table.name}" for file in pair)
        raise DataError(
            f"{columns} have no label in common. Give --label-column a column that both files "
            "have, or give the labels the same names with --label-map."
        )


def _check_slips(files: list[_File], is_new_task: bool) -> None:
    """A stray `positif, negatif` must not turn the whole task into another one."""
    if any(len(file.columns.label) > 1 or file.labelled.picked for file in files):
        return
    known = {label_key(name) for file in files for name in file.labelled.label_names}
    several = [_rows_with_several(file.labelled, known) for file in files]
    count, total = sum(map(len, several)), sum(len(file.labelled.labels) for file in files)
    is_likely = is_new_task and (count <= 2 or not several[0])
    if 0 < count < total * (_LIKELY_SLIPS if is_likely else _SLIPS):
        places = "; ".join(
            f"{file.table.name}, row {', '.join(map(str, rows[:10]))}"
            for file, rows in zip(files, several, strict=True)
            if rows
        )
        raise DataError(
            f"Only {count} of {total:,} rows have several labels ({places}). "
            "Give each one label; for a multi-label model, use a 0/1 column a label."
        )
    if any(file.labelled.multilabel for file in files):
        log.info("Multi-label: %s rows have several labels.", f"{count:,}")


def _rows_with_several(labelled: Labelled, known: set[str]) -> list[int]:
    """A short file cannot tell alone that "positif,negatif" is two labels; `known` can."""
    parts = {
        name: set(map(label_key, re.split("[,;|]", str(name)))) for name in labelled.label_names
    }
    joined = {
        name
        for name, keys in parts.items()
        if len(keys) > 1 and keys <= known and any(map(str.isalpha, name))
    }
    rows = zip(labelled.rows, labelled.labels, strict=True)
    return [
        int(row) + 1
        for row, cell in rows
        if (len(cell) > 1 if labelled.multilabel else cell in joined)
    ]
