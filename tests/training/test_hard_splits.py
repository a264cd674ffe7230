"""Files whose repeats, order or tiny classes once upset the split."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textklas
from textklas.data.dataset import load_dataset
from textklas.data.examples import Examples
from textklas.data.source import Source
from textklas.training.run import train
from textklas.training.splits import positions

INPUTS = Path(__file__).with_name("inputs")


def split(name, seed, ratio=None):
    examples = load_dataset(Source([INPUTS / name])).examples
    return examples, train(examples, {"classifier": "nb"}, split=ratio, seed=seed).rows


@pytest.mark.parametrize("command_name", ["train", "inspect"])
def test_cut_retweets_are_counted_as_repeats(command, command_name):
    found = command(command_name, INPUTS / "truncated-retweets.csv", "--json").json()
    assert found["repeated_rows"] == 10


def test_train_and_inspect_count_wordless_rows_alike(command, write_csv, topics):
    path = write_csv(
        "a.csv",
        text=[*topics.texts, "...", "!!", "@a", topics.texts[0]],
        label=topics.labels + topics.labels[:4],
    )
    assert [
        command(name, path, "--json").json()["repeated_rows"] for name in ("train", "inspect")
    ] == [1, 1]


@pytest.mark.parametrize("seed", range(10))
def test_no_split_parts_a_cut_retweet_from_its_original(seed):
    for rows in split("truncated-retweets.csv", seed)[1].values():
        assert set(rows) == set(rows ^ 1)


@pytest.mark.parametrize("seed", range(10))
def test_a_stray_label_among_repeats_leaves_its_class_stratified(seed):
    examples, rows = split("conflict-in-repeats.csv", seed, "70/30")
    test = examples.take(rows["test"])
    netral = test.targets[:, examples.classes.index("netral")] & (np.array(test.texts) != "mantap")
    assert netral.sum() in (1, 2)


@given(seed=st.integers(0, 99), copies=st.integers(6, 35))
def test_each_class_gets_the_test_rows_that_it_is_owed_beside_a_large_group(seed, copies):
    labels = np.array([0] * 75 + [1] * (75 + copies) + [0])
    groups = np.append(np.arange(150), [150] * (copies + 1))
    tested = labels[positions(groups, labels[:, None] == [0, 1], seed) >= 0.8]
    assert np.bincount(tested) == pytest.approx(np.bincount(labels) / 5, abs=1.5)


def test_a_reversed_file_gives_the_same_model(command):
    for number in (1, 2):
        assert command("train", INPUTS / f"row-order-{number}.csv", "-o", f"{number}.tkl").code == 0
    assert Path("1.tkl").read_bytes() == Path("2.tkl").read_bytes()


@pytest.mark.parametrize("name", ["linear", "nb", "knn", "svm", "logreg", "tree"])
@settings(max_examples=3)
@given(order=st.permutations(range(90)))
def test_row_order_changes_no_probability(posts, name, order):
    texts, labels = np.array(posts.texts), np.array(posts.labels)
    first, second = (
        textklas.TextClassifier(name).fit(texts[rows], labels[rows]).predict_proba(texts[90:200])
        for rows in (np.arange(90)[::-1], order)
    )
    np.testing.assert_array_equal(first, second)


def test_a_class_with_one_row_is_learned_and_named(command):
    result = command("train", INPUTS / "single-row-class.csv", "--json")
    assert result.json()["unscored_classes"] == ["spam"]
    assert "'spam' has one row" in result.err
    assert "spam" in textklas.load("model.tkl").classes_


def test_texts_with_no_words_are_not_left_out_as_repeats(topics):
    data = Examples.of([*topics.texts[:90], "!!", "..."], topics.labels[:92])
    test = Examples.of([*topics.texts[90:], "???"], [*topics.labels[90:], topics.labels[0]])
    assert train(data, {"classifier": "nb"}, test=test).model.info["overlapping_rows"] == 0


@pytest.mark.parametrize("seed", [-1, 2**40])
def test_any_whole_number_is_a_seed(topics, seed):
    model = textklas.TextClassifier("tree", seed=seed, tune=False).fit(*topics)
    assert model.score(*topics) > 0.9
