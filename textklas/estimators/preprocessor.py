"""Preprocessing as a scikit-learn transformer."""

from collections.abc import Iterable
from typing import Any, Self

from sklearn.base import TransformerMixin

from textklas.config import ConfigSource, make_config, read_settings
from textklas.estimators.base import OfTexts
from textklas.text.chain import Chain
from textklas.text.steps import Tokeniser
from textklas.text.texts import one_text


class Preprocessor(TransformerMixin, OfTexts):
    """Turns texts into tokens. It learns nothing, so needs no `fit`.

    `config` is a TOML file, the name of a shipped config, or a dict of settings.
    """

    def __init__(self, config: ConfigSource = None) -> None:
        self.config = config

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def fit(self, X: Iterable[str] = (), y: Any = None) -> Self:
        self._tokeniser()
        return self

    def transform(self, X: Iterable[str]) -> list[str]:
        """Return each text's tokens, parted by spaces."""
        return self._tokeniser().transform(X)

    def tokens(self, text: str) -> list[str]:
        return self.transform(one_text(text))[0].split()

    def sentences(self, text: str) -> list[str]:
        return self._tokeniser().chain.sentences(one_text(text)[0])

    def steps(self, text: str) -> dict[str, Any]:
        """Return the text after each step: its sentences, the cleaned text, then token lists."""
        steps = {name: rows[0] for name, rows in self._tokeniser().steps(one_text(text)).items()}
        whole = {"sentences": steps["sentences"].splitlines(), "cleaned": steps["cleaned"]}
        return {name: whole.get(name, row.split()) for name, row in steps.items()}

    def _tokeniser(self) -> Tokeniser:
        built = self._built
        if built is None or built[0] != repr(self.config):
            chain = Chain(make_config(read_settings(self.config)))
            built = self._built = repr(self.config), Tokeniser(chain)
        return built[1]
