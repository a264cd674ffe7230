"""A survey as a page."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import numpy as np

from textklas.monitoring.charts import time_charts
from textklas.monitoring.survey import Survey
from textklas.reports.blocks import Page, Section, Table, facts, one_cell
from textklas.reports.charts import MOST_BARS, bar_chart
from textklas.reports.colours import DISTINCT, coloured, largest
from textklas.reports.options import ReportOptions
from textklas.reports.publishing import publish
from textklas.reports.values import Label, Mix, Period, Phrase, Plain, Share
from textklas.reports.words import Telling, words_table

_HEADLINE_LABELS = 4


def write_monitor_report(survey: Survey, options: ReportOptions) -> None:
    publish(_Layout(survey).page(), options)


class _Layout:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.timeline = survey, survey["timeline"]
        self.sizes = list(survey["labels"].values())
        self.labels = coloured(list(survey["labels"]), self.sizes)

    def page(self) -> Page:
        survey = self.survey
        subtitle = Phrase("page.undated", data=survey["source"])
        if self.timeline:
            days = {end: _period(self.timeline[end], "day") for end in ("first", "last")}
            subtitle = Phrase("page.dated", data=survey["source"], zone=survey["timezone"], **days)
        shares = self._mix(survey)
        top: dict[str | Label, Any] = {"posts": survey["posts"]}
        top |= {label: Share(shares[label]) for label in self._largest(_HEADLINE_LABELS)}
        words = [[Telling(**word) for word in words] for words in survey["words"].values()]
        table = words_table(self.labels, words, max(map(len, words)))
        sections = [
            *([self._over_time(), self._peaks()] if self.timeline else []),
            self._label_counts(),
            Section("words", [table] if table.rows else []),
            self._topics(),
            self._commonest("accounts", "account"),
            self._commonest("hashtags", "hashtag"),
            self._data(),
        ]
        return Page("monitor", subtitle, sections, top)

    def _label_counts(self) -> Section:
        counts, shown = self.survey["labels"], self._largest(MOST_BARS)
        rows = [
            [label, counts[label.name], Share(v)] for label, v in self._mix(self.survey).items()
        ]
        note = Phrase("note.multilabel") if self.survey["multilabel"] else None
        chart = bar_chart("labels", shown, [counts[label.name] for label in shown], "posts")
        table = Table("labels", ["label", "posts", "share"], rows, note, len(rows) > MOST_BARS)
        remark = Phrase("text.labels" if self.survey["classifier"] else "text.own_labels")
        return Section("labels", [remark, [chart], table])

    def _over_time(self) -> Section:
        survey, unit, entries = self.survey, self.timeline["unit"], self.timeline["periods"]
        periods = [_period(entry["start"], unit) for entry in entries]
        charts = time_charts(
            periods,
            np.array([entry["posts"] for entry in entries]),
            {
                label: np.array([entry["labels"][label.name] for entry in entries])
                for label in self._largest(DISTINCT)
            },
            [periods.index(_period(peak["start"], unit)) for peak in survey["peaks"]],
            stacked=not survey["multilabel"],
        )
        rows = [
            [period, entry["posts"], *entry["labels"].values()]
            for period, entry in zip(periods, entries, strict=True)
        ]
        remarks = [Phrase("text.timeline", unit=Phrase(f"unit.{unit}"), zone=survey["timezone"])]
        if survey["undated"]:
            remarks.append(Phrase("text.undated", rows=survey["undated"]))
        if self.timeline["strays"]:
            remarks.append(Phrase("text.strays", posts=self.timeline["strays"]))
        table = Table("timeline", ["period", "posts", *self.labels], rows, folded=True)
        return Section("timeline", [*remarks, charts, table])

    def _peaks(self) -> Section:
        peaks, typical = [], []
        for number, peak in enumerate(self.survey["peaks"], 1):
            period = _period(peak["start"], self.timeline["unit"])
            name = Phrase("text.peak", number=number, period=period)
            peaks.append(
                [name, peak["posts"], Plain(round(peak["times_median"], 1)), self._mix(peak)]
            )
            typical += [[name, self._label(post), _quote(post)] for post in peak["typical"]]
        note = Phrase("note.typical")
        return Section(
            "peaks",
            [
                *self._sampling(),
                Table("peaks", ["period", "posts", "times_median", "mix"], peaks),
                Table("typical", ["period", "label", "text"], typical, note, grouped=True),
            ],
        )

    def _topics(self) -> Section:
        rows = [
            [
                ", ".join(topic["words"]),
                Share(topic["posts"] / self.survey["sample"]),
                self._mix(topic),
                _quote(topic["typical"][0]),
            ]
            for topic in self.survey["topics"]
        ]
        table = Table("topics", ["topic", "share", "mix", "example"], rows, Phrase("note.topics"))
        return Section("topics", [*self._sampling(), table] if rows else [])

    def _commonest(self, key: str, column: str) -> Section:
        rows = [[entry["name"], entry["posts"], self._mix(entry)] for entry in self.survey[key]]
        error = self.survey["undercount"][key]
        note = Phrase("note.pruned", error=error) if error else None
        return Section(key, [Table(key, [column, "posts", "mix"], rows, note)] if rows else [])

    def _data(self) -> Section:
        survey, dated = self.survey, self.survey["date_column"]
        details = {
            "source": survey["source"],
            "model": survey["classifier"] and Phrase(f"classifier.{survey['classifier']}"),
            "text_columns": " + ".join(survey["text_columns"]),
            "own_labels": ", ".join(survey["label_columns"]) or None,
            "date_column": " + ".join(filter(None, (dated, survey["time_column"]))) or None,
            **{key: survey[key] for key in ("author_column", "since", "until", "file_timezone")},
            "timezone": survey["timezone"] if dated else None,
            "keywords": ", ".join(survey["keywords"]) or None,
            "rows_read": survey["rows"],
            "filtered": survey["rows"] - survey["posts"] or None,
            "unlabelled": survey["unlabelled"],
            "undated": survey["undated"] if dated else None,
            "relative_dates": survey["relative_dates"] or None,
            "unreadable": "; ".join(survey["unreadable_dates"]) or None,
        }
        return Section("data", [facts("data", details)])

    def _sampling(self) -> list[Phrase]:
        sample, posts, seed = (self.survey[key] for key in ("sample", "posts", "seed"))
        remark = Phrase("text.sampled", sample=sample, posts=posts, seed=str(seed))
        return [remark] if sample < posts else []

    def _largest(self, count: int) -> list[Label]:
        return [self.labels[at] for at in sorted(largest(self.sizes, count))]

    def _mix(self, entry: Mapping[str, Any]) -> Mix:
        return Mix({label: entry["labels"][label.name] / entry["posts"] for label in self.labels})

    def _label(self, post: Mapping[str, Any]) -> Label | Phrase | str:
        return one_cell([label for label in self.labels if label.name in post["labels"]])


def _period(start: str, unit: str) -> Period:
    return Period(datetime.fromisoformat(start), unit)


def _quote(post: Mapping[str, Any]) -> str:
    return f"{post['text']} — {post['author']}" if post["author"] else post["text"]
