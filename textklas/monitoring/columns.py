"""Which columns hold the date, the author, and what else a post comes with."""

from datetime import UTC
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textklas.monitoring.dates import Dates, date_cells, with_times
from textklas.monitoring.options import DATE_ORDERS
from textklas.tables import InputTable, names
from textklas.tables.columns import resolve_names

# Names without their spaces and underscores, the likeliest first.
_DATES = """createdat publishedat datetime timestamp date tanggal tgl at waktu time created
    published pubdate createtime createdutc"""
_DATE_WORDS = {"date", "tanggal", "tgl", "waktu", "time", "timestamp", "created", "published"}
_TIME_WORDS = {"time", "jam", "waktu", "pukul"}
_OF_THE_ACCOUNT = {"user", "author", "account", "akun", "joined", "lahir", "birth"}
_AUTHORS = """username screenname userusername userscreenname authorusername ownerusername handle
    akun namaakun account author authorname authordisplayname penulis namapengguna pengguna user
    uniqueid nama name media"""
_EXTRAS = {
    "link": "tweeturl posturl url link permalink tautan articleurl webvideourl commenturl",
    "likes": "favoritecount likecount likescount likes nlikes like thumbsupcount diggcount suka",
    "shares": "retweetcount retweetscount retweets nretweets sharecount sharescount shares reposts",
    "portal": "portal publisher penerbit situs site domain source sumber media",
}
_JUDGED_ROWS = 500


def date_column(table: InputTable, given: str | None, taken: list[str]) -> str | None:
    """Take the likeliest name that holds dates, or else the first column that is mostly dates.

    Relative dates ("2 hari lalu") are the last resort, since they cannot be placed.
    """
    if given:
        return resolve_names(table, [given], "--date-column")[0]
    free = [n for n in table.columns if n not in taken and not _OF_THE_ACCOUNT & {*names.words(n)}]
    named = _by_name(free, _DATES) + [n for n in free if _DATE_WORDS.intersection(names.words(n))]
    likely = (name for name in named if _share_of_dates(table, name, numbers=True) > 0)
    others = (name for name in free if _share_of_dates(table, name, numbers=False) > 0.5)
    relative = (name for name in named + free if _is_relative(table, name))
    return next(chain(likely, others, relative), None)


def time_column(table: InputTable, date: str) -> str | None:
    """Find a column of times of day that completes the dates, and spoils none of them."""
    dates = _cells(table, date)
    for name in table.columns:
        if name != date and _TIME_WORDS.intersection(names.words(name)):
            joined = with_times(dates, _cells(table, name))
            if not joined.equals(dates) and (_readable(joined) >= _readable(dates)).all():
                return name
    return None


def author_column(table: InputTable, given: str | None, taken: list[str]) -> str | None:
    if given:
        return resolve_names(table, [given], "--author-column")[0]
    return next((name for name in _by_name(table.columns, _AUTHORS) if name not in taken), None)


def extra_columns(table: InputTable, taken: list[str], has_authors: bool) -> dict[str, str]:
    """Find the columns of `_EXTRAS` that the table has, by their usual names."""
    free = [name for name in table.columns if name not in taken and not is_binary(table, name)]
    found = {role: named[0] for role, keys in _EXTRAS.items() if (named := _by_name(free, keys))}
    if "portal" in found:
        cells = _judged(table, found["portal"])
        sites = pc.match_substring_regex(cells, r"^[\w.-]+\.\w+$").true_count
        addresses = pc.match_substring_regex(cells, "://").true_count
        # Beside an author, Twitter's `source` is the app that was used.
        is_app = has_authors and found["portal"].lower() == "source" and 2 * sites < len(cells)
        if is_app or 2 * addresses > len(cells):
            del found["portal"]
    return found


def is_binary(table: InputTable, name: str) -> bool:
    return "binary" in str(table.sample.column(name).type)


def _by_name(columns: list[str], keys: str) -> list[str]:
    return [name for key in keys.split() for name in columns if "".join(names.words(name)) == key]


def _cells(table: InputTable, name: str) -> pa.Array:
    column = table.sample.column(name).chunk(0)
    return date_cells(pa.nulls(len(column)) if is_binary(table, name) else column)


def _judged(table: InputTable, name: str) -> pa.Array:
    cells = _cells(table, name)
    return cells.filter(pc.match_substring_regex(cells, r"\S"))[:_JUDGED_ROWS]


def _readable(cells: pa.Array) -> np.ndarray:
    dates = Dates(cells)
    return np.any([~np.isnat(dates.local(UTC, order)) for order in DATE_ORDERS], axis=0)


def _is_relative(table: InputTable, name: str) -> bool:
    cells = _judged(table, name)
    return Dates(cells).fields["relative"].sum() > len(cells) / 2


def _share_of_dates(table: InputTable, name: str, numbers: bool) -> float:
    """Ids and counts can pass for dates, so bare numbers count only under a date's name."""
    cells = judged = _judged(table, name)
    if not numbers:
        judged = cells.filter(pc.match_substring_regex(cells, r"\d\D.*\d\D+\d|[a-zA-Z]"))
    return _readable(judged).sum() / max(len(cells), 1)
