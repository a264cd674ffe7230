"""Everything that a stem depends on, as plain text that a model file can hold."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

_RULES = ("added", "names", "removed", "exceptions", "prefixes", "confixes", "clitics")
_CREDITS = {
    "sastrawi": "The roots are Sastrawi's, from Kateglo, under CC BY-NC-SA 3.0.\n",
    "free": "The roots are those of hunspell-id, (C) 2017 Ali Ahmadi, under the GNU LGPL 3.\n",
}


def default_lists(roots: str | Sequence[str] = "sastrawi") -> dict[str, str]:
    """Return the dictionary as "roots", its "credit" and "weights", and each list of rules.

    `roots` is "sastrawi", "free", or the roots themselves.
    """
    rules = {name: _ours(name) for name in _RULES}
    if isinstance(roots, str):
        dictionary = _sastrawis() if roots == "sastrawi" else _ours("roots-free")
        weights = _ours(f"weights-{roots}")
        return rules | {"roots": dictionary, "weights": weights, "credit": _CREDITS[roots]}
    own = dict.fromkeys(" ".join(roots).lower().split())
    counted = _ours("weights-free").splitlines(keepends=True)
    weights = "".join(line for line in counted if line.split()[0] in own)
    return rules | {"roots": "".join(f"{root}\n" for root in own), "weights": weights}


@cache
def _sastrawis() -> str:
    roots = files("Sastrawi").joinpath("Stemmer/data/kata-dasar.txt").read_text("utf-8")
    return "".join(f"{root}\n" for root in roots.split("\n") if root.strip())


@cache
def _ours(name: str) -> str:
    text = files(__package__).joinpath(f"data/{name}.txt").read_text("utf-8")
    return re.sub(r"(?m)^(#.*)?\n", "", text)
