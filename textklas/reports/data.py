"""The sections that say what went in: the rows, the settings and the libraries."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import asdict

from textklas.classifiers.settings import idle_settings
from textklas.data.dataset import Dataset
from textklas.model.model import Model
from textklas.reports.blocks import Section, Table, clipped, facts, file_names
from textklas.reports.charts import MOST_BARS, bar_chart
from textklas.reports.colours import largest
from textklas.reports.values import Label, Phrase, Share


def data_section(
    dataset: Dataset,
    labels: list[Label],
    parts: Mapping[str, np.ndarray],
    details: Mapping[str, Any],
) -> Section:
    """`parts` holds the label flags of the rows of each part of the split."""
    flags = np.vstack(list(parts.values()))
    sizes = flags.sum(0).tolist()
    split = {name: part.sum(0).tolist() for name, part in parts.items() if len(parts) > 1}
    rows = [
        [label, sizes[at], Share(sizes[at] / len(flags)), *(part[at] for part in split.values())]
        for at, label in enumerate(labels)
    ]
    shown = charted(sizes)
    read = {
        "source": file_names(dataset.name),
        "text_columns": " + ".join(dataset.text_columns) or None,
        "columns": ", ".join(dataset.attributes) or None,
        "labelled_rows": len(dataset.examples),
        "no_text": dataset.skipped_no_text,
        "no_label": dataset.skipped_no_label,
    }
    return Section(
        "data",
        [
            facts("data", read | dict(details)),
            [
                bar_chart(
                    "balance" if len(shown) == len(labels) else "balance_largest",
                    [labels[at] for at in shown],
                    [sizes[at] for at in shown],
                    "rows",
                )
            ],
            Table(
                "balance",
                ["label", "rows", "share", *split],
                rows,
                None
                if dataset.examples.task.exclusive or dataset.examples.task.columns
                else Phrase("note.multilabel"),
                folded=len(rows) > MOST_BARS,
            ),
        ],
    )


def charted(sizes: list[int]) -> list[int]:
    """Return the classes that a bar chart has room for, in their own order."""
    return sorted(largest(sizes, MOST_BARS).tolist())


def used_settings(model: Model) -> dict[str, Any]:
    """Return the settings that play a part in a model."""
    idle = idle_settings(model.config)
    if "start" not in model.contents.blocks:
        idle.add("start_weight")
    return {key: value for key, value in asdict(model.config).items() if key not in idle}


def label_remarks(dataset: Dataset, giveaways: Sequence[str] = ()) -> list[Phrase]:
    """Say why scores against these labels may mean less than they seem to."""
    remarks = [Phrase("text.word_list")] * dataset.by_word_list
    return remarks + [Phrase("text.giveaway", column=name) for name in giveaways]


def setup_section(settings: Mapping[str, Any], versions: Mapping[str, str]) -> Section:
    """Values are written as in a config file, so that they can be copied into one."""
    written = [
        [key, clipped(json.dumps(value, ensure_ascii=False), 2_000)]
        for key, value in settings.items()
    ]
    return Section(
        "setup",
        [
            Table("config", ["setting", "value"], written),
            Table("versions", ["library", "version"], list(versions.items())),
        ],
    )
