"""Time zones, and the clock time in one."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np

from textklas.errors import ConfigError

MINUTE, HOUR, DAY = 60, 3_600, 86_400
# Scrapers write the name that their computer gives its zone, and Windows has its own names.
_NAMES = {
    0: "utc, gmt, z, coordinated universal time",
    7: "wib, waktu indonesia barat, western indonesia time, se asia standard time, ict",
    8: "wita, waktu indonesia tengah, central indonesia time, singapore standard time, sgt, "
    "malay peninsula standard time, china standard time, taipei standard time",
    9: "wit, waktu indonesia timur, eastern indonesia time, tokyo standard time, jst, "
    "korea standard time",
    -7: "pdt, pacific daylight time",
    -8: "pst, pacific standard time",
}
NAMED_HOURS = {name: hours for hours, names in _NAMES.items() for name in names.split(", ")}
_OFFSET = re.compile(r"(?:utc|gmt)?\s*([+-])(0?\d|1[0-4])(?:[:.]?([0-5]\d))?")


def parse_zone(name: str, option: str = "--timezone") -> tzinfo:
    key = name.strip().lower()
    if key in NAMED_HOURS:
        return timezone(timedelta(hours=NAMED_HOURS[key]), key.upper())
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


def to_local(utc: np.ndarray, zone: tzinfo) -> np.ndarray:
    """Shift seconds since 1970 to the zone's clock, asking the zone about each day once."""
    if (fixed := zone.utcoffset(None)) is not None:
        return utc + int(fixed.total_seconds())
    offsets = _offsets(utc, zone, DAY)
    changing = offsets != _offsets(utc + DAY, zone, DAY)
    offsets[changing] = _offsets(utc[changing], zone, 15 * MINUTE)
    return utc + offsets


def to_utc(local: np.ndarray, zone: tzinfo) -> np.ndarray:
    """Undo `to_local`. The second round matters only near a change to or from summer time."""
    utc = local
    for _ in range(2):
        utc = local - (to_local(utc, zone) - utc)
    return utc


def _offsets(utc: np.ndarray, zone: tzinfo, step: int) -> np.ndarray:
    starts, which = np.unique(utc // step * step, return_inverse=True)
    epoch = datetime.fromisoformat("1970-01-01T00:00Z")  # Windows refuses negative timestamps.
    moments = (epoch + timedelta(seconds=start) for start in starts.tolist())
    offsets = [moment.astimezone(zone).utcoffset() for moment in moments]
    return np.array(offsets, "m8[s]").astype(np.int64)[which]
