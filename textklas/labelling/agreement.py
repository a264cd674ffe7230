"""How far people who labelled the same texts agree, and their labels as one table."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from textklas.data.dataset import Dataset
from textklas.errors import DataError
from textklas.labelling.journal import Judgement
from textklas.labelling.questions import shuffled_keys
from textklas.labelling.sheet import label_cell, write_sheet
from textklas.text.repeats import NO_WORDS


class Opinions(NamedTuple):
    """A text with each person's labels, which are None if they gave it none."""

    text: str
    labels: list[tuple[str, ...] | None]
    is_random: bool

    def agreed(self) -> tuple[str, ...] | None:
        """Return the labels if all who gave some gave the same."""
        given = set(self.labels) - {None}
        return given.pop() if len(given) == 1 else None


def kappa(ratings: Sequence[Sequence[Hashable]]) -> float | None:
    """Return (agreement - chance) / (1 - chance), from a row a text and a column a person.

    For two people this is Cohen's kappa, whose chance comes from each one's own shares of the
    answers. For more it is Fleiss', which pools the shares. It is None if all answers are alike.
    """
    codes: dict[Hashable, int] = {}
    table = np.array([[codes.setdefault(each, len(codes)) for each in row] for row in ratings])
    if len(codes) < 2:
        return None
    people = table.shape[1]
    pairs = (table[:, :, None] == table[:, None]).sum((1, 2)) - people
    agreement = pairs.mean() / (people * (people - 1))
    shares = np.array([np.bincount(own, minlength=len(codes)) for own in table.T]) / len(table)
    chance = shares[0] @ shares[1] if people == 2 else shares.mean(0) @ shares.mean(0)
    return float((agreement - chance) / (1 - chance))


def gather(datasets: Sequence[Dataset]) -> list[Opinions]:
    """Match the rows by their words, so that order and a spreadsheet's changes do not matter."""
    keys = iter(shuffled_keys([each.examples.texts for each in datasets]).tolist())
    found: dict[Hashable, Opinions] = {}
    for person, dataset in enumerate(datasets):
        examples = dataset.examples
        for text, flags, random in zip(
            examples.texts, examples.targets, dataset.random, strict=True
        ):
            key = text if (key := next(keys)) == NO_WORDS else key
            row = found.setdefault(key, Opinions(text, [None] * len(datasets), True))
            own = tuple(sorted(examples.classes[at] for at in np.flatnonzero(flags)))
            if row.labels[person] not in (None, own):
                raise DataError(
                    f"{dataset.name} gives different labels to repeats of {text[:80]!r}. "
                    "Give them the same, or keep one."
                )
            row.labels[person] = own
            found[key] = row._replace(is_random=row.is_random and random)
    return list(found.values())


def agreement(rows: list[Opinions]) -> dict[str, Any]:
    """Measure on the texts that everyone labelled. A class's kappa is that of having it or not."""
    shared = [[own or () for own in row.labels] for row in rows if None not in row.labels]
    if not shared:
        raise DataError(
            "No text has a label in every file. Let each person label the same DATA with the "
            "same --sample."
        )
    classes = sorted({name for row in shared for own in row for name in own})
    return {
        "method": "Cohen" if len(shared[0]) == 2 else "Fleiss",
        "kappa": kappa(shared),
        "texts": len(shared),
        "unanimous": sum(len(set(row)) == 1 for row in shared),
        "not_shared": len(rows) - len(shared),
        "classes": {
            name: kappa([[name in own for own in row] for row in shared]) for name in classes
        },
        "disputed": [
            {"text": row.text, "labels": row.labels} for row in rows if row.agreed() is None
        ],
    }


def write_merged(path: Path, rows: list[Opinions], people: list[str]) -> None:
    """Disputed rows come first, with an empty label to fill in. Each person has a column."""
    rows = sorted(rows, key=lambda row: row.agreed() is not None)
    merged = [Judgement(r.text, r.agreed(), "random" if r.is_random else "chosen") for r in rows]
    columns = [f"by_{name}" for name in people]
    notes = [dict(zip(columns, map(label_cell, row.labels), strict=True)) for row in rows]
    write_sheet(path, merged, notes)
