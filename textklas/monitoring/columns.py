"""Which columns hold the date and the author."""

from datetime import UTC

import pyarrow.compute as pc

from textklas.monitoring.dates import NO_DATE, Dates, date_cells
from textklas.tables import InputTable, names
from textklas.tables.columns import resolve_names

# Names without their spaces and underscores, the likeliest first.
_DATES = [
    "createdat",
    "publishedat",
    "datetime",
    "timestamp",
    "date",
    "tanggal",
    "tgl",
    "at",
    "waktu",
    "time",
    "created",
    "published",
    "pubdate",
    "createtime",
    "createdutc",
]
_DATE_WORDS = {"date", "tanggal", "tgl", "waktu", "time", "timestamp", "created", "published"}
_OF_THE_ACCOUNT = {"user", "author", "account", "akun", "joined", "lahir", "birth"}
_AUTHORS = [
    "username",
    "screenname",
    "userusername",
    "userscreenname",
    "authorusername",
    "ownerusername",
    "handle",
    "akun",
    "namaakun",
    "account",
    "author",
    "authorname",
    "authordisplayname",
    "penulis",
    "namapengguna",
    "pengguna",
    "user",
    "uniqueid",
    "nama",
    "name",
    "media",
]
_JUDGED_ROWS = 500


def date_column(table: InputTable, given: str | None, taken: list[str]) -> str | None:
    """Take the likeliest name that holds dates, or else the first column that is mostly dates."""
    if given:
        return resolve_names(table, [given], "--date-column")[0]
    free = [
        n for n in table.columns if n not in taken and _OF_THE_ACCOUNT.isdisjoint(names.words(n))
    ]
    named = _by_name(free, _DATES) + [n for n in free if _DATE_WORDS.intersection(names.words(n))]
    likely = (name for name in named if _share_of_dates(table, name, numbers=True) > 0)
    others = (name for name in free if _share_of_dates(table, name, numbers=False) > 0.5)
    return next(likely, None) or next(others, None)


def author_column(table: InputTable, given: str | None, taken: list[str]) -> str | None:
    if given:
        return resolve_names(table, [given], "--author-column")[0]
    return next((name for name in _by_name(table.columns, _AUTHORS) if name not in taken), None)


def _by_name(columns: list[str], keys: list[str]) -> list[str]:
    return [name for key in keys for name in columns if "".join(names.words(name)) == key]


def _share_of_dates(table: InputTable, name: str, numbers: bool) -> float:
    """Ids and counts can pass for dates, so bare numbers count only under a date's name."""
    column = table.sample.column(name).chunk(0)
    if "binary" in str(column.type):
        return 0
    cells = date_cells(column.drop_null())
    cells = cells.filter(pc.match_substring_regex(cells, r"\S"))[:_JUDGED_ROWS]
    judged = (
        cells
        if numbers
        else cells.filter(pc.match_substring_regex(cells, r"\d\D.*\d\D+\d|[a-zA-Z]"))
    )
    dates = Dates(judged)
    readable = (dates.local(UTC, "dmy") != NO_DATE) | (dates.local(UTC, "mdy") != NO_DATE)
    return readable.sum() / max(len(cells), 1)
