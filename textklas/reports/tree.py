"""A single decision tree as a figure, as rules, and with the gains at its nodes."""

from itertools import filterfalse, islice
from textwrap import wrap

import numpy as np
from matplotlib.axes import Axes

from textklas.classifiers.quinlan import Id3
from textklas.classifiers.rules import GAIN_COLUMNS, Rules, describer
from textklas.classifiers.tree import Cart
from textklas.reports.blocks import Chart, Section, Table
from textklas.reports.colours import ACCENT, FAINT, INK
from textklas.reports.drawing import lettering
from textklas.reports.values import Phrase, Plain
from textklas.reports.wordings import Wording
from textklas.training.run import TrainingRun

_MOST_LEVELS, _MOST_ENDS, _MOST_RULES, _MOST_WORKED_NODES = 3, 16, 25, 6
_LONGEST_SHOWN, _LONGEST_CELL = 10, 500  # Conditions of a rule.


def rules_of(run: TrainingRun, lang: str) -> Rules | None:
    """Return the model's tree with its features named, if it is a single tree."""
    contents, config = run.model.contents, run.model.config
    if not isinstance(tree := contents.classifier, Cart | Id3):
        return None
    words = contents.blocks["ngrams"].names(run.bench.scanned(config).tokenised(config))
    attribute = describer(contents.blocks, words.__getitem__)
    return Rules(tree, attribute, contents.classes, Wording(lang)("format.decimal"))


def tree_section(rules: Rules) -> Section:
    """The page has the largest leaves and nodes, and the workbook all of them."""
    leaves = int(np.count_nonzero(rules.nodes.branches() == 0))
    key = "text.tree" if leaves > _MOST_RULES else "text.small_tree"
    summary = Phrase(key, leaves=leaves, shown=_MOST_RULES)
    tables = tree_tables(rules, _MOST_RULES, _MOST_WORKED_NODES)
    return Section("tree", summary, [tree_chart(rules)], *tables)


def tree_tables(
    rules: Rules, most_rules: int | None = None, most_nodes: int | None = None
) -> list[Table]:
    nodes, paths = rules.nodes, dict(rules.paths())
    by_size = sorted(paths, key=lambda node: -nodes.sizes[node])
    leaves = {*islice(filterfalse(nodes.children, by_size), most_rules)}
    shown = leaves | {*islice(filter(nodes.children, by_size), most_nodes)}
    prefix, longest = ("", _LONGEST_SHOWN) if most_rules else ("all_", _LONGEST_CELL)
    written, gains = [], []
    for node in filter(shown.__contains__, paths):
        path, rows = _joined(paths[node], longest), _rows(rules, node)
        entropy = float(nodes.entropies[node])
        if node in leaves:
            written.append([path, rules.label(node), rows, entropy])
        else:
            heading = Phrase("text.node", path=path, rows=rows, entropy=entropy)
            gains += [[heading, row[2] + " ✓" * row[-1], *row[3:-1]] for row in rules.gains(node)]
    columns = ["node", *GAIN_COLUMNS[3:-1]]
    return [
        Table(f"{prefix}rules", ["if", "then", "rows", "entropy"], written),
        Table(f"{prefix}gains", columns, gains, Phrase("note.gains"), grouped=True),
    ]


def tree_chart(rules: Rules) -> Chart:
    """The tree grows from left to right, so that a branch more makes it taller and not wider."""
    nodes, depths, ends = rules.nodes, {0: 0}, 1
    for node in (waiting := [0]):
        children = nodes.children(node)
        has_room = not node or ends + len(children) <= _MOST_ENDS
        if children and has_room and depths[node] < _MOST_LEVELS:
            depths |= dict.fromkeys(children[:_MOST_ENDS], depths[node] + 1)
            waiting += children[:_MOST_ENDS]
            ends += len(children[:_MOST_ENDS]) - 1

    def draw(axes: Axes, say: Wording) -> None:
        levels, places = max(depths.values()) + 1, iter(range(ends))
        inches = axes.figure.bbox.width / axes.figure.dpi / levels
        size = min(9.5, 7 * inches)

        def place(node: int, condition: str) -> float:
            children = [child for child in nodes.children(node) if child in depths]
            below = [place(child, rules.condition(node, child)) for child in children]
            x, y = depths[node], (below[0] + below[-1]) / 2 if below else next(places)
            for end in below:
                axes.plot([x, x + 0.5, x + 0.5, x + 1], [y, y, end, end], color=FAINT, lw=1.2)
            width = int(inches * 104 / size)
            lines = wrap(condition, width, max_lines=2, placeholder="…")
            for fact in _facts(rules, node, len(children), say):
                lines += wrap(fact, width)[:2]
            is_leaf = not nodes.children(node)
            box = {"boxstyle": "round", "fc": "#e3f0f8" if is_leaf else "white", "ec": ACCENT}
            text = "\n".join(lettering(line, width + 2) for line in lines)
            axes.text(x, y, text, ha="center", va="center", size=size, color=INK, bbox=box)
            return y

        place(0, "")
        axes.set(xlim=(-0.5, levels - 0.5), ylim=(ends - 0.5, -0.5))
        axes.set_axis_off()

    key = "tree" if len(depths) == len(nodes.features) else "tree_top"
    return Chart(key, draw, height=0.3 + 0.9 * ends, wide=True)


def _facts(rules: Rules, node: int, drawn_children: int, say: Wording) -> list[str]:
    state = f"n={say.text(_rows(rules, node))} H={say.text(float(rules.nodes.entropies[node]))}"
    if not rules.nodes.children(node):
        return [state, f"→ {rules.label(node)}"]
    more = " …" * (drawn_children < len(rules.nodes.children(node)))
    return [state, f"gain {say.text(rules.gains(node)[0][3])}{more}"]


def _rows(rules: Rules, node: int) -> int | Plain:
    size = round(float(rules.nodes.sizes[node]), 1)
    return Plain(size) if size % 1 else int(size)


def _joined(path: tuple[str, ...], longest: int) -> str | Phrase:
    """A tree of words asks hundreds of questions in a row, so the middle ones may be left out."""
    if len(path) > longest:
        path = (*path[: longest // 2], f"… ({len(path) - longest}) …", *path[-longest // 2 :])
    return " & ".join(path) or Phrase("text.root")
