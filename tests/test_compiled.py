import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textklas.compiled.index import build_index, find_all
from textklas.compiled.rows import WIDTH_STEP, add_some, as_table
from textklas.compiled.strings import keys_of, keys_of_spans, pack

KEYS = st.integers(-(2**63), 2**63 - 1) | st.integers(-50, 50)
hash_spans = numba.njit(keys_of_spans)


@numba.njit
def add(table, factors, chosen, total):
    return add_some(table, factors, chosen, 1, len(chosen), total)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_rows_of_every_width_add_up_as_in_numpy(dtype, is_weighted):
    rng = np.random.default_rng(0)
    for width in range(WIDTH_STEP, 200, WIDTH_STEP):
        weights = rng.integers(-9, 9, (19, width - 1)).astype(dtype)
        chosen = rng.integers(-1, 19, width % 7 * 13, np.int32)
        factors = (rng.integers(-3, 3, 20) if is_weighted else np.ones(20)).astype(np.float32)
        total = np.ones(width + 70, np.promote_types(dtype, np.float32))
        square = add(as_table(weights, width), factors if is_weighted else None, chosen, total)
        known = chosen[1:][chosen[1:] >= 0]
        assert total.tolist() == [*(factors[known + 1] @ weights[known] + 1), *[1] * 71]
        assert square == is_weighted * np.square(factors[chosen[1:] + 1]).sum()


@pytest.mark.parametrize("is_native", [False, True])
def test_every_half_precision_number_is_read_exactly(is_native, monkeypatch):
    if not is_native:
        monkeypatch.setattr("textklas.compiled.rows._processor_reads_halves", lambda: False)
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    halves = halves[np.isfinite(halves)]
    total = np.zeros(len(halves), np.float32)
    add(as_table(halves[None], len(halves)), None, np.zeros(2, np.int32), total)
    assert total.tolist() == halves.tolist()


@settings(deadline=None, derandomize=True)
@given(st.lists(st.text(min_size=1, max_size=40), max_size=40))
def test_keys_worked_out_side_by_side_are_the_usual_ones(words):
    data, offsets = strings = pack(words)
    keys = np.empty(len(words), np.int64)
    hash_spans(np.append(data, np.full(8, 255, np.uint8)), offsets[:-1] << 32 | offsets[1:], keys)
    assert keys.tolist() == keys_of(strings).tolist()


@settings(deadline=None, derandomize=True)
@given(st.lists(KEYS, max_size=300), st.lists(KEYS))
def test_an_index_answers_as_a_dict_does(keys, others):
    places = {key: at for at, key in enumerate(keys)}
    found = find_all(build_index(np.array(keys, np.int64)), np.array(keys + others, np.int64))
    assert found.tolist() == [places.get(key, -1) for key in keys + others]


def test_a_large_index_tells_apart_keys_that_differ_in_few_bits():
    keys = (np.arange(2**12)[:, None] << np.arange(0, 53, 13) | 1 << 12).ravel()
    keys = np.unique(np.append(keys, np.arange(2**18) << 32))
    found = find_all(build_index(keys[::2].copy()), keys)
    assert found.tolist() == [-1 if at % 2 else at // 2 for at in range(len(keys))]
