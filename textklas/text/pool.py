"""Lending each thread a lexicon of its own, so that no lock is needed."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Generic, Protocol, TypeVar

from textklas.compiled.strings import Strings
from textklas.compiled.threads import in_parallel
from textklas.text.texts import Texts

_MOST_IDLE = 16


class Bounded(Protocol):
    """A cache that knows when it should be dropped."""

    def is_full(self) -> bool: ...


Worker = TypeVar("Worker", bound=Bounded)
Result = TypeVar("Result")


class Pool(Generic[Worker]):
    """Workers are caches: dropping one, or using another, never changes a result."""

    def __init__(self, hire: Callable[[], Worker], workers: Iterable[Worker] = ()) -> None:
        self._hire, self._idle = hire, deque(workers, _MOST_IDLE)

    def run(self, work: Callable[[Worker, Strings], Result], texts: Strings) -> Result:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = self._hire()
        result = work(worker, texts)  # A worker that fails half-way is not taken back.
        if not worker.is_full():
            self._idle.append(worker)
        return result

    def map(
        self, work: Callable[[Worker, Strings], Result], texts: Texts, threads: int | None = None
    ) -> list[Result]:
        """Return the result for each shard of `texts`, in order."""
        return in_parallel(
            lambda rows: self.run(work, texts.packed(rows)), texts.shards(threads), threads
        )
