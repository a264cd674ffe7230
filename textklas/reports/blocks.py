"""What a page is made of. Blocks hold numbers and wording keys, so they are in no language."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any, Self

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

    @classmethod
    def of(cls, key: str, rows: Sequence[Mapping[str, Any]], **options: Any) -> Self:
        """Make a table of rows that name their columns."""
        return cls(key, list(rows[0]) if rows else [], [[*row.values()] for row in rows], **options)

    def __bool__(self) -> bool:
        return bool(self.rows)

    def groups(self) -> dict[Any, list[Sequence[Any]]]:
        groups: dict[Any, list[Sequence[Any]]] = {}
        for first, *rest in self.rows:
            groups.setdefault(first, []).append(rest)
        return groups


@dataclass(frozen=True)
class Chart:
    """`subject` tells charts with one `key` apart. `height` is in inches.

    A `partial` chart has room for only the largest classes, and its caption says so.
    """

    key: str
    draw: "Callable[[Axes, Wording], None]"
    subject: str = ""
    height: float = 3.1
    wide: bool = False
    partial: bool = False

    def caption(self, say: Wording) -> str:
        caption = say(f"chart.{self.key}", subject=self.subject)
        return say("chart.largest", caption=caption) if self.partial else caption


class Section:
    """Phrases, tables and lists of charts under a heading. Any block that is false is left out."""

    def __init__(self, key: str, *blocks: Any) -> None:
        self.key, self.blocks = key, list(filter(None, blocks))


@dataclass(frozen=True)
class Page:
    """`headlines` are the few figures at the top, by wording key. Empty sections are left out.

    The tables of the `appendix` are only for the workbook, and `extras` for the `template`.
    """

    key: str
    subtitle: Phrase
    sections: Sequence[Section]
    headlines: Mapping[Any, Any] = field(default_factory=dict)
    appendix: Sequence[Table] = ()
    template: str = "page.html"
    extras: Mapping[str, Any] = field(default_factory=dict)

    def tables(self) -> list[Table]:
        return [each for part in self.sections for each in part.blocks if type(each) is Table]

    def charts(self) -> list[Chart]:
        rows = (each for part in self.sections for each in part.blocks if type(each) is list)
        return [chart for row in rows for chart in row]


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
