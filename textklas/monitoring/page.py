"""A survey as a page."""

import base64
import hashlib
from dataclasses import replace
from typing import Any

import numpy as np

from textklas.files import PACKAGE
from textklas.monitoring import sections
from textklas.monitoring.cells import Presenter
from textklas.monitoring.charts import time_charts
from textklas.monitoring.exhibits import for_script, iso
from textklas.monitoring.opening import headlines, opening
from textklas.monitoring.summary import Entry
from textklas.monitoring.survey import Survey
from textklas.reports.blocks import Page, Section, Table, facts
from textklas.reports.charts import MOST_BARS, bar_chart
from textklas.reports.colours import DISTINCT
from textklas.reports.options import ReportOptions
from textklas.reports.publishing import publish
from textklas.reports.values import Link, Phrase, Plain, Share
from textklas.reports.words import Telling, words_table


def write_monitor_report(survey: Survey, options: ReportOptions) -> None:
    """Write the page, the figures and the workbook that `options` asks for."""
    publish(_Layout(survey).page(bool(options.workbook)), options)


class _Layout(Presenter):
    def page(self, with_appendix: bool) -> Page:
        survey = self.survey
        subtitle = Phrase("page.undated", data=survey["source"])
        if self.timeline:
            days = {end: self.period(self.timeline[end], "day") for end in ("first", "last")}
            subtitle = Phrase("page.dated", data=survey["source"], zone=survey["timezone"], **days)
        parts = [
            opening(self),
            *([self._over_time(), self._peaks()] if self.timeline else []),
            sections.things(self),
            sections.entities(self),
            sections.breakdowns(self),
            self._label_counts(),
            self._words(),
            self._topics(),
            sections.commonest(self, "portals", "portal"),
            sections.commonest(self, "accounts", "account"),
            sections.commonest(self, "hashtags", "hashtag"),
            self._notable(),
            sections.noise(self),
            self._data(),
        ]
        appendix = sections.appendix(self) if with_appendix else []
        top, explorer = headlines(self), self._explorer()
        return Page("monitor", subtitle, parts, top, appendix, "monitor.html", explorer)

    def _explorer(self) -> dict[str, Any]:
        """The page's policy lets only the script with this hash run."""
        script = (PACKAGE / "reports/templates/monitor.js").read_text(encoding="utf-8")
        posts, all_posts = self.survey["embedded"], self.survey["posts"]
        end = self.timeline and iso(np.datetime64(self.timeline["last"]) + np.timedelta64(1, "h"))
        held = {"posts": posts, "colours": self.labels, "starts": self.starts, "end": end}
        sampled = Phrase("explorer.sampled", held=len(posts), posts=all_posts)
        return {
            "script": script,
            "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            "held": for_script(held),
            "dated": bool(self.timeline),
            "sampled": len(posts) < all_posts and sampled,
        }

    def _label_counts(self) -> Section:
        counts, shown = self.survey["labels"], self.largest(MOST_BARS)
        rows = [
            [Link(label, label=label.name), counts[label.name], Share(share)]
            for label, share in self.mix(self.survey).items()
        ]
        note = Phrase("note.multilabel") if self.survey["multilabel"] else None
        chart = bar_chart("labels", shown, [counts[label.name] for label in shown], "posts")
        table = Table("labels", ["label", "posts", "share"], rows, note, len(rows) > MOST_BARS)
        remark = Phrase("text.labels" if self.survey["classifier"] else "text.own_labels")
        return Section("labels", [remark, [chart], table])

    def _over_time(self) -> Section:
        survey, unit, entries = self.survey, self.timeline["unit"], self.timeline["periods"]
        periods = [self.period(entry["start"], unit) for entry in entries]
        charts = time_charts(
            periods,
            np.array([entry["posts"] for entry in entries]),
            {
                label: np.array([entry["labels"][label.name] for entry in entries])
                for label in self.largest(DISTINCT)
            },
            [periods.index(self.period(peak["start"], unit)) for peak in survey["peaks"]],
            stacked=not survey["multilabel"],
        )
        rows = [
            [Link(period, period=entry["start"]), entry["posts"], *entry["labels"].values()]
            for period, entry in zip(periods, entries, strict=True)
        ]
        remarks = [Phrase("text.timeline", unit=Phrase(f"unit.{unit}"), zone=survey["timezone"])]
        if survey["undated"]:
            remarks.append(Phrase("text.undated", rows=survey["undated"]))
        if self.timeline["strays"]:
            remarks.append(Phrase("text.strays", posts=self.timeline["strays"]))
        table = Table("timeline", ["period", "posts", *self.labels], rows, folded=True)
        pick = Phrase("text.pick"), self.trend(entries)
        blocks: list[Any] = [*remarks, charts, *pick, table]
        return Section("timeline", blocks)

    def _peaks(self) -> Section:
        peaks, details = [], []
        for number, peak in enumerate(self.survey["peaks"], 1):
            label, period = peak["label"], self.period(peak["start"])
            of = Phrase("column.all") if label is None else self.named[label]
            query = {"period": peak["start"], "label": label}
            posts = peak["posts"] if label is None else peak["labels"][label]
            name = Link(Phrase("text.peak", number=number, period=period), **query)
            peaks.append([name, of, posts, Plain(round(peak["times_median"], 1)), self.mix(peak)])
            card = Link(Phrase("text.named_peak", number=number, period=period, of=of), **query)
            details += [[card, *row] for row in self._of_peak(peak, query) if row[1]]
        columns = ["period", "peak_of", "posts", "times_median", "mix"]
        note = Phrase("note.typical")
        return Section(
            "peaks",
            [
                Table("peaks", columns, peaks, Phrase("note.peaks")),
                Table("typical", ["period", "item", "text"], details, note, grouped=True),
            ],
        )

    def _of_peak(self, peak: Entry, query: dict[str, Any]) -> list[list[Any]]:
        first = [self.account(each["name"], **query) for each in peak["first_accounts"]]
        loudest = [
            self.account(name, Phrase("text.counted", name=name, posts=each["posts"]), **query)
            for each in peak["loudest_accounts"]
            for name in [each["name"]]
        ]
        return [
            [Phrase("column.words"), self.words(peak["words"], **query)],
            [Phrase("column.first_accounts"), first],
            [Phrase("column.loudest_accounts"), loudest],
            *([self.label_of(post), self.quote(post)] for post in peak["typical"]),
        ]

    def _words(self) -> Section:
        words = [[Telling(**word) for word in words] for words in self.survey["words"].values()]
        table = words_table(self.labels, words, max(map(len, words)))
        rows = [[of, *self.words([word], label=of.name), *rest] for of, word, *rest in table.rows]
        error = self.survey["undercount"]["words"]
        remarks = [Phrase("note.pruned", error=error)] if error else []
        return Section("words", [replace(table, rows=rows), *remarks] if rows else [])

    def _topics(self) -> Section:
        rows = [
            [
                Link(", ".join(topic["words"]), tag=topic["tag"]),
                Share(topic["posts"] / self.survey["sample"]),
                self.mix(topic),
                self.quote(topic["typical"][0]),
            ]
            for topic in self.survey["topics"]
        ]
        table = Table("topics", ["topic", "share", "mix", "example"], rows, Phrase("note.topics"))
        return Section("topics", [*self._sampling(), table] if rows else [])

    def _notable(self) -> Section:
        tables = []
        for key, counts in {
            "latest": [],
            "most_shared": ["shares"],
            "most_liked": ["likes"],
        }.items():
            rows = [
                [
                    Link(date or "↗", row=post["row"]),
                    label,
                    *map(post.get, counts),
                    self.quote(post),
                ]
                for post in self.survey[key]
                for date, _, label, _ in [sections.post_row(self, post)]
            ]
            tables += [Table(key, ["date", "label", *counts, "text"], rows)] if rows else []
        return Section("notable", tables)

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
            "without": ", ".join(survey["without"]) or None,
            "other_columns": ", ".join(survey["other_columns"].values()) or None,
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
