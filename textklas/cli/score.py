"""The commands that score a model, or classifiers side by side."""

from dataclasses import replace
from typing import Annotated, Any

from typer import Option

import textklas
from textklas.cli import options
from textklas.cli.display import show_json, show_scores, show_table
from textklas.errors import DataError


@options.grouped_options
def evaluate(
    model: options.ModelName,
    data: options.Data,
    *,
    report: options.Report = None,
    as_json: options.Json = False,
    reporting: options.Reporting,
    reading: options.Reading,
) -> None:
    """Score a model on labelled texts.

    Example: textklas evaluate ulasan.tkl baru.csv
    """
    from textklas.data.dataset import load_dataset
    from textklas.data.spans import holds_spans
    from textklas.training import entities, evaluation

    wanted, loaded = reporting.options(report, [model, *data]), options.open_model(model)
    result: Any
    if isinstance(loaded, textklas.Model):
        source = reading.source(data, loaded)
        source = replace(source, label_column=source.label_column or list(loaded.task.columns))
        dataset = load_dataset(source.official("test") or source, loaded.classes_.tolist())
        result = evaluation.evaluate(loaded, dataset.examples)
    elif tables := [path for path in data if path != "-" and not holds_spans(path)]:
        raise DataError(
            f"{model} finds entities, but {tables[0]} marks no spans. Give a .conll file, or JSON "
            "lines of spans."
        )
    else:
        result = entities.evaluate_entities(loaded, reading.spans(data))
    if as_json:
        show_json({"model": model, "test": result.scores})
    else:
        show_scores(f"Scores of {model}", result.scores)
    if not wanted:
        return
    if isinstance(loaded, textklas.Model):
        from textklas.reports.training import write_evaluation_report

        write_evaluation_report(loaded, result, dataset, wanted)
    else:
        from textklas.reports.entities import write_entity_report

        write_entity_report("evaluation", loaded, result, ", ".join(data), wanted)


@options.grouped_options
def compare(
    data: options.Data,
    *,
    classifier: Annotated[
        list[str] | None, Option(help="One or more. Default: linear,nb,knn,svm,logreg,tree.")
    ] = None,
    grid: Annotated[
        list[str] | None, Option(help="Values to try: k=1,5,9 or config=a,b. May be repeated.")
    ] = None,
    learning: options.Learning,
    config: options.ConfigName = None,
    folds: Annotated[int, Option(help="The number of folds, or of repeats of each --split.")] = 5,
    split: Annotated[
        list[str] | None, Option(help="A ratio such as 80/20. May be repeated.")
    ] = None,
    ablate: Annotated[bool, Option("--ablate", help="Also switch each step off in turn.")] = False,
    tune: options.Tune = None,
    seed: options.Seed = 0,
    report: options.Report = None,
    as_json: options.Json = False,
    reporting: options.Reporting,
    reading: options.Reading,
) -> None:
    """Run classifiers side by side on the same folds.

    Example: textklas compare ulasan.csv --split 70/30 --split 80/20
    """
    from textklas.config import read_settings
    from textklas.training import compare as comparing
    from textklas.training.grid import parse_grid

    wanted = reporting.options(report, data)
    settings, values = read_settings(config, tune=tune), parse_grid(grid or ())
    names = [name.strip() for given in classifier or () for name in given.split(",")]
    dataset, settings, giveaways = learning.load(reading.source(data), settings)
    if not dataset.text_columns:
        options.refuse_unused("without a text", ablate=ablate)
    rows = comparing.compare(
        dataset.examples,
        settings,
        classifiers=names,
        grid=values,
        folds=folds,
        splits=split or (),
        ablate=ablate,
        seed=seed,
    )
    if as_json:
        show_json({"seed": seed, "results": rows})
    else:
        _show_comparison(rows, ablate)
    if wanted:
        from textklas.reports.comparison import write_comparison_report

        write_comparison_report(rows, dataset, settings, seed, wanted, giveaways)


def _show_comparison(results: list[dict[str, Any]], ablate: bool) -> None:
    from textklas.training.grid import point_name

    results = [row | {"grid": point_name(row["grid"])} for row in results]
    verdicts = {None: "best", True: "within noise", False: "beyond noise"}
    columns = {
        "split": "split",
        "classifier": "classifier",
        **({"grid": "grid"} if any(row["grid"] for row in results) else {}),
        **({"without": "without"} if ablate else {}),
        "macro-F1": "macro_f1",
        "sd": "macro_f1_sd",
        "accuracy": "accuracy",
        "seconds": "seconds",
        "difference": "difference",
    }
    rows = [[*map(row.get, columns.values()), verdicts[row["within_noise"]]] for row in results]
    show_table([*columns, ""], rows)
