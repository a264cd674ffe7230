"""The commands that fit and score models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

import textklas
from textklas.cli.display import show, show_json, show_scores, show_table
from textklas.cli.options import (
    ConfigName,
    Data,
    Json,
    MinConfidence,
    ModelName,
    ModelOutput,
    Reading,
    Reporting,
    Seed,
    Tune,
    check_outputs,
    grouped_options,
)

if TYPE_CHECKING:
    from textklas.training.run import TrainingRun

Classifier = Literal["linear", "nb", "knn", "svm", "logreg", "tree", "transformer"]
Report = Annotated[Path | None, Option("--report", help="Write a report to this .html file.")]
TestFile = Annotated[str | None, Option("--test", help="A file of test rows.")]


@grouped_options
def train(
    data: Data,
    *,
    output: ModelOutput = Path("model.tkl"),
    classifier: Annotated[Classifier | None, Option(help="Default: linear.")] = None,
    config: ConfigName = None,
    split: Annotated[
        str | None, Option(help="Train/validation/test, or train/test. Default: 60/20/20.")
    ] = None,
    valid: Annotated[str | None, Option(help="A file of validation rows.")] = None,
    test: TestFile = None,
    folds: Annotated[int, Option(help="Also cross-validate, with this many folds.")] = 0,
    refit: Annotated[
        bool, Option("--refit", help="After scoring, fit the saved model on all rows.")
    ] = False,
    tune: Tune = None,
    encoder: Annotated[
        str | None, Option(help="For transformer: a Hugging Face name or a folder.")
    ] = None,
    embeddings: Annotated[
        str | None, Option(help="Use this sentence-transformers model's features.")
    ] = None,
    text: Annotated[
        list[str] | None, Option(help="A text to tag afterwards. May be repeated.")
    ] = None,
    seed: Seed = 0,
    report: Report = None,
    as_json: Json = False,
    reporting: Reporting,
    reading: Reading,
) -> None:
    """Train a model, and score it on rows that it has not seen.

    Example: textklas train ulasan.csv -o ulasan.tkl --report laporan.html
    """
    from textklas.cli.predict import show_tags
    from textklas.config import read_settings
    from textklas.data.dataset import load_dataset
    from textklas.training import run as training

    inputs = [*data, *filter(None, [valid, test, config])]
    check_outputs(inputs, output, report, reporting.workbook)
    settings = read_settings(
        config, classifier=classifier, tune=tune, encoder=encoder, embeddings=embeddings
    )
    source = reading.source(data)
    dataset = load_dataset(source)
    given = {part: source.of(path) for part, path in (("valid", valid), ("test", test)) if path}
    if not (given or split):
        given = {part: found for part in ("valid", "test") if (found := source.official(part))}
    parts = {
        part: load_dataset(found, dataset.examples.classes).examples
        for part, found in given.items()
    }
    run = training.train(
        dataset.examples, settings, split=split, seed=seed, folds=folds, refit=refit, **parts
    )
    run.model.info["text_columns"] = dataset.text_columns
    run.model.save(output)
    if as_json:
        skipped = {"no_text": dataset.skipped_no_text, "no_label": dataset.skipped_no_label}
        tagged = {"predicted": run.model.tags(text).labels()} if text else {}
        show_json({"model": str(output), "skipped": skipped, **run.summary(), **tagged})
    else:
        _show_run(run, output)
        if text:
            show("")
            show_tags(run.model, text)
    if options := reporting.options(report, inputs):
        from textklas.reports.training import write_training_report

        write_training_report(run, dataset, options)


@grouped_options
def evaluate(
    model: ModelName,
    data: Data,
    *,
    report: Report = None,
    as_json: Json = False,
    reporting: Reporting,
    reading: Reading,
) -> None:
    """Score a model on labelled texts.

    Example: textklas evaluate ulasan.tkl baru.csv
    """
    from textklas.data.dataset import load_dataset
    from textklas.training import evaluation

    options = reporting.options(report, [model, *data])
    loaded = textklas.load(model)
    source = reading.source(data, loaded)
    dataset = load_dataset(source.official("test") or source, loaded.classes_.tolist())
    result = evaluation.evaluate(loaded, dataset.examples)
    if as_json:
        show_json({"model": model, "test": result.scores})
    else:
        show_scores(f"Scores of {model}", result.scores)
    if options:
        from textklas.reports.training import write_evaluation_report

        write_evaluation_report(loaded, result, dataset, options)


@grouped_options
def compare(
    data: Data,
    *,
    classifier: Annotated[
        list[str] | None,
        Option(help="May be repeated. Default: linear, nb, knn, svm, logreg and tree."),
    ] = None,
    config: ConfigName = None,
    folds: Annotated[int, Option(help="The number of folds, or of repeats of each --split.")] = 5,
    split: Annotated[
        list[str] | None, Option(help="A ratio such as 80/20. May be repeated.")
    ] = None,
    ablate: Annotated[bool, Option("--ablate", help="Also switch each step off in turn.")] = False,
    tune: Tune = None,
    seed: Seed = 0,
    report: Report = None,
    as_json: Json = False,
    reporting: Reporting,
    reading: Reading,
) -> None:
    """Run classifiers side by side on the same folds.

    Example: textklas compare ulasan.csv --split 70/30 --split 80/20
    """
    from textklas.config import read_settings
    from textklas.data.dataset import load_dataset
    from textklas.training import compare as comparing

    options = reporting.options(report, data)
    settings = read_settings(config, tune=tune)
    names = [name for given in classifier or comparing.CLASSICAL for name in given.split(",")]
    dataset = load_dataset(reading.source(data))
    rows = comparing.compare(
        dataset.examples,
        settings,
        classifiers=names,
        folds=folds,
        splits=split or (),
        ablate=ablate,
        seed=seed,
    )
    if as_json:
        show_json({"seed": seed, "results": rows})
    else:
        _show_comparison(rows, ablate)
    if options:
        from textklas.reports.comparison import write_comparison_report

        write_comparison_report(rows, dataset, settings, seed, options)


@grouped_options
def distill(
    teacher: Annotated[
        str, Argument(metavar="TEACHER", help="The model whose labels are learned.")
    ],
    data: Data,
    *,
    output: ModelOutput = Path("model.tkl"),
    labelled: Annotated[
        str | None, Option(help="A file of your own labelled rows to learn from too.")
    ] = None,
    test: TestFile = None,
    min_confidence: MinConfidence = 0,
    config: ConfigName = None,
    seed: Seed = 0,
    as_json: Json = False,
    reading: Reading,
) -> None:
    """Teach a fast model with a slow one's labels for raw text.

    Example: textklas distill besar.tkl tweets.csv --labelled ulasan.csv -o cepat.tkl
    """
    from dataclasses import replace

    from textklas.config import read_settings
    from textklas.data.dataset import load_dataset
    from textklas.training.distil import distil

    check_outputs([teacher, *data, *filter(None, [labelled, test])], output)
    settings, loaded = read_settings(config), textklas.load(teacher)
    source = reading.source(data, loaded)
    table, columns = source.open("ignored")
    texts = columns.texts(table.read()).to_pylist()
    # The raw file's text column is only a hint for the labelled files, which often differ.
    other = replace(source, text_column=(), usual_text=columns.text)
    given = {"labelled": labelled, "test": test}
    parts = {
        name: load_dataset(other.of(path), loaded.classes_.tolist()).examples
        for name, path in given.items()
        if path
    }
    student, result = distil(
        loaded, texts, settings, min_confidence=min_confidence, seed=seed, **parts
    )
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


def _show_run(run: "TrainingRun", output: Path) -> None:
    info, scores = run.model.info, run.model.info["scores"]
    sizes = "{train:,} training, {valid:,} validation and {test:,} test rows".format(
        **info["split"]
    )
    show(f"{run.model.config.classifier}: {sizes}, seed {info['seed']}.")
    if info["overlapping_rows"]:
        show(f"Left out {info['overlapping_rows']:,} rows that repeat a validation or test text.")
    if chosen := [
        f"{t['setting']} = {str(t['value']).lower()}" for t in info["tuning"] if t["chosen"]
    ]:
        show(f"Chosen on {info['chosen_on']}: {', '.join(chosen)}.")
    if "valid" in scores:
        show(f"Validation macro-F1: {scores['valid']['macro_f1']:.3f}")
    if folds := scores.get("cross_validation"):
        show(f"Cross-validated macro-F1: {folds['macro_f1']:.3f}, sd {folds['macro_f1_sd']:.3f}")
    if "test" in scores:
        show_scores("Test scores", scores["test"])
    rows = f"{info['fitted_rows']:,}"
    if info["fitted_on"] == "all rows":
        show("", f"Saved {output}, fitted again on all {rows} rows after the scores were taken.")
    else:
        show("", f"Saved {output}, fitted on the {rows} training rows (--refit uses all rows).")


def _show_comparison(results: list[dict[str, Any]], ablate: bool) -> None:
    verdicts = {None: "best", True: "within noise", False: "beyond noise"}
    columns = {
        "split": "split",
        "classifier": "classifier",
        **({"without": "without"} if ablate else {}),
        "macro-F1": "macro_f1",
        "sd": "macro_f1_sd",
        "accuracy": "accuracy",
        "seconds": "seconds",
        "difference": "difference",
    }
    rows = [[*map(row.get, columns.values()), verdicts[row["within_noise"]]] for row in results]
    show_table([*columns, ""], rows)
