"""Naive Bayes, worked as by hand."""

from decimal import Decimal
from typing import Any

import numpy as np

from textklas.explain.case import Case, Reasons
from textklas.explain.explanation import ReasonTable
from textklas.explain.linear import of_label, split_score
from textklas.tasks import OneLabel


def reasons(case: Case) -> Reasons:
    of_blocks, totals = split_score(case)
    shares = of_blocks["ngrams"]
    parts, config = case.classifier.parts, case.config
    if not case.classifier.task.exclusive:
        contests = [_against_absence(case, label) for label in case.shown]
        tables = [_table(contest, contest) for contest in contests]
    else:
        # Every log-probability is negative; what tells is how it differs between the classes.
        shares -= shares.mean(1, keepdims=True)
        totals = {name: row - row.mean() for name, row in totals.items()}
        contests = [_work_out(case, case.classes, parts["counts"], parts["sizes"])]
        tables = [_table(contests[0], [case.classes[at] for at in case.shown])]
    known = set(case.origins.lasts.tolist())
    ignored = list(dict.fromkeys(t for at, t in enumerate(case.tokens) if at not in known))
    details = {
        "vocabulary_size": case.blocks["ngrams"].width,
        "alpha": config.alpha,
        "balanced": config.balance,
        "ignored": ignored,
        "calculations": contests,
    }
    tables[-1].notes.extend(_notes(case, ignored))
    return Reasons(shares, of_label(case, totals) | details, tables)


def _against_absence(case: Case, label: int) -> dict[str, Any]:
    parts, name = case.classifier.parts, case.classes[label]
    counts, size = parts["counts"][:, label], parts["sizes"][label]
    sides = np.column_stack([counts, np.maximum(parts["totals"] - counts, 0)])
    return _work_out(case, [name, f"not {name}"], sides, np.array([size, parts["rows"] - size]))


def _work_out(
    case: Case, classes: list[str], counts: np.ndarray, sizes: np.ndarray
) -> dict[str, Any]:
    """Return the calculation for each of some classes that exclude one another."""
    counts, sizes = case.classifier.balanced(counts, sizes)
    (columns, times), alpha = case.features(), case.config.alpha
    names, tokens = list(map(case.origins.name, columns)), counts.sum(0)
    counts, denominators = counts[columns], tokens + alpha * len(counts)
    priors = np.maximum(sizes, 1e-9) / sizes.sum()
    logs = np.log(priors) + times @ np.log((counts + alpha) / denominators)
    posteriors = OneLabel().probabilities(logs[None])[0]
    return {
        name: {
            "rows": round(float(sizes[at])),
            "prior": float(priors[at]),
            "tokens": float(tokens[at]),
            "denominator": float(denominators[at]),
            "features": [
                {"feature": feature, "times": power, "count": count, "numerator": count + alpha}
                for feature, power, count in zip(
                    names, times.tolist(), counts[:, at].tolist(), strict=True
                )
            ],
            "log_product": float(logs[at]),
            "posterior": float(posteriors[at]),
        }
        for at, name in enumerate(classes)
    }


def _table(contest: dict[str, Any], shown: Any) -> ReasonTable:
    sides, rows = [contest[name] for name in shown], sum(c["rows"] for c in contest.values())

    def fraction(side: dict[str, Any], at: int) -> str:
        count, numerator = (side["features"][at][key] for key in ("count", "numerator"))
        return f"{_short(count)} -> {_short(numerator)}/{_short(side['denominator'])}"

    body: list[list[Any]] = [
        ["prior", "", *(f"{side['rows']}/{rows}" for side in sides)],
        ["tokens in class", "", *(_short(side["tokens"]) for side in sides)],
        *(
            [f"P({row['feature']} | class)", f"{row['times']:g}", *(fraction(s, at) for s in sides)]
            for at, row in enumerate(sides[0]["features"])
        ),
        # A long text's product is too small for a float.
        ["product", "", *(f"{Decimal(side['log_product']).exp():.3e}" for side in sides)],
        ["posterior", "", *(side["posterior"] for side in sides)],
    ]
    return ReasonTable("Naive Bayes by hand", ["", "times", *shown], body)


def _short(number: float) -> str:
    return f"{round(number, 3):.12g}"


def _notes(case: Case, ignored: list[str]) -> list[str]:
    config, size = case.config, case.blocks["ngrams"].width
    notes = [
        f"The vocabulary has {size:,} features. Each cell is count -> "
        f"(count + {config.alpha:g}) / (tokens in class + {config.alpha:g} x {size:,})."
    ]
    if ignored:
        notes.append(f"Outside the vocabulary, so ignored: {', '.join(ignored)}.")
    if config.features != "counts":
        notes.append(f"Counts and times are {config.features} values, not plain counts.")
    if config.balance:
        notes.append(
            "The classes are balanced (balance = true): priors are equal, and counts are scaled "
            "as if each class had as much text. --config textbook-nb trains without this."
        )
    return notes + case.calibration_notes("the posterior")
