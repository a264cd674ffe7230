"""What goes on while a person labels: fitting the model, and keeping the output up to date."""

import gc
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from textklas.labelling.desk import Desk
from textklas.labelling.learning import Advice, Learner, advise

_CANDIDATES = 20_000  # The model chooses among so many open texts, however large the file.
_KEYWORD_TEXTS = 5_000
_PAUSE_SECONDS = 0.5


def learn(desk: Desk, learner: Learner) -> Advice:
    """Fit a model to the answers so far, and rank the texts that it may choose."""
    places = np.flatnonzero(desk.places()[1] & ~desk.questions.reserved)[:_CANDIDATES]
    answers = list(desk.journal.current.values())
    return advise(learner, answers, desk.classes(), places, desk.questions.texts(places))


@contextmanager
def working(desk: Desk, learner: Learner) -> Iterator[None]:
    """Keep `desk` advised and saved for the length of the block."""
    stopped, learned = threading.Event(), None
    learner = replace(learner, texts=desk.questions.unreserved(_KEYWORD_TEXTS))

    def refresh() -> None:
        nonlocal learned
        if learned is not (current := desk.journal.current):
            learned, desk.advice = current, learn(desk, learner)
            gc.collect()  # A fit leaves few but large objects, which would pile up for hours.

    def repeat(job: Callable[[], None]) -> None:
        rest = 0.0
        while not stopped.wait(rest):
            began = time.monotonic()
            job()
            rest = max(_PAUSE_SECONDS, time.monotonic() - began)  # Leaves the page half the time.

    threads = [threading.Thread(target=repeat, args=[job]) for job in (refresh, desk.save)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopped.set()
        desk.save()
        for thread in threads:
            thread.join()
        desk.journal.close()
