"""Files as users bring them, and the public corpora."""

import csv
import json
from pathlib import Path

import ftfy.bad_codecs  # noqa: F401
import pytest

from textklas.errors import DataError
from textklas.tables import choose_columns, open_table, read_labelled

INPUTS = Path(__file__).parent / "inputs"
CORPORA = Path(__file__).parents[3] / "shared" / "corpora"

# The reader hands cells over as they are, so these differ from their reference in a known way.
SPOILT = {
    "tweet-harvest.csv": lambda text: text.replace("&", "&amp;"),
    "multi-line.csv": lambda text: text.replace(" ", "\n", 1),
    "youtube.csv": lambda t: t.replace("&", "&amp;").replace('"', "&quot;").replace(" ", "<br>", 1),
    "bytes-literals.csv": lambda text: repr(text.encode()),
    "escapes.csv": lambda text: json.dumps(text)[1:-1],
    "mojibake.csv": lambda text: text.encode().decode("sloppy-windows-1252"),
}
REFUSED = {"wrapped.csv": "Text to Columns"}


def rows_of(path, **dialect):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, **dialect))[1:]


EXPECTED = [
    (name, name if same == "-" else same.split()[0])
    for name, same, _ in rows_of(INPUTS / "expected.tsv", delimiter="\t")
    if name != "hard-cells.csv" and name not in REFUSED
]


def labelled(path):
    table = open_table(path)
    return read_labelled(table, choose_columns(table, labels="required"))


@pytest.mark.parametrize(("name", "reference"), EXPECTED)
def test_file_has_the_cells_of_its_reference(name, reference):
    data = labelled(INPUTS / name)
    found = list(zip(data.texts.to_pylist(), data.labels, strict=True))
    spoil = SPOILT.get(name, str)
    wanted = [(spoil(text), label) for text, label in rows_of(INPUTS / reference)]
    order = sorted if name == "folders" else list
    assert order(found) == order(wanted)


@pytest.mark.parametrize(("name", "message"), REFUSED.items())
def test_ambiguous_file_is_refused_with_its_cause(name, message):
    with pytest.raises(DataError, match=message):
        labelled(INPUTS / name)


def test_hard_cells_stay_text():
    table = open_table(INPUTS / "hard-cells.csv")
    assert choose_columns(table, labels="ignored").text == ["text"]
    found = [list(row.values()) for row in table.read().to_pylist()]
    assert found == rows_of(INPUTS / "hard-cells.csv")


def test_long_ids_stay_exact():
    assert open_table(INPUTS / "rows.jsonl").read()["id"][1].as_py() == 1776012345678901231
    harvest = open_table(INPUTS / "tweet-harvest.csv").read()
    assert harvest["id_str"][1].as_py() == "1776012345678901231"


def test_unnamed_empty_columns_and_empty_rows_are_left_out():
    table = open_table(INPUTS / "excel-ansi.csv")
    assert table.format == "CSV, semicolons, Windows-1252"
    assert table.read().shape == (9, 2)


def splits(pattern, *counts):
    return [(pattern.format(s), n) for s, n in zip(["train", "valid", "test"], counts, strict=True)]


needs_corpora = pytest.mark.skipif(not CORPORA.is_dir(), reason="the corpora are not at hand")


@needs_corpora
@pytest.mark.parametrize(
    ("name", "rows"),
    [
        *splits("smsa/{}.tsv", 11_000, 1_260, 500),
        *splits("emot/{}.csv", 3_521, 440, 440),
        *splits("nusax/{}.csv", 500, 100, 400),
        *splits("berita/{}.csv.gz", 12_061, 1_723, 3_446),
        ("prdect/reviews.csv", 5_400),
        ("pilpres/tweets.csv", 1_815),
        ("hate/tweets.csv", 13_169),
    ],
)
def test_labelled_corpus_reads_whole(name, rows):
    data = labelled(CORPORA / name)
    assert len(data.labels) == rows
    assert data.multilabel == name.startswith("hate")


@needs_corpora
@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("tweets/dated.csv.gz", (22_397, 3)),
        ("tweets/distinct.txt.gz", (65_385, 1)),
        ("stems/affixed.tsv", (2_467, 2)),
    ],
)
def test_unlabelled_corpus_reads_whole(name, shape):
    assert open_table(CORPORA / name).read().shape == shape
