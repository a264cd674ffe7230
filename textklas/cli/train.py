"""The command that trains a model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from textklas.cli.display import show, show_json, show_scores
from textklas.cli.entities import FOR_ENTITIES, train_on_spans
from textklas.cli.keywords import train_on_keywords
from textklas.cli.options import (
    AllColumns,
    Column,
    ConfigName,
    Json,
    ModelOutput,
    Reading,
    Report,
    Reporting,
    Seed,
    TestFile,
    Tune,
    check_model_output,
    grouped_options,
    label_model,
    load_with_columns,
    refuse_unused,
)
from textklas.cli.word_scores import train_on_word_scores

if TYPE_CHECKING:
    from textklas.training.run import TrainingRun


@grouped_options
def train(
    data: Annotated[
        list[str] | None,
        Argument(metavar="DATA...", help="Files, folders, a corpus name, or - for standard input."),
    ] = None,
    *,
    output: ModelOutput = Path("model.tkl"),
    classifier: Annotated[
        str | None,
        Option(
            help="linear (the default), nb, knn, svm, logreg, tree, id3, c45, forest, bagging, "
            "boosting or transformer."
        ),
    ] = None,
    start: Annotated[
        str | None,
        Option("--from", metavar="MODEL", help="Begin with what this model knows of the labels."),
    ] = None,
    keywords: Annotated[
        str | None, Option(help="A file of a few words for each class, in place of labels.")
    ] = None,
    word_scores: Annotated[
        list[str] | None,
        Option(
            metavar="FILE", help="A list of words and scores, in place of DATA. May be repeated."
        ),
    ] = None,
    column: Column = None,
    all_columns: AllColumns = False,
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
    from textklas.data.spans import holds_spans
    from textklas.training import run as training

    if bool(data := data or []) == bool(word_scores):
        raise BadParameter("Give either DATA or --word-scores.", param_hint="DATA")
    inputs = [
        *data,
        *(word_scores or ()),
        *(config or ()),
        *filter(None, [valid, test, start, keywords]),
    ]
    check_model_output(inputs, output, report, reporting.workbook)
    options = reporting.options(report, inputs)
    settings = read_settings(
        config, classifier=classifier, tune=tune, encoder=encoder, embeddings=embeddings
    )
    if settings.get("classifier") != "transformer":
        refuse_unused("without --classifier transformer", encoder=encoder)
    of_columns = {"column": column, "all_columns": all_columns}
    if word_scores:
        unused: dict[str, Any] = {"from": start, "split": split, "valid": valid, "test": test}
        unused |= {"classifier": classifier, "keywords": keywords, "refit": refit, "seed": seed}
        unused |= {**of_columns, "tune": tune is not None}
        refuse_unused("with --word-scores", folds=folds, report=bool(options), **unused)
        reading.refuse("with --word-scores")
        train_on_word_scores(word_scores, settings, output, text or [], as_json)
        return
    source = reading.source(data)
    if not reading.label_column and any(map(holds_spans, data)):
        unused = {"from": start, "folds": folds, "classifier": classifier, "embeddings": embeddings}
        refuse_unused(
            FOR_ENTITIES, keywords=keywords, tune=tune is not None, **of_columns, **unused
        )
        files = {"train": data, "valid": [valid] if valid else [], "test": [test] if test else []}
        how = {"settings": settings, "split": split, "seed": seed, "refit": refit}
        train_on_spans(files, reading, output, text or [], as_json, options, **how)
        return
    if keywords:
        unused = {"from": start, "split": split, "valid": valid, "folds": folds, "refit": refit}
        refuse_unused("with --keywords", report=bool(options), **of_columns, **unused)
        train_on_keywords(source, keywords, settings, test, seed, output, text or [], as_json)
        return
    earlier = label_model(start) if start else None
    dataset, settings, giveaways = load_with_columns(source, settings, column, all_columns)
    if dataset.attributes:
        refuse_unused("with columns", text=text, **{"from": not dataset.text_columns and start})
        source = source.reading(dataset.text_columns, dataset.attributes)
    given = {part: source.of(path) for part, path in (("valid", valid), ("test", test)) if path}
    if not (given or split):
        given = {part: found for part in ("valid", "test") if (found := source.official(part))}
    parts = {
        part: load_dataset(found, dataset.examples.classes).examples
        for part, found in given.items()
    }
    run = training.train(
        dataset.examples,
        settings,
        split=split,
        seed=seed,
        folds=folds,
        refit=refit,
        start=earlier,
        random=dataset.random,
        **parts,
    )
    run.model.info["text_columns"] = dataset.text_columns
    if dataset.attributes:
        run.model.info["giveaways"] = giveaways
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
    if options:
        from textklas.reports.training import write_training_report

        write_training_report(run, dataset, options)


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
    if "knowledge" in info["blocks"]:
        show("Built-in knowledge of Indonesian words was used (knowledge = false turns it off).")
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
