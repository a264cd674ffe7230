from itertools import combinations

import numpy as np
import pytest

from textklas.data.examples import Examples
from textklas.errors import ConfigError, DataError
from textklas.training.run import train

QUICK = {"classifier": "nb", "tune": False}


def parts_of(run):
    return {name: run.bench.examples.take(rows) for name, rows in run.rows.items()}


def texts_of(run):
    return {name: set(part.texts) for name, part in parts_of(run).items()}


@pytest.mark.parametrize(
    ("split", "shares"),
    [
        (None, [0.6, 0.2, 0.2]),
        ("70/10/20", [0.7, 0.1, 0.2]),
        ("80/20", [0.8, 0, 0.2]),
        ("90:10", [0.9, 0, 0.1]),
        ("0.7/0.3", [0.7, 0, 0.3]),
        ("100", [1, 0, 0]),
    ],
)
def test_each_class_is_split_in_the_ratio(topics, split, shares):
    sizes = {"a": 100, "b": 40, "c": 10}
    labels = [name for name, size in sizes.items() for _ in range(size)]
    run = train(Examples.of(topics.texts, labels), QUICK, split=split)
    assert sorted(np.concatenate(list(run.rows.values()))) == list(range(150))
    for part, share in zip(parts_of(run).values(), shares, strict=True):
        assert part.sizes() == {name: round(size * share) for name, size in sizes.items()}
    assert run.model.info["fitted_rows"] == len(run.rows["train"])


@pytest.mark.parametrize("split", ["60/30", "0/100", "a/b", "25/25/25/25", "-10/110", "80/"])
def test_impossible_split_is_refused(topics, split):
    with pytest.raises(ConfigError, match="Cannot use the split"):
        train(Examples.of(*topics), QUICK, split=split)


def test_split_follows_the_seed_and_not_the_row_order(topics):
    first, backwards, other = (
        texts_of(train(Examples.of(topics.texts[::step], topics.labels[::step]), QUICK, seed=seed))
        for step, seed in [(1, 1), (-1, 1), (1, 2)]
    )
    assert first == backwards != other


def test_smallest_class_that_can_be_split_is_both_learned_and_tested(topics):
    texts, labels = [*topics.texts, "hujan", "badai", "angin"], [*topics.labels, *["cuaca"] * 3]
    parts = parts_of(train(Examples.of(texts, labels), QUICK))
    assert parts["train"].sizes()["cuaca"] >= parts["test"].sizes()["cuaca"] == 1


def test_multilabel_split_has_every_label_in_every_part(mixed_topics):
    parts = parts_of(train(Examples.of(*mixed_topics), QUICK))
    assert [len(part) for part in parts.values()] == pytest.approx([90, 30, 30], abs=3)
    assert all(min(part.sizes().values()) >= 5 for part in parts.values())


def test_repeats_stay_on_one_side_of_splits_and_folds(topics):
    forms = ["{}", "RT @akun: {}", "{}!!! https://t.co/x"]
    texts = [form.format(text) for form in forms for text in topics.texts]
    texts += [text.upper() for text in topics.texts]
    run = train(Examples.of(texts, topics.labels * 3 + sorted(topics.labels)), QUICK)
    sides = [*combinations(run.rows.values(), 2), *run.bench.folds(np.arange(600), 5)]
    assert [set(one % 150) & set(other % 150) for one, other in sides] == [set()] * 8
    assert sum(map(len, run.rows.values())) == 600
    assert run.model.info["repeated_rows"] == 450


def test_folds_are_stratified_and_hold_out_each_row_once(topics):
    bench = train(Examples.of(*topics), QUICK).bench
    held_out = [fold.held_out for fold in bench.folds(np.arange(150), 5)]
    assert sorted(np.concatenate(held_out)) == list(range(150))
    assert [bench.examples.targets[rows].sum(0).tolist() for rows in held_out] == [[10] * 3] * 5


@pytest.mark.parametrize(
    ("given", "sizes"),
    [(["valid", "test"], [90, 30, 30]), (["test"], [90, 0, 30]), (["valid"], [72, 30, 18])],
)
def test_given_files_are_used_as_they_are(topics, given, sizes):
    data = Examples.of(*topics)
    files = {"valid": data.take(range(90, 120)), "test": data.take(range(120, 150))}
    parts = parts_of(train(data.take(range(90)), QUICK, **{name: files[name] for name in given}))
    assert [len(part) for part in parts.values()] == sizes
    assert [parts[name].texts for name in given] == [files[name].texts for name in given]


def test_training_rows_that_repeat_a_given_test_text_are_left_out(topics):
    data = Examples.of(*topics)
    run = train(data.take(range(130)), QUICK, test=data.take(range(120, 150)))
    assert texts_of(run)["train"] == set(topics.texts[:120])
    assert run.model.info["overlapping_rows"] == 10


@pytest.mark.parametrize(
    ("test", "split", "message"),
    [
        ((["hujan"], ["cuaca"]), None, "labels that the training rows lack: 'cuaca'"),
        (([], []), None, "test file has no labelled texts"),
        ((["bola", "nasi"], ["a", "b"]), None, "Every training text is also"),
        ((["soto"], ["b"]), "80/20", "--split has no effect"),
    ],
)
def test_unusable_test_file_is_refused(test, split, message):
    with pytest.raises((DataError, ConfigError), match=message):
        train(
            Examples.of(["bola", "nasi"], ["a", "b"]), QUICK, test=Examples.of(*test), split=split
        )


@pytest.mark.parametrize("classifier", ["linear", "nb", "knn"])
def test_nothing_is_learned_from_test_rows(posts, classifier):
    data = Examples.of(*posts)
    other = Examples.of([f"{text} zzq" for text in posts.texts[200:400]], posts.labels[:200])
    first, second = (
        train(data.take(range(200)), {"classifier": classifier}, test=test).model
        for test in (data.take(range(400, 500)), other)
    )
    texts = [*posts.texts, "zzq"]
    assert first.info["tuning"] == second.info["tuning"] != []
    assert first.contents.common_words == second.contents.common_words
    np.testing.assert_array_equal(first.predict_proba(texts), second.predict_proba(texts))


def test_refit_uses_every_row_and_keeps_the_honest_scores(posts):
    plain, refitted = (
        train(Examples.of(*posts), QUICK, refit=flag).model for flag in (False, True)
    )
    assert (plain.info["fitted_on"], refitted.info["fitted_on"]) == ("training rows", "all rows")
    assert refitted.info["fitted_rows"] == len(posts.texts)
    assert refitted.info["scores"] == plain.info["scores"]
    right = [(model.predict(posts.texts) == posts.labels).sum() for model in (plain, refitted)]
    assert right[0] < right[1]
