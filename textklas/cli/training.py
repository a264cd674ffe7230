"""The four ways in which `train` makes a model: from labels, keywords, word scores or spans."""

from collections.abc import Callable
from typing import Any

from typer import BadParameter

from textklas.cli.display import shortened, show, show_json, show_scores, show_tags
from textklas.cli.options import FOR_ENTITIES, check_model_output, label_model
from textklas.cli.train_options import Training
from textklas.config import Settings, read_settings
from textklas.data.dataset import load_dataset
from textklas.data.partly_labelled import load_partly_labelled
from textklas.data.spans import holds_spans
from textklas.model.model import AnyModel, Model
from textklas.reports.options import ReportOptions
from textklas.training.entities import train_entities
from textklas.training.run import train
from textklas.training.word_scores import fit_word_scores
from textklas.wordlists import read_word_groups, read_word_scores

_OF_ROWS = ("from_", "folds", "column", "all_columns")  # Only labelled rows have a use for these.
_OF_REPORTS = ("report", "figures", "workbook")
_SIZES = "{train:,} training, {valid:,} validation and {test:,} test"


def run_training(job: Training) -> None:
    if bool(job.data) == bool(job.word_scores):
        raise BadParameter("Give either DATA or --word-scores.", param_hint="DATA")
    inputs = [*job.files, *(job.config or ()), job.valid, job.test, job.from_, job.keywords]
    check_model_output(inputs, job.output, job.report, job.reporting.workbook)
    report = job.reporting.options(job.report, inputs)
    settings = read_settings(
        job.config,
        classifier=job.classifier,
        tune=job.tune,
        encoder=job.encoder,
        embeddings=job.embeddings,
    )
    if settings.get("classifier") != "transformer":
        job.refuse("without --classifier transformer", "encoder")
    if job.word_scores:
        _from_word_scores(job, settings)
    elif not job.reading.label_column and any(map(holds_spans, job.files)):
        _from_spans(job, settings, report)
    elif job.keywords:
        _from_keywords(job, settings, job.keywords)
    else:
        _from_labels(job, settings, report)


def _finish(job: Training, model: AnyModel, describe: Callable[[], None], **facts: Any) -> None:
    """Save the model, then `describe` it and tag the texts, or print its record and `facts`."""
    model.save(job.output)
    if not job.as_json:
        describe()
        if job.text:
            show("")
            show_tags(model, job.text)
        return
    if isinstance(model, Model):
        facts["classifier"] = model.config.classifier
        facts |= {"predicted": model.tags(job.text).labels()} if job.text else {}
    elif job.text:
        facts["entities"] = model.mentions(job.text).records(len(job.text))
    record = {"model": str(job.output), "classes": model.classes_.tolist(), **model.info}
    scores = record.pop("scores", {})
    show_json(record | scores | facts)


def _from_labels(job: Training, settings: Settings, report: ReportOptions) -> None:

    source, start = job.reading.source(job.files), label_model(job.from_) if job.from_ else None
    dataset, settings, giveaways = job.learning.load(source, settings)
    if dataset.attributes:
        job.refuse("with columns", "text", *["from_"] * (not dataset.text_columns))
        source = source.reading(dataset.text_columns, dataset.attributes)
    given = {part: source.of(path) for part, path in job.held_out.items()}
    if not (given or job.split):
        given = {part: found for part in ("valid", "test") if (found := source.official(part))}
    classes = dataset.examples.classes
    run = train(
        dataset.examples,
        settings,
        split=job.split,
        seed=job.seed,
        folds=job.folds,
        refit=job.refit,
        start=start,
        random=dataset.random,
        **{part: load_dataset(found, classes).examples for part, found in given.items()},
    )
    run.model.info["text_columns"] = dataset.text_columns
    run.model.info |= {"giveaways": giveaways} if dataset.attributes else {}
    skipped = {"no_text": dataset.skipped_no_text, "no_label": dataset.skipped_no_label}
    _finish(job, run.model, lambda: _show_run(job, run.model), skipped=skipped)
    if report:
        from textklas.reports.training import write_training_report

        write_training_report(run, dataset, report)


def _from_spans(job: Training, settings: Settings, report: ReportOptions) -> None:

    job.refuse(FOR_ENTITIES, *_OF_ROWS, "keywords", "classifier", "embeddings", "tune")
    files = {"train": job.files} | {part: [path] for part, path in job.held_out.items()}
    parts = {part: job.reading.spans(paths) for part, paths in files.items()}
    model, result = train_entities(parts, settings, job.split, job.seed, job.refit)
    _finish(job, model, lambda: _show_run(job, model))
    if report:
        from textklas.reports.entities import write_entity_report

        write_entity_report("training", model, result, ", ".join(job.files), report)


def _from_keywords(job: Training, settings: Settings, keywords: str) -> None:
    from textklas.reports.keywords import review_keywords
    from textklas.training.keywords import train_keywords

    job.refuse("with --keywords", *_OF_ROWS, *_OF_REPORTS, "split", "valid", "refit")
    source, words = job.reading.source(job.files), read_word_groups(keywords)
    data, columns = load_partly_labelled(source, words)
    scored = load_dataset(source.of(job.test), list(words)).examples if job.test else None
    model = train_keywords(data, words, settings, job.seed, scored)
    model.info["text_columns"] = columns
    review = review_keywords(model, data.texts)
    _finish(job, model, lambda: _show_review(job, model, review, len(data.texts)), review=review)


def _from_word_scores(job: Training, settings: Settings) -> None:

    of_fitting = ("split", "valid", "test", "refit", "classifier", "keywords", "seed", "tune")
    job.refuse("with --word-scores", *_OF_ROWS, *_OF_REPORTS, *of_fitting)
    job.reading.refuse("with --word-scores")
    model = fit_word_scores(read_word_scores(job.files), settings)
    summed = f"which sums the scores of {model.info['entries']:,} words and phrases"
    _finish(job, model, lambda: show(f"Saved {job.output}, {summed}."))


def _show_run(job: Training, model: AnyModel) -> None:
    info, scores = model.info, model.info["scores"]
    kind = model.config.classifier if isinstance(model, Model) else "Entities"
    show(f"{kind}: {_SIZES.format(**info['split'])} rows, seed {info['seed']}.")
    if info["overlapping_rows"]:
        show(f"Left out {info['overlapping_rows']:,} rows that repeat a validation or test text.")
    if chosen := [trial for trial in info.get("tuning", ()) if trial["chosen"]]:
        values = (f"{trial['setting']} = {str(trial['value']).lower()}" for trial in chosen)
        sampled = ", some on a sample" * any(trial.get("on_sample", False) for trial in chosen)
        show(f"Chosen on {info['chosen_on']}{sampled}: {', '.join(values)}.")
    if "knowledge" in info.get("blocks", ()):
        show("Built-in knowledge of Indonesian words was used (knowledge = false turns it off).")
    if "valid" in scores and isinstance(model, Model):
        show(f"Validation macro-F1: {scores['valid']['macro_f1']:.3f}")
    elif "valid" in scores:
        show_scores("Validation scores", scores["valid"])
    if folds := scores.get("cross_validation"):
        show(f"Cross-validated macro-F1: {folds['macro_f1']:.3f}, sd {folds['macro_f1_sd']:.3f}")
    if "test" in scores:
        show_scores("Test scores", scores["test"])
    rows = f"{info['fitted_rows']:,}"
    fitted = f"on the {rows} training rows" + " (--refit uses all rows)" * bool(scores)
    refitted = f"again on all {rows} rows after the scores were taken"
    show("", f"Saved {job.output}, fitted {refitted if job.refit else fitted}.")


def _show_review(job: Training, model: Model, review: list[dict[str, Any]], total: int) -> None:
    for found in review:
        size = f"{found['texts']:,} texts ({found['texts'] / total:.0%})"
        rest = f", {found['without_keywords']:,} with none of its keywords"
        show(f"{found['name']}: {size}{rest if found['keywords'] else ''}")
        if found["words"]:
            show(f"  learned:  {', '.join(found['words'])}")
        show(*(f"  typical:  {shortened(text)}" for text in found["typical"]))
        for each in found["keywords"]:
            if not each["texts"]:
                show(f"  check:    {each['word']!r} matches nothing")
            if each["also"] is not None:
                show(f"  check:    {each['word']!r} pulls two ways, also towards {each['also']}")
        show("")
    if scores := model.info["scores"]:
        show_scores("Scores on labelled rows that were kept apart", scores["test"])
        show("")
    else:
        show("There is no score, since that needs real labels. `textklas label` helps with those.")
    used = model.info["labelled_rows"]
    show(f"Saved {job.output}" + (f", with the help of {used:,} labelled rows." if used else "."))
