"""The report of `compare`."""

from collections.abc import Mapping, Sequence
from typing import Any

from textklas.config import Settings, make_config
from textklas.data.dataset import Dataset
from textklas.reports.blocks import Chart, Page, Section, Table, file_names
from textklas.reports.charts import bar_chart
from textklas.reports.colours import ACCENT, FAINT, coloured
from textklas.reports.data import data_section, setup_section
from textklas.reports.options import ReportOptions
from textklas.reports.publishing import publish
from textklas.reports.values import Label, Phrase
from textklas.text.chain import Chain
from textklas.text.repeats import count_repeats, repeat_groups
from textklas.training.compare import BASELINE
from textklas.training.fitting import library_versions

Row = Mapping[str, Any]
_VERDICTS = {None: "text.best", True: "text.within_noise", False: "text.beyond_noise"}


def write_comparison_report(
    rows: Sequence[Row], dataset: Dataset, settings: Settings, seed: int, options: ReportOptions
) -> None:
    """`rows` are those of `training.compare.compare`."""
    examples, whole = dataset.examples, [row for row in rows if not row["without"]]
    groups = repeat_groups(Chain(make_config(settings)), examples.texts)
    details = {"repeated": count_repeats(groups), "seed": str(seed)}
    labels = coloured(examples.classes, examples.targets.sum(0))
    versions = library_versions()
    setup = setup_section(settings, versions)
    sections = [
        _ranking(whole),
        _ablation([row for row in rows if row["without"]]),
        data_section(dataset, labels, {"rows": examples.targets}, details),
        Section(setup.key, [Phrase("text.own_defaults"), *setup.blocks]),
    ]
    best = max(whole, key=lambda row: row["macro_f1"])
    top: dict[str | Label, Any] = {
        "best": best["classifier"],
        "macro_f1": best["macro_f1"],
        "accuracy": best["accuracy"],
        "rows": len(examples),
    }
    subtitle = Phrase("page.data", data=file_names(dataset.name), classes=len(labels))
    publish(Page("comparison", subtitle, sections, top), options)


def _ranking(rows: Sequence[Row]) -> Section:
    keys = ("macro_f1", "macro_f1_sd", "accuracy", "seconds", "difference")
    ranking = [[*_named(row), *map(row.get, keys), _verdict(row)] for row in rows]
    folds = [[*_named(row), at, f1] for row in rows for at, f1 in enumerate(row["folds"], 1)]
    splits = dict.fromkeys(row["split"] for row in rows)
    return Section(
        "ranking",
        [
            Phrase("text.ranking", folds=len(rows[0]["folds"])),
            [_chart([row for row in rows if row["split"] == split]) for split in splits],
            Table(
                "ranking",
                ["split", "classifier", *keys, "verdict"],
                ranking,
                Phrase("note.ranking"),
            ),
            Table("folds", ["split", "classifier", "fold", "macro_f1"], folds, folded=True),
        ],
    )


def _ablation(rows: Sequence[Row]) -> Section:
    keys = ("macro_f1", "macro_f1_sd", "difference")
    body = [
        [*_named(row), Phrase(f"without.{row['without']}"), *map(row.get, keys), _verdict(row)]
        for row in rows
    ]
    table = Table("ablation", ["split", "classifier", "without", *keys, "verdict"], body)
    return Section("ablation", [Phrase("text.ablation"), table] if rows else [])


def _chart(rows: Sequence[Row]) -> Chart:
    names = [row["classifier"] for row in rows]
    return bar_chart(
        "ranking",
        [Label(name, FAINT if name == BASELINE else ACCENT) for name in names],
        [row["macro_f1"] for row in rows],
        "macro_f1",
        [(min(row["folds"]), max(row["folds"])) for row in rows],
        _named(rows[0])[0],
    )


def _named(row: Row) -> tuple[str, Phrase]:
    """Name the split and the classifier. "5-fold" is the usual term in both languages."""
    return row["split"].replace(" folds", "-fold"), Phrase(f"classifier.{row['classifier']}")


def _verdict(row: Row) -> Phrase:
    return Phrase(_VERDICTS[row["within_noise"]])
