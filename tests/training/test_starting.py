import numpy as np
import pytest

import textklas
from textklas import TextClassifier
from textklas.errors import ConfigError, DataError

TEXTS = ["oke", "ampun deh", "besok rapat"]
UNSEEN = ["pelayanannya sangat mengecewakan", "aplikasinya keren, sangat membantu"]


@pytest.mark.parametrize(
    "labels",
    [
        ("positif", "negatif", "netral"),
        ("Positive", "NEGATIVE", "Neutral"),
        ("POS", "neg"),
        ("+", "-"),
    ],
)
def test_labels_are_matched_by_meaning_and_keep_the_users_spelling(labels):
    model = TextClassifier(start="sentimen", knowledge=False, concepts=False)
    model.fit(TEXTS[: len(labels)], labels)
    assert set(model.classes_) == set(labels)
    assert model.predict(UNSEEN).tolist() == [labels[1], labels[0]]


@pytest.mark.parametrize("labels", [(1, 0), ("positif", "spam"), ("positif", "positive")])
def test_labels_that_cannot_be_matched_are_named(labels):
    with pytest.raises(
        DataError, match=r"Cannot match .* 'negatif', 'netral', 'positif'.*--label-map"
    ):
        TextClassifier(start="sentimen").fit(TEXTS[:2], labels)


def test_at_full_weight_it_is_the_starting_model(posts, posts_model, tmp_path):
    settings = {"start_weight": 1, "calibrate": False, "tune": False, "char_ngrams": ()}
    TextClassifier(start=posts_model, **settings).fit(posts.texts[:9], posts.labels[:9]).save(
        tmp_path / "a.tkl"
    )
    once = textklas.load(tmp_path / "a.tkl")
    twice = TextClassifier(start=once, **settings).fit(posts.texts[:9], posts.labels[:9]).model_
    expected = posts_model.decision_function(posts.texts)
    for model in (once, twice):
        assert model.scorer.folded
        np.testing.assert_allclose(model.decision_function(posts.texts), expected, atol=0.02)


def test_rows_that_contradict_the_start_win(posts):
    swapped = [
        {"positif": "negatif", "negatif": "positif"}.get(name, name) for name in posts.labels
    ]
    model = TextClassifier(start="sentimen").fit(posts.texts, swapped)
    assert model.model_.config.start_weight <= 0.05
    assert model.predict(UNSEEN).tolist() == ["positif", "negatif"]


def test_an_explanations_shares_still_add_up():
    model = TextClassifier(start="sentimen").fit(TEXTS, ["positif", "negatif", "netral"]).model_
    data = model.explain(UNSEEN[0]).to_dict()
    total = sum(word["share"] for word in data["words"]) + data["bias"]
    assert total == pytest.approx(model.scorer.scores(UNSEEN[:1]).max(), abs=1e-4)


def test_what_cannot_be_started_from_or_with_is_refused(topics, mixed_topics):
    bayes, neighbours = (TextClassifier(name).fit(*topics) for name in ("nb", "knn"))
    assert TextClassifier(start=bayes).fit(*topics).score(*topics) == 1
    with pytest.raises(ConfigError, match="Cannot start from this knn model"):
        TextClassifier(start=neighbours).fit(*topics)
    with pytest.raises(ConfigError, match=r"nb cannot use start\. Use one of: linear"):
        TextClassifier("nb", start=bayes).fit(*topics)
    with pytest.raises(DataError, match="one label a text, but these rows have several labels"):
        TextClassifier(start=bayes).fit(*mixed_topics)


def test_the_command_starts_from_a_model_and_never_overwrites_it(command, posts_model):
    posts_model.save("old.tkl")
    assert (
        "start"
        in command("train", "contoh-sentimen", "--from", "sentimen", "--no-tune", "--json").json()[
            "blocks"
        ]
    )
    assert (
        "is also the input"
        in command("train", "contoh-sentimen", "--from", "old.tkl", "-o", "old.tkl").err
    )
