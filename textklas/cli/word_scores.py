"""`train --word-scores`: a model from a list of words and their scores."""

from pathlib import Path
from typing import Any

from textklas.cli.display import show, show_json
from textklas.cli.predict import show_tags


def train_on_word_scores(
    files: list[str], settings: dict[str, Any], output: Path, texts: list[str], as_json: bool
) -> None:
    from textklas.training.word_scores import fit_word_scores
    from textklas.wordlists import read_word_scores

    model = fit_word_scores(read_word_scores(files), settings)
    model.save(output)
    if as_json:
        described = {"classifier": model.config.classifier, "classes": model.classes_.tolist()}
        tagged = {"predicted": model.tags(texts).labels()} if texts else {}
        show_json({"model": str(output), **described, **model.info, **tagged})
        return
    show(f"Saved {output}, which sums the scores of {model.info['entries']:,} words and phrases.")
    if texts:
        show_tags(model, texts)
