"""What `textklas train` does: split, fit, and score on rows that were kept apart."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from textklas.config import Settings
from textklas.data.examples import Examples, join_examples
from textklas.errors import ConfigError, DataError
from textklas.model.model import Model
from textklas.text.repeats import count_repeats
from textklas.training.compare import cross_validate, summarise
from textklas.training.evaluation import Evaluation, evaluate
from textklas.training.fitting import assemble, choose_and_fit, open_workbench
from textklas.training.splits import DEFAULT_SPLIT, kept_apart, parse_split
from textklas.training.workbench import Workbench

log = logging.getLogger("textklas")
_MOST_NAMED = 12


@dataclass(frozen=True)
class TrainingRun:
    """`rows` numbers the rows of `bench.examples` under "train", "valid" and "test".

    `evaluations` has "valid" and "test" where there were such rows.
    """

    model: Model
    bench: Workbench
    rows: dict[str, np.ndarray]
    evaluations: dict[str, Evaluation]


def train(
    data: Examples,
    settings: Settings,
    *,
    valid: Examples | None = None,
    test: Examples | None = None,
    split: str | None = None,
    seed: int = 0,
    folds: int = 0,
    refit: bool = False,
    start: Model | None = None,
    random: np.ndarray | None = None,
) -> TrainingRun:
    """Train and score a model.

    With `folds`, the rows outside the test set are also cross-validated. With `refit`, the model
    returned is fitted again on every row, after the scores were taken. With `start`, the model
    begins from what that one knows of the same labels. If `random` marks some of the rows as a
    random sample, test rows are taken only from those.
    """
    data.check_learnable()
    pa.default_memory_pool().release_unused()  # Arrow keeps the room that reading the files took.
    if split and (valid is not None or test is not None):
        raise ConfigError("--split has no effect with --valid or --test. Give one or the other.")
    given = {"train": data, "valid": valid, "test": test}
    parts = {name: part for name, part in given.items() if part is not None}
    bench = open_workbench(_joined(parts), settings, seed, start)
    default = "100" if test is not None else "80/20" if valid is not None else DEFAULT_SPLIT
    if test is None and random is not None and random.any() and not random.all():
        rows = _split_testing_on(np.flatnonzero(random), bench, len(data), split)
    else:
        rows = bench.split(np.arange(len(data)), split or default)
    ends = np.cumsum([len(part) for part in parts.values()])
    rows |= dict(zip(list(parts)[1:], map(np.arange, ends, ends[1:]), strict=False))
    rows = kept_apart(bench.groups, rows)

    outcome = choose_and_fit(bench, bench.config, settings, rows["train"], rows["valid"])
    model = assemble(bench, outcome)
    scored = [name for name in ("valid", "test") if len(rows[name])]
    evaluations = {name: evaluate(model, bench.examples.take(rows[name])) for name in scored}
    scores = {name: evaluation.scores for name, evaluation in evaluations.items()}
    if folds:
        outside = np.append(rows["train"], rows["valid"])
        scores["cross_validation"] = summarise(
            cross_validate(bench, bench.config, settings, outside, folds)
        )
    if refit:
        everything = np.arange(len(bench.examples))
        fitted = bench.fit(outcome.fitted.classifier.config, everything)
        model = assemble(bench, outcome._replace(fitted=fitted, rows=everything))
    model.info |= {
        "fitted_on": "all rows" if refit else "training rows",
        "split": {name: len(numbers) for name, numbers in rows.items()},
        "repeated_rows": count_repeats(bench.groups),
        "overlapping_rows": len(bench.groups) - sum(map(len, rows.values())),
        "unscored_classes": _unscored(bench.examples, rows[scored[-1]]) if scored else [],
        "scores": scores,
    }
    return TrainingRun(model, bench, rows, evaluations)


def _split_testing_on(
    random: np.ndarray, bench: Workbench, count: int, split: str | None
) -> dict[str, np.ndarray]:
    """Rows that a model chose for labelling are the hard ones, and would give too low a score."""
    train, valid, test = parse_split(split or ("50/50" if len(random) <= count / 2 else "80/20"))
    # Not by class: that would keep each class's first row out, and these rows are few.
    drawn = np.random.default_rng(bench.seed % 2**64).permutation(np.unique(bench.groups[random]))
    tested = random[np.isin(bench.groups[random], drawn[: round(test * count)])]
    targets = bench.examples.targets[:count]
    unlearned = ~np.delete(targets, tested, 0).any(0)
    tested = tested[~targets[tested][:, unlearned].any(1)]
    if len(tested):
        log.info("The test rows come from the %s that were picked at random.", f"{len(random):,}")
    rest = f"{train / (train + valid):.9f}/{valid / (train + valid):.9f}/0"
    return bench.split(np.setdiff1d(np.arange(count), tested), rest) | {"test": tested}


def _unscored(examples: Examples, scored: np.ndarray) -> list[Any]:
    """Name the classes that are too small to have a row among those scored."""
    has = examples.targets[scored].any(0)
    unscored = {
        name: size
        for (name, size), found in zip(examples.sizes().items(), has, strict=True)
        if not found
    }
    for name, size in list(unscored.items())[:_MOST_NAMED]:
        rows = "one row" if size == 1 else f"{size:,} rows"
        log.warning("The class %r has %s, all used to learn it, and cannot be scored.", name, rows)
    return list(unscored)


def _joined(parts: dict[str, Examples]) -> Examples:
    known = parts["train"].classes
    for name, part in parts.items():
        if unknown := [label for label in part.classes if label not in known]:
            raise DataError(
                f"The {name} file has labels that the training rows lack: "
                f"{', '.join(map(repr, unknown[:12]))}. Add examples, or use --label-map."
            )
        if not len(part):
            raise DataError(f"The {name} file has no labelled texts.")
    return join_examples(list(parts.values()))
