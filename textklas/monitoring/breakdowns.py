"""Ways to part the posts: by account, hashtag, portal, a column, or another model's labels."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from textklas.data.cells import refuse_columns
from textklas.errors import ConfigError
from textklas.model.model import as_model
from textklas.monitoring.feed import Feed
from textklas.monitoring.labelling import Labelling, by_model
from textklas.monitoring.sources import as_names, find_hashtags, hosts

# Gives names to a batch of posts, and says which post has each.
Namer = Callable[[pa.RecordBatch], tuple[pa.Array, np.ndarray]]
BY = "by "


def breakdowns(feed: Feed) -> dict[str, Namer]:
    """Those that the user asked for are keyed by `BY` and their title."""
    found = {"account": _by_cell("author"), "hashtag": lambda posts: find_hashtags(posts["text"])}
    if feed.found.keys() & {"portal", "link"}:
        found["portal"] = _by_cell("portal") if "portal" in feed.found else _by_cell("link", hosts)
    for column, cells in (feed.want(given, "--by") for given in feed.options.by):
        found[BY + column] = _by_cell(cells)
    for name in feed.options.also:
        column, cells = " + ".join(feed.columns.text), "text"
        if "=" in name and not Path(name).is_file():
            name, column = name.rsplit("=", 1)
            column, cells = feed.want(column, f"--also {name}=")
        if BY + (title := f"{Path(name).stem} ({column})") in found:
            raise ConfigError(f"Two breakdowns are called {title!r}. Rename or leave out one.")
        refuse_columns((model := as_model(name)).config.columns, "--also")
        found[BY + title] = partial(_by_labels, by_model(model, "--by", cells))
    return found


def _by_cell(key: str, named: Callable[[pa.Array], pa.Array] = as_names) -> Namer:
    return lambda posts: (named(posts[key]), np.arange(len(posts)))


def _by_labels(labelling: Labelling, posts: pa.RecordBatch) -> tuple[pa.Array, np.ndarray]:
    rows, codes = np.nonzero(labelling.flags(posts))
    return pa.array(labelling.classes).take(codes), rows
