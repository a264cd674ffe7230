"""A trained entity model, as programs use it."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import msgspec
import numpy as np

from textklas.compiled.index import Index, build_index
from textklas.compiled.strings import Strings
from textklas.compiled.threads import in_parallel, thread_count
from textklas.entities.clues import WINDOW, Clues, Traits
from textklas.entities.crf import find_spans
from textklas.entities.reading import LOOKS, SentenceReader, count_halves
from textklas.entities.rows import FormRows
from textklas.errors import ConfigError
from textklas.model.contents import saved_chain
from textklas.model.stored import Stored
from textklas.parts import Parts, checked, nested, under
from textklas.tasks.spans import MOST_TYPES, ROLES, SPANS, Span, allowed_moves, barred
from textklas.text.chain import Chain
from textklas.text.pool import Pool
from textklas.text.texts import as_texts

if TYPE_CHECKING:
    import pandas as pd


class EntityContents(NamedTuple):
    """A text chain, the traits of words, and a CRF.

    `weights` has a row for each of `clues`, in units of `step`. The first rows are the looks'.
    """

    chain: Chain
    traits: Traits
    clues: Index
    weights: np.ndarray
    step: float
    moves: np.ndarray
    types: list[str]
    info: dict[str, Any]

    def saved(self) -> tuple[dict[str, Any], Parts]:
        header = {
            "classes": self.types,
            "chain": {"version": self.chain.version},
            "task": {"name": SPANS},
            "config": msgspec.to_builtins(self.chain.config),
            "info": self.info,
        }
        crf = {"clues": self.clues.keys, "weights": self.weights, "moves": self.moves}
        crf["step"] = np.array([self.step])
        groups = {"chain": self.chain.parts(), "traits": self.traits.parts(), "crf": crf}
        return header, nested(groups)

    @classmethod
    def from_saved(cls, header: dict[str, Any], parts: Parts) -> Self:
        types = msgspec.convert(header["classes"], list[str])
        if not 0 < len(set(types)) == len(types) <= MOST_TYPES:
            raise ValueError("its types are wrong")
        states, keys = 1 + ROLES * len(types), checked(parts["crf/clues"], np.int64, None)
        checked(keys[:LOOKS], np.int64, LOOKS)
        moves = checked(parts["crf/moves"], np.float64, states, states).clip(-50, 50)
        return cls(
            saved_chain(header, parts),
            Traits.from_parts(under("traits/", parts)),
            build_index(keys),
            np.ascontiguousarray(
                checked(parts["crf/weights"], np.int8, len(keys), WINDOW * states)
            ),
            checked(parts["crf/step"], np.float64, 1).clip(1e-9, 10).item(),
            barred(moves, allowed_moves(len(types))),
            types,
            dict(header["info"]),
        )


class Mentions(NamedTuple):
    """The spans found in some texts, as columns, in the order of the texts and of their places."""

    row: np.ndarray
    start: np.ndarray
    end: np.ndarray
    text: list[str]
    type: list[str]
    confidence: np.ndarray

    def records(self, texts: int) -> list[list[dict[str, Any]]]:
        """Return each text's spans as JSON has them."""
        records: list[list[dict[str, Any]]] = [[] for _ in range(texts)]
        for row, *values in self.rows():
            records[row].append(dict(zip(self._fields[1:], values, strict=True)))
        return records

    def cells(self, types: Iterable[str], texts: int) -> dict[str, list[str | None]]:
        """Return a column for each type: each text's distinct names, parted by `; `, or None."""
        names: dict[tuple[int, str], dict[str, None]] = {}
        for row, text, kind in zip(self.row.tolist(), self.text, self.type, strict=True):
            names.setdefault((row, kind), {})[text] = None
        columns: dict[str, list[str | None]] = {kind: [None] * texts for kind in types}
        for (row, kind), distinct in names.items():
            columns[kind][row] = "; ".join(distinct)
        return columns

    def rows(self) -> Iterator[tuple[Any, ...]]:
        return zip(*(c.tolist() if isinstance(c, np.ndarray) else c for c in self), strict=True)


class _Worker:
    """A thread's words, and their rows."""

    def __init__(self, contents: EntityContents, clues: Clues) -> None:
        self._contents, self._reader = contents, SentenceReader(contents.chain)
        self._rows = FormRows(clues, contents.weights, self._reader.lexicon.words)

    def is_full(self) -> bool:
        return self._reader.lexicon.is_full()

    def spans(self, texts: Strings) -> tuple[np.ndarray, np.ndarray]:
        text = self._reader.read(texts)
        self._rows.number(self._reader.lexicon.words, text.forms)
        return find_spans(text, self._rows.table, self._contents.step, self._contents.moves)


class EntityModel(Stored):
    """Finds spans of the types in `classes_`. Get one from `textklas.load` or `EntityTagger.fit`.

    Threads may share it. `info` records how it was trained. `threads` limits those of one call.
    """

    contents: EntityContents

    def __init__(self, contents: EntityContents) -> None:
        self.contents, self.classes_ = contents, np.array(contents.types)
        self.chain, self.config, self.info = contents.chain, contents.chain.config, contents.info
        self.threads: int | None = None
        hire = partial(_Worker, contents, Clues(contents.traits, contents.clues))
        self._pool = Pool(hire, [hire() for _ in range(thread_count())])

    def __repr__(self) -> str:
        return f"<textklas entity model: {', '.join(self.contents.types)}>"

    def entities(self, texts: Iterable[str], min_confidence: float = 0) -> "pd.DataFrame":
        """Return a row for each span: `row`, `start`, `end`, `text`, `type` and `confidence`.

        `row` is the text's position, and `text` is `texts[row][start:end]`. The confidence is the
        probability that the span's place and type are both right.
        """
        return _frame(self.mentions(texts, min_confidence)._asdict())

    def predict(self, texts: Iterable[str]) -> list[list[Span]]:
        """Return a list of (start, end, type) for each text, as `EntityTagger.fit` takes them."""
        given = as_texts(texts)
        spans: list[list[Span]] = [[] for _ in range(len(given))]
        for row, start, end, _, kind, _ in self.mentions(given).rows():
            spans[row].append(Span(start, end, kind))
        return spans

    def tag(self, texts: Iterable[str], min_confidence: float = 0) -> "pd.DataFrame":
        """Return a row for each text, and a column for each type with the names in it."""
        given, index = as_texts(texts), getattr(texts, "index", None)
        cells = self.mentions(given, min_confidence).cells(self.contents.types, len(given))
        return _frame(cells, None if callable(index) else index)

    def mentions(
        self, texts: Any, min_confidence: float = 0, threads: int | None = None
    ) -> Mentions:
        """Like `entities`, as plain arrays and lists."""
        if not 0 <= min_confidence <= 1:
            raise ConfigError(f"The least confidence is from 0 to 1, not {min_confidence}.")
        given = as_texts(texts)

        def find(shard: range) -> tuple[np.ndarray, np.ndarray, list[str]]:
            spans, chances = self._pool.run(_Worker.spans, given.packed(shard))
            strings = as_texts(given.items[shard.start : shard.stop]).tolist()
            sure = chances >= min_confidence
            rows, starts, ends, _ = columns = spans[sure].T
            count_halves(strings, rows, starts, ends)
            places = zip(*columns[:3].tolist(), strict=True)
            rows += shard.start
            return columns, chances[sure], [strings[row][start:end] for row, start, end in places]

        threads = threads or self.threads
        spans, chances, names = zip(*in_parallel(find, given.shards(threads), threads), strict=True)
        rows, starts, ends, kinds = np.ascontiguousarray(np.hstack(spans))
        types = np.array(self.contents.types, object)[kinds].tolist()
        return Mentions(rows, starts, ends, list(chain(*names)), types, np.hstack(chances))


def _frame(columns: dict[str, Any], index: Any = None) -> "pd.DataFrame":
    import pandas as pd

    # As objects, since pandas' own strings cannot hold half of an emoji.
    kept = {k: pd.Series(v, index, object if type(v) is list else None) for k, v in columns.items()}
    return pd.DataFrame(kept)
