"""Posts that swell the counts: copies, gambling spam, and accounts that flood."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from textklas.model.model import Model, load
from textklas.monitoring.ledger import Ledger, go_through
from textklas.text.repeats import NO_WORDS, groups_of, sketch
from textklas.text.texts import from_arrow

_SHORTEST_COPY = 20  # Many people write "mantap" without copying anyone.
_FLOOD_POSTS, _FLOOD_TIMES_MEDIAN, _FLOOD_SHARE = 20, 10, 0.01


def spam_and_repeats(ledger: Ledger, model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Return whether each post is gambling spam, and a key that it shares with its repeats."""
    judol, found = load("judol"), list[tuple[np.ndarray, np.ndarray]]()

    def read(posts: pa.RecordBatch) -> tuple[np.ndarray, np.ndarray]:
        tags, texts = judol.tags(posts["text"], threads=1), from_arrow(posts["text"])
        # The model's own lexicons have met most of the words already.
        sketches = model.scorer.pool.run(lambda worker, own: sketch(worker.lexicon, own), texts)
        return tags.codes == tags.names.index("judol"), sketches

    go_through(ledger.batches, read, lambda _, both: found.append(both), "Noise", ledger.size)
    spam, sketches = zip(*found, strict=True)
    return np.concatenate(spam), groups_of(sketches)


def copies(ledger: Ledger, repeats: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Posts that repeat one another share a key in `repeats`. The earliest of them is no copy."""
    marked = wanted & (repeats != NO_WORDS) & (ledger.facts["length"] >= _SHORTEST_COPY)
    places = np.flatnonzero(marked)[np.argsort(ledger.times[marked], kind="stable")]
    marked[places] = pd.Index(repeats[places]).duplicated()
    return marked


def floods(ledger: Ledger, wanted: np.ndarray) -> np.ndarray:
    """Where every author has many posts, as in a chat or among news portals, none floods."""
    accounts = ledger.groupings["account"]
    sizes = accounts.sizes(wanted)
    usual = np.median(sizes[sizes > 0]) if sizes.any() else 0
    loud = sizes >= max(_FLOOD_POSTS, _FLOOD_TIMES_MEDIAN * usual)
    own = loud[accounts.codes] & wanted[accounts.places]
    days = ledger.times[accounts.places[own]].astype("M8[D]")
    daily = pd.DataFrame({"account": accounts.codes[own], "day": days}).value_counts()
    flooding = loud & (sizes >= _FLOOD_SHARE * wanted.sum())
    flooding[daily[daily >= _FLOOD_POSTS].index.get_level_values("account")] = True
    return accounts.marked(flooding, ledger.size) & wanted


def of_accounts(ledger: Ledger, names: Sequence[str]) -> np.ndarray:
    """Mark the posts of the accounts with these names, in any case."""
    accounts = ledger.groupings["account"]
    chosen = np.zeros(len(accounts.names), bool)
    for name in names:
        chosen |= (same := np.array(pc.equal(pc.utf8_lower(accounts.names), pc.utf8_lower(name))))
        if not same.any():
            logging.getLogger("textklas").warning("No post is by @%s, so none is left out.", name)
    return accounts.marked(chosen, ledger.size)
