"""The sections that say to whom it happened, by what it parts, and how much of it is noise."""

from collections.abc import Sequence
from typing import Any

from textklas.monitoring.cells import Presenter
from textklas.monitoring.charts import net_chart
from textklas.monitoring.options import NOISES
from textklas.monitoring.summary import Entry
from textklas.reports.blocks import Section, Table
from textklas.reports.colours import DISTINCT
from textklas.reports.values import Phrase, Share

_NEUTRAL = ("netral", "neutral")
_FEWEST_FOR_A_POINT = 5


def things(show: Presenter) -> Section:
    if not (found := sorted(show.survey["about"], key=lambda thing: -thing["posts"])):
        return Section("about", [])
    rows = [_row(show, thing, Share(thing["share"])) for thing in found]
    table = Table("about", _columns(show, "name", "voice"), rows, _judged(show, "about"))
    said = [
        [show.link(thing), show.named[label], thing["labels"][label], words]
        for thing in found
        for label, each in thing.get("words", {}).items()
        if label.casefold() not in _NEUTRAL
        and (words := show.words(each, also=thing["tag"], label=label))
    ]
    blocks: list[Any] = [table, Table("said", ["name", "label", "posts", "words"], said)]
    lines = {}
    for thing in found[:DISTINCT] if show.net(show.survey) is not None else ():
        if nets := {
            each["start"]: each["net"]
            for each in thing["periods"]
            if each["posts"] >= _FEWEST_FOR_A_POINT
        }:
            lines[thing["name"]] = list(map(nets.get, show.starts))
    if lines:
        blocks.insert(1, [net_chart(list(map(show.period, show.starts)), lines)])
    return Section("about", blocks)


def entities(show: Presenter) -> Section:
    found = {entity["name"]: entity for entity in show.survey["entities"]}
    types = {kind: Phrase(f"entity.{kind}") for kind in ("PER", "ORG", "LOC")}
    rows = [
        [
            title,
            *_row(show, entity, spellings=entity["spellings"][1:]),
            [show.link(found[other["name"]]) for other in entity["related"]],
        ]
        for kind, title in types.items()
        for entity in found.values()
        if entity["type"] == kind
    ]
    if not rows:
        return Section("entities", [])
    columns = ["type", *_columns(show, "name"), "related"]
    table = Table("entities", columns, rows, _judged(show, "entity"), grouped=True)
    return Section("entities", [Phrase("text.entities"), table])


def breakdowns(show: Presenter) -> Section:
    rows = [
        [each["name"], *_row(show, value, Share(value["posts"] / show.survey["posts"]))]
        for each in show.survey["by"]
        for value in each["values"]
    ]
    remarks = [
        Phrase("text.values", name=each["name"], shown=len(each["values"]), of=each["distinct"])
        for each in show.survey["by"]
        if not 0 < each["distinct"] == len(each["values"])
    ]
    table = Table("by", ["column", *_columns(show, "value", "share")], rows, grouped=True)
    return Section("by", [*remarks, table] if show.survey["by"] else [])


def commonest(show: Presenter, key: str, column: str) -> Section:
    rows = [_row(show, entry) for entry in show.survey[key]]
    return Section(key, [Table(key, _columns(show, column), rows)] if rows else [])


def noise(show: Presenter) -> Section:
    found, left_out = show.survey["noise"], show.survey["without"]
    names: dict[str, Any] = {"all": Phrase("column.all")}
    for kind in NOISES:
        name = Phrase(f"noise.{kind}")
        names[kind] = (
            Phrase("text.left_out", name=name) if kind in left_out else show.link(found[kind], name)
        )
    names["clean"] = Phrase("noise.clean")
    rows = [
        [name, own["posts"], Share(own["posts"] / found["all"]["posts"]), show.mix(own)]
        for kind, name in names.items()
        for own in [found[kind]]
    ]
    examples = [
        [Phrase(f"noise.{kind}"), times, show.quote(post)]
        for kind in ("copies", "judol")
        for times, post in zip(found[kind]["times"], found[kind]["examples"], strict=True)
    ]
    floods = [
        [each["name"] if "floods" in left_out else show.account(each["name"]), each["posts"], mix]
        for each in found["floods"]["accounts"]
        for mix in [show.mix(each)]
    ]
    tables = [
        Table("noise", ["item", "posts", "share", "mix"], rows, Phrase("note.noise")),
        Table("noisy", ["item", "posts", "text"], examples),
        Table("floods", ["account", "posts", "mix"], floods),
    ]
    return Section("noise", tables)


def appendix(show: Presenter) -> list[Table]:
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
        [*post_row(show, post), post["link"] or "", post["tags"]] for post in survey["embedded"]
    ]
    return [
        Table("trends", ["name", "period", "posts", *show.labels], trends),
        Table("spellings", ["name", "spellings"], spellings),
        Table("embedded", ["date", "account", "label", "text", "link", "tags"], posts),
    ]


def post_row(show: Presenter, post: Entry) -> list[Any]:
    date = show.period(post["date"], "hour") if post["date"] else ""
    return [date, post["author"], show.label_of(post), post["text"]]


def _judged(show: Presenter, finder: str) -> Phrase:
    return Phrase("note.towards" if show.survey["towards"][finder] else "note.not_towards")


def _columns(show: Presenter, name: str, *shares: str) -> list[str]:
    net = ["net"] * (show.net(show.survey) is not None)
    return [name, "posts", *shares, *net, "mix", *["trend"] * bool(show.timeline)]


def _row(show: Presenter, entry: Entry, *shares: Share, spellings: Sequence[str] = ()) -> list[Any]:
    name = show.link(entry, **{"spellings": spellings} if spellings else {})
    net = [show.net(entry)] * (show.net(show.survey) is not None)
    trend = [show.trend(entry["periods"], tag=entry["tag"])] if show.timeline else []
    return [name, entry["posts"], *shares, *net, show.mix(entry), *trend]
