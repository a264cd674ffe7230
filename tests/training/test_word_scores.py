import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textklas import TextklasError
from textklas.training.word_scores import fit_word_scores
from textklas.wordlists import read_word_scores

SCORES = {"bagus": 4, "jelek": -3, "hati": 2, "sakit": -1, "sakit hati": -5, "tidak sabar": 1}


@pytest.fixture(scope="module")
def model():
    return fit_word_scores(SCORES | {"sabar": 3, "murah": 0.1, "cepat": 0.2, "lama": -0.3}, {})


@pytest.mark.parametrize(
    ("text", "total", "label"),
    [
        ("BAGUS tapi jelek", 1, "positif"),
        ("bagusnya bagusss", 8, "positif"),
        ("gak bagus", -4, "negatif"),
        ("tidak jelek, bagus", 7, "positif"),
        ("sakit hati", -5, "negatif"),
        ("hati sakit", 1, "positif"),
        ("tidak sakit hati", 5, "positif"),
        ("tidak merasa sakit hati", 5, "positif"),
        ("gak sabar", 1, "positif"),
        ("murah cepat lama", 0, "netral"),
        ("meja kursi", 0, "netral"),
    ],
)
def test_scores_are_summed_with_phrases_and_negation(model, text, total, label):
    assert model.predict([text])[0] == label
    assert model.explain(text).details["totals"]["score"]["positif"] == pytest.approx(
        total, abs=1e-5
    )


@given(st.lists(st.sampled_from(list(SCORES))))
def test_a_text_scores_the_sum_of_its_entries(model, entries):
    logits = model.decision_function([", ".join(entries)])
    assert logits[0, 2] == pytest.approx(sum(map(SCORES.get, entries)), abs=1e-4)


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": "word,weight\nbagus,1\nsakit hati,-1\n"},
        {"a.csv": "no;kata;skor\n1;Bagus;1,0\n2;sakit hati;−1\n"},
        {"a.txt": "bagus +1\nsakit hati -1.0\n"},
        {"a.txt": "1\tbagus\n-1\tsakit hati\n"},
        {"a.json": '{"bagus": 1, "sakit hati": -1}'},
        {"positive.tsv": "word\tweight\nbagus\t1\n", "negative.tsv": "sakit hati\t-1\n"},
        {"kata_positif.csv": "bagus,1\n", "kata_negatif.csv": "sakit hati,1\n"},
        {"pos.txt": "kata\nbagus\n", "neg.txt": "sakit hati\n"},
    ],
)
def test_lists_are_read_as_people_keep_them(files, tmp_path):
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    assert read_word_scores([tmp_path / name for name in files]) == {"bagus": 1, "sakit hati": -1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("bagus\njelek\n", "no scores"),
        ("bagus,1\njelek,x\n", "line 2"),
        ("", "no words"),
        ("kata,skor\nbagus,n/a\njelek,-1\n", "line 2"),
    ],
)
def test_a_bad_list_is_refused(content, message, tmp_path):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(TextklasError, match=message):
        read_word_scores([tmp_path / "a.csv"])


def test_a_report_on_the_lists_labels_says_what_they_are(command, posts, write_csv, tmp_path):
    write_csv("list.csv", kata=["bagus", "enak", "lama", "kecewa"], skor=[2, 2, -1, -3])
    write_csv("posts.csv", text=posts.texts, label=posts.labels)
    assert command("train", "--word-scores", "list.csv", "--json").json()["entries"] == 4
    assert command("predict", "model.tkl", "posts.csv", "-o", "out.csv").code == 0
    quick = ("--classifier", "nb", "--no-tune", "-o", "nb.tkl")
    report = ("--report", "r.html", "--lang", "en")
    trained = command("train", "out.csv", "--label-column", "predicted", *quick, *report)
    assert "only agreement" in trained.err
    assert "only agreement" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "agreement" not in command("train", "out.csv", *quick).err
    renamed = pd.read_csv("out.csv").drop(columns="label").rename(columns={"predicted": "label"})
    renamed.to_csv("renamed.csv", index=False)
    assert "only agreement" in command("evaluate", "model.tkl", "renamed.csv").err
    assert "no use" in command("train", "--word-scores", "list.csv", "--refit").err


@pytest.mark.parametrize("frame", ["sep=;\n{}", "```csv\n{}```\n"])
def test_what_excel_and_markdown_put_around_a_list_is_skipped(frame, tmp_path):
    (path := tmp_path / "kamus.csv").write_text(frame.format("kata;skor\nenak;3\nbasi;-2\n"))
    assert read_word_scores([path]) == {"enak": 3, "basi": -2}


def test_a_word_with_no_score_under_the_header_is_no_title(tmp_path):
    (path := tmp_path / "kamus.csv").write_text("kata,skor\nenak,\nbasi,-2\n")
    with pytest.raises(TextklasError, match="line 2"):
        read_word_scores([path])
