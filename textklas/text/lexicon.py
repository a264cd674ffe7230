"""The words that one thread has met, and reading texts with them."""

from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np

from textklas.compiled.strings import Strings, pack, unpack
from textklas.config import Config
from textklas.text import spelling
from textklas.text.chain import Chain
from textklas.text.edits import Edits
from textklas.text.places import Places, find_places
from textklas.text.scanner import Notes, Ragged, add_new_words, scan
from textklas.text.tokens import dropped_flags, to_tokens
from textklas.text.words import (
    FLAGS,
    PROTECTED,
    SIZE,
    STANDARD,
    STEM,
    Words,
    intern_all,
    resized,
    spellings,
    with_room,
)

_FIRST_WORDS = 2**17 - 1
MOST_WORDS = 450_000
MOST_BYTES = 2**24


class Tokenised(NamedTuple):
    """Some texts as tokens, which are rows of `words`. `texts()` gives them as repaired strings.

    `cells` has each text's row of a table, for a model that reads columns.
    """

    words: Words
    tokens: Ragged
    texts: Callable[[], list[str]]
    cells: Any = None


class Lexicon:
    """The words one thread has met, with what the language work found for each."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self.words = resized(chain.listed, _FIRST_WORDS, 16 * _FIRST_WORDS)
        self._scratch = np.empty((3, spelling.LONGEST_WORD), np.uint8)
        self._notes = Notes.of_size(0)
        self._learned = 0
        self._learn()

    def __len__(self) -> int:
        return self._learned

    def is_full(self) -> bool:
        most_bytes = max(len(self.words.data), 2 * len(self._notes.keys))
        return self._learned > MOST_WORDS or most_bytes > MOST_BYTES

    def copy(self) -> Self:
        twin = copy(self)
        twin.words = resized(self.words, 0, len(self.words.data))
        twin._scratch, twin._notes = np.empty_like(self._scratch), Notes.of_size(0)
        return twin

    def scan(self, prepared: Strings, origins: np.ndarray | None = None) -> Ragged:
        """Return the word ids of texts that `Chain.prepare` returned."""
        cleaned = self.chain.clean(prepared, origins)
        size = len(cleaned.data)
        if len(self._notes.keys) < size:
            self._notes = Notes.of_size(size * 3 // 2)
        found = Ragged(np.empty(size, np.int32), np.empty_like(cleaned.offsets))
        if new := scan(self.chain.alphabet.kinds, cleaned, self.words, self._notes, found):
            self.words = with_room(self.words, new, size)
            add_new_words(cleaned, self.words, self._notes, found)
            self._learn()
        return found

    def tokens(self, found: Ragged, config: Config, sources: np.ndarray | None = None) -> Ragged:
        """Apply the steps that need no second scan, so that tuning can vary them."""
        capacity = found.offsets.item(-1) * self.chain.longest_meaning
        tokens = Ragged(np.empty(capacity, np.int32), np.empty_like(found.offsets))
        span = config.negation_span * config.negation
        to_tokens(self.words, found, span, dropped_flags(config), tokens, sources)
        return tokens

    def read(self, texts: Strings) -> Tokenised:
        """Take raw texts through the whole chain."""
        prepared = self.chain.prepare(texts)
        tokens = self.tokens(self.scan(prepared), self.chain.config)
        return Tokenised(self.words, tokens, lambda: unpack(prepared))

    def read_with_places(self, texts: Strings) -> tuple[Tokenised, Places]:
        """Like `read`, and also say where each token stood in its text, and in which case."""
        trail: list[Edits] = []
        prepared = self.chain.prepare(texts, trail)
        origins = self.chain.room_for_origins(prepared)
        found = self.scan(prepared, origins)
        sources = np.empty(found.offsets[-1] * self.chain.longest_meaning, np.int64)
        tokens = self.tokens(found, self.chain.config, sources)
        spans = self._notes.spans[sources[: tokens.offsets[-1]]]
        first, last = origins[spans >> 32], origins[(spans & 0xFFFFFFFF) - 1]
        places = find_places(texts, trail, prepared, first, last, tokens.offsets)
        return Tokenised(self.words, tokens, lambda: unpack(prepared)), places

    def _learn(self) -> None:
        chain = self.chain
        while not spelling.learn(
            chain.alphabet.kinds, chain.stems, chain.respelling, self.words, self._scratch
        ):
            self.words = with_room(self.words, 2, 2 * spelling.LONGEST_WORD)
        first, self._learned = self._learned, self.words.counts.item(SIZE)
        if chain.sastrawi and first < self._learned:
            self._restem(first, chain.sastrawi)

    def _restem(self, first: int, stem: Callable[[str], str]) -> None:
        """Replace the stems of the words from `first` on with those of PySastrawi."""
        facts, spelled = (
            self.words.facts[first : self._learned],
            unpack(spellings(self.words), first),
        )
        standard = facts[:, STANDARD] == np.arange(first, self._learned)
        wanted = np.flatnonzero(standard & (facts[:, FLAGS] & PROTECTED == 0))
        stems = pack([stem(spelled[at]) for at in wanted])
        self.words = with_room(self.words, len(wanted), len(stems.data))
        self.words.facts[first + wanted, STEM] = intern_all(self.words, stems)
        self._learn()
