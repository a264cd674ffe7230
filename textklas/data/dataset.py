"""Labelled examples from files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from textklas.data.source import Source, log
from textklas.tables import label_key, read_labelled
from textklas.training.examples import Examples, join_examples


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
    spellings = {label_key(str(name)): name for name in classes}
    parts, names, texts, no_text, no_label = [], [], [], 0, 0
    for path in source.paths:
        table, columns = source.of(path).open("required")
        labelled = read_labelled(table, columns, label_map=source.label_map)
        examples = Examples.of(labelled.texts, labelled.labels, labelled.label_names)
        spelled = [spellings.setdefault(label_key(name), name) for name in examples.classes]
        parts.append(replace(examples, classes=spelled))
        names.append(table.name)
        texts.append(columns.text)
        no_text, no_label = no_text + labelled.skipped_no_text, no_label + labelled.skipped_no_label
    if no_text or no_label:
        log.info(
            "Skipped %s rows with no text and %s with no label.", f"{no_text:,}", f"{no_label:,}"
        )
    return Dataset(join_examples(parts), ", ".join(names), texts[0], no_text, no_label)
