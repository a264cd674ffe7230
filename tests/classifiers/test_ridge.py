import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from textklas.classifiers import ridge

KINDS = np.repeat([0, 1], 10)


def rows(seed, count=30):
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % 3
    vectors = rng.normal(0, 0.3, (count, 20))
    vectors[:, :10] += rng.normal(0, 0.4, (3, 10))[labels]
    return vectors, labels[:, None] == np.arange(3), rng.uniform(0.5, 2, count)


def test_with_its_first_penalty_it_is_scikit_learns(monkeypatch):
    monkeypatch.setattr(ridge, "_ROUNDS", 0)
    monkeypatch.setattr(ridge, "_ROWS_AT_ONCE", 7)
    vectors, flags, weights = rows(0)
    slopes, bias = ridge.fit_ridge(vectors, flags, weights, KINDS)
    peer = Ridge(ridge._PENALTY).fit(vectors, 2.0 * flags - 1, weights)
    assert (slopes, bias) == (pytest.approx(peer.coef_.T), pytest.approx(peer.intercept_))


@given(st.integers(0, 500))
def test_a_kind_of_column_that_tells_nothing_is_held_back(seed):
    def idle_share(kinds):
        squares = np.square(ridge.fit_ridge(*rows(seed), kinds)[0])
        return squares[10:].sum() / squares.sum()

    assert idle_share(KINDS) < idle_share(KINDS * 0)
