"""Score our stemmer and Sastrawi's: `python benchmarks/stems.py AFFIXED.tsv`.

Each line of the file holds an affixed word, a tab and its root.
"""

import sys
from pathlib import Path
from statistics import mean

from textklas.text.stemming import default_lists, sastrawi_stemmer, stem_tables, stem_words


def main(path: Path) -> None:
    lists = default_lists()
    tables, sastrawi = stem_tables(lists), sastrawi_stemmer(lists)
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
    print("| lines | words | textklas | Sastrawi |\n|---|--:|--:|--:|")
    for name, part in {"development": rows[::2], "held out": rows[1::2], "all": rows}.items():
        words, roots = zip(*part, strict=True)
        ours, theirs = (
            mean(stem == root for stem, root in zip(stems, roots, strict=True))
            for stems in (stem_words(tables, words), map(sastrawi, words))
        )
        print(f"| {name} | {len(words):,} | {ours:.1%} | {theirs:.1%} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
