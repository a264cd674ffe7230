"""The benchmark corpora, read from one folder, and made-up input of any size."""

import csv
import gzip
import random
import string
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import textklas

Split = tuple[list[str], list[str]]

# Each set's files (with the part left open) and text column.
SETS = {
    "SmSA": ("smsa/{}.tsv", "1"),
    "EmoT": ("emot/{}.csv", "tweet"),
    "NusaX": ("nusax/{}.csv", "text"),
    "berita titles": ("berita/{}.csv.gz", "title"),
    "berita content": ("berita/{}.csv.gz", "content"),
}


def read_split(folder: Path, name: str, part: str) -> Split:
    """Return texts as published, unrepaired, and their labels."""
    pattern, column = SETS[name]
    table = textklas.read(folder / pattern.format(part), text_column=column, repair=False)
    texts, labels = table[table.attrs["text_column"]], table[table.attrs["label_column"]]
    labelled = labels.notna()
    return texts[labelled].tolist(), labels[labelled].tolist()


def read_lines(*paths: Path) -> list[str]:
    contents = (gzip.decompress(path.read_bytes()).decode().strip() for path in paths)
    return "\n".join(contents).split("\n")


def read_tweets(folder: Path) -> list[str]:
    return read_lines(folder / "tweets/distinct.txt.gz")


def endless_tweets(tweets: Sequence[str], seed: int = 0) -> Iterator[str]:
    """Splice real tweets and mistype a word in every other one, so the vocabulary keeps growing."""
    rng, split = random.Random(seed), [tweet.split() for tweet in tweets if " " in tweet.strip()]
    while True:
        first, second = rng.choices(split, k=2)
        words = first[: len(first) // 2] + second[len(second) // 2 :]
        if rng.random() < 0.5:
            at = rng.randrange(len(words))
            cut = rng.randrange(len(words[at]))
            words[at] = words[at][:cut] + rng.choice(string.ascii_lowercase) + words[at][cut + 1 :]
        yield " ".join(words)


def write_tweets(path: Path, tweets: Sequence[str], rows: int) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["id_str", "full_text"])
        writer.writerows(zip(range(10**18, 10**18 + rows), endless_tweets(tweets), strict=False))
    return path


def with_dates_and_authors(source: Path, target: Path) -> Path:
    table = pd.read_csv(source, dtype=str, keep_default_na=False)
    times = pd.date_range("2025-01-01", "2025-03-31", periods=len(table), tz="UTC").floor("s")
    authors = [f"akun{number}" for number in np.random.default_rng(0).zipf(1.1, len(table))]
    dates = times.strftime("%a %b %d %H:%M:%S +0000 %Y")
    table.assign(created_at=dates, username=authors).to_csv(target, index=False)
    return target
