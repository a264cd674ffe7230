import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textklas
from textklas.errors import DataError
from textklas.explain import omission
from textklas.explain.case import Case
from textklas.explain.explanation import Explanation, ReasonTable
from textklas.features.base import Block
from textklas.text.steps import Tokeniser

TEXT = "RT @akun: Aplikasinya gak bagus, tapi CS ramah ramah 👍 https://t.co/x"
PIECES = [
    *[
        "RT",
        "rt",
        "@akun",
        "@a.b:",
        "#Banjir",
        "#",
        "tidak",
        "gak",
        "bagus",
        "gpp",
        "anak2",
        "Jl.",
        ".",
        ",",
        "!!",
        "👍",
        "👨\u200d👩\u200d👧",
        "𝐛𝐚𝐠𝐮𝐬",
        "＠",
    ],
    *["https://t.co/x", "&amp;", "&nbsp;", "<br>", '<a href="x">', "\\n", "ðŸ˜¡", "b'", "'"],
    *[" "] * 12,
    *"\n\t\x00\x1e\x1f\xa0\u200b\u2800\ud83d",
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=30)
FEATURES = [
    {},
    {"classifier": "svm", "word_ngrams": 3, "norm": "l2", "sublinear_tf": True, "stopwords": True},
    {"classifier": "logreg", "features": "onehot", "sentences": True, "hashtags": "keep"},
    {"word_ngrams": 0, "features": "counts", "patterns": (("bagus", "sangat baik"), r"\d+")},
    {"multilabel": True, "repair": False, "remove_handles": False, "min_df": 2},
]


@pytest.mark.parametrize("config", FEATURES)
@settings(derandomize=True, deadline=None, max_examples=40)
@given(text=texts)
def test_shares_and_bias_add_up_to_the_models_own_score(fit, config, text):
    model = fit(**config)
    explanation = model.explain(text)
    assert [word.text for word in explanation.words] == explanation.text.split()
    assert all(explanation.text[word.start : word.end] == word.text for word in explanation.words)
    tokens = [token for word in explanation.words for token in word.tokens]
    assert " ".join(tokens) == Tokeniser(model.chain).transform([text])[0]
    if tokens:
        bias = explanation.details["totals"]["bias"]
        sums = [bias[name] + sum(w.shares[name] for w in explanation.words) for name in bias]
        assert sums == pytest.approx(model.scorer.scores([text])[0], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("RT @akun: gak  bagus\nhttps://t.co/x", ["", "", "tidak", "NEG_bagus", ""]),
        ("ya a#RT @akun rt murah", ["ya", "a", "", "rt", "murah"]),
        ("kata RT @akun murah", ["kata", "", "", "murah"]),
        ("murah<br>cepat &amp; aman", ["murah cepat", "&", "aman"]),
        ('ini <a href="x">murah</a> ya', ["ini", "", "murah", "ya"]),
        ("<br> <br> murah\\ncepat", ["", "", "murah cepat"]),
    ],
)
def test_tokens_stay_with_the_word_they_came_from(fit, text, tokens):
    assert [" ".join(word.tokens) for word in fit().explain(text).words] == tokens


def test_a_bigram_is_shared_by_its_two_words(fit):
    model = fit(features="counts", char_ngrams=(), concepts=False, knowledge=False)
    pair = [word.share for word in model.explain("terima kasih").words]
    label = model.explain("terima kasih").label
    alone = [model.explain(word).words[0].shares[label] for word in ("terima", "kasih")]
    assert pair[0] - alone[0] == pytest.approx(pair[1] - alone[1])
    assert pair[0] != pytest.approx(alone[0])


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("classifier", ["linear", "svm", "logreg", "nb", "knn", "tree"])
def test_every_classifier_agrees_with_tag(fit, classifier, multilabel):
    model = fit(classifier=classifier, multilabel=multilabel)
    for text in (TEXT, "kapan buka?", "zzxq"):
        explanation, tagged = model.explain(text), model.tag([text]).iloc[0]
        data = json.loads(json.dumps(explanation.to_dict(), allow_nan=False))
        assert (data["predicted"], data["confidence"]) == tuple(tagged)
        assert explanation.headline() in str(explanation)
        assert "<span" in explanation._repr_html_()
    for text in ("", " \n", "@akun https://t.co/x"):
        explanation = model.explain(text)
        assert (explanation.predicted, explanation.confidence) == (None, None)
        assert "No tokens" in str(explanation)
        assert "No tokens" in explanation._repr_html_()


def test_embeddings_are_one_separate_share(monkeypatch):
    class Embeddings(Block):
        width = 2

        def matrix(self, texts):
            return np.array([[len(text) / 20, 0.5] for text in texts.texts()], np.float32)

    stand_in = type(sys)("embeddings")
    stand_in.Embeddings = Embeddings
    monkeypatch.setitem(sys.modules, "textklas.neural.embeddings", stand_in)
    classifier = textklas.TextClassifier(config={"embeddings": "lengths"})
    model = classifier.fit(["bagus sekali deh", "jelek"], ["a", "b"]).model_
    data = model.explain("bagus deh").to_dict()
    total = sum(word["share"] for word in data["words"]) + data["embedding"] + data["bias"]
    assert data["embedding"] != 0
    assert total == pytest.approx(model.scorer.scores(["bagus deh"]).max(), abs=1e-5)


def test_leaving_out_a_word_gives_its_fall_in_probability(fit):
    model = fit(max_tokens=8)
    text = "bagus " + "ini " * 9
    whole, without = model.predict_proba([text, "ini " * 9])
    reasons = omission.reasons(Case(*model.contents[:-1], model.predict_proba, text, "", 1, whole))
    assert reasons.shares[0] == pytest.approx(whole - without)
    assert not reasons.shares[8:].any()
    assert "first 8 words" in reasons.sections[0].notes[-1]


def test_markup_and_control_characters_stay_text():
    labels = ["<script>a</script>", "[red]b\x1b[2J"]
    explanation = (
        textklas.TextClassifier("nb").fit(["x", "y"], labels).explain("x <img/src=y> \x1b")
    )
    assert "<script" not in explanation._repr_html_()
    assert "&lt;img/src=y&gt;" in explanation._repr_html_()
    assert "[red]b" in str(explanation)
    assert "\x1b" not in str(explanation)


def test_a_list_is_refused(fit):
    with pytest.raises(DataError, match="one text"):
        fit().explain(["bagus"])


def test_the_command_prints_text_or_json(fit, tmp_path):
    fit().save(tmp_path / "m.tkl")
    command = [sys.executable, "-m", "textklas", "explain", tmp_path / "m.tkl", "--text", TEXT]
    expected = fit().explain(TEXT)
    assert subprocess.check_output(command, encoding="utf-8").strip() == str(expected)
    assert json.loads(subprocess.check_output([*command, "--json"])) == expected.to_dict()


def test_a_table_lines_up_wide_characters_and_wraps_long_cells():
    table = ReasonTable("T", ["word", "n"], [["😡", 1], ["x" * 61, 20]])
    shown = Explanation("", "nb", None, None, {}, None, [], {}, [table])
    assert str(shown).splitlines()[3:] == [
        "word" + " " * 59 + "n",
        "😡" + " " * 61 + "1",
        "x" * 60 + "  20",
        "x",
    ]
