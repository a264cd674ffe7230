import csv

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from textklas.labelling.agreement import kappa

# The usual worked example of Fleiss' kappa: 14 people put 10 subjects into 5 categories.
COUNTS = [
    [0, 0, 0, 0, 14],
    [0, 2, 6, 4, 2],
    [0, 0, 3, 5, 6],
    [0, 3, 9, 2, 0],
    [2, 2, 8, 1, 1],
    [7, 7, 0, 0, 0],
    [3, 2, 6, 3, 0],
    [2, 5, 3, 2, 2],
    [6, 5, 2, 1, 0],
    [0, 2, 2, 3, 7],
]


@given(st.lists(st.tuples(*[st.sampled_from("abcd")] * 2), min_size=1))
def test_cohens_kappa_is_scikit_learns(pairs):
    assume(len({label for pair in pairs for label in pair}) > 1)
    assert kappa(pairs) == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))


def test_fleiss_kappa_of_the_worked_example():
    ratings = [[kind for kind, count in enumerate(row) for _ in range(count)] for row in COUNTS]
    assert kappa(ratings) == pytest.approx(0.210, abs=5e-4)


def test_people_who_labelled_apart_are_merged_for_training(sit, command, tmp_path):
    people = [sit(sample=40, output=f"{name}.csv") for name in "abc"]
    people[0].answer(40)
    people[1].answer(38)
    asked = people[2].answer(9, ["ekonomi"]) + people[2].answer(31)
    disputed = [each["text"] for each in asked[:9] if people[0].truth[each["text"]] != "ekonomi"]
    result = command("agree", "a.csv", "b.csv", "c.csv", "-o", "all.csv", "--json").json()
    assert (result["method"], result["texts"], result["not_shared"]) == ("Fleiss", 38, 2)
    assert [row["text"] for row in result["disputed"]] == disputed != []
    with (tmp_path / "all.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(r["text"], r["by_c"]) for r in rows if not r["label"]] == [
        (t, "ekonomi") for t in disputed
    ]
    assert command("train", "all.csv", "--json").json()["skipped"]["no_label"] == len(disputed)
    assert "exists" in command("agree", "a.csv", "b.csv", "-o", "all.csv").err


def test_spreadsheets_are_matched_by_words_and_labels_by_any_spelling(write_csv, command):
    write_csv("a.csv", text=["enak", "mahal", "murah", "basi"], label=["pos", "neg", "pos", "neg"])
    write_csv(
        "b.csv", ulasan=["Basi", "murah ", "mahal", "enak"], kelas=["Neg", "Neg", "Neg", "POS"]
    )
    lines = command("agree", "a.csv", "b.csv").out.splitlines()
    assert lines[0] == "Kappa (Cohen): 0.500"
    assert lines[-1].split() == ["pos", "neg", "murah"]


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        (["lain sekali", "beda jauh"], ["x", "y"], "No text has a label in every file"),
        (["enak sekali", "Enak sekali!"], ["x", "y"], "different labels to repeats"),
        (["enak sekali", "mahal amat"], ["x", "x"], "undefined"),
    ],
)
def test_what_cannot_be_measured_is_said(write_csv, command, texts, labels, message):
    write_csv("a.csv", text=["enak sekali", "mahal amat"], label=["x", "x"])
    write_csv("b.csv", text=texts, label=labels)
    result = command("agree", "a.csv", "b.csv")
    assert message in result.out + result.err
    assert "two or more" in command("agree", "a.csv", "./a.csv").err
