"""Kinds of file that are easy to misread. faults/expected.tsv describes each."""

import csv
import json
from collections import Counter
from pathlib import Path

import pytest

import textklas
from textklas.errors import DataError
from textklas.tables import choose_columns, open_table, read_labelled

FAULTS = Path(__file__).parent / "faults"
with (FAULTS / "expected.tsv").open(encoding="utf-8", newline="") as file:
    ROWS = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
REFUSED = {"second-sheet.xlsx": r"'Sheet2' \(3 rows\)", "weka.arff": "ARFF.*save it as CSV"}
TABLES = [row for row in ROWS if row["rows"] and row["file"] not in REFUSED]
SLANG = [row["file"] for row in ROWS if not row["rows"]]
FIRST = "Nasi gorengnya enak dan porsinya besar"


def opened(name):
    table = open_table(FAULTS / name)
    return table, choose_columns(table, labels="optional")


def texts(name):
    table, columns = opened(name)
    return columns.texts(table.read()).to_pylist()


def each(count):
    return dict.fromkeys(["positif", "negatif", "netral"], count)


def json_lines(result):
    assert result.code == 0, result.err
    return list(map(json.loads, result.out.splitlines()))


@pytest.mark.parametrize("row", TABLES, ids=lambda row: row["file"])
def test_rows_and_columns(row):
    table, columns = opened(row["file"])
    assert table.read().num_rows == int(row["rows"])
    assert columns.label == [name for name in [row["label_column"]] if name != "-"]
    assert columns.text == [row["text_column"]] or not row["text_column"]


@pytest.mark.parametrize(("name", "message"), REFUSED.items())
def test_refusal_names_the_cause(name, message):
    with pytest.raises(DataError, match=message):
        opened(name)


@pytest.mark.parametrize(
    ("name", "row", "text"),
    [
        ("token-lists.csv", 1, "tidak bagus"),
        ("inner-quotes.csv", 2, '"Bersih" katanya, padahal kamarnya bau'),
        ("inner-quotes.csv", 4, 'Petugasnya bilang "selamat datang" dengan ramah'),
        ("unquoted-commas-last.csv", 1, "Nasi gorengnya enak, murah, dan porsinya besar"),
        ("unquoted-commas-middle.csv", 1, "Nasi gorengnya enak, murah, dan porsinya besar"),
        ("stray-quote.csv", 2, '"Kamarnya tidak bersih dan airnya mati'),
        ("label-prefix-headerless.csv", 1, "Tim voli kota menang tiga set langsung"),
        ("tiktok-replies.json", 2, "Kamarnya tidak bersih dan airnya mati"),
        ("youtube-api.json", 1, FIRST),
        ("twitter-extended.jsonl", 1, FIRST),
        ("strings-wrapped.json", 1, FIRST),
        ("strings.jsonl", 1, FIRST),
        ("mixed-keys.json", 1, FIRST),
        ("mixed-keys.json", 4, "Petugasnya ramah sekali saya jadi betah"),
        ("whatsapp-android.txt", 2, "Nasinya enak sekali\nlauknya juga banyak\nterima kasih ya"),
        ("whatsapp-ios.txt", 2, "Nasinya enak sekali\nlauknya juga banyak\nterima kasih ya"),
        ("whatsapp-ios.txt", 4, "Catatan: besok diantar pukul 11.30"),
        ("first-row-eaten.csv", 1, "Kapan tokonya buka lagi?"),
    ],
)
def test_text_of_a_row(name, row, text):
    assert texts(name)[row - 1] == text


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("unquoted-commas-last.csv", each(3)),
        ("unquoted-commas-middle.csv", each(3)),
        ("label-prefix.csv", {"__label__olahraga": 3, "__label__ekonomi": 3}),
        ("label-prefix-headerless.csv", {"__label__olahraga": 3, "__label__ekonomi": 3}),
        ("wrapped-data-meta.json", each(2)),
        ("wrapped-deep.json", each(2)),
        ("wrapped-with-errors.json", each(2)),
        ("repeated-header.csv", each(4)),
        ("two-row-header.csv", each(3)),
        ("one-table.zip", each(3)),
        ("orange.tab", each(3)),
        ("decimal-codes.csv", {"1.1": 4, "1.10": 4, "1.2": 4}),
        ("missing-marks.csv", each(3)),
    ],
)
def test_labels(name, counts):
    assert Counter(read_labelled(*opened(name)).labels) == counts


def test_cut_tweets_are_whole():
    found = texts("twitter-extended.jsonl")
    assert found[1].endswith("sangat kecewa")
    assert found[3].endswith("kami puas")


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("stray-quote.csv", "123456789"),
        ("mixed-id-types.json", "1234b56"),
        ("joined-arrays.json", "123456"),
    ],
)
def test_ids_are_in_order(name, ids):
    assert "".join(textklas.read(FAULTS / name)["id"]) == ids


def test_one_float_changes_no_other_id(command):
    rows = json_lines(command("preprocess", FAULTS / "one-float-id.jsonl", "--json"))
    assert [row["id"] for row in rows[:3]] == [1760000000000000001, 1760000000000000002, 1.76e18]
    assert "1760000000000000001" in command("preprocess", FAULTS / "one-float-id.jsonl").out


def test_token_lists_are_tagged_as_their_words(command):
    rows = json_lines(command("predict", "sentimen", FAULTS / "token-lists.csv", "--json"))
    assert [row["predicted"] for row in rows[::2]] == ["negatif"] * 3


@pytest.mark.parametrize("name", ["blank-rows.csv", "blank-rows.xlsx"])
def test_blank_rows_keep_their_place(command, name):
    rows = json_lines(command("predict", "sentimen", FAULTS / name, "--json"))
    assert [at for at, row in enumerate(rows, 1) if row["predicted"] is None] == [3, 5]


@pytest.mark.parametrize("name", ["whatsapp-android.txt", "whatsapp-ios.txt"])
def test_monitor_finds_the_dates_and_authors_of_a_chat(command, name):
    survey = command("monitor", "sentimen", FAULTS / name, "--json", "--until", "2024-03-12").json()
    assert survey["posts"] == 3
    frame = textklas.read(FAULTS / name)
    assert "".join(author[-1] for author in frame["author"]) == "abcabd"
    assert "akun_c" in json.dumps(survey)


def test_an_index_column_is_not_tagged(command):
    assert command("train", FAULTS / "headerless-train.csv", "--split", "100").code == 0
    assert "text from 'teks'" in command("predict", "model.tkl", FAULTS / "pandas-index.csv").err


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (["two-files-1.csv", "two-files-2.csv"], ["'sentimen'", "'rating'"]),
        (["slip-main.csv", "slip-added.csv"], ["slip-added.csv, row 4"]),
        (["unlabelled-likes.csv"], ["--label-column"]),
    ],
)
def test_training_stops_at_labels_that_do_not_belong(command, files, words):
    code, _, message = command("train", *(FAULTS / name for name in files))
    assert code == 1
    assert all(word in message for word in words)


@pytest.mark.parametrize("name", SLANG)
def test_slang_file(name):
    preprocessor = textklas.Preprocessor({"add_slang": FAULTS / name})
    assert list(preprocessor.transform(texts("slang-texts.csv"))) == [
        "kopi mantap sekali",
        "hadiah sangat kecewa",
        "sinyal lambat",
        "kurir ramah",
        "ini bahasa slang",
    ]


def test_a_slip_is_seen_in_a_file_that_has_nothing_else(command, saved):
    added = saved('teks,label\nenak tapi mahal,"positif,negatif"\n')
    assert "data.csv, row 1" in command("train", FAULTS / "slip-main.csv", added).err
