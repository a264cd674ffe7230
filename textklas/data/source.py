"""What to read and how: the one description that every command passes to the reader."""

import logging
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

from textklas.data.attributes import choose_attributes, label_beside, settled_columns
from textklas.data.catalogue import named_corpus
from textklas.data.spans import holds_spans, is_conll
from textklas.errors import DataError
from textklas.tables import Columns, InputTable, choose_columns, open_table
from textklas.tables.columns import find_column
from textklas.tables.labels import LabelMap

log = logging.getLogger("textklas")
_OPTIONS = ("sheet", "separator", "encoding", "header")  # Each is only for some formats.


@dataclass(frozen=True)
class Source:
    """Where rows come from, and what the user said about reading them.

    `paths` are files, folders, corpus names or "-". `usual_text` names the columns that a model
    was trained on, which are taken if none are given. If `lenient`, columns that were given but
    are absent are looked for as if none were given. If `shared`, the options are meant for
    several files, so this one need not have a use for each. A file that unpacks to more than
    `most_bytes` is refused. `attributes` are columns to learn from, or None for all; once
    `settled`, they and `usual_text` are exactly what a model reads.
    """

    paths: Sequence[str | Path]
    text_column: Sequence[str] = ()
    label_column: Sequence[str] = ()
    label_map: LabelMap | None = None
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header: bool | None = None
    usual_text: Sequence[str] = ()
    lenient: bool = False
    shared: bool = False
    most_bytes: int = sys.maxsize
    attributes: Sequence[str] | None = ()
    settled: bool = False

    def of(self, *paths: str | Path) -> Self:
        """Return the same options for other files."""
        return replace(self, paths=paths, shared=True)

    def reading(self, text: Sequence[str], attributes: Sequence[str]) -> Self:
        """Return this source for a model that reads these columns."""
        return replace(self, usual_text=text, attributes=attributes, settled=True)

    def official(self, part: str) -> Self | None:
        """Return one part of a named corpus's official split, if this is one that has it."""
        corpus = named_corpus(self.paths[0]) if len(self.paths) == 1 else None
        if corpus is None or part not in corpus.files:
            return None
        return replace(
            self.of(corpus.files[part].fetch()),
            text_column=self.text_column or corpus.text,
            label_column=self.label_column or corpus.label,
            shared=self.shared,
        )

    def open(
        self, labels: Literal["required", "optional", "ignored"]
    ) -> tuple[InputTable, Columns]:
        """Open the rows, and say in one line what was chosen. A corpus gives its training rows."""
        if corpus := self.official("train"):
            return corpus.open(labels)
        if len(self.paths) > 1 and (names := list(filter(named_corpus, self.paths))):
            raise DataError(f"Give the corpus {names[0]} on its own, not among other files.")
        for path in () if self.label_column or self.text_column else self.paths:
            if holds_spans(str(path)) if labels == "required" else is_conll(path):
                raise DataError(
                    f"{path} marks entities, and this needs a row for each text. Give it to "
                    "`textklas train`, or to `textklas evaluate` with an entity model."
                )
        options = {option: getattr(self, option) for option in _OPTIONS}
        table = open_table(self.paths, most_bytes=self.most_bytes, **options)
        self.check_used([table])
        text, label = (
            names if not self.lenient or has_columns(table, names) else ()
            for names in (self.text_column, () if labels == "ignored" else self.label_column)
        )
        if self.attributes is not None and not self.attributes:
            columns = choose_columns(
                table, text=text, label=label, usual_text=self.usual_text, labels=labels
            )
        elif self.attributes and self.settled:
            columns = settled_columns(table, text, self.usual_text, self.attributes)
            if labels != "ignored":
                label = label_beside(table, columns.text, label, columns.attributes)
                columns = replace(columns, label=label)
        else:
            columns = choose_attributes(table, text, label, self.attributes)
        if self.label_map and labels == "optional" and not columns.label:
            raise DataError(
                f"--label-map has no labels to rename in {table.name}. Give --label-column."
            )
        log.info("%s: %s; %s.", table.name, table.format, columns.describe())
        return table, columns

    def check_used(self, tables: Sequence[InputTable]) -> None:
        """Refuse a reading option that means nothing for any of the tables."""
        for option in () if self.shared else _OPTIONS:
            given = getattr(self, option)
            if given is not None and not any(option in table.options for table in tables):
                raise DataError(
                    f"--{'no-' * (given is False)}{option} has no use for {tables[0].name} "
                    f"({tables[0].format}). Leave it out."
                )


def has_columns(table: InputTable, names: Sequence[str]) -> bool:
    return all(find_column(table, name) for name in names)
