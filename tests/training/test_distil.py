import pytest

from textklas import TextClassifier
from textklas.data.examples import Examples
from textklas.errors import DataError
from textklas.training.distil import distil

UNTUNED = {"tune": False}


@pytest.fixture(scope="module")
def teacher(topics):
    return TextClassifier("knn", tune=False).fit(*topics).model_


@pytest.mark.parametrize("corpus", ["topics", "mixed_topics"])
def test_student_learns_the_teachers_labels_from_raw_text(request, corpus):
    texts, labels = request.getfixturevalue(corpus)
    teacher = TextClassifier("nb", tune=False).fit(texts, labels).model_
    student, report = distil(teacher, [*texts, *texts, ""], UNTUNED)
    assert (student.config.classifier, student.multilabel) == ("linear", teacher.multilabel)
    assert report["scored_on"] == "the teacher's labels"
    assert report["taught_rows"] + report["student"]["rows"] == len(set(texts))
    assert report["teacher"]["accuracy"] == 1
    assert report["student"]["macro_f1"] > 0.9
    assert "plain" not in report


def test_student_sees_own_rows_once_and_test_rows_never(teacher, topics):
    data = Examples.of(*topics)
    own, test = data.take(range(36)), data.take(range(30, 60))
    student, report = distil(teacher, topics.texts, UNTUNED, labelled=own, test=test)
    assert (report["taught_rows"], student.info["fitted_rows"]) == (90, 120)
    assert [report[name]["rows"] for name in ("teacher", "student", "plain")] == [30] * 3


def test_own_labels_that_the_teacher_lacks_are_refused(teacher, topics):
    with pytest.raises(DataError, match="does not know the labels cuaca"):
        distil(teacher, topics.texts, UNTUNED, labelled=Examples.of(["hujan"], ["cuaca"]))


@pytest.mark.parametrize(("texts", "least"), [([], 0), (["", "@akun"], 0), (["pagi"], 1)])
def test_teacher_that_labels_nothing_is_named(teacher, texts, least):
    with pytest.raises(DataError, match="labelled no text"):
        distil(teacher, texts, UNTUNED, min_confidence=least)
