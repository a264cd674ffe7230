"""Our matrices against scikit-learn's. Columns are hashed, so they are compared in any order."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from textklas import TextClassifier
from textklas.compiled.strings import pack
from textklas.text.lexicon import Lexicon

WORDS = {"token_pattern": r"\S+"}
L2 = {"features": "tfidf", "norm": "l2"}


def features(settings, training, texts):
    labels = [row % 2 for row in range(len(training))]
    model = TextClassifier("nb", config=settings).fit(training, labels).model_
    return model.contents.blocks["ngrams"].matrix(Lexicon(model.chain).read(pack(texts))).toarray()


def assert_same_columns(ours, theirs):
    assert ours.shape == theirs.shape
    np.testing.assert_allclose(np.sort(ours, 1), np.sort(theirs, 1), rtol=1e-5)
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, rtol=1e-5)


@pytest.mark.parametrize(
    ("settings", "vectoriser"),
    [
        ({"features": "counts"}, CountVectorizer(**WORDS)),
        ({"features": "onehot"}, CountVectorizer(binary=True, **WORDS)),
        ({"features": "counts", "word_ngrams": 2}, CountVectorizer(ngram_range=(1, 2), **WORDS)),
        ({"features": "counts", "word_ngrams": 3}, CountVectorizer(ngram_range=(1, 3), **WORDS)),
        ({"features": "counts", "min_df": 3}, CountVectorizer(min_df=3, **WORDS)),
        (L2, TfidfVectorizer(**WORDS)),
        (L2 | {"sublinear_tf": True}, TfidfVectorizer(sublinear_tf=True, **WORDS)),
        (L2 | {"norm": "none"}, TfidfVectorizer(norm=None, **WORDS)),
        (
            L2 | {"word_ngrams": 2, "min_df": 2},
            TfidfVectorizer(ngram_range=(1, 2), min_df=2, **WORDS),
        ),
        (
            L2 | {"word_ngrams": 0, "char_ngrams": [2, 5]},
            TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5)),
        ),
    ],
)
def test_matrix_equals_scikit_learns(plain_words, bare_posts, settings, vectoriser):
    texts = ["café naïve 日本語 café", *bare_posts.texts[:120]]
    ours = features(plain_words | settings, texts[:80], texts)
    assert_same_columns(ours, vectoriser.fit(texts[:80]).transform(texts).toarray())


def test_words_and_characters_are_normalised_apart(plain_words, bare_posts):
    texts = bare_posts.texts[:40]
    blocks = TfidfVectorizer(**WORDS), TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 3))
    theirs = np.hstack([block.fit_transform(texts).toarray() for block in blocks])
    assert_same_columns(features(plain_words | L2 | {"char_ngrams": [2, 3]}, texts, texts), theirs)


def test_textbook_idf_is_log_n_over_df(plain_words):
    settings = plain_words | {"features": "tfidf", "idf": "textbook", "norm": "none"}
    [row] = features(settings, ["x y z", "x y", "x", "x"], ["x y z z"])
    assert sorted(row) == pytest.approx([0, np.log10(4 / 2), 2 * np.log10(4 / 1)])


def test_tokens_norm_counts_each_repeat(plain_words):
    [row] = features(plain_words | L2 | {"norm": "tokens"}, ["x y", "x"], ["x y y"])
    rare = np.log(3 / 2) + 1
    assert sorted(row) == pytest.approx(np.array([1, 2 * rare]) / np.sqrt(1 + 2 * rare**2))


def test_max_features_keeps_the_commonest(plain_words):
    settings = plain_words | {"features": "counts", "max_features": 2}
    matrix = features(settings, ["x y z", "x y", "x w"], ["x", "y", "z", "w"])
    assert matrix.sum(1).tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize(("sentences", "count"), [(False, 7), (True, 6)])
def test_no_bigram_crosses_a_sentence_end(plain_words, sentences, count):
    settings = {"features": "counts", "word_ngrams": 2, "keep_punctuation": False}
    texts = ["Buku baru. Meja lama.", "buku"]
    assert (
        features(plain_words | settings | {"sentences": sentences}, texts, texts)[0].sum() == count
    )


@pytest.mark.parametrize("concepts", [False, True])
def test_concepts_link_words_that_mean_alike(plain_words, concepts):
    [row] = features(plain_words | {"concepts": concepts}, ["bagus", "meja"], ["apik"])
    assert row.any() == concepts


def test_spellings_of_a_negation_are_one_text_to_the_default_model(posts_model):
    texts = ["aplikasi tidak bagus", "aplikasi gak bagus", "aplikasi g bagus", "aplikasi bagus"]
    standard, *informal, positive = posts_model.predict_proba(texts).tolist()
    assert informal == [standard, standard]
    assert positive != standard
