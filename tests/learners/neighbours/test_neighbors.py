import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import neighbors

from patlab.learners import KNeighborsClassifier
from tests.contract import classifies_real_data, keeps_contract


def test_contract():
    keeps_contract(KNeighborsClassifier())
    classifies_real_data(KNeighborsClassifier(), {"n_neighbors": [1, 3]})


@pytest.mark.parametrize("n", [2, 7, 30])
@pytest.mark.parametrize("k", [1, 4, 60])
def test_agrees_with_scikit_learn(n, k):
    rng = np.random.default_rng(0)
    X, y, queries = rng.normal(size=(60, n)), rng.choice(list("abc"), 60), rng.normal(size=(99, n))
    ours, theirs = KNeighborsClassifier(k).fit(X, y), neighbors.KNeighborsClassifier(k).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries))
    assert ours.predict(queries).tolist() == theirs.predict(queries).tolist()


@given(
    st.integers(0, 999), st.sampled_from([1, 2, 12]), st.integers(1, 9), st.sampled_from([0, 1e9])
)
def test_ties_go_to_the_earlier_row_at_any_offset(seed, n, k, offset):
    rng = np.random.default_rng(seed)
    X, y, queries = rng.integers(0, 3, (20, n)), np.arange(20) % 2, rng.integers(0, 3, (15, n))
    order = np.argsort(((queries[:, None] - X) ** 2).sum(axis=2), axis=1, kind="stable")
    shares = KNeighborsClassifier(k).fit(X + offset, y).predict_proba(queries + offset)
    np.testing.assert_allclose(shares[:, 1], y[order[:, :k]].mean(axis=1))


def test_more_neighbours_than_patterns_is_refused():
    with pytest.raises(ValueError, match="only 2 training patterns"):
        KNeighborsClassifier(3).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("n", [1, 7])
def test_values_too_large_to_square_are_refused(n):
    model = KNeighborsClassifier(1).fit(np.eye(4, n), [0, 0, 1, 1])
    with pytest.raises(ValueError, match="too large to square"):
        model.predict(np.full((1, n), 1e200))
