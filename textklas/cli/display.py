"""Results as text for a terminal."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import typer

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


def show_scores(title: str, scores: Mapping[str, Any]) -> None:
    show("", f"{title} ({scores['rows']:,} rows)", "")
    if columns := scores.get("columns"):
        each = ([name, own["macro_f1"], own["accuracy"]] for name, own in columns.items())
        show_table(["column", "macro-F1", "accuracy"], each)
        show("", "Over all cells:")
    classes = scores["classes"]
    rows = [
        [name, *(row[rate] for rate in _RATES), row["support"]] for name, row in classes.items()
    ]
    rows += [
        [f"{mean} mean", *(scores[f"{mean}_{rate}"] for rate in _RATES), None]
        for mean in ("macro", "micro", "weighted")
    ]
    show_table(["", "precision", "recall", "specificity", "F1", "support"], rows)
    if scores["confusion"] and len(classes) <= _MOST_CONFUSION_CLASSES:
        show("")
        matrix = zip(classes, scores["confusion"], strict=True)
        show_table(["true \\ predicted", *classes], ([name, *row] for name, row in matrix))
    show("")
    show_table(
        ["", "score", "95% interval", "majority baseline"],
        (
            [
                name,
                scores[key],
                "{:.3f}-{:.3f}".format(*scores["intervals"][key]),
                scores["baseline"][key],
            ]
            for name, key in (("accuracy", "accuracy"), ("macro-F1", "macro_f1"))
        ),
    )


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else plain(value)
