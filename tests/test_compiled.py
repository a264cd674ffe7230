import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textklas.compiled.index import build_index, find_all
from textklas.compiled.rows import WIDTH_STEP, add_rows

KEYS = st.integers(-(2**63), 2**63 - 1) | st.integers(-50, 50)


@numba.njit
def add(table, chosen, factors, total):
    add_rows(table, chosen, factors, total)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_rows_of_every_width_add_up_as_in_numpy(dtype, is_weighted):
    rng = np.random.default_rng(0)
    for width in range(WIDTH_STEP, 200, WIDTH_STEP):
        table = rng.integers(-9, 9, (20, width)).astype(dtype)
        chosen = rng.integers(-1, 19, width % 7 * 3, np.int32)
        factors = rng.integers(-3, 3, len(chosen)).astype(np.float32)
        total = np.ones(width + 70, dtype)
        add(table, chosen, factors if is_weighted else None, total)
        sums = factors @ table[chosen + 1] if is_weighted else table[chosen + 1].sum(0)
        assert total.tolist() == [*(sums + 1), *[1] * 70]


@settings(deadline=None, derandomize=True)
@given(st.lists(KEYS, max_size=300), st.lists(KEYS))
def test_an_index_answers_as_a_dict_does(keys, others):
    places = {key: at for at, key in enumerate(keys)}
    found = find_all(build_index(np.array(keys, np.int64)), np.array(keys + others, np.int64))
    assert found.tolist() == [places.get(key, -1) for key in keys + others]
