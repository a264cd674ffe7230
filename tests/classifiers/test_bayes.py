import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer

from textklas import TextClassifier

NEWS = {
    "Ronaldo menggiring bola": "Sports",
    "Bola keluar dari lapangan": "Sports",
    "Kendaraan itu sering macet": "Transportation",
    "Harga kendaraan mobil mahal": "Transportation",
    "BCL mengadakan konser di Jakarta": "Entertainment",
}
SENTIMENT = {
    "aku seneng banget sama olahraga": "Positive",
    "olahraga bikin kita tambah sehat": "Positive",
    "kakiku terkilir ketika olahraga": "Negative",
    "bidang olahraga kita minim prestasi": "Negative",
    "kevin pergi olahraga": "Neutral",
}


def posteriors(rows, text):
    model = TextClassifier(config="textbook-nb").fit(list(rows), list(rows.values()))
    return dict(zip(model.classes_, model.predict_proba([text])[0], strict=True))


@pytest.mark.parametrize(
    ("rows", "text", "expected"),
    [
        (
            NEWS,
            "Kendaraan dia bikin macet",
            {"Transportation": 0.7771, "Sports": 0.1401, "Entertainment": 0.0828},
        ),
        (
            SENTIMENT,
            "Faldo orangnya sehat dan punya prestasi di bidang olahraga",
            {"Negative": 0.5995, "Positive": 0.2578, "Neutral": 0.1427},
        ),
        (NEWS, "asing", {"Transportation": 0.4, "Sports": 0.4, "Entertainment": 0.2}),
    ],
)
def test_lecture_example_gives_its_posteriors(rows, text, expected):
    assert posteriors(rows, text) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(("word", "smoothed"), [("kendaraan", 3), ("macet", 2)])
def test_likelihoods_are_laplaces_fractions(word, smoothed):
    # 18 words in the vocabulary, and 8, 7 and 5 tokens in the classes.
    joint = {"Transportation": 0.4 * smoothed / 26, "Sports": 0.4 / 25, "Entertainment": 0.2 / 23}
    expected = {name: chance / sum(joint.values()) for name, chance in joint.items()}
    assert posteriors(NEWS, word) == pytest.approx(expected)


@pytest.mark.parametrize("alpha", [1.0, 0.1])
@pytest.mark.parametrize(
    ("settings", "vectoriser"),
    [
        ({"features": "counts"}, CountVectorizer()),
        ({"features": "counts", "word_ngrams": 2}, CountVectorizer(ngram_range=(1, 2))),
        ({"features": "onehot"}, CountVectorizer(binary=True)),
        ({"features": "tfidf", "norm": "l2"}, TfidfVectorizer()),
    ],
)
def test_probabilities_equal_multinomial_nb(plain_words, bare_posts, settings, vectoriser, alpha):
    texts, labels = bare_posts
    ours = TextClassifier("nb", config=plain_words | settings | {"alpha": alpha})
    theirs = make_pipeline(vectoriser.set_params(token_pattern=r"\S+"), MultinomialNB(alpha=alpha))
    chances = [m.fit(texts[:300], labels[:300]).predict_proba(texts) for m in (ours, theirs)]
    np.testing.assert_allclose(*chances, atol=2e-5)


def test_multilabel_equals_one_multinomial_nb_a_label(plain_words, mixed_topics):
    texts, labels = mixed_topics
    ours = TextClassifier("nb", config=plain_words | {"features": "counts", "alpha": 1.0})
    theirs = make_pipeline(CountVectorizer(), OneVsRestClassifier(MultinomialNB()))
    theirs.fit(texts, MultiLabelBinarizer().fit_transform(labels))
    chances = ours.fit(texts, labels).predict_proba(texts)
    np.testing.assert_allclose(chances, theirs.predict_proba(texts), atol=2e-5)
