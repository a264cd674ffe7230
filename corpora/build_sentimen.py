"""Rebuild the bundled `sentimen` model, and estimate it on domains that it has not seen.

usage: python corpora/build_sentimen.py CORPORA_FOLDER WORK_FOLDER

Needs the `neural` extra. Give the WORK_FOLDER of build_knowledge.py, whose encodings it reuses.
"""

import sys
import tomllib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from bundling import bundle, report
from encoding import encode
from labelled_rows import HERE, labelled_rows, written_rows
from raw_texts import covering, passages
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from word_lists import tokenised

import textklas
from textklas.data.examples import Examples
from textklas.training.fitting import fit_model

NAMES = tomllib.loads((HERE / "sentimen/names.toml").read_text(encoding="utf-8"))
SETTINGS = {
    "tune": False,
    "calibrate": False,
    "roots": "free",
    "ignored_words": " ".join(NAMES.values()).split(),
    "C": 0.1,
    "knowledge_weight": 0.3,
    "min_df": 5,
    "max_features": 250_000,
}
ENGLISH = "negative=negatif;neutral=netral;positive=positif"
STARS = "1,2=negatif;3=unsure;4,5=positif"
# Each public corpus: its file, columns, label map, and how much one of its rows counts.
PUBLIC = {
    "SmSA": ("smsa/train.tsv", "column_1", "column_2", ENGLISH, 1),
    "PRDECT-ID": ("prdect/reviews.csv", "Customer Review", "Sentiment", ENGLISH, 0.5),
    "pilpres": ("pilpres/tweets.csv", "tweet", "sentimen", None, 1),
    "finance": ("finance/headlines.csv", "judul", "sentimen", None, 0.3),
    "Shopee": ("reviews/shopee_app.csv.gz", "text", "stars", STARS, 0.5),
}
LEFT_OUT = ("SmSA", "pilpres", "finance", "Shopee")
WRITTEN_WEIGHT, TAUGHT_WEIGHT, LEAST_CONFIDENCE = 2, 0.3, 0.6
FEW, DRAWS = 16, 10


def public_rows(
    path: Path, text: str, label: str, names: str | None, weight: float
) -> pd.DataFrame:
    rows = textklas.read(path, text_column=text, label_column=label, label_map=names)
    rows = pd.DataFrame({"text": rows[text], "label": rows[label], "weight": weight})
    return rows.dropna().drop_duplicates("text").query("label != 'unsure'")


def examples(rows: pd.DataFrame) -> Examples:
    return Examples.of(rows["text"], rows["label"])


def fit(parts: Iterable[pd.DataFrame]) -> textklas.Model:
    rows = pd.concat(parts)
    return fit_model(examples(rows).weighted(rows["weight"]), SETTINGS)


def taught_rows(own: pd.DataFrame, texts: list[str], work: Path) -> pd.DataFrame:
    """Label raw texts by a teacher that hears both the words and an encoder's reading of them."""
    model, vectors = fit([own]), encode(own["text"].tolist(), work)
    reader = LogisticRegression(C=2, class_weight="balanced", max_iter=500).fit(
        vectors, own["label"]
    )
    logits = 1.2 * model.decision_function(texts) + 0.4 * reader.decision_function(
        encode(texts, work)
    )
    chances = model.task.probabilities(logits)
    rows = pd.DataFrame({"text": texts, "label": model.classes_[chances.argmax(1)]})
    return rows[chances.max(1) > LEAST_CONFIDENCE].assign(weight=TAUGHT_WEIGHT)


def report_left_out(name: str, probe: textklas.Model, rows: pd.DataFrame) -> None:
    """Score a model that has not seen the domain: alone, and as the start for a few of its rows."""

    def f1(model: textklas.Model, scored: pd.DataFrame) -> float:
        classes = sorted({*scored["label"]})
        return f1_score(
            scored["label"], model.predict(scored["text"]), labels=classes, average="macro"
        )

    scores = []
    for seed in range(DRAWS):
        few = rows.groupby("label").sample(FEW, random_state=seed)
        scores.append(
            [
                f1(fit_model(examples(few), {}, seed, start), rows.drop(few.index))
                for start in (None, probe)
            ]
        )
    alone, both = np.mean(scores, 0)
    print(f"{name}, left out: macro-F1 {f1(probe, rows):.1%}")
    print(f"  {FEW} of its rows a class alone: {alone:.1%}; started from that model: {both:.1%}")


def main(corpora: Path, work: Path) -> None:
    real = labelled_rows(corpora).assign(weight=1)
    held_out = real[real["held_out"]]
    own = pd.concat([real[~real["held_out"]], written_rows().assign(weight=WRITTEN_WEIGHT)])
    public = {name: public_rows(corpora / file, *rest) for name, (file, *rest) in PUBLIC.items()}
    short, seen = passages(corpora), {*real["text"], *pd.concat(public.values())["text"]}
    raw = sorted({short[at] for at in covering(tokenised(short))} - seen)
    lessons = [own, taught_rows(own, raw, work)]
    print(f"{len(own):,} own rows, {len(lessons[1]):,} taught, {len(held_out):,} held out")
    for name in LEFT_OUT:
        others = [rows for other, rows in public.items() if other != name]
        report_left_out(name, fit([*lessons, *others]), public[name])
    model = fit([*lessons, *public.values()])
    valid, test = (
        public_rows(corpora / f"smsa/{part}.tsv", *PUBLIC["SmSA"][1:]) for part in ("valid", "test")
    )
    bundle("sentimen", model, model, examples(pd.concat([valid, held_out])))
    report("SmSA test", model, examples(test))
    report("Held-out rows", model, examples(held_out))
    comments = held_out[held_out["source"].str.contains("comments")]
    report(f"Of those, {len(comments):,} YouTube comments", model, examples(comments))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
