"""Everything that a stem depends on, as plain text that a model file can hold."""

import re
from importlib.resources import files

_OURS = ("added", "names", "removed", "exceptions", "weights", "prefixes", "confixes", "clitics")


def default_lists() -> dict[str, str]:
    """Return PySastrawi's dictionary as "roots", and each of our lists without its comments."""
    roots = files("Sastrawi").joinpath("Stemmer/data/kata-dasar.txt").read_text("utf-8")
    lists = {"roots": "".join(f"{root}\n" for root in roots.split("\n") if root.strip())}
    for name in _OURS:
        text = files(__package__).joinpath(f"data/{name}.txt").read_text("utf-8")
        lists[name] = re.sub(r"(?m)^(#.*)?\n", "", text)
    return lists
