"""Choosing the columns of a table to learn from, and finding those that give the label away."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from textklas.data.cells import FEW_VALUES, Coding, Rows, decimal_mark
from textklas.data.examples import Examples
from textklas.errors import ChoiceError, DataError
from textklas.metrics import distinct_rows
from textklas.tables import Columns, InputTable, choose_columns, names
from textklas.tables.columns import MOST_GUESSED_CLASSES, find_column, resolve_names, text_of

log = logging.getLogger("textklas")
_ID_WORDS = {"id", "uuid", "nik", "nim", "nip", "nis", "nisn", "npm", "unnamed", "index"}
_GIVEN_AWAY = 0.98


def choose_attributes(
    table: InputTable, text: Sequence[str], label: Sequence[str], wanted: Sequence[str] | None
) -> Columns:
    """Choose the text if any, the labels, and the `wanted` columns, or with None all the rest."""
    rows = table.read()
    cells = {name: np.array(text_of(rows, name).to_pylist(), object) for name in table.columns}
    text = resolve_names(table, text, "--text-column")
    asked = resolve_names(table, wanted or (), "--column")
    if wanted and not text:
        with suppress(ChoiceError):
            found = choose_columns(table, label=label, labels="ignored").text
            text = [name for name in found if name not in asked and _is_prose(name, cells[name])]
    label = label_beside(table, text, label, asked)
    if both := [name for name in asked if name in text + label]:
        raise DataError(f"{both[0]!r} is the text or the label, so it cannot be a --column too.")
    asked = asked or [name for name in table.columns if name not in text + label]
    if useless := [name for name in asked if _is_identifier(name, cells[name])]:
        listed = ", ".join(map(repr, useless))
        if wanted or useless == asked:
            raise DataError(
                f"Nothing can be learned from {listed}: an identifier or a free text differs from "
                "row to row. Choose other columns, or give a text as --text-column."
            )
        log.info("Left out as identifiers or free text: %s.", listed)
    if not asked:
        raise DataError(
            f"{table.name} ({table.format}) has no column beside the text and the label. "
            "If it should, give --separator."
        )
    return Columns(text, label, attributes=[name for name in asked if name not in useless])


def settled_columns(
    table: InputTable, text: Sequence[str], usual_text: Sequence[str], attributes: Sequence[str]
) -> Columns:
    """Find the columns that a model was trained on."""
    if text and not usual_text:
        raise DataError("This model reads no text. Leave --text-column out.")
    text = resolve_names(table, text or usual_text, "--text-column")
    if missing := [name for name in attributes if find_column(table, name) is None]:
        needed = ", ".join(attributes)
        raise DataError(f"{table.name} has no column {missing[0]!r}. The model needs {needed}.")
    return Columns(text, [], attributes=resolve_names(table, attributes, "--column"))


def giveaways(examples: Examples, columns: Sequence[str]) -> list[str]:
    """Name the columns that alone tell nearly every row's label, in every class."""
    from sklearn.tree import DecisionTreeClassifier

    found, labels = [], distinct_rows(examples.targets)[1]
    for name, cells in zip(columns, examples.cells.T, strict=True):
        coding = Coding.learn(name, cells, decimal_mark(cells))
        groups = np.nan_to_num(coding.values(cells), nan=coding.fill)
        if coding.mark and len(set(groups)) > FEW_VALUES:  # As many ranges of numbers as classes.
            ranges = DecisionTreeClassifier(max_leaf_nodes=max(labels.max() + 1, 2), random_state=0)
            groups = ranges.fit(groups[:, None], labels).apply(groups[:, None])
        groups = np.unique(groups, return_inverse=True)[1]
        counts = np.zeros((groups.max() + 1, labels.max() + 1))
        np.add.at(counts, (groups, labels), 1)
        recalls = np.bincount(labels, counts.argmax(1)[groups] == labels) / np.bincount(labels)
        if recalls.min() >= _GIVEN_AWAY and 2 * len(counts) <= len(labels):
            found.append(name)
            log.warning(
                "The column %r gives the label away. If it was made from the label, or the label "
                "from it, leave it out: the scores would mean nothing.",
                name,
            )
    return found


def label_beside(
    table: InputTable, text: list[str], given: Sequence[str], attributes: list[str]
) -> list[str]:
    """With no text, the labels are in a column named as such, or else last, as in textbooks."""
    if given:
        return resolve_names(table, given, "--label-column")
    if text:
        return choose_columns(table, text=text + attributes, labels="required").label
    free = [name for name in table.columns if name not in attributes]
    few = [n for n in free[-1:] if len(text_of(table.sample, n).unique()) <= MOST_GUESSED_CLASSES]
    if found := names.label_columns(free) or few:
        return found[:1]
    message = f"{table.name}: no label column found. Give --label-column one of {', '.join(free)}."
    raise ChoiceError(message, "--label-column", free)


def inputs_of(columns: Columns, batch: Any) -> Any:
    """Return what a model reads of some rows: their texts, with their cells if it has any."""
    if not columns.attributes:
        return columns.texts(batch)
    cells = [text_of(batch, name).to_pylist() for name in columns.attributes]
    return Rows(columns.texts(batch), np.array(cells, object).T)


def _is_prose(name: str, cells: np.ndarray) -> bool:
    is_named = any(names.key(name) in group for group in names.TEXT)
    spaces = sum(str(cell).count(" ") for cell in cells)
    return is_named or (2 * len(set(cells)) > len(cells) and spaces > 2 * len(cells))


def _is_identifier(name: str, cells: np.ndarray) -> bool:
    filled = [cell for cell in cells.tolist() if cell and cell.strip()]
    distinct = set(filled)
    if len(distinct) > FEW_VALUES and not decimal_mark(cells):
        return 2 * len(distinct) > len(filled)
    if len(distinct) < max(0.9 * len(filled), 5):
        return False
    if not all(map(str.isdecimal, distinct)):
        return not decimal_mark(cells)
    numbers = sorted(int(number[-18:]) for number in distinct)
    is_serial = numbers[-1] - numbers[0] == len(filled) - 1
    return is_serial or numbers[0] > 10**9 or not _ID_WORDS.isdisjoint(names.words(name))
