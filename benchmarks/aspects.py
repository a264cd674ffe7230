"""The figures of docs/aspects.md: python benchmarks/aspects.py CORPORA [--speed]"""

import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
from inputs import read_tweets
from sklearn.metrics import f1_score

import textklas

VERDICTS = Path(__file__).parent / "verdicts"
HOTEL = {
    "ac": ["ac"],
    "wifi": ["wifi", "internet"],
    "tv": ["tv", "televisi"],
    "air_panas": ["air panas", "air hangat", "water heater"],
    "sarapan": ["sarapan", "breakfast", "snack"],
    "linen": ["sprei", "seprai", "selimut", "handuk", "bantal"],
    "pelayanan": ["pelayanan", "resepsionis", "staf", "staff"],
}
CARS = {
    "fuel": ["bensin", "bbm", "bahan bakar"],
    "machine": ["mesin", "tarikan", "tenaga"],
    "price": ["harga"],
    "service": ["servis", "bengkel", "pelayanan"],
    "part": ["interior", "desain", "suspensi", "kabin", "fitur"],
}
BRANDS = {"P": ["Kopi Senja"], "N": ["Arunika"]}
TWEETED = (
    "jokowi prabowo anies ganjar ahok pln telkomsel indihome gojek bpjs "
    "vaksin covid corona psbb rakyat polisi pemerintah dpr jakarta indonesia"
)
POLAR = {"+": "positif", "-": "negatif", "positive": "positif", "negative": "negatif"}

Cases = list[tuple[str, str, str]]  # A text, a thing, and the label towards it.


def own_rows(name: str) -> pd.DataFrame:
    return pd.read_csv(VERDICTS / name, sep="\t", comment="#").query("part == 'test'")


def hotel_cases(corpora: Path) -> Cases:
    content = (corpora / "aspects/terma/test.conll").read_text(encoding="utf-8")
    reviews = [" ".join(review.split()[::2]) for review in content.strip().split("\n\n")]
    return [
        (reviews[row.review], verdict[:-1], POLAR[verdict[-1]])
        for row in own_rows("hotel.tsv").itertuples()
        for verdict in row.verdicts.split()
    ]


def brand_cases() -> Cases:
    texts = [re.sub(r"\b[PN]\b", lambda m: BRANDS[m[0]][0], t) for t in own_rows("brands.tsv").text]
    return [(text, *side) for text in texts for side in (("P", "positif"), ("N", "negatif"))]


def towards(title: str, cases: Cases, things: dict[str, list[str]]) -> None:
    """Score the cases whose text names the thing. A neutral answer counts as wrong."""
    model, rows = textklas.load("sentimen"), []
    found = model.about([text for text, *_ in cases], things)
    for answer in found.itertuples():
        text, thing, truth = cases[answer.row]
        if answer.about == thing:
            named = re.compile(rf"\b({'|'.join(things[thing])})(nya)?\b", re.IGNORECASE)
            clauses = re.split(r"[.,!?]|\b(?:tapi|tetapi|namun|sedangkan)\b", text)
            plain = model.predict([text, " ".join(filter(named.search, clauses))])
            rows.append([truth, *plain, answer.predicted])
    table = pd.DataFrame(rows, columns=["truth", "whole text", "clause", "about"])
    for way in table.columns[1:]:
        f1 = f1_score(table.truth, table[way], labels=["negatif", "positif"], average="macro")
        right = (table.truth == table[way]).mean()
        print(f"{title}, {len(table)} verdicts, {way}: macro-F1 {100 * f1:.1f}, {right:.1%} right")


def by_column(train: pd.DataFrame, test: pd.DataFrame) -> None:
    names = list(train.columns[1:])

    def predicted(labels: list[str] | str) -> list[str]:
        model = textklas.TextClassifier().fit(train.sentence, train[labels])
        return model.predict(test.sentence).T.ravel().tolist()

    apart = [label for name in names for label in predicted(name)]
    for way, cells in (("a model a column", apart), ("one model", predicted(names))):
        f1 = f1_score(test[names].to_numpy().T.ravel(), cells, average="macro")
        print(f"casa, {way}: macro-F1 over all cells {100 * f1:.1f}")


def seconds(corpora: Path, method: str) -> float:
    """Time one method on tweets that this process has never seen."""
    model, tweets = textklas.load("sentimen"), read_tweets(corpora)
    things = [{word: [word] for word in TWEETED.split()}] if method == "about" else []
    getattr(model, method)(["halo jakarta"], *things)
    started = time.perf_counter()
    getattr(model, method)(tweets, *things)
    return time.perf_counter() - started


def speed(corpora: Path) -> None:
    def run(method: str) -> float:
        return float(subprocess.check_output([sys.executable, __file__, corpora, method]))

    ratio = statistics.median(run("about") / run("predict") for _ in range(5))
    print(f"about with 20 things takes {ratio:.1f} times as long as predict")


if __name__ == "__main__":
    match sys.argv[1:]:
        case [folder]:
            casa = {p.stem: pd.read_csv(p) for p in Path(folder, "aspects/casa").glob("*.csv")}
            cars = [
                (row["sentence"], name, POLAR[row[name]])
                for _, row in casa["test"].iterrows()
                for name in CARS
                if row[name] in POLAR
            ]
            towards("hotels", hotel_cases(Path(folder)), HOTEL)
            towards("cars", cars, CARS)
            towards("two brands", brand_cases(), BRANDS)
            by_column(pd.concat([casa["train"], casa["valid"]]), casa["test"])
        case [folder, "--speed"]:
            speed(Path(folder))
        case [folder, "about" | "predict" as method]:
            print(seconds(Path(folder), method))
        case _:
            sys.exit(__doc__)
