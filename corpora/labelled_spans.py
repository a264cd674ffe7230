"""The names that a language model listed or marked. No public corpus's own labels are here."""

import re
from pathlib import Path

from encoding import text_hash
from labelled_rows import read_tsv

from textklas.data.spans import MarkedTexts

HERE = Path(__file__).parent / "entitas"
LISTS = {"PER": "people", "ORG": "organisations", "LOC": "places"}
_HELD_OUT = "012"  # The first digits of the hashes of the texts that are kept to measure on.


def gazetteer() -> dict[str, list[str]]:
    """Return the listed names of each type."""
    files = {kind: (HERE / f"{name}.txt").read_text("utf-8") for kind, name in LISTS.items()}
    return {kind: ", ".join(text.splitlines()[1:]).split(", ") for kind, text in files.items()}


def sentences_of(article: str) -> list[str]:
    return re.split(r'(?<=[a-z]{4}[.!?]) +(?=[A-Z"])', article)


def labelled_spans(sources: dict[str, list[str]], held_out: bool) -> dict[str, MarkedTexts]:
    """Return the marked "news" and "posts" that are learned from, or those kept to measure on."""
    table = read_tsv(HERE / "spans.tsv").itertuples(index=False)
    marks = {key: spans for key, spans in table if (key[0] in _HELD_OUT) == held_out}
    found: dict[str, dict[str, list]] = {"news": {}, "posts": {}}
    for name, texts in sources.items():
        rows = found["news" if name.startswith(("berita", "news")) else "posts"]
        for text in (
            part for whole in texts for part in dict.fromkeys([whole, *sentences_of(whole)])
        ):
            if (spans := marks.pop(text_hash(text), None)) is not None:
                parts = re.findall(r"(\d+)-(\d+):(\w+)", spans)
                rows[text] = [(int(start), int(end), kind) for start, end, kind in parts]
    return {name: MarkedTexts.of(list(rows), rows.values()) for name, rows in found.items()}
