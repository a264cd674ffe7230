import numpy as np
import pytest
from sklearn.metrics import f1_score

import textklas
from textklas.data.examples import Examples
from textklas.labelling.background import learn
from textklas.labelling.learning import Learner, most_doubtful, progress


@pytest.fixture(scope="module")
def examples(topics):
    return Examples.of(*topics)


def test_a_text_between_two_classes_is_asked_first(examples, topics):
    texts = [*topics.texts[:5], "harga saham nasi sambal"]
    assert most_doubtful(Learner().fit(examples), texts)[0] == 5


def test_only_chosen_texts_have_a_suggestion_and_they_follow_the_models_order(sit):
    (person := sit()).answer(40)
    advice = person.desk.advice = learn(person.desk, Learner())
    asked = person.answer(4)
    assert [len(each["suggested"]) for each in asked] == [1, 1, 1, 0]
    assert [each["text"] for each in asked[:3]] == person.desk.questions.texts(
        advice.doubtful[:3]
    ).to_pylist()
    assert not person.desk.questions.reserved[advice.doubtful].any()


def test_the_score_is_from_random_rows_that_the_model_never_saw(sit):
    person, wrong = sit(), {"ekonomi": "kuliner", "kuliner": "olahraga", "olahraga": "ekonomi"}
    for at in range(100):
        truth = person.truth[(question := person.desk.state()["question"])["text"]]
        person.desk.answer(int(question["key"]), [wrong[truth] if at % 8 == 3 else truth])
    advice = learn(person.desk, Learner())
    texts, labels = zip(
        *[(r["text"], r["label"]) for r in person.rows() if r["picked"] == "random"], strict=True
    )
    assert (advice.model.info["fitted_rows"], advice.score["rows"]) == (75, 25)
    expected = f1_score(labels, advice.model.predict(list(texts)), average="macro")
    assert advice.score["now"] == pytest.approx(expected)
    assert advice.score["range"][0] < expected < advice.score["range"][1] < 0.9


def test_the_trend_tells_a_gain_from_none(examples, topics):
    good = Learner().fit(examples)
    poor = Learner().fit(Examples.of(topics.texts[:2], topics.labels[:2]))
    assert progress(good, poor, examples)["trend"] == "rising"
    assert progress(good, good, examples)["trend"] == "flat"
    assert progress(good, good, examples.take(np.arange(30)))["trend"] == "unclear"
    assert progress(good, poor, examples.take(np.array([0, 1, 0, 1, 2])))["trend"] == "unclear"


def test_a_starting_model_suggests_at_once_in_the_users_spelling_and_gives_way_to_a_new_class(sit):
    texts = [f"Aplikasinya bagus sekali, mantap {number}" for number in range(40)]
    person = sit(texts, classes=["positive", "negative", "neutral"])
    learner = Learner(textklas.load("sentimen"))
    person.desk.advice = learn(person.desk, learner)
    assert person.answer(labels=["positive"])[0]["suggested"] == ["positive"]
    person.answer(labels=["negative"])
    assert "start" in learn(person.desk, learner).model.info["blocks"]
    person.desk.set_classes(["spam"])
    person.answer(labels=["spam"])
    assert "spam" in learn(person.desk, learner).model.classes_


@pytest.mark.parametrize("sample", [None, 100])
def test_learning_copes_with_no_answers_several_labels_and_nothing_left(sit, topics, sample):
    person = sit(topics.texts[:100], sample=sample)
    assert learn(person.desk, Learner()).model is None
    person.answer(1, ["ekonomi", "kuliner"])
    person.desk.answer(int(person.desk.state()["question"]["key"]), [])
    person.answer(98)
    advice = learn(person.desk, Learner())
    assert advice.model.multilabel
    assert advice.score["now"] > 0.8


def test_keywords_suggest_before_any_answer_and_take_a_new_class(sit):
    person = sit()
    words = {
        "ekonomi": ["saham", "pajak"],
        "kuliner": ["soto", "nasi"],
        "olahraga": ["bola", "liga"],
    }
    learner = Learner(keywords=words, texts=person.desk.questions.unreserved(200))
    advice = learn(person.desk, learner)
    assert not len(advice.doubtful)
    model = advice.model
    assert model.predict(["wasit gawang stadion", "sate gulai"]).tolist() == ["olahraga", "kuliner"]
    person.desk.set_classes(["lain"])
    person.answer(labels=["lain"])
    assert learn(person.desk, learner).model.classes_.tolist() == [*words, "lain"]
    person.answer(80)
    assert "keywords" not in learn(person.desk, learner).model.info
    person.answer(labels=["lain", "ekonomi"])
    assert learn(person.desk, learner).model.multilabel
