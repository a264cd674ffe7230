import sys

import pytest

import textklas


@pytest.mark.parametrize(
    ("arguments", "option"),
    [
        ("preprocess topics.csv --label-column label", "--label-column"),
        ("preprocess topics.csv --label-map a=b", "--label-map"),
        ("preprocess topics.csv --json -o a.csv", "--json"),
        ("preprocess topics.csv --output-separator ; -o a.xlsx", "--output-separator"),
        ("preprocess topics.csv --sheet 1", "--sheet"),
        ("preprocess topics.xlsx --separator ;", "--separator"),
        ("train topics.xlsx topics.xlsx --encoding utf-8", "--encoding"),
        ("inspect topics.jsonl --no-header", "--no-header"),
        ("inspect topics.csv --seed 3", "--seed"),
        ("predict topics.tkl --text a --text-column b", "--text-column"),
        ("predict topics.tkl --text a --output-separator ;", "--output-separator"),
        ("predict topics.tkl topics.csv --least-sure 2 --probabilities", "--probabilities"),
        ("train topics.csv --lang en", "--lang"),
        ("train topics.csv --encoder x", "--encoder"),
        ("evaluate topics.tkl topics.csv --report a.html --figure-format svg", "--figure-format"),
        ("compare topics.csv --lang id", "--lang"),
        ("distill topics.tkl topics.csv --label-column label", "--label-column"),
    ],
)
def test_option_without_effect_is_refused(command, tmp_path, arguments, option):
    rows = textklas.read(tmp_path / "topics.csv")
    rows.to_excel(tmp_path / "topics.xlsx", index=False)
    rows.to_json(tmp_path / "topics.jsonl", orient="records", lines=True)
    code, _, message = command(*arguments.split())
    assert code == 1
    assert f"Error: {option} " in message


def test_separator_of_the_output(command):
    result = command("predict", "topics.tkl", "topics.csv", "--output-separator", ";")
    assert result.out.startswith('"text";"label";"predicted"')


@pytest.mark.parametrize("start", ["inspect - --suspects", "predict topics.tkl -", "preprocess -"])
def test_standard_input_is_not_replaced(command, monkeypatch, tmp_path, start):
    before = (path := tmp_path / "topics.csv").read_bytes()
    with path.open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert "also the input" in command(*start.split(), "-o", path).err
    assert path.read_bytes() == before


def test_rows_are_not_added_to_the_input(command, monkeypatch, tmp_path):
    with (tmp_path / "topics.csv").open("a") as stdout, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stdout)
        assert "also the output" in command("preprocess", "topics.csv").err
