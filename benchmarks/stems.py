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
    free = stem_tables(default_lists("free"))
    print("| lines | words | textklas | with the free roots | Sastrawi |\n|---|--:|--:|--:|--:|")
    for name, part in {"development": rows[::2], "held out": rows[1::2], "all": rows}.items():
        words, roots = zip(*part, strict=True)
        results = stem_words(tables, words), stem_words(free, words), map(sastrawi, words)
        shares = (mean(map(str.__eq__, stems, roots)) for stems in results)
        print(f"| {name} | {len(words):,} |", *(f"{share:.1%} |" for share in shares))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
