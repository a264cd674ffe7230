import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer

import textklas
from textklas import KNNClassifier, Preprocessor, TextClassifier, TextklasError


def test_clone_keeps_the_settings_and_drops_the_fit(topics):
    given = {"classifier": "nb", "config": {"alpha": 0.5}, "tune": False, "seed": 3}
    copy = clone(TextClassifier(**given).fit(*topics))
    assert {key: value for key, value in copy.get_params().items() if value is not None} == given
    with pytest.raises(NotFittedError):
        copy.predict(["bola"])


def test_arguments_override_the_config(topics):
    config = TextClassifier("knn", config="textbook-nb").fit(*topics).model_.config
    assert (config.classifier, config.tune, config.stemmer) == ("knn", False, "none")


@pytest.mark.parametrize(
    "steps", [[CountVectorizer(), MultinomialNB()], [TextClassifier(tune=False)]]
)
def test_preprocessor_leads_a_pipeline(topics, steps):
    pipeline = make_pipeline(Preprocessor(), *steps).fit(*topics)
    assert pipeline.predict(["BOLAAAA", "sambalnya"]).tolist() == ["olahraga", "kuliner"]


@pytest.mark.parametrize("scoring", [None, "f1_macro", "roc_auc_ovr"])
def test_cross_val_score_runs_it(topics, scoring):
    scores = cross_val_score(TextClassifier("nb", tune=False), *topics, cv=3, scoring=scoring)
    assert scores.tolist() == [1, 1, 1]


def test_grid_search_finds_the_better_config(topics):
    grid = {"config": [{"patterns": [r"\w{4,}"]}, {"alpha": np.float64(0.5)}]}
    blurred = [f"{text} x" for text in topics.texts]
    search = GridSearchCV(TextClassifier("nb", tune=False), grid, cv=3, error_score="raise")
    assert search.fit(blurred, topics.labels).best_index_ == 1
    assert search.predict(["soto"]).tolist() == ["kuliner"]


def test_grid_search_tunes_numeric_knn():
    rows, labels = [[x] for x in range(24)], [x // 6 % 2 for x in range(24)]
    folds = [(np.arange(0, 24, 2), np.arange(1, 24, 2))]
    search = GridSearchCV(KNNClassifier(), {"k": np.array([11, 1])}, cv=folds).fit(rows, labels)
    assert search.best_params_ == {"k": 1}


@pytest.mark.parametrize("labels", [[10, 2], [True, False], ["1", "01"], ["baik 👍", "buruk"]])
def test_labels_keep_their_type_through_the_model_file(tmp_path, labels):
    TextClassifier().fit(["bola", "nasi"], pd.Series(labels)).save(tmp_path / "model.tkl")
    predicted = textklas.load(tmp_path / "model.tkl").predict(["bola", "nasi"]).tolist()
    assert list(map(repr, predicted)) == list(map(repr, labels))


def test_flag_columns_and_lists_of_names_give_one_model(mixed_topics):
    texts, labels = mixed_topics
    binariser = MultiLabelBinarizer()
    flags = pd.DataFrame(binariser.fit_transform(labels), columns=binariser.classes_)
    from_flags, from_lists = (TextClassifier(tune=False).fit(texts, y) for y in (flags, labels))
    assert from_flags.classes_.tolist() == list(flags.columns)
    np.testing.assert_array_equal(from_flags.predict_proba(texts), from_lists.predict_proba(texts))
    np.testing.assert_array_equal(from_flags.predict(texts), flags)


def test_multilabel_model_scores_against_its_own_kind_of_matrix(mixed_topics):
    model = TextClassifier(tune=False).fit(*mixed_topics)
    assert model.score(mixed_topics.texts, model.predict(mixed_topics.texts)) == 1


@pytest.mark.parametrize(
    ("config", "texts", "labels", "message"),
    [
        ({}, "bola nasi", ["a", "b"], "Expected a list of texts"),
        ({}, ["bola", "nasi"], "ab", "Expected a list of labels"),
        ({}, ["bola", "nasi"], ["a"], "2 texts but 1 labels"),
        ({}, ["bola", "nasi"], ["a", "a"], "only one class, 'a'"),
        ({}, [], [], "no labelled texts"),
        ({}, ["bola", "nasi"], ["a", None], "labels are missing"),
        ({}, ["bola", "nasi"], [1.0, np.nan], "labels are missing"),
        ({}, ["bola", "nasi"], ["a", 1], "mix text and numbers"),
        ({}, ["bola", "nasi"], np.array([[0, 2], [1, 0]]), "only 0 and 1"),
        ({}, ["bola"] * 1_001, range(1_001), "1,001 different labels"),
        ({}, ["", " "], ["a", "b"], "Every text is empty. Check"),
        ({}, ["@ani", "@budi"], ["a", "b"], "`remove_handles`"),
        ({"stopwords": True}, ["dan", "yang"], ["a", "b"], "`stopwords`"),
        ({"patterns": ["."]}, ["bola", "nasi"], ["a", "b"], "`patterns`"),
        ({"keep_numbers": False}, ["1", "2"], ["a", "b"], "`keep_numbers`"),
        ({"min_df": 9}, ["bola", "nasi"], ["a", "b"], "min_df = 9"),
        ({"classifier": "jungle"}, ["bola", "nasi"], ["a", "b"], "Choose from: linear, nb"),
        ({"alpa": 1}, ["bola", "nasi"], ["a", "b"], "Did you mean alpha"),
        ({"classifier": "nb", "embeddings": "x"}, ["x", "y"], ["a", "b"], "cannot use embeddings"),
    ],
)
def test_what_cannot_be_learned_is_refused_with_its_cause(config, texts, labels, message):
    with pytest.raises(TextklasError, match=message):
        TextClassifier(config=config).fit(texts, labels)
