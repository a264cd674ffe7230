"""A table as a stream of dated posts that pass the filters."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textklas.errors import DataError
from textklas.monitoring.columns import author_column, extra_columns, is_binary
from textklas.monitoring.dating import Dating
from textklas.monitoring.options import MonitorOptions
from textklas.monitoring.sources import account_names
from textklas.tables import Columns, InputTable
from textklas.tables.arrays import filled
from textklas.tables.columns import resolve_names, text_of


class Feed:
    """Iterate once, for batches of posts. `found` names the columns that were found, by role.

    A post has its `text`, `author` (blank if missing), `time`, `row` in the table, `place` in the
    feed, and a cell for each role. Posts from before --since come too, as far back as a comparison
    with them may reach, but are not `asked`.
    """

    def __init__(self, table: InputTable, columns: Columns, options: MonitorOptions) -> None:
        self.table, self.columns, self.options, self.rows = table, columns, options, 0
        self.dating = Dating(table, columns.text, options)
        self.author_column = author_column(table, options.author_column, columns.text)
        if not self.author_column and (options.accounts_left_out() or "floods" in options.without):
            raise DataError("--without needs accounts, and none were found. Give --author-column.")
        self.found = extra_columns(table, columns.text, bool(self.author_column))
        self._wanted = dict(self.found)

    def want(self, given: str, option: str) -> tuple[str, str]:
        """Have the posts bring a column. Return its name in the table, and among their cells."""
        name = resolve_names(self.table, [given], option)[0]
        if is_binary(self.table, name):
            raise DataError(f"The column {name!r} holds bytes, not text. Give {option} another.")
        self._wanted[key := f"column {name}"] = name
        return name, key

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        since, until, places, asked = self.dating.since, self.dating.until, 0, 0
        for posts in self.dating.settled(map(self._select, self.table.batches())):
            kept = self._has_keyword(posts["text"])
            times = self.dating.times(posts["date"], kept)
            if until is not None:
                kept &= times <= until
            if since is not None:
                kept &= ~np.isnat(times) if until is None else times >= since - (until - since + 1)
            inside = kept if since is None else kept & (times >= since)
            added = {"time": times, "asked": inside, "place": places + kept.cumsum() - 1}
            posts = posts.drop_columns("date")
            for name, values in added.items():
                posts = posts.append_column(name, pa.array(values))
            places, asked = places + kept.sum(), asked + inside.sum()
            if kept.any():
                yield posts if kept.all() else posts.filter(kept)
        self._check(asked)

    def _has_keyword(self, texts: pa.Array) -> np.ndarray:
        words = "|".join(r"\s+".join(map(re.escape, k.split())) for k in self.options.keywords)
        return np.array(pc.match_substring_regex(texts, words, ignore_case=True))

    def _select(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        authors = text_of(batch, self.author_column) if self.author_column else None
        cells = {
            "text": self.columns.texts(batch),
            "author": account_names(authors or pa.nulls(len(batch), pa.string())),
            "date": self.dating.cells(batch),
            "row": self.rows + np.arange(len(batch)),
        }
        cells |= {key: filled(text_of(batch, name)) for key, name in self._wanted.items()}
        self.rows += len(batch)
        return pa.record_batch(cells)

    def _check(self, posts: int) -> None:
        if not self.rows:
            raise DataError(f"{self.table.name} has no rows. Give a file with at least one post.")
        self.dating.report(self.rows, posts)
        if not posts:
            raise DataError(
                f"None of the {self.rows:,} rows passes the filters. "
                "Widen --keyword, --since or --until."
            )
