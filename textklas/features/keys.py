"""Which features a text has, each as a 64-bit key whose two lowest bits give its kind."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from textklas.compiled.index import EMPTY_KEY, build_index, extend_key, find, join_keys
from textklas.compiled.jit import inline, inner
from textklas.compiled.memory import fetch, fetch_all
from textklas.compiled.strings import code_at, keys_of, pack
from textklas.config import Config
from textklas.text.scanner import Ragged
from textklas.text.tokens import FIRST, NEGATED, NEGATION_MARK, REPEATED, WORD_SHIFT
from textklas.text.words import FACTS, SIZE, STEM, Words

WORD, PHRASE, CONCEPT, PIECE = range(4)
KIND_BITS = 3

_PIECE_CHARACTERS = 40  # Character n-grams come from a word's beginning only.
_MOST_CONCEPTS = 63
_MOST_KEYS = 2 + _MOST_CONCEPTS + 8 * (_PIECE_CHARACTERS + 2)
ROOM_A_WORD = _MOST_KEYS + _PIECE_CHARACTERS + 10  # Its characters are laid out behind its keys.
_BLANK = ord(" ")
_NEGATION = 0x2545F4914F6CDD1D


class NgramRules(NamedTuple):
    """The feature settings as the kernels read them. `groups` is a bit set for each key.

    A token with a `skipped` bit adds no features of its own, but is still part of n-grams.
    """

    slots: np.ndarray
    groups: np.ndarray
    stemmed: int
    skipped: int
    word_ngrams: int
    shortest_piece: int
    longest_piece: int


def concept_groups(lists: Mapping[str, str]) -> dict[str, str]:
    return tomllib.loads(lists["concepts"])


def ngram_rules(config: Config, lists: Mapping[str, str]) -> NgramRules:
    return NgramRules(
        *_concept_table(lists["concepts"] if config.concepts else ""),
        int(config.stemmer != "none"),
        skipped_marks(config),
        config.word_ngrams,
        *(config.char_ngrams or (1, 0)),
    )


def skipped_marks(config: Config) -> int:
    return 0 if config.count_repeats else REPEATED


@lru_cache(maxsize=4)
def _concept_table(concepts: str) -> tuple[np.ndarray, np.ndarray]:
    groups: dict[str, int] = {}
    for bit, members in enumerate(tomllib.loads(concepts).values()):
        for word in members.split():
            groups[word] = groups.get(word, 0) | 1 << bit
    # More than `_MOST_CONCEPTS` groups overflow here, before a kernel could.
    bits = np.array([*groups.values(), 0], np.int64)
    return build_index(keys_of(pack(list(groups)))).slots, bits


@inline
def _tagged(key: int, kind: int) -> int:
    return key << 2 | kind


@inline
def _term_key(rules: NgramRules, words: Words, token: int) -> int:
    word = np.uint32(token >> WORD_SHIFT)
    term = np.uint32(words.facts[word, STEM]) if rules.stemmed else word
    return words.keys[term] ^ _NEGATION * (token & NEGATED != 0)


@inner
def list_word_keys(rules: NgramRules, words: Words, tokens: np.ndarray, keys: Ragged) -> int:
    """Fill a row of `keys` for each token while there is room, and return how many were listed."""
    listed = 0
    while listed < len(tokens) and keys.offsets[listed] + ROOM_A_WORD <= len(keys.items):
        used, last = keys.offsets[listed], len(tokens) - 1
        _fetch_words(words, tokens[min(listed + 4, last)], tokens[min(listed + 8, last)])
        keys.offsets[listed + 1] = used + _word_keys(
            rules, words, tokens[listed], keys.items[used:]
        )
        listed += 1
    return listed


@inline
def _fetch_words(words: Words, soon: int, later: int) -> None:
    """Fetch what is known of a `later` token's word, and what that points to for one due `soon`."""
    fetch(words.facts, (later >> WORD_SHIFT) * FACTS + STEM)
    fetch(words.keys, later >> WORD_SHIFT)
    fetch(words.offsets, later >> WORD_SHIFT)
    fetch(words.keys, words.facts[soon >> WORD_SHIFT, STEM])
    fetch(words.data, words.offsets[soon >> WORD_SHIFT])


@inline
def _word_keys(rules: NgramRules, words: Words, token: int, out: np.ndarray) -> int:
    """Write the keys that one token has wherever it stands, and return how many.

    They are its term, its concept groups, and the character n-grams of its unstemmed spelling
    between two spaces.
    """
    word, count = token >> WORD_SHIFT, 0
    negation = _NEGATION if token & NEGATED else 0
    if rules.word_ngrams:
        out[0], count = _tagged(_term_key(rules, words, token), WORD), 1
    own = rules.groups[find(rules.slots, words.keys[word])]
    stems = rules.groups[find(rules.slots, words.keys[words.facts[word, STEM]])]
    groups = own if own else stems
    group = 0
    while groups >> group:
        if groups >> group & 1:
            out[count], count = concept_key(group, negation != 0), count + 1
        group += 1
    if not rules.longest_piece:
        return count
    characters, at, size = out[_MOST_KEYS:], words.offsets[word], 1
    while at < words.offsets[word + 1] and size <= _PIECE_CHARACTERS:
        characters[size], at = code_at(words.data, at)
        size += 1
    characters[0] = characters[size] = _BLANK
    for first in range(size + 1):
        key = EMPTY_KEY ^ negation
        for length in range(1, rules.longest_piece + 1):
            key = extend_key(key, characters[np.uint64(first + length - 1)])
            out[np.uint64(count)] = _tagged(key, PIECE)
            count += (length >= rules.shortest_piece) & (first + length <= size + 1)
    return count


def pieces_of(word: str, rules: NgramRules) -> list[str]:
    """Return a word's character n-grams as text, in the order of their keys."""
    padded, lengths = (
        f" {word[:_PIECE_CHARACTERS]} ",
        range(rules.shortest_piece, rules.longest_piece + 1),
    )
    return [
        padded[at : at + n] for at in range(len(padded)) for n in lengths if at + n <= len(padded)
    ]


@inline
def concept_key(group: int, negated: bool) -> int:
    return _tagged(2 * group + negated, CONCEPT)


def concept_name(key: int, groups: Sequence[str]) -> str:
    group, negated = divmod(int(key) >> 2, 2)
    return f"{NEGATION_MARK * negated}[{groups[group]}]"


@inner
def phrase_keys(rules: NgramRules, words: Words, tokens: np.ndarray, out: np.ndarray) -> int:
    """Write the keys of the word n-grams that end at each token, from bigrams up.

    Every token gets `word_ngrams - 1` keys; those that would reach past a FIRST token are 0.
    """
    width = max(rules.word_ngrams - 1, 0)
    fetch_all(words.keys[: min(words.counts[SIZE], len(tokens))], len(tokens))  # The common ones.
    for shorter in range(width):
        previous = 0
        for at in range(len(tokens)):
            term = _term_key(rules, words, tokens[at])
            whole = (previous != 0) & (tokens[at] & FIRST == 0)
            out[np.uint64(at * width + shorter)] = (
                _tagged(join_keys(previous, term), PHRASE) * whole
            )
            previous = out[at * width + shorter - 1] if shorter else term
    return len(tokens) * width
