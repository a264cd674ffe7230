"""Rebuild the bundled `entitas`, and print the scores of its card.

    python corpora/build_entitas.py CORPORA

A teacher learns from marked texts as they were written, and marks raw news and posts. `entitas`
learns from both, and from copies in lower case, with other names, and with handles and hashtags.
"""

import random
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from labelled_spans import HERE, gazetteer, labelled_spans, sentences_of
from raw_texts import sources

import textklas
from textklas.data.spans import MarkedTexts, Row, read_spans
from textklas.model.entities import EntityModel
from textklas.model.model import BUNDLED
from textklas.tasks.spans import Span
from textklas.training.entities import evaluate_entities, fit_entities

TYPES = "PERSON,PPL=PER;PLACE,PLC=LOC;ORGANISATION=ORG"
_NEWS, _POSTS, _SURE, _FILLINGS = 45_000, 30_000, 0.7, 60
_RAW_NEWS = ("berita", "news", "wiki_articles", "wiki_indonli")
_RAW_POSTS = ("tweets_corona", "tweets_omicron", "tweets_protest", "tweets/", "comments")
NAMES = gazetteer()
# What may stand before a town's or a person's name to make that of a place or an organisation.
_BEFORE = {
    "LOC": "Jl.,Jalan,Jln,Pasar,Stasiun,Terminal,Bandara,Pantai,Taman,Stadion,GOR,Alun-alun,Mall,"
    "Plaza,Hotel,Masjid,RS,Gunung,Desa,Kota,Kab.,Tol,Simpang,Cafe,Warung,Gedung,Perum",
    "ORG": "Universitas,SMAN 1,SMP 2,SMK,Polres,Polsek,Pemkot,Pemkab,DPRD,Bank,PT,Radio,Yayasan",
}


def public(corpora: Path, name: str, part: str) -> MarkedTexts:
    """Read a corpus with our types. `Partai Amanat Nasional (PAN)` becomes two names."""
    marked = read_spans(list((corpora / "entities" / name).glob(f"{part}.conll*"))).renamed(TYPES)

    def pieces(text: str, span: Span) -> Iterator[Span]:
        name = re.compile(r'[("]*(.+?)(?: \( ?([A-Z]\S*?) ?)?[)",]*').fullmatch(text, *span[:2])
        whole = name[0].endswith("(Persero)") or "(" in name[1]
        found = [span[:2]] if whole else [name.span(at) for at in (1, 2) if name[at]]
        return (Span(*place, span.type) for place in found)

    rows = zip(*marked, strict=True)
    return MarkedTexts.of_rows([(t, [p for s in own for p in pieces(t, s)]) for t, own in rows])


def rewritten(row: Row, name: Callable[[str, str], str], rest: Callable[[str], str]) -> Row:
    """Change each name, given its type, and the text between the names."""
    (text, spans), new, moved, at = row, "", [], 0
    for start, end, kind in spans:
        new += rest(text[at:start])
        moved.append(Span(len(new), len(new := new + name(text[start:end], kind)), kind))
        at = end
    return new + rest(text[at:]), moved


def lowered(row: Row) -> Row:
    return rewritten(row, lambda name, _: name.lower(), str.lower)


def some_name(kind: str, chance: random.Random) -> str:
    """Return a listed name, or one made of two, which only its company can give away."""
    name, other = chance.choices(NAMES[kind], k=2)
    if chance.random() < 0.35:
        name = name.split()[0][: chance.randint(2, 5)] + other.split()[-1][-4:].lower()
    return name


def filled(frame: str, chance: random.Random) -> Row:
    def name(_: str, kind: str) -> str:
        if kind not in _BEFORE or chance.random() < (0.4 if kind == "LOC" else 0.75):
            return some_name("LOC" if kind == "TOWN" else kind, chance)
        own = some_name(chance.choice(["LOC", "LOC", "PER"]), chance)
        if kind == "LOC" and chance.random() < 0.15:
            return f"{own} {chance.choice(['Plaza', 'Mall', 'Square', 'Town Square', 'Park'])}"
        return f"{chance.choice(_BEFORE[kind].split(','))} {own}"

    gaps = [Span(*gap.span(), gap[0]) for gap in re.finditer("PER|ORG|LOC|TOWN", frame)]
    text, spans = rewritten((frame, gaps), name, str)
    return text, [span._replace(type=span.type.replace("TOWN", "LOC")) for span in spans]


def careless(row: Row, chance: random.Random, swapped: float) -> Row:
    """Write a text as people type posts, with a share of its names swapped for others."""
    case = chance.choices([str.lower, str, str.upper, str.title], [10, 8, 1, 1])[0]

    def name(old: str, kind: str) -> str:
        new = some_name(kind, chance) if chance.random() < swapped else old
        if new.isalpha() and new in NAMES[kind] and chance.random() < 0.06:
            new = ("#" if kind == "LOC" else chance.choice("@#")) + new
        return new.lower() if case is str and chance.random() < 0.6 else case(new)

    return rewritten(row, name, case)


def self_marked(teacher: EntityModel, texts: list[str]) -> list[Row]:
    """Return the texts about whose every name the teacher is sure."""
    return [
        (text, [Span(span["start"], span["end"], span["type"]) for span in spans])
        for text, spans in zip(texts, teacher.mentions(texts).records(len(texts)), strict=True)
        if all(span["confidence"] > _SURE for span in spans)
    ]


def completed(marked: MarkedTexts, model: EntityModel, kind: str) -> list[Row]:
    """Add a model's names of a type that a corpus leaves out, in place of any places in them."""
    rows = []
    for text, spans, found in zip(*marked, model.predict(marked.texts), strict=True):
        kept = [span for span in spans if span.type in NAMES]
        firm = [span for span in kept if span.type != "LOC" or kind == "LOC"]
        added = [span for span in found if span.type == kind and _apart(span, firm)]
        added = [s for s in added if kind == "ORG" or text[s.start : s.end] in NAMES[kind]]
        rows.append((text, sorted(added + [span for span in kept if _apart(span, added)])))
    return rows


def _apart(span: Span, others: list[Span]) -> bool:
    return all(other.end <= span.start or span.end <= other.start for other in others)


def build(corpora: Path, raw: dict[str, list[str]], names: tuple[str, ...]) -> EntityModel:
    chance, own = random.Random(0), labelled_spans(raw, held_out=False)
    cased = [public(corpora, "nergrit", "train")] if "nergrit" in names else []
    gold = list(zip(*MarkedTexts.joined([*cased, *own.values()]), strict=True))
    posts = list(zip(*own["posts"], strict=True))

    def fit(rows: list[Row], epochs: int) -> EntityModel:
        return fit_entities(MarkedTexts.of_rows(rows), {"epochs": epochs})

    def copies(rows: list[Row], swapped: float, times: int) -> list[Row]:
        return [careless(row, chance, swapped) for row in rows * times if row[1] or not swapped]

    if "idner" in names:  # It leaves out a country that acts or owns, as in `warga Israel`.
        gold += completed(public(corpora, "idner", "train"), fit(gold, 10), "LOC")
    frames = (HERE / "frames.txt").read_text("utf-8").splitlines()[1:]
    written = [filled(frame, chance) for frame in frames * _FILLINGS]
    written = [careless(row, chance, 0) if chance.random() < 0.7 else row for row in written]
    rows = gold + written + copies(gold, 0, 1) + copies(gold, 0.5, 1) + copies(posts, 0.7, 4)
    if "nerp" in names:  # It is in lower case, and marks products where we have organisations.
        rows += completed(public(corpora, "nerp", "train"), fit(rows, 8), "ORG")
    teacher = fit(gold * 2 + rows, 8)
    unseen = set(MarkedTexts.joined(labelled_spans(raw, held_out=True).values()).texts)
    for kinds, count in ((_RAW_NEWS, _NEWS), (_RAW_POSTS, _POSTS)):
        texts = [text for name in raw if name.startswith(kinds) for text in raw[name]]
        parts = {part for text in texts if text not in unseen for part in sentences_of(text)}
        capitals = sorted(p for p in parts - unseen if re.search(" [A-Z]", p) and len(p) < 400)
        marked = self_marked(teacher, chance.sample(capitals, min(count, len(capitals))))
        rows += [
            row if at % 4 == 0 else careless(row, chance, 0.1) for at, row in enumerate(marked)
        ]
    return fit(rows + gold * 3 + posts * 2 + copies(gold, 0.1, 1), 5)


def report(what: str, model: EntityModel, marked: MarkedTexts) -> None:
    small = MarkedTexts.of_rows([lowered(row) for row in zip(*marked, strict=True)])
    scores = [evaluate_entities(model, each).scores for each in (marked, small)]
    types = ", ".join(f"{kind} {each['f1']:.1%}" for kind, each in scores[0]["types"].items())
    cased, lower = (f"{each['micro_f1']:.1%}" for each in scores)
    print(f"{what} ({scores[0]['spans']} names): {cased} ({types}); in lower case {lower}")


def other_tweets(corpora: Path) -> MarkedTexts:
    """Return marked tweets on everyday subjects, of a corpus that nothing was learned from."""
    texts = {"emot": textklas.read(corpora / "emot/train.csv", repair=False)["tweet"].tolist()}
    return MarkedTexts.joined(labelled_spans(texts, side)["posts"] for side in (False, True))


def main(corpora: Path) -> None:
    raw = sources(corpora)
    # nerp and idner share sentences, so they are left out together.
    for left_out, names in (("idner", ("nergrit",)), ("nergrit", ("idner", "nerp"))):
        probe = build(corpora, raw, names)
        report(f"{left_out}, left out", probe, public(corpora, left_out, "test"))
    model = build(corpora, raw, ("nergrit", "idner", "nerp"))
    model.save(BUNDLED / "entitas.tkl")
    for name, marked in labelled_spans(raw, held_out=True).items():
        report(f"Held-out model-labelled {name}", model, marked)
    report("Model-labelled tweets of EmoT", model, other_tweets(corpora))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
