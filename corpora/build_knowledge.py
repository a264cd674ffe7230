"""Rebuild the built-in knowledge of Indonesian words. Needs the `neural` extra.

usage: python corpora/build_knowledge.py CORPORA_FOLDER WORK_FOLDER

The encoder's vectors are kept in WORK_FOLDER, so a build that is stopped goes on where it was.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from encoding import encode
from labelled_rows import SENTIMENTS, labelled_rows, written_rows
from raw_texts import covering, passages, plain, sources
from sklearn.preprocessing import MultiLabelBinarizer, normalize
from word_lists import WordList, groups_in, tokenised
from word_vectors import company_vectors, main_axes, ridge, summing_to

from textklas.compiled.index import short_key
from textklas.compiled.strings import keys_of, pack
from textklas.features.knowledge import KNOWLEDGE_FILE, quantised

MEANING_SIZE = 116
EMOTIONS = ["anger", "sadness", "fear", "joy", "love", "amusement", "hope", "surprise", "abuse"]
FEELINGS = [*SENTIMENTS, *EMOTIONS]
NEGATED_FEELING = -0.3  # "tidak bagus" is a little bad, and still about the same thing.
FEELING_WEIGHT = 0.8
_HALF_TRUSTED_USES = 8


def scaled(vectors: np.ndarray, texts: Any) -> np.ndarray:
    """Centre and scale, so that the texts' vectors have mean zero and mean square length one."""
    centred = vectors - (texts @ vectors).sum(0) / texts.sum()
    return centred / np.sqrt(np.square(texts @ centred).sum(1).mean())


def meanings(
    words: WordList, corpora: Path, work: Path, topics: np.ndarray, feelings: np.ndarray
) -> tuple[np.ndarray, np.ndarray, Any]:
    """Return what each word is about, all the clues to that, and the texts that were encoded."""
    short = passages(corpora)
    rows = tokenised(short)
    chosen = covering(rows)
    texts = words.mixtures([rows[at] for at in chosen])
    common = np.sqrt(words.uses + 1) * words.weights
    alone = normalize(main_axes(encode(words.words, work), 192, np.ones(len(common))))
    listed = np.hstack([alone, normalize(np.hstack([topics, feelings]))])

    # A rare word's company is mostly chance, so it leans on what the encoder and the lists say.
    company = company_vectors(words.documents, len(common), 128)
    trust = (words.uses / (words.uses + _HALF_TRUSTED_USES)).astype(np.float32)[:, None]
    expected = listed @ ridge(listed * trust, company * trust, 3)
    company = normalize(trust * company + (1 - trust) * expected)

    encoded = main_axes(encode([short[at] for at in chosen], work), 128, np.ones(len(chosen)))
    in_context = normalize(summing_to(texts, encoded, np.hstack([listed, company]), 1))
    clues = np.hstack([alone, company, in_context])
    subjects = clues @ ridge(clues, normalize(topics), 3) + 0.2 * normalize(topics)
    views = [(company, 1.0), (in_context, 0.6), (subjects, 0.6)]
    joined = np.hstack([weight * scaled(view, texts) for view, weight in views])
    clues = np.hstack([listed, company, in_context])
    return scaled(main_axes(joined, MEANING_SIZE, common), texts), clues, texts


def feeling_scores(words: WordList, corpora: Path, clues: np.ndarray) -> np.ndarray:
    """Return how far each word moves a text towards each of `FEELINGS`."""
    real, written = labelled_rows(corpora).query("not held_out"), written_rows()
    flags = MultiLabelBinarizer(classes=FEELINGS).fit_transform(real["labels"]).astype(np.float32)
    scores = summing_to(words.mixtures(tokenised(real["text"]), NEGATED_FEELING), flags, clues, 8)
    # The model-written rows have a sentiment, but no emotions.
    both = pd.concat([real, written])
    sentiments = (both["label"].to_numpy()[:, None] == SENTIMENTS).astype(np.float32)
    texts = words.mixtures(tokenised(both["text"]), NEGATED_FEELING)
    scores[:, :3] = summing_to(texts, sentiments, clues, 8)
    return scores / np.sqrt(flags.std(0))


def make_names_neutral(
    words: WordList, meaning: np.ndarray, feeling: np.ndarray, topics: np.ndarray, felt: np.ndarray
) -> None:
    """Take the feeling out of names, and give the listed names of each kind one vector."""
    kinds = {
        kind: words.numbered(names) for kind, names in groups_in("sentimen/names.toml").items()
    }
    is_name = words.is_name & ~felt
    is_name[[word for names in kinds.values() for word in names]] = True
    polarity = feeling[:, FEELINGS.index("positif")] - feeling[:, FEELINGS.index("negatif")]
    tone = normalize(ridge(meaning[~is_name], polarity[~is_name, None], 1), axis=0)
    centres = normalize((topics * ~is_name[:, None]).T, "l1") @ meaning
    # A brand still says what a text is about: it becomes the nearest subject that lists it.
    placed = [word for word in kinds["brands"] if topics[word].any()]
    nearest = np.where(topics[placed], meaning[placed] @ normalize(centres).T, -np.inf).argmax(1)
    for names in kinds.values():
        meaning[names] = meaning[names].mean(0)
        words.weights[names] = 1
    meaning[placed] = centres[nearest]
    meaning[is_name] -= meaning[is_name] @ tone @ tone.T
    feeling[is_name] = 0


def main(corpora: Path, work: Path) -> None:
    lists = [
        groups_in(f"{name}.toml")
        for name in ("knowledge/topics", "knowledge/feelings", "sentimen/names")
    ]
    listed = {word for groups in lists for group in groups.values() for word in group}
    words = WordList([plain(text) for texts in sources(corpora).values() for text in texts], listed)
    topics, feelings = map(words.members, lists[:2])
    meaning, clues, texts = meanings(words, corpora, work, topics, feelings)
    feeling = FEELING_WEIGHT * scaled(feeling_scores(words, corpora, clues), texts)
    make_names_neutral(words, meaning, feeling, topics, feelings.any(1))

    # Of two words with one short key, the commoner stays.
    keys = short_key(keys_of(pack(words.words))).astype(np.uint32)
    kept = np.sort(np.unique(keys, return_index=True)[1])
    factors = np.ones((2, MEANING_SIZE + len(FEELINGS)), np.float32)
    factors[1, MEANING_SIZE:] = NEGATED_FEELING
    np.savez(
        KNOWLEDGE_FILE,
        keys=keys[kept],
        weights=words.weights[kept].astype(np.float16),
        factors=factors,
        **quantised((np.hstack([meaning, feeling]) * words.weights[:, None])[kept]),
    )
    print(f"{len(kept):,} words, {KNOWLEDGE_FILE.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
