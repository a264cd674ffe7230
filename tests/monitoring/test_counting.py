from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from textklas.monitoring import exhibits, sources, tally
from textklas.monitoring.tally import Tally
from textklas.monitoring.timeline import make_timeline


def ones(rows):
    return sparse.csr_array(np.ones((rows, 1), bool))


def timeline_of(hours):
    times = (np.array(hours) + 475_008).astype("M8[h]").astype("M8[s]")
    return make_timeline(times, ones(len(times)), np.full(len(times), True))


@settings(derandomize=True, max_examples=40)
@given(st.lists(st.lists(st.sampled_from("aaaabbcdefgh"), min_size=1), min_size=1))
def test_a_full_tally_is_never_more_than_its_error_too_low(batches):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tally, "_MERGED_AT", 4)
        counted = Tally(most=3)
        for names in batches:
            counted.add(pa.array(names), ones(len(names)))
    words, counts = counted.counts()
    found = dict(zip(words.to_pylist(), counts.toarray()[:, 0], strict=True))
    assert len(found) <= 3 + 4
    for name, true in Counter(name for names in batches for name in names).items():
        assert true - counted.error <= found.get(name, 0) <= true


def test_the_sample_is_bounded_seeded_and_of_kept_posts(monkeypatch):
    monkeypatch.setattr(exhibits, "_SAMPLE_POSTS", 20)
    first, again, other = (
        exhibits.Exhibits(None, np.arange(600) % 2 == 0, seed).sample.tolist() for seed in (0, 0, 1)
    )
    assert len(set(first)) == 20 and all(place % 2 == 0 for place in first)
    assert first == again != other


def test_hashtags_count_once_a_post_and_not_in_links():
    texts = ["x", "#Banjir#macet, #banjir", "no #1 it&#x27;s https://a.id/#atas", "(#2024Ganti)"]
    tags, rows = sources.find_hashtags(pa.array(texts)[1:])
    assert (tags.to_pylist(), rows.tolist()) == (["banjir", "macet", "2024ganti"], [0, 0, 2])


@pytest.mark.parametrize(
    ("days", "unit"), [(2, "hour"), (30, "day"), (400, "week"), (3_000, "month")]
)
def test_the_period_fits_the_span(days, unit):
    timeline = timeline_of(np.linspace(0, 24 * days, 50).astype(int))
    assert (timeline.unit, timeline.counts.sum()) == (unit, 50)
    assert unit != "week" or {start.item().weekday() for start in timeline.starts} == {0}


def test_stray_dates_are_counted_and_left_off():
    timeline = timeline_of([-475_008, *range(0, 240, 10), 600_000])
    assert (timeline.unit, len(timeline.starts), timeline.counts.sum()) == ("day", 10, 24)
    assert np.flatnonzero(timeline.periods < 0).tolist() == [0, 25]


def test_peaks_top_their_neighbours():
    posts = [1, 8, 9, 1, 1, 5, 1, 1]
    assert timeline_of(np.repeat(np.arange(8) * 24, posts)).peaks() == [2, 5]
