"""Texts of which only some, or none, have labels."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from textklas.data.examples import Examples
from textklas.data.source import Source, log
from textklas.labels import label_key
from textklas.tables import read_labelled
from textklas.text.texts import as_texts


class PartlyLabelled(NamedTuple):
    """All the `texts`, and those of them that have a label, if any does."""

    texts: list[str]
    labelled: Examples | None

    @classmethod
    def of(cls, texts: Any, labels: Any = None) -> "PartlyLabelled":
        """A label that is None, NaN or empty marks a text that has none."""
        strings = as_texts(texts).tolist()
        if labels is None:
            return cls(strings, None)
        labels = list(labels)
        Examples.of(strings, [0] * len(labels))  # Checks that there are as many of each.
        rows = [row for row, label in enumerate(labels) if label_key(label)]
        return cls(
            strings,
            Examples.of(*([each[row] for row in rows] for each in (strings, labels)))
            if rows
            else None,
        )


def load_partly_labelled(
    source: Source, classes: Collection[Any]
) -> tuple[PartlyLabelled, Sequence[str]]:
    """Also return the text columns. Labels that were only guessed at must be some of `classes`."""
    table, columns = source.open("optional")
    texts, examples = columns.texts(table.read()).to_pylist(), None
    if columns.label:
        found = read_labelled(table, columns, label_map=source.label_map)
        is_meant = source.label_column or {*map(label_key, classes)} & {
            *map(label_key, found.label_names)
        }
        if found.labels and is_meant:
            examples = Examples.of(found.texts, found.labels, found.label_names).respelled(
                list(classes)
            )
        elif found.labels:
            log.info(
                "The labels in %r are not the keywords' classes, and are not used.",
                columns.label[0],
            )
    return PartlyLabelled(texts, examples), columns.text
