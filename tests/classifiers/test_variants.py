"""Each method gives what its library gives."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn.over_sampling import SMOTE
from scipy import sparse
from sklearn import ensemble, naive_bayes
from sklearn.feature_selection import chi2, mutual_info_classif
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import textklas
from textklas import TextClassifier, TextklasError, limits
from textklas.classifiers import classifier_type
from textklas.classifiers.base import Layout, Problem
from textklas.classifiers.nodes import Nodes
from textklas.config import make_config
from textklas.data.examples import Examples
from textklas.tasks import OneLabel
from textklas.training.fitting import open_workbench
from textklas.training.resampling import resampled
from textklas.training.selection import chi_square, information_gain

GROWTH = {"criterion": "entropy", "random_state": 0}
VARIANTS = [
    {"classifier": "svm", "kernel": "rbf"},
    {"classifier": "svm", "kernel": "poly", "degree": 2},
    *({"classifier": "nb", "nb_variant": name} for name in ("bernoulli", "complement", "gaussian")),
    {"classifier": "knn", "selection": "chi2", "selected_features": 30},
    {"selection": "information_gain", "selected_features": 200},
]


def counts(seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.choice(3, 150, p=[0.5, 0.3, 0.2])
    matrix = rng.poisson(rng.uniform(0.1, 1.2, (3, 12))[labels]).astype(np.float32)
    return matrix, labels, rng.integers(1, 4, 150).astype(float)


def problem_of(matrix, labels, weights):
    rows, flags = {"ngrams": sparse.csr_array(matrix)}, labels[:, None] == np.arange(3)
    layout = Layout({"ngrams": slice(0, matrix.shape[1])}, 3, OneLabel())
    return Problem(rows, flags, OneLabel(), weights, np.arange(len(labels))), layout


def fitted(rows, **chosen):
    config = make_config({"balance": False, "calibrate": False, **chosen})
    kind, (problem, layout) = classifier_type(config), problem_of(*rows)
    return kind(config, kind.learn(problem, config), layout)


@pytest.mark.parametrize(
    ("chosen", "peer"),
    [
        ({"classifier": "nb", "nb_variant": "bernoulli"}, naive_bayes.BernoulliNB()),
        ({"classifier": "nb", "nb_variant": "complement"}, naive_bayes.ComplementNB()),
        ({"classifier": "nb", "nb_variant": "gaussian"}, naive_bayes.GaussianNB()),
        ({"classifier": "tree", "max_depth": 4}, DecisionTreeClassifier(max_depth=4, **GROWTH)),
        ({"classifier": "forest", "trees": 9}, ensemble.RandomForestClassifier(9, **GROWTH)),
        (
            {"classifier": "bagging", "trees": 9},
            ensemble.RandomForestClassifier(9, max_features=None, **GROWTH),
        ),
    ],
)
def test_probabilities_are_those_of_scikit_learn(chosen, peer):
    (matrix, labels, weights), queries = counts(), counts(1)[0]
    form = np.float64 if "nb_variant" in chosen else sparse.csr_array
    expected = peer.fit(form(matrix), labels, sample_weight=weights).predict_proba(queries)
    scores = fitted(counts(), **chosen).scores(sparse.csr_array(queries))
    np.testing.assert_allclose(OneLabel().probabilities(scores), expected, atol=1e-5)


def test_boosting_labels_as_adaboost_does():
    (matrix, labels, weights), queries = counts(), sparse.csr_array(counts(1)[0])
    tree = DecisionTreeClassifier(max_depth=2, **GROWTH)
    peer = ensemble.AdaBoostClassifier(tree, n_estimators=20, random_state=0)
    peer.fit(sparse.csr_array(matrix), labels, weights)
    ours = fitted(counts(), classifier="boosting", trees=20, max_depth=2)
    np.testing.assert_array_equal(ours.scores(queries).argmax(1), peer.predict(queries))


@pytest.mark.parametrize("chosen", [{"kernel": "rbf"}, {"kernel": "poly", "degree": 2, "coef0": 1}])
def test_kernel_scores_are_those_of_svc(chosen):
    (matrix, labels, _), queries = counts(), counts(1)[0]
    expected = (
        OneVsRestClassifier(SVC(C=2, **chosen)).fit(matrix, labels).decision_function(queries)
    )
    ours = fitted((matrix, labels, np.ones(150)), classifier="svm", C=2, **chosen)
    np.testing.assert_allclose(ours.scores(sparse.csr_array(queries)), expected, atol=5e-3)


@settings(max_examples=10)
@given(st.integers(0, 999))
def test_selection_measures_are_those_of_scikit_learn(seed):
    matrix, labels, _ = counts(seed)
    rows, flags = sparse.csr_array(matrix), np.eye(3)[labels]
    np.testing.assert_allclose(chi_square(rows, flags), chi2(matrix, labels)[0], atol=1e-3)
    nats = mutual_info_classif(matrix > 0, labels, discrete_features=True)
    np.testing.assert_allclose(information_gain(rows, flags), nats / np.log(2), atol=1e-9)


def test_smote_makes_the_rows_of_imbalanced_learn():
    matrix, labels, weights = counts()
    problem, layout = problem_of(matrix, labels, weights)
    ours = resampled(problem, "smote", layout)
    rows, labels = SMOTE(random_state=0).fit_resample(sparse.csr_matrix(matrix), labels)
    np.testing.assert_allclose(ours.inputs.toarray(), rows.toarray())
    np.testing.assert_array_equal(ours.targets.argmax(1), labels)


@pytest.mark.parametrize(
    ("method", "size"), [("smote", 30), ("oversample", 30), ("undersample", 4)]
)
def test_only_the_fitted_rows_are_resampled(topics, method, size):
    bench = open_workbench(Examples.of(*topics), {"classifier": "knn", "resampling": method}, 0)
    rows = np.r_[0:90:3, 1:30:3, 2:12:3]
    assert bench.fit(bench.config, rows).classifier.targets.sum(0).tolist() == [size] * 3
    texts, labels = (np.array(column)[rows].tolist() for column in topics)
    for name in ("linear", "knn"):
        model = TextClassifier(name, resampling=method).fit([*texts, "hujan"], [*labels, "cuaca"])
        assert model.explain("harga saham pasar").predicted in model.classes_


def test_selection_does_not_see_the_labels_of_other_rows(topics):
    chosen = {"classifier": "nb", "selection": "chi2", "selected_features": 9}
    kept = []
    for labels in (topics.labels, topics.labels[:60] + topics.labels[:59:-1]):
        bench = open_workbench(Examples.of(topics.texts, labels), chosen, 0)
        kept.append(bench.fit(bench.config, np.arange(60)).blocks["ngrams"].block.parts["keys"])
    assert len(kept[0]) == 9
    np.testing.assert_array_equal(*kept)


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("chosen", VARIANTS, ids=str)
def test_a_variant_is_tuned_saved_and_explained(chosen, several, topics, mixed_topics, tmp_path):
    texts, labels = mixed_topics if several else topics
    model = TextClassifier(**chosen).fit(texts[:120], labels[:120])
    assert model.model_.info["tuning"]
    assert model.evaluate(texts[120:], labels[120:])["macro_f1"] > 0.8
    model.save(tmp_path / "m.tkl")
    loaded = textklas.load(tmp_path / "m.tkl")
    np.testing.assert_array_equal(loaded.predict_proba(texts[:1]), model.predict_proba(texts)[:1])
    assert any(word.share for word in loaded.explain("pagi bola gawang").words) or (
        chosen["nb_variant"] == "gaussian"  # So sure that no one word moves it.
    )
    assert len(loaded.predict([])) == 0


def test_loading_imports_no_scikit_learn(topics, python, tmp_path):
    every = [*VARIANTS[:5], {"classifier": "forest", "trees": 3}, {"classifier": "c45"}]
    for at, chosen in enumerate(every):
        TextClassifier(tune=False, **chosen).fit(*topics).save(tmp_path / f"{at}.tkl")
    code = (
        "import sys, textklas; [*map(textklas.load, sys.argv[1:])]; print('sklearn' in sys.modules)"
    )
    assert python("-c", code, *tmp_path.glob("*.tkl")) == "False\n"


@pytest.mark.parametrize(
    ("limit", "chosen", "remedy"),
    [
        ("KERNEL_ROWS", {"classifier": "svm", "kernel": "rbf"}, 'kernel = "linear"'),
        ("FOREST_CELLS", {"classifier": "forest"}, "`trees` lower"),
        ("RESAMPLED_ROWS", {"resampling": "smote"}, 'resampling = "none"'),
    ],
)
def test_too_large_a_job_is_refused(topics, monkeypatch, limit, chosen, remedy):
    monkeypatch.setattr(limits, limit, 50)
    with pytest.raises(TextklasError, match=remedy):
        TextClassifier(**chosen).fit(*topics)


@pytest.mark.parametrize("name", ["roots", "features", "firsts", "categories"])
def test_nodes_that_are_no_tree_are_refused(name):
    parts = fitted(counts(), classifier="forest", trees=2).parts
    for value in (-5, 10**6, *[3] * (name != "features")):
        changed = parts[name].copy()
        changed[0] = value
        with pytest.raises(ValueError, match=r"fit together|no tree"):
            Nodes.from_parts(parts | {name: changed}, 12, 3)
