"""Draw the README's chart from the tables of docs/benchmarks.md.

usage: python benchmarks/chart.py
"""

from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
# The first cell of a table row, and its name in the chart.
ROWS = {
    "41,438 posts": "41,000 posts",
    "40,000 tweets, some with mojibake": "40,000 tweets, some to repair",
    "650,000 tweets": "650,000 tweets",
    "`textklas predict`, a million rows": "a million rows, CSV to CSV",
    "1,735 articles": "1,700 articles",
    "1,836 articles, some with mojibake": "1,800 articles, some to repair",
}

lines = (DOCS / "benchmarks.md").read_text(encoding="utf-8").splitlines()
table = {cells[0]: cells[-1] for cells in (line.strip("| ").split(" | ") for line in lines)}
ratios = [float(table[row].removesuffix("x")) for row in ROWS]

figure = Figure((6.4, 2.6), layout="constrained")
axes = figure.subplots()
bars = axes.barh(list(ROWS.values()), ratios, color="#0072b2")
axes.bar_label(bars, fmt="%.1fx", padding=3, bbox={"color": "white", "pad": 1})
axes.axvline(1, color="#d55e00")
axes.set(xlabel="times as fast as fastText (the line), on two cores", xlim=(0, max(ratios) * 1.12))
axes.invert_yaxis()
axes.spines[["top", "right"]].set_visible(False)
figure.savefig(DOCS / "images" / "speed.png", dpi=150)
