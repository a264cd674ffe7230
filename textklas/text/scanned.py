"""Texts scanned once and kept as word ids, for training and for showing tokens."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from textklas.compiled.jit import kernel
from textklas.compiled.strings import Strings, copy_bytes, unpack
from textklas.config import Config
from textklas.text.chain import Chain
from textklas.text.lexicon import Lexicon, Tokenised
from textklas.text.scanner import Ragged
from textklas.text.texts import as_texts
from textklas.text.tokens import NEGATED, NEGATION_MARK, WORD_SHIFT
from textklas.text.words import STEM, Words, spellings

_MARK = np.frombuffer(NEGATION_MARK.encode(), np.uint8).copy()
_BLANK = ord(" ")


class ScannedTexts:
    """`found` holds the word ids of each text, as numbered by `lexicon`."""

    def __init__(self, chain: Chain, texts: Any) -> None:
        self._texts, self.chain, self.lexicon = as_texts(texts), chain, Lexicon(chain)
        self.found = join_rows([_trimmed(self.lexicon.scan(shard)) for shard in self._prepared()])

    def tokens(self, config: Config) -> Ragged:
        return _trimmed(self.lexicon.tokens(self.found, config))

    def tokenised(self, config: Config) -> Tokenised:
        def texts() -> list[str]:
            return [text for shard in self._prepared() for text in unpack(shard)]

        return Tokenised(self.lexicon.words, self.tokens(config), texts)

    def _prepared(self) -> Iterator[Strings]:
        return (self.chain.prepare(self._texts.packed(rows)) for rows in self._texts.shards())


def join_rows(parts: Sequence[Ragged]) -> Ragged:
    lengths = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
    return Ragged(np.concatenate([part.items for part in parts]), np.cumsum(lengths))


def terms_of(words: Words, tokens: np.ndarray, config: Config) -> np.ndarray:
    """Return the id of each token's stem, or of its word if stemming is off."""
    ids = tokens >> WORD_SHIFT
    return ids if config.stemmer == "none" else words.facts[ids, STEM]


def spell_out(words: Words, tokens: Ragged, config: Config) -> Strings:
    """Return each row's tokens as one string, parted by spaces."""
    items = tokens.items[: tokens.offsets[-1]]
    terms = terms_of(words, items, config)
    size = (words.offsets[terms + 1] - words.offsets[terms]).sum() + len(terms) * (len(_MARK) + 1)
    result = Strings(np.empty(size, np.uint8), np.zeros_like(tokens.offsets))
    _spell_out(spellings(words), terms, tokens, result)
    return result


def spell_each(words: Words, tokens: np.ndarray, config: Config) -> Strings:
    """Return each token as a string of its own."""
    return spell_out(words, Ragged(tokens.astype(np.int32), np.arange(len(tokens) + 1)), config)


def _trimmed(rows: Ragged) -> Ragged:
    return Ragged(rows.items[: rows.offsets[-1]].copy(), rows.offsets)


@kernel
def _spell_out(words: Strings, terms: np.ndarray, tokens: Ragged, result: Strings) -> None:
    size = 0
    for row in range(1, len(tokens.offsets)):
        for at in range(tokens.offsets[row - 1], tokens.offsets[row]):
            if at > tokens.offsets[row - 1]:
                result.data[size], size = _BLANK, size + 1
            if tokens.items[at] & NEGATED:
                size = copy_bytes(_MARK, 0, len(_MARK), result.data, size)
            start, end = words.offsets[terms[at]], words.offsets[terms[at] + 1]
            size = copy_bytes(words.data, start, end, result.data, size)
        result.offsets[row] = size
