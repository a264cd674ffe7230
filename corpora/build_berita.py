"""Rebuild the bundled `berita` model, and estimate it on publishers that it has not seen.

usage: python corpora/build_berita.py CORPORA_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from bundling import bundle, report
from sklearn.metrics import f1_score

import textklas
from textklas.data.examples import Examples
from textklas.training.fitting import fit_model

# Punctuation and numbers tell publishers apart more than subjects.
SETTINGS = {
    "tune": False,
    "calibrate": False,
    "keep_punctuation": False,
    "keep_numbers": False,
    "negation": False,
    "char_ngrams": (),
    "roots": "free",
    "C": 0.3,
    "knowledge_weight": 0.3,
    "min_df": 7,
    "max_features": 150_000,
}
PASSAGE_WORDS = 35
# The others publish in one or two categories only.
GENERAL_PUBLISHERS = ("okezone.com", "sindonews.com", "tempo.co", "tribunnews.com")
FEWEST_TO_SCORE = 10


def examples(news: pd.DataFrame, *texts: pd.Series) -> Examples:
    return Examples.of(pd.concat(texts), pd.concat([news["label"]] * len(texts)))


def fit(news: pd.DataFrame) -> textklas.Model:
    """Learn from each story as a headline, as a whole, and as two headline-like passages."""
    words = news["content"].str.split()
    passages = [words.str[at : at + PASSAGE_WORDS].str.join(" ") for at in (0, PASSAGE_WORDS)]
    whole = news["title"] + ". " + news["content"]
    return fit_model(examples(news, news["title"], whole, *passages), SETTINGS)


def score_unseen(news: pd.DataFrame, publisher: str) -> list[float]:
    model, own = fit(news[news["source"] != publisher]), news[news["source"] == publisher]
    sizes = own["label"].value_counts()
    classes = sizes.index[sizes >= FEWEST_TO_SCORE]
    predictions = (model.predict(own[column]) for column in ("title", "content"))
    return [
        f1_score(own["label"], labels, labels=classes, average="macro") for labels in predictions
    ]


def main(corpora: Path) -> None:
    train, valid, test = (
        textklas.read(corpora / f"berita/{part}.csv.gz", text_column=["title", "content"]).fillna(
            ""
        )
        for part in ("train", "valid", "test")
    )
    news = pd.concat([train, valid])
    model = fit(news)
    bundle("berita", model, fit(train), examples(valid, valid["title"], valid["content"]))
    for column in ("title", "content"):
        report(f"test file, {column}", model, examples(test, test[column]))
    scores = {publisher: score_unseen(news, publisher) for publisher in GENERAL_PUBLISHERS}
    for name, (headlines, articles) in {**scores, "mean": np.mean([*scores.values()], 0)}.items():
        print(
            f"{name}, left out: macro-F1 {headlines:.1%} on headlines, {articles:.1%} on articles"
        )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
