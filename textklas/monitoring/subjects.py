"""The sections that say to whom it happened, by what it parts, and how much of it is noise."""

from typing import Any

from textklas.monitoring.charts import net_chart
from textklas.monitoring.options import NOISES
from textklas.monitoring.presenter import Presenter
from textklas.reports.blocks import Section, Table
from textklas.reports.colours import DISTINCT
from textklas.reports.values import Link, Phrase, Share

_NEUTRAL = ("netral", "neutral")
_FEWEST_FOR_A_POINT = 5


def things(show: Presenter) -> Section:
    found, lines = sorted(show.survey["about"], key=lambda thing: -thing["posts"]), {}
    rows = [show.row(thing, "name", voice=thing["share"]) for thing in found]
    said = [
        [show.link(thing), show.named[label], thing["labels"][label], words]
        for thing in found
        for label, each in thing.get("words", {}).items()
        if label.casefold() not in _NEUTRAL
        and (words := show.words(each, also=thing["tag"], label=label))
    ]
    for thing in found[:DISTINCT] if show.survey["net"] is not None else ():
        nets = {p["start"]: p["net"] for p in thing["periods"] if p["posts"] >= _FEWEST_FOR_A_POINT}
        if nets:
            lines[thing["name"]] = list(map(nets.get, show.starts))
    return Section(
        "about",
        Table.of("about", rows, note=_judged(show, "about")),
        lines and [net_chart(list(map(show.period, show.starts)), lines)],
        Table("said", ["name", "label", "posts", "words"], said),
    )


def entities(show: Presenter) -> Section:
    found = {entity["name"]: entity for entity in show.survey["entities"]}
    rows = [
        {
            "type": title,
            **show.row(entity, "name"),
            "related": [show.link(found[other["name"]]) for other in entity["related"]],
        }
        for kind, title in {k: Phrase(f"entity.{k}") for k in ("PER", "ORG", "LOC")}.items()
        for entity in found.values()
        if entity["type"] == kind
    ]
    table = Table.of("entities", rows, note=_judged(show, "entity"), grouped=True)
    return Section("entities", table and Phrase("text.entities"), table)


def breakdowns(show: Presenter) -> Section:
    posts, found = show.survey["posts"], show.survey["by"]
    rows = [
        {"column": each["name"], **show.row(value, "value", share=value["posts"] / posts)}
        for each in found
        for value in each["values"]
    ]
    remarks = [
        Phrase("text.values", name=each["name"], shown=len(each["values"]), of=each["distinct"])
        for each in found
        if not 0 < each["distinct"] == len(each["values"])
    ]
    return Section("by", *remarks, Table.of("by", rows, grouped=True))


def commonest(show: Presenter, kind: str) -> Section:
    key = f"{kind}s"
    return Section(key, Table.of(key, [show.row(entry, kind) for entry in show.survey[key]]))


def noise(show: Presenter) -> Section:
    found, left_out = show.survey["noise"], show.survey["without"]

    def row(key: str, name: Any) -> list[Any]:
        if key in NOISES:
            name = (
                Phrase("text.left_out", name=name)
                if key in left_out
                else show.link(found[key], name)
            )
        posts = found[key]["posts"]
        return [name, posts, Share(posts / found["all"]["posts"]), show.mix(found[key])]

    rows = [row("all", Phrase("column.all"))]
    rows += [row(kind, Phrase(f"noise.{kind}")) for kind in (*NOISES, "clean")]
    examples = [
        [Phrase(f"noise.{kind}"), times, show.quote(post)]
        for kind in ("copies", "judol")
        for times, post in zip(found[kind]["times"], found[kind]["examples"], strict=True)
    ]
    floods = [
        [name if "floods" in left_out else Link(name, author=name), each["posts"], show.mix(each)]
        for name, each in {each["name"]: each for each in found["floods"]["accounts"]}.items()
    ]
    return Section(
        "noise",
        Table("noise", ["item", "posts", "share", "mix"], rows, Phrase("note.noise")),
        Table("noisy", ["item", "posts", "text"], examples),
        Table("floods", ["account", "posts", "mix"], floods),
    )


def _judged(show: Presenter, finder: str) -> Phrase:
    return Phrase("note.towards" if show.survey["towards"].get(finder) else "note.not_towards")
