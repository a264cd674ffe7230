"""Rebuild the stemmer's root weights: `python corpora/count_roots.py CORPORA_FOLDER`."""

import csv
import gzip
import math
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from textklas.text import stemming
from textklas.text.stemming.tables import StemTables

HEADER = """\
# How likely each root is: 4 log2(1 + forms) + log2(1 + uses), rounded. Forms are the distinct
# affixed words that can have no other root; uses are those of the bare root in lower case.
# Counted in the training rows of berita and SmSA by corpora/count_roots.py. Do not edit.
"""


def count_words(corpora: Path) -> Counter[str]:
    """Count the words written in lower case, which leaves out most names."""
    with gzip.open(corpora / "berita/train.csv.gz", "rt", encoding="utf-8", newline="") as file:
        texts = [row["content"] for row in csv.DictReader(file)]
    reviews = (corpora / "smsa/train.tsv").read_text("utf-8").splitlines()
    texts += [line.rpartition("\t")[0] for line in reviews]
    return Counter(word for text in texts for word in re.findall(r"\b[a-z]{2,}\b", text))


def sole_roots(tables: StemTables, words: list[str]) -> dict[str, str]:
    """Map each word that has just one possible root to that root.

    Such a word gets the same root whether the first or the last in the dictionary is made to win.
    """
    rising = np.arange(1, len(tables.weights) + 1, dtype=np.int32) * 100
    first, last = (
        stemming.stem_words(tables._replace(weights=np.where(tables.weights < 0, -1000, w)), words)
        for w in (rising, rising[::-1])
    )
    return {word: a for word, a, b in zip(words, first, last, strict=True) if a == b}


def write_weights(dictionary: str, uses: Counter[str]) -> None:
    lists = stemming.default_lists(dictionary) | {"weights": ""}
    sole = sole_roots(stemming.stem_tables(lists), list(uses))
    forms = Counter(root for word, root in sole.items() if root != word)
    roots = {*lists["roots"].splitlines(), *lists["added"].split()} - {*lists["removed"].split()}
    weights = {
        r: round(4 * math.log2(1 + forms[r]) + math.log2(1 + uses[r])) for r in sorted(roots)
    }
    rows = "".join(f"{root} {weight}\n" for root, weight in weights.items() if weight > 1)
    path = Path(stemming.__file__).with_name("data") / f"weights-{dictionary}.txt"
    path.write_text(HEADER + rows, "utf-8", newline="\n")


if __name__ == "__main__":
    counted = count_words(Path(sys.argv[1]))
    for name in ("sastrawi", "free"):
        write_weights(name, counted)
