import numpy as np
import pytest
from sklearn import metrics

from textklas import TextClassifier
from textklas.errors import DataError


def scores_of(truth, predicted):
    """Score a model that answers with the text it is given."""
    names = sorted({*truth, *predicted})
    return TextClassifier(config="textbook-nb").fit(names, names).evaluate(predicted, truth)


def test_three_of_five_is_accuracy_0_6():
    assert scores_of(list("ABABA"), list("ABAAB"))["accuracy"] == 0.6


def test_lecture_example_gives_its_rates():
    scores = scores_of(["male", "male", "female", "female"], ["female", "male", "female", "female"])
    expected = {"precision": 2 / 3, "recall": 1, "specificity": 0.5, "f1": 0.8, "support": 2}
    assert {rate: scores["classes"]["female"][rate] for rate in expected} == pytest.approx(expected)
    assert scores["accuracy"] == 0.75
    assert scores["confusion"] == [[2, 0], [1, 1]]


def assert_equal_to_scikit_learn(scores, truth, predicted):
    assert scores["accuracy"] == pytest.approx(metrics.accuracy_score(truth, predicted))
    for mean in ("macro", "micro", "weighted"):
        expected = metrics.precision_recall_fscore_support(
            truth, predicted, average=mean, zero_division=0
        )
        found = [scores[f"{mean}_{rate}"] for rate in ("precision", "recall", "f1")]
        assert found == pytest.approx(expected[:3])
    negatives = metrics.multilabel_confusion_matrix(truth, predicted)[:, 0]
    expected = [
        *metrics.precision_recall_fscore_support(truth, predicted, zero_division=0),
        negatives[:, 0] / negatives.sum(1),
    ]
    rates = ("precision", "recall", "f1", "support", "specificity")
    found = [[row[rate] for row in scores["classes"].values()] for rate in rates]
    np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize(("true", "claimed"), [("aab", "ab"), ("abcd", "aabc"), ("ab", "abc")])
def test_scores_equal_scikit_learns(true, claimed):
    rng = np.random.default_rng(0)
    truth, predicted = (rng.choice(list(names), 80).tolist() for names in (true, claimed))
    scores = scores_of(truth, predicted)
    assert_equal_to_scikit_learn(scores, truth, predicted)
    assert scores["confusion"] == metrics.confusion_matrix(truth, predicted).tolist()


def test_multilabel_scores_equal_scikit_learns(mixed_topics):
    model, texts = TextClassifier(tune=False).fit(*mixed_topics), mixed_topics.texts
    labels = mixed_topics.labels[:100] + mixed_topics.labels[:50]
    truth = np.array([np.isin(model.classes_, row) for row in labels])
    assert_equal_to_scikit_learn(model.evaluate(texts, labels), truth, model.predict(texts))


def test_baseline_is_the_commonest_training_class():
    model = TextClassifier(config="textbook-nb").fit(list("aab"), list("aab"))
    baseline = model.evaluate(list("abbb"), list("abbb"))["baseline"]
    assert baseline == pytest.approx({"accuracy": 0.25, "macro_f1": 0.2})


@pytest.mark.parametrize("rows", [100, 10_000])
def test_bootstrap_interval_is_the_binomial_one(rows):
    scores = scores_of(list("ababababab") * (rows // 10), list("ababababba") * (rows // 10))
    margin = 1.96 * np.sqrt(0.8 * 0.2 / rows)
    for name in ("accuracy", "macro_f1"):
        interval = pytest.approx([0.8 - margin, 0.8 + margin], abs=margin / 5)
        assert scores["intervals"][name] == interval


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    # Every answer has the posterior 2/3, and three of four are right.
    error = scores_of(list("aabb"), list("abbb"))["calibration_error"]
    assert error == pytest.approx(3 / 4 - 2 / 3, abs=1e-6)


def test_label_unknown_to_the_model_counts_as_missed():
    model = TextClassifier(config="textbook-nb").fit(list("ab"), list("ab"))
    scores = model.evaluate(list("abb"), list("abc"))
    assert scores["confusion"] == [[1, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert scores["macro_f1"] == pytest.approx((1 + 2 / 3 + 0) / 3)


@pytest.mark.parametrize(
    ("labels", "message"),
    [([], "no labelled texts"), (["5"], "--label-map"), ([["a", "b"]], "one label a text")],
)
def test_labels_that_cannot_be_scored_are_refused(labels, message):
    model = TextClassifier(config="textbook-nb").fit(list("ab"), list("ab"))
    with pytest.raises(DataError, match=message):
        model.evaluate(["a"] * len(labels), labels)


def test_the_interval_of_many_small_classes_holds_the_score():
    rng, truth = np.random.default_rng(0), np.repeat(np.arange(300), 3)
    predicted = np.where(rng.random(900) < 0.6, truth, rng.permutation(truth))
    scores = scores_of(*([f"k{label}" for label in labels] for labels in (truth, predicted)))
    low, high = scores["intervals"]["macro_f1"]
    assert (low + high) / 2 == pytest.approx(scores["macro_f1"], abs=0.005)
