"""The texts to ask about: each once, in a shuffled order that is the same for everyone."""

import logging
from collections.abc import Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textklas.config import Config
from textklas.data.reading import repaired
from textklas.data.source import Source
from textklas.errors import DataError
from textklas.labelling.journal import Judgement
from textklas.tables import Columns, names, read_labelled
from textklas.tables.arrays import strings
from textklas.text.chain import Chain
from textklas.text.repeats import NO_WORDS, repeat_groups_of_batches

RANDOM_EVERY = 4
log = logging.getLogger("textklas")


def shuffled_keys(batches: Sequence[Any]) -> np.ndarray:
    """Return a number for each text that looks random, but depends only on its words."""
    keys = repeat_groups_of_batches(Chain(Config()), batches).view(np.uint64)
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # These leave NO_WORDS as it is.
        keys = (keys ^ keys >> 31) * np.uint64(factor)
    return keys ^ keys >> 31


class Questions:
    """A question is known by its place in the order. With `sample`, only so many are asked.

    Those that are `reserved` are asked only at random, so that the model's choices never thin
    them out.
    """

    def __init__(self, texts: pa.ChunkedArray, sample: int | None = None) -> None:
        self._texts = texts.cast(pa.large_string()).combine_chunks()
        self._row_keys = shuffled_keys(texts.chunks)
        # Of a text's repeats, the one shown is the longest that was not cut.
        is_cut = pc.match_substring_regex(self._texts, r"(…|\.\.\.)\s*(https?:\S*)?$")
        order = np.lexsort((-pc.binary_length(self._texts).to_numpy(), np.asarray(is_cut)))
        order = order[self._row_keys[order] != NO_WORDS]
        keys, first = np.unique(self._row_keys[order], return_index=True)
        if not len(keys):
            raise DataError("There is no text with a word in it. Check --text-column.")
        counts = len(keys), len(order) - len(keys), len(texts) - len(order)
        log.info("{:,} different texts, {:,} repeats and {:,} rows with no words.".format(*counts))
        self.keys, self.rows = keys[:sample], order[first[:sample]]
        self.reserved = (self.keys % RANDOM_EVERY == 0) | bool(sample)

    def __len__(self) -> int:
        return len(self.keys)

    def texts(self, places: Any) -> pa.Array:
        return self._texts.take(self.rows[places])

    def unreserved(self, most: int) -> list[str]:
        """Return texts that a model may learn from, as none of them will be used to score it."""
        return self.texts(np.flatnonzero(~self.reserved)[:most]).to_pylist()

    def readable(self, place: int) -> str:
        """Return a text as the model reads it, with `&amp;` and garbled emoji put right."""
        return repaired(self.texts([place]))[0].as_py()

    def places(self, texts: list[str]) -> np.ndarray:
        """Return the question that each of these distinct texts answers, or -1."""
        keys = shuffled_keys([texts])
        # A cut retweet has its original's key only among the file's other rows.
        same = pc.index_in(self._texts, strings(texts).cast(pa.large_string()))
        rows = same.is_valid().to_numpy(zero_copy_only=False)
        keys[same.drop_null().to_numpy()] = self._row_keys[rows]
        places = self.keys.searchsorted(keys) % len(self)
        return np.where(self.keys[places] == keys, places, -1)


class Unlabelled(NamedTuple):
    """A file's texts, the labels that some of them have, and the names of those."""

    texts: pa.ChunkedArray
    given: list[Judgement]
    classes: list[str]


def read_unlabelled(source: Source) -> Unlabelled:
    """Take labels only from a column that is named for them: stars are no sentiments."""
    table, columns = source.open("optional" if source.label_column else "ignored")
    if not columns.label and (named := _label_columns(table.columns, columns.text)):
        columns = Columns(columns.text, named[:1])
    if source.label_map and not columns.label:
        raise DataError(f"--label-map has no labels to rename in {table.name}. Leave it out.")
    batches = table.read().to_batches() if columns.label else table.batches()
    texts = pa.chunked_array(map(columns.texts, batches), pa.string())
    if not columns.label:
        return Unlabelled(texts, [], [])
    found = read_labelled(table, columns, label_map=source.label_map)
    given = []
    for text, cell in zip(found.texts.to_pylist(), found.labels, strict=True):
        labels = tuple(cell) if found.multilabel else (cell,)
        digest = blake2b(repr((text, labels)).encode(), digest_size=6).hexdigest()
        given.append(Judgement(text, labels, "given", f"id{digest}"))
    if given:
        log.info("%s rows have a label in %s.", f"{len(given):,}", ", ".join(columns.label))
    # A file that is labelled throughout can only be meant for a second opinion.
    return Unlabelled(texts, given if found.skipped_no_label else [], found.label_names)


def _label_columns(columns: list[str], text: list[str]) -> list[str]:
    keys = {name: "".join(names.words(name)) for name in columns if name not in text}
    return [name for group in names.LABEL for name, key in keys.items() if key in group]
