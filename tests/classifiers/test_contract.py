"""What every classifier promises, with one label a text or several."""

import hashlib
import json
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import textklas
from textklas import TextClassifier
from textklas.classifiers import TRAINED_ON_FEATURES

NAMES = TRAINED_ON_FEATURES
CLASSES = ["ekonomi", "kuliner", "olahraga"]
FIT_AND_SAVE = """
import json, sys, textklas
texts, labels = json.load(sys.stdin)
for name in sys.argv[2:]:
    textklas.TextClassifier(name, seed=7).fit(texts, labels).save(f"{sys.argv[1]}/{name}.tkl")
"""


@pytest.fixture(scope="module", params=["single", "multi"])
def data(request, topics, mixed_topics):
    return topics if request.param == "single" else mixed_topics


@pytest.fixture(scope="module", params=NAMES)
def classifier(request, data):
    return TextClassifier(request.param, tune=False).fit(data.texts[:120], data.labels[:120])


@pytest.fixture(scope="module")
def queries(data, posts):
    return [*data.texts[120:], *posts.texts[:20], "", "asing", "tidak bola 👍", "nasi " * 500]


def test_learns_an_easy_corpus(classifier, data):
    assert classifier.classes_.tolist() == CLASSES
    assert classifier.evaluate(data.texts[120:], data.labels[120:])["macro_f1"] >= 0.85


def test_predict_agrees_with_predict_proba(classifier, queries):
    chances, predicted = classifier.predict_proba(queries), classifier.predict(queries)
    assert ((chances >= 0) & (chances <= 1)).all()
    if classifier.model_.multilabel:
        np.testing.assert_array_equal(predicted, chances >= 0.5)
    else:
        np.testing.assert_array_equal(predicted, classifier.classes_[chances.argmax(1)])
        np.testing.assert_allclose(chances.sum(1), 1)


def test_tag_agrees_with_predict(classifier, queries):
    texts = list(filter(None, queries))
    predicted = classifier.predict(texts)
    if classifier.model_.multilabel:
        predicted = [", ".join(classifier.classes_[row == 1]) for row in predicted]
    assert classifier.tag(texts)["predicted"].tolist() == list(predicted)


def test_saved_and_pickled_copies_answer_alike(classifier, queries, tmp_path):
    classifier.save(tmp_path / "model.tkl")
    for copy in (textklas.load(tmp_path / "model.tkl"), pickle.loads(pickle.dumps(classifier))):
        assert copy.classes_.tolist() == CLASSES
        np.testing.assert_array_equal(
            copy.predict_proba(queries), classifier.predict_proba(queries)
        )


@pytest.mark.parametrize("size", [1, 7])
def test_batch_size_changes_nothing(classifier, queries, size):
    parts = [
        classifier.predict_proba(queries[at : at + size]) for at in range(0, len(queries), size)
    ]
    np.testing.assert_array_equal(np.vstack(parts), classifier.predict_proba(queries))


def test_thread_count_changes_nothing(classifier, queries, monkeypatch):
    expected = np.tile(classifier.predict_proba(queries), (150, 1))  # Enough for several shards.
    for threads in ("1", "3"):
        monkeypatch.setenv("TEXTKLAS_THREADS", threads)
        np.testing.assert_array_equal(classifier.predict_proba(queries * 150), expected)


def test_container_changes_nothing(classifier, queries):
    expected = classifier.predict_proba(queries)
    for container in (iter, np.array, pd.Series, pa.array):
        np.testing.assert_array_equal(classifier.predict_proba(container(queries)), expected)


def test_no_texts_give_no_rows(classifier):
    for nothing in ([], pd.Series([], dtype="string"), pa.array([], pa.string())):
        assert classifier.predict_proba(nothing).shape == (0, 3)
        assert len(classifier.predict(nothing)) == 0
        assert classifier.tag(nothing).shape == (0, 2)


def test_text_with_no_tokens_gets_no_tag(classifier):
    tags = classifier.tag(["", None, "@akun", "bola gawang"])
    assert tags.isna().to_numpy().tolist() == [[True, True]] * 3 + [[False, False]]


def test_refitting_on_one_thread_gives_the_same_model(classifier, data, queries, monkeypatch):
    monkeypatch.setenv("TEXTKLAS_THREADS", "1")
    again = TextClassifier(classifier.classifier, tune=False).fit(["lain", "beda"] * 2, [0, 1] * 2)
    again.fit(data.texts[:120], data.labels[:120])
    np.testing.assert_array_equal(again.predict_proba(queries), classifier.predict_proba(queries))


@pytest.mark.parametrize("name", NAMES)
def test_a_class_with_one_text_is_kept(name, topics):
    model = TextClassifier(name).fit([*topics.texts, "hujan badai"], [*topics.labels, "cuaca"])
    assert model.classes_.tolist() == ["cuaca", *CLASSES]
    assert model.score(*topics) > 0.9


def test_same_seed_gives_the_same_file_in_a_fresh_process(python, posts, tmp_path):
    rows = posts.texts[:150], posts.labels[:150]
    python("-c", FIT_AND_SAVE, tmp_path, *NAMES, stdin=json.dumps(rows), PYTHONHASHSEED="123")
    for name in NAMES:
        TextClassifier(name, seed=7).fit(*rows).save(tmp_path / "here.tkl")
        here, there = (
            hashlib.sha256((tmp_path / f"{stem}.tkl").read_bytes()) for stem in ("here", name)
        )
        assert here.hexdigest() == there.hexdigest(), name
