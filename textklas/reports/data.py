"""The sections that say what went in: the rows, the settings and the libraries."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import asdict

from textklas.classifiers.settings import idle_settings
from textklas.data.dataset import Dataset
from textklas.data.examples import Examples
from textklas.model.model import Model
from textklas.reports.blocks import Section, Table, clipped, facts, file_names
from textklas.reports.charts import MOST_BARS, class_chart
from textklas.reports.colours import coloured
from textklas.reports.values import Label, Phrase, Share


def data_section(
    dataset: Dataset, labels: list[Label], parts: Mapping[str, np.ndarray], **details: Any
) -> Section:
    """`parts` holds the label flags of the rows of each part of the split."""
    flags = np.vstack(list(parts.values()))
    sizes = flags.sum(0).tolist()
    split = {name: part.sum(0).tolist() for name, part in parts.items() if len(parts) > 1}
    rows = [
        [label, sizes[at], Share(sizes[at] / len(flags)), *(part[at] for part in split.values())]
        for at, label in enumerate(labels)
    ]
    read = {
        "source": file_names(dataset.name),
        "text_columns": " + ".join(dataset.text_columns) or None,
        "columns": ", ".join(dataset.attributes) or None,
        "labelled_rows": len(dataset.examples),
        "no_text": dataset.skipped_no_text,
        "no_label": dataset.skipped_no_label,
    }
    task = dataset.examples.task
    note = None if task.exclusive or task.columns else Phrase("note.multilabel")
    return Section(
        "data",
        facts("data", read | details),
        [class_chart("balance", "rows", [row[:2] for row in rows], sizes)],
        Table("balance", ["label", "rows", "share", *split], rows, note, len(rows) > MOST_BARS),
    )


def split_details(info: Mapping[str, Any]) -> dict[str, Any]:
    """Return what training did with its rows."""
    dropped = {"repeated": info["repeated_rows"], "overlapping": info["overlapping_rows"]}
    return dropped | info["split"] | {"fitted_rows": info["fitted_rows"], "seed": str(info["seed"])}


def labels_of(examples: Examples) -> list[Label]:
    return coloured(examples.classes, examples.targets.sum(0))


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


def setup_section(
    settings: Mapping[str, Any], versions: Mapping[str, str], remark: Phrase | None = None
) -> Section:
    """Values are written as in a config file, so that they can be copied into one."""
    rows = [[k, clipped(json.dumps(v, ensure_ascii=False), 2_000)] for k, v in settings.items()]
    libraries = Table("versions", ["library", "version"], list(versions.items()))
    return Section("setup", remark, Table("config", ["setting", "value"], rows), libraries)
