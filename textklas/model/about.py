"""The label towards a thing: a model's sum over words, weighed by how each stands to it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from textklas.compiled.jit import inner, kernel
from textklas.compiled.strings import Strings, copy_bytes, pack
from textklas.data.cells import refuse_columns
from textklas.errors import ConfigError
from textklas.features.folding import TokenScorer, inverse_root
from textklas.model import clauses
from textklas.model.clauses import LINKS, REACH, word_weights
from textklas.model.contents import Contents
from textklas.model.scoring import Scorer, Worker
from textklas.text.cleaning import SENTENCE_END, build_cleaner
from textklas.text.lexicon import Lexicon
from textklas.text.matching import Matcher, Matches, WordGroups
from textklas.text.scanner import Ragged
from textklas.text.texts import as_texts
from textklas.text.tokens import NEGATED
from textklas.text.words import Words
from textklas.wordlists import read_word_groups

Things = WordGroups | str | Path

# What a model makes of these shows which of its classes are praise and blame, if any are.
_PRAISE, _BLAME = "bagus mantap puas", "jelek buruk kecewa"
_GAIN = 1.3  # A clause has fewer words to add up than the texts that set the model's bias.
_TELLING = 0.3  # Evidence is the words that gave at least this much of what the best one gave.
_AT, _UNDERSCORE, _BLANK = b"@_ "
_HAS_LEFT = clauses.THAN, clauses.NAME  # The outer roles of "pindah dari A", before "ke B".


class Verdicts(NamedTuple):
    """Text `rows[i]` names the thing `things[i]`, and gives it the class `codes[i]`."""

    rows: np.ndarray
    things: np.ndarray
    codes: np.ndarray
    confidence: np.ndarray
    evidence: Strings


class _Scale(NamedTuple):
    """How sums become logits. `opposites` puts each class in its opposite's place."""

    normalised: np.ndarray
    scales: np.ndarray
    opposites: np.ndarray


class Judge:
    """Gives a model's label towards each of some things. Threads may share it."""

    def __init__(self, contents: Contents, scorer: Scorer, things: Things) -> None:
        self._task, config = contents.classifier.task, contents.chain.config
        refuse_columns(config.columns, "The label towards a thing")
        if not self._task.exclusive:
            raise ConfigError(
                f"The label towards a thing needs a model with one label a text, but this one has "
                f"{self._task.name}. Use sentimen, or train such a model."
            )
        if not scorer.folded:
            raise ConfigError(
                "The label towards a thing needs a model whose score is a sum over words, and this "
                f"{config.classifier} model's is not. Use sentimen, or train with the defaults."
            )
        if isinstance(things, str | Path):
            things = read_word_groups(things)
        if not (isinstance(things, Mapping) and things):
            raise ConfigError('Give the things to look for, as in {"Kopi Senja": ["kopi senja"]}.')
        # A handle or a hashtag may name a thing, and a line break ends a sentence.
        self._chain = chain = contents.chain.under_config(config)
        hashtags = "text" if config.hashtags == "remove" else config.hashtags
        keeping = replace(config, remove_handles=False, hashtags=hashtags)
        chain.cleaner = build_cleaner(chain.alphabet, keeping)
        chain.cleaner.plain[ord("\n")] = SENTENCE_END
        self._matcher = Matcher(chain, {name: things[name] or [str(name)] for name in things})
        self._links = Matcher(chain, {str(role): LINKS[role].split("|") for role in LINKS})
        self.names = list(things)

        self._pool, (scales, offsets) = scorer.pool, contents.calibration

        def probe(worker: Worker, probes: Strings) -> tuple[TokenScorer, np.ndarray]:
            assert worker.sums
            words, tokens, *_ = worker.lexicon.read(probes)
            return worker.sums, worker.sums.sums(words, tokens) / len(_PRAISE.split())

        sums, self._poles = self._pool.run(probe, pack([_PRAISE, _BLAME]))
        chances = self._task.probabilities(scorer.scores([_PRAISE, _BLAME]) * scales + offsets)
        (good, bad), opposites = chances.argmax(1), np.arange(len(scales))
        # `_leaning` turns a word's sums into about 1 for praise and -1 for blame.
        poles = self._poles.reshape(2, len(sums.normalised), -1)
        leaning = np.zeros_like(poles[0])
        if good != bad and chances.max(1).min() > 0.5:
            opposites[[good, bad]] = bad, good
            lengths = np.where(sums.normalised, poles[..., len(scales)].mean(0), 1)
            leaning[:, good] = np.where(lengths > 0, lengths, np.inf) ** -0.5
            leaning[:, bad] = -leaning[:, good]
            leaning *= 2 / ((poles[0] - poles[1]) * leaning).sum()
        else:
            self._poles[:] = 0
        self._leaning, self._bias = leaning.ravel(), sums.bias * scales + offsets
        self._scale = _Scale(sums.normalised, scales, opposites)

    def verdicts(self, texts: Iterable[str], threads: int | None = None) -> Verdicts:
        """Return a verdict for each thing that each text names, by row and then by thing."""
        given = as_texts(texts)
        parts = self._pool.map(self._judge, given, threads)
        rows = [
            part.rows + shard.start
            for part, shard in zip(parts, given.shards(threads), strict=True)
        ]
        _, things, codes, confidence, evidence = zip(*parts, strict=True)
        ends = np.cumsum(np.concatenate([[0], *(np.diff(each.offsets) for each in evidence)]))
        joined = Strings(np.concatenate([each.data for each in evidence]), ends)
        return Verdicts._make([*map(np.concatenate, (rows, things, codes, confidence)), joined])

    def _judge(self, worker: Worker, shard: Strings) -> Verdicts:
        lexicon, sums = worker
        assert sums
        usual, lexicon.chain = lexicon.chain, self._chain
        found = lexicon.scan(usual.prepare(shard))
        lexicon.chain = usual
        words, matches = lexicon.words, self._matcher.find(lexicon, found)
        names, count = np.empty_like(matches.first), len(np.unique(matches.texts))
        kept = Ragged(np.empty(found.offsets[-1], np.int32), np.zeros(count + 1, np.int64))
        _without_names(words, found, matches, _AT * usual.config.remove_handles, kept, names)
        kept = Ragged(kept.items[: kept.offsets[-1]], kept.offsets)
        roles = _roles(kept, names, self._links.find(lexicon, kept))
        rows, negated = _word_sums(lexicon, sums, kept)
        _read_links(roles, self._poles, rows)

        # A verdict is a text and a thing, with all the mentions of that thing.
        pairs = matches.texts * len(self.names) + matches.groups
        order = np.argsort(pairs, kind="stable")
        pairs, firsts = np.unique(pairs[order], return_index=True)
        mentions = Ragged(names[order], np.append(firsts, len(order)))
        weights = word_weights(roles, np.einsum("ij,j", rows, self._leaning) ** 2, mentions.items)
        logits = np.tile(self._bias, (len(pairs), 1))
        _add_up(self._scale, rows, mentions, weights, np.empty(rows.shape[1]), logits)
        evidence = Strings(np.empty(len(shard.data), np.uint8), np.zeros(len(pairs) + 1, np.int64))
        quoted = words, kept.items, negated, mentions, weights
        if (size := _quote(*quoted, evidence)) > len(evidence.data):
            _quote(*quoted, evidence := evidence._replace(data=np.empty(size, np.uint8)))
        return Verdicts(
            *np.divmod(pairs, len(self.names)),
            logits.argmax(1),
            self._task.probabilities(logits).max(1),
            evidence._replace(data=evidence.data[:size]),
        )


def _roles(kept: Ragged, names: np.ndarray, links: Matches) -> Ragged:
    roles = np.where(kept.items == 0, clauses.STOP, clauses.WORD)
    roles[links.last] = roles[(links.first + links.last) // 2] = clauses.FILLER
    roles[links.first] = np.array(list(LINKS))[links.groups]
    roles[names] = clauses.NAME
    return Ragged(roles, kept.offsets)


def _word_sums(lexicon: Lexicon, sums: TokenScorer, found: Ragged) -> tuple[np.ndarray, np.ndarray]:
    """Return each scanned word's row of sums, and whether the word is negated."""
    sources = np.empty(found.offsets[-1] * lexicon.chain.longest_meaning, np.int64)
    tokens = lexicon.tokens(found, lexicon.chain.config, sources)
    items, negated = tokens.items[: tokens.offsets[-1]], np.zeros(found.offsets[-1], bool)
    negated[sources[: len(items)][::-1]] = items[::-1] & NEGATED  # Its first token tells.
    offsets = np.append(0, np.bincount(sources[: len(items)], minlength=len(negated)).cumsum())
    return sums.sums(lexicon.words, Ragged(items, offsets)), negated


@kernel
def _without_names(
    words: Words, found: Ragged, matches: Matches, hidden: int, kept: Ragged, names: np.ndarray
) -> None:
    """Copy the texts that have a match. Each match becomes one word 0, whose place `names` gets.

    A word that starts with the sign `hidden` is left out, with what underscores join to it.
    """
    size = match = 0
    for row in range(1, len(kept.offsets)):
        at, end = found.offsets[matches.texts[match]], found.offsets[matches.texts[match] + 1]
        in_handle = is_joined = False
        while at < end:
            sign = words.data[words.offsets[found.items[at]]]
            in_handle = sign == hidden or (in_handle and (is_joined or sign == _UNDERSCORE))
            is_joined, first = sign == _UNDERSCORE, match
            while match < len(names) and matches.first[match] <= at:
                names[match], at, match = size, max(at, matches.last[match]), match + 1
            kept.items[size] = 0 if match > first else found.items[at]
            size, at = size + (match > first or not in_handle), at + 1
        kept.offsets[row] = size


@kernel
def _read_links(roles: Ragged, poles: np.ndarray, rows: np.ndarray) -> None:
    """A linking word says nothing, except that to be preferred is praise and to lose is blame."""
    for text in range(len(roles.offsets) - 1):
        muted = 0
        for at in range(roles.offsets[text], roles.offsets[text + 1]):
            role = roles.items[at]
            follows = role == clauses.TO and at > roles.offsets[text] + 2
            if follows and (roles.items[at - 3], roles.items[at - 1]) == _HAS_LEFT:
                role = roles.items[at] = clauses.PREFER
            muted = muted - 1 if role == clauses.WORD else 0  # "kalah enak" is no praise.
            if role > clauses.NAME or muted > 0:
                praises, blames = role in (clauses.WINS, clauses.PREFER), role == clauses.LOSES
                for column in range(rows.shape[1]):
                    rows[at, column] = poles[0, column] * praises + poles[1, column] * blames
            muted = 3 if role == clauses.LOSES else muted


@kernel
def _add_up(
    scale: _Scale,
    rows: np.ndarray,
    mentions: Ragged,
    weights: np.ndarray,
    total: np.ndarray,
    logits: np.ndarray,
) -> None:
    """Add to each verdict's `logits`, and turn each weight into what its word gave to the label."""
    classes, width = logits.shape[1], len(total) // len(scale.normalised)
    for verdict in range(len(logits)):
        own, best = range(mentions.offsets[verdict], mentions.offsets[verdict + 1]), 0
        total[:] = 0
        for mention in own:
            for at, weight in enumerate(weights[mention]):
                for first in range(0, len(total) if weight else 0, width):
                    sums = rows[mentions.items[mention] + at - REACH][first:]
                    for label in range(classes):
                        total[first + label] += _said(scale, sums, label, weight)
                    total[first + classes] += weight * weight * sums[classes]
        for each, first in enumerate(range(0, len(total), width)):
            factor = _GAIN * inverse_root(total[first + classes]) if scale.normalised[each] else 1.0
            for label in range(classes):
                logits[verdict, label] += total[first + label] * factor * scale.scales[label]
            total[first] = factor
        for label in range(classes):
            best = label if logits[verdict, label] > logits[verdict, best] else best
        for mention in own:
            for at, weight in enumerate(weights[mention]):
                given = 0.0
                for first in range(0, len(total) if weight else 0, width):
                    sums = rows[mentions.items[mention] + at - REACH][first:]
                    given += _said(scale, sums, best, weight) * total[first]
                weights[mention, at] = given


@inner
def _said(scale: _Scale, sums: np.ndarray, label: int, weight: float) -> float:
    return sums[label] * weight if weight > 0 else sums[scale.opposites[label]] * -weight


@kernel
def _quote(
    words: Words,
    kept: np.ndarray,
    negated: np.ndarray,
    mentions: Ragged,
    given: np.ndarray,
    evidence: Strings,
) -> int:
    """Write the words that gave most, each with its negator. Returns the bytes that it takes."""
    size = 0
    for verdict in range(len(mentions.offsets) - 1):
        first, last = mentions.offsets[verdict], mentions.offsets[verdict + 1]
        least, done = 1e-9, -1
        for mention in range(first, last):
            for amount in given[mention]:
                least = max(least, _TELLING * amount)
        for mention in range(first, last):
            for at in range(given.shape[1]):
                place = start = mentions.items[mention] + at - REACH
                if given[mention, at] < least or place <= done:
                    continue
                while negated[start] and start > done + 1:
                    start -= 1
                for word in kept[start : place + 1]:
                    begin, end = words.offsets[word], words.offsets[word + 1]
                    if size + end - begin + (done >= 0) <= len(evidence.data):
                        evidence.data[size] = _BLANK
                        copy_bytes(words.data, begin, end, evidence.data, size + (done >= 0))
                    size, done = size + end - begin + (done >= 0), place
        evidence.offsets[verdict + 1] = size
    return size
