"""The rows that a language model wrote or labelled. No public corpus's own labels are here."""

import csv
from pathlib import Path

import pandas as pd
from encoding import text_hash
from raw_texts import plain, sources

HERE = Path(__file__).parent
SENTIMENTS = ["negatif", "netral", "positif"]
_HELD_OUT = "01"  # The first digits of the hashes of one text in eight, kept to measure on.


def read_tsv(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, keep_default_na=False)


def written_rows() -> pd.DataFrame:
    """Return the `text` and sentiment `label` of each model-written row."""
    return pd.concat(map(read_tsv, sorted((HERE / "sentimen").glob("*.tsv"))), ignore_index=True)


def labelled_rows(corpora: Path) -> pd.DataFrame:
    """Return real texts with `source`, all their `labels`, the sentiment `label` and `held_out`."""
    texts = [(name, text) for name, texts in sources(corpora).items() for text in texts]
    rows = pd.DataFrame(texts, columns=["source", "text"]).drop_duplicates("text")
    rows = rows.assign(hash=rows["text"].map(text_hash)).merge(
        read_tsv(HERE / "knowledge/labels.tsv")
    )
    labels = rows["labels"].str.split()
    held_out = rows["hash"].str[0].isin([*_HELD_OUT])
    return rows.assign(
        text=rows["text"].map(plain), labels=labels, label=labels.str[0], held_out=held_out
    )
