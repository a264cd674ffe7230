"""The people, organisations and places that a sample names most, with their spellings merged."""

import re
from collections import Counter, defaultdict
from typing import Any, NamedTuple

import pyarrow as pa

from textklas.model.model import load
from textklas.text.matching import Matcher
from textklas.text.scanned import ScannedTexts

_CANDIDATES, _OF_A_TYPE = 300, 8
_SURE, _MOSTLY_A_NAME, _CLEAR_OWNER = 0.5, 0.3, 2 / 3
_TITLES = re.compile(r"(?i)^(?:(?:pak|bapak|bu|ibu|mas|mbak|bang|presiden|pt|dr|prof)\.? )+")
_NAME = re.compile(r"(?=.*[^\W\d])[^\W_]{2,20}(?:[ -][^\W_]{1,20}){0,5}")


class Entity(NamedTuple):
    """`spellings` come commonest first."""

    type: str
    spellings: list[str]


def find_entities(texts: pa.Array, known: list[str]) -> dict[str, Entity]:
    """Return the commonest names of each type, each under its commonest spelling.

    Those that are `known` already are left out.
    """
    model: Any = load("entitas")
    chain, found = model.chain, model.mentions(texts, _SURE, threads=1)
    names = [_TITLES.sub("", " ".join(text.lstrip("@#").split())) for text in found.text]
    mentions = zip(found.row.tolist(), names, found.type, strict=True)
    named = [(row, name, kind) for row, name, kind in mentions if _NAME.fullmatch(name)]
    if not (merged := merge_spellings([(name, kind) for _, name, kind in named])):
        return {}
    # A spelling is then counted in any case, so drop one that is mostly a plain word: "malang".
    tagged = Counter(name for _, name in {(row, name.lower()) for row, name, _ in named})
    spellings = [spelling for entity in merged.values() for spelling in entity.spellings]
    corpus, matcher = ScannedTexts(chain, texts), Matcher(chain, {s: [s] for s in spellings})
    matches = matcher.find(corpus.lexicon, corpus.found)
    seen = Counter(spellings[at] for _, at in {*zip(matches.texts, matches.groups, strict=True)})
    others = {name.lower() for name in known}
    chosen, taken = {}, Counter[str]()
    for kind, own in merged.values():
        own = [each for each in own if tagged[each.lower()] >= _MOSTLY_A_NAME * seen[each]]
        if own and taken[kind] < _OF_A_TYPE and others.isdisjoint(map(str.lower, own)):
            chosen[own[0]], taken[kind] = Entity(kind, own), taken[kind] + 1
    return chosen


def merge_spellings(mentions: list[tuple[str, str]]) -> dict[str, Entity]:
    """Join names that differ in case, or where one is short for the other. The commonest is first.

    Each mention is a name and its type.
    """
    forms, kinds = defaultdict[str, Counter[str]](Counter), defaultdict[str, Counter[str]](Counter)
    for name, kind in mentions:
        key = name.lower().replace("-", " ")
        forms[key][name] += 1
        kinds[key][kind] += 1
    sizes = dict(Counter({key: forms[key].total() for key in forms}).most_common(_CANDIDATES))
    types = {key: kinds[key].most_common(1)[0][0] for key in sizes}
    owners: dict[str, str] = {}
    for key in sorted(sizes, key=lambda key: -key.count(" ")):
        longer = Counter[str]()
        for other in owners:
            if types[other] == types[key] and _is_short_for(key, other, types[key]):
                longer[owners[other]] += sizes[other]
        best, size = next(iter(longer.most_common(1)), (key, 0))
        owners[key] = best if size >= _CLEAR_OWNER * longer.total() else key
    members = defaultdict[str, list[str]](list)
    for key in sizes:
        members[owners[key]].append(key)
    ranked = sorted(members.values(), key=lambda keys: -sum(map(sizes.__getitem__, keys)))
    spelled = [Entity(types[ks[0]], [_best_form(forms[key]) for key in ks]) for ks in ranked]
    return {entity.spellings[0]: entity for entity in spelled}


def _best_form(forms: Counter[str]) -> str:
    return max(forms, key=lambda form: (not form.islower(), forms[form]))


def _is_short_for(short: str, long: str, kind: str) -> bool:
    """A person goes by a part of their name. Any name may be cut to its words' beginnings."""
    if short.count(" ") >= long.count(" "):
        return False
    return (kind == "PER" and f" {short} " in f" {long} ") or _is_blend(short, long.split())


def _is_blend(short: str, words: list[str]) -> bool:
    """As KPK, Jokowi and Kemenkes are."""
    if not words:
        return not short
    ends = range(1, len(short) + 1) if short[:1] == words[0][0] else ()
    return any(words[0].startswith(short[:n]) and _is_blend(short[n:], words[1:]) for n in ends)
