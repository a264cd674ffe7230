"""What `textklas monitor` finds, as plain data."""

import logging
import tempfile
from pathlib import Path
from typing import Any, TypeAlias

from textklas.data.cells import refuse_columns
from textklas.data.source import Source
from textklas.errors import ConfigError, DataError
from textklas.model.model import Model, as_model
from textklas.monitoring.breakdowns import breakdowns
from textklas.monitoring.exhibits import SAMPLE_CHARACTERS, Draw
from textklas.monitoring.finders import Finder, any_finder
from textklas.monitoring.labelling import by_file, by_model
from textklas.monitoring.ledger import Ledger
from textklas.monitoring.names import find_entities
from textklas.monitoring.options import MonitorOptions
from textklas.monitoring.posts import Feed
from textklas.monitoring.scope import Scope
from textklas.monitoring.summary import Summary
from textklas.reports.blocks import file_names

Survey: TypeAlias = dict[str, Any]

log = logging.getLogger("textklas")


def monitor(
    model: Model, data: Source | str | Path, options: MonitorOptions | None = None
) -> Survey:
    """Tag every post and sum them up. docs/monitoring.md lists the result's keys.

    If `data` names a label column, its labels are used in place of the model's.
    """
    model = as_model(model)
    refuse_columns(model.config.columns, "monitor")
    if not isinstance(data, Source):
        data = Source([data], usual_text=model.info.get("text_columns", ()))
    if data.label_map is not None and not data.label_column:
        raise ConfigError("--label-map renames the file's own labels. Give --label-column too.")
    table, columns = data.open("required" if data.label_column else "ignored")
    options = options or MonitorOptions()
    feed = Feed(table, columns, options)
    found = {"date": " + ".join(feed.date_columns), "author": feed.author_column}
    notes = (
        f"{role}s from {name!r}" if name else f"no {role}s found (give --{role}-column)"
        for role, name in found.items()
    )
    log.info("%s: %s.", feed.table.name, "; ".join(notes))
    labelling = by_file(table, columns.label, data.label_map) if columns.label else by_model(model)
    judging, finders = None if columns.label else model, {}
    if options.about is not None:
        finders["about"] = Finder(judging, options.about)
    with tempfile.TemporaryFile() as disk:
        ledger = Ledger(feed, labelling, breakdowns(feed), disk)
        _check(feed, ledger.size)
        scope = Scope(ledger, feed, model.chain)
        draw = Draw(scope.kept, options.seed)
        watched = finders["about"].names if finders else []
        if entities := find_entities(ledger.fetch(draw.sample, SAMPLE_CHARACTERS)[0], watched):
            spellings = {name: entity.spellings for name, entity in entities.items()}
            finders["entity"] = any_finder(judging, spellings)
        summary = Summary(model.chain, ledger, scope, draw, finders)
        findings = summary.result(entities, options.topics, options.seed)
    return {
        "source": file_names(feed.table.name),
        "classifier": None if columns.label else model.config.classifier,
        "multilabel": labelling.multilabel,
        "text_columns": feed.columns.text,
        "label_columns": columns.label,
        "date_column": feed.date_column,
        "time_column": feed.time_column,
        "author_column": feed.author_column,
        "timezone": str(feed.zone),
        "file_timezone": feed.file_zone and str(feed.file_zone),
        "keywords": list(options.keywords),
        "since": options.since,
        "until": options.until,
        "seed": options.seed,
        "rows": feed.rows,
        "without": list(options.without),
        "other_columns": feed.found,
        "undated": feed.undated,
        "relative_dates": feed.relative,
        "unreadable_dates": feed.unreadable,
        **findings,
    }


def _check(feed: Feed, posts: int) -> None:
    if not feed.rows:
        raise DataError(f"{feed.table.name} has no rows. Give a file with at least one post.")
    such = f", such as {feed.unreadable[0]!r}" if feed.unreadable else ""
    if feed.relative:
        log.warning(
            "%s dates are relative, such as '2 hari lalu'. The file does not say on which day "
            "they were true, so those posts count as undated.",
            f"{feed.relative:,}",
        )
    if feed.undated == feed.rows and not (feed.relative and posts):
        raise DataError(
            f"No date in the column {feed.date_column!r} can be read{such}. Check --date-column "
            "and --date-order, or write the dates like 2025-03-21 14:30."
        )
    if not posts:
        raise feed.nothing_passes()
    if feed.undated > feed.relative:
        log.warning("Dates that are blank or cannot be read: %s%s.", f"{feed.undated:,}", such)
