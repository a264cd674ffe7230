"""The report of `compare`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import nan
from typing import Any

from textklas.config import Settings, make_config
from textklas.data.dataset import Dataset
from textklas.reports.appendix import fold_tables
from textklas.reports.blocks import Chart, Page, Section, Table, file_names
from textklas.reports.charts import MOST_BARS, bar_chart, setting_chart
from textklas.reports.colours import ACCENT, FAINT
from textklas.reports.data import data_section, label_remarks, labels_of, setup_section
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
    labels = labels_of(examples)
    folds, confusions = fold_tables([(_named(row), row) for row in whole], _NAMES, labels)
    splits = dict.fromkeys(row["split"] for row in whole)
    ablation = _ablation([row for row in rows if row["without"]])
    details = {"repeated": count_repeats(groups), "seed": str(seed)}
    sections = [
        Section(
            "ranking",
            *label_remarks(dataset, giveaways),
            Phrase("text.ranking", folds=len(whole[0]["folds"])),
            [chart for s in splits for chart in _charts([r for r in whole if r["split"] == s])],
            _ranking(whole),
            folds,
        ),
        Section("ablation", ablation and Phrase("text.ablation"), ablation),
        data_section(dataset, labels, {"rows": examples.targets}, **details),
        setup_section(settings, library_versions(), Phrase("text.own_defaults")),
    ]
    best = max(whole, key=lambda row: row["macro_f1"])
    scores = {key: best[key] for key in ("macro_f1", "accuracy")}
    top = {"best": _short_name(best), **scores, "rows": len(examples)}
    subtitle = Phrase("page.data", data=file_names(dataset.name), classes=len(labels))
    publish(Page("comparison", subtitle, sections, top, [confusions]), options)


def _ranking(rows: Sequence[Row]) -> Table:
    keys = ("macro_f1", "macro_f1_sd", "accuracy", "seconds", "difference")
    body = [[*_named(row), *map(row.get, keys), _verdict(row)] for row in rows]
    return Table("ranking", [*_NAMES, *keys, "verdict"], body, Phrase("note.ranking"))


def _ablation(rows: Sequence[Row]) -> Table:
    keys = ("macro_f1", "macro_f1_sd", "difference")
    body = [
        [*_named(row), Phrase(f"without.{row['without']}"), *map(row.get, keys), _verdict(row)]
        for row in rows
    ]
    return Table("ablation", [*_NAMES, "without", *keys, "verdict"], body)


def _charts(rows: Sequence[Row]) -> list[Chart]:
    """Draw the ranking, and for a grid the scores along its first setting."""
    split, bars = _named(rows[0])[1], []
    for row in rows[:MOST_BARS]:
        label = Label(_short_name(row), FAINT if row["classifier"] == BASELINE else ACCENT)
        bars.append((label, row["macro_f1"], min(row["folds"]), max(row["folds"])))
    ranking = bar_chart("ranking", "macro_f1", bars, split)
    if not (key := next((key for row in rows for key in row["grid"]), None)):
        return [ranking]
    scores: dict[str, dict[str, float]] = {}
    values = {}
    for row in (row for row in rows if key in row["grid"]):
        others, value = dict(row["grid"]), row["grid"][key]
        name = point_name({key: others.pop(key)}).partition("=")[2]
        values[name] = (value, "") if isinstance(value, int | float) else (0, name)
        scores.setdefault(_short_name({**row, "grid": others}), {})[name] = row["macro_f1"]
    ticks = sorted(values, key=values.__getitem__)
    lines = {name: [scores[name].get(t, nan) for t in ticks] for name in [*scores][:_MOST_LINES]}
    return [ranking, replace(setting_chart(key, ticks, lines), subject=f"{key} ({split})")]


def _short_name(row: Row) -> str:
    return f"{row['classifier']} {point_name(row['grid'])}".strip()


def _named(row: Row) -> tuple[Any, str]:
    """Name the classifier, first so that it stays in view on a phone, and the split."""
    name = Phrase(f"classifier.{row['classifier']}")
    split = row["split"].replace(" folds", "-fold")  # The usual term in both languages.
    return [name, point_name(row["grid"])] if row["grid"] else name, split


def _verdict(row: Row) -> Phrase:
    return Phrase(_VERDICTS[row["within_noise"]])
