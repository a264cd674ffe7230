"""Macro-F1 with few labels or none, as Markdown tables. No test file is read.

usage: python benchmarks/few_labels.py CORPORA_FOLDER
"""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import peers
from sklearn.metrics import f1_score
from timing import print_header, print_row

import textklas
from textklas import TextClassifier

# None of these corpora's labels went into the knowledge.
TASKS = {
    "EmoT": ("emot/train.csv", "tweet", "label"),
    "finance": ("finance/headlines.csv", "judul", "sentimen"),
    "berita titles": ("berita/valid.csv.gz", "title", "label"),
    "PRDECT-ID emotion": ("prdect/reviews.csv", "Customer Review", "Emotion"),
    "pilpres": ("pilpres/tweets.csv", "tweet", "sentimen"),
    "berita content": ("berita/valid.csv.gz", "content", "label"),
}
NEWS = {
    "ekonomi": "ekonomi saham rupiah harga",
    "gaya_hidup": "kesehatan resep wisata tips",
    "hiburan": "artis film lagu konser",
    "internasional": "amerika china trump pbb",
    "nasional": "dpr kpk polisi jokowi",
    "olahraga": "liga gol pemain juara",
    "otomotif": "mobil motor mesin",
    "teknologi": "aplikasi ponsel internet teknologi",
}
EMOTIONS = {
    "anger": "marah kesal benci",
    "fear": "takut ngeri cemas",
    "happy": "senang bahagia seru",
    "love": "cinta sayang rindu",
    "sadness": "sedih kecewa nangis",
}
KEYWORDS = {"EmoT": EMOTIONS, "berita titles": NEWS, "berita content": NEWS}
# Each fits a model to texts and their labels.
METHODS: dict[str, Callable[..., Any]] = {
    "word+char SVM": lambda *rows: peers.tuned(peers.word_char_svm(), rows),
    "`knowledge = false`": lambda *rows: TextClassifier(knowledge=False).fit(*rows),
    "default": lambda *rows: TextClassifier().fit(*rows),
}
DRAWS, MOST_SCORED = 5, 2_000


def read_task(path: Path, text: str, label: str) -> pd.DataFrame:
    rows = textklas.read(path, text_column=text, label_column=label)
    return pd.DataFrame({"text": rows[text], "label": rows[label]}).dropna().drop_duplicates("text")


def f1(rows: pd.DataFrame, predicted: Any) -> float:
    return 100 * f1_score(rows["label"], predicted, average="macro")


def with_few(rows: pd.DataFrame, method: Callable[..., Any], size: int, seed: int) -> float:
    shuffled = rows.sample(frac=1, random_state=seed)
    few = shuffled.groupby("label").head(size)
    scored = shuffled.drop(few.index)[:MOST_SCORED]
    model = method(few["text"].tolist(), few["label"].tolist())
    return f1(scored, model.predict(scored["text"].tolist()))


def matched(texts: pd.Series, words: dict[str, list[str]]) -> np.ndarray:
    """Give a text the class with most keywords in it, or the most often matched if it has none."""
    patterns = [rf"(?i)\b(?:{'|'.join(map(re.escape, own))})(?:nya)?\b" for own in words.values()]
    counts = np.column_stack([texts.str.count(pattern) for pattern in patterns])
    return np.array(list(words))[np.where(counts.any(1), counts.argmax(1), counts.sum(0).argmax())]


def main(corpora: Path) -> None:
    tasks = {name: read_task(corpora / file, *columns) for name, (file, *columns) in TASKS.items()}
    print_header("rows a class", "method", *tasks, "mean")
    for size in (8, 32):
        for name, method in METHODS.items():
            scores = [
                np.mean([with_few(rows, method, size, seed) for seed in range(DRAWS)])
                for rows in tasks.values()
            ]
            print_row([size, name, *(f"{score:.1f}" for score in (*scores, np.mean(scores)))])
    print_header("no labels", "matching the keywords", "`--keywords`")
    for name, listed in KEYWORDS.items():
        rows, words = tasks[name], {label: own.split() for label, own in listed.items()}
        learned = TextClassifier(keywords=words).fit(rows["text"]).predict(rows["text"])
        print_row(
            [name, *(f"{f1(rows, each):.1f}" for each in (matched(rows["text"], words), learned))]
        )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
