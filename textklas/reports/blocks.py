"""What a page is made of. Blocks hold numbers and wording keys, so they are in no language."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any

from textklas.reports.values import Label, Phrase
from textklas.reports.wordings import Wording

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LONGEST_QUOTE = 280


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

    def caption(self, say: Wording) -> str:
        return say(f"chart.{self.key}", subject=self.subject)


@dataclass(frozen=True)
class Section:
    """Blocks under a heading. A list of charts is shown side by side."""

    key: str
    blocks: Sequence[Phrase | Table | list[Chart]]


@dataclass(frozen=True)
class Page:
    """`headlines` are the few figures at the top, by wording key. Empty sections are left out.

    The tables of the `appendix` are only for the workbook, and `extras` for the `template`.
    """

    key: str
    subtitle: Phrase
    sections: Sequence[Section]
    headlines: Mapping[str | Label, Any] = field(default_factory=dict)
    appendix: Sequence[Table] = ()
    template: str = "page.html"
    extras: Mapping[str, Any] = field(default_factory=dict)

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
