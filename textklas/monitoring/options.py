"""What to monitor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from textklas.errors import ConfigError
from textklas.model.about import Things

DateOrder = Literal["dmy", "mdy", "ymd"]
DATE_ORDERS = get_args(DateOrder)
MOST_TOPICS = 50
NOISES = ("copies", "judol", "floods")


@dataclass(frozen=True, kw_only=True)
class MonitorOptions:
    """A post is kept if it has any of `keywords`. `since` and `until` are both included.

    Times are shown in `timezone`. Those that name no zone are read in `file_timezone`, if given.
    `by` has columns, `also` has MODEL or MODEL=COLUMN, and `without` has `NOISES` and @accounts.
    """

    date_column: str | None = None
    author_column: str | None = None
    timezone: str = "WIB"
    file_timezone: str | None = None
    date_order: DateOrder | None = None
    keywords: Sequence[str] = ()
    since: str | None = None
    until: str | None = None
    topics: int = 8
    seed: int = 0
    about: Things | None = None
    by: Sequence[str] = ()
    also: Sequence[str] = ()
    without: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("keywords", "by", "also", "without"):
            if isinstance(given := getattr(self, name), str):
                raise ConfigError(f"Expected a list as {name}. For one, pass [{given!r}].")
        for kind in self.without:
            if kind not in NOISES and not (kind.startswith("@") and kind.strip("@ ")):
                raise ConfigError(
                    f"--without takes {', '.join(NOISES)} or an @account, not {kind!r}. "
                    'Repeat it for several, as in --without judol --without "@klien".'
                )
        if not all(keyword.strip() for keyword in self.keywords):
            raise ConfigError("A --keyword is blank. Give a word, or leave the option out.")
        if self.date_order not in (None, *DATE_ORDERS):
            raise ConfigError(f"--date-order is dmy, mdy or ymd, not {self.date_order!r}.")
        if not 0 <= self.topics <= MOST_TOPICS:
            raise ConfigError(f"--topics is from 0 to {MOST_TOPICS}, not {self.topics}.")

    def accounts_left_out(self) -> list[str]:
        return [name.strip("@ ") for name in self.without if name not in NOISES]
