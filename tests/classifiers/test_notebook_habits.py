import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks as checks

from textklas import Preprocessor, TextClassifier, Vectorizer
from textklas.config import Config
from textklas.errors import ConfigError, DataError

# The others feed an estimator rows of numbers.
CHECKS = [
    checks.check_no_attributes_set_in_init,
    checks.check_parameters_default_constructible,
    checks.check_get_params_invariance,
    checks.check_set_params,
    checks.check_do_not_raise_errors_in_init_or_set_params,
    checks.check_estimator_cloneable,
    checks.check_estimator_repr,
    checks.check_estimator_tags_renamed,
    checks.check_valid_tag_types,
    checks.check_mixin_order,
]


@pytest.mark.parametrize("kind", [TextClassifier, Vectorizer, Preprocessor])
@pytest.mark.parametrize("check", CHECKS)
def test_scikit_learns_own_checks(kind, check):
    check(kind.__name__, kind())


def test_every_setting_is_a_parameter_and_overrides_the_config(topics):
    classifier = clone(TextClassifier("knn", config={"k": 9, "votes": "plain"}, k=5))
    assert set(Config.__struct_fields__) < set(classifier.get_params())
    config = classifier.fit(topics.texts, y=topics.labels).model_.config
    assert (config.classifier, config.k, config.votes) == ("knn", 5, "plain")
    with pytest.raises(ConfigError, match="Did you mean stemmer"):
        TextClassifier(stemer="none")


def test_a_grid_search_sets_any_key(topics):
    grid = {"k": np.array([1, 5]), "char_ngrams": [(), (2, 3)]}
    search = GridSearchCV(TextClassifier("knn", tune=False), grid, cv=2).fit(*topics)
    config = search.best_estimator_.model_.config
    assert {"k": config.k, "char_ngrams": config.char_ngrams} == search.best_params_


@pytest.mark.parametrize("name", ["linear", "nb", "knn", "svm", "logreg", "tree"])
@pytest.mark.parametrize("heavy", [0, 1])
def test_the_heavier_of_two_clashing_rows_wins(name, heavy):
    texts, labels = ["soto", "soto", "bola", "saham", "bola", "saham"], ["a", "b"] * 3
    weights = np.ones(6)
    weights[heavy] = 20
    classifier = TextClassifier(name, balance=False).fit(texts, y=labels, sample_weight=weights)
    assert classifier.predict(["soto"]) == labels[heavy]


def test_a_row_that_weighs_nothing_is_as_if_absent(posts):
    texts, labels = posts.texts[:120], posts.labels[:120]
    weighted = TextClassifier().fit(texts, labels, np.arange(120) < 80)
    without = TextClassifier().fit(texts[:80], labels[:80])
    np.testing.assert_array_equal(weighted.predict_proba(texts), without.predict_proba(texts))


@pytest.mark.parametrize("weights", [[1], [1, -1], [0, 0], [1, np.nan], ["a", "b"], 2])
def test_impossible_weights_are_refused(weights):
    with pytest.raises(DataError, match="sample_weight must be 2 numbers"):
        TextClassifier().fit(["bola", "nasi"], ["a", "b"], weights)


@pytest.mark.parametrize(
    ("ours", "theirs", "name"),
    [
        ({"word_ngrams": 3}, {"ngram_range": (1, 3), "token_pattern": r"\S+"}, "{}"),
        (
            {"word_ngrams": 0, "char_ngrams": (2, 3)},
            {"ngram_range": (2, 3), "analyzer": "char_wb"},
            "<{}>",
        ),
    ],
)
def test_the_vectorizer_has_scikit_learns_names_and_values(
    plain_words, bare_posts, ours, theirs, name
):
    vectorizer, peer = Vectorizer(plain_words | ours, norm="l2"), TfidfVectorizer(**theirs)
    found, expected = (each.fit_transform(bare_posts.texts[:80]) for each in (vectorizer, peer))
    order = np.argsort([each.strip("<>") for each in vectorizer.get_feature_names_out()])
    assert vectorizer.get_feature_names_out()[order].tolist() == list(
        map(name.format, peer.get_feature_names_out())
    )
    np.testing.assert_allclose(found[:, order].toarray(), expected.toarray(), atol=1e-6)


def test_the_vectorizer_serves_any_estimator_and_pickles(topics):
    pipeline = make_pipeline(Vectorizer(), MultinomialNB()).fit(*topics)
    assert pickle.loads(pickle.dumps(pipeline)).predict(["sambalnya"]) == ["kuliner"]
    assert {"sambal", "[food]", "<sam>"} < set(pipeline[0].get_feature_names_out())
