"""Results as text for a terminal."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import typer

import textklas

if TYPE_CHECKING:
    from textklas.model.model import AnyModel

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")
_RATES = ("precision", "recall", "specificity", "f1")
_MOST_CONFUSION_CLASSES = 30


def plain(text: Any) -> str:
    """Keep a user's text on one line, and from steering the terminal."""
    return _CONTROLS.sub(" ", str(text))


def show_json(result: Any) -> None:
    typer.echo(json.dumps(result, indent=2))


def show(*lines: str) -> None:
    for line in lines:
        typer.echo(plain(line))


def show_table(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> None:
    """Columns of numbers go to the right; a fraction gets three decimals."""
    body = [list(row) for row in rows]
    numeric = [any(isinstance(row[at], int | float) for row in body) for at in range(len(header))]
    cells = [list(map(_cell, row)) for row in (header, *body)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        aligned = zip(row, widths, numeric, strict=True)
        typer.echo(
            "  ".join(c.rjust(w) if right else c.ljust(w) for c, w, right in aligned).rstrip()
        )


def shortened(text: str, length: int = 90) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."


def show_tags(
    model: "AnyModel",
    texts: list[str],
    min_confidence: float = 0,
    probabilities: bool = False,
    as_json: bool = False,
) -> None:
    """Print each text with its label, as a table or as JSON Lines; or else the spans found."""
    if not isinstance(model, textklas.Model):
        found = model.mentions(texts, min_confidence)
        show_table(found._fields, found.rows())
        return
    columns = []
    for tags in model.tags_by_column(texts, min_confidence, probabilities=probabilities):
        numbers = [tags.confidence, *(tags.probabilities.T if probabilities else ())]
        columns.append(tags.labels())
        columns += [[None if math.isnan(n) else float(n) for n in each] for each in numbers]
    header, rows = [*model.tag_names(probabilities), "text"], zip(*columns, texts, strict=True)
    if as_json:
        typer.echo("\n".join(json.dumps(dict(zip(header, row, strict=True))) for row in rows))
    else:
        show_table(header, rows)


def show_scores(title: str, scores: Mapping[str, Any]) -> None:
    """Show the scores of labels, or of spans."""
    if "spans" in scores:
        show("", f"{title} ({scores['rows']:,} texts, {scores['spans']:,} spans)", "")
        _show_rates(scores["types"], scores)
        return
    show("", f"{title} ({scores['rows']:,} rows)", "")
    if columns := scores.get("columns"):
        each = ([name, own["macro_f1"], own["accuracy"]] for name, own in columns.items())
        show_table(["column", "macro-F1", "accuracy"], each)
        show("", "Over all cells:")
    _show_rates(classes := scores["classes"], scores)
    if scores["confusion"] and len(classes) <= _MOST_CONFUSION_CLASSES:
        show("")
        matrix = zip(classes, scores["confusion"], strict=True)
        show_table(["true \\ predicted", *classes], ([name, *row] for name, row in matrix))
    show("")
    ranges = {key: "{:.3f}-{:.3f}".format(*ends) for key, ends in scores["intervals"].items()}
    names = {"accuracy": "accuracy", "macro_f1": "macro-F1"}
    rows = ([names[key], scores[key], ranges[key], scores["baseline"][key]] for key in names)
    show_table(["", "score", "95% interval", "majority baseline"], rows)


def _show_rates(classes: Mapping[str, Any], scores: Mapping[str, Any]) -> None:
    rates = [rate for rate in _RATES if f"micro_{rate}" in scores]
    rows = [[name, *map(own.get, rates), own["support"]] for name, own in classes.items()]
    rows += [
        [f"{mean} mean", *(scores[f"{mean}_{rate}"] for rate in rates), None]
        for mean in ("macro", "micro", "weighted")
        if f"{mean}_f1" in scores
    ]
    show_table(["", *rates[:-1], "F1", "support"], rows)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else plain(value)
