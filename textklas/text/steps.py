"""Preprocessing as an end in itself: tokens as text, finished or after each step."""

from functools import cached_property, partial
from typing import Any

from msgspec.structs import replace

from textklas.compiled.strings import Strings, unpack
from textklas.config import Config
from textklas.text.chain import Chain
from textklas.text.cleaning import SENTENCE_END, WORD_BREAK
from textklas.text.lexicon import Lexicon
from textklas.text.pool import Pool
from textklas.text.scanned import spell_out
from textklas.text.texts import as_texts

# Each step after cleaning, with the settings that switch it off.
_STEPS: dict[str, dict[str, Any]] = {
    "words": {},
    "normalised": {"slang": False, "shorten_stretched": False, "merge_reduplication": False},
    "negation": {"negation": False},
    "stopwords": {"stopwords": False, "ignored_words": ()},
    "tokens": {"stemmer": "none"},
}
STEP_NAMES = ("sentences", "cleaned", *_STEPS)


def idle_steps(config: Config) -> set[str]:
    """Return those of `STEP_NAMES` that the config switches off."""
    switches = _STEPS | {"sentences": {"sentences": False}}
    return {name for name, off in switches.items() if off and replace(config, **off) == config}


class Tokeniser:
    """Runs a chain over texts. It may be shared between threads."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self._pool = Pool(partial(Lexicon, chain))

    def shards(self, texts: Any, threads: int | None = None) -> list[Strings]:
        """Return each text's tokens, parted by spaces, a shard at a time."""
        return self._pool.map(self._spell_out, as_texts(texts), threads)

    def transform(self, texts: Any) -> list[str]:
        def work(lexicon: Lexicon, shard: Strings) -> list[str]:
            return unpack(self._spell_out(lexicon, shard))

        return [row for rows in self._pool.map(work, as_texts(texts)) for row in rows]

    def steps(self, texts: Any) -> dict[str, list[str]]:
        """Return the texts after each of `STEP_NAMES`. Sentences are parted by line feeds."""
        texts = as_texts(texts)
        prepared = self.chain.prepare(texts.packed(range(len(texts))))
        breaks = str.maketrans({SENTENCE_END: " ", WORD_BREAK: " "})
        whole, cleaned = (
            [" ".join(row.translate(breaks).split()) for row in unpack(rows)]
            for rows in (prepared, self.chain.clean(prepared))
        )
        return {
            "sentences": ["\n".join(self.chain.sentences(row)) for row in whole],
            "cleaned": cleaned,
            **{name: tokeniser.transform(texts) for name, tokeniser in self._partial.items()},
        }

    @cached_property
    def _partial(self) -> "dict[str, Tokeniser]":
        """The same chain cut short after each step."""
        chain, chains, config = self.chain, {}, self.chain.config
        for name, switched_off in reversed(_STEPS.items()):
            chains[name] = Tokeniser(Chain(config, chain.lists, chain.alphabet, chain.version))
            config = replace(config, **switched_off)
        return dict(reversed(chains.items()))

    def _spell_out(self, lexicon: Lexicon, shard: Strings) -> Strings:
        words, tokens, *_ = lexicon.read(shard)
        return spell_out(words, tokens, self.chain.config)
