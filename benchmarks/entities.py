"""Entities against python-crfsuite with the usual features: span micro-F1, then speed.

    python benchmarks/entities.py CORPORA

Each timing is in a new process, after loading and one trivial batch, on tweets that neither has
seen. crfsuite is given the tweets as tokens, and builds their features on one core.
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pycrfsuite
from inputs import read_tweets
from timing import REPEATS, duration, print_header, print_row

import textklas
from textklas.data.spans import MarkedTexts, read_spans
from textklas.tasks.spans import span_scores

TWEETS = 40_000


def features(tokens: list[str]) -> list[list[str]]:
    rows = [
        [f"w={t.lower()}", f"title={t.istitle()}", f"upper={t.isupper()}", f"digit={t.isdigit()}"]
        for t in tokens
    ]
    edged = [["edge"], *rows, ["edge"]]
    return [
        [
            *rows[at],
            f"p3={token[:3]}",
            f"s2={token[-2:]}",
            f"s3={token[-3:]}",
            *(f"-1:{feature}" for feature in edged[at][:3]),
            *(f"+1:{feature}" for feature in edged[at + 2][:3]),
        ]
        for at, token in enumerate(tokens)
    ]


def fit_peer(marked: MarkedTexts, path: Path) -> None:
    trainer = pycrfsuite.Trainer(verbose=False)
    for text, spans in zip(*marked, strict=True):
        inside = {at: "BI"[at > s] + f"-{kind}" for s, e, kind in spans for at in range(s, e)}
        tags = [inside.get(token.start(), "O") for token in re.finditer(r"\S+", text)]
        trainer.append(features(text.split()), tags)
    trainer.set_params({"c1": 0.1, "c2": 0.1, "max_iterations": 100})
    trainer.train(str(path))


def peer_score(path: Path, marked: MarkedTexts) -> float:
    tagger, tagged = pycrfsuite.Tagger(), path.with_suffix(".conll")
    tagger.open(str(path))
    rows = (
        zip(text.split(), tagger.tag(features(text.split())), strict=True) for text in marked[0]
    )
    tagged.write_text("\n".join("".join(f"{w}\t{t}\n" for w, t in row) for row in rows), "utf-8")
    return span_scores(marked.spans, read_spans([tagged]).spans)["micro_f1"]


def time_once(corpora: Path, model: str) -> tuple[float, float]:
    """Return the seconds of loading, with one trivial batch, and those of tagging the tweets."""
    tweets: list[Any] = read_tweets(corpora)[:TWEETS]
    if is_peer := model.endswith(".crf"):
        tweets = [re.findall(r"[@#]?\w+|\S", text) for text in tweets]
    started = time.perf_counter()
    if is_peer:
        (tagger := pycrfsuite.Tagger()).open(model)
        loaded = time.perf_counter()
        for tokens in tweets:
            tagger.tag(features(tokens))
    else:
        (ours := textklas.load(model)).entities(["Uji di Bali"])
        loaded = time.perf_counter()
        ours.entities(tweets)
    return loaded - started, time.perf_counter() - loaded


def main(corpora: Path, work: Path) -> None:
    print_header("trained and tested on", "python-crfsuite", "knowledge = false", "textklas")
    for name in ("nergrit", "nerp", "idner"):
        folder = corpora / "entities" / name
        train, test = (read_spans(list(folder.glob(f"{part}.*"))) for part in ("train", "test"))
        fit_peer(train, peer := work / f"{name}.crf")
        ours = [
            textklas.EntityTagger(knowledge=on).fit(*train).score(*test) for on in (False, True)
        ]
        print_row([name, *(f"{100 * score:.1f}" for score in (peer_score(peer, test), *ours))])

    commands = [[sys.executable, __file__, corpora, m] for m in (peer, "entitas")]  # Three types.
    runs = [[subprocess.check_output(each).split() for each in commands] for _ in range(REPEATS)]
    loads, (theirs, mine) = np.median(np.array(runs, float), 0).T
    print_header("work", "python-crfsuite", "entitas", "ratio")
    print_row([f"{TWEETS:,} tweets", duration(theirs), duration(mine), f"{theirs / mine:.1f}x"])
    print_row(["loading", *map(duration, loads), ""])


if __name__ == "__main__":
    if len(sys.argv) > 2:
        print(*time_once(Path(sys.argv[1]), sys.argv[2]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(sys.argv[1]), Path(scratch))
