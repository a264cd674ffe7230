"""The preprocessing chain for one config and one set of word lists."""

from collections.abc import Callable, Mapping
from copy import copy
from typing import Any, Self

import numpy as np

from textklas.compiled.strings import Strings, pack, unpack
from textklas.config import Config
from textklas.errors import ConfigError
from textklas.text import spelling
from textklas.text.alphabet import Alphabet, build_alphabet
from textklas.text.cleaning import SENTENCE_END, build_cleaner, clean
from textklas.text.lists import default_lists, listed_words, slang_table, under
from textklas.text.repair import repair
from textklas.text.scanner import Ragged, add_new_words, scan
from textklas.text.sentences import sentence_splitter
from textklas.text.stemming import sastrawi_stemmer, stem_tables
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


class Language:
    """Everything that preprocessing reads and never changes, so threads may share it."""

    def __init__(
        self,
        config: Config,
        lists: Mapping[str, str] | None = None,
        alphabet: Alphabet | None = None,
    ) -> None:
        self.config = config
        self.lists = lists or default_lists()
        self.alphabet = alphabet or build_alphabet(config.normalise_unicode, config.lowercase)
        self.cleaner = build_cleaner(self.alphabet, config)
        self.patterns = [_compile(pattern) for pattern in config.patterns]
        added, removed = ([w.lower() for w in ws] for ws in (config.add_roots, config.remove_roots))
        roots = under("stemming.", self.lists), added, removed
        self.stems = stem_tables(*roots)
        self.sastrawi = sastrawi_stemmer(*roots) if config.stemmer == "sastrawi" else None
        slang = slang_table(self.lists, config)
        self.longest_meaning = 1 + max(
            (meaning.count(" ") for meaning in slang.values()), default=0
        )
        self.listed = listed_words(self.lists, config, slang)
        self.respelling = (
            spelling.STRETCHED * config.shorten_stretched
            + spelling.REDUPLICATION * config.merge_reduplication
        )

    def sentences(self, text: str) -> list[str]:
        return sentence_splitter(self.lists["abbreviations"])(text)

    def prepare(self, texts: Strings) -> Strings:
        """Repair the texts, apply the user's patterns, and mark the ends of sentences."""
        if self.config.repair:
            texts = repair(texts)
        if not (self.patterns or self.config.sentences):
            return texts
        rows = unpack(texts)
        for substitute in self.patterns:
            rows = list(map(substitute, rows))
        if self.config.sentences:
            rows = [chr(SENTENCE_END).join(self.sentences(row)) for row in rows]
        return pack(rows)


class Lexicon:
    """The words one thread has met, with what the language work found for each."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.words = resized(language.listed, _FIRST_WORDS, 16 * _FIRST_WORDS)
        self._scratch = np.empty((3, spelling.LONGEST_WORD), np.uint8)
        self._notes = np.empty((2, 0), np.int64)
        self._learned = 0
        self._learn()

    def __len__(self) -> int:
        return self._learned

    def is_full(self) -> bool:
        return (
            self._learned > MOST_WORDS or max(len(self.words.data), self._notes.size) > MOST_BYTES
        )

    def copy(self) -> Self:
        twin = copy(self)
        twin.words = Words(*(array.copy() for array in self.words))
        twin._scratch, twin._notes = np.empty_like(self._scratch), np.empty_like(self._notes)
        return twin

    def scan(self, prepared: Strings) -> Ragged:
        """Return the word ids of texts that `Language.prepare` returned."""
        cleaned = clean(self.language.cleaner, prepared)
        size = len(cleaned.data)
        if self._notes.shape[1] < size:
            self._notes = np.empty((2, 2 * size), np.int64)
        found = Ragged(np.empty(size, np.int32), np.empty_like(cleaned.offsets))
        if new := scan(self.language.alphabet.kinds, cleaned, self.words, self._notes, found):
            self.words = with_room(self.words, new, size)
            add_new_words(cleaned, self.words, self._notes, found)
            self._learn()
        return found

    def tokens(self, found: Ragged, config: Config) -> Ragged:
        """Apply the steps that need no second scan, so that tuning can vary them."""
        capacity = found.offsets.item(-1) * self.language.longest_meaning
        tokens = Ragged(np.empty(capacity, np.int32), np.empty_like(found.offsets))
        span = config.negation_span * config.negation
        to_tokens(self.words, found, span, dropped_flags(config), tokens)
        return tokens

    def read(self, prepared: Strings) -> Ragged:
        return self.tokens(self.scan(prepared), self.language.config)

    def _learn(self) -> None:
        language = self.language
        while not spelling.learn(
            language.alphabet.kinds, language.stems, language.respelling, self.words, self._scratch
        ):
            self.words = with_room(self.words, 2, 2 * spelling.LONGEST_WORD)
        first, self._learned = self._learned, self.words.counts.item(SIZE)
        if language.sastrawi and first < self._learned:
            self._restem(first, language.sastrawi)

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


def _compile(pattern: str | tuple[str, str]) -> Callable[[str], str]:
    import regex

    expression, replacement = (pattern, " ") if isinstance(pattern, str) else pattern

    def explain(error: Any) -> ConfigError:
        return ConfigError(f"Bad regular expression in patterns, {pattern!r}: {error}.")

    try:
        compiled = regex.compile(expression)
    except regex.error as error:
        raise explain(error) from None

    def substitute(text: str) -> str:
        try:
            return compiled.sub(replacement, text)
        except (regex.error, IndexError) as error:  # A replacement is checked at its first use.
            raise explain(error) from None

    return substitute
