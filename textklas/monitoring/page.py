"""A survey as a page."""

import base64
import hashlib
from typing import Any

import numpy as np

from textklas.files import PACKAGE
from textklas.monitoring import events, subjects
from textklas.monitoring.dates import iso
from textklas.monitoring.exhibits import for_script
from textklas.monitoring.opening import headlines, opening
from textklas.monitoring.presenter import Presenter
from textklas.monitoring.survey import Survey
from textklas.reports.blocks import Page, Section, Table, facts
from textklas.reports.options import ReportOptions
from textklas.reports.publishing import publish
from textklas.reports.values import Phrase


def write_monitor_report(survey: Survey, options: ReportOptions) -> None:
    """Write the page, the figures and the workbook that `options` asks for."""
    show, subtitle = Presenter(survey), Phrase("page.undated", data=survey["source"])
    if show.timeline:
        days = {end: show.period(show.timeline[end], "day") for end in ("first", "last")}
        subtitle = Phrase("page.dated", data=survey["source"], zone=survey["timezone"], **days)
    sections = [
        opening(show),
        *([events.over_time(show), events.peaks(show)] if show.timeline else []),
        subjects.things(show),
        subjects.entities(show),
        subjects.breakdowns(show),
        events.labels(show),
        events.words(show),
        events.topics(show),
        *(subjects.commonest(show, kind) for kind in ("portal", "account", "hashtag")),
        events.notable(show),
        subjects.noise(show),
        Section("data", _data(survey)),
    ]
    top, appendix = headlines(show), _appendix(show) if options.workbook else []
    page = Page("monitor", subtitle, sections, top, appendix, "monitor.html", _explorer(show))
    publish(page, options)


def _explorer(show: Presenter) -> dict[str, Any]:
    """The page's policy lets only the script with this hash run."""
    script = (PACKAGE / "reports/templates/monitor.js").read_text(encoding="utf-8")
    posts, all_posts = show.survey["embedded"], show.survey["posts"]
    end = show.timeline and iso(np.datetime64(show.timeline["last"], "h") + 1)
    held = {"posts": posts, "colours": show.labels, "starts": show.starts, "end": end}
    sampled = Phrase("explorer.sampled", held=len(posts), posts=all_posts)
    return {
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "held": for_script(held),
        "dated": bool(show.timeline),
        "sampled": len(posts) < all_posts and sampled,
    }


def _data(survey: Survey) -> Table:
    dated = survey["date_column"]
    details = {
        "source": survey["source"],
        "model": survey["classifier"] and Phrase(f"classifier.{survey['classifier']}"),
        "text_columns": " + ".join(survey["text_columns"]),
        "own_labels": ", ".join(survey["label_columns"]) or None,
        "date_column": " + ".join(filter(None, (dated, survey["time_column"]))) or None,
        **{key: survey[key] for key in ("author_column", "since", "until", "file_timezone")},
        "timezone": survey["timezone"] if dated else None,
        **{key: ", ".join(survey[key]) or None for key in ("keywords", "without")},
        "other_columns": ", ".join(survey["other_columns"].values()) or None,
        "rows_read": survey["rows"],
        "filtered": survey["rows"] - survey["posts"] or None,
        "unlabelled": survey["unlabelled"],
        "undated": survey["undated"] if dated else None,
        "relative_dates": survey["relative_dates"] or None,
        "unreadable": "; ".join(survey["unreadable_dates"]) or None,
    }
    return facts("data", details)


def _appendix(show: Presenter) -> list[Table]:
    """Give the workbook what the page has only as small charts, and the posts that it holds."""
    survey = show.survey
    lists = [survey[key] for key in ("about", "entities", "portals", "accounts", "hashtags")]
    trends = [
        [entry["tag"], show.period(each["start"]), each["posts"], *each["labels"].values()]
        for entries in [*lists, *(each["values"] for each in survey["by"])]
        for entry in entries
        for each in entry["periods"]
    ]
    spellings = [[entity["name"], entity["spellings"]] for entity in survey["entities"]]
    posts = [
        [show.date_of(p), p["author"], show.label_of(p), p["text"], p["link"] or "", p["tags"]]
        for p in survey["embedded"]
    ]
    return [
        Table("trends", ["name", "period", "posts", *show.labels], trends),
        Table("spellings", ["name", "spellings"], spellings),
        Table("embedded", ["date", "account", "label", "text", "link", "tags"], posts),
    ]
