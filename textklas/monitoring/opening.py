"""The top of a page: what happened, in a few sentences, and the largest changes."""

from typing import Any

from textklas.monitoring.options import NOISES
from textklas.monitoring.presenter import Presenter
from textklas.monitoring.summary import Entry
from textklas.reports.blocks import Section, Table
from textklas.reports.values import Label, Link, Paragraph, Phrase, Share

_HEADLINE_LABELS, _MOVERS, _TOLD_PEAKS, _TOLD_WORDS = 3, 6, 2, 4
# Noise changes the picture if it is this much of the posts, or moves a label's share this far.
_MUCH_NOISE, _MOVED_SHARE = 0.1, 0.02


def headlines(show: Presenter) -> dict[str | Label, Any]:
    figures: dict[str | Label, Any] = {"posts": show.survey["posts"]}
    if (net := show.net(show.survey)) is not None:
        figures["net"] = net
    shares = show.mix(show.survey)
    return figures | {label: Share(shares[label]) for label in show.largest(_HEADLINE_LABELS)}


def opening(show: Presenter) -> Section:
    survey = show.survey
    posts = Phrase("opening.posts", posts=survey["posts"], figures=_figures(show, survey))
    sentences = [posts, survey["change"] and _compared(show)]
    peaks = [peak for peak in survey["peaks"] if peak["label"] is None and peak["times_median"] > 1]
    of_labels = [peak for peak in survey["peaks"] if peak["label"] is not None]
    # A rise in complaints is what a reader looks for first.
    of_labels.sort(key=lambda peak: not peak["label"].casefold().startswith("neg"))
    sentences += [_peak(show, peak) for peak in [*peaks[:1], *of_labels[:_TOLD_PEAKS]]]
    if things := [thing for thing in survey["about"] if thing["posts"]]:
        top = max(things, key=lambda thing: thing["posts"])
        values = {"name": top["name"], "share": Share(top["share"]), "figures": _figures(show, top)}
        sentences.append(Phrase("opening.thing", **values))
    if names := [entity["name"] for entity in survey["entities"][:_TOLD_WORDS]]:
        sentences.append(Phrase("opening.names", names=names))
    return Section("opening", *sentences, *_noise(show), survey["change"] and _changes(show))


def _figures(show: Presenter, entry: Entry) -> Any:
    if (net := show.net(entry)) is None:
        return show.mix(entry)
    return Phrase("opening.with_net", mix=show.mix(entry), net=net)


def _compared(show: Presenter) -> Paragraph:
    change = show.survey["change"]
    now, before = change["current"], change["previous"]
    growth = now["posts"] / before["posts"] - 1
    way = "more" if growth > 0 else "fewer" if growth else "same"
    grown = Phrase(f"opening.{way}", share=Share(abs(growth)))
    days = {"now": _days(show, now), "before": _days(show, before)}
    net = Phrase("opening.net", before=show.net(before), now=show.net(now))
    return Paragraph(
        Phrase("opening.change", posts=now["posts"], earlier=before["posts"], growth=grown, **days),
        now["net"] is not None and net,
        change["words"] and Phrase("opening.words", words=change["words"]),
        *(Phrase(f"opening.{k}_cut") for k in ("previous", "current") if change[f"{k}_is_partial"]),
    )


def _days(show: Presenter, stretch: Entry) -> Any:
    first, last = (show.period(stretch[end][:10], "day") for end in ("first", "last"))
    return first if first == last else Phrase("opening.days", first=first, last=last)


def _peak(show: Presenter, peak: Entry) -> Paragraph:
    label, period = peak["label"], show.period(peak["start"])
    told = Phrase("opening.volume", period=period, posts=peak["posts"])
    if label is not None:
        share, usual = (Share(show.mix(each)[show.named[label]]) for each in (peak, show.survey))
        values = {"label": label, "posts": peak["labels"][label], "share": share, "usual": usual}
        told = Phrase("opening.label", period=period, **values)
    why = peak["words"] and Phrase("opening.why", words=peak["words"][:_TOLD_WORDS])
    loud = [each for each in peak["loudest_accounts"] if each["posts"] > 1]
    return Paragraph(told, why, loud and Phrase("opening.who", **loud[0]))


def _noise(show: Presenter) -> list[Phrase]:
    survey, noise, sentences = show.survey, show.survey["noise"], []
    if survey["without"]:
        kinds = [Phrase(f"noise.{k}") if k in NOISES else k for k in survey["without"]]
        dropped = noise["all"]["posts"] - survey["posts"]
        sentences.append(Phrase("opening.without", kinds=kinds, posts=dropped))
    noisy = 1 - noise["clean"]["posts"] / survey["posts"]
    shares, clean = show.mix(survey), show.mix(noise["clean"])
    if noisy >= _MUCH_NOISE or any(abs(shares[k] - clean[k]) >= _MOVED_SHARE for k in shares):
        kinds = [
            Phrase("text.counted", name=Phrase(f"noise.{kind}"), posts=noise[kind]["posts"])
            for kind in NOISES
            if noise[kind]["posts"] and kind not in survey["without"]
        ]
        left = {"posts": noise["clean"]["posts"], "figures": _figures(show, noise["clean"])}
        sentences.append(Phrase("opening.noise", share=Share(noisy), kinds=kinds, **left))
    return sentences


def _changes(show: Presenter) -> Table:
    survey, change = show.survey, show.survey["change"]
    now, before = change["current"], change["previous"]
    days = {"since": now["first"], "until": now["last"]}
    rows: list[list[Any]] = [[Link(Phrase("column.all"), **days), before["posts"], now["posts"]]]
    rows += [
        [Link(label, label=label.name, **days), *(e["labels"][label.name] for e in (before, now))]
        for label in show.largest(_MOVERS)
    ]
    named = survey["about"] + survey["entities"] + survey["hashtags"]
    named.sort(key=lambda entry: -abs(entry["current"]["posts"] - entry["previous"]["posts"]))
    rows += [
        [Link(e["name"], tag=e["tag"], **days), e["previous"]["posts"], e["current"]["posts"]]
        for e in named[:_MOVERS]
        if e["previous"]["posts"] != e["current"]["posts"]
    ]
    rows = [[name, earlier, posts, posts - earlier] for name, earlier, posts in rows]
    note = Phrase("note.change", before=_days(show, before), now=_days(show, now))
    return Table("change", ["item", "before", "now", "difference"], rows, note)
