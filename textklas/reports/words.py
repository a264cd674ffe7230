"""Readable words, and which of them set a label's texts apart."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from msgspec.structs import replace
from scipy import sparse

from textklas.compiled.index import Index, find_all
from textklas.compiled.strings import Strings, keys_of, pack, unpack
from textklas.config import Config
from textklas.metrics import ratio
from textklas.reports.blocks import Table
from textklas.reports.colours import largest
from textklas.reports.values import Label, Phrase, Share
from textklas.text.chain import Chain
from textklas.text.lexicon import Lexicon
from textklas.text.scanned import ScannedTexts, spell_each, terms_of
from textklas.text.scanner import Ragged
from textklas.text.texts import to_arrow
from textklas.text.tokens import NEGATED, NEGATION_MARK, WORD_SHIFT
from textklas.text.words import FLAGS, NEGATOR, Words

_LONGEST_WORD = 40
_LEAST_LIFT = 1.5  # With many rows, even a trifling difference would be significant.


class Telling(NamedTuple):
    """A word is in `texts` of a label's texts, or the share `inside`; of others, `outside`."""

    word: str
    texts: int
    inside: float
    outside: float
    score: float


def count_stems(lexicon: Lexicon, found: Ragged) -> tuple[pa.Array, Any]:
    """Return the stems that carry meaning, and a 0/1 matrix (texts, stems) of who has them."""
    _, stems, offsets = _content(lexicon, found)
    present = np.zeros(stems.max(initial=0) + 1, bool)
    present[stems] = True
    distinct = np.flatnonzero(present)
    columns = np.empty(len(present), np.int32)
    columns[distinct] = np.arange(len(distinct))
    shape = len(offsets) - 1, len(distinct)
    # By column, the rows come out sorted, which makes merging a text's repeats cheap.
    matrix = sparse.csr_array((np.ones(len(stems), bool), columns[stems], offsets), shape).tocsc()
    matrix.sum_duplicates()
    names = _spelled(lexicon.words, distinct, lexicon.chain.config)
    return to_arrow(names), matrix.astype(np.int32)


def surface_forms(corpus: ScannedTexts) -> dict[str, str]:
    """Map each stem to its commonest form: "pemerintah" reads better than "perintah"."""
    tokens, stems, _ = _content(corpus.lexicon, corpus.found)
    first, counts = np.unique(tokens, return_index=True, return_counts=True)[1:]
    order = first[np.argsort(counts, kind="stable")]
    words, config = corpus.lexicon.words, corpus.lexicon.chain.config
    keys, forms = (unpack(_spelled(words, part[order], config)) for part in (stems, tokens))
    return dict(zip(keys, forms, strict=True))


def readable(stem: str, forms: dict[str, str]) -> str:
    return forms.get(stem, stem).replace(NEGATION_MARK, "tidak ")


def telling_words(
    stems: pa.Array, counts: Any, sizes: np.ndarray, forms: dict[str, str], most: int
) -> list[list[Telling]]:
    """Rank each label's words by the z-score of their log odds ratio against the other texts.

    `counts` is (stems, labels + 1) and `sizes` (labels + 1): texts of each label, then of all.
    """
    counts, result = sparse.csc_array(counts).sorted_indices(), []
    everywhere = counts[:, [-1]].toarray()[:, 0]
    for label, size in enumerate(sizes[:-1]):
        column = counts[:, [label]]
        rows, inside, rest = column.indices, column.data, sizes[-1] - size
        outside = everywhere[rows] - inside
        cells = np.array([inside, size - inside, outside, rest - outside]) + 0.5
        scores = np.array([1, -1, -1, 1]) @ np.log(cells) / np.sqrt((1 / cells).sum(0))
        own, other = ratio(inside, size), ratio(outside, rest)
        scores = scores if rest else own.copy()  # Nothing to compare with.
        scores[(inside < 2) | (own < _LEAST_LIFT * other)] = 0
        best = largest(scores, min(most, (scores > 0).sum()))
        words = [readable(stems[at].as_py(), forms) for at in rows[best]]
        numbers = (values[best].tolist() for values in (inside, own, other, scores))
        result.append(list(map(Telling, words, *numbers)))
    return result


def words_of_labels(
    chain: Chain, texts: list[str], flags: np.ndarray, most: int
) -> list[list[Telling]]:
    corpus, flags = ScannedTexts(chain, texts), with_total(flags)
    stems, matrix = count_stems(corpus.lexicon, corpus.found)
    counts = matrix.T @ sparse.csr_array(flags)
    return telling_words(stems, counts, flags.sum(0), surface_forms(corpus), most)


def with_total(flags: np.ndarray) -> np.ndarray:
    """Add a last column that every row has."""
    return np.pad(flags, ((0, 0), (0, 1)), constant_values=True)


def words_table(labels: list[Label], words: list[list[Telling]], most: int | None = None) -> Table:
    rows = [
        [label, each.word, each.texts, Share(each.inside), Share(each.outside)]
        for label, ranked in zip(labels, words, strict=True)
        for each in ranked[:most]
    ]
    columns = ["label", "word", "texts", "inside", "outside"]
    return Table("words", columns, rows, Phrase("note.words"), grouped=True)


def _content(lexicon: Lexicon, found: Ragged) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return tokens, their stems as tokens, and row offsets. A negator marks the word after it."""
    words, config = lexicon.words, lexicon.chain.config
    config = replace(config, stopwords=True, keep_punctuation=False, keep_numbers=False)
    items, offsets = lexicon.tokens(found, replace(config, negation=True, negation_span=1))
    items = items[: offsets[-1]]
    ids = items >> WORD_SHIFT
    lengths = np.diff(words.offsets[: len(lexicon) + 1])
    wanted = (lengths > 1) & (lengths <= _LONGEST_WORD)
    wanted &= words.facts[: len(lexicon), FLAGS] & NEGATOR == 0
    plain = wanted.copy()
    fillers = find_all(Index(words.keys, words.slots), _filler_keys())
    plain[fillers[fillers >= 0]] = False
    kept = np.flatnonzero(np.where(items & NEGATED, wanted[ids], plain[ids]))
    items = items[kept]
    marks = items & NEGATED
    tokens = items >> WORD_SHIFT << WORD_SHIFT | marks
    stems = terms_of(words, items, config) << WORD_SHIFT | marks
    return tokens, stems, np.searchsorted(kept, offsets)


@cache
def _filler_keys() -> np.ndarray:
    lines = Path(__file__).with_name("fillers.txt").read_text(encoding="utf-8").splitlines()
    return keys_of(pack([line for line in lines if not line.startswith("#")]))


def _spelled(words: Words, tokens: np.ndarray, config: Config) -> Strings:
    return spell_each(words, tokens, replace(config, stemmer="none"))
