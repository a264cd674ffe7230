"""Rebuild the traits of words that entity models use, from raw text and the lists of names.

    python corpora/build_traits.py CORPORA

No public corpus's spans go into them. They are keyed by hashes, so they hold no readable word.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from labelled_spans import gazetteer, labelled_spans
from raw_texts import sources
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from word_vectors import ppmi_vectors

from textklas.compiled.index import short_key
from textklas.compiled.strings import keys_of, pack, unpack
from textklas.config import Config
from textklas.data.spans import MarkedTexts
from textklas.entities import reading
from textklas.entities.clues import TRAITS_FILE
from textklas.entities.reading import STYLES, SentenceReader, span_chain
from textklas.tasks.spans import ROLES
from textklas.text.lists import slang_table
from textklas.text.words import spellings
from textklas.training.entities import entity_config, fit_entities, states_of

_CONTEXTS, _FEWEST = 6_000, 2
_OWN_COMPANY = 20  # Rarer slang takes the clusters of the word that it stands for.


def build_traits(found: dict[str, list[str]]) -> None:
    texts = [text for own in found.values() for text in own]
    batches = [texts[at : at + 2000] for at in range(0, len(texts), 2000)]
    reader = SentenceReader(span_chain(entity_config({})))
    parts = [reader.read(pack(batch)) for batch in batches]
    names = [reader.read(pack(listed)) for listed in gazetteer().values()]
    reader.read(pack(reader.lexicon.chain.lists["slang"].split()))
    ids, styles = np.divmod(np.concatenate([part.forms for part in parts]), STYLES)
    lengths = np.concatenate([np.diff(part.offsets) for part in parts])
    spelled = unpack(spellings(reader.lexicon.words))
    counts = np.bincount(ids, minlength=len(spelled))

    listed = np.zeros(len(spelled), int)
    for at, name in enumerate(names):  # A bit each for a whole name, its first word, a later one.
        opens, closes = name.looks & 2 > 0, name.looks & 4 > 0
        np.bitwise_or.at(listed, name.forms // STYLES, np.where(opens, 2 - closes, 4) << 3 * at)
    roots = set(reader.lexicon.chain.lists["stemming.roots"].split())
    is_root = np.array([word in roots for word in spelled])

    signed = np.array([word[0] in "@#" and len(word) > 1 for word in spelled])
    common = np.argsort(-counts, kind="stable")[: (counts >= _FEWEST).sum()]
    common = common[~signed[common]]
    clusters = np.zeros((len(spelled), 8), int)
    clusters[common] = 1 + _clusters(ids, styles, lengths, common)
    number = {word: at for at, word in enumerate(spelled)}
    for slang, meaning in slang_table(reader.lexicon.chain.lists, Config()).items():
        if slang in number and meaning in number and counts[number[slang]] < _OWN_COMPANY:
            clusters[number[slang]] = clusters[number[meaning]]

    def tally(*wanted: int) -> np.ndarray:
        return np.bincount(ids[np.isin(styles, wanted)], minlength=len(spelled))

    cased = tally(reading.SMALL, reading.CAPITAL, reading.CAPITALS)
    capital = np.digitize((cased - tally(reading.SMALL)) / (cased + 1), [0.03, 0.2, 0.45, 0.7, 0.9])
    shouted = np.digitize(tally(reading.CAPITALS) / (cased + 1), [0.1, 0.45, 0.8])
    commonness = 2 * np.digitize(counts, [2, 5, 20, 200]) + is_root
    columns = [clusters, (1 + capital) * (cased > 0), shouted, listed, commonness]
    kept = np.flatnonzero((clusters[:, 0] > 0) | (listed > 0) | ((counts > 0) & ~signed))
    keys = short_key(keys_of(pack([spelled[word] for word in kept])))
    _save(keys, np.column_stack([*columns, np.zeros((len(spelled), 2))])[kept])

    # With those traits, a model of the model-labelled texts says what each word usually is.
    marked = MarkedTexts.joined(labelled_spans(found, held_out=False).values())
    teacher = fit_entities(marked, {})
    states = [
        states_of(part, MarkedTexts(batch, teacher.predict(batch)), teacher.contents.types)
        for part, batch in zip(parts, batches, strict=True)
    ]
    usual = _usual_parts(ids, styles, np.concatenate(states), len(spelled))
    _save(keys, np.column_stack([*columns, usual])[kept])


def _save(keys: np.ndarray, values: np.ndarray) -> None:
    order = np.lexsort(values.T[::-1])  # Like rows side by side take less room.
    rows = np.vstack([values[order], np.zeros(values.shape[1])])
    np.savez_compressed(TRAITS_FILE, keys=keys[order].astype("u4"), values=rows.astype("u2"))


def _usual_parts(ids: Any, styles: Any, states: Any, words: int) -> np.ndarray:
    """Return each word's commonest type of name and role in it, with how often it is in one."""
    trust = np.where(np.isin(styles, [reading.ONE_CASE, reading.QUIET]), 0.1, 1)
    counts = np.bincount(ids * 13 + states, trust, words * 13).reshape(words, 13)
    named = counts[:, 1:].reshape(words, 3, ROLES)
    types, roles = named.sum(2), named.sum(1)
    share = np.digitize(types.max(1) / (counts.sum(1) + 0.5), [0.03, 0.2, 0.5, 0.8])
    kind = (1 + types.argmax(1)) * (share > 0)
    return np.column_stack([kind * 5 + share, kind * (share > 1) * ROLES + roles.argmax(1)])


def _clusters(ids: Any, styles: Any, lengths: Any, common: np.ndarray) -> np.ndarray:
    """Cluster words by the words at each place around them, coarsely and finely."""
    rank = np.full(ids.max() + 1, len(common))
    rank[common] = np.arange(len(common))
    words, sentence = rank[ids], np.repeat(np.arange(len(lengths)), lengths)
    capital = np.isin(styles, [reading.CAPITAL, reading.CAPITALS])
    contexts = np.where(words < _CONTEXTS, words, _CONTEXTS + capital)

    def company(away: int) -> Any:
        at = np.flatnonzero((np.roll(sentence, -away) == sentence) & (words < len(common)))
        counts = np.full(len(at), 1 / abs(away), np.float32), (words[at], contexts[at + away])
        return sparse.csr_array(counts, (len(common), _CONTEXTS + 2))

    sides = {away: company(away) for away in (-2, -1, 1, 2)}
    both, before, after = (
        ppmi_vectors(sparse.hstack([sides[away] for away in aways]).tocoo(), size)
        for aways, size in (((-2, -1, 1, 2), 96), ((-2, -1), 48), ((1, 2), 48))
    )
    coarse = normalize(both[:, :32])
    plans = [(coarse, 40), (both, 100), (coarse, 250), (both, 500), (both, 1000), (coarse, 1500)]
    return np.column_stack(
        [
            KMeans(count, init="random", n_init=1, max_iter=12, random_state=0).fit_predict(vectors)
            for vectors, count in [*plans, (before, 300), (after, 300)]
        ]
    )


if __name__ == "__main__":
    build_traits(sources(Path(sys.argv[1])))
