"""A trained entity model, as programs use it."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import msgspec
import numpy as np

from textklas.compiled.index import Index, build_index, find_all
from textklas.compiled.strings import Strings
from textklas.compiled.threads import thread_count
from textklas.entities.clues import WINDOW, Traits, clue_keys
from textklas.entities.crf import find_spans, summed_rows
from textklas.entities.reading import LOOKS, STYLES, SentenceReader, count_halves
from textklas.errors import ConfigError
from textklas.model.contents import saved_chain
from textklas.model.stored import Stored
from textklas.parts import Parts, checked, nested, under
from textklas.tasks.spans import MOST_TYPES, ROLES, SPANS, Span, allowed_moves, barred
from textklas.text.chain import Chain
from textklas.text.pool import Pool
from textklas.text.texts import as_texts
from textklas.text.words import padded

if TYPE_CHECKING:
    import pandas as pd

_FIRST_CELLS, _MOST_CELLS = 2**22, 2**25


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
            checked(parts["crf/weights"], np.int8, len(keys), WINDOW * states),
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
    """A thread's words, and the sum of the weights of each form that it has met."""

    def __init__(self, contents: EntityContents) -> None:
        self._contents, self._reader = contents, SentenceReader(contents.chain)
        room = LOOKS + _FIRST_CELLS // contents.weights.shape[1]
        self._rows, self._used = padded(contents.weights[:LOOKS].astype(np.int16), room), LOOKS
        self._row_of = np.full(STYLES * len(self._reader.lexicon.words.keys), 0, np.int32)

    def is_full(self) -> bool:
        return self._reader.lexicon.is_full() or self._rows.size > _MOST_CELLS

    def spans(self, texts: Strings) -> tuple[np.ndarray, np.ndarray]:
        model, text = self._contents, self._reader.read(texts)
        words = self._reader.lexicon.words
        if len(self._row_of) < STYLES * len(words.keys):
            self._row_of = padded(self._row_of, STYLES * len(words.keys))
        new = np.sort(text.forms[self._row_of.take(text.forms) == 0])
        new = new[np.diff(new, prepend=-1) > 0]
        first, self._used = self._used, self._used + len(new)
        if self._used > len(self._rows):
            self._rows = padded(self._rows[:first], 2 * self._used)
        keys = clue_keys(words, model.traits, new)
        clues = find_all(model.clues, keys.ravel()).reshape(keys.shape)
        summed_rows(model.weights, clues, self._rows[first : self._used])
        self._row_of[new] = np.arange(first, self._used)
        text = text._replace(forms=self._row_of.take(text.forms))
        return find_spans(text, self._rows, model.step, model.moves)


class EntityModel(Stored):
    """Finds spans of the types in `classes_`. Get one from `textklas.load` or `EntityTagger.fit`.

    Threads may share it. `info` records how it was trained. `threads` limits those of one call.
    """

    contents: EntityContents

    def __init__(self, contents: EntityContents) -> None:
        self.contents, self.classes_ = contents, np.array(contents.types)
        self.chain, self.config, self.info = contents.chain, contents.chain.config, contents.info
        self.threads: int | None = None
        hire = partial(_Worker, contents)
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
        rows = self.mentions(given).records(len(given))
        return [[Span(span["start"], span["end"], span["type"]) for span in row] for row in rows]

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
        shards = self._pool.map(_Worker.spans, given, threads or self.threads)
        for (spans, _), shard in zip(shards, given.shards(), strict=True):
            spans[:, 0] += shard.start
        spans, chances = map(np.concatenate, zip(*shards, strict=True))
        sure, strings = chances >= min_confidence, given.items
        if type(strings) is not list or set(map(type, strings)) != {str}:
            strings = given.tolist()
        rows, starts, ends, kinds = spans[sure].T.copy()
        count_halves(strings, rows, starts, ends)
        places = zip(rows.tolist(), starts.tolist(), ends.tolist(), strict=True)
        names = [strings[row][start:end] for row, start, end in places]
        types = np.array(self.contents.types, object)[kinds].tolist()
        return Mentions(rows, starts, ends, names, types, chances[sure])


def _frame(columns: dict[str, Any], index: Any = None) -> "pd.DataFrame":
    import pandas as pd

    # As objects, since pandas' own strings cannot hold half of an emoji.
    kept = {k: pd.Series(v, index, object if type(v) is list else None) for k, v in columns.items()}
    return pd.DataFrame(kept)
