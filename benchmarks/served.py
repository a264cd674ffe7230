"""What the benchmarks of the server and of Spark are given, and the models that they time."""

import argparse
from typing import Any

import pandas as pd

import textklas


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("labelled", help="A file or corpus to train textklas and its peer on.")
    made.add_argument("texts", help="A file of distinct texts to tag.")
    made.add_argument("aspects", help="A CSV file with a text and then its columns of labels.")
    return made


def inputs(options: argparse.Namespace) -> tuple[list[pd.Series], list[str], dict[str, Any]]:
    """Return the labelled texts and their labels, the texts to tag, and a model of each kind."""
    train, unseen = textklas.read(options.labelled), textklas.read(options.texts)
    examples = [train[train.attrs[column]] for column in ("text_column", "label_column")]
    aspects = pd.read_csv(options.aspects)
    tasks = {"default": examples, "a label a column": (aspects.iloc[:, 0], aspects.iloc[:, 1:])}
    models = {k: textklas.TextClassifier(tune=False).fit(*task).model_ for k, task in tasks.items()}
    texts = unseen[unseen.attrs["text_column"]].dropna().tolist()
    return examples, texts, models | {"entitas": textklas.load("entitas")}
