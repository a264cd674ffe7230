"""Time `textklas serve` beside FastAPI + scikit-learn on loopback, then load it with 64 clients.

python benchmarks/server.py LABELLED TEXTS [--seconds 60]
"""

import argparse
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
from pathlib import Path
from random import Random
from socket import socket
from statistics import median
from typing import Any

import msgspec
import psutil
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import textklas
from textklas.serve.server import listen

ROUNDS, CLIENTS = 5, 64
MOST_A_ROUND = {1: 1_000, 100: 20_000}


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

    uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])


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
def our_server(model: textklas.Model) -> Iterator[tuple[int, psutil.Process]]:
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.tkl"))
        command = [sys.executable, "-m", "textklas", "serve", path, "--port", "0", "--token", ""]
        with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
            try:
                line = process.stderr.readline()
                port = re.search(r":(\d+)/", line) or sys.exit(line)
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
    print("| texts a request | textklas, texts/s | FastAPI + scikit-learn | ratio |")
    print("|--:|--:|--:|--:|")
    for size, most in MOST_A_ROUND.items():
        count = min(most, len(texts) // ROUNDS // (2 if size == 1 else 1))
        parts = [texts[at * count : (at + 1) * count] for at in range(ROUNDS)]
        texts = texts[ROUNDS * count :]
        rates = [[rate(port, part, size) for port in ports] for part in parts]
        ours, theirs = map(median, zip(*rates, strict=True))
        print(f"| {size} | {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.1f}x |")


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", help="A file or corpus to train both servers on.")
    parser.add_argument("texts", help="A file of distinct texts to send.")
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    train, unseen = textklas.read(options.labelled), textklas.read(options.texts)
    examples = train[train.attrs["text_column"]], train[train.attrs["label_column"]]
    texts = unseen[unseen.attrs["text_column"]].dropna().tolist()
    model = textklas.TextClassifier(tune=False).fit(*examples).model_
    pipeline = make_pipeline(TfidfVectorizer(), MultinomialNB()).fit(*examples)
    with our_server(model) as (port, process):
        with peer_server(pipeline) as peer_port:
            compare((port, peer_port), texts)
        sys.exit(0 if endure(port, process, model, texts, options.seconds) else 1)


if __name__ == "__main__":
    main()
