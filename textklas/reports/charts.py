"""The kinds of chart in reports on models. Each draws on the axes that it is given."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from textklas.metrics import auc
from textklas.reports.blocks import Chart
from textklas.reports.colours import ACCENT, INK, SECOND, largest_in_order
from textklas.reports.drawing import FONT, has_glyphs, legend, lettering, scale
from textklas.reports.values import Label
from textklas.reports.wordings import Wording

MOST_BARS = 25
_MOST_WRITTEN_CELLS = 12


def bar_chart(key: str, title: str, bars: Sequence[Sequence[Any]], subject: str = "") -> Chart:
    """Each bar is a label and a count, or a label and a score with its low and high end."""
    labels, values, *ranges = zip(*bars, strict=True)

    def draw(axes: Axes, say: Wording) -> None:
        places, ends = range(len(bars)), [max(bar[1:]) for bar in bars]
        axes.barh(places, values, 0.62, color=[label.colour for label in labels])
        if ranges:
            axes.hlines(places, ranges[0], ranges[1], color=INK)
            axes.set_xticks(np.linspace(0, 1, 6))
        else:
            axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        for place, value, end in zip(places, values, ends, strict=True):
            axes.text(end, place, f" {say.text(value)}", va="center", fontsize=9)
        axes.set_yticks(places, [lettering(label.name, 32) for label in labels])
        axes.set(xlim=(0, 1.2 * max(*ends, 1)), ylim=(len(bars) - 0.4, -0.6))
        scale(axes, "x", say, say.heading(title), ".1f" if ranges else ",.0f")

    return Chart(key, draw, subject, height=max(3.1 if ranges else 2.2, 0.9 + 0.28 * len(bars)))


def class_chart(key: str, title: str, bars: Sequence[Sequence[Any]], sizes: Sequence[int]) -> Chart:
    """A bar chart of the classes that are largest by their `sizes`."""
    shown = [bars[at] for at in largest_in_order(sizes, MOST_BARS)]
    return replace(bar_chart(key, title, shown), partial=len(shown) < len(bars))


def confusion_chart(labels: Sequence[Label], counts: np.ndarray) -> Chart:
    """The shade is the share of the row, so that small classes show too."""

    def draw(axes: Axes, say: Wording) -> None:
        shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
        names = [lettering(label.name, 14) for label in labels if len(labels) <= MOST_BARS]
        slanted = sum(map(len, names)) > 30
        turn: dict[str, Any] = {"rotation": 45, "ha": "right"} if slanted else {}
        size = 9 if len(labels) <= _MOST_WRITTEN_CELLS else 6
        axes.set_xticks(range(len(names)), names, fontsize=size, rotation_mode="anchor", **turn)
        axes.set_yticks(range(len(names)), names, fontsize=size)
        axes.set_xlabel(say.heading("predicted"), fontsize=9.5)
        axes.set_ylabel(say.heading("true"), fontsize=9.5)
        style: dict[str, Any] = {"ha": "center", "va": "center", "size": 11 - len(labels) / 2.5}
        for row, column in np.ndindex(counts.shape) if len(labels) <= _MOST_WRITTEN_CELLS else ():
            ink = "white" if shares[row, column] > 0.55 else INK
            axes.text(column, row, say.text(int(counts[row, column])), color=ink, **style)

    return Chart("confusion", draw, height=3.1 if len(labels) < 5 else 4.2)


def learning_chart(rows: Sequence[int], seen: Sequence[float], held_out: Sequence[float]) -> Chart:
    def draw(axes: Axes, say: Wording) -> None:
        lines = axes.plot(rows, seen, "s--", color=SECOND) + axes.plot(rows, held_out, "o-")
        legend(axes, lines, [say.heading("seen"), say.heading("held_out")])
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        scale(axes, "x", say, say.heading("fitted_rows"), ",.0f")
        scale(axes, "y", say, say.heading("macro_f1"), ".3f")

    return Chart("learning", draw)


def setting_chart(
    setting: str,
    values: Sequence[Any],
    lines: Mapping[str, Sequence[float]],
    measure: str = "macro_f1",
    chosen: int | None = None,
) -> Chart:
    """Each line has a score for each of `values`, and one alone may have its `chosen` ringed.

    Values are spaced evenly, since they are mostly tried in multiples.
    """

    def draw(axes: Axes, say: Wording) -> None:
        drawn = []
        for scores, marker in zip(lines.values(), cycle("os^Dv"), strict=False):
            drawn += axes.plot(scores, marker=marker)
        if chosen is not None:
            ring = axes.plot(chosen, scores[chosen], "o", ms=13, mfc="none", mew=2, color=SECOND)
            legend(axes, ring, [say.heading("chosen")])
        elif len(lines) > 1:
            legend(axes, drawn, list(lines), 50)
        ticks = [lettering(say.text(value)) for value in values]
        turn: dict[str, Any] = {"rotation": 30, "ha": "right"} if len("".join(ticks)) > 36 else {}
        axes.set_xticks(range(len(ticks)), ticks, **turn)
        axes.set_xlabel(setting, fontsize=9.5)
        axes.margins(0.08, 0.15)
        scale(axes, "y", say, say.heading(measure), ".3f")

    return Chart("error" if measure == "error" else "tuning", draw, setting, 2.9 + 0.2 * len(lines))


def roc_chart(curves: Mapping[Label, tuple[np.ndarray, np.ndarray]]) -> Chart:
    def draw(axes: Axes, say: Wording) -> None:
        axes.plot([0, 1], [0, 1], ":", color=INK, linewidth=1)
        lines = [axes.plot(*curve, color=label.colour)[0] for label, curve in curves.items()]
        names = [f"{lettering(c.name, 16)} (AUC {say.text(auc(*curves[c]))})" for c in curves]
        axes.legend(lines, names, loc="lower right", fontsize=8.5)
        scale(axes, "x", say, say.heading("false_rate"), ".1f")
        scale(axes, "y", say, say.heading("true_rate"), ".1f")

    return Chart("roc", draw, height=3.8)


def calibration_chart(confidence: Sequence[float], accuracy: Sequence[float], rows: Any) -> Chart:
    def draw(axes: Axes, say: Wording) -> None:
        ideal = axes.plot([0, 1], [0, 1], ":", color=INK, linewidth=1)
        model = axes.plot(confidence, accuracy, color=ACCENT)
        axes.scatter(confidence, accuracy, 12 + 140 * np.array(rows) / max(rows), color=ACCENT)
        legend(axes, [*model, *ideal], [say.heading("model"), say.heading("ideal")])
        scale(axes, "x", say, say.heading("confidence"), ".0%")
        scale(axes, "y", say, say.heading("accuracy"), ".0%")

    return Chart("calibration", draw)


def cloud_charts(label: Label, weights: Mapping[str, float]) -> list[Chart]:
    """One cloud, or none if no word can be drawn. Emoji that the font lacks are left out."""
    words = {word: weight for word, weight in weights.items() if has_glyphs(word)}
    return [Chart("cloud", partial(_cloud, label, words), label.name, 2.4)] if words else []


def _cloud(label: Label, words: Mapping[str, float], axes: Axes, say: Wording) -> None:
    from wordcloud import WordCloud

    cloud = WordCloud(
        FONT,
        width=400,
        height=200,
        scale=2.4,
        margin=4,
        max_font_size=52,
        prefer_horizontal=1,
        background_color="white",
        color_func=lambda *_, **__: label.colour,
        random_state=0,
    )
    axes.imshow(cloud.generate_from_frequencies(words).to_array(), interpolation="none")
    axes.set_axis_off()
