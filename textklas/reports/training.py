"""The reports of `train` and `evaluate`."""

from msgspec.structs import asdict

from textklas.data.dataset import Dataset
from textklas.data.examples import Examples
from textklas.model.model import Model
from textklas.reports.blocks import Page, Section, file_names
from textklas.reports.charts import cloud_charts
from textklas.reports.colours import coloured, largest
from textklas.reports.data import data_section, setup_section
from textklas.reports.learning import learning_section, tuning_section
from textklas.reports.options import ReportOptions
from textklas.reports.preprocessing import example_sections
from textklas.reports.publishing import publish
from textklas.reports.scores import (
    calibration_section,
    headlines,
    mistakes_section,
    scores_section,
)
from textklas.reports.values import Label, Phrase
from textklas.reports.words import words_of_labels, words_table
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
        scores = scores_section(evaluation, labels, _remarks(run))
        checks = [calibration_section(evaluation), mistakes_section(evaluation, labels)]
    else:
        scores, checks = Section("scores", _remarks(run)), []
    sections = [
        data_section(dataset, labels, parts, details),
        *example_sections(model, training.texts, info["seed"]),
        scores,
        tuning_section(info),
        learning_section(run),
        _words_section(model, training, labels, "text.words_training"),
        *checks,
        setup_section(asdict(model.config), info["versions"]),
    ]
    top = headlines(evaluation.scores) if evaluation else {}
    top["fitted_rows"] = len(training)
    publish(Page("training", _subtitle(model, dataset), sections, top), options)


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
        scores_section(evaluation, labels, [Phrase("text.scored_given"), *_other_sources(model)]),
        tuning_section(info),
        _words_section(model, examples, labels, "text.words_evaluated"),
        calibration_section(evaluation),
        mistakes_section(evaluation, labels),
        setup_section(asdict(model.config), info.get("versions", {})),
    ]
    top = headlines(evaluation.scores)
    publish(Page("evaluation", _subtitle(model, dataset), sections, top), options)


def _subtitle(model: Model, dataset: Dataset) -> Phrase:
    name = Phrase(f"classifier.{model.config.classifier}")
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
    words = words_of_labels(model.chain, examples.texts, examples.targets, _CLOUD_WORDS)
    clouds = [
        chart
        for at in sorted(largest(examples.targets.sum(0), _MOST_CLOUDS))
        for chart in cloud_charts(labels[at], {each.word: each.score for each in words[at]})
    ]
    table = words_table(labels, words, _LISTED_WORDS)
    return Section("words", [Phrase(source), clouds, table] if table.rows else [])
