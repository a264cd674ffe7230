"""The sections that say what happened, when, and in which words."""

from typing import Any

import numpy as np

from textklas.monitoring.charts import time_charts
from textklas.monitoring.presenter import Presenter
from textklas.monitoring.summary import Entry
from textklas.reports.blocks import Section, Table
from textklas.reports.charts import MOST_BARS, class_chart
from textklas.reports.colours import DISTINCT
from textklas.reports.values import Link, Phrase, Share, Tenths
from textklas.reports.words import Telling, words_table


def over_time(show: Presenter) -> Section:
    survey, entries, strays = show.survey, show.timeline["periods"], show.timeline["strays"]
    periods, totals = list(map(show.period, show.starts)), np.array([e["posts"] for e in entries])
    counts = {k: np.array([e["labels"][k.name] for e in entries]) for k in show.largest(DISTINCT)}
    peaks = [show.starts.index(peak["start"]) for peak in survey["peaks"]]
    rows = [
        [Link(period, period=entry["start"]), entry["posts"], *entry["labels"].values()]
        for period, entry in zip(periods, entries, strict=True)
    ]
    return Section(
        "timeline",
        Phrase("text.timeline", unit=Phrase(f"unit.{periods[0].unit}"), zone=survey["timezone"]),
        survey["undated"] and Phrase("text.undated", rows=survey["undated"]),
        strays and Phrase("text.strays", posts=strays),
        time_charts(periods, totals, counts, peaks, stacked=not survey["multilabel"]),
        Phrase("text.pick"),
        show.trend(entries),
        Table("timeline", ["period", "posts", *show.labels], rows, folded=True),
    )


def peaks(show: Presenter) -> Section:
    rows, details = [], []
    for number, peak in enumerate(show.survey["peaks"], 1):
        label, period = peak["label"], show.period(peak["start"])
        of = Phrase("column.all") if label is None else show.named[label]
        query = {"period": peak["start"], "label": label}
        posts = peak["posts"] if label is None else peak["labels"][label]
        name = Link(Phrase("text.peak", number=number, period=period), **query)
        rows.append([name, of, posts, Tenths(peak["times_median"]), show.mix(peak)])
        card = Link(Phrase("text.named_peak", number=number, period=period, of=of), **query)
        details += [[card, *row] for row in _of_peak(show, peak, query) if row[1]]
    columns = ["period", "peak_of", "posts", "times_median", "mix"]
    return Section(
        "peaks",
        Table("peaks", columns, rows, Phrase("note.peaks")),
        Table("typical", ["period", "item", "text"], details, Phrase("note.typical"), grouped=True),
    )


def _of_peak(show: Presenter, peak: Entry, query: dict[str, Any]) -> list[list[Any]]:
    first = [Link(each["name"], author=each["name"], **query) for each in peak["first_accounts"]]
    loudest = [
        Link(Phrase("text.counted", **each), author=each["name"], **query)
        for each in peak["loudest_accounts"]
    ]
    return [
        [Phrase("column.words"), show.words(peak["words"], **query)],
        [Phrase("column.first_accounts"), first],
        [Phrase("column.loudest_accounts"), loudest],
        *([show.label_of(post), show.quote(post)] for post in peak["typical"]),
    ]


def labels(show: Presenter) -> Section:
    survey, shares = show.survey, show.mix(show.survey)
    bars = list(zip(show.labels, show.sizes, strict=True))
    rows = [[Link(label, label=label.name), size, Share(shares[label])] for label, size in bars]
    note = Phrase("note.multilabel") if survey["multilabel"] else None
    return Section(
        "labels",
        Phrase("text.labels" if survey["classifier"] else "text.own_labels"),
        [class_chart("labels", "posts", bars, show.sizes)],
        Table("labels", ["label", "posts", "share"], rows, note, len(rows) > MOST_BARS),
    )


def words(show: Presenter) -> Section:
    linked = [
        [Telling(**each | {"word": show.words([each["word"]], label=label)[0]}) for each in own]
        for label, own in show.survey["words"].items()
    ]
    table, error = words_table(show.labels, linked), show.survey["undercount"]["words"]
    return Section("words", table, table and error and Phrase("note.pruned", error=error))


def topics(show: Presenter) -> Section:
    sample, posts, seed = (show.survey[key] for key in ("sample", "posts", "seed"))
    rows = [
        {
            "topic": Link(", ".join(topic["words"]), tag=topic["tag"]),
            "share": Share(topic["posts"] / sample),
            "mix": show.mix(topic),
            "example": show.quote(topic["typical"][0]),
        }
        for topic in show.survey["topics"]
    ]
    sampled = Phrase("text.sampled", sample=sample, posts=posts, seed=str(seed))
    table = Table.of("topics", rows, note=Phrase("note.topics"))
    return Section("topics", table and sample < posts and sampled, table)


def notable(show: Presenter) -> Section:
    def row(post: Entry, counts: list[str]) -> dict[str, Any]:
        date, numbers = show.date_of(post) or "↗", {key: post[key] for key in counts}
        head = {"date": Link(date, row=post["row"]), "label": show.label_of(post)}
        return {**head, **numbers, "text": show.quote(post)}

    kinds = {"latest": [], "most_shared": ["shares"], "most_liked": ["likes"]}
    tables = (Table.of(key, [row(post, kinds[key]) for post in show.survey[key]]) for key in kinds)
    return Section("notable", *tables)
