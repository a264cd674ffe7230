"""The ways that dates and time zones are written.

A date's shape is its text in lower case with every digit as 9: "fri apr 99 99:99:99 +9999 9999".
A column has few shapes, so each is matched once, and says where the digits of each field are.
"""

from datetime import timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import regex

from textklas.errors import ConfigError

# Fields that are read from digits. `first` and `second` are a day and a month in either order.
NUMBERS = (
    *("year", "month", "day", "first", "second", "hour", "minute", "seconds"),
    *("zone_hour", "zone_minute", "unix", "serial", "fraction"),
)
# What the shape alone tells.
FACTS = ("readable", "named_month", "half", "zoned", "named_zone", "sign", "relative")

_MONTHS = (
    "januari january jan",
    "februari february pebruari feb peb",
    "maret march mar mrt",
    "april apr",
    "mei may",
    "juni june jun",
    "juli july jul",
    "agustus august agu agt ags agus agust aug",
    "september sept sep",
    "oktober october okt oct",
    "november nopember nov nop",
    "desember december des dec",
)
_MONTH_NUMBERS = {name: at for at, names in enumerate(_MONTHS, 1) for name in names.split()}
# Scrapers write the name that their computer gives its zone, and Windows has its own names.
_ZONES = {
    0: "utc, gmt, z, coordinated universal time",
    7: "wib, waktu indonesia barat, western indonesia time, se asia standard time, ict",
    8: "wita, waktu indonesia tengah, central indonesia time, singapore standard time, sgt, "
    "malay peninsula standard time, china standard time, taipei standard time",
    9: "wit, waktu indonesia timur, eastern indonesia time, tokyo standard time, jst, "
    "korea standard time",
    -7: "pdt, pacific daylight time",
    -8: "pst, pacific standard time",
}
_NAMED_HOURS = {name: hours for hours, names in _ZONES.items() for name in names.split(", ")}
_OFFSET = regex.compile(r"(?:utc|gmt)?\s*([+-])(0?\d|1[0-4])(?:[:.]?([0-5]\d))?")
_PARTS = {
    "words": r"(?:[^9]*?[^\w+])??",  # A weekday, or a heading such as "Diposting:".
    "name": rf"(?P<name>{'|'.join(_MONTH_NUMBERS)})\.?",
    "day": r"(?P<day>99?)(?:st|nd|rd|th)?",
    "year": r"(?P<year>9999|99)",
    "gap": r"(?:t|[ ,|-]+(?:(?:pukul|pkl\.?|jam|at) *)?)",
    "time": r"(?P<hour>99?)[:.](?P<minute>99)(?:[:.](?P<seconds>99)(?:[.,]9+)?)?"
    r"(?: *(?P<half>[ap])\.?m\.?)?",
    "zone": rf"(?: *(?P<zone>{'|'.join(_NAMED_HOURS)}))?"
    r"(?: *(?P<sign>[+-])(?P<zone_hour>99?)(?::?(?P<zone_minute>99))?)?",
}
_PARTS["date"] = "(?:{})".format(
    "|".join(
        (
            r"(?P<year>9999)[-/.](?P<month>99?)[-/.](?P<day>99?)",
            r"(?P<year>9999)(?P<month>99)(?P<day>99)",
            r"(?P<year>9999)[-/ ]{name}[-/ ]{day}",
            r"(?P<first>99?)[-/.](?P<second>99?)[-/.]{year}",
            r"{day}[-/. ]*{name}[-/, ]*{year}",
            r"{name}[- ]*{day}[-, ]+{year}",
        )
    ).format(**_PARTS)
)
_FORMS = (
    "{words}{date}(?:{gap}{time}{zone})?",
    "{words}{name} +{day} {time}{zone} (?P<year>9999)",  # Twitter
    "{time}{zone}[ ,|-]{words}{date}",
    "(?P<year>9999)(?P<month>99)(?P<day>99)t(?P<hour>99)(?P<minute>99)(?P<seconds>99)?{zone}",
    r"(?P<unix>9{{9,10}})(?:(?:999){{1,3}}|[.,]9+)?(?:\.9)?",  # Seconds, down to nanoseconds
    r"(?P<serial>9{{5}})(?:[.,](?P<fraction>9{{1,9}})9*| +{time}{zone})?",  # Excel's days
)
_DATE = regex.compile("[ ']*(?:{})[ ',]*".format("|".join(_FORMS).format(**_PARTS)))
_RELATIVE = regex.compile(
    r"[^9]{0,20}?(?:9+ *|\bse|\ban? |beberapa )[a-z]+ (?:yang |yg )?(?:lalu|ago)\b[^9]{0,20}"
    r"| *(?:kemarin|hari ini|baru saja|yesterday|today|just now)(?:[ ,a-z]{1,8}9+[:.]99\D*)? *"
    r"| *9+ *(?:detik|menit|jam|hari|minggu|bulan|tahun|[smhjdw]|mg) *"
)
_REMARK = regex.compile(r"\([^9)]*\) *$")
_WRAPPING = str.maketrans(dict.fromkeys('()[]{}"', " "))

# Other spaces and dots lie outside ASCII. Each byte of one becomes a blank, so positions hold.
SHAPE_OF_BYTE = bytes(
    ord("9") if 48 <= byte <= 57 else byte if 32 < byte < 127 else ord(" ") for byte in range(256)
).lower()


def parse_zone(name: str, option: str = "--timezone") -> tzinfo:
    key = name.strip().lower()
    if key in _NAMED_HOURS:
        return timezone(timedelta(hours=_NAMED_HOURS[key]), key.upper())
    if found := _OFFSET.fullmatch(key):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(offset if found[1] == "+" else -offset)
    try:
        return ZoneInfo(name.strip())
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ConfigError(
            f"Unknown time zone {name!r}. Give {option} WIB, WITA, WIT, UTC, an offset such as "
            "+07:00, or a name such as Asia/Jakarta."
        ) from None


@lru_cache(maxsize=4_096)
def describe(shape: str) -> tuple[int, ...]:
    """Return the start and the length of each of `NUMBERS`, then each of `FACTS`."""
    # Brackets and quotes count as blanks. If the date is still unclear, a last remark is left out.
    whole, bare = (text.translate(_WRAPPING) for text in (shape, _REMARK.sub("", shape)))
    if not (found := _DATE.fullmatch(whole) or _DATE.fullmatch(bare)):
        return *(0,) * (2 * len(NUMBERS) + len(FACTS) - 1), bool(_RELATIVE.fullmatch(whole))
    spans = [(max(start, 0), end - start) for start, end in map(found.span, NUMBERS)]
    return (
        *(number for span in spans for number in span),
        True,
        _MONTH_NUMBERS.get(found["name"], 0),
        {None: 0, "a": 1, "p": 2}[found["half"]],
        any(found[name] for name in ("zone", "sign", "unix")),
        0 if found["sign"] else _NAMED_HOURS.get(found["zone"], 0),
        -1 if found["sign"] == "-" else 1,
        False,
    )
