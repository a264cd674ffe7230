"""Stratified, seeded splits that keep repeated texts together and ignore row order."""

import re
from typing import NamedTuple

import numpy as np

from textklas.data.examples import Examples
from textklas.errors import ConfigError, DataError
from textklas.text.chain import Chain
from textklas.text.repeats import repeat_groups, rows_unlike

DEFAULT_SPLIT = "60/20/20"
_LARGE_SHARE = 0.05


class Fold(NamedTuple):
    """Row numbers to fit on, and to score."""

    fitted: np.ndarray
    held_out: np.ndarray


def parse_split(split: str) -> tuple[float, float, float]:
    """Return the shares of training, validation and test rows."""
    numbers = re.split(r"\s*[/:]\s*", split.replace("%", "").replace(",", ".").strip())
    shares = [float(number) for number in numbers if re.fullmatch(r"\d*\.?\d+", number)]
    total = round(sum(shares), 6)
    if not (len(shares) == len(numbers) <= 3 and shares[0] and total in (1, 10, 100)):
        raise ConfigError(
            f"Cannot use the split {split!r}. Give train/validation/test, such as 60/20/20, "
            "or train/test, such as 80/20, adding up to 100."
        )
    train, *rest = (share / total for share in shares)
    valid, test = [0.0, 0.0, *rest][-2:]
    return train, valid, test


def positions(groups: np.ndarray, targets: np.ndarray, seed: int) -> np.ndarray:
    """Give each row a place from 0 up to 1, so that any interval is a stratified sample.

    Rows with the same key in `groups` get the same place. A row counts towards the rarest of its
    labels, and a group as most of its rows do. A class's first and last groups are at the ends.
    """
    keys, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    by_rarity, kinds = np.argsort(targets.sum(0), kind="stable"), targets.shape[1] + 1
    rarest = np.where(targets.any(1), targets[:, by_rarity].argmax(1), kinds - 1)
    pairs, counts = np.unique(group * kinds + rarest, return_counts=True)
    pairs = pairs[np.lexsort((-counts, pairs // kinds))]
    strata = pairs[np.unique(pairs // kinds, return_index=True)[1]] % kinds
    shuffled = np.random.default_rng(seed % 2**64).permutation(len(keys))
    places = np.zeros(len(keys))
    for stratum in np.unique(strata):
        members = shuffled[strata[shuffled] == stratum]
        # A large group would overfill a small part, so it goes first, with the training rows. It
        # stands for at most a third of its class, or they would get no other text.
        total = sizes[members].sum()
        members = members[np.argsort(sizes[members] <= max(_LARGE_SHARE * total, 2), kind="stable")]
        counted = np.minimum(sizes[members], np.maximum((total - sizes[members]) / 2, 1))
        ends = np.cumsum(counted)
        places[members] = (ends - counted / 2) / ends[-1]
        places[members[-1]] = 1 - 1e-9
        places[members[0]] = 0
    return places[group]


def deal(rows: np.ndarray, places: np.ndarray, split: str) -> dict[str, np.ndarray]:
    """Deal `rows` into "train", "valid" and "test" by their `places`."""
    part = np.searchsorted(np.cumsum(parse_split(split))[:2], places, "right")
    return {name: rows[part == at] for at, name in enumerate(("train", "valid", "test"))}


def kept_apart(groups: np.ndarray, rows: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Drop a row whose text comes again in a later part, as it can in files split by others."""
    kept = dict(rows)
    for name, later in (("train", "valid"), ("train", "test"), ("valid", "test")):
        kept[name] = kept[name][~np.isin(groups[kept[name]], groups[rows[later]])]
    if not len(kept["train"]):
        raise DataError("Every training text is also a validation or test text. Give other files.")
    return kept


def share_of(chain: Chain, examples: Examples, share: float, seed: int) -> Examples:
    """Return a stratified share of the examples, to test on."""
    places = positions(repeat_groups(chain, examples.texts), examples.targets, seed)
    return examples.take(np.flatnonzero(places >= 1 - share))


def without(chain: Chain, examples: Examples, others: Examples) -> Examples:
    """Return the examples that repeat none of the `others`."""
    return examples.take(rows_unlike(chain, examples.texts, others.texts))


def make_folds(rows: np.ndarray, places: np.ndarray, count: int) -> list[Fold]:
    """Cut `rows` into `count` folds by their `places`. Folds with an empty side are left out."""
    number = (places * count).astype(int)
    # The first fold holds each one-text class, so it comes last for those who take only a few.
    folds = [Fold(rows[number != at], rows[number == at]) for at in reversed(range(count))]
    return [fold for fold in folds if len(fold.fitted) and len(fold.held_out)]
