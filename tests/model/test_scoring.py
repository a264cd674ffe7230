import multiprocessing
import sys
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import textklas
from textklas import TextClassifier, TextklasError
from textklas.compiled.strings import pack
from textklas.features import folding
from textklas.features.base import joined
from textklas.text import lexicon


@pytest.mark.parametrize(
    "settings",
    [
        {"classifier": "linear"},
        {"classifier": "linear", "word_ngrams": 3, "stopwords": True, "sentences": True},
        {"classifier": "linear", "word_ngrams": 0, "char_ngrams": [1, 6], "min_df": 2},
        {"classifier": "svm", "norm": "none", "idf": "textbook", "stemmer": "sastrawi"},
        {"classifier": "nb", "features": "counts", "char_ngrams": [3, 3], "stemmer": "none"},
    ],
)
@pytest.mark.parametrize("classes", [2, 4, 9, 30, 90])
def test_folded_scores_equal_those_of_the_matrix(posts, settings, classes):
    foldable = {"features": "tfidf", "norm": "tokens", "sublinear_tf": False, "calibrate": False}
    labels = [row % classes for row in range(200)]
    model = TextClassifier(config=foldable | settings, tune=False).fit(posts.texts[:200], labels)
    scorer, texts = model.model_.scorer, [*posts.texts[100:300], "", "zzzq", "bagus " * 30]
    contents = model.model_.contents
    read = lexicon.Lexicon(contents.chain).read(pack(texts))
    expected = contents.classifier.scores(
        joined([b.matrix(read) for b in contents.blocks.values()])
    )
    assert scorer.folded
    np.testing.assert_allclose(model.model_.decision_function(texts), expected, 1e-5, 1e-4)


def test_tag_keeps_the_index_and_leaves_doubtful_rows_unlabelled(posts_model):
    texts = pd.Series(["mantap, bagus banget, puas 👍", "bagus jelek kah", None], index=[7, 3, 5])
    sure, doubtful = posts_model.predict_proba(texts[:2]).max(1)
    tags = posts_model.tag(texts, min_confidence=(sure + doubtful) / 2)
    assert tags["predicted"].fillna("-").to_dict() == {7: "positif", 3: "-", 5: "-"}
    np.testing.assert_array_equal(tags["confidence"], [sure, doubtful, np.nan])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.predict("bagus"), r"pass \[text\]"),
        (lambda model: model.tag(["bagus"], min_confidence=80), "from 0 to 1, not 80"),
    ],
)
def test_misuse_is_named(posts_model, call, message):
    with pytest.raises(TextklasError, match=message):
        call(posts_model)


@pytest.mark.parametrize("threads", ["0", "-1", "many"])
def test_bad_thread_count_is_named(posts_model, posts, monkeypatch, threads):
    monkeypatch.setenv("TEXTKLAS_THREADS", threads)
    with pytest.raises(TextklasError, match=f"threads must be 1 or more, not '{threads}'"):
        posts_model.predict(posts.texts * 50)


def test_threads_share_a_cold_model(posts_model, posts_model_file, posts):
    batches = [[f"{text} baru{job}x" for text in posts.texts[job::4]] for job in range(32)]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(textklas.load(posts_model_file).predict_proba, batches))
    for batch, answer in zip(batches, answers, strict=True):
        np.testing.assert_array_equal(answer, posts_model.predict_proba(batch))


def test_spawned_process_takes_a_model(posts_model, posts):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        answer = pool.apply_async(posts_model.predict_proba, [posts.texts]).get(timeout=600)
    np.testing.assert_array_equal(answer, posts_model.predict_proba(posts.texts))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_forked_process_inherits_a_used_model(posts_model, posts, monkeypatch):
    monkeypatch.setenv("TEXTKLAS_THREADS", "2")
    texts = posts.texts * 30
    expected = posts_model.predict_proba(texts)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: np.testing.assert_array_equal(posts_model.predict_proba(texts), expected),
        daemon=True,
    )
    child.start()
    child.join(timeout=600)
    assert child.exitcode == 0


@pytest.mark.parametrize(
    ("module", "limit"),
    [(lexicon, "MOST_WORDS"), (lexicon, "MOST_BYTES")],
)
def test_full_caches_are_dropped_and_change_no_answer(
    posts_model, posts_model_file, posts, monkeypatch, module, limit
):
    expected, model = posts_model.predict_proba(posts.texts), textklas.load(posts_model_file)
    made, build = [], lexicon.Lexicon.__init__
    monkeypatch.setattr(lexicon.Lexicon, "__init__", lambda *given: made.append(build(*given)))
    monkeypatch.setattr(module, limit, 1)
    answers = [model.predict_proba(posts.texts[at : at + 50]) for at in range(0, len(expected), 50)]
    np.testing.assert_array_equal(np.vstack(answers), expected)
    assert made


@pytest.mark.parametrize("kept_bytes", [1, 2_000])
def test_sums_that_are_not_kept_change_no_answer(
    posts_model, posts_model_file, posts, monkeypatch, kept_bytes
):
    expected = posts_model.predict_proba(posts.texts)
    monkeypatch.setattr(folding, "_KEPT_BYTES", kept_bytes)
    model = textklas.load(posts_model_file)
    answers = [model.predict_proba(posts.texts[at : at + 50]) for at in range(0, len(expected), 50)]
    np.testing.assert_array_equal(np.vstack(answers), expected)


def test_tagging_holds_no_table_of_rows_by_classes(posts):
    classes, texts = 150, ["bagus", "jelek sekali"] * 100_000
    labels = [row % classes for row in range(len(posts.texts))]
    model = TextClassifier("nb", tune=False).fit(posts.texts, labels).model_
    model.threads = 2
    model.tag(texts[:10])
    tracemalloc.start()
    tags, peak = model.tag(texts), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert tags["predicted"].tolist() == model.predict(texts[:2]).tolist() * 100_000
    assert peak < len(texts) * classes * 8 / 3


def test_several_labels_keep_their_names_across_shards(posts, monkeypatch):
    labels = [
        [label, *["panjang"] * (len(text) > 60)]
        for text, label in zip(posts.texts, posts.labels, strict=True)
    ]
    model = TextClassifier(tune=False).fit(posts.texts, labels).model_
    texts = ["", *sorted(posts.texts, key=len)]
    expected = model.tags(texts, 0.6).labels()
    monkeypatch.setattr("textklas.text.texts._MOST_ANSWER_BYTES", 200)
    assert model.tags(texts, 0.6).labels() == expected
    assert len(set(expected)) > 3


def test_a_dropped_model_frees_its_words_at_once(posts_model_file):
    textklas.load(posts_model_file)  # Compiling holds on to its arguments.
    model = textklas.load(posts_model_file)
    pool = weakref.ref(model.scorer.pool)
    del model
    assert pool() is None
