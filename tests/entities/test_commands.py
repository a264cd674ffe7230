import csv
import io
import json

import pytest

TEXT = "😡 rumah Siti dekat Medan no1"


def test_train_keeps_repeats_together_and_reports(command, conll, tmp_path):
    conll.write_text("\n".join([conll.read_text()] * 2))
    run = json.loads(command("train", conll, "--json", "--report", "r.html", "--lang", "en").out)
    assert (run["repeated_rows"], run["overlapping_rows"]) == (90, 0)
    assert sum(run["split"].values()) == 180
    assert run["test"]["micro_f1"] == 1
    assert "Scores for each type" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_test_file_is_never_trained_on(command, conll, tmp_path):
    (tmp_path / "t.conll").write_text(conll.read_text().split("\n\n")[0])
    out = command("train", conll, "--test", "t.conll", "--text", TEXT).out
    assert "89 training, 0 validation and 1 test" in out
    assert "Medan" in out


def test_evaluate_renames_types_and_shows_mistakes_as_text(command, saved, tmp_path):
    row = {"text": "rumah Siti dekat Medan <i>", "label": [[0, 10, "PERSON"], [17, 22, "PLACE"]]}
    (tmp_path / "t.jsonl").write_text(json.dumps(row))
    assert "--label-map" in command("evaluate", saved, "t.jsonl").err
    rename = "--label-map", "PERSON=PER;PLACE=LOC"
    out = command("evaluate", saved, "t.jsonl", *rename, "--json", "--report", "r.html").out
    assert {k: v["f1"] for k, v in json.loads(out)["test"]["types"].items()} == {"LOC": 1, "PER": 0}
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "rumah Siti (PER)" in page
    assert "Medan &lt;i&gt;" in page


def test_predict_keeps_every_row(command, saved, write_csv):
    path = write_csv("t.csv", id=[1, 2, 3], text=[TEXT, "", "hujan"])
    rows = list(csv.reader(io.StringIO(command("predict", saved, path).out)))
    assert rows[:2] == [["id", "text", "LOC", "PER"], ["1", TEXT, "Medan", "Siti"]]
    assert [row[2:] for row in rows[2:]] == [["", ""]] * 2
    for given in ([path], ["--text", TEXT]):
        first = json.loads(command("predict", saved, *given, "--json").out.splitlines()[0])
        assert [TEXT[e["start"] : e["end"]] for e in first["entities"]] == ["Siti", "Medan"]
    assert "Siti" not in command("predict", saved, "--text", TEXT, "--min-confidence", 1).out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("explain MODEL --text a", "finds entities"),
        ("monitor MODEL contoh-sentimen --json", "finds entities"),
        ("distill MODEL contoh-sentimen", "finds entities"),
        ("train contoh-sentimen --from MODEL", "finds entities"),
        ("label contoh-sentimen -o x.csv --from MODEL", "finds entities"),
        ("evaluate MODEL contoh-sentimen", "marks no spans"),
        ("predict MODEL --text a --probabilities", "no use for entities"),
        ("predict MODEL contoh-sentimen --least-sure 3", "no use for entities"),
        ("evaluate sentimen nama.conll", "marks entities"),
        ("compare nama.conll", "marks entities"),
        ("inspect nama.conll", "marks entities"),
        ("predict MODEL nama.conll", "marks entities"),
        ("train nama.conll --classifier nb", "no use for entities"),
        ("train nama.conll --no-tune", "no use for entities"),
        ("train nama.conll --text-column a", "no use for entities"),
        ("train nama.conll --config skripsi", "no use for entities"),
    ],
)
def test_a_command_that_does_not_suit_says_so(command, saved, conll, line, message):
    result = command(*(saved if word == "MODEL" else word for word in line.split()))
    assert result.code == 1
    assert message in result.err
