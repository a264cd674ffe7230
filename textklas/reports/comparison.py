"""The report of `compare`."""

from collections.abc import Mapping, Sequence
from typing import Any

from textklas.config import Settings, make_config
from textklas.data.dataset import Dataset
from textklas.reports.appendix import fold_tables
from textklas.reports.blocks import Chart, Page, Section, Table, file_names
from textklas.reports.charts import MOST_BARS, bar_chart, grid_chart
from textklas.reports.colours import ACCENT, FAINT, coloured
from textklas.reports.data import data_section, label_remarks, setup_section
from textklas.reports.options import ReportOptions
from textklas.reports.publishing import publish
from textklas.reports.values import Label, Phrase
from textklas.text.chain import Chain
from textklas.text.repeats import count_repeats, repeat_groups
from textklas.training.compare import BASELINE
from textklas.training.fitting import library_versions
from textklas.training.grid import point_name

Row = Mapping[str, Any]
_NAMES, _MOST_LINES = ("classifier", "split"), 10
_VERDICTS = {None: "text.best", True: "text.within_noise", False: "text.beyond_noise"}


def write_comparison_report(
    rows: Sequence[Row],
    dataset: Dataset,
    settings: Settings,
    seed: int,
    options: ReportOptions,
    giveaways: Sequence[str] = (),
) -> None:
    """`rows` are those of `training.compare.compare`."""
    examples, whole = dataset.examples, [row for row in rows if not row["without"]]
    groups = repeat_groups(Chain(make_config(settings)), examples.texts)
    details = {"repeated": count_repeats(groups), "seed": str(seed)}
    labels = coloured(examples.classes, examples.targets.sum(0))
    versions = library_versions()
    setup = setup_section(settings, versions)
    folds, confusions = fold_tables([(_named(row), row) for row in whole], _NAMES, labels)
    sections = [
        _ranking(whole, label_remarks(dataset, giveaways), folds),
        _ablation([row for row in rows if row["without"]]),
        data_section(dataset, labels, {"rows": examples.targets}, details),
        Section(setup.key, [Phrase("text.own_defaults"), *setup.blocks]),
    ]
    best = max(whole, key=lambda row: row["macro_f1"])
    top: dict[str | Label, Any] = {
        "best": _short_name(best),
        "macro_f1": best["macro_f1"],
        "accuracy": best["accuracy"],
        "rows": len(examples),
    }
    subtitle = Phrase("page.data", data=file_names(dataset.name), classes=len(labels))
    publish(Page("comparison", subtitle, sections, top, [confusions]), options)


def _ranking(rows: Sequence[Row], remarks: list[Phrase], folds: Table) -> Section:
    keys = ("macro_f1", "macro_f1_sd", "accuracy", "seconds", "difference")
    ranking = [[*_named(row), *map(row.get, keys), _verdict(row)] for row in rows]
    splits = dict.fromkeys(row["split"] for row in rows)
    return Section(
        "ranking",
        [
            *remarks,
            Phrase("text.ranking", folds=len(rows[0]["folds"])),
            [
                chart
                for split in splits
                for chart in _charts([r for r in rows if r["split"] == split])
            ],
            Table(
                "ranking",
                [*_NAMES, *keys, "verdict"],
                ranking,
                Phrase("note.ranking"),
            ),
            folds,
        ],
    )


def _ablation(rows: Sequence[Row]) -> Section:
    keys = ("macro_f1", "macro_f1_sd", "difference")
    body = [
        [*_named(row), Phrase(f"without.{row['without']}"), *map(row.get, keys), _verdict(row)]
        for row in rows
    ]
    table = Table("ablation", [*_NAMES, "without", *keys, "verdict"], body)
    return Section("ablation", [Phrase("text.ablation"), table] if rows else [])


def _charts(rows: Sequence[Row]) -> list[Chart]:
    """Draw the ranking, and for a grid the scores along its first setting."""
    split, best = _named(rows[0])[1], rows[:MOST_BARS]
    ranking = bar_chart(
        "ranking",
        [
            Label(_short_name(row), FAINT if row["classifier"] == BASELINE else ACCENT)
            for row in best
        ],
        [row["macro_f1"] for row in best],
        "macro_f1",
        [(min(row["folds"]), max(row["folds"])) for row in best],
        split,
    )
    if not (key := next((key for row in rows for key in row["grid"]), None)):
        return [ranking]
    lines: dict[str, dict[str, float]] = {}
    values = {}
    for row in (row for row in rows if key in row["grid"]):
        others, value = dict(row["grid"]), row["grid"][key]
        name = point_name({key: others.pop(key)}).partition("=")[2]
        values[name] = (value, "") if isinstance(value, int | float) else (0, name)
        lines.setdefault(_short_name({**row, "grid": others}), {})[name] = row["macro_f1"]
    ordered = sorted(values, key=values.__getitem__)
    return [ranking, grid_chart(key, ordered, dict(list(lines.items())[:_MOST_LINES]), split)]


def _short_name(row: Row) -> str:
    return f"{row['classifier']} {point_name(row['grid'])}".strip()


def _named(row: Row) -> tuple[Phrase, str]:
    """Name the classifier, first so that it stays in view on a phone, and the split."""
    name = Phrase(f"classifier.{row['classifier']}")
    if row["grid"]:
        name = Phrase("method.comma", first=name, second=point_name(row["grid"]))
    return name, row["split"].replace(" folds", "-fold")  # The usual term in both languages.


def _verdict(row: Row) -> Phrase:
    return Phrase(_VERDICTS[row["within_noise"]])
