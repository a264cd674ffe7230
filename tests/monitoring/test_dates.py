from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textklas.errors import ConfigError
from textklas.monitoring.dates import Dates, date_cells
from textklas.monitoring.spellings import parse_zone

seeded = settings(derandomize=True, max_examples=60)
moments = st.datetimes(datetime(1972, 1, 1), datetime(2060, 1, 1)).map(
    lambda moment: moment.replace(microsecond=0)
)


def read(values, zone="WIB", order="dmy"):
    times = Dates(date_cells(pa.array(values))).local(parse_zone(zone), order)
    return times.tolist()


@pytest.mark.parametrize(
    "written",
    [
        "Fri Apr 05 07:30:00 +0000 2024",
        "2024-04-05T07:30:00.000Z",
        "2024-04-05T14:30:00+07:00",
        "2024-04-05 02:30:00-0500",
        "2024-04-05 07:30:00 UTC",
        " 2024/4/5 14:30 ",
        "20240405T073000Z",
        "05/04/2024 14.30",
        "5-4-24 2:30\u202fPM",
        "05.04.2024, 14.30.00",
        "Jum'at, 5 April 2024 | 15.30 WITA",
        "Jumat 05 Apr 2024 pukul 16.30 WIT",
        "Fri, 05 Apr 2024 07:30:00 GMT",
        "Fri Apr 05 2024 14:30:00 GMT+0700 (Waktu Indonesia Barat)",
        "April 5th, 2024 at 2:30 pm",
        "2:30 PM · Apr 5, 2024",
        "['2024-04-05 14:30:00']",
        '"2024-04-05 14:30"',
        "05-Apr-2024 (14:30:00)",
        "5 April 2024 15:30 (WITA)",
        "2024-04-05 14:30 (diedit)",
        "2024-04-05 15:30:00 Malay Peninsula Standard Time",
        "Timestamp('2024-04-05 07:30:00+0000')",
        "Kompas.com - 05/04/2024, 14:30 WIB",
        "Diposting: Jumat, 5 April 2024 14:30",
        "14.30 WIB, Jumat 5 April 2024",
        "45387,6041666667",
        "45387 14:30",
        45387.604166666664,
        1712302200,
        1712302200000.0,
        "1712302200000000",
        datetime(2024, 4, 5, 14, 30),
        datetime(2024, 4, 5, 7, 30, tzinfo=UTC),
    ],
)
def test_one_moment_in_many_spellings(written):
    assert read([written]) == [datetime(2024, 4, 5, 14, 30)]


def test_days_without_a_time():
    days = ["17 Agustus 2024", "17-Agt-24", "Aug 17, 2024", "20240817", "45521", "17 AGU 2024"]
    assert set(read(days) + read([date(2024, 8, 17)])) == {datetime(2024, 8, 17)}


def test_impossible_dates_are_not_guessed():
    cells = ["", None, "kemarin", "30/02/2024", "2024-13-01", "2024-04-05 25:00", "0", "0001-01-01"]
    cells += ["id 45387", "2024-04-05 14:30 Lunar Standard Time"]
    assert set(read(cells)) == {None}


@seeded
@given(st.lists(st.tuples(moments, st.sampled_from(["%F %T", "%m/%d/%Y %I:%M:%S %p", "%c"]))))
def test_mixed_spellings_are_read_back(pairs):
    cells = pa.array([moment.strftime(form) for moment, form in pairs], pa.string())
    assert read(cells, order="mdy") == [moment for moment, _ in pairs]


@seeded
@given(st.lists(st.text()))
def test_any_text_gives_a_date_or_none(cells):
    assert len(read(pa.array(["x", *cells])[1:])) == len(cells)


@pytest.mark.parametrize("name", ["Europe/Amsterdam", "Australia/Lord_Howe"])
def test_summer_time_agrees_with_zoneinfo(name):
    utc = [datetime(2024, 3, 30, tzinfo=UTC) + timedelta(minutes=20 * n) for n in range(800)]
    assert read(utc, name) == [m.astimezone(ZoneInfo(name)).replace(tzinfo=None) for m in utc]


def test_zones():
    zones = ["wita", "UTC", "+05:30", "GMT-3", "Asia/Jayapura"]
    assert [read(["2024-04-05T12:00Z"], zone)[0].hour for zone in zones] == [20, 12, 17, 9, 21]
    for unknown in ("Bulan", "../x", "+25", "", "Asia"):
        with pytest.raises(ConfigError, match="--timezone"):
            parse_zone(unknown)


@seeded
@given(moments, st.sampled_from(["UTC", "-03:30", "Europe/Amsterdam", "America/Los_Angeles"]))
def test_zoneless_times_are_read_in_the_files_zone(moment, name):
    moment, zone = moment.replace(hour=4 + moment.hour % 20), parse_zone(name)  # Clocks jump at 2.
    cells = pa.array([str(moment), f"{moment}Z", str(moment.date())])
    times = Dates(cells).local(UTC, None, zone).tolist()
    assert times[0].replace(tzinfo=UTC) == moment.replace(tzinfo=zone)
    assert times[1:] == [moment, moment.replace(hour=0, minute=0, second=0)]


@seeded
@given(moments)
def test_a_short_year_may_come_first(moment):
    cells = [moment.strftime(form) for form in ("%y-%m-%d %T", "%y/%m/%d %T", "%F %T")]
    assert read(cells, order="ymd") == [moment] * 3
