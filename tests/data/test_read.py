"""Files as users bring them, through `textklas.read` and the commands."""

import csv
import json
from collections import Counter
from pathlib import Path

import pytest

import textklas
from textklas.errors import DataError

INPUTS = Path(__file__).parents[1] / "tables" / "inputs"


def rows_of(name, **dialect):
    with (INPUTS / name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, **dialect))[1:]


MAY_BE_REFUSED = {"wrapped.csv": "Text to Columns"}
FILES = [
    (name, name if same == "-" else same.split()[0])
    for name, same, _ in rows_of("expected.tsv", delimiter="\t")
    if name != "hard-cells.csv" and name not in MAY_BE_REFUSED
]
every_file = pytest.mark.parametrize(("name", "reference"), FILES)


def ordered(name, rows):
    return sorted(rows) if name == "folders" else list(rows)


def json_lines(result):
    assert result.code == 0, result.err
    return list(map(json.loads, result.out.splitlines()))


@every_file
def test_read_gives_the_tokens_and_labels_of_the_reference(preprocessor, name, reference):
    frame, transform = textklas.read(INPUTS / name), preprocessor().transform
    texts, labels = zip(*rows_of(reference), strict=True)
    tokens = transform(frame[frame.attrs["text_column"]])
    found = zip(tokens, frame[frame.attrs["label_column"]], strict=True)
    assert ordered(name, found) == ordered(name, zip(transform(texts), labels, strict=True))


@every_file
def test_commands_give_the_tokens_and_labels_of_the_reference(
    command, preprocessor, name, reference
):
    texts, labels = zip(*rows_of(reference), strict=True)
    tokens = [row["tokens"] for row in json_lines(command("preprocess", INPUTS / name, "--json"))]
    assert ordered(name, tokens) == ordered(name, preprocessor().transform(texts))
    facts = command("inspect", INPUTS / name, "--json").json()
    assert (facts["rows"], facts["labels"]) == (len(texts), Counter(labels))


@every_file
def test_model_trained_on_a_file_gets_its_reference_right(command, name, reference):
    assert command("train", INPUTS / name, "--split", "100", "--config", "textbook-nb").code == 0
    scores = command("evaluate", "model.tkl", INPUTS / reference, "--json").json()["test"]
    assert (scores["rows"], scores["accuracy"]) == (len(rows_of(reference)), 1)


@pytest.mark.parametrize(("name", "message"), MAY_BE_REFUSED.items())
def test_ambiguous_file_is_refused_everywhere(command, name, message):
    with pytest.raises(DataError, match=message):
        textklas.read(INPUTS / name)
    result = command("train", INPUTS / name)
    assert result.code == 1
    assert message in result.err


@pytest.mark.parametrize("output", ["out.csv", "out.tsv", "out.xlsx", "out.jsonl", "out.parquet"])
def test_hard_cells_come_back_in_order_and_empty_ones_unlabelled(command, posts_model_file, output):
    assert command("predict", posts_model_file, INPUTS / "hard-cells.csv", "-o", output).code == 0
    frame = textklas.read(output, text_column="text", repair=False)
    assert frame[["id", "text"]].fillna("").to_numpy().tolist() == rows_of("hard-cells.csv")
    assert frame["id"][frame["predicted"].fillna("") == ""].tolist() == ["3", "6"]


def test_long_ids_stay_exact(command, posts_model_file):
    assert textklas.read(INPUTS / "rows.jsonl")["id"][1] == 1776012345678901231
    result = command("predict", posts_model_file, INPUTS / "tweet-harvest.csv", "--json")
    assert json_lines(result)[1]["id_str"] == "1776012345678901231"


def test_read_repairs_unless_told_not_to(write_csv):
    path = write_csv("data.csv", text=["teh &amp; kopi"], label=["a"])
    assert textklas.read(path)["text"].tolist() == ["teh & kopi"]
    assert textklas.read(path, repair=False)["text"].tolist() == ["teh &amp; kopi"]


def test_read_maps_labels_and_keeps_unlabelled_rows(write_csv):
    path = write_csv("data.csv", ulasan=["jelek", "entah", "bagus"], nilai=["1.0", "", "5"])
    frame = textklas.read(path, label_column="nilai", label_map="1,2=negatif;4,5=positif")
    assert frame.attrs == {"text_column": "ulasan", "label_column": "nilai"}
    assert frame["nilai"].fillna("-").tolist() == ["negatif", "-", "positif"]
