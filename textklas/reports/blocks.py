"""What a page is made of. Blocks hold numbers and wording keys, so they are in no language."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from textklas.reports.wordings import Wording

LONGEST_QUOTE = 280


class Phrase:
    """A piece of our own wording, with the values for its gaps. A plain string is the user's."""

    def __init__(self, key: str, /, **values: Any) -> None:
        self.key, self.values = key, values


class Share(float):
    """A fraction that is shown as a percentage."""


class Plain(float):
    """A number that is shown with only the decimals that it has."""


class Label(NamedTuple):
    """A class, with the colour that it has all over the page."""

    name: str
    colour: str


class Period(NamedTuple):
    """The hour, day, week or month that begins at `start`."""

    start: datetime
    unit: str


class Mix(dict[Label, float]):
    """Each label's share of some posts."""

    def largest(self) -> list[tuple[Label, Share]]:
        ranked = sorted(self.items(), key=lambda item: -item[1])
        return [(label, Share(share)) for label, share in ranked[:3] if share]


@dataclass(frozen=True)
class Table:
    """`key` names its wording and its sheet. A column is a wording key or a label.

    The rows of a `grouped` table are shown under their first cell, as a card for each value.
    """

    key: str
    columns: Sequence[str | Label]
    rows: Sequence[Sequence[Any]]
    note: Phrase | None = None
    folded: bool = False
    grouped: bool = False

    def groups(self) -> dict[Any, list[Sequence[Any]]]:
        groups: dict[Any, list[Sequence[Any]]] = {}
        for first, *rest in self.rows:
            groups.setdefault(first, []).append(rest)
        return groups


@dataclass(frozen=True)
class Chart:
    """`subject` tells charts with one `key` apart. `height` is in inches."""

    key: str
    draw: "Callable[[Axes, Wording], None]"
    subject: str = ""
    height: float = 3.1
    wide: bool = False


@dataclass(frozen=True)
class Section:
    """Blocks under a heading. A list of charts is shown side by side."""

    key: str
    blocks: Sequence[Phrase | Table | list[Chart]]


@dataclass(frozen=True)
class Page:
    """`headlines` are the few figures at the top, by wording key. Empty sections are left out."""

    key: str
    subtitle: Phrase
    sections: Sequence[Section]
    headlines: Mapping[str | Label, Any] = field(default_factory=dict)

    def tables(self) -> list[Table]:
        return [block for block in self._blocks() if isinstance(block, Table) and block.rows]

    def charts(self) -> list[Chart]:
        return [chart for block in self._blocks() if isinstance(block, list) for chart in block]

    def _blocks(self) -> Iterable[Any]:
        return (block for section in self.sections for block in section.blocks)


def facts(key: str, values: Mapping[str, Any]) -> Table:
    """A table of named values, without those that are None."""
    rows = [[Phrase(f"fact.{name}"), value] for name, value in values.items() if value is not None]
    return Table(key, ["item", "value"], rows)


def file_names(source: str) -> str:
    """A page gets passed on, so it names files without their folders."""
    return ", ".join(PureWindowsPath(path).name or path for path in source.split(", "))


def clipped(text: str, length: int = LONGEST_QUOTE) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def one_cell(labels: Sequence[Label]) -> Label | Phrase | str:
    """Show the labels of one text."""
    if len(labels) == 1:
        return labels[0]
    return ", ".join(label.name for label in labels) or Phrase("text.no_label")
