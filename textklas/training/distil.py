"""A fast model taught by a slow one."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from textklas.config import Settings
from textklas.data.examples import Examples, join_examples
from textklas.errors import DataError
from textklas.model.model import Model
from textklas.progress import progress
from textklas.text.repeats import repeat_groups
from textklas.training.evaluation import evaluate
from textklas.training.fitting import fit_model
from textklas.training.splits import share_of, without

_CHUNK_ROWS = 2_048
_TEST_SHARE = 0.2
_MOST_TEACHER_TEST_ROWS = 2_000


def teach(teacher: Model, texts: Sequence[str], min_confidence: float = 0) -> Examples:
    """Return the texts that have tokens, and that `teacher` is sure enough of, with its labels."""
    tags = []
    with progress("Labelling", len(texts)) as advance:
        for start in range(0, len(texts), _CHUNK_ROWS):
            tags.append(teacher.tags(texts[start : start + _CHUNK_ROWS], min_confidence))
            advance(len(tags[-1].codes))
    labelled = np.flatnonzero(np.concatenate([[], *(part.codes for part in tags)]) >= 0)
    if not len(labelled):
        raise DataError(
            "The teacher labelled no text. Give more texts, or a lower --min-confidence."
        )
    flags = teacher.task.decide(np.vstack([part.probabilities for part in tags]) - 0.5)
    return Examples(list(texts), flags, teacher.classes_.tolist(), teacher.task).take(labelled)


def distil(
    teacher: Model,
    texts: Sequence[str],
    settings: Settings,
    *,
    labelled: Examples | None = None,
    test: Examples | None = None,
    min_confidence: float = 0,
    seed: int = 0,
) -> tuple[Model, dict[str, Any]]:
    """Return the student, and the scores and speeds of teacher, student and a plain model.

    Without `test`, a fifth of `labelled` is held out; without either, some of the teacher's own
    labels are, and the scores measure agreement with it. The student never sees a test text.
    """
    if labelled and (unknown := set(labelled.classes) - set(teacher.classes_.tolist())):
        raise DataError(
            f"The teacher does not know the labels {', '.join(sorted(map(str, unknown)))}. "
            f"Match them to {', '.join(map(str, teacher.classes_))} with --label-map."
        )
    chain = teacher.chain
    distinct = np.sort(np.unique(repeat_groups(chain, list(texts)), return_index=True)[1])
    taught = teach(teacher, [texts[row] for row in distinct], min_confidence)
    scored_on = (
        "test rows" if test else "held-out labelled rows" if labelled else "the teacher's labels"
    )
    if not test:
        pool = labelled or taught
        share = _TEST_SHARE if labelled else min(_TEST_SHARE, _MOST_TEACHER_TEST_ROWS / len(pool))
        test = share_of(chain, pool, share, seed)
    lessons, plain = [without(chain, taught, test)], {}
    if labelled:
        own = without(chain, labelled, test)
        lessons = [without(chain, lessons[0], own), own]
        plain = {"plain": fit_model(own, settings, seed)}
    student = fit_model(join_examples(lessons), settings, seed)
    models = {"teacher": teacher, "student": student, **plain}
    report = {name: _measure(model, test) for name, model in models.items()}
    student.info |= {"fitted_on": "teacher-labelled rows", "scores": {"test": report["student"]}}
    return student, {"scored_on": scored_on, "taught_rows": len(lessons[0]), **report}


def _measure(model: Model, test: Examples) -> dict[str, Any]:
    model.predict(test.texts[:1])  # Loading the kernels is no part of the rate.
    started = time.perf_counter()
    evaluation = evaluate(model, test)
    rate = len(test) / (time.perf_counter() - started)
    return evaluation.scores | {"texts_a_second": round(rate)}
