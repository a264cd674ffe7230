"""Indonesian words to their roots: our compiled stemmer, and Sastrawi's for those who cite it."""

from textklas.text.stemming.lists import default_lists
from textklas.text.stemming.sastrawi import sastrawi_stemmer
from textklas.text.stemming.search import find_root, stem_words
from textklas.text.stemming.tables import StemTables, stem_tables

__all__ = [
    "StemTables",
    "default_lists",
    "find_root",
    "sastrawi_stemmer",
    "stem_tables",
    "stem_words",
]
