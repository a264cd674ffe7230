"""A survey's entries as the values of a page: labels, links to posts, and small charts."""

from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate
from typing import Any

import numpy as np

from textklas.monitoring.summary import Entry, net_sentiment
from textklas.monitoring.survey import Survey
from textklas.reports.blocks import clipped, one_cell
from textklas.reports.colours import DISTINCT, FAINT, coloured, largest_in_order
from textklas.reports.values import Label, Link, Mix, Period, Phrase, Share, Tenths, Trend


class Presenter:
    """What the sections of a page share. A link's query is read by templates/monitor.js."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.timeline = survey, survey["timeline"]
        self.sizes = list(survey["labels"].values())
        self.labels = coloured(list(survey["labels"]), self.sizes)
        self.named = {label.name: label for label in self.labels}
        self.starts = [each["start"] for each in self.timeline["periods"]] if self.timeline else []

    def largest(self, count: int) -> list[Label]:
        return [self.labels[at] for at in largest_in_order(self.sizes, count)]

    def mix(self, entry: Entry) -> Mix:
        posts = max(entry["posts"], 1)
        return Mix({label: entry["labels"][label.name] / posts for label in self.labels})

    def net(self, entry: Entry) -> Tenths | None:
        return None if (net := net_sentiment(entry)) is None else Tenths(net)

    def period(self, start: str, unit: str | None = None) -> Period:
        return Period(datetime.fromisoformat(start), unit or self.timeline["unit"])

    def link(self, entry: Entry, shown: Any = None, **query: Any) -> Any:
        link = Link(shown or entry["name"], tag=entry["tag"], posts=entry["posts"], **query)
        return link if entry["posts"] else link.value

    def words(self, words: Sequence[str], **query: Any) -> list[Link]:
        return [Link(word, tag=f"word:{word}", **query) for word in words]

    def label_of(self, post: Entry) -> Label | Phrase | str:
        return one_cell([self.named[name] for name in post["labels"]])

    def date_of(self, post: Entry) -> Period | str:
        return self.period(post["date"], "hour") if post["date"] else ""

    def quote(self, post: Entry) -> str:
        return " — ".join(filter(None, (clipped(post["text"]), post["author"])))

    def row(self, entry: Entry, name: str, **shares: float) -> dict[str, Any]:
        """Return the cells of a named group of posts, by column. Its own column is `name`."""
        others = {"spellings": entry["spellings"][1:]} if entry.get("spellings", [])[1:] else {}
        row = {name: self.link(entry, **others), "posts": entry["posts"]}
        row |= {column: Share(share) for column, share in shares.items()}
        if self.survey["net"] is not None:
            row["net"] = self.net(entry)
        row["mix"] = self.mix(entry)
        if self.timeline:
            row["trend"] = self.trend(entry["periods"], tag=entry["tag"])
        return row

    def trend(self, periods: Sequence[Entry], **query: Any) -> Trend:
        """Draw a bar for each period, stacked by label where labels exclude each other."""
        shown = [] if self.survey["multilabel"] else self.largest(DISTINCT)
        counts = ([each["labels"][label.name] for label in shown] for each in periods)
        tops = [[0, *accumulate(own), p["posts"]] for own, p in zip(counts, periods, strict=True)]
        edges = (100 - 100 * np.array(tops) / np.max(tops, initial=1)).round(1).tolist()
        places = np.searchsorted(self.starts, [each["start"] for each in periods])
        paths = [
            "".join(
                f"M{place} {bar[at]:g}h.85V{bar[at + 1]:g}h-.85z"
                for place, bar in zip(places, edges, strict=True)
                if bar[at] > bar[at + 1]
            )
            for at in range(len(shown) + 1)
        ]
        colours = [*(label.colour for label in shown), FAINT]
        return Trend(list(zip(colours, paths, strict=True)), len(self.starts), query)
