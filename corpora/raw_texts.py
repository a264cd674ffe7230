"""The unlabelled text that the knowledge and the bundled models are built from."""

import gzip
import re
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import textklas
from textklas.compiled.strings import pack, unpack
from textklas.text.repair import repair
from textklas.text.tokens import NEGATION_MARK

# Only files whose licence allows commercial use, and never a validation or test file.
TABLES = {
    "berita/train.csv.gz": ("title", "content"),
    "tweets/dated.csv.gz": ("full_text",),
    "judol/comments.csv.gz": ("text",),
    "prdect/reviews.csv": ("Customer Review",),
    "reviews/tokopedia.csv.gz": ("text",),
    "aspects/casa/train.csv": ("sentence",),
    "smsa/train.tsv": ("column_1",),
}
SCORED_TABLES = {
    "berita/{}.csv.gz": ("title", "content"),
    "aspects/casa/{}.csv": ("sentence",),
    "smsa/{}.tsv": ("column_1",),
    "emot/{}.csv": ("tweet",),
    "nusax/{}.csv": ("text",),
}
_MARKUP = re.compile(r"https?://\S+|\[URL\]|@\w+:?|\bRT\b|xxx\w+xxx")
_LONGEST_PASSAGE = 40


def plain(text: str) -> str:
    """Drop links and handles, which say nothing and may name private people."""
    return " ".join(_MARKUP.sub(" ", text).split())


@cache
def sources(corpora: Path) -> dict[str, list[str]]:
    """Return the distinct texts of each source, as published, but none that is scored on."""
    found = {
        path.name.split(".")[0]: gzip.decompress(path.read_bytes()).decode().split("\n")
        for path in sorted((corpora / "raw").glob("*.txt.gz"))
    }
    for name, columns in TABLES.items():
        found |= {f"{name} {column}": _column(corpora / name, column) for column in columns}
    reviews = (corpora / "aspects/terma/train.conll").read_text(encoding="utf-8")
    found["terma"] = [re.sub(r"\t.*\n?", " ", review) for review in reviews.split("\n\n")]
    scored = [
        text
        for name, columns in SCORED_TABLES.items()
        for part in ("valid", "test")
        for column in columns
        for text in _column(corpora / name.format(part), column)
    ]
    taken = set(map(_letters, scored)) - {""}
    found = {
        name: [text for text in dict.fromkeys(texts) if plain(text) and _letters(text) not in taken]
        for name, texts in found.items()
    }
    smsa = "smsa/train.tsv column_1"
    return found | {smsa: unlike_nusax(corpora, found[smsa])}


def unlike_nusax(corpora: Path, texts: list[str]) -> list[str]:
    """Leave out the texts of SmSA that NusaX took and respelled."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    taken = [text for path in (corpora / "nusax").glob("*.csv") for text in _column(path, "text")]
    vectoriser = TfidfVectorizer().fit(texts)
    likeness = (vectoriser.transform(taken) @ vectoriser.transform(texts).T).toarray()
    dropped = {*likeness.argmax(1), *np.flatnonzero(likeness.max(0) > 0.8)}
    return [text for at, text in enumerate(texts) if at not in dropped]


def passages(corpora: Path) -> list[str]:
    """Return every distinct short text, and every sentence of the longer ones."""
    texts = [plain(text) for texts in sources(corpora).values() for text in texts]
    parts = (
        part
        for text in unpack(repair(pack(texts)))
        for part in (
            [text] if text.count(" ") < _LONGEST_PASSAGE else re.split(r"(?<=[.!?]) +", text)
        )
    )
    return sorted({part for part in parts if part.count(" ") < _LONGEST_PASSAGE})


def _column(path: Path, name: str) -> list[str]:
    rows: pd.DataFrame = textklas.read(path, text_column=name, repair=False)
    return [" ".join(text.split()) for text in rows[name].dropna()]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", plain(text).lower())


def covering(rows: list[list[str]], times: int = 4) -> list[int]:
    """Choose few rows that have each recurring word so many times between them, if they can."""
    rows = [[token.removeprefix(NEGATION_MARK) for token in row] for row in rows]
    having = Counter(word for row in rows for word in set(row))
    words = {word for word, count in having.items() if count >= 3 and not re.search(r"\d", word)}
    seen, chosen = Counter[str](), []
    order = np.random.default_rng(0).permutation(len(rows)).tolist()
    for needed in (4, 2, 1):  # Rows that bring several wanted words come first.
        rest = []
        for at in order:
            has = words.intersection(rows[at])
            if sum(seen[word] < times for word in has) >= needed:
                chosen.append(at)
                seen.update(has)
            else:
                rest.append(at)
        order = rest
    return chosen
