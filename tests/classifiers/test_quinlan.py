import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import entropy
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsRegressor

from textklas import KNNRegressor, TextklasError, TreeClassifier

ROWS = pd.read_csv(Path(__file__).with_name("buys-computer.csv"))
X, Y = ROWS.drop(columns="buys_computer"), ROWS["buys_computer"]


@pytest.mark.parametrize("method", ["id3", "c45"])
def test_the_textbook_tree(method, tmp_path):
    tree = TreeClassifier(method).fit(X, Y)
    assert tree.rules() == [
        "IF age = 31..40 THEN yes",
        "IF age = <=30 AND student = no THEN no",
        "IF age = <=30 AND student = yes THEN yes",
        "IF age = >40 AND credit_rating = excellent THEN no",
        "IF age = >40 AND credit_rating = fair THEN yes",
    ]
    root = tree.gains().query("node == '(root)'").round(4)
    assert root["attribute"].tolist() == ["age", "student", "credit_rating", "income"]
    assert root["gain"].tolist() == [0.2467, 0.1518, 0.0481, 0.0292]
    assert root["gain_ratio"].tolist() == [0.1564, 0.1518, 0.0488, 0.0188]
    assert set(root["entropy"].round(3)) == {0.940}
    assert pickle.loads(pickle.dumps(tree)).predict(X[X.columns[::-1]]).tolist() == Y.tolist()
    boxes = [text.get_text() for text in tree.figure(tmp_path / "tree.png").axes[0].texts]
    assert (len(boxes), boxes[-1]) == (8, "n=14 H=0.940\ngain 0.247")
    assert (tmp_path / "tree.png").read_bytes().startswith(b"\x89PNG")


def test_id3_falls_for_many_values_and_c45_does_not():
    rows = X.assign(
        day=[f"d{at // 2}" for at in np.argsort(np.argsort(Y.to_numpy(), kind="stable"))]
    )
    rows["sure"] = np.where((Y == "no") & (rows.index != 13), "a", "b")
    assert TreeClassifier("id3").fit(rows, Y).rules()[0].startswith("IF day")
    assert TreeClassifier("c45").fit(rows, Y).rules()[0].startswith("IF sure")


def test_a_gap_is_treated_as_in_quinlans_book():
    # The book's own example: without this cell, gain 0.199 and split info 1.809.
    tree = TreeClassifier("id3").fit(X.assign(age=X["age"].mask(X.index == 11)), Y)
    age = tree.gains().iloc[0]
    assert (age["attribute"], round(age["gain"], 3), round(age["split_info"], 3)) == (
        "age",
        0.199,
        1.809,
    )


@pytest.mark.parametrize("age", [None, "never seen"])
def test_a_row_with_no_answer_follows_every_branch(age):
    row = pd.DataFrame([[age, "low", "no", "fair"]], columns=X.columns)
    np.testing.assert_allclose(TreeClassifier().fit(X, Y).predict_proba(row), [[5 / 14, 9 / 14]])


def test_numbers_get_thresholds_and_noise_is_pruned():
    heights = pd.DataFrame({"cm": np.arange(-20, 20)})
    labels = np.where((heights["cm"] > 0) ^ heights["cm"].isin([-10]), "tall", "short")
    pruned = TreeClassifier("c45").fit(heights, labels)
    assert pruned.rules() == ["IF cm <= 0.5 THEN short", "IF cm > 0.5 THEN tall"]
    assert pruned.figure(lang="id").axes[0].texts[0].get_text().startswith("cm <= 0,5")
    assert len(TreeClassifier("c45", pruning_confidence=0).fit(heights, labels).rules()) > 2
    assert TreeClassifier("id3").fit(heights, labels).score(heights, labels) == 1


def test_id3_learns_exclusive_or():
    rows, labels = [["a", "a"], ["a", "b"], ["b", "a"], ["b", "b"]], [0, 1, 1, 0]
    assert TreeClassifier("id3").fit(rows, labels).predict(rows).tolist() == labels


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from(["id3", "c45"]))
def test_gains_weights_and_row_order_on_any_table(seed, method):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"n": rng.integers(-3, 4, 40) / 2, "c": rng.choice(list("pqr"), 40)})
    labels, weights = rng.choice(list("xyz"), 40), rng.integers(1, 3, 40)

    def left(groups):
        table = pd.crosstab(groups, labels).to_numpy()
        return table.sum(1) @ entropy(table, base=2, axis=1) / 40

    gains = TreeClassifier("id3").fit(rows, labels).gains().query("node == '(root)'")["gain"]
    best = min(left(rows["n"] > value) for value in set(rows["n"]))
    expected = left(np.zeros(40)) - np.sort([best, left(rows["c"])])
    np.testing.assert_allclose(gains, expected, atol=1e-9)

    rows = rows.mask(rng.random(rows.shape) < 0.15)
    weighted = TreeClassifier(method).fit(rows, labels, weights).predict_proba(rows)
    copies = rng.permutation(np.repeat(np.arange(40), weights))
    repeated = TreeClassifier(method).fit(rows.iloc[copies], labels[copies]).predict_proba(rows)
    np.testing.assert_allclose(weighted, repeated, atol=1e-9)
    np.testing.assert_allclose(weighted.sum(1), 1)


def test_it_is_an_estimator_that_names_its_mistakes():
    assert cross_val_score(TreeClassifier("id3"), pd.concat([X] * 3), [*Y] * 3, cv=3).mean() == 1
    with pytest.raises(TextklasError, match='"id3" or "c45"'):
        TreeClassifier("cart").fit(X, Y)
    with pytest.raises(TextklasError, match="'age' is missing"):
        TreeClassifier().fit(X, Y).predict(X.drop(columns="age"))


def test_knn_regression_matches_the_worked_example():
    rows = np.column_stack([[158, 170, 183, 191, 155, 163, 180, 158, 170], [1] * 4 + [0] * 5])
    model = KNNRegressor(k=3).fit(rows, [64, 86, 84, 80, 49, 59, 67, 54, 67])
    queries = [[168, 1], [180, 1], [160, 0], [169, 0]]
    assert model.predict(queries).round(3).tolist() == [70.667, 79, 59, 70.667]
    assert round(model.score(queries, [65, 96, 52, 67]), 4) == 0.6291


@settings(max_examples=10)
@given(st.integers(0, 999), st.sampled_from(["euclidean", "manhattan", "cosine"]))
def test_knn_regression_matches_scikit_learn(seed, metric):
    rows, queries = np.random.default_rng(seed).normal(size=(2, 30, 4))
    ours = KNNRegressor(4, metric=metric).fit(rows[:, 1:], rows[:, 0]).predict(queries[:, 1:])
    peer = KNeighborsRegressor(4, metric=metric).fit(rows[:, 1:], rows[:, 0])
    np.testing.assert_allclose(ours, peer.predict(queries[:, 1:]))


def test_the_textbook_file_gives_the_textbook_report(command, tmp_path):
    table = Path(__file__).with_name("buys-computer.csv")
    options = "--all-columns --classifier id3 --split 100 --report r.html --lang en"
    assert command("train", table, *options.split()).code == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "age = &gt;40 &amp; credit_rating = fair" in page
    assert all(figure in page for figure in ("5 leaves", "0.940", "0.247", "0.156"))
