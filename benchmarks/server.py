"""Time `textklas serve` beside FastAPI + scikit-learn, then each of its jobs, then 64 clients.

python benchmarks/server.py LABELLED TEXTS ASPECTS [--seconds 60]

Everything runs on loopback. Give some 65,000 texts or more.
"""

import http.client
import multiprocessing
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from random import Random
from socket import socket
from statistics import median
from typing import Any

import msgspec
import pandas as pd
import psutil
import served
from fastapi import FastAPI
from pydantic import BaseModel
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from timing import print_header, print_row

import textklas
from textklas.model.model import AnyModel
from textklas.serve.server import listen, serve_until_stopped

ROUNDS, CLIENTS = 5, 64
MOST_A_ROUND = {1: 1_000, 100: 20_000}
# A path, its usual texts a request, and how many requests are timed.
JOBS = [
    ("/predict", 100, 15),
    ("/tag?summary=true", 1_000, 3),
    ("/explain", 1, 15),
    ("/explain?entities=true", 1, 15),
    ("/monitor", 500, 1),
]
JOBS_SERVED = {"default": 5, "a label a column": 4, "entitas": 2}  # The first so many.


class Batch(BaseModel):
    """The peer's request."""

    texts: list[str]


def run_peer(pipeline: Any, listener: socket) -> None:
    app = FastAPI()

    @app.post("/predict")
    async def predict(batch: Batch) -> dict[str, list[dict[str, Any]]]:  # Faster than a thread.
        chances = pipeline.predict_proba(batch.texts)
        pairs = zip(
            pipeline.classes_[chances.argmax(1)].tolist(), chances.max(1).tolist(), strict=True
        )
        return {"results": [{"predicted": label, "confidence": sure} for label, sure in pairs]}

    serve_until_stopped(app, listener)  # With the parser and every setting that ours has.


@contextmanager
def peer_server(pipeline: Any) -> Iterator[int]:
    with listen("127.0.0.1", 0) as listener:
        spawn = multiprocessing.get_context("spawn")
        process = spawn.Process(target=run_peer, args=(pipeline, listener))
        process.start()
        try:
            yield listener.getsockname()[1]
        finally:
            process.terminate()
            process.join()


@contextmanager
def our_server(model: AnyModel) -> Iterator[tuple[int, psutil.Process]]:
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.tkl"))
        command = [sys.executable, "-m", "textklas", "serve", path, "--port", "0", "--token", ""]
        with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
            try:
                # On a first run, a note about compiling comes before the address.
                ports = (re.search(r":(\d+)/", line) for line in process.stderr)
                port = next(filter(None, ports), None) or sys.exit("The server did not start.")
                yield int(port[1]), psutil.Process(process.pid)
            finally:
                process.terminate()


def connect(port: int) -> closing[http.client.HTTPConnection]:
    return closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60))


def post(connection: http.client.HTTPConnection, texts: Sequence[str]) -> list[dict[str, Any]]:
    body = msgspec.json.encode({"texts": texts})  # A quick client, so that the servers are timed.
    connection.request("POST", "/predict", body, {"Content-Type": "application/json"})
    return msgspec.json.decode(connection.getresponse().read())["results"]


def rate(port: int, texts: list[str], size: int) -> float:
    with connect(port) as connection:
        post(connection, ["pemanasan"])
        start = time.perf_counter()
        for at in range(0, len(texts), size):
            post(connection, texts[at : at + size])
        return len(texts) / (time.perf_counter() - start)


def compare(ports: Sequence[int], texts: list[str]) -> None:
    """The servers take turns, and neither sees a text twice."""
    print_header("texts a request", "textklas, texts/s", "FastAPI + scikit-learn", "ratio")
    for size, most in MOST_A_ROUND.items():
        count = min(most, len(texts) // ROUNDS // (2 if size == 1 else 1))
        parts = [texts[at * count : (at + 1) * count] for at in range(ROUNDS)]
        texts = texts[ROUNDS * count :]
        rates = [[rate(port, part, size) for port in ports] for part in parts]
        ours, theirs = map(median, zip(*rates, strict=True))
        print_row([size, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}x"])


def request_body(path: str, texts: list[str]) -> bytes:
    if path.startswith("/predict"):
        return msgspec.json.encode({"texts": texts})
    if path.startswith("/explain"):
        return msgspec.json.encode({"text": " ".join(texts)})
    dates = pd.date_range("2025-01-01", "2025-03-31", len(texts)).floor("s")
    return pd.DataFrame({"text": texts, "created_at": dates}).to_csv(index=False).encode()


def latency(port: int, path: str, texts: list[str]) -> float:
    body = request_body(path, texts)
    with connect(port) as connection:
        connection.connect()
        start = time.perf_counter()
        connection.request("POST", path, body)
        answer = connection.getresponse()
        content = answer.read()
        if answer.status != 200:
            sys.exit(f"{path} failed: {content!r}")
        return time.perf_counter() - start


def time_jobs(models: dict[str, AnyModel], texts: list[str]) -> None:
    """Each model has a new server, which sees no text twice. A job's first request is not timed."""
    print_header("model", "request", "texts", "time", "with ten times the texts")
    for name, model in models.items():
        unseen = iter(texts)
        with our_server(model) as (port, _):
            for path, size, count in JOBS[: JOBS_SERVED[name]]:
                sizes = [size, *[size] * count, *[10 * size] * count]
                _, *seconds = (latency(port, path, list(islice(unseen, n))) for n in sizes)
                times = (f"{1e3 * median(s):,.1f} ms" for s in (seconds[:count], seconds[count:]))
                print_row([name, f"`{path}`", f"{size:,}", *times])


def endure(
    port: int, server: psutil.Process, model: textklas.Model, texts: list[str], seconds: float
) -> bool:
    """Check every answer against the model's own, and watch the server's memory."""
    tagged = model.tag(texts).astype(object)
    right = tagged.where(tagged.notna(), None).to_dict("records")
    end = time.monotonic() + seconds

    def client(seed: int) -> Counter[str]:
        random, tally = Random(seed), Counter[str]()
        with connect(port) as connection:
            while time.monotonic() < end:
                rows = random.choices(range(len(texts)), k=random.choice((1, 1, 10, 100, 1_000)))
                tally["requests"] += 1
                try:
                    answers = post(connection, [texts[row] for row in rows])
                    tally["mixed up"] += answers != [right[row] for row in rows]
                except (OSError, http.client.HTTPException, KeyError, ValueError):
                    tally["errors"] += 1
                    connection.close()
        return tally

    with ThreadPoolExecutor(CLIENTS) as pool:
        tallies, memory = pool.map(client, range(CLIENTS)), []
        for _ in range(6):
            time.sleep(seconds / 6)
            memory.append(f"{server.memory_info().rss / 2**20:.0f}")
        total = sum(tallies, Counter())
    print(
        f"\n{CLIENTS} clients for {seconds:g} s: {total['requests']:,} requests, {total['errors']} "
        f"errors, {total['mixed up']} mixed up. MB after each sixth: {', '.join(memory)}."
    )
    return not (total["errors"] or total["mixed up"])


def main() -> None:
    parser = served.parser(__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="How long the 64 clients go on.")
    options = parser.parse_args()
    examples, texts, models = served.inputs(options)
    pipeline = make_pipeline(TfidfVectorizer(), MultinomialNB()).fit(*examples)
    with our_server(model := models["default"]) as (port, process):
        with peer_server(pipeline) as peer_port:
            compare((port, peer_port), texts)
        time_jobs(models, texts)
        sys.exit(0 if endure(port, process, model, texts, options.seconds) else 1)


if __name__ == "__main__":
    main()
