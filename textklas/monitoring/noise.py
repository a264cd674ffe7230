"""Posts that swell the counts: copies, gambling spam, and accounts that flood."""

import logging
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from textklas.monitoring.arrays import integers
from textklas.monitoring.dates import NO_DATE
from textklas.monitoring.groups import Grouping
from textklas.monitoring.ledger import Ledger
from textklas.monitoring.zones import DAY
from textklas.tables.arrays import strings
from textklas.text.repeats import NO_WORDS

_SHORTEST_COPY = 20  # Many people write "mantap" without copying anyone.
_FLOOD_POSTS, _FLOOD_TIMES_MEDIAN, _FLOOD_SHARE = 20, 10, 0.01


def find_noise(ledger: Ledger, repeats: np.ndarray, wanted: np.ndarray) -> dict[str, np.ndarray]:
    """Mark each kind of noise among the `wanted` posts. Posts that repeat share a key."""
    return {
        "copies": _copies(ledger, repeats, wanted),
        "judol": ledger.facts["judol"] & wanted,
        "floods": _floods(ledger, wanted),
    }


def of_accounts(ledger: Ledger, names: Sequence[str]) -> np.ndarray:
    """Mark the posts of the accounts with these names, in any case."""
    accounts = ledger.groupings["account"]
    chosen = np.zeros(len(accounts.names), bool)
    for name in names:
        same = pc.equal(pc.utf8_lower(accounts.names), pc.utf8_lower(strings([name]))[0])
        chosen[integers(pc.indices_nonzero(same))] = True
        if not same.true_count:
            logging.getLogger("textklas").warning("No post is by @%s, so none is left out.", name)
    return _posts_of(accounts, chosen, ledger.size)


def _copies(ledger: Ledger, repeats: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The earliest post with a text is no copy."""
    copies = wanted & (repeats != NO_WORDS) & (ledger.facts["length"] >= _SHORTEST_COPY)
    places = np.flatnonzero(copies)
    times = ledger.times[places]
    places = places[np.argsort(np.where(times == NO_DATE, 2**62, times), kind="stable")]
    copies[places[np.unique(repeats[places], return_index=True)[1]]] = False
    return copies


def _floods(ledger: Ledger, wanted: np.ndarray) -> np.ndarray:
    """Where every author has many posts, as in a chat or among news portals, none floods."""
    accounts = ledger.groupings["account"]
    sizes = accounts.sizes(wanted)
    usual = np.median(sizes[sizes > 0]) if sizes.any() else 0
    loud = sizes >= max(_FLOOD_POSTS, _FLOOD_TIMES_MEDIAN * usual)
    dated = loud[accounts.codes] & (wanted & (ledger.times != NO_DATE))[accounts.places]
    days = ledger.times[accounts.places[dated]] // DAY
    pairs, posts = np.unique(days * len(sizes) + accounts.codes[dated], return_counts=True)
    floods = loud & (sizes >= _FLOOD_SHARE * wanted.sum())
    floods[pairs[posts >= _FLOOD_POSTS] % max(len(sizes), 1)] = True
    return _posts_of(accounts, floods, ledger.size) & wanted


def _posts_of(accounts: Grouping, chosen: np.ndarray, size: int) -> np.ndarray:
    marked = np.zeros(size, bool)
    marked[accounts.places[chosen[accounts.codes]]] = True
    return marked
