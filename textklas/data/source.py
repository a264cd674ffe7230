"""What to read and how: the one description that every command passes to the reader."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

from textklas.data.catalogue import named_corpus
from textklas.errors import DataError
from textklas.tables import Columns, InputTable, choose_columns, open_table
from textklas.tables.columns import resolve_names
from textklas.tables.labels import LabelMap

log = logging.getLogger("textklas")


@dataclass(frozen=True)
class Source:
    """`paths` are files, folders, corpus names or "-".

    `usual_text` is taken as the text columns if none are given and the table has them all.
    If `lenient`, columns that were given but are absent are looked for as if none were given.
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

    def of(self, *paths: str | Path) -> Self:
        return replace(self, paths=paths)

    def official(self, part: str) -> Self | None:
        """Return one part of a named corpus's official split, if this is one that has it."""
        corpus = named_corpus(self.paths[0]) if len(self.paths) == 1 else None
        if corpus is None or part not in corpus.files:
            return None
        return replace(
            self.of(corpus.files[part].fetch()),
            text_column=self.text_column or corpus.text,
            label_column=self.label_column or corpus.label,
        )

    def open(
        self, labels: Literal["required", "optional", "ignored"]
    ) -> tuple[InputTable, Columns]:
        """Open the rows, and say in one line what was chosen. A corpus gives its training rows."""
        if corpus := self.official("train"):
            return corpus.open(labels)
        if len(self.paths) > 1 and (names := list(filter(named_corpus, self.paths))):
            raise DataError(f"Give the corpus {names[0]} on its own, not among other files.")
        table = open_table(
            self.paths,
            sheet=self.sheet,
            separator=self.separator,
            encoding=self.encoding,
            header=self.header,
        )
        usual = (
            self.usual_text
            if set(self.usual_text) <= set(table.columns) - {*self.label_column}
            else ()
        )
        text, label = (
            names if not self.lenient or _has(table, names) else ()
            for names in (self.text_column, () if labels == "ignored" else self.label_column)
        )
        columns = choose_columns(table, text=text or usual, label=label, labels=labels)
        log.info("%s: %s; %s.", table.name, table.format, columns.describe())
        return table, columns


def _has(table: InputTable, names: Sequence[str]) -> bool:
    try:
        resolve_names(table, names, "")
    except DataError:
        return False
    return True
