"""The output: a table of judgements that `train` reads, and that people may edit."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa
from msgspec.structs import replace

from textklas.errors import DataError
from textklas.labelling.journal import Journal, Judgement
from textklas.labels import label_key
from textklas.tables import open_table, open_writer
from textklas.tables.arrays import filled, strings
from textklas.tables.columns import text_of
from textklas.tables.labelled import ANSWER_ID, PICKED
from textklas.tables.labels import split_cells

Row = dict[str, str]
_OWN = ("text", "label", PICKED, ANSWER_ID)
_ID = re.compile(r"id[0-9a-f]{12}")


def label_cell(labels: Sequence[str] | None) -> str:
    """Write a list wherever a reader could doubt how many labels there are."""
    if labels is None:
        return ""
    is_plain = len(labels) == 1 and not re.search(r"[,;|]|^[\[({]", labels[0])
    return labels[0] if is_plain else json.dumps(labels, ensure_ascii=False)


def write_sheet(path: Path, judgements: Sequence[Judgement], notes: Sequence[Row]) -> None:
    """Write a row for each judgement, with its `notes` as further columns."""
    columns = {
        "text": [each.text for each in judgements],
        "label": [label_cell(each.labels) for each in judgements],
        PICKED: [each.picked for each in judgements],
        ANSWER_ID: [each.id for each in judgements],
    }
    for name in dict.fromkeys(name for row in notes for name in row if name not in _OWN):
        columns[name] = [row.get(name, "") for row in notes]
    with open_writer(path) as writer:
        writer.write(pa.record_batch({name: strings(cells) for name, cells in columns.items()}))


def read_sheet(path: Path) -> list[Row]:
    """Return the rows, or none if there is no such file yet."""
    if not (path.exists() and path.stat().st_size):
        return []
    table = open_table(path).read()
    if missing := [name for name in _OWN if name not in table.column_names]:
        raise DataError(
            f"{path} has no column {missing[0]!r}, so it is not as `textklas label` wrote it, and "
            "is left alone. Rename it, or choose another -o. To use its labels, give it as DATA."
        )
    columns = [filled(text_of(table, name)).to_pylist() for name in table.column_names]
    return [dict(zip(table.column_names, row, strict=True)) for row in zip(*columns, strict=True)]


def edits(rows: list[Row], journal: Journal) -> Iterator[Judgement]:
    """Yield what the rows say that the journal does not know.

    A row is compared with the judgement whose id it bears, not with the latest for its text. So
    a copy that Excel held while more answers came changes only what was changed in it.
    """
    found = split_cells({row["label"] for row in rows})
    for row in rows:
        cell = found[row["label"]]
        labels = None if cell is None else tuple(label.strip() for label in cell)
        if known := journal.history.get(row[ANSWER_ID]):
            if _essence(labels) != _essence(known.labels):
                yield replace(known, labels=labels, undone=False)
        elif _ID.fullmatch(row[ANSWER_ID]):  # The file has come from another computer.
            yield Judgement(row["text"], labels, row[PICKED], row[ANSWER_ID])
        elif labels and row["text"].strip() and row["text"] not in journal.current:
            yield Judgement(row["text"], labels, "given")


def notes_by_text(rows: list[Row], history: Mapping[str, Judgement]) -> dict[str, Row]:
    """The id finds a row's text even if a spreadsheet has turned its emoji into question marks."""
    return {getattr(history.get(row[ANSWER_ID]), "text", row["text"]): row for row in rows}


def _essence(labels: Iterable[str] | None) -> set[str] | None:
    """Excel saves the code 01 as 1, which is no change of mind."""
    return None if labels is None else {label_key(label).lstrip("0") for label in labels}
