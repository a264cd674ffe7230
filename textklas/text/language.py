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
from textklas.text.lists import default_lists, listed_words, slang_table, stemming_lists
from textklas.text.repair import repair
from textklas.text.scanner import Rows, scan
from textklas.text.sentences import sentence_splitter
from textklas.text.stemming import sastrawi_stemmer, stem_tables
from textklas.text.tokens import dropped_flags, to_tokens
from textklas.text.words import (
    FLAGS,
    PROTECTED,
    SIZE,
    STEM,
    Words,
    intern_all,
    spellings,
    with_room,
)

MOST_WORDS = 380_000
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
        roots = (
            stemming_lists(self.lists),
            *(
                [root.lower() for root in roots]
                for roots in (config.add_roots, config.remove_roots)
            ),
        )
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
        self.words = Words(*(array.copy() for array in language.listed))
        self._scratch = np.empty((3, spelling.LONGEST_WORD), np.uint8)
        self._learned = 0
        self._learn()

    def __len__(self) -> int:
        return self._learned

    def is_full(self) -> bool:
        return self._learned > MOST_WORDS or len(self.words.data) > MOST_BYTES

    def copy(self) -> Self:
        twin = copy(self)
        twin.words = Words(*(array.copy() for array in self.words))
        twin._scratch = self._scratch.copy()
        return twin

    def reserve(self, size: int) -> None:
        """Make room for the words of `size` bytes of text."""
        # Only one-byte words can follow each other without a space, and there are few of those.
        self.words = with_room(self.words, size // 2 + 128, size)

    def scan(self, prepared: Strings) -> Rows:
        """Return the word ids of texts that `Language.prepare` returned."""
        size = len(prepared.data)
        self.reserve(size)
        found = Rows(np.empty(size, np.int32), np.empty_like(prepared.offsets))
        scan(
            self.language.alphabet.kinds, clean(self.language.cleaner, prepared), self.words, found
        )
        if self.words.counts.item(SIZE) > self._learned:
            self._learn()
        return found

    def tokens(self, found: Rows, config: Config) -> Rows:
        """Apply the steps that need no second scan, so that tuning can vary them."""
        capacity = found.offsets.item(-1) * self.language.longest_meaning
        tokens = Rows(np.empty(capacity, np.int32), np.empty_like(found.offsets))
        span = config.negation_span * config.negation
        to_tokens(self.words.facts, found, span, dropped_flags(config), tokens)
        return tokens

    def read(self, prepared: Strings) -> Rows:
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
        stems = pack([stem(word) for word in unpack(spellings(self.words), first)])
        self.words = with_room(self.words, len(stems.offsets), len(stems.data))
        ids = intern_all(self.words, stems)
        facts = self.words.facts[first : first + len(ids)]
        facts[:, STEM] = np.where(facts[:, FLAGS] & PROTECTED, facts[:, STEM], ids)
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
