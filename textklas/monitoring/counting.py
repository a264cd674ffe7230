"""The second pass: count words, and find the label towards each thing."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from textklas.compiled.strings import Strings
from textklas.compiled.threads import in_order
from textklas.model.about import Verdicts
from textklas.monitoring.finders import Finder
from textklas.monitoring.groups import Group
from textklas.monitoring.ledger import Ledger
from textklas.monitoring.tally import Counts, Tally
from textklas.progress import progress
from textklas.reports.words import count_stems
from textklas.text.chain import Chain
from textklas.text.lexicon import Lexicon
from textklas.text.pool import Pool
from textklas.text.texts import from_arrow


class _Counted(NamedTuple):
    size: int
    words: Counts
    evidence: Counts | None
    found: dict[str, np.ndarray]


class Census:
    """`words` has a column for each label and for all `kept` posts, then for each of `parts`.

    `evidence` has one for each label of each thing of the finder "about". `groups` has the posts
    that name each thing of each finder.
    """

    def __init__(
        self,
        chain: Chain,
        ledger: Ledger,
        kept: np.ndarray,
        parts: Sequence[np.ndarray],
        finders: Mapping[str, Finder],
    ) -> None:
        self._ledger, self._kept, self._parts, self.finders = ledger, kept, parts, finders
        self._lexicons, self._labels = Pool(partial(Lexicon, chain)), ledger.flags.shape[1] - 1
        self.words, self.evidence = Tally(), Tally()
        self._found: dict[str, list[np.ndarray]] = {name: [] for name in finders}
        with progress("Words", ledger.size) as advance:
            in_order(self._count, lambda counted: advance(self._add(counted)), ledger.batches())
        self.groups = {name: self._grouped(name) for name in finders}
        del self._lexicons, self._found

    def _count(self, job: tuple[int, pa.RecordBatch]) -> _Counted:
        start, texts = job[0], job[1]["text"]
        own = slice(start, start + len(texts))
        flags = self._ledger.flags[own].toarray() * self._kept[own, None]
        # A tally forgets by its last column, so that one has every post.
        table = np.column_stack([flags, *(p[own] for p in self._parts), np.ones(len(texts), int)])
        stems, has, verdicts = self._lexicons.run(partial(self._read, texts), from_arrow(texts))
        found = {
            name: np.array([each.rows + start, each.things, each.codes], np.int32)
            for name, each in verdicts.items()
        }
        judged = "about" in verdicts and self.finders["about"].towards
        evidence = self._evidence(verdicts["about"], start) if judged else None
        return _Counted(len(texts), Counts(stems, has.T @ sparse.csr_array(table)), evidence, found)

    def _read(
        self, texts: pa.Array, lexicon: Lexicon, packed: Strings
    ) -> tuple[pa.Array, Any, dict[str, Verdicts]]:
        found = lexicon.scan(lexicon.chain.prepare(packed))
        verdicts = {
            n: each.verdicts(texts, lexicon.words, found) for n, each in self.finders.items()
        }
        return *count_stems(lexicon, found), verdicts

    def _evidence(self, verdicts: Verdicts, start: int) -> Counts:
        stems, has = self._lexicons.run(_stems, verdicts.evidence)
        rows = np.flatnonzero(self._kept[verdicts.rows + start])
        last = len(self.finders["about"].names) * self._labels
        columns = (verdicts.things * self._labels + verdicts.codes)[rows]
        return Counts(stems, has.T @ _flags(rows, columns, (len(verdicts.rows), last + 1)))

    def _add(self, counted: _Counted) -> int:
        self.words.add(counted.words)
        if counted.evidence:
            self.evidence.add(counted.evidence)
        for name, found in counted.found.items():
            self._found[name].append(found)
        return counted.size

    def _grouped(self, finder: str) -> list[Group]:
        groups = []
        places, things, codes = np.hstack(self._found[finder])
        for thing, name in enumerate(self.finders[finder].names):
            own = np.flatnonzero(things == thing)
            flags = self._ledger.flags[places[own]]
            if self.finders[finder].towards:
                flags = _flags(np.arange(len(own)), codes[own], flags.shape)
            groups.append(Group(name, places[own], flags))
        return groups


def _flags(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> Any:
    """Put a 1 in one column of each of `rows`, and in the last."""
    cells = np.tile(rows, 2), np.append(columns, np.full(len(rows), shape[1] - 1))
    return sparse.csr_array((np.ones(2 * len(rows), np.int32), np.array(cells, np.int32)), shape)


def _stems(lexicon: Lexicon, texts: Strings) -> tuple[pa.Array, Any]:
    return count_stems(lexicon, lexicon.scan(lexicon.chain.prepare(texts)))
