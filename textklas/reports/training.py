"""The reports of `train` and `evaluate`."""

from itertools import compress

import numpy as np

from textklas.classifiers import variant_name
from textklas.data.dataset import Dataset
from textklas.data.examples import Examples
from textklas.model.model import Model
from textklas.reports import data
from textklas.reports.appendix import fold_tables, predictions_table, split_table
from textklas.reports.blocks import Page, Section, Table, file_names
from textklas.reports.charts import cloud_charts
from textklas.reports.colours import largest_in_order
from textklas.reports.learning import learning_section, tuning_section
from textklas.reports.methods import methods_section
from textklas.reports.options import ReportOptions
from textklas.reports.preprocessing import example_sections, weight_tables
from textklas.reports.publishing import publish
from textklas.reports.scores import check_sections, headlines, scores_section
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
    labels, rules = data.labels_of(examples), rules_of(run, options.lang)
    parts = {name: examples.targets[rows] for name, rows in run.rows.items() if len(rows)}
    scores, checks, top = Section("scores", *_remarks(run)), [], {}
    if evaluation := run.evaluations.get("test") or run.evaluations.get("valid"):
        remarks = [*data.label_remarks(dataset, info.get("giveaways", ())), *scores.blocks]
        scores, top = scores_section(evaluation, labels, remarks), headlines(evaluation.scores)
        checks = check_sections(evaluation, labels, model.config.columns)
    sections = [
        methods_section(run),
        data.data_section(dataset, labels, parts, **data.split_details(info)),
        *example_sections(model, training.texts, info["seed"]),
        scores,
        *([tree_section(rules)] if rules else []),
        tuning_section(info),
        learning_section(run),
        _words_section(model, training, labels, "text.words_training"),
        *checks,
        data.setup_section(data.used_settings(model), info["versions"]),
    ]
    top["fitted_rows"], appendix = len(training), []
    if options.workbook:
        appendix = _row_tables(run, labels) + weight_tables(model, training.texts, info["seed"])
        appendix += tree_tables(rules) if rules else []
    publish(Page("training", _subtitle(model, dataset), sections, top, appendix), options)


def write_evaluation_report(
    model: Model, evaluation: Evaluation, dataset: Dataset, options: ReportOptions
) -> None:
    info, examples, labels = model.info, evaluation.examples, data.labels_of(evaluation.examples)
    details = {
        "repeated": count_repeats(repeat_groups(model.chain, examples.texts)),
        "fitted_rows": info.get("fitted_rows"),
        "seed": str(info["seed"]) if "seed" in info else None,
    }
    remarks = [*data.label_remarks(dataset), Phrase("text.scored_given"), *_other_sources(model)]
    sections = [
        data.data_section(dataset, labels, {"test": examples.targets}, **details),
        *example_sections(model, examples.texts, 0),
        scores_section(evaluation, labels, remarks),
        tuning_section(info),
        _words_section(model, examples, labels, "text.words_evaluated"),
        *check_sections(evaluation, labels, model.config.columns),
        data.setup_section(data.used_settings(model), info.get("versions", {})),
    ]
    top, appendix = headlines(evaluation.scores), []
    if options.workbook:
        rows = predictions_table(evaluation, labels, model.config.columns, np.arange(len(examples)))
        appendix = [rows, *weight_tables(model, examples.texts, 0)]
    publish(Page("evaluation", _subtitle(model, dataset), sections, top, appendix), options)


def _row_tables(run: TrainingRun, labels: list[Label]) -> list[Table]:
    model, tables = run.model, [split_table(run, labels)]
    if tested := run.evaluations.get("test"):
        tables.append(predictions_table(tested, labels, model.config.columns, run.rows["test"]))
    if folds := model.info["scores"].get("cross_validation"):
        tables += fold_tables([((), folds)], (), labels)
    return tables


def _subtitle(model: Model, dataset: Dataset) -> Phrase:
    name, source = Phrase(f"classifier.{variant_name(model.config)}"), file_names(dataset.name)
    return Phrase("page.model", classifier=name, data=source, classes=len(model.classes_))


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
    blocks = model.info.get("blocks", model.contents.blocks)
    return [Phrase(f"text.{name}") for name in ("knowledge", "start") if name in blocks]


def _words_section(model: Model, examples: Examples, labels: list[Label], source: str) -> Section:
    targets = examples.targets
    if isinstance(task := examples.task, LabelColumns):  # Silence has no words of its own.
        targets, labels = targets[:, ~task.is_silent], list(compress(labels, ~task.is_silent))
    words = words_of_labels(model.chain, examples.texts, targets, _CLOUD_WORDS)
    clouds = [
        chart
        for at in largest_in_order(targets.sum(0), _MOST_CLOUDS)
        for chart in cloud_charts(labels[at], {each.word: each.score for each in words[at]})
    ]
    table = words_table(labels, words, _LISTED_WORDS)
    return Section("words", table and Phrase(source), clouds, table)
