"""Labelled examples from files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from textklas.data.examples import Examples, join_examples
from textklas.data.source import Source, log
from textklas.errors import DataError
from textklas.tables import Labelled, expand_paths, read_labelled

_FEWEST_WITH_SEVERAL = 0.01


@dataclass(frozen=True)
class Dataset:
    """Examples, with what a report says of where they came from."""

    examples: Examples
    name: str
    text_columns: list[str]
    skipped_no_text: int
    skipped_no_label: int


def load_dataset(source: Source, classes: Sequence[Any] = ()) -> Dataset:
    """Read each file with its own columns. A label takes its spelling from `classes` if there."""
    known = list(classes)
    parts: list[Examples] = []
    names, texts, no_text, no_label = [], [], 0, 0
    for path in expand_paths(source.paths):
        # A later file, such as a filled-in list of doubtful rows, may name its columns otherwise.
        table, columns = replace(source.of(path), lenient=bool(parts)).open("required")
        labelled = read_labelled(table, columns, label_map=source.label_map)
        if labelled.multilabel and len(columns.label) == 1:
            _check_multilabel(labelled, table.name)
        examples = Examples.of(labelled.texts, labelled.labels, labelled.label_names)
        parts.append(examples.respelled(known))
        known += parts[-1].classes
        names.append(table.name)
        texts.append(columns.text)
        no_text, no_label = no_text + labelled.skipped_no_text, no_label + labelled.skipped_no_label
    if no_text or no_label:
        log.info(
            "Skipped %s rows with no text and %s with no label.", f"{no_text:,}", f"{no_label:,}"
        )
    return Dataset(join_examples(parts), ", ".join(names), texts[0], no_text, no_label)


def _check_multilabel(labelled: Labelled, name: str) -> None:
    """A stray `positif, negatif` must not turn the whole task into another one."""
    several = [at for at, labels in enumerate(labelled.labels) if len(labels) > 1]
    if 0 < len(several) < _FEWEST_WITH_SEVERAL * len(labelled.labels):
        rows = ", ".join(str(labelled.rows[at] + 1) for at in several[:10])
        raise DataError(
            f"{name}: only {len(several)} of {len(labelled.labels):,} rows have several labels "
            f"(row {rows}). Give each one label; for a multi-label model, use a 0/1 column a label."
        )
    log.info("Multi-label: %s rows have several labels.", f"{len(several):,}")
