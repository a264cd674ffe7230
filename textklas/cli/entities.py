"""What `train`, `evaluate` and `predict` do when the task is spans."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textklas.cli.display import show, show_json, show_table
from textklas.cli.options import Reading
from textklas.errors import DataError
from textklas.reports.options import ReportOptions

if TYPE_CHECKING:
    from textklas.data.source import Source
    from textklas.data.spans import MarkedTexts
    from textklas.model.entities import EntityModel

FOR_ENTITIES = "for entities"


def train_on_spans(
    files: Mapping[str, list[str]],
    reading: Reading,
    output: Path,
    texts: list[str],
    as_json: bool,
    options: ReportOptions,
    **how: Any,
) -> None:
    """`files` names those of "train", "valid" and "test". `how` is for `train_entities`."""
    from textklas.training.entities import train_entities

    model, result = train_entities({k: _read(v, reading) for k, v in files.items() if v}, **how)
    model.save(output)
    info = model.info
    if as_json:
        tagged = {"entities": model.mentions(texts).records(len(texts))} if texts else {}
        about = {key: value for key, value in info.items() if key != "scores"} | info["scores"]
        show_json({"model": str(output), "classes": model.contents.types, **about, **tagged})
    else:
        sizes = "{train:,} training, {valid:,} validation and {test:,} test texts"
        show(f"Entities: {sizes.format(**info['split'])}, seed {info['seed']}.")
        if repeats := info["overlapping_rows"]:
            show(f"Left out {repeats:,} texts that repeat a validation or test text.")
        for part, scores in info["scores"].items():
            _show_scores("Test scores" if part == "test" else "Validation scores", scores)
        show("", f"Saved {output}, fitted on {info['fitted_rows']:,} texts ({info['fitted_on']}).")
        if texts:
            show("")
            show_mentions(model, texts)
    if options:
        from textklas.reports.entities import write_entity_report

        write_entity_report("training", model, result, ", ".join(files["train"]), options)


def evaluate_on_spans(
    name: str,
    model: "EntityModel",
    data: list[str],
    reading: Reading,
    as_json: bool,
    options: ReportOptions,
) -> None:
    from textklas.data.spans import holds_spans
    from textklas.training.entities import evaluate_entities

    if tables := [path for path in data if path != "-" and not holds_spans(path)]:
        raise DataError(
            f"{name} finds entities, but {tables[0]} marks no spans. Give a .conll file, or JSON "
            "lines of spans."
        )
    result = evaluate_entities(model, _read(data, reading))
    if as_json:
        show_json({"model": name, "test": result.scores})
    else:
        _show_scores(f"Scores of {name}", result.scores)
    if options:
        from textklas.reports.entities import write_entity_report

        write_entity_report("evaluation", model, result, ", ".join(data), options)


def predict_spans(
    model: "EntityModel",
    rows: "list[str] | Source",
    output: Path | None,
    separator: str | None,
    min_confidence: float,
    as_json: bool,
) -> None:
    if isinstance(rows, list) and not (output or as_json):
        show_mentions(model, rows, min_confidence)
        return
    from textklas.batch.entities import mark_table
    from textklas.batch.tagging import table_of
    from textklas.data.source import log
    from textklas.tables import open_writer

    table, columns = table_of(rows) if isinstance(rows, list) else rows.open("ignored")
    with open_writer(output, inputs=table.paths, json=as_json, separator=separator) as writer:
        count = mark_table(model, table, columns, writer, min_confidence, spans=as_json)
    if output:
        log.info("Wrote %s rows to %s.", f"{count:,}", output)


def show_mentions(model: "EntityModel", texts: list[str], min_confidence: float = 0) -> None:
    found = model.mentions(texts, min_confidence)
    show_table(found._fields, found.rows())


def _read(paths: list[str], reading: Reading) -> "MarkedTexts":
    from textklas.data.spans import read_spans

    reading.refuse(FOR_ENTITIES, "text_column", "label_column", "sheet", "separator", "header")
    marked = read_spans(paths, reading.encoding)
    return marked.renamed(reading.label_map) if reading.label_map else marked


def _show_scores(title: str, scores: Mapping[str, Any]) -> None:
    from textklas.tasks.spans import MEANS, RATES

    show("", f"{title} ({scores['rows']:,} texts, {scores['spans']:,} spans)", "")
    rows = [[name, *each.values()] for name, each in scores["types"].items()]
    rows += [[f"{m} mean", *(scores[f"{m}_{rate}"] for rate in RATES), None] for m in MEANS]
    show_table(["", "precision", "recall", "F1", "support"], rows)
