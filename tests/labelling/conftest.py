import csv
from contextlib import ExitStack

import pyarrow as pa
import pytest

from textklas.labelling.desk import Desk
from textklas.labelling.questions import Questions


class Person:
    """Someone at a desk, who knows each text's label."""

    def __init__(self, desk, truth):
        self.desk, self.truth = desk, truth

    def answer(self, count=1, labels=None):
        asked = []
        for _ in range(count):
            asked.append(question := self.desk.state()["question"])
            self.desk.answer(int(question["key"]), labels or [self.truth[question["text"]]])
        return asked

    def rows(self):
        with self.desk.output.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def labels(self):
        return {row["text"]: row["label"] for row in self.rows()}


@pytest.fixture
def sit(tmp_path, topics):
    """Sit down at a desk. Whoever had the same output gets up first, without tidying."""
    desks = {}
    with ExitStack() as stack:

        def start(texts=topics.texts, output="out.csv", sample=None, classes=None):
            if output in desks:
                desks[output].journal.close()
            questions = Questions(pa.chunked_array([list(texts)]), sample)
            classes = sorted(set(topics.labels)) if classes is None else classes
            desk = desks[output] = Desk(questions, tmp_path / output, classes)
            stack.callback(desk.journal.close)
            return Person(desk, dict(zip(topics.texts, topics.labels, strict=True)))

        yield start
