from itertools import permutations

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from textklas import KNNClassifier, TextClassifier

METRICS = ["cosine", "euclidean", "manhattan"]
PEOPLE = {
    "male": [(158, 64), (170, 86), (183, 84), (191, 80)],
    "female": [(155, 49), (163, 59), (180, 67), (158, 54), (178, 77)],
}
TISSUE = {"good": [(8, 4), (7, 7), (6, 5)], "bad": [(4, 5), (4, 6), (5, 6)]}
FOOD = {
    "bad": [(40, 5, 60), (50, 7, 30)],
    "good": [(50, 8, 40), (70, 4, 60), (80, 4, 80), (60, 6, 60)],
}


def fitted(classes, k):
    pairs = [(row, name) for name, rows in classes.items() for row in rows]
    return KNNClassifier(k).fit(*zip(*pairs, strict=True))


@pytest.fixture
def text_knn(plain_words):
    settings = plain_words | {"features": "tfidf", "norm": "l2", "votes": "plain"}
    return lambda **chosen: TextClassifier("knn", config=settings | chosen)


@pytest.fixture
def points():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(340, 6)) * [1, 1, 1, 5, 20, 0.1] * (rng.random((340, 6)) < 0.9)
    return rows[:300], rng.integers(3, size=300), rows[300:]


@pytest.mark.parametrize(
    ("classes", "k", "query", "label", "distances"),
    [
        (PEOPLE, 3, (155, 70), "female", [6.7082, 13.6015, 16.2788]),
        (TISSUE, 3, (7, 4), "good", np.sqrt([1, 2, 8])),
        (FOOD, 1, (50, 3, 40), "good", [5]),
        (FOOD, 3, (50, 3, 40), "bad", np.sqrt([25, 116, 504])),
    ],
)
def test_lecture_example_gives_its_neighbours(classes, k, query, label, distances):
    model = fitted(classes, k)
    assert model.predict([query]).tolist() == [label]
    assert model.kneighbors([query])[0][0] == pytest.approx(distances, abs=5e-5)


def test_lecture_test_rows_score_three_of_four():
    rows = [(168, 65), (180, 96), (160, 52), (169, 67)]
    assert fitted(PEOPLE, 3).predict(rows).tolist() == ["female", "male", "female", "female"]
    assert fitted(PEOPLE, 3).score(rows, ["male", "male", "female", "female"]) == 0.75


@pytest.mark.parametrize("metric", METRICS)
def test_neighbours_equal_brute_force(points, metric):
    rows, labels, queries = points
    distances, found = KNNClassifier(7, metric=metric).fit(rows, labels).kneighbors(queries)
    everything = pairwise_distances(queries, rows, metric=metric)
    np.testing.assert_allclose(distances, np.sort(everything)[:, :7], atol=1e-8)
    np.testing.assert_array_equal(found, np.argsort(everything)[:, :7])


@pytest.mark.parametrize(
    ("votes", "weights"), [("plain", "uniform"), ("weighted", lambda distances: distances**-2)]
)
def test_standardised_votes_equal_scikit_learns(points, votes, weights):
    rows, labels, queries = points
    ours = KNNClassifier(7, votes=votes, standardise=True)
    theirs = make_pipeline(StandardScaler(), KNeighborsClassifier(7, weights=weights))
    chances = [model.fit(rows, labels).predict_proba(queries) for model in (ours, theirs)]
    np.testing.assert_allclose(*chances, atol=1e-5)


@pytest.mark.parametrize("metric", METRICS)
def test_text_votes_equal_brute_force(text_knn, bare_posts, metric):
    texts, labels, queries = bare_posts.texts[:400], bare_posts.labels[:400], bare_posts.texts[400:]
    model = text_knn(k=5, metric=metric).fit(texts, labels)
    vectoriser = TfidfVectorizer(token_pattern=r"\S+")
    rows, asked = vectoriser.fit_transform(texts), vectoriser.transform(queries)
    distances = pairwise_distances(asked, rows, metric=metric)
    distances[(asked @ rows.T).toarray() == 0] = 1e9
    clear = np.diff(np.sort(distances))[:, 4] > 1e-4  # The fifth place is not shared.
    shares = (np.array(labels)[np.argsort(distances)[:, :5], None] == model.classes_).mean(1)
    assert clear.sum() > 100
    np.testing.assert_allclose(model.predict_proba(queries)[clear], shares[clear], atol=1e-6)


@pytest.mark.parametrize("labels", [["a", "z"], ["z", "a"]])
def test_tied_vote_goes_to_the_nearer_class(text_knn, labels):
    assert KNNClassifier(2).fit([[0], [10]], labels).predict([[4], [6]]).tolist() == labels
    model = text_knn(k=2).fit(["buku meja", "buku kursi"], labels)
    assert model.predict(["buku meja", "buku kursi"]).tolist() == labels


def test_row_order_does_not_choose_among_equally_near_rows():
    rows = [((1, 0), "a"), ((-1, 0), "b"), ((0, 1), "c"), ((0, 1), "a")]
    answers = {
        tuple(KNNClassifier(2).fit(*zip(*order, strict=True)).predict_proba([(0, 0)])[0])
        for order in permutations(rows)
    }
    assert len(answers) == 1


@pytest.mark.parametrize("metric", METRICS)
def test_row_order_never_changes_a_text_result(text_knn, topics, metric):
    texts, labels = topics.texts * 2, topics.labels + sorted(topics.labels)
    forwards, backwards = (
        text_knn(k=3, metric=metric).fit(texts[::step], labels[::step]) for step in (1, -1)
    )
    queries = [*topics.texts, "pagi", "bola nasi"]
    np.testing.assert_array_equal(forwards.predict_proba(queries), backwards.predict_proba(queries))


@pytest.mark.parametrize("metric", METRICS)
def test_rows_sharing_no_word_do_not_vote(text_knn, metric):
    model = text_knn(k=9, metric=metric).fit(["bola gawang", "nasi", "soto", ""], list("abbb"))
    chances = model.predict_proba(["bola", "asing"])
    np.testing.assert_allclose(chances, [[1, 0], [0.25, 0.75]], atol=1e-6)


@pytest.mark.parametrize(
    ("model", "query", "message"),
    [
        (KNNClassifier(0), [[1]], "'k'"),
        (KNNClassifier(metric="hamming"), [[1]], "cosine, euclidean, manhattan"),
        (KNNClassifier(), [[1, 2]], "expecting 1 features"),
        (KNNClassifier(), [[np.nan]], "NaN"),
    ],
)
def test_bad_setting_or_query_is_refused(model, query, message):
    with pytest.raises(ValueError, match=message):
        model.fit([[0], [1]], ["a", "b"]).predict(query)
