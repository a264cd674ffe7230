"""The preprocessing chain for one config and one set of word lists."""

from collections.abc import Mapping
from copy import copy
from typing import Self

import numpy as np

from textklas.compiled.strings import Strings
from textklas.config import Config
from textklas.parts import Parts, nested, under
from textklas.text import spelling
from textklas.text.alphabet import Alphabet, build_alphabet, check_alphabet
from textklas.text.cleaning import build_cleaner, clean
from textklas.text.disguises import GROWTH, unmask
from textklas.text.edits import Edits, replaced
from textklas.text.lists import default_lists, listed_words, slang_table
from textklas.text.patterns import compile_pattern
from textklas.text.repair import repair
from textklas.text.sentences import sentence_splitter
from textklas.text.stemming import sastrawi_stemmer, stem_tables

# A model keeps the version that it was trained with, and so its answers. A fix that the lists or
# the alphabet cannot carry raises this number, and applies only from that version on:
#   2  A hyphen after a negator is as a space (`gak-enak`).
VERSION = 2


class Chain:
    """Everything that preprocessing reads and never changes, so threads may share it."""

    def __init__(
        self,
        config: Config,
        lists: Mapping[str, str] | None = None,
        alphabet: Alphabet | None = None,
        version: int = VERSION,
    ) -> None:
        self.config, self.version = config, version
        self.lists = lists or default_lists(config)
        self.alphabet = alphabet or build_alphabet(
            config.normalise_unicode, config.lowercase, config.unmask
        )
        self.cleaner = build_cleaner(self.alphabet, config)
        self.patterns = list(map(compile_pattern, config.patterns))
        added, removed = ([w.lower() for w in ws] for ws in (config.add_roots, config.remove_roots))
        roots = under("stemming.", self.lists), added, removed
        self.stems = stem_tables(*roots)
        self.sastrawi = sastrawi_stemmer(*roots) if config.stemmer == "sastrawi" else None
        slang = slang_table(self.lists, config)
        self.longest_meaning = 1 + max(
            (meaning.count(" ") for meaning in slang.values()), default=0
        )
        self.listed = listed_words(self.lists, config, slang, version)
        self.respelling = (
            spelling.STRETCHED * config.shorten_stretched
            + spelling.REDUPLICATION * config.merge_reduplication
        )

    @classmethod
    def from_parts(cls, config: Config, parts: Parts, version: int) -> Self:
        """Return the chain that `parts` saved. It reads none of today's lists."""
        lists = under("lists/", parts)
        if not (lists and all(isinstance(text, str) for text in lists.values())):
            raise ValueError("its word lists are wrong")
        return cls(config, lists, check_alphabet(Alphabet(**under("alphabet/", parts))), version)

    def parts(self) -> Parts:
        return nested({"lists": self.lists, "alphabet": self.alphabet._asdict()})

    def under_config(self, config: Config) -> Self:
        """Return this chain with other settings for the steps that come after the scan."""
        twin = copy(self)
        twin.config = config
        return twin

    def sentences(self, text: str) -> list[str]:
        spans = sentence_splitter(self.lists["abbreviations"]).spans(text)
        return [text[start:end] for start, end in spans]

    def prepare(self, texts: Strings, trail: list[Edits] | None = None) -> Strings:
        """Repair the texts, apply the user's patterns, and mark the ends of sentences.

        `trail` gets the edits made, in order.
        """
        if self.config.repair:
            texts = repair(texts, trail)
        for pattern in self.patterns:
            texts = replaced(texts, pattern, trail)
        if self.config.sentences:
            texts = replaced(texts, sentence_splitter(self.lists["abbreviations"]).marks, trail)
        return texts

    def room_for_origins(self, prepared: Strings) -> np.ndarray:
        size = len(prepared.data) + len(prepared.offsets)
        return np.empty(size * (GROWTH if self.config.unmask else 1), np.int64)

    def clean(self, prepared: Strings, origins: np.ndarray | None = None) -> Strings:
        """Return the texts as the scanner reads them. `origins` gets where each byte came from."""
        if not self.config.unmask:
            return clean(self.cleaner, prepared, origins)
        origins = self.room_for_origins(prepared) if origins is None else origins
        cleaned = clean(self.cleaner, prepared, origins)
        return unmask(self.alphabet.kinds, self.stems, self.listed, prepared, cleaned, origins)
