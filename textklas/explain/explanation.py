"""An explanation, as data, as text for a terminal and as HTML for a notebook."""

from dataclasses import asdict, dataclass, field
from functools import cache
from itertools import zip_longest
from pathlib import Path
from textwrap import wrap
from typing import Any

_WIDEST_CELL = 60


@dataclass(frozen=True)
class Word:
    """`text[start:end]` of the original. `share` is the one of `shares` for the explained label.

    `knowledge` is the part of `share` that came from the built-in knowledge of Indonesian.
    """

    text: str
    start: int
    end: int
    tokens: list[str]
    share: float
    shares: dict[str, float]
    knowledge: float


@dataclass(frozen=True)
class ReasonTable:
    """A table with the notes that go under it."""

    title: str
    header: list[str] = field(default_factory=list)
    rows: list[list[Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def numeric(self) -> list[bool]:
        columns = zip(self.header, *self.rows, strict=True)
        return [any(isinstance(cell, int | float) for cell in column) for column in columns]


@dataclass(frozen=True, repr=False)
class Explanation:
    """`predicted` and `confidence` are those of `Model.tag`; None for a text with no tokens.

    `label` is the likeliest class, which each word's `share` is for. `details` depends on the
    classifier, as docs/explain.md lists.
    """

    text: str
    classifier: str
    predicted: Any
    confidence: float | None
    probabilities: dict[str, float]
    label: str | None
    words: list[Word]
    details: dict[str, Any]
    sections: list[ReasonTable]

    def to_dict(self) -> dict[str, Any]:
        """Return plain values that `json.dumps` takes, with the details at the top level."""
        fields = asdict(self)
        del fields["sections"]
        details = fields.pop("details")
        return fields | details

    def headline(self) -> str:
        label = "no label" if self.predicted in (None, "") else self.predicted
        sureness = "" if self.confidence is None else f"confidence {self.confidence:.4f}, "
        return f"{label} ({sureness}{self.classifier})"

    def __repr__(self) -> str:
        return "\n\n".join([_cell(self.headline()), *map(_as_text, self.sections)])

    def _repr_html_(self) -> str:
        strongest = max((abs(word.share) for word in self.words), default=0) or 1
        return _template().render(explanation=self, strongest=strongest, cell=_cell)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:z.4f}"
    text = ", ".join(value) if isinstance(value, list) else str(value)
    # Control characters in a user's text could steer the terminal.
    return "".join(c if c.isprintable() or c == "\u200d" else " " for c in text)


def _as_text(section: ReasonTable) -> str:
    """Rich's own tables take a second for a long article, so it only says how wide emoji are."""
    from rich.cells import cell_len

    grid = [
        line
        for row in filter(None, [section.header, *section.rows])
        for line in zip_longest(*map(_wrapped, map(_cell, row)), fillvalue="")
    ]
    widths = [max(map(cell_len, column)) for column in zip(*grid, strict=True)]
    lines, numeric = [section.title], section.numeric()
    for line in grid:
        gaps = (" " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True))
        cells = zip(line, gaps, numeric, strict=True)
        lines.append("  ".join(gap + text if right else text + gap for text, gap, right in cells))
    return "\n".join(map(str.rstrip, [*lines, *map(_cell, section.notes)]))


def _wrapped(text: str) -> list[str]:
    return wrap(text, _WIDEST_CELL) if len(text) > _WIDEST_CELL else [text]


@cache
def _template() -> Any:
    from jinja2 import Template

    source = Path(__file__).with_name("explanation.html").read_text(encoding="utf-8")
    return Template(source, autoescape=True, trim_blocks=True)
