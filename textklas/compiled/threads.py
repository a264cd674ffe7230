"""Spreading work over threads. No thread outlives a call, so forking is safe."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from textklas.errors import ConfigError

Job = TypeVar("Job")
Result = TypeVar("Result")

THREADS_VARIABLE = "TEXTKLAS_THREADS"
_MOST_BY_DEFAULT = 8  # Each thread keeps a lexicon, and more than this gain little.


def thread_count(asked: int | None = None) -> int:
    """Return `asked`, else the environment's setting, else the number of usable cores."""
    value = os.environ.get(THREADS_VARIABLE) if asked is None else asked
    if value in (None, ""):
        usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
        return min(usable or os.cpu_count() or 1, _MOST_BY_DEFAULT)
    if not str(value).isdecimal() or not int(str(value)):
        raise ConfigError(f"The number of threads must be 1 or more, not {value!r}.")
    return int(str(value))


def in_parallel(
    work: Callable[[Job], Result], jobs: Sequence[Job], threads: int | None = None
) -> list[Result]:
    """Return `work(job)` for each job, in order."""
    if len(jobs) < 2 or (threads := thread_count(threads)) == 1:
        return [work(job) for job in jobs]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, jobs))


def in_order(
    work: Callable[[Job], Result], finish: Callable[[Result], object], jobs: Iterable[Job]
) -> None:
    """Call `finish(work(job))` for a stream of jobs, holding only a few at a time.

    The work is done side by side. The results are finished one at a time, in the order of the jobs.
    """

    def run(job: Job, earlier: Future[None] | None) -> None:
        result = work(job)
        # Each thread finishes in its turn, so that answers do not wait for a slow pipe's next job.
        if earlier:
            earlier.result()
        finish(result)

    threads, running = thread_count(), deque[Future[None]]()
    with ThreadPoolExecutor(threads) as pool:
        for job in jobs:
            running.append(pool.submit(run, job, running[-1] if running else None))
            if len(running) > threads + 1 or (len(running) > 1 and running[0].done()):
                running.popleft().result()
        if running:
            running[-1].result()
