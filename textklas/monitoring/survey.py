"""What `textklas monitor` finds, as plain data."""

import html
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from textklas.data.source import Source
from textklas.errors import ConfigError, DataError
from textklas.model.model import Model
from textklas.monitoring.counting import Census
from textklas.monitoring.dates import NO_DATE
from textklas.monitoring.labelling import by_file, by_model
from textklas.monitoring.options import MonitorOptions
from textklas.monitoring.posts import Feed
from textklas.monitoring.tally import Tally
from textklas.monitoring.timeline import Timeline, by_period, make_timeline, period_starts
from textklas.monitoring.topics import Themes
from textklas.reports.blocks import clipped, file_names
from textklas.reports.colours import largest
from textklas.reports.words import telling_words

Survey: TypeAlias = dict[str, Any]

log = logging.getLogger("textklas")
_WORDS, _NAMES, _TYPICAL = 12, 12, 3


def monitor(
    model: Model, data: Source | str | Path, options: MonitorOptions | None = None
) -> Survey:
    """Tag every post and sum them up, in one pass. docs/monitoring.md lists the result's keys.

    If `data` names a label column, its labels are used in place of the model's.
    """
    if not isinstance(data, Source):
        data = Source([data], usual_text=model.info.get("text_columns", ()))
    if data.label_map is not None and not data.label_column:
        raise ConfigError("--label-map renames the file's own labels. Give --label-column too.")
    table, columns = data.open("required" if data.label_column else "ignored")
    options = options or MonitorOptions()
    feed = Feed(table, columns, options)
    found = {"date": " + ".join(feed.date_columns), "author": feed.author_column}
    notes = (
        f"{role}s from {name!r}" if name else f"no {role}s found (give --{role}-column)"
        for role, name in found.items()
    )
    log.info("%s: %s.", feed.table.name, "; ".join(notes))
    labelling = by_file(table, columns.label, data.label_map) if columns.label else by_model(model)
    census = Census(model.chain, labelling, feed, options.seed)
    _check(feed, int(census.sizes[-1]))
    summary = _Summary(model, census)
    return {
        "source": file_names(feed.table.name),
        "classifier": None if columns.label else model.config.classifier,
        "multilabel": labelling.multilabel,
        "text_columns": feed.columns.text,
        "label_columns": columns.label,
        "date_column": feed.date_column,
        "time_column": feed.time_column,
        "author_column": feed.author_column,
        "timezone": str(feed.zone),
        "file_timezone": feed.file_zone and str(feed.file_zone),
        "keywords": list(options.keywords),
        "since": options.since,
        "until": options.until,
        "seed": options.seed,
        "rows": feed.rows,
        **summary.mix(census.sizes),
        "unlabelled": census.unlabelled,
        "undated": feed.undated,
        "relative_dates": feed.relative,
        "unreadable_dates": feed.unreadable,
        "sample": len(summary.flags),
        **summary.over_time(),
        "words": summary.words(),
        "accounts": summary.commonest(census.tallies["accounts"]),
        "hashtags": summary.commonest(census.tallies["hashtags"], "#"),
        "undercount": {n: census.tallies[n].error for n in ("words", "accounts", "hashtags")},
        "topics": summary.topics(options.topics, options.seed),
    }


def _check(feed: Feed, posts: int) -> None:
    if not feed.rows:
        raise DataError(f"{feed.table.name} has no rows. Give a file with at least one post.")
    such = f", such as {feed.unreadable[0]!r}" if feed.unreadable else ""
    if feed.relative:
        log.warning(
            "%s dates are relative, such as '2 hari lalu'. The file does not say on which day "
            "they were true, so those posts count as undated.",
            f"{feed.relative:,}",
        )
    if feed.undated == feed.rows and not (feed.relative and posts):
        raise DataError(
            f"No date in the column {feed.date_column!r} can be read{such}. Check --date-column "
            "and --date-order, or write the dates like 2025-03-21 14:30."
        )
    if not posts:
        raise DataError(
            f"None of the {feed.rows:,} rows passes the filters. "
            "Widen --keyword, --since or --until."
        )
    if feed.undated > feed.relative:
        log.warning("Dates that are blank or cannot be read: %s%s.", f"{feed.undated:,}", such)


class _Summary:
    """Turns counts into plain data. Each count of posts comes with its count for each label."""

    def __init__(self, model: Model, census: Census) -> None:
        self.census, self.classes = census, census.labelling.classes
        self.posts, self.flags = census.sample.drawn()
        self.themes = Themes(model.chain, self.posts)

    def mix(self, counts: np.ndarray) -> dict[str, Any]:
        *labelled, posts = counts.tolist()
        return {"posts": posts, "labels": dict(zip(self.classes, labelled, strict=True))}

    def over_time(self) -> dict[str, Any]:
        hours = self.census.tallies["hours"].counts()
        if (timeline := make_timeline(hours)) is None:
            return {"timeline": None, "days": {}, "peaks": []}
        periods = [
            {"start": _iso(start), **self.mix(counts)}
            for start, counts in zip(timeline.starts, timeline.counts, strict=True)
        ]
        days = zip(*by_period(hours, "day"), strict=True)
        return {
            "timeline": {
                "unit": timeline.unit,
                "first": _iso(timeline.first),
                "last": _iso(timeline.last),
                "strays": timeline.strays,
                "periods": periods,
            },
            "days": {str(day): self.mix(counts) for day, counts in days},
            "peaks": [periods[at] | self._peak(timeline, at) for at in timeline.peaks()],
        }

    def words(self) -> dict[str, list[dict[str, Any]]]:
        stems, counts = self.census.tallies["words"].counts()
        ranked = telling_words(stems, counts, self.census.sizes, self.themes.forms, _WORDS)
        return {
            label: [word._asdict() for word in words]
            for label, words in zip(self.classes, ranked, strict=True)
        }

    def commonest(self, tally: Tally, prefix: str = "") -> list[dict[str, Any]]:
        counts = tally.counts()
        names, table = counts.take(largest(counts.totals(), _NAMES))
        rows = zip(names.to_pylist(), table.toarray(), strict=True)
        return [{"name": prefix + name, **self.mix(row)} for name, row in rows]

    def topics(self, count: int, seed: int) -> list[dict[str, Any]]:
        return [
            {
                "words": topic.words,
                **self.mix(self.flags[topic.rows].sum(0)),
                "typical": self._quoted(self.themes.typical(topic.rows, 1)),
            }
            for topic in self.themes.topics(count, seed)
        ]

    def _peak(self, timeline: Timeline, at: int) -> dict[str, Any]:
        dated = np.flatnonzero(self.posts.times != NO_DATE)
        starts = period_starts(self.posts.times[dated].astype("M8[s]"), timeline.unit)
        typical = self.themes.typical(dated[starts == timeline.starts[at]], _TYPICAL)
        times_median = float(timeline.counts[at, -1] / timeline.median())
        return {"times_median": times_median, "typical": self._quoted(typical)}

    def _quoted(self, rows: Sequence[int]) -> list[dict[str, Any]]:
        return [
            {
                "text": clipped(_unescaped(self.posts.texts[row].as_py())),
                "author": self.posts.authors[row].as_py(),
                "labels": [self.classes[at] for at in np.flatnonzero(self.flags[row, :-1])],
            }
            for row in rows
        ]


def _unescaped(text: str) -> str:
    """Twitter writes & as &amp;."""
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)


def _iso(moment: np.datetime64) -> str:
    return str(moment.astype("M8[m]"))
