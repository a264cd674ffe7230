"""Rebuild the bundled `sentimen` model. Needs the `neural` extra.

usage: python corpora/build_sentimen.py CORPORA_FOLDER WORK_FOLDER

Each slow stage keeps its result in WORK_FOLDER, and is skipped when that is there.
"""

import logging
import re
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from bundling import bundle, report
from transformers import PreTrainedTokenizerFast

import textklas
from textklas.data.dataset import load_dataset
from textklas.data.examples import Examples, join_examples
from textklas.data.source import Source
from textklas.training.distil import teach
from textklas.training.fitting import fit_model
from textklas.training.run import train

HERE = Path(__file__).parent / "sentimen"
CLASSES = ["negatif", "netral", "positif"]
ENGLISH = "negative=negatif;neutral=netral;positive=positif"
ENCODER = "FacebookAI/xlm-roberta-base"
SETTINGS = {"tune": False, "calibrate": False, "C": 0.1, "min_df": 5, "max_features": 250_000}


def labelled(path: Path, label_map: str | None = None, *columns: str) -> Examples:
    source = Source([path], columns[:1], columns[1:], label_map)
    return load_dataset(source).examples.with_classes(CLASSES)


def sample(examples: Examples, rows: int) -> Examples:
    return examples.take(np.random.default_rng(0).permutation(len(examples))[:rows])


def build_teacher(sets: dict[str, Examples], work: Path) -> textklas.Model:
    """Fine-tune on SmSA, then for one epoch on a mix. `pilpres` stays out, to test on."""
    first, second = work / "smsa.tkl", work / "teacher.tkl"
    settings = {"classifier": "transformer", "encoder": ENCODER}
    if not first.exists():
        train(sets["smsa"], settings, valid=sets["valid"], test=sets["test"]).model.save(first)
    if not second.exists():
        network = textklas.load(first).scorer.classifier.network
        network.module.save_pretrained(work / "smsa")
        PreTrainedTokenizerFast(tokenizer_object=network.tokenizer).save_pretrained(work / "smsa")
        mix = join_examples(
            [sample(sets["smsa"], 2500), sample(sets["prdect"], 2000), sets["written"]]
        )
        settings |= {"encoder": str(work / "smsa"), "epochs": 1, "learning_rate": 2e-5}
        train(mix, settings, split="92/8/0").model.save(second)
    return textklas.load(second)


def raw_texts(corpora: Path, sets: dict[str, Examples]) -> list[str]:
    """Tweets, headlines, and the clauses of longer texts, which pin sentiment on fewer words."""
    tweets = textklas.read(corpora / "tweets/dated.csv.gz")["full_text"]
    tweets = tweets.str.replace(r"https?://\S+|@\w+", "", regex=True).tolist()
    titles = textklas.read(corpora / "berita/train.csv.gz", text_column="title")["title"].tolist()
    whole = [*sets["smsa"].texts, *sets["prdect"].texts, *sets["written"].texts, *tweets]
    clauses = [part for text in whole for part in re.split(r"(?<=[.,!?\n])\s+", text)]
    clauses = sorted({clause for clause in clauses if 2 <= len(clause.split()) <= 14} - {*whole})
    rng = np.random.default_rng(0)
    parts = [(tweets, 12_000), (titles, 8_000), (clauses, 60_000)]
    chosen = [texts[at] for texts, most in parts for at in rng.permutation(len(texts))[:most]]
    return sorted({" ".join(text.split()) for text in chosen}, key=lambda text: (len(text), text))


def taught_rows(corpora: Path, sets: dict[str, Examples], work: Path) -> Examples:
    path = work / "taught.parquet"
    if not path.exists():
        teacher = build_teacher(sets, work)
        teacher.threads = 1  # Half precision holds for the calling thread only.
        with teacher.scorer.classifier.network.half_precision():
            taught = teach(teacher, raw_texts(corpora, sets), min_confidence=0.6)
        labels = np.array(CLASSES)[taught.targets.argmax(1)]
        pd.DataFrame({"text": taught.texts, "label": labels}).to_parquet(path)
    return labelled(path)


def main(corpora: Path, work: Path) -> None:
    work.mkdir(exist_ok=True)
    sets = {
        "smsa": labelled(corpora / "smsa/train.tsv", ENGLISH),
        "valid": labelled(corpora / "smsa/valid.tsv", ENGLISH),
        "test": labelled(corpora / "smsa/test.tsv", ENGLISH),
        "prdect": labelled(corpora / "prdect/reviews.csv", ENGLISH, "Customer Review", "Sentiment"),
        "pilpres": labelled(corpora / "pilpres/tweets.csv"),
        "written": join_examples([labelled(HERE / "reviews.tsv"), labelled(HERE / "posts.tsv")]),
    }
    names = " ".join(tomllib.loads((HERE / "names.toml").read_text(encoding="utf-8")).values())
    settings = {**SETTINGS, "ignored_words": names.split()}
    # The model-written rows count twice: they are few, and cover what the others lack.
    parts = [sets[name] for name in ("smsa", "prdect", "written", "written")]
    lessons = join_examples([*parts, taught_rows(corpora, sets, work)])
    report(
        "pilpres, left out, without taught rows",
        fit_model(join_examples(parts), settings),
        sets["pilpres"],
    )
    probe = fit_model(lessons, settings)
    report("pilpres, left out", probe, sets["pilpres"])
    model = fit_model(join_examples([lessons, sets["pilpres"]]), settings)
    bundle("sentimen", model, probe, join_examples([sets["valid"], sets["pilpres"]]))
    report("SmSA test", model, sets["test"])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("textklas").setLevel(logging.INFO)
    main(*map(Path, sys.argv[1:]))
