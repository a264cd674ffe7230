"""Labelled examples from files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from textklas.data.attributes import inputs_of
from textklas.data.cells import FEW_VALUES
from textklas.data.examples import Examples, join_examples
from textklas.data.source import Source, log
from textklas.errors import DataError
from textklas.labels import label_key
from textklas.tables import Columns, InputTable, Labelled, expand_paths, read_labelled
from textklas.tables.columns import text_of
from textklas.tables.labels import NUMBER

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


class LabelledFile(NamedTuple):
    """A file, its labelled rows, and their `cells` if it has columns to learn from."""

    table: InputTable
    columns: Columns
    labelled: Labelled
    cells: np.ndarray | None = None


def load_dataset(source: Source, classes: Sequence[Any] = ()) -> Dataset:
    """Read each file with its own columns. A label takes its spelling from `classes` if there."""
    files: list[LabelledFile] = []
    for path in expand_paths(source.paths):
        # A later file, such as a filled-in list of doubtful rows, may name its columns otherwise.
        table, columns = replace(source.of(path), lenient=bool(files)).open("required")
        cells = None
        if columns.attributes:
            source = source.reading(columns.text, columns.attributes)
            cells = inputs_of(columns, table.read()).cells
        labelled = read_labelled(table, columns, label_map=source.label_map)
        files.append(LabelledFile(table, columns, labelled, cells))
    source.check_used([file.table for file in files])
    dataset = dataset_of(files, classes)
    if not classes and _are_measurements(found := dataset.examples.classes):
        log.warning(
            "Each of the %s numbers among the labels is a class of its own. Group them with "
            "--label-map; or, to predict a number, use textklas.KNNRegressor.",
            len(found),
        )
    if any(skipped := (dataset.skipped_no_text, dataset.skipped_no_label)):
        log.info("Skipped {:,} rows with no text and {:,} with no label.".format(*skipped))
    return dataset


def dataset_of(files: list[LabelledFile], classes: Sequence[Any]) -> Dataset:
    """Join the labelled rows of files that were read, once it is clear that they are one task."""
    for file in files[1:]:
        _check_same_task(files[0], file)
    _check_slips(files, is_new_task=not classes)
    parts: list[Examples] = []
    known = list(classes)
    for *_, labelled, cells in files:
        parts.append(examples_of(labelled, cells).respelled(known))
        known += parts[-1].classes
    no_text = sum(file.labelled.skipped_no_text for file in files)
    no_label = sum(file.labelled.skipped_no_label for file in files)
    name = ", ".join(file.table.name for file in files)
    picked = [why for *_, part, _ in files for why in part.picked or [""] * len(part.labels)]
    random = np.array([why == "random" for why in picked], bool)
    text, attributes = files[0].columns.text, files[0].columns.attributes
    if by_list := any(map(_is_by_word_list, files)):
        log.warning("These labels came from a word list, so scores show only agreement with it.")
    return Dataset(join_examples(parts), name, text, no_text, no_label, random, attributes, by_list)


def examples_of(labelled: Labelled, cells: np.ndarray | None = None) -> Examples:
    """`cells` has a row for each of the table's, labelled or not."""
    examples = Examples.of(labelled.texts, labelled.labels, labelled.label_names)
    if labelled.label_columns:
        examples = examples.by_column(labelled.label_columns)
    return examples if cells is None else replace(examples, cells=cells[labelled.rows])


def _are_measurements(classes: Sequence[Any]) -> bool:
    keys = list(map(label_key, classes))
    are_numbers = len(keys) > FEW_VALUES and all(map(NUMBER.fullmatch, keys))
    return are_numbers and any("." in key for key in keys)


def _is_by_word_list(file: LabelledFile) -> bool:
    """The labels may be in a renamed or copied column, or be a person's beside the list's."""
    rows, names = file.table.sample, file.table.columns
    marks = [name for name in names if name.startswith(MARK_COLUMN)]
    if not any(WORD_LIST in text_of(rows, name).to_pylist() for name in marks):
        return False
    given = [name.replace(MARK_COLUMN, "predicted") for name in marks]
    labels = text_of(rows, file.columns.label[0])
    return any(name not in names or text_of(rows, name).equals(labels) for name in given)


def _check_same_task(first: LabelledFile, later: LabelledFile) -> None:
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


def _check_slips(files: list[LabelledFile], is_new_task: bool) -> None:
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

    def is_joined(name: str) -> bool:
        keys = set(map(label_key, re.split("[,;|]", name)))
        return len(keys) > 1 and keys <= known and any(map(str.isalpha, name))

    joined = set(filter(is_joined, labelled.label_names))
    several = [len(own) > 1 if labelled.multilabel else own in joined for own in labelled.labels]
    return (labelled.rows[np.flatnonzero(several)] + 1).tolist()
