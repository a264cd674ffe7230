"""The time and memory of a default `textklas train`, as a Markdown table.

usage: python benchmarks/training.py CORPORA_FOLDER

The whole command is timed: reading, splitting, tuning, fitting, scoring and saving. Of fastText,
only one fit of 25 epochs is, on the same training rows tokenised beforehand.
"""

import re
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import peers
from inputs import Split, endless_tweets, read_split, read_tweets
from timing import REPEATS, Process, duration, print_header, print_row, race, ready

import textklas
from textklas.data.examples import Examples
from textklas.training.fitting import open_workbench
from textklas.training.splits import DEFAULT_SPLIT

TWEETS, NOISE = 100_000, 0.2
SENTENCES_A_CLASS = 15


def tasks(corpora: Path) -> Iterator[tuple[str, Split, int]]:
    """Yield each task's name and rows, and how often to time it."""
    texts = list(islice(endless_tweets(read_tweets(corpora)), TWEETS))
    labels, rng = textklas.load("sentimen").predict(texts), np.random.default_rng(0)
    noisy = np.where(rng.random(TWEETS) < NOISE, rng.permutation(labels), labels)
    yield f"{TWEETS // 10:,} tweets", (texts[::10], labels[::10].tolist()), 3
    yield f"{TWEETS:,} tweets", (texts, labels.tolist()), REPEATS
    yield f"the same, {NOISE:.0%} of labels shuffled", (texts, noisy.tolist()), 3
    articles = read_split(corpora, "berita content", "train")[0]
    for classes in (100, 1_000):
        rows = sentences_by_article(articles, classes)
        yield f"{classes:,} classes, {len(rows[0]):,} sentences", rows, 1


def sentences_by_article(articles: list[str], count: int) -> Split:
    """A sentence's class is the article that it came from."""
    split = (re.split(r"(?<=[.!?])\s+", article) for article in articles)
    long = islice((own for own in split if len(own) >= SENTENCES_A_CLASS), count)
    rows = [(text, f"k{at}") for at, own in enumerate(long) for text in own[:SENTENCES_A_CLASS]]
    return [text for text, _ in rows], [label for _, label in rows]


def training_rows(texts: list[str], labels: list[str]) -> Split:
    bench = open_workbench(Examples.of(texts, labels), {}, seed=0)
    rows = bench.split(np.arange(len(texts)), DEFAULT_SPLIT)["train"]
    return [texts[row] for row in rows], [labels[row] for row in rows]


def main(corpora: Path, work: Path) -> None:
    table, lines = work / "rows.csv", work / "rows.txt"
    print_header("`textklas train`", "time", "peak memory", "one fastText fit", "ratio")
    for name, (texts, labels), repeats in tasks(corpora):
        pd.DataFrame({"text": texts, "label": labels}).to_csv(table, index=False)
        peers.write_for_fasttext(lines, *training_rows(texts, labels))
        command = Process("-m", "textklas", "train", table, "-o", work / "model.tkl")
        ours, theirs = race(command, ready(peers.fit_fasttext, lines), repeats=repeats)
        ratio = f"{theirs / ours:.2f}x"
        print_row([name, duration(ours), f"{command.peak_mb} MB", duration(theirs), ratio])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
