"""The reports of `train` and `evaluate`."""

from dataclasses import replace
from itertools import compress

import numpy as np

from textklas.classifiers import variant_name
from textklas.data.dataset import Dataset
from textklas.data.examples import Examples
from textklas.model.model import Model
from textklas.reports.appendix import fold_tables, predictions_table, row_texts, split_table
from textklas.reports.blocks import Page, Section, Table, file_names
from textklas.reports.charts import cloud_charts
from textklas.reports.colours import coloured, largest
from textklas.reports.data import data_section, label_remarks, setup_section, used_settings
from textklas.reports.learning import learning_section, tuning_section
from textklas.reports.methods import methods_section
from textklas.reports.options import ReportOptions
from textklas.reports.preprocessing import example_sections, weight_tables
from textklas.reports.publishing import publish
from textklas.reports.scores import (
    calibration_section,
    headlines,
    mistakes_section,
    roc_section,
    scores_section,
)
from textklas.reports.tree import rules_of, tree_section, tree_tables
from textklas.reports.values import Label, Phrase
from textklas.reports.words import words_of_labels, words_table
from textklas.tasks import LabelColumns
from textklas.text.repeats import count_repeats, repeat_groups
from textklas.training.evaluation import Evaluation
from textklas.training.run import TrainingRun

_CLOUD_WORDS, _LISTED_WORDS, _MOST_CLOUDS = 40, 10, 12


def write_training_report(run: TrainingRun, dataset: Dataset, options: ReportOptions) -> None:
    model, info, examples = run.model, run.model.info, run.bench.examples
    training = examples.take(run.rows["train"])
    labels = coloured(examples.classes, examples.targets.sum(0))
    parts = {name: examples.targets[rows] for name, rows in run.rows.items() if len(rows)}
    details = {
        "repeated": info["repeated_rows"],
        "overlapping": info["overlapping_rows"],
        **info["split"],
        "fitted_rows": info["fitted_rows"],
        "seed": str(info["seed"]),
    }
    evaluation = run.evaluations.get("test") or run.evaluations.get("valid")
    if evaluation:
        remarks = [*label_remarks(dataset, info.get("giveaways", ())), *_remarks(run)]
        scores, checks = (
            scores_section(evaluation, labels, remarks),
            _checks(model, evaluation, labels),
        )
    else:
        scores, checks = Section("scores", _remarks(run)), []
    rules = rules_of(run, options.lang)
    sections = [
        methods_section(run),
        data_section(dataset, labels, parts, details),
        *example_sections(model, training.texts, info["seed"]),
        scores,
        *([tree_section(rules)] if rules else []),
        tuning_section(info),
        learning_section(run),
        _words_section(model, training, labels, "text.words_training"),
        *checks,
        setup_section(used_settings(model), info["versions"]),
    ]
    top = headlines(evaluation.scores) if evaluation else {}
    top["fitted_rows"] = len(training)
    appendix = (
        _appendix(run, labels) + (tree_tables(rules) if rules else []) if options.workbook else []
    )
    publish(Page("training", _subtitle(model, dataset), sections, top, appendix), options)


def write_evaluation_report(
    model: Model, evaluation: Evaluation, dataset: Dataset, options: ReportOptions
) -> None:
    info, examples = model.info, evaluation.examples
    labels = coloured(examples.classes, examples.targets.sum(0))
    details = {
        "repeated": count_repeats(repeat_groups(model.chain, examples.texts)),
        "fitted_rows": info.get("fitted_rows"),
        "seed": str(info["seed"]) if "seed" in info else None,
    }
    sections = [
        data_section(dataset, labels, {"test": examples.targets}, details),
        *example_sections(model, examples.texts, 0),
        scores_section(
            evaluation,
            labels,
            [*label_remarks(dataset), Phrase("text.scored_given"), *_other_sources(model)],
        ),
        tuning_section(info),
        _words_section(model, examples, labels, "text.words_evaluated"),
        *_checks(model, evaluation, labels),
        setup_section(used_settings(model), info.get("versions", {})),
    ]
    top = headlines(evaluation.scores)
    appendix = []
    if options.workbook:
        rows = predictions_table(evaluation, labels, model.config.columns, np.arange(len(examples)))
        appendix = [rows, *weight_tables(model, examples.texts, 0)]
    publish(Page("evaluation", _subtitle(model, dataset), sections, top, appendix), options)


def _checks(model: Model, evaluation: Evaluation, labels: list[Label]) -> list[Section]:
    written = replace(
        evaluation.examples, texts=row_texts(evaluation.examples, model.config.columns)
    )
    return [
        roc_section(evaluation, labels),
        calibration_section(evaluation),
        mistakes_section(replace(evaluation, examples=written), labels),
    ]


def _appendix(run: TrainingRun, labels: list[Label]) -> list[Table]:
    model, tables = run.model, [split_table(run, labels)]
    if tested := run.evaluations.get("test"):
        tables.append(predictions_table(tested, labels, model.config.columns, run.rows["test"]))
    if folds := model.info["scores"].get("cross_validation"):
        tables += fold_tables([((), folds)], (), labels)
    training = run.bench.examples.take(run.rows["train"]).texts
    return tables + weight_tables(model, training, model.info["seed"])


def _subtitle(model: Model, dataset: Dataset) -> Phrase:
    name = Phrase(f"classifier.{variant_name(model.config)}")
    return Phrase(
        "page.model", classifier=name, data=file_names(dataset.name), classes=len(model.classes_)
    )


def _remarks(run: TrainingRun) -> list[Phrase]:
    """Say which rows the scores come from, and which model they belong to."""
    scores = run.model.info["scores"]
    scored = next((name for name in ("test", "valid") if name in scores), "nothing")
    remarks = [Phrase(f"text.scored_{scored}")]
    if scored == "test" and "valid" in scores:
        remarks.append(Phrase("text.validation", score=scores["valid"]["macro_f1"]))
    if folds := scores.get("cross_validation"):
        mean, sd, count = folds["macro_f1"], folds["macro_f1_sd"], len(folds["folds"])
        remarks.append(Phrase("text.cross_validation", score=mean, sd=sd, folds=count))
    if run.evaluations and run.model.info["fitted_on"] == "all rows":
        remarks.append(Phrase("text.refitted"))
    return [*remarks, *_other_sources(run.model)]


def _other_sources(model: Model) -> list[Phrase]:
    """An examiner must be told what the model knew before it saw the rows."""
    return [
        Phrase(f"text.{name}")
        for name in ("knowledge", "start")
        if name in model.info.get("blocks", model.contents.blocks)
    ]


def _words_section(model: Model, examples: Examples, labels: list[Label], source: str) -> Section:
    targets = examples.targets
    if isinstance(task := examples.task, LabelColumns):  # Silence has no words of its own.
        targets, labels = targets[:, ~task.is_silent], list(compress(labels, ~task.is_silent))
    words = words_of_labels(model.chain, examples.texts, targets, _CLOUD_WORDS)
    clouds = [
        chart
        for at in sorted(largest(targets.sum(0), _MOST_CLOUDS))
        for chart in cloud_charts(labels[at], {each.word: each.score for each in words[at]})
    ]
    table = words_table(labels, words, _LISTED_WORDS)
    return Section("words", [Phrase(source), clouds, table] if table.rows else [])
