"""The rows of a table that can be learnt from or scored."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa

from textklas import limits
from textklas.errors import DataError
from textklas.labels import PLACEHOLDERS, are_flags, column_classes, label_key, missing_keys
from textklas.tables.arrays import booleans, filled, matches
from textklas.tables.columns import Columns, text_of
from textklas.tables.labels import LabelMap, class_of_each, parse_label_map, split_cells
from textklas.tables.table import InputTable

FLAGS = {
    **dict.fromkeys(["1", "true", "benar", "ya", "yes", "y", "x"], True),
    **dict.fromkeys(["0", "false", "salah", "tidak", "no", "n", ""], False),
}

PICKED, ANSWER_ID = "picked", "answer_id"  # The columns that mark the labelling page's output.
BLANK = r"^[\s\pZ]*$"

Cells = tuple[str, ...]  # What one row has in the label columns. Each distinct one is read once.


@dataclass(frozen=True)
class Labelled:
    """Texts with their labels: a name each, or a list of names each if `multilabel`.

    Rows without a text or a label are left out, and counted.
    """

    texts: pa.Array
    labels: list[Any]
    multilabel: bool
    label_names: list[str]
    label_columns: list[str]  # If a text has a label in each, named as in `harga=positif`.
    rows: np.ndarray  # Each text's position among the table's rows, from 0.
    skipped_no_text: int
    skipped_no_label: int
    picked: list[str]  # Why the labelling page asked each text. Empty for any other file.


def read_labelled(
    table: InputTable, columns: Columns, *, label_map: LabelMap | None = None
) -> Labelled:
    """Read the whole table. A row with neither text nor label counts as having no text."""
    if not columns.label:
        raise DataError(f"{table.name} has no label column. Name one with --label-column.")
    mapping = None if label_map is None else parse_label_map(label_map)
    texts, rows, picked = _read(table, columns)
    # With other columns, there is something to learn from even without a text.
    has_text = ~matches(texts, BLANK) | bool(columns.attributes)
    counts, several = Counter(compress(rows, has_text)), len(columns.label) > 1
    cells = _tally({row: list(row) for row in counts}, counts)
    keys = _tally({cell: [label_key(cell)] for cell in cells}, cells)
    flags = columns.label if several and are_flags(keys, {*FLAGS, *PLACEHOLDERS}) else []
    found: dict[Cells, list[str] | None]  # None is a row that nobody labelled.
    if flags:
        firsts = {rows[at]: at + 1 for at in np.flatnonzero(has_text)[::-1]}
        found = {row: _flagged(flags, row, firsts[row]) for row in counts}
    elif several:  # An empty cell is a label too, unless the whole row is empty.
        missing = missing_keys(keys).difference(mapping or ())
        given = {cell: count for cell, count in cells.items() if label_key(cell) not in missing}
        names, mapping = class_of_each(given, mapping), None
        found = {r: column_classes(columns.label, r, names) for r in counts if "".join(r).strip()}
    else:
        found = {(cell,): labels for cell, labels in split_cells(cells, mapping or ()).items()}
    multilabel = several or any(labels and len(labels) > 1 for labels in found.values())
    kept = {row: own or [] for row, own in found.items() if own or (multilabel and own is not None)}

    rename = class_of_each(Counter(flags) + _tally(kept, counts), mapping)
    classes = list(dict.fromkeys(rename.values()))
    if len(classes) > limits.CLASSES:
        raise DataError(
            f"{columns.label[0]!r} has {len(classes):,} different labels, and the limit is "
            f"{limits.CLASSES:,}. Choose another --label-column, or merge them with --label-map."
        )
    kept = {row: [*dict.fromkeys(filter(None, map(rename.get, own)))] for row, own in kept.items()}
    kept = {row: own for row, own in kept.items() if own or multilabel}
    keep = has_text & np.fromiter(map(kept.__contains__, rows), bool, len(rows))
    return Labelled(
        texts=texts.filter(booleans(keep)),
        labels=[[*kept[row]] if multilabel else kept[row][0] for row in compress(rows, keep)],
        multilabel=multilabel,
        label_names=classes if flags else sorted(classes),
        label_columns=columns.label if several and not flags else [],
        rows=np.flatnonzero(keep),
        skipped_no_text=int((~has_text).sum()),
        skipped_no_label=int((has_text & ~keep).sum()),
        picked=list(compress(picked, keep)),
    )


def _read(table: InputTable, columns: Columns) -> tuple[pa.Array, list[Cells], list[str]]:
    texts, rows, picked = [], list[Cells](), list[str]()
    for batch in table.batches():
        texts.append(columns.texts(batch))
        rows += zip(*(filled(text_of(batch, n)).to_pylist() for n in columns.label), strict=True)
        if {PICKED, ANSWER_ID} <= set(table.columns):
            picked += text_of(batch, PICKED).to_pylist()
    return pa.concat_arrays(texts), rows, picked


def _tally(parts: Mapping[Any, list[str]], counts: Mapping[Any, int]) -> Counter[str]:
    """Count the parts of some things, given how often each thing occurs."""
    tally = Counter[str]()
    for thing, own in parts.items():
        for part in own:
            tally[part] += counts[thing]
    return tally


def _flagged(columns: list[str], row: Cells, number: int) -> list[str] | None:
    keys = ["" if key in PLACEHOLDERS else key for key in map(label_key, row)]
    for name, key in zip(columns, keys, strict=True):
        if key not in FLAGS:
            raise DataError(
                f"Several label columns must each hold 0 or 1, but {name!r} has {key!r} in row "
                f"{number}. Mend it, or give one --label-column."
            )
    return list(compress(columns, map(FLAGS.get, keys))) if any(keys) else None
