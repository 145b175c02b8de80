import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.metrics import mutual_info_score

from patlab.datasets import load_breast_cancer, load_wine, make_xor
from patlab.selection import (
    FilterSelector,
    MarkovBlanketSelector,
    ProbeSelector,
    correlation,
    mutual_information,
    relief,
    signal_to_noise,
)
from tests.contract import keeps_contract

SCORES = [signal_to_noise, correlation, mutual_information, relief]
every_score = pytest.mark.parametrize("score", SCORES)


def awkward(seed):
    """Three classes; columns with zeros, ties, signs, few values, no zeros and one value."""
    rng = np.random.default_rng(seed)
    X = rng.integers(-9, 10, (40, 7)) * (rng.random((40, 7)) < [0.1, 0.5, 0.9, 1, 1, 1, 0])
    X[:, 3], X[:, 4], X[:, 5] = X[:, 3] % 8 + 1, X[:, 4] + 50, 3
    return X.astype(float), rng.permutation(np.repeat([0, 1, 2], [20, 15, 5]))


@pytest.mark.filterwarnings("ignore:No features were selected")
@pytest.mark.parametrize(
    "selector", [FilterSelector(), ProbeSelector(random_state=0), MarkovBlanketSelector()], ids=repr
)
def test_contract(selector):
    keeps_contract(selector)


def test_signal_to_noise_takes_the_best_class_against_the_rest():
    X, y = load_wine()
    each = [
        abs(X[y == c].mean(0) - X[y != c].mean(0)) / (X[y == c].std(0) + X[y != c].std(0))
        for c in (1, 2, 3)
    ]
    np.testing.assert_allclose(signal_to_noise(X, y), np.max(each, axis=0))
    np.testing.assert_allclose(signal_to_noise(X, y == 2), each[1])


def test_correlation_is_pearsons_and_with_more_classes_matches_the_f_statistic():
    X, y = load_breast_cancer()
    np.testing.assert_allclose(correlation(X, y), abs(np.corrcoef(X.T, y == "benign")[-1, :-1]))
    X, y = load_wine()
    explained = correlation(X, y) ** 2
    np.testing.assert_allclose(explained / (1 - explained) * (len(y) - 3) / 2, f_classif(X, y)[0])


@given(st.integers(0, 999), st.integers(2, 20))
def test_mutual_information_agrees_with_scikit_learn_on_the_same_bins(seed, n_bins):
    X, y = awkward(seed)
    for x, found in zip(X.T, mutual_information(X, y, n_bins)):
        middle = np.array([np.sum(x < v) + np.sum(x == v) / 2 for v in x])
        bins = x if len(set(x)) <= n_bins else n_bins * middle // len(x)
        assert found == pytest.approx(mutual_info_score(bins.astype(int), y) / np.log(2), abs=1e-9)


@pytest.mark.parametrize("k", [1, 3, 50])
def test_relief_agrees_with_its_definition(k, monkeypatch):
    monkeypatch.setattr("patlab._core.arrays.BLOCK", 1)
    rng = np.random.default_rng(k)
    X, y = rng.normal(size=(100, 9)), rng.permutation(np.repeat([0, 1, 2], [70, 27, 3]))
    Z, expected = X / np.ptp(X, axis=0), np.zeros(9)
    for i, z in enumerate(Z):
        order = np.argsort(np.linalg.norm(Z - z, axis=1))[1:]
        for c in range(3):
            weight = -1 if c == y[i] else np.sum(y == c) / np.sum(y != y[i])
            expected += weight * abs(Z[order[y[order] == c][:k]] - z).mean(axis=0) / len(y)
    np.testing.assert_allclose(relief(X, y, k), expected, atol=1e-12)


def test_relief_with_lone_patterns():
    assert relief([[0], [1], [4]], [0, 0, 1]) == pytest.approx([(3.5 - 1) / 4])
    with pytest.raises(ValueError, match="at least two patterns"):
        relief([[0], [1]], [0, 1])


@every_score
@given(st.integers(0, 999))
def test_storage_labels_units_and_offsets_change_nothing(score, seed):
    X, y = awkward(seed)
    expected, moved = score(X, y), (X + 1e12) * 2.0 ** np.array([-900, -40, 0, 1, 40, 900, 3])
    for patterns in (sparse.csr_matrix(X), sparse.coo_array(X), moved, sparse.csc_array(moved)):
        found = score(patterns, np.array(["z", "a", "m"])[y])
        np.testing.assert_allclose(found, expected, atol=1e-9)


@every_score
@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_constant_features_score_zero_and_a_perfect_one_most(score, store):
    y = np.arange(21) % 3 == 0
    X = np.column_stack([np.full(21, 0.1), np.zeros(21), 0.3 + 0.4 * y, np.arange(21)])
    scores = score(store(X), y)
    assert scores[:2].tolist() == [0, 0] and scores.argmax() == 2
    assert not score(store(np.zeros((21, 2))), y).any()


@every_score
def test_repeated_sparse_entries_add_up_and_the_input_is_left_alone(score):
    X = sparse.csr_array(([1.0, 2, 0, 5, 1], [0, 0, 1, 0, 1], [0, 3, 3, 4, 5]), (4, 2))
    np.testing.assert_allclose(score(X, [0, 1, 0, 1]), score(X.toarray(), [0, 1, 0, 1]))
    assert X.data.tolist() == [1, 2, 0, 5, 1]


@every_score
def test_sparse_input_is_never_made_dense(score):
    rng, y = np.random.default_rng(0), np.arange(800) % 2
    rows, columns = rng.integers(800, size=40_000), rng.integers(1, 100_000, size=40_000)
    rows, columns = np.r_[rows, np.flatnonzero(y)], np.r_[columns, np.zeros(400, dtype=int)]
    X = sparse.csr_array((np.ones(len(rows)), (rows, columns)), (800, 100_000))
    tracemalloc.start()
    try:
        kept = FilterSelector(score, 1).fit_transform(X, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 40e6  # a sixteenth of the dense matrix
    assert np.array_equal(kept.toarray().ravel(), y)


@every_score
def test_scores_name_the_cause_of_bad_input(score):
    for X, y, cause in [
        ([[np.nan], [1]], [0, 1], "NaN"),
        ([[np.inf], [1]], [0, 1], "inf"),
        (np.empty((0, 2)), [], "0 sample"),
        ([[0], [1]], [1, 1], "one class"),
        ([[0], [1]], [0, 1, 1], "inconsistent"),
        ([[0], [1]], [0.5, 1.7], "continuous"),
    ]:
        with pytest.raises(ValueError, match=cause):
            score(X, y)


@pytest.mark.parametrize(
    ("selector", "cause"),
    [
        (FilterSelector(n_features_to_select=14), "With 13 feature"),
        (FilterSelector(n_features_to_select=0), "n_features_to_select"),
        (FilterSelector("relief"), "must be a function"),
        (FilterSelector(lambda X, y: [1, 2]), "each of the 13"),
        (FilterSelector(partial(relief, n_neighbors=0)), "n_neighbors"),
        (FilterSelector(partial(mutual_information, n_bins=1)), "n_bins"),
        (ProbeSelector(alpha=0.001), "260 probes are too few"),
        (MarkovBlanketSelector(blanket_size=-1), "blanket_size"),
    ],
)
def test_impossible_parameters_are_named(selector, cause):
    with pytest.raises(ValueError, match=cause):
        selector.fit(*load_wine())


def test_filter_agrees_with_scikit_learn_and_keeps_names():
    wine = load_wine()
    table = pd.DataFrame(wine.X, columns=wine.feature_names)
    expected = SelectKBest(f_classif, k=4).fit(table, wine.y).get_feature_names_out()
    for score in (correlation, f_classif):
        assert list(FilterSelector(score, 4).fit(table, wine.y).get_feature_names_out()) == [
            *expected
        ]


def test_filter_ranks_ties_by_column_and_undefined_scores_last():
    selector = FilterSelector(lambda X, y: [np.nan, 1, np.inf, 1]).fit(np.eye(4), [0, 0, 1, 1])
    assert selector.ranking_.tolist() == [4, 2, 1, 3]
    assert selector.get_support(indices=True).tolist() == [1, 2]


@every_score
def test_probes_pass_about_alpha_of_the_useless_features(score):
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    X = rng.exponential(size=(60, 1000))
    X[:, 0] += 3 * y
    kept = ProbeSelector(score, alpha=0.1, n_shuffles=5, random_state=0).fit(X, y).support_
    assert kept[0] and 0.06 < kept[1:].mean() < 0.14


def test_probes_leave_relief_able_to_see_a_pair():
    X, y = make_xor(200, 10, random_state=0)
    assert ProbeSelector(relief, random_state=0).fit(X, y).support_[:2].all()


@pytest.mark.parametrize("size", [0, 1, 2])
@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_markov_blanket_agrees_with_a_search_that_recomputes_everything(size, store):
    rng = np.random.default_rng(size)
    X = np.digitize(rng.normal(size=(300, 7)) @ rng.normal(size=(7, 7)), [-1, 1])
    y, alike, left = (X[:, 0] + X[:, 1] * X[:, 2]) % 3, abs(np.corrcoef(X.T)), list(range(7))

    def loss(i):
        blanket = sorted(set(left) - {i}, key=lambda j: -alike[i, j])[:size]
        cells = X[:, blanket] @ 3 ** np.arange(len(blanket))
        parts = [cells == cell for cell in set(cells)]
        return sum(p.mean() * mutual_info_score(X[p, i], y[p]) for p in parts) / np.log(2)

    selector = MarkovBlanketSelector(3, size).fit(store(X), y)
    for step in selector.history_:
        losses = {i: loss(i) for i in left}
        assert step.feature == min(losses, key=losses.get)
        assert step.loss == pytest.approx(losses[step.feature], abs=1e-9)
        left.remove(step.feature)
    assert selector.get_support(indices=True).tolist() == left and len(left) == 3


def test_markov_blanket_drops_a_copy_in_other_units_and_keeps_the_original():
    X, y = load_wine()
    selector = MarkovBlanketSelector(12).fit(np.column_stack([X, 1e9 + 100 * X[:, 6]]), y)
    assert selector.history_[0] == (13, (6,), 0) and selector.support_[6]


def test_markov_blanket_refuses_too_many_features():
    with pytest.raises(ValueError, match="limit is 10,000 features"):
        MarkovBlanketSelector().fit(sparse.csr_array((4, 100_000)), [0, 0, 1, 1])
