import pytest

import textklas
from textklas import TextClassifier


@pytest.mark.parametrize(
    "arguments",
    [
        "predict sentimen contoh-sentimen --least-sure 5 -o mine.csv",
        "train contoh-berita -o mine.csv",
        "train contoh-berita --report mine.csv",
        "monitor sentimen contoh-sentimen -o mine.csv",
    ],
)
def test_a_file_of_the_users_own_is_not_replaced(command, tmp_path, arguments):
    (tmp_path / "mine.csv").write_text("text,label\nbagus,positif\n")
    code, _, message = command(*arguments.split())
    assert code == 1
    assert "mine.csv" in message
    assert (tmp_path / "mine.csv").read_text() == "text,label\nbagus,positif\n"


@pytest.mark.parametrize(
    "arguments",
    [
        "inspect *.xlsx --suspects -o mine.xlsx",
        "train *.xlsx --workbook mine.xlsx",
        "predict sentimen *.xlsx -o mine.xlsx",
    ],
)
def test_an_input_given_as_a_pattern_is_not_replaced(command, tmp_path, arguments):
    textklas.read("contoh-berita").to_excel(tmp_path / "mine.xlsx", index=False)
    before = (tmp_path / "mine.xlsx").read_bytes()
    code, _, message = command(*arguments.split())
    assert code == 1
    assert "also the input" in message
    assert (tmp_path / "mine.xlsx").read_bytes() == before


def test_one_stray_cell_does_not_make_the_task_multilabel(command, tmp_path):
    rows = textklas.read("contoh-sentimen")
    rows.loc[6, "label"] = "positif, negatif"
    rows.to_csv(tmp_path / "one.csv", index=False)
    code, _, message = command("train", "one.csv")
    assert code == 1
    assert "row 7" in message


def test_a_later_file_may_have_other_columns_and_mapped_labels(command, tmp_path):
    rows = textklas.read("contoh-sentimen")[["text", "label"]]
    stars = rows[:600].assign(label=rows["label"].map({"negatif": 1, "netral": 3, "positif": 5}))
    stars.set_axis(["content", "score"], axis=1).to_csv(tmp_path / "a.csv", index=False)
    rows[600:].to_csv(tmp_path / "b.csv", index=False)
    options = ["--text-column", "content", "--label-column", "score", "--split", "100"]
    options += ["--label-map", "1=negatif;3=netral;5=positif", "-o", tmp_path / "m.tkl"]
    command("train", tmp_path / "a.csv", tmp_path / "b.csv", *options)
    assert textklas.load(tmp_path / "m.tkl").info["class_sizes"] == [220, 220, 220]


def test_the_library_merges_spellings_of_one_label():
    texts = ["bagus", "mantap", "keren", "jelek", "buruk"]
    fitted = TextClassifier().fit(texts, ["baik", "baik", " BAIK", "Buruk", "Buruk"])
    assert fitted.classes_.tolist() == ["Buruk", "baik"]
    assert fitted.score(texts, ["Baik"] * 3 + ["buruk"] * 2) == 1
