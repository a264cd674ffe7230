import re
import tomllib
from pathlib import Path

import numpy as np
import pytest

import textklas
from textklas import TextClassifier
from textklas.errors import ConfigError
from textklas.features import knowledge
from textklas.tasks import OneLabel
from textklas.text.chain import Chain
from textklas.training.tuning import _likeliest

NAMES = tomllib.loads(
    (Path(__file__).parents[2] / "corpora/sentimen/names.toml").read_text(encoding="utf-8")
)
FEW = {
    "olahraga": ["gol di menit akhir", "pelatih memuji kiper"],
    "kuliner": ["sotonya pakai santan", "resep rendang"],
    "listrik": ["token pln habis", "lampu padam semalam"],
}
UNSEEN = {"striker cedera": "olahraga", "bakso gurih": "kuliner", "trafo gardu korslet": "listrik"}


def few(**settings):
    texts, labels = zip(*((text, name) for name in FEW for text in FEW[name]), strict=True)
    return TextClassifier(**{"concepts": False, "char_ngrams": ()} | settings).fit(texts, labels)


@pytest.mark.parametrize("name", ["linear", "svm", "logreg", "knn"])
def test_words_that_no_training_text_has_are_understood(name):
    given = {"classifier": name, **({"k": 1} if name == "knn" else {})}
    assert few(knowledge=True, **given).predict(list(UNSEEN)).tolist() == list(UNSEEN.values())
    assert len(set(few(knowledge=False, **given).predict(list(UNSEEN)))) == 1


@pytest.mark.parametrize("form", ["dibaksokan", "baksonyaaah", "rendangmu", "rendangxyz"])
def test_an_unknown_form_counts_as_its_stem_or_its_opening(form):
    assert few().predict([form]) == ["kuliner"]


def test_a_negated_word_leans_the_other_way():
    model = TextClassifier(concepts=False).fit(["bagus", "jelek"], ["baik", "buruk"])
    plain, negated = model.predict_proba(["tidak, memuaskan", "tidak memuaskan"])[:, 0]
    assert plain > 0.5 > negated


def test_a_saved_model_is_small_and_needs_no_knowledge_file(tmp_path, monkeypatch):
    model = few()
    model.save(tmp_path / "few.tkl")
    assert (
        (tmp_path / "few.tkl").stat().st_size
        < 1.2e6
        < knowledge.KNOWLEDGE_FILE.stat().st_size
        < 15e6
    )
    monkeypatch.setattr(knowledge, "_shipped", None)
    chances = textklas.load(tmp_path / "few.tkl").predict_proba(list(UNSEEN))
    np.testing.assert_array_equal(chances, model.predict_proba(list(UNSEEN)))


def test_keeping_only_the_scores_changes_them_by_rounding_alone(posts, monkeypatch):
    small = TextClassifier(tune=False).fit(*posts).model_
    monkeypatch.setattr(knowledge.Knowledge, "reduced", lambda block, weights: (block, weights))
    whole = TextClassifier(tune=False).fit(*posts).model_
    assert small.contents.blocks["knowledge"].width < whole.contents.blocks["knowledge"].width
    np.testing.assert_allclose(*(m.predict_proba(posts.texts) for m in (small, whole)), atol=0.01)


def test_with_no_weight_a_model_is_the_one_without(posts):
    silent, without = (
        TextClassifier(tune=False, **settings).fit(*posts).model_
        for settings in ({"knowledge_weight": 0}, {"knowledge": False})
    )
    assert silent.info["blocks"] == ["ngrams"]
    np.testing.assert_array_equal(*(m.predict_proba(posts.texts) for m in (silent, without)))


def test_a_weight_changes_only_for_clearly_better_scores():
    rng = np.random.default_rng(0)
    truth = np.eye(3, dtype=bool)[rng.integers(0, 3, 300)]
    noise = rng.normal(size=truth.shape)
    scores = {0.6: truth + noise, 0.45: 5 * (truth + noise) + rng.normal(0, 0.1, truth.shape)}
    assert _likeliest(scores, 0.6, truth, OneLabel()) == 0.6
    assert _likeliest(scores | {0.0: 1.3 * truth + noise}, 0.6, truth, OneLabel()) == 0


@pytest.mark.parametrize("kind", [kind for kind in NAMES if kind != "brands"])
def test_swapping_names_of_one_kind_never_changes_what_the_knowledge_says(posts, kind):
    model = TextClassifier(tune=False, knowledge_weight=1, stemmer="none").fit(*posts)
    prep = textklas.Preprocessor({"stemmer": "none"})
    others = {name for other in NAMES if other != kind for name in NAMES[other].split()}
    names = [
        name for name in NAMES[kind].split() if prep.tokens(name) == [name] and name not in others
    ]
    chances = model.predict_proba([f"dia seorang {name}" for name in names])
    assert np.ptp(chances, axis=0).max() < 1e-6


def test_no_listed_name_has_a_feeling():
    chain = Chain(textklas.config.make_config({"stemmer": "none", "knowledge": True}))
    vectorizer = textklas.Vectorizer(stemmer="none", knowledge=True).fit(["bagus"])
    names = " ".join(NAMES.values()).split()
    names = [n for n in names if n.isalpha() and f"{n}\t" not in chain.lists["slang"]]
    feelings = vectorizer.transform(["bagus", *names]).toarray()[:, -12:]
    assert feelings[0].any()
    assert not feelings[1:].any()


def test_an_explanation_gives_each_words_part_from_the_knowledge():
    explanation = few().explain("zzqx bakso")
    unknown, known = explanation.words
    assert (unknown.knowledge, known.knowledge) == (0, pytest.approx(known.share))
    assert known.knowledge > 0
    assert "knows of Indonesian" in str(explanation)


@pytest.mark.parametrize("config", ["skripsi", "textbook-nb", "textbook-knn"])
def test_the_taught_configs_learn_from_the_rows_alone(topics, config):
    assert TextClassifier(config=config).fit(*topics).model_.info["blocks"] == ["ngrams"]


def test_a_classifier_that_cannot_use_it_says_so(topics):
    with pytest.raises(ConfigError, match=r"nb cannot use knowledge\. Use one of: linear"):
        TextClassifier("nb", knowledge=True).fit(*topics)


@pytest.mark.parametrize("used", [True, False])
def test_the_report_and_the_summary_say_when_it_was_used(command, used):
    Path("c.toml").write_text(f"knowledge = {str(used).lower()}")
    result = command(
        "train",
        "contoh-berita",
        "--config",
        "c.toml",
        "--no-tune",
        "--report",
        "r.html",
        "--lang",
        "en",
    )
    for text in (result.out, Path("r.html").read_text(encoding="utf-8")):
        assert bool(re.search("uilt-in knowledge of Indonesian", text)) == used
