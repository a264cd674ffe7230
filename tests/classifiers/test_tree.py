import numpy as np
import pytest

from textklas import TextClassifier


def test_node_with_nine_and_five_rows_has_entropy_0_940(plain_words):
    texts, labels = ["cerah"] * 9 + ["hujan"] * 5, ["main"] * 9 + ["batal"] * 5
    model = TextClassifier("tree", config=plain_words).fit(texts, labels).model_
    assert model.contents.classifier.parts["entropies"] == pytest.approx([0.940, 0, 0], abs=5e-4)


def test_probabilities_are_the_shares_of_the_leaf(plain_words):
    texts, labels = ["cerah"] * 4 + ["hujan"] * 5, list("aaab" + "abbbb")
    model = TextClassifier("tree", config=plain_words | {"pruning": 0}).fit(texts, labels)
    np.testing.assert_allclose(model.predict_proba(["cerah", "hujan"]), [[0.75, 0.25], [0.2, 0.8]])


def test_pruning_gives_up_fitting_every_row(plain_words, bare_posts):
    whole, pruned = (
        TextClassifier("tree", config=plain_words | {"pruning": pruning}).fit(*bare_posts)
        for pruning in (0, 0.02)
    )
    assert whole.score(*bare_posts) > 0.99
    assert pruned.score(*bare_posts) < 0.8
