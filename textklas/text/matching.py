"""Finding a user's words and phrases in texts: in any case, with clitics, and never inside a word.

The search is among the scanned words, from which nothing has been dropped yet, so it also finds
stopwords and ignored words. Slang in a text counts as its meaning too: `orang` finds "org".
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from textklas.compiled.index import EMPTY_KEY, Index, build_index, extend_key, find, find_all
from textklas.compiled.jit import inner, kernel
from textklas.compiled.strings import keys_of, pack
from textklas.errors import ConfigError
from textklas.text.chain import Chain
from textklas.text.lexicon import Lexicon
from textklas.text.scanner import Ragged
from textklas.text.stemming import stem_words
from textklas.text.words import REST, STANDARD, Words, spellings

WordGroups = Mapping[str, Iterable[str] | str]
_CLITICS = ("nya", "ny", "'nya", "ku", "mu", "lah", "kah", "pun", "nyalah", "nyakah", "nyapun")
_HYPHEN, _AT, _HASH, _A, _Z = b"-@#AZ"
# A term is a word of some phrase, numbered from 1. These stand in for one.
_UNSEEN, _NONE, _HYPHENATED = 0, -1, -2


class Matches(NamedTuple):
    """Match `i` is of phrase `phrases[i]`, which belongs to `groups[i]`, in text `texts[i]`.

    It covers the scanned words `found.items[first[i] : last[i] + 1]`. Matches are in text order.
    """

    texts: np.ndarray
    phrases: np.ndarray
    groups: np.ndarray
    first: np.ndarray
    last: np.ndarray


class _Trie(NamedTuple):
    """`terms` has the term of each of `forms`. From a node, a term leads to one of `steps`."""

    forms: Index
    terms: np.ndarray
    steps: Index
    sizes: np.ndarray  # How many phrases end at each node.


def as_lists(groups: WordGroups) -> dict[Any, list[str]]:
    """Return each group's words as a list. A group may be given as one word, or as None."""
    return {
        name: list(map(str, words))
        if isinstance(words, Iterable) and not isinstance(words, str)
        else [str(words)] * (words is not None)
        for name, words in groups.items()
    }


class Matcher:
    """Named groups of words and phrases, ready to be found. Threads may share it.

    Where phrases overlap, the first and longest wins: "kamar mandi" is no match for `kamar`
    if both are listed. A hyphen is as a space, so `gibran` finds "Prabowo-Gibran".
    """

    def __init__(self, chain: Chain, groups: WordGroups) -> None:
        listed = list(as_lists(groups).values())
        self.names, self.phrases = list(groups), [phrase for ws in listed for phrase in ws]
        self._groups = np.repeat(np.arange(len(listed)), list(map(len, listed)))
        split = _split(chain, self.phrases)
        forms = _forms(chain, {word for words in split for word in words})
        nodes: dict[int, int] = {}
        ends: dict[tuple[int, int], int] = {}
        for phrase, words in enumerate(split):
            node = -1
            for word in words:
                node = nodes.setdefault((node + 1) << 32 | forms[word], len(nodes))
            ends.setdefault((node, self._groups[phrase]), phrase)
        self._ending = np.array([ends[end] for end in sorted(ends)], np.int64)
        self._known = WeakKeyDictionary[Lexicon, np.ndarray]()
        self._trie = _Trie(
            build_index(keys_of(pack(list(forms)))),
            np.array(list(forms.values()), np.int64),
            build_index(np.array(list(nodes), np.int64)),
            np.bincount([node for node, _ in ends], minlength=len(nodes)),
        )

    def find(self, lexicon: Lexicon, found: Ragged) -> Matches:
        """Search what `lexicon.scan` returned. Each of a lexicon's words is looked up only once."""
        words, known = lexicon.words, self._known.get(lexicon)
        if known is None or len(known) < len(words.keys):
            known = self._known[lexicon] = np.zeros(len(words.keys), np.int32)
        hits = np.empty((found.offsets[-1], 3), np.int64)
        while (count := _find_terms(self._trie, words, found, known, hits)) > len(hits):
            hits = np.empty((count, 3), np.int64)
        nodes, first, last = hits[: _find_phrases(self._trie, found, hits[:count])].T
        sizes = self._trie.sizes[nodes]
        ahead = np.repeat(self._trie.sizes.cumsum()[nodes] - sizes.cumsum(), sizes)
        phrases = self._ending[ahead + np.arange(len(ahead))]
        first, last = np.repeat(first, sizes), np.repeat(last, sizes)
        texts = found.offsets.searchsorted(first, "right") - 1
        return Matches(texts, phrases, self._groups[phrases], first, last)


def _split(chain: Chain, phrases: list[str]) -> list[list[str]]:
    """Cut each phrase into words as a text would be cut."""
    lexicon = Lexicon(chain)
    plain = [re.sub(r"[@#-]", " ", phrase.lower()).strip() for phrase in phrases]
    found = lexicon.scan(chain.prepare(pack([f" {phrase}" for phrase in plain])))
    data, offsets = spellings(lexicon.words)
    rows = np.split(found.items[: found.offsets[-1]], found.offsets[1:-1])[: len(phrases)]
    for phrase, row in zip(phrases, rows, strict=True):
        if not row.any():
            raise ConfigError(f"{phrase!r} has no word that can be found in a text. Remove it.")
    return [[bytes(data[offsets[w] : offsets[w + 1]]).decode() for w in row if w] for row in rows]


def _forms(chain: Chain, words: set[str]) -> dict[str, int]:
    """Give each word a term, which it shares with its forms: but `masalah` is not `masa`."""
    forms: dict[str, int] = {}
    for word in sorted(words, key=lambda word: (len(word), word)):
        term = forms.setdefault(word, 1 + len(forms))
        longer = [word + clitic for clitic in _CLITICS]
        is_listed = find_all(chain.stems.words, keys_of(pack(longer))) >= 0
        for form, stem, listed in zip(
            longer, stem_words(chain.stems, longer), is_listed, strict=True
        ):
            if stem == word or not listed:
                forms.setdefault(form, term)
    return forms


@inner
def _term_at(trie: _Trie, data: np.ndarray, at: int, end: int) -> tuple[int, int]:
    """Return the term of the bytes from `at` to a hyphen or `end`, and where they stop."""
    key = EMPTY_KEY
    at += at + 1 < end and (data[at] == _AT or data[at] == _HASH)
    while at < end and data[at] != _HYPHEN:
        key, at = extend_key(key, data[at] | 0x20 * (_A <= data[at] <= _Z)), at + 1
    form = find(trie.forms.slots, key)
    return trie.terms[form] if form >= 0 else _NONE, at


@inner
def _term_of(trie: _Trie, words: Words, word: int) -> int:
    """Try a word as it was typed, then as it is respelled, then as what its slang means."""
    typed = word
    while True:
        end = words.offsets[word + 1]
        term, stop = _term_at(trie, words.data, words.offsets[word], end)
        if stop < end:
            return _HYPHENATED if word == typed else _NONE
        standard, rest = words.facts[word, STANDARD], words.facts[word, REST]
        if term >= 0 or standard == word or (standard >= 0) == (rest > 0):
            return term
        if standard >= 0:
            start, end = words.offsets[standard], words.offsets[standard + 1]
            return _term_at(trie, words.data, start, end)[0]
        word = rest


@kernel
def _find_terms(
    trie: _Trie, words: Words, found: Ragged, known: np.ndarray, hits: np.ndarray
) -> int:
    """Note each term, its word's position, and its position when hyphens part words too."""
    count = extra = 0
    for at in range(found.offsets[-1]):
        word = np.uint32(found.items[at])
        if known[word] == _NONE:
            continue
        if known[word] == _UNSEEN:
            known[word] = _term_of(trie, words, found.items[at])
        term, stop, end = known[word], words.offsets[word] - 1, words.offsets[word + 1]
        extra -= 1
        while stop < end:
            if known[word] == _HYPHENATED:
                term, stop = _term_at(trie, words.data, stop + 1, end)
            else:
                stop = end
            extra += 1
            if term >= 0 and count < len(hits):
                hits[count, 0], hits[count, 1], hits[count, 2] = term, at, at + extra
            count += term >= 0
    return count


@kernel
def _find_phrases(trie: _Trie, found: Ragged, hits: np.ndarray) -> int:
    """Overwrite the first `hits` with each match's node, first word and last word."""
    count = start = row = 0
    while start < len(hits):
        first, place = hits[start, 1], hits[start, 2]
        while found.offsets[row] <= first:
            row += 1
        node, best, last, at = -1, -1, start, start
        while at < len(hits) and hits[at, 2] - place == at - start:
            node = find(trie.steps.slots, (node + 1) << 32 | hits[at, 0])
            if node < 0 or hits[at, 1] >= found.offsets[row]:
                break
            if trie.sizes[node]:
                best, last = node, at
            at += 1
        if best >= 0:
            hits[count, 0], hits[count, 1], hits[count, 2] = best, first, hits[last, 1]
            count += 1
        start = last + 1
    return count
