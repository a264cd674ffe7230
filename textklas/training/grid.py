"""Every combination of some settings' values, for `compare --grid`."""

import tomllib
from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

from textklas.classifiers import TRAINED_ON_FEATURES, resolve_config
from textklas.classifiers.settings import idle_settings
from textklas.config import Config, Settings, read_settings
from textklas.errors import ConfigError

Grid = Mapping[str, Sequence[Any]]
_MOST_COMBINATIONS = 500


class Candidate(NamedTuple):
    """`settings` are all that were set for one row of a comparison, and `point` the grid's part."""

    settings: Settings
    point: dict[str, Any]


def parse_grid(options: Sequence[str]) -> dict[str, list[Any]]:
    """Read options such as `k=1,5,9`, `kernel=rbf,poly` and `char_ngrams=[2,4],[]`."""
    grid: dict[str, list[Any]] = {}
    for option in options:
        key, _, values = (part.strip() for part in option.partition("="))
        if not (key and values.strip(", ")) or key in grid:
            raise ConfigError(f"Cannot use --grid {option}. Give each key once, as in k=1,5,9.")
        words = [word.strip() for word in values.split(",") if word.strip()]
        listed = _value(f"[{values}]")
        grid[key] = listed if isinstance(listed, list) else list(map(_value, words))
    return grid


def candidates(settings: Settings, classifiers: Sequence[str], grid: Grid) -> list[Candidate]:
    """Return each combination for each classifier, less those that differ in nothing it reads."""
    if (count := prod(map(len, grid.values()))) > _MOST_COMBINATIONS:
        raise ConfigError(
            f"The grid has {count:,} combinations. Give at most {_MOST_COMBINATIONS}."
        )
    if classifiers and "classifier" in grid:
        raise ConfigError("Give the classifiers with --classifier or in --grid, not both.")
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    names: Sequence[str | None] = [*classifiers] or [None]
    found = [each for name in names for each in _of(name, settings, points)]
    is_open = not (classifiers or "classifier" in grid or "classifier" in settings)
    for name in TRAINED_ON_FEATURES if is_open and _unread(grid, found) else ():
        if not _unread(grid, own := _of(name, settings, points)):
            return own
    if unread := _unread(grid, found):
        raise ConfigError(
            f"`{unread[0]}` changes nothing here: the classifier does not read it, or it needs "
            "another setting. See docs/config.md, or give another --classifier."
        )
    return found


def point_name(point: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{key}={str(value).lower() if isinstance(value, bool) else value}"
        for key, value in point.items()
    )


def _of(classifier: str | None, settings: Settings, points: list[Settings]) -> list[Candidate]:
    found: dict[str, Candidate] = {}
    for point in points:
        own = {key: value for key, value in point.items() if key != "config"}
        layers: list[Any] = [settings, *([str(point["config"])] if "config" in point else []), own]
        chosen = {"classifier": Config().classifier} | read_settings(layers, classifier=classifier)
        idle = idle_settings(resolve_config(chosen))
        shown = {key: value for key, value in point.items() if key not in {*idle, "classifier"}}
        found.setdefault(repr((chosen["classifier"], shown)), Candidate(chosen, shown))
    return list(found.values())


def _unread(grid: Grid, found: list[Candidate]) -> list[str]:
    read = {"classifier"}.union(*(each.point for each in found))
    return [key for key in grid if key not in read]


def _value(text: str) -> Any:
    """Read as TOML does. A bare word is a string."""
    try:
        return tomllib.loads(f"value = {text.lower() if text in ('True', 'False') else text}")[
            "value"
        ]
    except (tomllib.TOMLDecodeError, RecursionError):
        return text
