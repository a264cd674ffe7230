"""The rows of a table that can be learnt from or scored."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textklas import limits
from textklas.errors import DataError
from textklas.labels import UNMENTIONED, are_flags, class_names, column_class, label_key
from textklas.tables.arrays import booleans, filled
from textklas.tables.columns import Columns, text_of
from textklas.tables.labels import (
    PLACEHOLDERS,
    LabelMap,
    missing_keys,
    parse_label_map,
    split_cells,
)
from textklas.tables.table import InputTable

FLAGS = {
    **dict.fromkeys(["1", "true", "benar", "ya", "yes", "y", "x"], True),
    **dict.fromkeys(["0", "false", "salah", "tidak", "no", "n", ""], False),
}

PICKED, ANSWER_ID = "picked", "answer_id"  # The columns that mark the labelling page's output.

RowLabels = list[list[str] | None]  # None is a row that nobody labelled.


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
    chunks, cells = [], {name: list[str]() for name in columns.label}
    picked = list[str]()
    for batch in table.batches():
        chunks.append(columns.texts(batch))
        if {PICKED, ANSWER_ID} <= set(table.columns):
            picked += text_of(batch, PICKED).to_pylist()
        for name, values in cells.items():
            values += filled(text_of(batch, name)).to_pylist()
    texts = pa.concat_arrays(chunks)
    blank = pc.match_substring_regex(texts, r"^[\s\pZ]*$").to_pylist()
    if columns.attributes:  # There is something to learn from even without a text.
        blank = [False] * len(blank)

    by_column = list(cells) if len(cells) > 1 and not _hold_flags(cells, blank) else []
    flags = list(cells) if len(cells) > 1 and not by_column else []
    if by_column:
        found, mapping = _from_columns(cells, blank, mapping), None
    elif flags:
        found = _from_flags(cells, blank)
    else:
        found = _from_column(cells[columns.label[0]], blank, mapping or {})
    multilabel = len(cells) > 1 or any(labels and len(labels) > 1 for labels in found)
    keep = np.array([bool(row) or (multilabel and row is not None) for row in found], bool)
    kept = [labels or [] for labels, wanted in zip(found, keep, strict=True) if wanted]

    rename = _classes(Counter(chain(flags, *kept)), mapping)
    classes = list(dict.fromkeys(rename.values()))
    if len(classes) > limits.CLASSES:
        raise DataError(
            f"{columns.label[0]!r} has {len(classes):,} different labels, and the limit is "
            f"{limits.CLASSES:,}. Choose another --label-column, or merge them with --label-map."
        )
    renamed = [list(dict.fromkeys(rename[label] for label in labels)) for labels in kept]
    return Labelled(
        texts=texts.filter(booleans(keep)),
        labels=renamed if multilabel else [labels[0] for labels in renamed],
        multilabel=multilabel,
        label_names=classes if flags else sorted(classes),
        label_columns=by_column,
        rows=np.flatnonzero(keep),
        skipped_no_text=sum(blank),
        skipped_no_label=len(found) - len(kept) - sum(blank),
        picked=list(compress(picked, keep)),
    )


def _from_column(cells: list[str], blank: list[bool], mapping: dict[str, str]) -> RowLabels:
    cells = ["" if skip else cell for cell, skip in zip(cells, blank, strict=True)]
    labels = split_cells(set(cells), meant=mapping)
    return [labels[cell] for cell in cells]


def _hold_flags(columns: dict[str, list[str]], blank: list[bool]) -> bool:
    has_text = [not skip for skip in blank]
    counts = Counter[str]()
    for cell, count in Counter(chain(*(compress(c, has_text) for c in columns.values()))).items():
        counts[label_key(cell)] += count
    return are_flags(counts, {*FLAGS, *PLACEHOLDERS})


def _from_columns(
    columns: dict[str, list[str]], blank: list[bool], mapping: dict[str, str] | None
) -> RowLabels:
    """An empty cell is a label too, unless the whole row is empty."""
    rows = [
        () if skip else row
        for row, skip in zip(zip(*columns.values(), strict=True), blank, strict=True)
    ]
    counts = Counter(chain(*rows))
    missing = missing_keys({*map(label_key, counts)}).difference(mapping or ())
    names = _classes(
        Counter({c: n for c, n in counts.items() if label_key(c) not in missing}), mapping
    )
    return [
        [
            column_class(name, names.get(cell, UNMENTIONED))
            for name, cell in zip(columns, row, strict=True)
        ]
        if any(map(str.strip, row))
        else None
        for row in rows
    ]


def _from_flags(columns: dict[str, list[str]], blank: list[bool]) -> RowLabels:
    keys = {cell: label_key(cell) for cell in set(chain(*columns.values()))}
    keys = {cell: "" if key in PLACEHOLDERS else key for cell, key in keys.items()}
    found: RowLabels = []
    for row, cells in enumerate(zip(*columns.values(), strict=True)):
        flags = {} if blank[row] else dict(zip(columns, map(keys.__getitem__, cells), strict=True))
        if wrong := [name for name, key in flags.items() if key not in FLAGS]:
            raise DataError(
                f"Several label columns must each hold 0 or 1, but {wrong[0]!r} has "
                f"{flags[wrong[0]]!r} in row {row + 1}. Mend it, or give one --label-column."
            )
        found.append([n for n, key in flags.items() if FLAGS[key]] if any(flags.values()) else None)
    return found


def _classes(counts: Counter[str], mapping: dict[str, str] | None) -> dict[str, str]:
    """The class of each label as it is written."""
    names = class_names(counts)
    if mapping is not None:
        mapping = {label_key(new): new for new in mapping.values()} | mapping  # Already renamed.
        if missing := sorted(names[key] for key in names.keys() - mapping.keys()):
            listed = ", ".join(map(repr, missing[:20])) + (", ..." if missing[20:] else "")
            raise DataError(f"--label-map does not cover {listed}. Add a rule for each.")
        targets = class_names(Counter(mapping.values()))
        names = {key: targets.get(label_key(new), new) for key, new in mapping.items()}
    return {label: names[label_key(label)] for label in counts}
