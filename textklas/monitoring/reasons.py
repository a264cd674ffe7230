"""What the posts say: the words of each label, peak and thing, the topics, and typical posts."""

from typing import Any

import numpy as np

from textklas.monitoring.census import Census
from textklas.monitoring.groups import Group
from textklas.monitoring.options import MonitorOptions
from textklas.monitoring.summary import Entry, Summary
from textklas.monitoring.topics import Themes
from textklas.reports.colours import largest
from textklas.reports.words import readable, telling_words
from textklas.text.chain import Chain

_WORDS, _PEAK_WORDS, _THING_WORDS, _TYPICAL, _OF_A_PEAK = 12, 8, 5, 3, 300
_RAREST_WORD = 0.01  # A word in fewer of a peak's posts does not explain it.


def add_reasons(
    found: Entry, summary: Summary, census: Census, chain: Chain, options: MonitorOptions
) -> None:
    """Complete what `summary` has `found`. Its posts are fetched here, so no more can be drawn."""
    ledger, scope, exhibits = summary.ledger, summary.scope, summary.exhibits
    drawn = [exhibits.want(np.flatnonzero(posts), _OF_A_PEAK) for posts in scope.peaks.values()]
    texts, places = exhibits.fetch()
    themes = Themes(chain, texts, places, scope.repeats[places], len(exhibits.sample))
    (stems, counts), width, shown = census.words.counts(), len(ledger.classes) + 1, set[str]()

    def telling(columns: list[int], most: int, rarest: float = 0) -> list[Any]:
        """Rank the words of some columns of the census against the rest of the last one."""
        own, sizes = counts[:, columns], np.take(census.sizes, columns)
        common = np.flatnonzero(own[:, [0]].toarray() >= rarest * sizes[0])
        ranked = telling_words(stems.take(common), own[common], sizes, themes.forms, most)
        shown.update(each.word for words in ranked for each in words)
        return ranked

    def apart(part: int, whole: int) -> list[str]:
        return [each.word for each in telling([part, whole], _PEAK_WORDS, _RAREST_WORD)[0]]

    def group(name: Any, places: np.ndarray) -> Group:
        return Group(str(name), places, ledger.flags[places])

    of_labels = zip(ledger.classes, telling(list(range(width)), _WORDS), strict=True)
    found["words"] = {label: [each._asdict() for each in words] for label, words in of_labels}
    for at, (peak, entry) in enumerate(zip(scope.peaks, found["peaks"], strict=True)):
        entry["typical"] = exhibits.quote(themes.typical(drawn[at], _TYPICAL))
        entry["words"] = apart(width + at, peak.column % width)
    if found["change"]:
        found["change"]["words"] = apart(-2, -1)
    found["topics"] = [
        {
            "words": words,
            "tag": exhibits.tag("topic", group(number, own)),
            **summary.mix(ledger.flags[sampled].sum(0)),
            "typical": exhibits.quote(themes.typical(sampled, 1)),
        }
        for number, (words, own, sampled) in enumerate(
            themes.topics(options.topics, options.seed), 1
        )
    ]
    if found["towards"].get("about"):
        shown |= _add_evidence(found["about"], census, themes.forms)
    for word, own in themes.having(shown):
        exhibits.tag("word", group(word, own))


def _add_evidence(things: list[Entry], census: Census, forms: dict[str, str]) -> set[str]:
    """Give each thing the words that back each label towards it, and return them all."""
    stems, counts = census.evidence.counts()
    counts, width = counts.tocsc(), len(things[0]["labels"])
    for number, thing in enumerate(things):
        own, thing["words"] = counts[:, number * width : (number + 1) * width], {}
        totals = own.sum(1)
        for label, column in zip(thing["labels"], own.T, strict=True):
            # A word that backs every label says nothing of any.
            posts = column.data * (2 * column.data > totals[column.indices])
            best = (column.indices[at] for at in largest(posts, _THING_WORDS) if posts[at])
            thing["words"][label] = [readable(stems[at].as_py(), forms) for at in best]
    return {word for thing in things for words in thing["words"].values() for word in words}
