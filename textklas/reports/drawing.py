"""From a chart to an image, and what keeps users' text plain text in matplotlib."""

import io
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.ticker import FuncFormatter

from textklas.reports.blocks import Chart, clipped
from textklas.reports.colours import FAINT, INK, PALETTE
from textklas.reports.wordings import Wording

FONT = str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))
NARROW, WIDE = 4.8, 9.6  # Inches. At NARROW, the lettering can be read on a phone.


def figure_of(chart: Chart, say: Wording, narrow: bool = False) -> Figure:
    width = WIDE if chart.wide and not narrow else NARROW
    figure = Figure((width, chart.height), layout="constrained")
    axes = figure.add_subplot(axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_color(FAINT)
    axes.tick_params(color=FAINT, labelcolor=INK, labelsize=9, grid_color="#eceff2")
    axes.set_prop_cycle(color=PALETTE)
    chart.draw(axes, say)
    return figure


def render(chart: Chart, say: Wording, kind: str = "svg", narrow: bool = False) -> bytes:
    figure, image = figure_of(chart, say, narrow), io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "textklas"}):  # Or its ids would be random.
        figure.savefig(image, format=kind, dpi=200, metadata={"Date": None})
    return image.getvalue()


def has_glyphs(text: str) -> bool:
    return all(ord(character) in _glyphs() for character in text)


def lettering(text: str, length: int = 24) -> str:
    """Make text short, free of mathematics, and of characters that the font has."""
    shown = "".join(c if has_glyphs(c) else _named(c) for c in " ".join(text.split()))
    return clipped(shown, length).replace("$", r"\$")


def scale(axes: Axes, which: str, say: Wording, title: str, form: str) -> None:
    """Title an axis of numbers, and write them as the language does."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_formatter(FuncFormatter(lambda value, _: say.number(value, form)))
    axis.set_label_text(title, fontsize=9.5, color=INK)
    axis.grid(True)


def legend(axes: Axes, handles: Sequence[Any], names: Sequence[str], length: int = 24) -> None:
    """Names are passed outright, since matplotlib hides a label that begins with `_`."""
    figure: Any = axes.figure
    shown = [lettering(name, length) for name in names]
    fitting = int(figure.get_figwidth() / (0.55 + 0.075 * max(map(len, shown), default=1)))
    figure.legend(
        handles, shown, loc="outside upper center", ncols=fitting, frameon=False, fontsize=9
    )


@cache
def _glyphs() -> frozenset[int]:
    return frozenset(FT2Font(FONT).get_charmap())


def _named(character: str) -> str:
    if unicodedata.category(character) == "So":
        return f"[{unicodedata.name(character).lower()}]"
    return f"[{ord(character):X}]" if character.isalnum() else ""
