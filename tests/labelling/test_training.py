"""`train` on the page's output."""

import pytest

from textklas.data.dataset import load_dataset
from textklas.data.source import Source
from textklas.training.run import train


def train_on(person, **options):
    dataset = load_dataset(Source([person.desk.output]))
    run = train(dataset.examples, {"tune": False}, random=dataset.random, **options)
    return {dataset.examples.texts[row] for row in run.rows["test"]}, run


def test_the_test_rows_are_the_random_ones_with_no_options(sit, command):
    asked = (person := sit()).answer(48)
    assert train_on(person)[0] == {each["text"] for each in asked if each["random"]}
    result = command("train", "out.csv", "--json")
    assert result.json()["split"] == {"train": 36, "valid": 0, "test": 12}


@pytest.mark.parametrize(("split", "count"), [("90/10", 5), ("60/20/20", 10), ("100", 0)])
def test_a_split_takes_its_share_from_the_random_rows(sit, split, count):
    asked = (person := sit()).answer(48)
    texts, run = train_on(person, split=split)
    assert len(texts) == count
    assert texts <= {each["text"] for each in asked if each["random"]}
    assert sum(map(len, run.rows.values())) == 48


def test_a_class_met_only_at_random_is_learned(sit):
    person = sit()
    person.desk.set_classes(["langka"])
    person.answer(23)
    (rare,) = person.answer(labels=["langka"])
    assert rare["random"]
    assert train_on(person)[1].model.info["unscored_classes"][-1:] == ["langka"]


def test_a_sample_is_split_as_any_file(sit):
    (person := sit(sample=50)).answer(50)
    assert [len(rows) > 5 for rows in train_on(person)[1].rows.values()] == [True] * 3


def test_one_text_with_two_labels_is_no_slip(sit, command):
    person = sit()
    person.answer(40)
    person.answer(labels=person.desk.classes()[:2])
    assert command("train", "out.csv", "--no-tune").code == 0
    assert not load_dataset(Source([person.desk.output])).examples.task.exclusive
