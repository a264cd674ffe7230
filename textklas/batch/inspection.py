"""What a file holds, and what is wrong with it."""

from collections import Counter
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textklas.config import Settings, make_config
from textklas.data.dataset import examples_of
from textklas.data.reading import one_or_all, repaired
from textklas.data.source import Source
from textklas.labels import LABEL_SEPARATOR
from textklas.tables import Labelled, open_writer, read_labelled
from textklas.tables.labelled import BLANK
from textklas.text.chain import Chain
from textklas.text.repeats import NO_WORDS, count_repeats, repeat_groups_of_batches

_SHOWN_CONFLICTS = 20


def inspect(
    source: Source, settings: Settings, suspects: bool = False, seed: int = 0
) -> dict[str, Any]:
    """Rows are numbered from 1, below the header. Repeats are texts equal after cleaning."""
    table, columns = source.open("required" if suspects else "optional")
    batches = table.read().to_batches() if columns.label else table.batches()
    counts = Counter[str]()

    def counted(texts: pa.Array) -> pa.Array:
        mended = repaired(texts).combine_chunks()
        counts["repaired"] += pc.not_equal(mended, texts.cast(pa.large_string())).true_count
        counts["empty"] += pc.match_substring_regex(texts, BLANK).true_count
        return texts

    texts = map(counted, map(columns.texts, batches))
    groups = repeat_groups_of_batches(Chain(make_config(settings)), texts)
    facts = {
        "file": table.name,
        "format": table.format,
        "columns": table.columns,
        "rows": len(groups),
        "text_column": one_or_all(columns.text),
        "label_column": one_or_all(columns.label),
        "empty_rows": counts["empty"],
        "repeated_rows": count_repeats(groups),
        "repaired_rows": counts["repaired"],
        "labels": {},
    }
    if not columns.label:
        return facts
    labelled = read_labelled(table, columns, label_map=source.label_map)
    facts |= _label_facts(labelled, groups[labelled.rows])
    if suspects:
        facts["suspects"] = _suspects(labelled, settings, seed)
    return facts


def write_suspects(suspects: list[dict[str, Any]], target: Path, inputs: list[Path]) -> None:
    texts = dict.fromkeys(["text", "label", "suggested"], "string")
    schema = pa.schema({"row": "int64", **texts, "doubt": "double"})
    with open_writer(target, inputs=inputs) as writer:
        writer.write(pa.RecordBatch.from_pylist(suspects, schema))


def _label_facts(labelled: Labelled, groups: np.ndarray) -> dict[str, Any]:
    labels = labelled.labels
    counts = Counter(chain(*labels) if labelled.multilabel else labels)
    names = [LABEL_SEPARATOR.join(sorted(row)) for row in labels] if labelled.multilabel else labels
    order = np.argsort(groups, kind="stable")
    ordered, spelled = groups[order], np.array(names, object)[order]
    clashing = np.unique(ordered[1:][(ordered[1:] == ordered[:-1]) & (spelled[1:] != spelled[:-1])])
    clashing = clashing[clashing != NO_WORDS]
    shown = [np.flatnonzero(groups == key) for key in clashing[:_SHOWN_CONFLICTS]]
    return {
        "labels": {name: counts[name] for name in labelled.label_names},
        "multilabel": labelled.multilabel,
        "unlabelled_rows": labelled.skipped_no_label,
        "conflicting_texts": len(clashing),
        "conflicts": [
            {
                "text": labelled.texts[rows[0]].as_py(),
                "labels": dict(Counter(names[row] for row in rows)),
                "rows": (labelled.rows[rows] + 1).tolist(),
            }
            for rows in shown
        ],
    }


def _suspects(labelled: Labelled, settings: Settings, seed: int) -> list[dict[str, Any]]:
    from textklas.training.suspects import find_suspects

    found = find_suspects(examples_of(labelled), settings, seed)
    return [suspect | {"row": int(labelled.rows[suspect["row"]]) + 1} for suspect in found]
