"""The word lists that ship with the package, and the user's changes to them."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import numpy as np

from textklas.compiled.index import build_index
from textklas.compiled.strings import keys_of, pack
from textklas.config import Config
from textklas.text import stemming
from textklas.text.cleaning import SENTENCE_END
from textklas.text.words import (
    BOUNDARY,
    CONTRAST,
    ENDS_AT_HYPHEN,
    FACTS,
    FLAGS,
    IGNORED,
    NEGATOR,
    PROTECTED,
    REST,
    STANDARD,
    STOPWORD,
    Words,
)

DATA = Path(__file__).parent / "data"


def default_lists(config: Config) -> dict[str, str]:
    """Return every list as text, by name. A model saves these and never reads ours again."""
    # Spelling and concepts need roots even where nothing is stemmed, but not Sastrawi's.
    unneeded = config.stemmer == "none" and config.roots == "sastrawi"
    roots = stemming.default_lists("free" if unneeded else config.roots)
    return _own_lists() | {f"stemming.{name}": text for name, text in roots.items()}


@cache
def _own_lists() -> dict[str, str]:
    return {path.stem: _without_comments(path) for path in sorted(DATA.iterdir())}


def slang_table(lists: Mapping[str, str], config: Config) -> dict[str, str]:
    if not config.slang:
        return {}
    table = dict(line.split("\t") for line in lists["slang"].splitlines())
    if any(word.startswith(" ") for word in table):  # It could be read as itself for ever.
        raise ValueError("its slang table is wrong")
    for word in _cased([*config.remove_slang, *config.protected_words], config):
        table.pop(word, None)
    meanings = (" ".join(meaning.split()) for meaning in _cased(config.add_slang.values(), config))
    return table | dict(zip(_cased(config.add_slang, config), meanings, strict=True))


def listed_words(
    lists: Mapping[str, str], config: Config, slang: Mapping[str, str], version: int
) -> Words:
    """Return the word table that a lexicon starts from."""
    kept = _cased([*config.remove_stopwords, *config.protected_words], config)
    flagged = {
        BOUNDARY: {chr(SENTENCE_END)},
        NEGATOR: set(lists["negators"].split()),
        CONTRAST: set(lists["contrasts"].split()),
        STOPWORD: {*lists["stopwords"].split(), *_cased(config.add_stopwords, config)} - {*kept},
        IGNORED: set(_cased(config.ignored_words, config)),
        PROTECTED: set(_cased(config.protected_words, config)),
    }
    # What the user lists is met as typed, not first turned into something else.
    as_typed = flagged[IGNORED] | set(_cased(config.add_stopwords, config))
    meanings = {word: meaning for word, meaning in slang.items() if word not in as_typed}
    if version >= 2:  # A lone letter is more often a name, as in `g-shock`.
        informal = {word for word, meaning in meanings.items() if meaning in flagged[NEGATOR]}
        flagged[ENDS_AT_HYPHEN] = {word for word in flagged[NEGATOR] | informal if len(word) > 1}
    ids = {
        word: at
        for at, word in enumerate(dict.fromkeys(w for ws in flagged.values() for w in sorted(ws)))
    }
    readings, pending = [], list(meanings.items())
    for word, meaning in pending:
        head, _, tail = meaning.partition(" ")
        if tail:  # The rest of a phrase is a word of its own, which no text can contain.
            pending.append((f" {tail}", tail))
        word_id, head_id = (
            ids.setdefault(word, len(ids)),
            ids.setdefault(head, len(ids)) if head else -1,
        )
        readings.append((word_id, head_id, ids.setdefault(f" {tail}", len(ids)) if tail else 0))
    facts = np.zeros((len(ids), FACTS), np.int32)
    facts[:, STANDARD] = np.arange(len(ids))
    word_ids, heads, tails = np.array(readings, int).reshape(-1, 3).T
    facts[word_ids, STANDARD], facts[word_ids, REST] = heads, tails
    for flag, words in flagged.items():
        facts[[ids[word] for word in words], FLAGS] |= flag
    packed = pack(list(ids))
    counts = np.array([len(ids), 0, len(ids), 0])
    return Words(*build_index(keys_of(packed)), *packed, facts, counts)


def _cased(words: Iterable[str], config: Config) -> list[str]:
    return [word.strip().lower() if config.lowercase else word.strip() for word in words]


def _without_comments(path: Path) -> str:
    lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
    return "".join(line for line in lines if line.strip() and not line.startswith("#"))
