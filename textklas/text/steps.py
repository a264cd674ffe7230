"""Preprocessing as an end in itself: tokens as text, finished or after each step."""

from functools import cached_property, partial
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from textklas.compiled.strings import Strings, pack, unpack
from textklas.compiled.threads import in_parallel
from textklas.config import Config
from textklas.text.chain import Chain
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
_AFTER_THE_SCAN: dict[str, Any] = {"negation": False, "stopwords": False, "stemmer": "none"}


def idle_steps(config: Config) -> set[str]:
    """Return those of `STEP_NAMES` that the config switches off."""
    switches = _STEPS | {"sentences": {"sentences": False}}
    return {name for name, off in switches.items() if off and replace(config, **off) == config}


class Tokeniser:
    """Runs a chain over texts. It may be shared between threads."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self._pool = Pool(partial(Lexicon, chain))

    def transform(self, texts: Any) -> list[str]:
        """Return each text's tokens, parted by spaces."""
        return [row for (tokens,) in self.shards(texts) for row in unpack(tokens)]

    def steps(self, texts: Any) -> dict[str, list[str]]:
        """Return the texts after each of `STEP_NAMES`. Sentences are parted by line feeds."""
        shards = zip(STEP_NAMES, *self.shards(texts, steps=True), strict=True)
        return {name: [row for shard in own for row in unpack(shard)] for name, *own in shards}

    def shards(
        self, texts: Any, steps: bool = False, threads: int | None = None
    ) -> list[list[Strings]]:
        """Return a shard at a time the finished texts, or the texts after each step."""

        def work(rows: range) -> list[Strings]:
            prepared = self.chain.prepare(given.packed(rows))
            shown = self._before_scanning(prepared) if steps else []
            for pool, configs in self._scans if steps else [(self._pool, [self.chain.config])]:
                shown += pool.run(partial(_tokens_under, configs), prepared)
            return shown

        return in_parallel(work, (given := as_texts(texts)).shards(threads), threads)

    def _before_scanning(self, prepared: Strings) -> list[Strings]:
        # Python takes the marks between sentences and between words for white space.
        whole, cleaned = (
            [" ".join(row.split()) for row in unpack(rows)]
            for rows in (prepared, self.chain.clean(prepared))
        )
        return [pack(["\n".join(self.chain.sentences(row)) for row in whole]), pack(cleaned)]

    @cached_property
    def _scans(self) -> list[tuple[Pool[Lexicon], list[Config]]]:
        """The config of each step, with the later ones off. Steps that can share a scan do."""
        chain, configs = self.chain, [self.chain.config]
        for switched_off in [*_STEPS.values()][:0:-1]:
            configs.insert(0, replace(configs[0], **switched_off))
        groups = [[*own] for _, own in groupby(configs, lambda c: replace(c, **_AFTER_THE_SCAN))]
        chains = (Chain(own[-1], chain.lists, chain.alphabet, chain.version) for own in groups)
        return [(Pool(partial(Lexicon, c)), own) for c, own in zip(chains, groups, strict=True)]


def _tokens_under(configs: list[Config], lexicon: Lexicon, prepared: Strings) -> list[Strings]:
    found = lexicon.scan(prepared)
    return [spell_out(lexicon.words, lexicon.tokens(found, config), config) for config in configs]
