"""Worked examples: a few texts after each step, and the weights of their words."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from textklas.compiled.index import find_all
from textklas.compiled.strings import unpack
from textklas.config import Config
from textklas.features.counts import NgramKeys
from textklas.features.ngrams import Ngrams
from textklas.features.vocabulary import Vocabulary
from textklas.model.model import Model
from textklas.reports.blocks import Section, Table, clipped
from textklas.reports.colours import INK
from textklas.reports.values import Label, Phrase
from textklas.text.scanned import ScannedTexts, spell_each
from textklas.text.steps import Tokeniser, idle_steps

_SAMPLES, _CANDIDATES, _LIKED_LENGTH, _MOST_TERMS = 3, 200, 80, 12
_TABLED_TEXTS = 20


class _Weights(NamedTuple):
    tf: int
    df: int
    idf: float
    product: float
    given: float


def example_sections(model: Model, texts: list[str], seed: int) -> list[Section]:
    if "ngrams" not in model.contents.blocks:
        return [Section("preprocessing", Phrase("text.no_preprocessing"))]
    if not model.config.reads_words and model.config.columns:
        return []
    tokeniser, idle = Tokeniser(model.chain), idle_steps(model.config)
    samples = _samples(tokeniser, texts, seed)
    names = [Phrase("text.sample", number=at + 1) for at in range(len(samples))]
    steps = {"original": samples, **tokeniser.steps(samples)}
    rows = [
        [name, Phrase(f"step.{step}"), clipped(results[at])]
        for at, name in enumerate(names)
        for step, results in steps.items()
        if step not in idle
    ]
    table = Table("steps", ["sample", "step", "result"], rows, Phrase("note.steps"), grouped=True)
    return [Section("preprocessing", table), _weights(model, samples[:2], names[:2])]


def _samples(tokeniser: Tokeniser, texts: list[str], seed: int) -> list[str]:
    """Prefer short texts that many steps change, since they show the most."""
    drawn = np.random.default_rng(seed).permutation(len(texts))[:_CANDIDATES]
    distinct = dict.fromkeys(texts[at] for at in drawn)
    short = sorted(distinct, key=lambda text: abs(len(text) - _LIKED_LENGTH))[: _CANDIDATES // 5]
    changes = [len(set(row)) for row in zip(short, *tokeniser.steps(short).values(), strict=True)]
    return [short[at] for at in np.argsort(np.negative(changes), kind="stable")[:_SAMPLES]]


def weight_tables(model: Model, texts: list[str], seed: int) -> list[Table]:
    """Return some texts, and the whole TF, IDF and TF-IDF tables of their single terms."""
    block = model.contents.blocks.get("ngrams")
    if not (isinstance(block, Ngrams) and model.config.word_ngrams):
        return []
    drawn = np.random.default_rng(seed).permutation(len(texts))[:_TABLED_TEXTS]
    samples = [texts[at] for at in drawn]
    names = [Label(f"D{at + 1}", INK) for at in range(len(samples))]
    of_texts = _term_weights(model, block, samples)
    terms = dict(sorted(pair for own in of_texts for pair in own.items()))

    def matrix(key: str, field: str) -> Table:
        rows = [[term, *(getattr(own.get(term), field, 0) for own in of_texts)] for term in terms]
        return Table(key, ["term", *names], rows)

    idf = [[term, block.vocabulary.texts, own.df, own.idf] for term, own in terms.items()]
    return [
        Table("samples", ["sample", "text"], list(zip(names, samples, strict=True))),
        matrix("tf", "tf"),
        Table("idf", ["term", "texts", "df", "idf"], idf),
        matrix("tfidf", "product"),
        matrix("inputs", "given"),
    ]


def _term_weights(model: Model, block: Ngrams, samples: list[str]) -> list[dict[str, _Weights]]:
    config, vocabulary, corpus = model.config, block.vocabulary, ScannedTexts(model.chain, samples)
    ngrams = NgramKeys(block.rules, corpus.lexicon.words, corpus.tokens(config))
    terms = unpack(spell_each(corpus.lexicon.words, ngrams.distinct, config))
    # A token's first key is that of its term.
    columns = find_all(vocabulary.index, ngrams.of_words.items[ngrams.of_words.offsets[:-1]])
    counts = ngrams.counts(vocabulary.index)
    inputs = vocabulary.weigh(counts.copy())
    idf = Vocabulary(
        replace(config, features="tfidf"), vocabulary.keys, vocabulary.frequencies, vocabulary.texts
    ).scales
    found: list[dict[str, _Weights]] = [{} for _ in samples]
    for at, own in enumerate(found):
        tokens = ngrams.tokens.items[ngrams.tokens.offsets[at] : ngrams.tokens.offsets[at + 1]]
        known = {terms[token]: columns[token] for token in tokens if columns[token] >= 0}
        for term, column in known.items():
            tf, df = int(counts[at, column]), int(vocabulary.frequencies[column])
            product = (1 + np.log(tf) if _is_damped(config) else tf) * idf[column]
            own[term] = _Weights(tf, df, *map(float, (idf[column], product, inputs[at, column])))
    return found


def _is_damped(config: Config) -> bool:
    return config.sublinear_tf and config.features != "onehot"


def _weights(model: Model, samples: list[str], names: list[Phrase]) -> Section:
    config, block = model.config, model.contents.blocks["ngrams"]
    if not (isinstance(block, Ngrams) and config.word_ngrams):
        return Section("weights", Phrase("text.no_words"))
    rows = [
        [name, term, *weights]
        for name, own in zip(names, _term_weights(model, block, samples), strict=True)
        for term, weights in list(own.items())[:_MOST_TERMS]
    ]
    idf, tf = Phrase(f"formula.{config.idf}"), "sublinear" if _is_damped(config) else "linear"
    columns = ["sample", "term", "tf", "df", "idf", "tfidf", "input"]
    note = Phrase("note.weights", most=_MOST_TERMS, features=len(block.vocabulary.keys))
    return Section(
        "weights",
        Phrase("text.formula", texts=block.vocabulary.texts, idf=idf, tf=Phrase(f"formula.{tf}")),
        not config.count_repeats and Phrase("formula.once"),
        Phrase(f"formula.{config.norm if config.features == 'tfidf' else config.features}"),
        Table("weights", columns, rows, note, grouped=True),
    )
