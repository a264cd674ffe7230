import csv
import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textklas
from textklas.errors import ConfigError

THINGS = {
    "kamar": ["kamar"],
    "wifi": ["wifi"],
    "AC": ["ac"],
    "Kopi Senja": ["kopi senja", "kopisenja"],
    "Arunika": [],
}
GOOD, BAD = "positif", "negatif"


@pytest.fixture(scope="module")
def sentimen():
    return textklas.load("sentimen")


def labels(model, text, things=THINGS):
    found = model.about([text], things)
    return dict(zip(found["about"], found["predicted"], strict=True))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Kamarnya bersih tapi wifinya lemot", {"kamar": GOOD, "wifi": BAD}),
        ("Wifi lemot, AC juga", {"wifi": BAD, "AC": BAD}),
        ("Kopi Senja lebih enak daripada Arunika", {"Kopi Senja": GOOD, "Arunika": BAD}),
        ("Kapok pakai Arunika, mending Kopi Senja", {"Kopi Senja": GOOD, "Arunika": BAD}),
        ("Acara dimulai besok", {}),
        ("AC, wifi, dan kamar mengecewakan", {"kamar": BAD, "wifi": BAD, "AC": BAD}),
        ("kamar bersih wifi lemot", {"kamar": GOOD, "wifi": BAD}),
        ("kamar bersih\nlemot sekali wifinya", {"kamar": GOOD, "wifi": BAD}),
        ("Arunika kalah enak dari #KopiSenja", {"Kopi Senja": GOOD, "Arunika": BAD}),
        ("Dibanding Arunika, Kopi Senja lebih mahal", {"Kopi Senja": BAD, "Arunika": GOOD}),
        ("Pindah dari Arunika ke Kopi Senja", {"Kopi Senja": GOOD, "Arunika": BAD}),
        ("Kemarin coba Arunika. Enak banget!", {"Arunika": GOOD}),
        ("@arunika @si_paling_mantap jelek", {"Arunika": BAD}),
        ("Arunika membuka cabang di Bandung pada hari Senin", {"Arunika": "netral"}),
    ],
)
def test_each_thing_gets_its_own_label(sentimen, text, wanted):
    assert labels(sentimen, text) == wanted


def test_the_table_has_a_row_for_each_thing_that_a_text_names(sentimen):
    texts = pd.Series([None, "wifi tidak bagus, kamar bersih, wifi lemot", "halo"], [7, 8, 9])
    found = sentimen.about(texts, THINGS)
    assert list(found) == ["row", "about", "predicted", "confidence", "evidence"]
    assert found[["row", "about"]].to_numpy().tolist() == [[1, "kamar"], [1, "wifi"]]
    assert found["evidence"].tolist() == ["bersih", "tidak bagus lemot"]
    assert found["confidence"].between(1 / 3, 1).all()
    assert list(sentimen.about([], THINGS)) == list(found)


@pytest.mark.parametrize("name", ["Kopi Mantap", "Tanpa Kecewa Tapi Busuk", "Jokowi", "Yang"])
def test_a_things_own_name_never_sways_it(sentimen, name):
    texts = ["{} buka besok", "{} enak", "tidak suka {}, mahal"]
    plain, named = (
        sentimen.about([text.format(each) for text in texts], {"x": [each]})
        for each in ("Arunika", name)
    )
    assert len(plain) == 3
    pd.testing.assert_frame_equal(named, plain)


WORDS = "wifi ac kamar enak jelek gapapa tidak kalah dari ke mending daripada tapi juga , . @a _"


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.lists(st.sampled_from(WORDS.split())).map(" ".join), min_size=1, max_size=4))
def test_other_texts_and_earlier_calls_change_nothing(sentimen, texts):
    before = sentimen.predict_proba(texts)
    alone = [sentimen.about([text], THINGS).assign(row=at) for at, text in enumerate(texts)]
    wanted = [row for part in alone for row in part.to_numpy().tolist()]
    assert sentimen.about(texts, THINGS).to_numpy().tolist() == wanted
    assert (sentimen.predict_proba(texts) == before).all()


def test_a_judge_may_be_used_again_while_the_lexicon_grows():
    model = textklas.load("sentimen")
    judge, many = model.judge(THINGS), " ".join(f"k{at}" for at in range(140_000))
    for texts in (["wifi dan AC lemot"], [many, "kamarnyalah oke, wifi lemot"], ["AC-wifi jelek"]):
        again, fresh = judge.verdicts(texts, 1), model.judge(THINGS).verdicts(texts)
        assert len(again.things) == 2
        assert [each.tolist() for each in again[:4]] == [each.tolist() for each in fresh[:4]]


def test_rows_are_counted_across_shards_and_a_long_text_is_read_whole(sentimen):
    texts = ["halo semua apa kabar " * 5] * 5_000 + ["wifi lemot, " * 20_000 + "kamar bersih"]
    found = sentimen.about(texts, THINGS)
    assert found[["row", "predicted"]].to_numpy().tolist() == [[5_000, GOOD], [5_000, BAD]]


@pytest.mark.parametrize("classifier", ["linear", "nb"])
def test_any_model_that_folds_will_do(classifier):
    texts = ["bagus mantap", "puas bersih", "jelek kotor", "buruk kecewa"]
    model = textklas.TextClassifier(classifier).fit(texts, [5, 5, 1, 1])
    assert labels(model, "kamar bersih, AC kotor") == {"kamar": 5, "AC": 1}


@pytest.mark.parametrize(
    ("classifier", "y", "things", "message"),
    [
        ("knn", ["a", "b"], THINGS, "sum over words"),
        ("linear", [["a"], ["a", "b"]], THINGS, "one label a text"),
        ("linear", ["a", "b"], {}, "Give the things"),
        ("linear", ["a", "b"], {"x": ["#"]}, "no word"),
    ],
)
def test_what_cannot_work_is_refused(classifier, y, things, message):
    model = textklas.TextClassifier(classifier).fit(["satu", "dua"], y)
    with pytest.raises(ConfigError, match=message):
        model.about(["satu"], things)


def test_predict_adds_a_column_for_each_thing(command, write_csv):
    write_csv("posts.csv", text=["Kamarnya bersih tapi wifinya lemot", "halo", ""], id=[1, 2, 3])
    Path("things.toml").write_text('kamar = ["kamar"]\nWi Fi = ["wifi"]')
    about = ("predict", "sentimen", "--about", "things.toml")
    command(*about, "posts.csv", "-o", "out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["kamar"], row["Wi Fi"]) for row in rows] == [(GOOD, BAD), ("", ""), ("", "")]
    assert rows[0]["Wi Fi_evidence"] == "lemot"
    assert "Wi Fi  negatif" in command(*about, "--text", "wifi lemot").out
    unsure = command(*about, "--text", "wifi", "--json", "--min-confidence", "0.99")
    assert json.loads(unsure.out)["Wi Fi"] is None
    Path("things.toml").write_text("")
    assert "things.toml, line 1" in command(*about, "posts.csv").err
