"""The command that tags texts."""

import json
import logging
import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import textklas
from textklas.cli.display import show_table
from textklas.cli.entities import FOR_ENTITIES, predict_spans
from textklas.cli.options import (
    Json,
    MinConfidence,
    ModelName,
    Output,
    OutputSeparator,
    Reading,
    grouped_options,
    refuse_unused,
)
from textklas.errors import ConfigError, DataError

if TYPE_CHECKING:
    from textklas.model.about import Judge
    from textklas.model.model import Model


@grouped_options
def predict(
    model: ModelName,
    data: Annotated[
        list[str] | None,
        Argument(metavar="[DATA]...", help="Files, folders, or - for standard input."),
    ] = None,
    *,
    text: Annotated[list[str] | None, Option(help="A text to tag. May be repeated.")] = None,
    output: Output = None,
    output_separator: OutputSeparator = None,
    min_confidence: MinConfidence = 0,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add each class's probability.")
    ] = False,
    least_sure: Annotated[
        int | None,
        Option(min=1, help="Write only this many distinct texts, those most worth labelling."),
    ] = None,
    about: Annotated[
        str | None,
        Option(metavar="FILE", help="Things and their words. Adds the label towards each."),
    ] = None,
    as_json: Json = False,
    reading: Reading,
) -> None:
    """Tag texts, or every row of a file.

    Example: textklas predict sentimen tweets.csv -o tagged.xlsx
    """
    _check_input(text, data, least_sure, reading)
    if text and not output:
        refuse_unused("without -o", output_separator=output_separator)
    if least_sure:
        refuse_unused(
            "with --least-sure",
            min_confidence=min_confidence,
            probabilities=probabilities,
            about=about,
        )
    if least_sure and output and output.is_file():
        raise DataError(f"{output} exists, and may hold labels of yours. Choose another name.")
    loaded = textklas.load(model)
    if not isinstance(loaded, textklas.Model):
        refuse_unused(FOR_ENTITIES, probabilities=probabilities, least_sure=least_sure, about=about)
        given = text or reading.source(data or ["-"], loaded)
        predict_spans(loaded, given, output, output_separator, min_confidence, as_json)
        return
    if text:
        from textklas.data.cells import refuse_columns

        refuse_columns(loaded.config.columns, "--text")
    judge = loaded.judge(about) if about is not None else None
    if text and not output and not (judge and as_json):
        show_tags(loaded, text, min_confidence, probabilities, as_json)
        if judge:
            _show_verdicts(loaded, judge, text, min_confidence)
        return
    from textklas.batch import tagging
    from textklas.tables import open_writer

    table, columns = (
        tagging.table_of(text) if text else reading.source(data or ["-"], loaded).open("ignored")
    )
    with open_writer(
        output,
        inputs=[*table.paths, *map(Path, filter(None, [about]))],
        json=as_json,
        separator=output_separator,
    ) as writer:
        if least_sure:
            todo = tagging.least_sure(loaded, table, columns, least_sure)
            writer.write(todo)
            rows = len(todo)
        else:
            rows = tagging.tag_table(
                loaded,
                table,
                columns,
                writer,
                min_confidence=min_confidence,
                probabilities=probabilities,
                judge=judge,
            )
    if output:
        logging.getLogger("textklas").info("Wrote %s rows to %s.", f"{rows:,}", output)


def _check_input(
    text: list[str] | None, data: list[str] | None, least_sure: int | None, reading: Reading
) -> None:
    if text and (data or least_sure):
        raise ConfigError("--text goes with neither DATA nor --least-sure. Give one or the other.")
    if not (text or data) and sys.stdin.isatty():
        raise ConfigError('There is nothing to tag. Give a file, or --text "...".')
    if reading.label_map or reading.label_column:
        raise ConfigError("predict reads no labels. To score them, use `textklas evaluate`.")
    if text:
        reading.refuse("with --text")


def _show_verdicts(model: "Model", judge: "Judge", texts: list[str], least: float) -> None:
    from textklas.compiled.strings import unpack

    *arrays, evidence = judge.verdicts(texts)
    rows = [
        [judge.names[thing], model.classes_[code] if sure >= least else None, sure, why, texts[row]]
        for row, thing, code, sure, why in zip(*arrays, unpack(evidence), strict=True)
    ]
    typer.echo()
    show_table(["about", "predicted", "confidence", "evidence", "text"], rows)


def show_tags(
    model: "Model",
    texts: list[str],
    min_confidence: float = 0,
    probabilities: bool = False,
    as_json: bool = False,
) -> None:
    """Print each text with its label, as a table or as JSON Lines."""
    columns = []
    for tags in model.tags_by_column(texts, min_confidence, probabilities=probabilities):
        numbers = [tags.confidence, *(tags.probabilities.T if probabilities else ())]
        columns.append(tags.labels())
        columns += [[None if math.isnan(n) else float(n) for n in each] for each in numbers]
    rows = list(zip(*columns, texts, strict=True))
    header = [*model.tag_names(probabilities), "text"]
    if as_json:
        typer.echo("\n".join(json.dumps(dict(zip(header, row, strict=True))) for row in rows))
    else:
        show_table(header, rows)
