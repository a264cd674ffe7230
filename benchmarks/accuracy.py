"""Macro-F1 of textklas's defaults beside its peers, all run live, as Markdown tables.

usage: python benchmarks/accuracy.py CORPORA_FOLDER
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import peers
from inputs import SETS, Split, read_split
from sklearn.metrics import f1_score
from sklearn.model_selection import ShuffleSplit
from sklearn.multiclass import OneVsRestClassifier
from timing import print_header, print_row

import textklas
from textklas.data.examples import Examples
from textklas.training.compare import STEPS, compare
from textklas.training.run import train

# Takes the training, validation and test rows, and labels the test texts.
Method = Callable[[Split, Split, Split], Any]


def ours(classifier: str, *splits: Split) -> Any:
    data, valid, test = (Examples.of(*split) for split in splits)
    return train(data, {"classifier": classifier}, valid=valid, test=test).model.predict(test.texts)


def theirs(make: Callable[[], Any], data: Split, valid: Split, test: Split) -> Any:
    return peers.tuned(make(), data, valid).predict(test[0])


METHODS: dict[str, Method] = {
    "recipe kNN": partial(theirs, lambda: peers.Recipe("knn").pipeline),
    "recipe Naive Bayes": partial(theirs, lambda: peers.Recipe("nb").pipeline),
    "fastText": lambda data, valid, test: peers.fasttext_labels(
        peers.tuned_fasttext(data, valid), test[0]
    ),
    "word+char SVM": partial(theirs, peers.word_char_svm),
    **{
        f"textklas `{name}`": partial(ours, name)
        for name in ("tree", "knn", "nb", "logreg", "svm", "linear")
    },
}


def print_scores(name: str, scores: list[float], form: str = ".1f") -> None:
    print_row([name, *(format(100 * score, form) for score in (*scores, np.mean(scores)))])


def single_label(sets: dict[str, list[Split]]) -> None:
    print_header("test macro-F1", *sets, "mean")
    for name, method in METHODS.items():
        print_scores(
            name,
            [f1_score(parts[2][1], method(*parts), average="macro") for parts in sets.values()],
        )


def calibration(sets: dict[str, list[Split]]) -> None:
    print_header("calibration error of `linear`", *sets)
    fitted = [textklas.TextClassifier().fit(*parts[0]) for parts in sets.values()]
    errors = (
        model.evaluate(*parts[1])["calibration_error"]
        for model, parts in zip(fitted, sets.values(), strict=True)
    )
    print_row(["validation rows, unseen", *(f"{error:.3f}" for error in errors)])


def multi_label(corpora: Path) -> None:
    table = textklas.read(corpora / "hate/tweets.csv", repair=False)
    texts, flags = table["Tweet"].to_numpy(), table[table.attrs["label_column"]].to_numpy(int)
    test = np.arange(len(table)) % 5 == 0
    print_header("`hate`", "micro-F1", "macro-F1")
    data, fifth = (texts[~test], flags[~test]), ShuffleSplit(1, test_size=0.2, random_state=0)
    models = {
        "word+char SVM": peers.tuned(peers.word_char_svm(OneVsRestClassifier), data, folds=fifth)
    }
    for name in ("knn", "nb", "linear"):
        models[f"textklas `{name}`"] = textklas.TextClassifier(name).fit(*data)
    for name, model in models.items():
        predicted = model.predict(texts[test])
        scores = (f1_score(flags[test], predicted, average=mean) for mean in ("micro", "macro"))
        print_row([name, *(f"{100 * score:.1f}" for score in scores)])


def ablation(sets: dict[str, list[Split]]) -> None:
    """Five-fold cross-validation of untuned `linear` over the training and validation rows."""
    print_header("without", *sets, "mean")
    gaps = []
    for data, valid, _ in sets.values():
        examples = Examples.of(data[0] + valid[0], data[1] + valid[1])
        rows = compare(
            examples, {"tune": False, "calibrate": False}, classifiers=["linear"], ablate=True
        )
        gaps.append({row["without"]: row["difference"] for row in rows if row["without"]})
    for step in STEPS:
        if step in gaps[0]:
            print_scores(step, [gap[step] for gap in gaps], "+.1f")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    splits = {
        name: [read_split(folder, name, part) for part in ("train", "valid", "test")]
        for name in SETS
    }
    single_label(splits)
    calibration(splits)
    multi_label(folder)
    ablation(splits)
