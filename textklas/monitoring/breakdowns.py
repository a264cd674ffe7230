"""Ways to part the posts: by a column, by another model's labels, or by news portal."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textklas.data.cells import refuse_columns
from textklas.errors import ConfigError
from textklas.model.model import as_model
from textklas.monitoring.labelling import by_model
from textklas.monitoring.ledger import Namer
from textklas.monitoring.posts import Feed, Posts
from textklas.monitoring.sources import hosts
from textklas.tables.arrays import numbers, strings

PORTAL, BY = "portal", "by "
_LONGEST_VALUE = 80


def breakdowns(feed: Feed) -> dict[str, Namer]:
    """Key the portals by `PORTAL`, and the others by `BY` and their title."""
    found: dict[str, Namer] = {}
    if "portal" in feed.found:
        found[PORTAL] = _by_column(feed.found["portal"])
    elif link := feed.found.get("link"):
        found[PORTAL] = lambda posts: (hosts(posts.cells[link]), np.arange(len(posts.rows)))
    for given in feed.options.by:
        column = feed.want(given, "--by")
        found[BY + column] = _by_column(column)
    for given in feed.options.also:
        has_column = "=" in given and not Path(given).is_file()
        name, read = given.rsplit("=", 1) if has_column else (given, None)
        read = None if read is None else feed.want(read, f"--also {name}=")
        title = f"{Path(name).stem} ({read or ' + '.join(feed.columns.text)})"
        if BY + title in found:
            raise ConfigError(f"Two breakdowns are called {title!r}. Rename or leave out one.")
        found[BY + title] = _by_labels(name, read)
    return found


def _by_column(column: str) -> Namer:
    def names(posts: Posts) -> tuple[pa.Array, np.ndarray]:
        values = pc.utf8_trim_whitespace(posts.cells[column])
        return pc.utf8_slice_codeunits(values, 0, _LONGEST_VALUE), np.arange(len(values))

    return names


def _by_labels(model: str, column: str | None) -> Namer:
    loaded = as_model(model)
    refuse_columns(loaded.config.columns, "--also")
    labelling = by_model(loaded, "--by")
    classes = strings(labelling.classes)

    def names(posts: Posts) -> tuple[pa.Array, np.ndarray]:
        read = posts._replace(texts=posts.cells[column]) if column else posts
        rows, codes = np.nonzero(labelling.flags(read))
        return classes.take(numbers(codes)), rows

    return names
