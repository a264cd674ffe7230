"""Timing contenders in turn, so that a busy moment hurts them alike."""

import os
import select
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Job = Callable[[], Any]
# Does the untimed set-up, such as loading a model afresh, and returns the job to time.
Contender = Callable[[], Job]

REPEATS = 5


class Seconds(float):
    """What a job returns if it timed itself, in another process."""


def race(*contenders: Contender, repeats: int = REPEATS) -> list[float]:
    """Return each contender's median seconds."""
    seconds: list[list[float]] = [[] for _ in contenders]
    for _ in range(repeats):
        for contender, taken in zip(contenders, seconds, strict=True):
            job = contender()
            started = time.perf_counter()
            own = job()
            taken.append(own if isinstance(own, Seconds) else time.perf_counter() - started)
    return [statistics.median(taken) for taken in seconds]


def ready(function: Callable[..., Any], *arguments: Any) -> Contender:
    """A contender that needs no set-up."""
    return lambda: lambda: function(*arguments)


class Process:
    """A contender that runs Python with `arguments`, and notes its peak memory (Linux only)."""

    def __init__(self, *arguments: Any, stdin: Path | None = None) -> None:
        self.arguments, self.stdin, self.peak_mb = list(map(str, arguments)), stdin, 0

    def __call__(self) -> Job:
        return self._run

    @property
    def note(self) -> str:
        return f", {self.peak_mb:,} MB" * (self.peak_mb > 100)

    def _run(self) -> None:
        feeder = self.stdin and subprocess.Popen(["cat", self.stdin], stdout=subprocess.PIPE)
        process = subprocess.Popen(
            [sys.executable, *self.arguments],
            stdin=feeder and feeder.stdout,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        # The kernel's own count for a child would start from this large process's size.
        status = Path(f"/proc/{process.pid}/status")
        watcher = os.pidfd_open(process.pid)
        while not select.select([watcher], [], [], 0.05)[0]:
            peak = status.read_text().partition("VmHWM:")[2].split()[:1] or [0]
            self.peak_mb = max(self.peak_mb, int(peak[0]) // 1024)
        os.close(watcher)
        if process.wait():
            raise RuntimeError(f"Failed: python {' '.join(self.arguments)}")


def outcome(contender: Contender, seconds: float) -> str:
    """Return a contender's time, with what else it noted."""
    return duration(seconds) + getattr(contender, "note", "")


def print_row(cells: Sequence[Any]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(names)
    print("|---" * len(names) + "|")


def duration(seconds: float) -> str:
    if seconds < 0.001:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
