import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from textklas import TextClassifier
from textklas.classifiers.solver import fit_svm


@pytest.fixture(scope="module")
def matrix(bare_posts):
    return TfidfVectorizer(token_pattern=r"\S+", dtype=np.float32).fit_transform(bare_posts.texts)


@pytest.mark.parametrize("cost", [0.1, 1.0])
@pytest.mark.parametrize("uneven", [False, True])
def test_solver_finds_linear_svcs_hyperplane(matrix, bare_posts, cost, uneven):
    signs = np.where(np.array(bare_posts.labels) == "positif", 1.0, -1.0)
    rng = np.random.default_rng(0)
    row_weights, scales = (rng.uniform(0.3, 2, size) ** uneven for size in matrix.shape)
    weights, bias = fit_svm(matrix, signs, cost * row_weights, scales, tolerance=1e-4)
    reference = LinearSVC(C=cost, tol=1e-7, dual=False)
    reference.fit(matrix.multiply(scales).tocsr(), signs, sample_weight=row_weights)
    np.testing.assert_allclose(weights, reference.coef_[0] * scales, atol=2e-3)
    assert bias == pytest.approx(reference.intercept_[0], abs=2e-3)


@pytest.mark.parametrize("rows", [12, 40])
def test_few_rows_are_fitted_closely_by_default(matrix, bare_posts, rows):
    signs = np.where(np.array(bare_posts.labels[:rows]) == "positif", 1.0, -1.0)
    problem = matrix[:rows], signs, np.full(rows, 0.3), np.ones(matrix.shape[1])
    loose, exact = (matrix @ w + b for w, b in (fit_svm(*problem), fit_svm(*problem, 1e-6)))
    np.testing.assert_allclose(loose, exact, atol=0.003)


@pytest.mark.parametrize("two_classes", [False, True])
@pytest.mark.parametrize(
    ("name", "reference"), [("svm", LinearSVC()), ("logreg", LogisticRegression(tol=1e-6))]
)
def test_stock_classifier_scores_as_scikit_learn(
    plain_words, matrix, bare_posts, name, reference, two_classes
):
    labels = np.array(bare_posts.labels) == "netral" if two_classes else bare_posts.labels
    settings = plain_words | {"features": "tfidf", "norm": "l2", "C": 1.0}
    model = TextClassifier(name, config=settings).fit(bare_posts.texts, labels).model_
    scores = model.decision_function(bare_posts.texts)
    expected = reference.fit(matrix, labels).decision_function(matrix)
    np.testing.assert_allclose(scores @ [-1, 1] if two_classes else scores, expected, atol=0.03)


@pytest.mark.parametrize("name", ["linear", "nb", "knn", "svm", "logreg"])
def test_balance_finds_more_of_a_rare_class(posts, name):
    rare = [text for text, label in zip(*posts, strict=True) if label == "positif"]
    rows = [(text, label) for text, label in zip(*posts, strict=True) if text not in rare[25:]]
    found = []
    for balance in (False, True):
        model = TextClassifier(name, config={"balance": balance, "calibrate": False}, tune=False)
        found.append((model.fit(*zip(*rows, strict=True)).predict(rare[25:]) == "positif").sum())
    assert found[0] < found[1]
