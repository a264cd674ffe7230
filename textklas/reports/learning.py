"""The sections on how the model came about: the settings tried, and the learning curve."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from textklas.errors import DataError
from textklas.metrics import macro_f1
from textklas.progress import progress
from textklas.reports.blocks import Chart, Section, Table
from textklas.reports.charts import learning_chart, setting_chart
from textklas.reports.values import Phrase, Plain
from textklas.training.run import TrainingRun

_SHARES = (0.1, 0.25, 0.5, 0.75, 1.0)
_HELD_OUT, _MOST_SCORED = 0.2, 2_000
# Rules of thumb, in macro-F1, which the page states.
_WIDE_GAP, _LOW_SCORE, _CLEAR_GAIN = Plain(0.1), Plain(0.75), Plain(0.01)


class Point(NamedTuple):
    """Macro-F1 after fitting on `rows` rows: on those rows, and on held-out ones."""

    rows: int
    seen: float
    held_out: float


def tuning_section(info: Mapping[str, Any]) -> Section:
    if not (trials := info.get("tuning")):
        return Section("tuning")
    curves: dict[str, list[Any]] = {}
    for trial in trials:
        if isinstance(_value(trial), Plain):
            curves.setdefault(trial["setting"], []).append(trial)
    charts = [_curve(tried, "macro_f1") for tried in curves.values() if len(tried) > 2]
    if "error" in curves.get("k", [{}])[0]:
        charts.append(_curve(curves["k"], "error"))
    rows = [[t["setting"], _value(t), t["macro_f1"], "✓" if t["chosen"] else None] for t in trials]
    table = Table("tuning", ["setting", "value", "macro_f1", "chosen"], rows)
    sampled = ", ".join(dict.fromkeys(t["setting"] for t in trials if t.get("on_sample")))
    note = sampled and Phrase("text.tuning_sample", settings=sampled)
    return Section("tuning", Phrase("text.tuning", on=chosen_on(info)), note, charts, table)


def chosen_on(info: Mapping[str, Any]) -> Phrase:
    return Phrase("text.on_folds" if "folds" in info["chosen_on"] else "text.on_valid")


def learning_section(run: TrainingRun) -> Section:
    if run.model.contents.classifier.stops_early:
        return Section("learning", Phrase("text.learning_too_slow"))
    if len(points := learning_curve(run)) < 3:
        return Section("learning", Phrase("text.learning_too_few"))
    on = Phrase("text.on_valid" if len(run.rows["valid"]) else "text.on_fifth")
    note = Phrase("note.learning", gap=_WIDE_GAP, low=_LOW_SCORE, gain=_CLEAR_GAIN)
    table = Table("learning", ["fitted_rows", "seen", "held_out"], points, note)
    chart = learning_chart(*zip(*points, strict=True))
    return Section("learning", Phrase("text.learning", on=on), *readings(points), [chart], table)


def learning_curve(run: TrainingRun) -> list[Point]:
    """Fit the chosen settings on growing shares of the training rows. Test rows play no part."""
    bench, rows, held_out = run.bench, run.rows["train"], run.rows["valid"]
    model, examples = run.model, bench.examples
    if not len(held_out):
        aside = bench.places(rows) >= 1 - _HELD_OUT
        rows, held_out = rows[~aside], rows[aside]
    if not (len(rows) and len(held_out)):
        return []

    def scorer(part: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        if len(part) == len(run.rows["train"]) and model.info["fitted_on"] == "training rows":
            return lambda scored: model.decision_function(examples.take(scored).inputs())
        fitted = bench.fit(model.config, part)
        return lambda scored: model.calibration.apply(fitted.scores(scored))

    def point(part: np.ndarray) -> Point:
        logits, task = scorer(part), examples.task
        seen = np.random.default_rng(bench.seed).permutation(part)[:_MOST_SCORED]
        pairs = ((examples.targets[own], task.decide(logits(own))) for own in (seen, held_out))
        return Point(len(part), *(macro_f1(*map(task.cells, pair)) for pair in pairs))

    places, points = bench.places(rows), []
    parts = {len(part): part for part in (rows[places < share] for share in _SHARES)}
    with progress("Learning curve", len(parts)) as advance:
        for part in parts.values():
            advance(1)
            with suppress(DataError):  # So few rows may leave no feature.
                points.append(point(part))
    return points


def readings(points: list[Point]) -> list[Phrase]:
    """Say how well the model fits, and whether more rows would help."""
    last = points[-1]
    half = min(points[:-1], key=lambda point: abs(point.rows - last.rows / 2))
    gap, gain = last.seen - last.held_out, last.held_out - half.held_out
    fit = "underfit" if last.seen < _LOW_SCORE else "overfit" if gap > _WIDE_GAP else "fits"
    growth = "rising" if gain > _CLEAR_GAIN else "level"
    return [
        Phrase(f"reading.{fit}", seen=last.seen, held_out=last.held_out),
        Phrase(f"reading.{growth}", gain=gain, before=half.rows, after=last.rows),
    ]


def _curve(trials: list[Any], measure: str) -> Chart:
    scores, chosen = [t[measure] for t in trials], [t["chosen"] for t in trials].index(True)
    return setting_chart(
        trials[0]["setting"], [*map(_value, trials)], {"": scores}, measure, chosen
    )


def _value(trial: Mapping[str, Any]) -> Plain | str:
    return Plain(value) if type(value := trial["value"]) in (int, float) else str(value).lower()
