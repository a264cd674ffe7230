"""Volume and label shares over time."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from textklas.reports.blocks import Chart
from textklas.reports.colours import FAINT, INK, coloured
from textklas.reports.drawing import legend, scale
from textklas.reports.values import Label, Period
from textklas.reports.wordings import Wording


def time_charts(
    periods: Sequence[Period],
    totals: np.ndarray,
    counts: Mapping[Label, np.ndarray],
    peaks: Sequence[int],
    stacked: bool,
) -> list[Chart]:
    """Labels that exclude each other are `stacked`; others are lines. Peaks are numbered."""

    def volume(axes: Axes, say: Wording) -> None:
        _plot(axes, say, periods, totals, counts, stacked)
        for at in sorted(set(peaks)):
            numbers = "·".join(str(number) for number, peak in enumerate(peaks, 1) if peak == at)
            height = totals[at] + 0.02 * totals.max()
            axes.text(at, height, numbers, ha="center", color=INK, weight="bold")
        axes.set_ylim(0, 1.12 * totals.max())
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        scale(axes, "y", say, say("text.per", unit=say(f"unit.{periods[0].unit}")), ",.0f")

    def shares(axes: Axes, say: Wording) -> None:
        whole = np.where(totals > 0, totals, np.nan)  # An empty period has no shares.
        parts = {label: values / whole for label, values in counts.items()}
        _plot(axes, say, periods, totals / whole if stacked else None, parts, stacked)
        axes.set_ylim(0, 1 if stacked else None)
        scale(axes, "y", say, say.heading("share"), ".0%")

    return [Chart("volume", volume, wide=True), Chart("shares", shares, height=2.7, wide=True)]


def net_chart(periods: Sequence[Period], nets: Mapping[str, Sequence[float | None]]) -> Chart:
    """A line for each thing, broken where it has no value."""

    def draw(axes: Axes, say: Wording) -> None:
        labels = coloured(list(nets), range(len(nets)))
        lines = {label: np.array(nets[label.name], float) for label in labels}
        _plot(axes, say, periods, None, lines, stacked=False)
        axes.axhline(0, color=INK, linewidth=0.6)
        scale(axes, "y", say, say.heading("net"), ".0f")

    return Chart("net", draw, wide=True)


def _plot(
    axes: Axes,
    say: Wording,
    periods: Sequence[Period],
    totals: np.ndarray | None,
    values: Mapping[Label, np.ndarray],
    stacked: bool,
) -> None:
    places, floor = np.arange(len(periods)), np.zeros(len(periods))
    handles: list[Any] = []
    names = [label.name for label in values]
    for label, heights in values.items():
        if stacked:
            handles.append(_bars(axes, floor, floor + heights, label.colour))
            floor = floor + heights
        else:
            handles += axes.plot(places, heights, ".-", color=label.colour, linewidth=1.3, ms=3)
    if totals is not None and (totals - floor > 1e-9).any():
        handles.append(_bars(axes, floor, totals, FAINT))
        names.append(say.heading("rest" if stacked else "all"))
    legend(axes, handles, names)
    figure: Any = axes.figure
    ticks = places[:: -(-len(places) // int(figure.get_figwidth() * 1.1))]
    texts = [say.text(Period(periods[at].start, f"tick_{periods[at].unit}")) for at in ticks]
    axes.set_xticks(ticks, texts)
    axes.set_xlim(-0.6, len(periods) - 0.4)


def _bars(axes: Axes, bottoms: np.ndarray, tops: np.ndarray, colour: str) -> Any:
    """All the bars as one outline, which is many times quicker than an artist for each."""
    edges = (np.arange(len(tops))[:, None] + [-0.43, 0.43]).ravel()
    top, bottom = (np.insert(np.nan_to_num(v), range(1, len(v)), 0) for v in (tops, bottoms))
    return axes.stairs(top, edges, baseline=bottom, fill=True, color=colour, linewidth=0)
