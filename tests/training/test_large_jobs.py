"""A large job tries its settings on a sample first. Here "large" is made small."""

import numpy as np
import pytest

from textklas import TextClassifier
from textklas.classifiers import linear
from textklas.data.examples import Examples
from textklas.training import samples
from textklas.training.fitting import open_workbench
from textklas.training.run import train
from textklas.training.splits import Fold
from textklas.training.workbench import Workbench


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(samples, "_MANY_ROWS", 50)
    monkeypatch.setattr(samples, "_SAMPLED_ROWS", 40)


@pytest.fixture
def fits(monkeypatch):
    """The config and the number of rows of every fit."""
    made, fit = [], Workbench.fit

    def noting(bench, config, rows):
        made.append((config, len(rows)))
        return fit(bench, config, rows)

    monkeypatch.setattr(Workbench, "fit", noting)
    return made


def test_settings_that_hold_on_the_sample_cost_one_fit_of_all_rows(topics, fits):
    info = train(Examples.of(*topics), {}).model.info
    assert [rows for _, rows in fits if rows > 50] == [info["fitted_rows"]] == [90]
    on_sample = {each["setting"] for each in info["tuning"] if each.get("on_sample")}
    assert on_sample == {"C", "word_ngrams", "negation", "stopwords"}


@pytest.mark.parametrize("seed", range(4))
def test_a_setting_changes_only_if_it_also_wins_on_all_rows(posts, fits, seed):
    run = train(Examples.of(*posts), {}, seed=seed)
    usual, config = open_workbench(Examples.of(*posts), {}, 0).config, run.model.config
    for each in run.model.info["tuning"]:
        value = getattr(usual if each.get("on_sample") else config, each["setting"])
        assert each["chosen"] == (each["value"] == value)
    again = run.bench.fit(config, run.rows["train"]).classifier
    assert np.array_equal(again.parts["bias"], run.model.contents.classifier.parts["bias"])


def test_neither_threads_nor_row_order_change_the_model(posts, monkeypatch, tmp_path):
    for threads, step in (("1", 1), ("3", -1)):
        monkeypatch.setenv("TEXTKLAS_THREADS", threads)
        examples = Examples.of(posts.texts[::step], posts.labels[::step])
        train(examples, {}).model.save(tmp_path / threads)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_the_sample_has_the_largest_classes_and_keeps_the_sides_apart(monkeypatch):
    monkeypatch.setattr(samples, "_SAMPLED_CLASSES", 3)
    labels = [*"a" * 300, *"bbb", *"cc", "d", *"abcd"]
    texts = [f"kata {at}" for at in range(len(labels))]
    bench = open_workbench(Examples.of(texts, labels), {}, 0)
    small, [fold] = samples.sample_of(bench, bench.config, [Fold(*np.split(np.arange(310), [306]))])
    fitted, held_out = map(small.examples.take, fold)
    assert fitted.classes == ["a", "b", "c"]
    assert min(fitted.sizes().values()) >= 1
    assert len(fitted) <= 43
    assert sorted(held_out.texts) == texts[306:309]


@pytest.mark.parametrize("kind", ["several labels", "a label a column", "start", "min_df"])
def test_other_kinds_of_job_are_sampled_too(kind, topics, mixed_topics, monkeypatch):
    monkeypatch.setattr(samples, "_SAMPLED_CLASSES", 2)
    (texts, labels), options = mixed_topics if kind == "several labels" else topics, {}
    if kind == "a label a column":
        labels = np.array([[label, label.upper()[::-1]] for label in labels])
    if kind == "start":
        options = {"start": TextClassifier(tune=False).fit(texts, labels).model_}
    if kind == "min_df":  # The sample has too few rows for any feature.
        options = {"min_df": 41}
    model = TextClassifier("linear", **options).fit(texts, labels)
    assert model.evaluate(texts, labels)["macro_f1"] > 0.9


def test_many_classes_get_fewer_features_unless_the_user_says(topics, monkeypatch):
    monkeypatch.setattr(linear, "_MOST_WEIGHTS", 300)
    widths = [
        TextClassifier(tune=False, **options).fit(*topics).model_.contents.blocks["ngrams"].width
        for options in ({}, {"max_features": 10_000})
    ]
    assert 0 < widths[0] <= 100 < widths[1]
