"""The last pass: count words, and find the label towards each thing."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from textklas.compiled.strings import Strings
from textklas.model.about import Verdicts
from textklas.model.model import Model
from textklas.model.scoring import Worker
from textklas.monitoring.finders import Finder
from textklas.monitoring.groups import Group
from textklas.monitoring.ledger import Ledger, go_through
from textklas.monitoring.scope import Scope
from textklas.monitoring.tally import Tally, one_hot, rows_of_columns
from textklas.reports.words import count_stems
from textklas.text.scanner import Ragged
from textklas.text.texts import from_arrow


class Census:
    """`groups` has the posts that name each thing of each finder.

    `words` has a column for each label and for all kept posts, then for each peak, and then for the
    current stretch and for both. `sizes` counts the posts of each column. `evidence` has a column
    for each label of each thing of the finder "about".
    """

    def __init__(
        self, model: Model, ledger: Ledger, scope: Scope, finders: Mapping[str, Finder]
    ) -> None:
        self._pool, self._ledger, self._finders = model.scorer.pool, ledger, finders
        self._kept, self._parts = scope.kept, list(scope.peaks.values())
        if scope.compared:
            now, before = (stretch.posts for stretch in scope.compared.values())
            self._parts += [now, now | before]
        self.sizes = [*ledger.group(scope.kept).counts(), *(part.sum() for part in self._parts)]
        self.words, self.evidence = Tally(), Tally()
        self._found: dict[str, list[np.ndarray]] = {name: [] for name in finders}
        go_through(ledger.batches, self._count, self._add, "Words", ledger.size)
        self.groups = {name: self._grouped(name) for name in finders}

    def _count(self, posts: pa.RecordBatch) -> tuple[Any, dict[str, Verdicts]]:
        places, texts, finders = posts["place"].to_numpy(), posts["text"], self._finders
        flags = self._ledger.flags[places].toarray() & self._kept[places, None]
        columns = sparse.csr_array(np.column_stack([flags, *(p[places] for p in self._parts)]))

        def read(worker: Worker, packed: Strings) -> tuple[Any, Any, dict[str, np.ndarray]]:
            found, lexicon = _scan(worker, packed), worker.lexicon
            named = {name: finders[name].candidates(texts, lexicon, found) for name in finders}
            return *count_stems(lexicon, found), named

        stems, has, named = self._pool.run(read, from_arrow(texts))
        return (stems, has.T @ columns), {k: finders[k].verdicts(texts, named[k]) for k in named}

    def _add(self, posts: pa.RecordBatch, counted: tuple[Any, dict[str, Verdicts]]) -> None:
        self.words.add(*counted[0])
        for name, (rows, things, codes, _, evidence) in counted[1].items():
            places, finder = posts["place"].to_numpy()[rows], self._finders[name]
            self._found[name].append(np.array([places, things, codes], np.int32))
            if name == "about" and finder.towards:
                stems, has = self._pool.run(
                    lambda w, e: count_stems(w.lexicon, _scan(w, e)), evidence
                )
                labels = len(self._ledger.classes)
                cells = np.where(self._kept[places], things * labels + codes, -1)
                self.evidence.add(stems, has.T @ one_hot(cells, len(finder.names) * labels))

    def _grouped(self, key: str) -> list[Group]:
        finder, (places, things, codes) = self._finders[key], np.hstack(self._found.pop(key))
        flags = self._ledger.flags[places]
        if finder.towards:
            width = flags.shape[1]
            flags = one_hot(codes, width) + one_hot(np.full_like(codes, width - 1), width)
        each = zip(finder.names, rows_of_columns(one_hot(things, len(finder.names))), strict=True)
        return [Group(name, places[own], flags[own], finder.towards) for name, own in each]


def _scan(worker: Worker, texts: Strings) -> Ragged:
    """The model's own lexicons have met most of the words already."""
    return worker.lexicon.scan(worker.lexicon.chain.prepare(texts))
