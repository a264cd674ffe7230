"""The commands that make a model."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from textklas.cli import options
from textklas.cli.display import show, show_json, show_table
from textklas.cli.train_options import Training


@options.grouped_options
def train(job: Training) -> None:
    """Train a model, and score it on rows that it has not seen.

    Example: textklas train ulasan.csv -o ulasan.tkl --report laporan.html
    """
    from textklas.cli.training import run_training

    run_training(job)


@options.grouped_options
def distill(
    teacher: Annotated[str, Argument(metavar="TEACHER", help="The model to learn from.")],
    data: options.Data,
    *,
    output: options.ModelOutput = Path("model.tkl"),
    labelled: Annotated[
        str | None, Option(help="A file of your own labelled rows to learn from too.")
    ] = None,
    test: options.TestFile = None,
    min_confidence: options.MinConfidence = 0,
    config: options.ConfigName = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    reading: options.Reading,
) -> None:
    """Teach a fast model with a slow one's labels for raw text.

    Example: textklas distill besar.tkl tweets.csv --labelled ulasan.csv -o cepat.tkl
    """
    from textklas.config import read_settings
    from textklas.data.cells import refuse_columns
    from textklas.data.dataset import load_dataset
    from textklas.training.distil import distil

    if not (labelled or test):
        reading.refuse("without --labelled or --test", "label_column", "label_map")
    options.check_model_output([teacher, *data, labelled, test], output)
    settings, loaded = read_settings(config), options.label_model(teacher)
    refuse_columns(loaded.config.columns, "distill")
    source = reading.source(data, loaded)
    table, columns = source.open("ignored")
    texts = columns.texts(table.read()).to_pylist()
    # The raw file's text column is only a hint for the labelled files, which often differ.
    labels = source.label_column or list(loaded.task.columns)
    other = replace(source, text_column=(), label_column=labels, usual_text=columns.text)
    given = {"labelled": labelled, "test": test}
    parts = {
        name: load_dataset(other.of(path), loaded.classes_.tolist()).examples
        for name, path in given.items()
        if path
    }
    student, result = distil(
        loaded, texts, settings, min_confidence=min_confidence, seed=seed, **parts
    )
    student.info["text_columns"] = columns.text
    student.save(output)
    if as_json:
        show_json({"model": str(output), **result})
        return
    show(f"Scores on {result['scored_on']} ({result['student']['rows']:,} rows)", "")
    keys = ("macro_f1", "accuracy", "texts_a_second")
    rows = [
        [name, *map(result[name].get, keys)]
        for name in ("teacher", "student", "plain")
        if name in result
    ]
    show_table(["model", "macro-F1", "accuracy", "texts a second"], rows)
    show("", f"Saved {output}, taught with {result['taught_rows']:,} rows.")
