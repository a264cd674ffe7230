"""What `textklas monitor` finds, as plain data."""

import logging
import tempfile
from pathlib import Path
from typing import Any, TypeAlias

from textklas.data.cells import refuse_columns
from textklas.data.source import Source
from textklas.errors import ConfigError
from textklas.model.model import Model, as_model
from textklas.monitoring.census import Census
from textklas.monitoring.exhibits import Exhibits
from textklas.monitoring.feed import Feed
from textklas.monitoring.finders import Finder, any_finder
from textklas.monitoring.labelling import Labelling, by_file, by_model
from textklas.monitoring.ledger import Ledger
from textklas.monitoring.names import find_entities
from textklas.monitoring.options import MonitorOptions
from textklas.monitoring.reasons import add_reasons
from textklas.monitoring.scope import Scope
from textklas.monitoring.spool import Spool
from textklas.monitoring.summary import Summary
from textklas.reports.blocks import file_names

Survey: TypeAlias = dict[str, Any]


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
    feed = Feed(table, columns, options := options or MonitorOptions())
    dating = feed.dating
    notes = (
        f"{role}s from {name!r}" if name else f"no {role}s found (give --{role}-column)"
        for role, name in {"date": " + ".join(dating.columns), "author": feed.author_column}.items()
    )
    logging.getLogger("textklas").info("%s: %s.", table.name, "; ".join(notes))
    labelling = by_file(table, columns.label, data.label_map) if columns.label else by_model(model)
    with tempfile.TemporaryFile() as disk:
        findings = _findings(model, feed, labelling, Spool(disk))
    return {
        "source": file_names(table.name),
        "classifier": None if columns.label else model.config.classifier,
        "multilabel": labelling.multilabel,
        "text_columns": columns.text,
        "label_columns": columns.label,
        "date_column": dating.column,
        "time_column": dating.time_column,
        "author_column": feed.author_column,
        "other_columns": feed.found,
        "timezone": str(dating.zone),
        "file_timezone": dating.file_zone and str(dating.file_zone),
        "keywords": list(options.keywords),
        "since": options.since,
        "until": options.until,
        "without": list(options.without),
        "seed": options.seed,
        "rows": feed.rows,
        "undated": dating.undated,
        "relative_dates": dating.relative,
        "unreadable_dates": dating.unreadable,
        **findings,
    }


def _findings(model: Model, feed: Feed, labelling: Labelling, spool: Spool) -> Survey:
    options, judging = feed.options, None if feed.columns.label else model
    finders = {} if options.about is None else {"about": Finder(judging, options.about)}
    ledger = Ledger(feed, labelling, spool)
    scope = Scope(ledger, feed, model)
    exhibits = Exhibits(ledger, scope.kept, options.seed)
    watched = finders["about"].names if finders else []
    if entities := find_entities(ledger.fetch(exhibits.sample)["text"], watched):
        finders["entity"] = any_finder(judging, {n: entities[n].spellings for n in entities})
    census, summary = Census(model, ledger, scope, finders), Summary(ledger, scope, exhibits)
    found = summary.findings()
    about, named = (summary.things(k, census.groups.get(k, [])) for k in ("about", "entity"))
    named = [entry | entities[entry["name"]]._asdict() for entry in named if entry["posts"]]
    found |= {
        "about": about,
        "entities": sorted(named, key=lambda entry: -entry["posts"]),
        "towards": {name: finder.towards for name, finder in finders.items()},
        "undercount": {"words": census.words.error, "accounts": 0, "hashtags": 0},
    }
    add_reasons(found, summary, census, model.chain, options)
    return found | {"embedded": exhibits.embedded()}
