"""The command that tags texts."""

import os
import re
import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import textklas
from textklas.cli import options
from textklas.cli.display import show, show_table, show_tags
from textklas.cli.options import FOR_ENTITIES, refuse_unused
from textklas.errors import ConfigError, DataError
from textklas.files import matching

if TYPE_CHECKING:
    from textklas.model.about import Judge
    from textklas.model.model import Model

_SENTENCE = re.compile(r"[^./\\]+ [^./\\]+\.*")  # Words, with no folder or extension.


@options.grouped_options
def predict(
    model: options.ModelName,
    data: options.MaybeData = None,
    *,
    text: Annotated[list[str] | None, Option(help="A text to tag. May be repeated.")] = None,
    writing: options.Writing,
    min_confidence: options.MinConfidence = 0,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add each class's probability.")
    ] = False,
    least_sure: Annotated[
        int | None, Option(min=1, help="Write only so many texts, those most worth labelling.")
    ] = None,
    about: Annotated[
        str | None, Option(help="A file of things and their words. Adds the label towards each.")
    ] = None,
    reading: options.Reading,
) -> None:
    """Tag texts, or every row of a file.

    Example: textklas predict sentimen tweets.csv -o tagged.xlsx
    """
    _check_options(text, data, least_sure, reading, writing)
    extras = {"probabilities": probabilities, "about": about}
    if least_sure:
        refuse_unused("with --least-sure", min_confidence=min_confidence, **extras)
    from textklas.data.cells import refuse_columns

    loaded = options.open_model(model)
    if are_spans := not isinstance(loaded, textklas.Model):
        refuse_unused(FOR_ENTITIES, least_sure=least_sure, **extras)
    refuse_columns(loaded.config.columns if text else (), "--text")
    judge = loaded.judge(about) if about is not None else None
    # Typed texts are answered without Arrow, which is slow to import.
    if text and not (writing.output or (writing.as_json and (judge or are_spans))):
        show_tags(loaded, text, min_confidence, probabilities, writing.as_json)
        if judge:
            _show_verdicts(loaded, judge, text, min_confidence)
        return
    from textklas.batch import entities, tagging

    source = reading.source(data or ["-"], loaded)
    table, columns = tagging.table_of(text) if text else source.open("ignored")
    with writing.open(*table.paths, about) as writer:
        if not isinstance(loaded, textklas.Model):
            spans = writing.as_json
            rows = entities.mark_table(loaded, table, columns, writer, min_confidence, spans=spans)
        elif least_sure:
            writer.write(doubtful := tagging.least_sure(loaded, table, columns, least_sure))
            rows = len(doubtful)
        else:
            how: dict[str, Any] = {"min_confidence": min_confidence, "probabilities": probabilities}
            rows = tagging.tag_table(loaded, table, columns, writer, judge=judge, **how)
    writing.announce(rows)


def _check_options(
    text: list[str] | None,
    data: list[str] | None,
    least_sure: int | None,
    reading: options.Reading,
    writing: options.Writing,
) -> None:
    if text and (data or least_sure):
        raise ConfigError(
            "--text goes with neither DATA nor --least-sure. Give one or the other, and put a text "
            "of several words in quotes."
        )
    if data and _SENTENCE.fullmatch(data[0]) and not any(map(os.path.lexists, matching(data[0]))):
        raise DataError(f"There is no file {data[0]!r}. To tag a text, put --text before it.")
    if not (text or data) and sys.stdin.isatty():
        raise ConfigError('There is nothing to tag. Give a file, or --text "...".')
    if reading.label_map or reading.label_column:
        raise ConfigError("predict reads no labels. To score them, use `textklas evaluate`.")
    if text:
        reading.refuse("with --text")
    if text and not writing.output:
        writing.refuse("without -o", "output_separator")
    if least_sure and (output := writing.output) and output.is_file():
        raise DataError(f"{output} exists, and may hold labels of yours. Choose another name.")


def _show_verdicts(model: "Model", judge: "Judge", texts: list[str], least: float) -> None:
    from textklas.compiled.strings import unpack

    *arrays, evidence = judge.verdicts(texts)
    rows = [
        [judge.names[thing], model.classes_[code] if sure >= least else None, sure, why, texts[row]]
        for row, thing, code, sure, why in zip(*arrays, unpack(evidence), strict=True)
    ]
    show("")
    show_table(["about", "predicted", "confidence", "evidence", "text"], rows)
