from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textklas
from textklas import TextClassifier, TextklasError

WORDS = {"ekonomi": ["saham", "pajak"], "kuliner": ["soto"], "olahraga": ["bola", "wasit"]}
TOML = 'ekonomi = ["saham", "pajak", "zzqx"]\nkuliner = ["soto", "pajak"]\nolahraga = ["bola"]\n'


def test_texts_with_none_of_the_words_get_their_class(topics, tmp_path):
    TextClassifier(keywords=WORDS).fit(topics.texts).save(tmp_path / "model.tkl")
    model, listed = textklas.load(tmp_path / "model.tkl"), {w for ws in WORDS.values() for w in ws}
    rows = [row for row, text in enumerate(topics.texts) if listed.isdisjoint(text.split())]
    assert len(rows) > 30
    assert (model.predict(topics.texts) == topics.labels)[rows].mean() > 0.95
    assert model.scorer.folded


@pytest.mark.parametrize("knowledge", [True, False])
def test_a_class_with_no_words_collects_the_rest(topics, knowledge):
    words = {"ekonomi": WORDS["ekonomi"], "lainnya": [], "olahraga": WORDS["olahraga"]}
    predicted = (
        TextClassifier(keywords=words, knowledge=knowledge).fit(topics.texts).predict(topics.texts)
    )
    assert (np.char.replace(predicted, "lainnya", "kuliner") == topics.labels).mean() > 0.9


def test_labelled_rows_are_used_and_may_add_a_class(topics):
    labels = [name.upper() if row < 12 else None for row, name in enumerate(topics.labels)]
    words = {name: WORDS[name] for name in ("ekonomi", "olahraga")}
    predicted = TextClassifier(keywords=words).fit(topics.texts, labels).predict(topics.texts)
    assert set(predicted) == {"ekonomi", "olahraga", "KULINER"}
    assert (np.char.lower(predicted) == topics.labels).mean() > 0.95


def test_enough_real_labels_overrule_a_misleading_keyword(topics):
    words = {"ekonomi": ["saham", "soto", "bakso"], "kuliner": ["kopi"], "olahraga": ["bola"]}
    labels = [*topics.labels[:60], *[None] * 90]
    alone, helped = (TextClassifier(keywords=words).fit(topics.texts, y) for y in (None, labels))
    assert helped.score(*topics) > max(alone.score(*topics), 0.9)


@settings(max_examples=3)
@given(order=st.permutations(range(60)))
def test_row_order_and_repeats_change_nothing(topics, order):
    texts = np.array(topics.texts)
    first, second = (
        TextClassifier(keywords=WORDS).fit(texts[rows]).predict_proba(texts)
        for rows in (np.arange(60), [*order, *order[:9]])
    )
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("texts", [["halo"], ["bola", "", "soto 😡"], ["zzq wwx"] * 9])
def test_the_words_alone_make_a_model(texts):
    assert TextClassifier(keywords=WORDS).fit(texts).predict(["sotonya", "pajak"]).tolist() == [
        "kuliner",
        "ekonomi",
    ]


@pytest.mark.parametrize(
    ("keywords", "texts", "message"),
    [
        ({"a": ["bola"]}, ["bola"], "from 2 to 1,000 classes"),
        (["bola", "soto"], ["bola"], "from 2 to 1,000 classes"),
        ({"a": ["bola"], "A ": ["soto"]}, ["bola"], "the same name"),
        ({"a": ["bola"], "b": [], "c": []}, ["bola"], "'b' and 'c' both have no keywords"),
        (WORDS, ["", "@akun"], "No text has a word"),
        (None, ["bola"], "list of labels"),
    ],
)
def test_mistakes_are_named(keywords, texts, message):
    with pytest.raises(TextklasError, match=message):
        TextClassifier(keywords=keywords).fit(texts)


def test_the_command_says_what_it_made_of_each_class_and_claims_no_score(
    command, write_csv, topics
):
    Path("kata.toml").write_text(TOML)
    path = write_csv("a.csv", text=topics.texts, score=[1, 5] * 75)
    result = command("train", path, "--keywords", "kata.toml")
    assert "are not used" in result.err
    for expected in (
        "olahraga: 50 texts (33%)",
        "'zzqx' matches nothing",
        "'pajak' pulls two ways",
        "no score",
    ):
        assert expected in result.out
    assert "F1" not in result.out
    found = command("train", path, "--keywords", "kata.toml", "--json").json()
    assert "test" not in found
    assert "gawang" in found["review"][2]["words"]
    assert set(found["review"][2]["typical"]) < set(topics.texts[2::3])
    assert not any(text.encode() in Path("model.tkl").read_bytes() for text in topics.texts)


def test_real_labels_are_scored_on_and_kept_apart(command, write_csv, topics):
    Path("kata.toml").write_text(TOML)
    path = write_csv("a.csv", text=topics.texts * 2, label=topics.labels[:90] + [""] * 210)
    found = command("train", path, "--keywords", "kata.toml", "--json").json()
    assert (found["test"]["rows"], found["labelled_rows"], found["fitted_rows"]) == (
        30,
        60,
        120 + 6,
    )
    assert found["test"]["accuracy"] > 0.9


@pytest.mark.parametrize(
    "options", ["--folds 3", "--split 80/20", "--from sentimen", "--tune", "--report a.html"]
)
def test_an_option_that_needs_labels_is_refused(command, write_csv, topics, options):
    Path("kata.toml").write_text(TOML)
    result = command(
        "train", write_csv("a.csv", text=topics.texts), "--keywords", "kata.toml", *options.split()
    )
    assert (result.code, "keywords" in result.err, Path("model.tkl").exists()) == (1, True, False)
