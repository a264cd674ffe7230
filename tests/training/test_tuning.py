import numpy as np
import pytest
from scipy.special import softmax

from textklas import TextClassifier
from textklas.classifiers import classifier_type
from textklas.config import make_config, read_settings
from textklas.data.examples import Examples
from textklas.tasks import OneLabel, SeveralLabels
from textklas.training.run import train


def searched(name):
    """Without a model to start from, its weight is not searched."""
    return [
        key
        for key in classifier_type(make_config({"classifier": name})).search
        if key != "start_weight"
    ]


@pytest.fixture(scope="module")
def few_posts(posts):
    return posts.texts[:200], posts.labels[:200]


@pytest.mark.parametrize("name", ["linear", "nb", "knn", "tree"])
def test_search_is_recorded_and_its_choice_is_used(few_posts, name):
    model = TextClassifier(name).fit(*few_posts).model_
    chosen = {trial["setting"]: trial["value"] for trial in model.info["tuning"] if trial["chosen"]}
    assert chosen == {key: getattr(model.config, key) for key in searched(name)}


@pytest.mark.parametrize(
    ("name", "pinned"),
    [
        ("nb", {"alpha": 1.0, "stemmer": "sastrawi"}),
        ("knn", {"k": 2, "votes": "plain"}),
        ("linear", {"C": 0.001, "stopwords": True}),
    ],
)
def test_search_leaves_alone_what_the_user_set(few_posts, name, pinned):
    model = TextClassifier(name, config=pinned).fit(*few_posts).model_
    assert {key: getattr(model.config, key) for key in pinned} == pinned
    tried = {trial["setting"] for trial in model.info["tuning"]}
    assert tried == set(searched(name)) - pinned.keys()


def test_search_can_be_switched_off(few_posts):
    model = TextClassifier("nb", tune=False).fit(*few_posts).model_
    assert model.info["tuning"] == []
    assert model.config.alpha == 1


def test_textbook_knn_chooses_the_best_k_on_validation(posts):
    info = train(Examples.of(*posts), read_settings("textbook-knn")).model.info
    assert {trial["setting"] for trial in info["tuning"]} == {"k"}
    [chosen] = [trial["macro_f1"] for trial in info["tuning"] if trial["chosen"]]
    assert chosen == max(trial["macro_f1"] for trial in info["tuning"])
    assert chosen == pytest.approx(info["scores"]["valid"]["macro_f1"])


@pytest.mark.parametrize(("split", "where"), [(None, "validation rows"), ("80/20", "folds inside")])
def test_model_says_where_its_settings_were_chosen(topics, split, where):
    assert where in train(Examples.of(*topics), {}, split=split).model.info["chosen_on"]


@pytest.mark.parametrize("exaggeration", [0.2, 1, 8])
def test_calibration_recovers_the_true_probabilities(exaggeration):
    rng = np.random.default_rng(0)
    logits = 1.5 * rng.normal(size=(8_000, 3))
    truth = rng.multinomial(1, softmax(logits, 1)).astype(bool)
    scores = logits * exaggeration
    calibrated = OneLabel().calibrate(scores, truth).apply(scores)
    np.testing.assert_allclose(softmax(calibrated, 1), softmax(logits, 1), atol=0.03)


def test_each_label_gets_its_own_threshold():
    truth = np.random.default_rng(0).random((200, 2)) < [0.5, 0.2]
    scores = truth + np.array([5, -3])
    calibrated = SeveralLabels().calibrate(scores, truth).apply(scores)
    np.testing.assert_array_equal(calibrated >= 0, truth)


@pytest.mark.parametrize("name", ["linear", "nb", "knn"])
def test_model_is_not_confident_of_labels_it_only_memorised(posts, name):
    coins = np.random.default_rng(0).integers(2, size=400)
    model = TextClassifier(name, tune=False).fit(posts.texts[:400], coins)
    assert model.predict_proba(posts.texts[400:]).max(1).mean() < 0.6


def test_calibration_mends_naive_bayes_overconfidence(posts):
    errors = {}
    for calibrate in (False, True):
        settings = {"calibrate": calibrate, "features": "counts", "char_ngrams": [2, 5]}
        model = TextClassifier("nb", config=settings, tune=False)
        model.fit(posts.texts[::2], posts.labels[::2])
        errors[calibrate] = model.evaluate(posts.texts[1::2], posts.labels[1::2])[
            "calibration_error"
        ]
    assert errors[True] < errors[False] / 2
