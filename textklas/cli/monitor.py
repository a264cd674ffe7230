"""The command that turns posts into a page."""

import os
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from textklas.cli.display import show_json
from textklas.cli.options import (
    Data,
    Json,
    ModelName,
    Reading,
    Reporting,
    Seed,
    check_outputs,
    grouped_options,
    label_model,
    refuse_unused,
)
from textklas.errors import ConfigError

_MOST_THREADS = 4  # Each keeps the words that it has met, which is some 70 MB in a million posts.


@grouped_options
def monitor(
    model: ModelName,
    data: Data,
    *,
    output: Annotated[
        Path | None, Option("-o", "--output", help="The .html page to write.")
    ] = None,
    date_column: Annotated[str | None, Option(help="The column of dates.")] = None,
    author_column: Annotated[str | None, Option(help="The column of accounts.")] = None,
    timezone: Annotated[
        str, Option(help="WIB, WITA, WIT, UTC, an offset (+07:00) or a name (Asia/Jakarta).")
    ] = "WIB",
    file_timezone: Annotated[
        str | None, Option(help="The zone of times that name none. Scrapers often write UTC.")
    ] = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None,
        Option(help="Whether 01/02/25 has its day, month or year first."),
    ] = None,
    keyword: Annotated[
        list[str] | None,
        Option(help="Keep only posts that contain this. Repeat it for any of several."),
    ] = None,
    since: Annotated[str | None, Option(help="The first day to keep, such as 2025-03-01.")] = None,
    until: Annotated[str | None, Option(help="The last day to keep.")] = None,
    about: Annotated[
        Path | None, Option(help="A file of brands or other things, each with its words.")
    ] = None,
    by: Annotated[
        list[str] | None, Option(help="Break the posts down by this column. It may be repeated.")
    ] = None,
    also: Annotated[
        list[str] | None,
        Option(metavar="MODEL[=COLUMN]", help="Break them down by another model's labels."),
    ] = None,
    without: Annotated[
        list[str] | None,
        Option(help="Leave out copies, judol, floods or an @account. It may be repeated."),
    ] = None,
    topics: Annotated[int, Option(help="The number of topics, or 0 for none.")] = 8,
    save_keywords: Annotated[
        Path | None, Option(help="Save the topics in a new .toml file, for `train --keywords`.")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
    reporting: Reporting,
    reading: Reading,
) -> None:
    """Report on one page what happened in some posts, to whom, and who said it.

    Example: textklas monitor sentimen tweets.csv -o pantauan.html --keyword vaksin
    """
    models = [name for given in also or () for name in (given, given.rpartition("=")[0]) if name]
    report = reporting.options(output, [model, *data, *models, *([str(about)] if about else [])])
    if save_keywords:
        _check_keywords_output(save_keywords, topics)
    elif not (report or as_json):
        raise ConfigError("There is nowhere to put the result. Give -o OUT.html, or --json.")
    from textklas import monitoring
    from textklas.compiled.threads import THREADS_VARIABLE, thread_count

    if thread_count() > _MOST_THREADS:
        os.environ[THREADS_VARIABLE] = str(_MOST_THREADS)
    options = monitoring.MonitorOptions(
        date_column=date_column,
        author_column=author_column,
        timezone=timezone,
        file_timezone=file_timezone,
        date_order=date_order,
        keywords=keyword or (),
        since=since,
        until=until,
        topics=topics,
        seed=seed,
        about=about,
        by=by or (),
        also=also or (),
        without=without or (),
    )
    loaded = label_model(model)
    survey = monitoring.monitor(loaded, reading.source(data, loaded), options)
    if as_json:
        show_json(survey)
    if report:
        monitoring.write_monitor_report(survey, report)
    if save_keywords:
        monitoring.write_keywords(survey, save_keywords)


def _check_keywords_output(path: Path, topics: int) -> None:
    refuse_unused("with --topics 0", save_keywords=not topics)
    check_outputs([], path)
    if path.suffix.lower() != ".toml" or path.exists():  # It is made to be edited.
        raise ConfigError(f"Cannot save the keywords as {path}. Give a new name ending in .toml.")
