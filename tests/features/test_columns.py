"""Numbers and categories as features, from a file to an explanation."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textklas
from textklas import TextClassifier, TextklasError
from textklas.classifiers import TRAINED_ON_FEATURES
from textklas.data.cells import Coding, as_rows, decimal_mark, table_settings
from textklas.data.examples import Examples
from textklas.training.fitting import open_workbench


@pytest.fixture(scope="module")
def table(topics):
    rng = np.random.default_rng(0)
    months, plan = rng.integers(1, 60, 150), rng.choice(["bulanan", "tahunan"], 150)
    return pd.DataFrame(
        {
            "kode": [f"K{at * 7}-x" for at in range(150)],
            "no": range(1, 151),
            "ulasan": topics.texts,
            "bulan": months,
            "paket": plan,
            "tagihan": [" " if at % 25 == 0 else f"{rng.uniform(9, 99):.2f}" for at in range(150)],
            "pindah": np.where((months < 40) & (plan == "bulanan"), "ya", "tidak"),
        }
    )


def read(*cells):
    column = np.array(cells, object)
    return Coding.learn("x", column, decimal_mark(column)).values(column).tolist()


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "2", "1.250,25"], [1.5, 2, 1250.25]),
        (["1.5", "1,250.25", "-3e2"], [1.5, 1250.25, -300]),
        (["1 250,5", "２"], [1250.5, 2]),
        (["15.000", "500"], [15_000, 500]),
        (["Rp15.000", "Rp 2.500"], [15_000, 2_500]),
        (["0.125", "1.375", "2"], [0.125, 1.375, 2]),
        (["Ya", "ya ", "tidak"], [1, 1, 0]),
        (["0", "1", "3+"], [0, 1, 2]),
    ],
)
def test_cells_are_read_as_people_write_them(cells, numbers):
    assert read(*cells) == numbers


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=9))
def test_either_decimal_mark_gives_the_same_numbers(numbers):
    written = [f"{number:,.2f}" for number in numbers]
    swapped = [cell.translate(str.maketrans(".,", ",.")) for cell in written]
    assert read(*written) == read(*swapped) == [round(number, 2) for number in numbers]


def test_a_word_among_numbers_is_named():
    with pytest.raises(TextklasError, match="one cell is 'dua'"):
        read(*map(str, range(50)), "dua")


def test_scales_and_fills_come_from_the_training_rows():
    cells = {"n": [1, 3, None, 1000, None], "c": ["a", "a", "b", "new", None]}
    examples = Examples.of(as_rows(cells, ["n", "c"], ()), list("xyxyx"))
    chosen = {"columns": ["n", "c"], "word_ngrams": 0, "char_ngrams": [], "knowledge": False}
    bench = open_workbench(examples, chosen, 0)
    inputs = bench.fit(bench.config, np.arange(3)).matrices(np.arange(5))["columns"].toarray()
    assert inputs.tolist() == [[-1, 1, 0], [1, 1, 0], [0, 0, 1], [998, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize("text", [[], ["ulasan"]])
@pytest.mark.parametrize("name", TRAINED_ON_FEATURES)
def test_every_classifier_learns_saves_and_explains_columns(name, text, table, tmp_path):
    columns, labels = ["bulan", "paket", "tagihan"], table["pindah"]
    rows = table[[*text, *columns]]
    model = TextClassifier(name, columns=columns, trees=20, tune=not text)
    model.fit(rows[:110], labels[:110], np.arange(110) % 2 + 1)
    assert model.score(rows[110:], labels[110:]) >= (0.7 if text else 0.8)
    model.save(tmp_path / "m.tkl")
    loaded = textklas.load(tmp_path / "m.tkl")
    np.testing.assert_array_equal(loaded.predict_proba(table), model.predict_proba(rows))
    assert loaded.tag(table[5:9])["predicted"].to_dict() == dict(
        zip(range(5, 9), loaded.predict(table[5:9]), strict=True)
    )
    assert len(loaded.predict(table[:0])) == 0
    explanation = loaded.explain(table.iloc[0])
    assert explanation.predicted == loaded.predict(table[:1])[0]
    assert list(json.loads(json.dumps(explanation.to_dict()))["columns"]) == columns
    assert "paket" in str(explanation)
    with pytest.raises(TextklasError, match="reads a table with the columns"):
        loaded.predict(["hanya teks"])


def test_the_commands_take_a_table(command, table, tmp_path):
    table.to_csv(tmp_path / "t.csv", index=False)
    trained = command("train", "t.csv", "--all-columns", "--classifier", "c45", "--json")
    assert "Left out as identifiers or free text: 'kode', 'no', 'ulasan'" in trained.err
    assert trained.json()["split"] == {"train": 90, "valid": 30, "test": 30}
    assert trained.json()["giveaways"] == []
    assert command("evaluate", "model.tkl", "t.csv", "--json").json()["test"]["accuracy"] > 0.95
    table.drop(columns="pindah").iloc[:, ::-1].to_csv(tmp_path / "new.csv", sep=";", index=False)
    assert command("predict", "model.tkl", "new.csv", "-o", "out.csv").code == 0
    assert (pd.read_csv(tmp_path / "out.csv")["predicted"] == table["pindah"]).mean() > 0.95
    why = command("explain", "model.tkl", "--cell", "bulan=3", "--cell", "paket=bulanan", "--json")
    assert why.json()["predicted"] == "ya"
    assert "paket = bulanan" in [step.get("condition") for step in why.json()["path"]]
    table[["bulan", "tagihan"]].to_csv(tmp_path / "few.csv")
    assert "has no column 'paket'" in command("predict", "model.tkl", "few.csv").err
    compared = command("compare", "t.csv", "--all-columns", "--classifier", "nb,id3", "--json")
    assert compared.json()["results"][0]["classifier"] == "id3"


def test_a_column_goes_beside_the_text_and_is_named_if_it_gives_the_label_away(
    command, table, topics, tmp_path
):
    stars = [len(label) + (label == "kuliner") * 9 for label in topics.labels]
    table.assign(label=topics.labels, bintang=stars).to_csv(tmp_path / "t.csv", index=False)
    trained = command("train", "t.csv", "--column", "bintang", "--column", "Paket", "--json")
    assert "text from 'ulasan', the columns 'bintang', 'paket'" in trained.err
    assert "'bintang' gives the label away" in trained.err
    assert trained.json()["giveaways"] == ["bintang"]
    assert "identifier" in command("train", "t.csv", "--column", "kode").err


def test_the_order_of_the_rows_changes_nothing(table):
    columns = ["paket", "bulan"]
    first, second = (
        TextClassifier("knn", columns=columns)
        .fit(rows[columns], rows["pindah"])
        .predict_proba(table)
        for rows in (table, table[::-1])
    )
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize(
    ("columns", "groups"), [(["bulan", "tagihan", "paket"], 150), (["paket"], 300)]
)
def test_copied_rows_stay_together_but_rows_equal_by_chance_do_not(table, columns, groups):
    twice = pd.concat([table.assign(tagihan=range(150))] * 2)
    examples = Examples.of(as_rows(twice, columns, ()), twice["pindah"])
    assert len(set(open_workbench(examples, table_settings(columns, False), 0).groups)) == groups
