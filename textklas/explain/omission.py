"""For a model with no sum to show: how the probabilities fall when each word is left out."""

import numpy as np

from textklas.data.cells import Rows
from textklas.explain.case import Case, Reasons


def reasons(case: Case) -> Reasons:
    # Each word costs a pass through the network, which reads no further than this anyway.
    text, tried = case.text, case.words[: case.config.max_tokens]
    without = [text[: word.start()] + text[word.end() :] for word in tried]
    shares = case.no_shares()
    cells = None if case.cells is None else case.cells.repeat(len(tried), 0)
    chances = case.predict_proba(without if cells is None else Rows(without, cells))
    shares[: len(tried)] = case.probabilities - chances
    rows = [([word[0]], drops) for word, drops in zip(tried, shares, strict=False)]
    notes = ["Words act together, so these do not add up to the confidence."]
    if len(tried) < len(case.words):
        notes.append(f"Only the first {len(tried)} words were tried.")
    section = case.table("The fall in probability without each word", ["word"], rows, notes)
    return Reasons(shares, {}, [section] if tried else [])


def with_columns(case: Case, found: Reasons) -> Reasons:
    """Add how the probabilities fall when each cell is left empty."""
    names = case.config.columns
    emptied = case.cells.repeat(len(names), 0)
    np.fill_diagonal(emptied, None)
    drops = case.probabilities - case.predict_proba(Rows([case.text] * len(names), emptied))
    cells = ["" if cell is None else str(cell) for cell in case.cells[0]]
    rows = zip(map(list, zip(names, cells, strict=True)), drops, strict=True)
    note = "An empty cell stands for what is usual in the training rows."
    title = "The fall in probability without each column"
    section = case.table(title, ["column", "value"], rows, [note])
    details = found.details | {"columns": dict(zip(names, map(case.by_class, drops), strict=True))}
    return found._replace(details=details, sections=[*found.sections, section])
