"""textklas beside its peers, as Markdown tables. Run it on an idle Linux machine.

usage: python benchmarks/speed.py CORPORA_FOLDER [SECTION...]

Sections: scoring, neighbours, training, commands, interfaces, awkward, endurance. Default: all.
"""

import random
import string
import sys
import tempfile
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import peers
import psutil
import pyarrow as pa
from cold import Cold
from inputs import (
    endless_tweets,
    read_lines,
    read_split,
    read_tweets,
    with_dates_and_authors,
    write_tweets,
)
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sparse_dot_topn import sp_matmul_topn
from timing import Contender, Job, Process, outcome, print_header, print_row, race, ready

import textklas
from textklas import TextClassifier
from textklas.text.repair import _mend

HERE = Path(__file__).parent
_SLOW = ("`train", "`compare")
THINGS = ("jokowi", "prabowo", "anies", "pln", "telkomsel", "indihome", "vaksin", "dpr")


class Bench:
    """The data and the fitted models, made when first needed."""

    def __init__(self, corpora: Path, work: Path) -> None:
        self.corpora, self.work = corpora, work
        self.tweets = read_tweets(corpora)
        self.smsa = read_split(corpora, "SmSA", "train")
        self.news = read_split(corpora, "berita content", "train")

    def saved(self, name: str, data: tuple[Any, Any], **options: Any) -> Path:
        if not (path := self.work / f"{name}.tkl").exists():
            TextClassifier(**options).fit(*data).save(path)
            textklas.load(path).predict(self.tweets[:5000])  # Loads the kernels.
        return path

    @cached_property
    def model(self) -> Path:
        return self.saved("linear", self.smsa)

    @cached_property
    def fasttext(self) -> Any:
        return peers.train_fasttext(*self.smsa)

    @cached_property
    def things(self) -> Path:
        path = self.work / "things.toml"
        path.write_text("".join(f"{name} = ['{name}']\n" for name in THINGS), encoding="utf-8")
        return path

    @cached_property
    def aspects(self) -> Path:
        reviews = pd.read_csv(self.corpora / "aspects/casa/train.csv")
        return self.saved("aspects", (reviews.pop("sentence"), reviews))

    def csv(self, rows: int) -> Path:
        path = self.work / f"{rows}.csv"
        return path if path.exists() else write_tweets(path, self.tweets, rows)


def versus(
    work: str, peer: str, ours: Contender, theirs: Contender, *, per: int = 1, **options: Any
) -> None:
    mine, other = race(ours, theirs, **options)
    ratio = f"{other / mine:.{1 if other > mine else 2}f}x"
    print_row([work, outcome(ours, mine / per), peer, outcome(theirs, other / per), ratio])


def versus_fasttext(
    work: str, path: Path, model: Any, texts: Sequence[str], threads: int | None = None
) -> None:
    versus(
        work,
        "fastText",
        Cold(path, texts, threads=threads),
        ready(model.predict, peers.tokenised(texts)),
    )


def scoring(bench: Bench) -> None:
    raw, sample = bench.corpora / "raw", random.Random(0).sample(bench.tweets, 40_000)
    posts = read_lines(*sorted(raw.glob("tweets_*")), *sorted(raw.glob("comments_*")))
    tweets, articles = bench.tweets, read_lines(raw / "news_detik.txt.gz")
    feelings = bench.model, bench.fasttext
    news = bench.saved("news", bench.news), peers.train_fasttext(*bench.news, epoch=10)
    labelled = tweets[:20_000], [f"kelas{len(text) % 100}" for text in tweets[:20_000]]
    many = bench.saved("many", labelled, tune=False), peers.train_fasttext(*labelled, epoch=2)
    for work, models, texts, threads in (
        ("posts", feelings, posts, None),
        ("posts, one thread", feelings, posts, 1),
        ("tweets, some with mojibake", feelings, sample, None),
        ("articles", news, list(filter(str.isascii, articles)), None),
        ("articles, some with mojibake", news, articles, None),
        ("posts, 100 classes", many, posts, None),
    ):
        versus_fasttext(f"{len(texts):,} {work}", *models, texts, threads)

    def recipe() -> Job:
        fitted = peers.Recipe("nb").fit(*bench.smsa)
        return lambda: fitted.predict(tweets)

    def preprocessor() -> Job:
        fresh = textklas.Preprocessor().fit()
        _mend.cache_clear()
        return lambda: fresh.transform(tweets)

    bayes = bench.saved("nb", bench.smsa, classifier="nb", config={"stemmer": "textklas"})
    versus("`nb` with stemming, cold tweets", "recipe", Cold(bayes, tweets), recipe)
    steps = ready(lambda: list(map(peers.SastrawiSteps(), tweets)))
    versus("`Preprocessor().transform`, cold tweets", "recipe", preprocessor, steps)
    pipeline = make_pipeline(TfidfVectorizer(), MultinomialNB()).fit(*bench.smsa)
    singly = [
        ready(lambda m: [m.predict([t]) for t in tweets[:2000]], m)
        for m in (textklas.load(bench.model), pipeline)
    ]
    versus("one text a call, warm", "scikit-learn TF-IDF + NB", *singly, per=2000)


def neighbours(bench: Bench) -> None:
    tweets = random.Random(0).sample(bench.tweets, 60_000)
    known, queries = tweets[:50_000], tweets[50_000:]
    labels = textklas.load(bench.model).predict(known)
    path = bench.saved(
        "knn-tweets", (known, labels), classifier="knn", tune=False, config={"k": 15}
    )
    vectorizer = TfidfVectorizer(dtype=np.float32)
    index = vectorizer.fit_transform(known).T.tocsr()
    theirs = ready(lambda: sp_matmul_topn(vectorizer.transform(queries), index, 15, n_threads=2))
    versus(
        "`knn`, 50,000 tweets by 10,000", "TF-IDF + sparse_dot_topn", Cold(path, queries), theirs
    )


def training(bench: Bench) -> None:
    for work, data, tune in (
        ("one fit, articles", bench.news, False),
        ("tuned fit, SmSA", bench.smsa, True),
    ):
        ours, theirs = (
            ready(TextClassifier(tune=tune).fit, *data),
            ready(peers.word_char_svm().fit, *data),
        )
        versus(work, "one word+char SVM fit", ours, theirs)


def command(*arguments: Any, stdin: Path | None = None) -> Process:
    return Process("-m", "textklas", *arguments, stdin=stdin)


def commands(bench: Bench) -> None:
    source, target, binary = bench.csv(1_000_000), bench.work / "out.csv", bench.work / "model.bin"
    bench.fasttext.save_model(str(binary))
    script = Process(HERE / "fasttext_script.py", binary, source, target)
    ours = command("predict", bench.model, source, "-o", target)
    versus("`textklas predict`, a million rows", "pandas + fastText", ours, script)
    dated = with_dates_and_authors(source, bench.work / "dated.csv")
    things = bench.things
    page = command("monitor", bench.model, dated, "--about", things, "-o", bench.work / "page.html")
    tagging = command("predict", bench.model, dated, "-o", target)
    versus(
        "`textklas monitor`, a million dated rows", "`textklas predict`", page, tagging, repeats=3
    )
    short = [" ".join(tweet.split()[:5]) for tweet in islice(endless_tweets(bench.tweets), 400_000)]
    pd.DataFrame({"text": short}).to_csv(source := bench.work / "short.csv", index=False)
    labelled = short[:20_000], [f"kelas{row % 300}" for row in range(20_000)]
    wide = command("predict", bench.saved("wide", labelled, tune=False), source, "-o", target)
    narrow = command("predict", bench.model, source, "-o", target)
    versus("`textklas predict`, 400,000 short rows, 300 classes", "3 classes", wide, narrow)
    one = command("predict", "sentimen", "--text", "Aplikasinya bagus")
    versus(
        "`textklas predict sentimen --text`",
        "importing sklearn.naive_bayes",
        one,
        Process("-c", "import sklearn.naive_bayes"),
    )
    versus(
        "`textklas --help`", "importing pandas", command("--help"), Process("-c", "import pandas")
    )


def awkward(bench: Bench) -> None:
    rng, tweets = random.Random(0), bench.tweets[:20_000]
    emoji = [chr(code) for code in range(0x1F600, 0x1F640)]
    inputs = {
        "1,000 tweets": tweets[:1000],
        "650,000 tweets": list(islice(endless_tweets(bench.tweets), 650_000)),
        "one text of 3 MB": [" ".join(tweets)],
        "mostly emoji": ["mantap " + "".join(rng.choices(emoji, k=20)) for _ in tweets],
        "every word new": [
            " ".join("".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(20))
            for _ in tweets
        ],
        "every row to repair": [repr(f"{tweet} &amp; 😂".encode()) for tweet in tweets],
    }
    for name, texts in inputs.items():
        versus_fasttext(name, bench.model, bench.fasttext, texts)


def interfaces(bench: Bench) -> None:
    sizes = (10_000, 100_000)
    print_header("interface", *(f"{rows:,} rows" for rows in sizes))
    contenders = [_interfaces(bench, rows) for rows in sizes]
    for name in contenders[0]:
        sides = [of_size[name] for of_size in contenders]
        timed = zip(race(*sides, repeats=1 if name.startswith(_SLOW) else 3), sides, strict=True)
        print_row([name, *(outcome(side, seconds) for seconds, side in timed)])


def _interfaces(bench: Bench, rows: int) -> dict[str, Contender]:
    source, folder = bench.csv(rows), bench.work / f"texts-{rows}"
    table = pd.read_csv(source, dtype=str, keep_default_na=False)
    texts = table["full_text"].tolist()
    table.to_json(source.with_suffix(".jsonl"), orient="records", lines=True)
    table.to_parquet(source.with_suffix(".parquet"))
    table.to_excel(
        source.with_suffix(".xlsx"),
        index=False,
        engine="xlsxwriter",
        engine_kwargs={"options": {"strings_to_urls": False, "strings_to_formulas": False}},
    )
    table.assign(label=textklas.load(bench.model).predict(texts)).to_csv(
        labelled := source.with_suffix(".tsv"), sep="\t", index=False
    )
    folder.mkdir()
    for number, text in enumerate(texts):
        (folder / f"{number}.txt").write_text(text, encoding="utf-8")
    out = bench.work / "out"
    return {
        "list": Cold(bench.model, texts),
        "Series": Cold(bench.model, pd.Series(texts)),
        "Arrow": Cold(bench.model, pa.array(texts)),
        **{
            f"list, `{name}`": Cold(bench.saved(name, bench.smsa, classifier=name), texts)
            for name in ("nb", "knn", "svm", "logreg", "tree", "forest")
        },
        "list, `judol`": Cold("judol", texts),
        "list, `entities`": Cold("entitas", texts, "entities"),
        "list, `about`": Cold("sentimen", texts, "about", bench.things),
        "list, a label a column": Cold(bench.aspects, texts),
        **{
            f"`predict`, {kind} to {kind}": command(
                "predict", bench.model, source.with_suffix(f".{kind}"), "-o", f"{out}.{kind}"
            )
            for kind in ("csv", "jsonl", "parquet", "xlsx")
        },
        "`predict`, a folder": command("predict", bench.model, folder, "-o", f"{out}.csv"),
        "`predict`, a pipe": command("predict", bench.model, "-", stdin=source),
        "`predict entitas`": command("predict", "entitas", source),
        "`predict --about`": command("predict", "sentimen", source, "--about", bench.things),
        "`preprocess`": command("preprocess", source),
        "`preprocess --steps`": command("preprocess", source, "--steps"),
        "`inspect`": command("inspect", labelled),
        "`evaluate`": command("evaluate", bench.model, labelled),
        "`train`": command("train", labelled, "-o", f"{out}.tkl"),
        "`train --from`": command("train", labelled, "--from", "sentimen"),
        "`train --keywords`": command(
            "train", source, "--keywords", bench.things, "-o", f"{out}.tkl"
        ),
        "`compare`": command("compare", labelled, "--classifier", "linear,nb", "--no-tune"),
        "`monitor`": command("monitor", bench.model, source, "-o", f"{out}.html"),
    }


def endurance(bench: Bench) -> None:
    print_header("rows scored", "tweets a second", "memory of this process")
    model, stream = textklas.load(bench.model), endless_tweets(bench.tweets)
    for millions in range(1, 11):
        batches = (list(islice(stream, 50_000)) for _ in range(20))
        seconds = sum(race(ready(model.predict, batch), repeats=1)[0] for batch in batches)
        memory = psutil.Process().memory_info().rss // 2**20
        print_row([f"{millions} million", f"{1e6 / seconds:,.0f}", f"{memory} MB"])


RACES = (scoring, neighbours, training, commands, awkward)
SECTIONS = {section.__name__: section for section in (*RACES, interfaces, endurance)}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= SECTIONS.keys():
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        shared = Bench(Path(sys.argv[1]), Path(scratch))
        for chosen in map(SECTIONS.__getitem__, sys.argv[2:] or SECTIONS):
            if chosen in RACES:
                print_header(chosen.__name__, "textklas", "peer", "its time", "ratio")
            chosen(shared)
