"""The errors that the command line prints without a traceback."""

from collections.abc import Iterable
from importlib.util import find_spec


class TextklasError(ValueError):
    """Something the user can put right; the message names the cause and the remedy."""


class DataError(TextklasError):
    """The texts, the labels or the file that holds them cannot be used."""


class ChoiceError(DataError):
    """A file can be read once `option`, such as "--sheet", is given one of `choices`."""

    def __init__(self, message: str, option: str = "", choices: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.option, self.choices = option, list(choices)


class TooLargeError(DataError):
    """A file unpacks to more than a limit allows."""


class ConfigError(TextklasError):
    """A setting is unknown or has an impossible value."""


class ModelFileError(TextklasError):
    """A model file is missing, damaged, foreign or too new."""


class MissingExtraError(TextklasError, ImportError):
    """An optional dependency is not installed."""


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command unless all of `modules` can be imported."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise MissingExtraError(
            f"This needs the '{extra}' extra ({', '.join(missing)} not installed). "
            f'In the textklas folder, run: pip install ".[{extra}]"'
        )
