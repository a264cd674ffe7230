"""Time one call of a model in a new process, as users meet it.

The process prints the seconds of loading, with one trivial batch, and then those of the call.
"""

import pickle
import statistics
import subprocess
import sys
import time
from typing import Any

from timing import Job, Seconds, duration


class Cold:
    """A contender that calls `method(texts, *more)` on a model that has never seen the texts."""

    def __init__(
        self,
        model: Any,
        texts: Any,
        method: str = "predict",
        *more: Any,
        threads: int | None = None,
    ) -> None:
        self._job, self._loads = pickle.dumps((model, texts, method, more, threads)), []

    def __call__(self) -> Job:
        return self._run

    def _run(self) -> Seconds:
        load, call = subprocess.check_output([sys.executable, __file__], input=self._job).split()
        self._loads.append(float(load))
        return Seconds(call)

    @property
    def note(self) -> str:
        return f" (load {duration(statistics.median(self._loads))})"


if __name__ == "__main__":
    from textklas import load

    source, texts, method, more, threads = pickle.load(sys.stdin.buffer)
    started = time.perf_counter()
    model = load(source)
    model.threads, call = threads, getattr(model, method)
    call(["uji coba"], *more)
    loaded = time.perf_counter()
    call(texts, *more)
    print(loaded - started, time.perf_counter() - loaded)
