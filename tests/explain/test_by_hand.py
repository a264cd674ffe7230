import math

import pytest

import textklas

TOPICS = {
    "Ronaldo menggiring bola": "Sports",
    "Bola keluar dari lapangan": "Sports",
    "Kendaraan itu sering macet": "Transportation",
    "Harga kendaraan mobil mahal": "Transportation",
    "BCL mengadakan konser di Jakarta": "Entertainment",
}
FEELINGS = {
    "aku seneng banget sama olahraga": "Positive",
    "olahraga bikin kita tambah sehat": "Positive",
    "kakiku terkilir ketika olahraga": "Negative",
    "bidang olahraga kita minim prestasi": "Negative",
    "kevin pergi olahraga": "Neutral",
}
TEXT = "aplikasinya tidak bagus, sering error error"


def trained(rows, config):
    return textklas.TextClassifier(config=config, tune=False).fit(list(rows), list(rows.values()))


def test_naive_bayes_matches_the_lecture():
    explanation = trained(TOPICS, "textbook-nb").explain("Kendaraan dia bikin macet")
    (classes,) = explanation.details["calculations"]
    assert explanation.details["vocabulary_size"] == 18
    assert explanation.details["ignored"] == ["dia", "bikin"]
    assert [side["tokens"] for side in classes.values()] == [5, 7, 8]
    assert [round(side["posterior"], 4) for side in classes.values()] == [0.0828, 0.1401, 0.7771]
    lines = [" ".join(line.split()) for line in str(explanation).splitlines()]
    assert "prior 2/5 2/5 1/5" in lines
    assert "P(kendaraan | class) 1 2 -> 3/26 0 -> 1/25 0 -> 1/23" in lines
    assert "P(macet | class) 1 1 -> 2/26 0 -> 1/25 0 -> 1/23" in lines
    assert "balanced" not in str(explanation)
    assert "calibrated" not in str(explanation)


def test_naive_bayes_shows_which_words_misled_it():
    text = "Faldo orangnya sehat dan punya prestasi di bidang olahraga"
    explanation = trained(FEELINGS, "textbook-nb").explain(text)
    shares = {word.text: word.share for word in explanation.words}
    assert (explanation.predicted, round(explanation.confidence, 4)) == ("Negative", 0.5995)
    assert shares["sehat"] < shares["Faldo"] == 0 < shares["prestasi"]


@pytest.mark.parametrize("config", [{}, {"features": "tfidf", "word_ngrams": 2, "alpha": 0.3}])
@pytest.mark.parametrize("multilabel", [False, True])
def test_the_posterior_is_the_uncalibrated_probability(fit, config, multilabel):
    explanation = fit(multilabel, classifier="nb", calibrate=False, **config).explain(TEXT)
    sides = {name: side for c in explanation.details["calculations"] for name, side in c.items()}
    posteriors = {name: sides[name]["posterior"] for name in explanation.probabilities}
    assert posteriors == pytest.approx(explanation.probabilities, abs=1e-5)


def test_balancing_and_calibration_are_declared(fit):
    shown = str(fit(classifier="nb").explain(TEXT))
    assert "balance = true" in shown
    assert "calibrate = true" in shown


def test_a_long_texts_product_is_not_shown_as_zero(fit):
    product = fit(classifier="nb").explain(f"{TEXT} " * 200).sections[0].rows[-2]
    assert int(product[2].partition("e")[2]) < -400


def test_neighbours_are_the_training_rows_that_share_words():
    config = {"classifier": "knn", "k": 3, "votes": "plain", "concepts": False, "word_ngrams": 1}
    explanation = trained(TOPICS, config).explain("Bola keluar dari lapangan")
    first, second = explanation.details["neighbours"]
    assert (first["row"], first["similarity"]) == (2, pytest.approx(1))
    assert (second["row"], second["label"], second["shared"]) == (1, "Sports", ["bola"])
    assert explanation.details["vote"] == {"Entertainment": 0, "Sports": 1, "Transportation": 0}
    assert "No neighbours" in str(trained(TOPICS, config).explain("zzxq"))


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "manhattan"])
def test_the_vote_is_the_uncalibrated_probability(fit, metric):
    explanation = fit(classifier="knn", calibrate=False, metric=metric).explain(TEXT)
    assert explanation.details["vote"] == pytest.approx(explanation.probabilities, abs=1e-6)
    for neighbour in explanation.details["neighbours"]:
        assert neighbour["label"] == fit.posts.label[neighbour["row"] - 1]


def test_the_path_has_entropies_and_names_a_word_that_the_text_lacks():
    texts = [f"cerah {n}" for n in range(9)] + [f"tidak hujan {n}" for n in range(5)]
    config = {"balance": False, "concepts": False, "ignored_words": ["tidak", "cerah"]}
    tree = textklas.TextClassifier("tree", config=config).fit(texts, ["ya"] * 9 + ["tidak"] * 5)
    explanation = tree.explain("mendung")
    root, leaf = explanation.details["path"]
    assert (root["rows"], round(root["entropy"], 3)) == (14, 0.940)
    assert (root["feature"], root["above"]) == ("NEG_hujan", False)
    assert (leaf["rows"], leaf["entropy"]) == (9, 0)
    assert 'has "NEG_hujan"?' in str(explanation)
    assert math.isclose(tree.explain("tidak hujan").words[1].share, 9 / 14)
