import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import cluster, metrics
from sklearn.exceptions import ConvergenceWarning

from patlab.clustering import KMeans, gap_statistic, silhouette_score
from patlab.datasets import load_breast_cancer, load_digits, load_iris, load_wine, make_blobs
from tests.contract import keeps_contract

seeds = st.integers(0, 9999)


def column(*values):
    return np.array(values, dtype=float)[:, None]


def test_contract():
    keeps_contract(KMeans(3, n_init=2))


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer, load_digits])
@pytest.mark.parametrize("tol", [0, 1e-4])
def test_agrees_with_scikit_learn_from_the_same_start(load, tol):
    rng = np.random.default_rng(0)
    X = rng.normal(load().X, 1e-3)  # the jitter breaks ties
    start = rng.choice(X, 6, replace=False)
    ours, theirs = (K(6, init=start, tol=tol).fit(X) for K in (KMeans, cluster.KMeans))
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-9)
    assert ours.inertia_ == pytest.approx(theirs.inertia_)


@given(seeds, st.integers(1, 12), st.integers(1, 9))
def test_inertia_never_rises_even_from_a_start_with_empty_clusters(seed, n, k):
    rng = np.random.default_rng(seed)
    X, start = rng.normal(size=(60, n)), rng.normal(0, 3, (k, n))
    model = KMeans(k, init=start).fit(X)
    assert (np.diff([step.inertia for step in model.history_]) <= 1e-9).all()
    np.testing.assert_array_equal(model.history_[0].centers, start)
    assert model.inertia_ == pytest.approx(np.sum((X - model.cluster_centers_[model.labels_]) ** 2))
    assert len(set(model.labels_)) == k


@given(seeds, st.sampled_from([2, 12]))
def test_a_large_offset_changes_nothing(seed, n):
    X = np.random.default_rng(seed).normal(size=(60, n))
    here, there = (KMeans(4, init=Z[:4]).fit(Z) for Z in (X, X + 1e9))
    np.testing.assert_array_equal(here.labels_, there.labels_)
    assert there.inertia_ == pytest.approx(here.inertia_, rel=1e-6)


def test_a_wild_pattern_does_not_blur_the_others():
    X, y = make_blobs(60, 9 * np.eye(3, 12), random_state=0)
    X = np.vstack([np.full(12, 1e9), X])
    model = KMeans(4, init=X[:4]).fit(X)
    assert model.labels_.tolist() == [0, *(y + 1)]
    assert model.inertia_ == pytest.approx(np.sum((X - model.cluster_centers_[model.labels_]) ** 2))


@pytest.mark.parametrize("offsets", [[0, 1e9], [0, -1e9], [1e9, 0, 0], [0, 0, 1e9, 1e9]])
def test_clusters_far_apart_keep_their_own_small_distances(offsets):
    k = len(offsets)
    centers = 9 * np.eye(k, 12) + np.array(offsets)[:, None]
    y = np.arange(60) % k
    X = np.random.default_rng(0).normal(centers[y])
    model = KMeans(k, init=centers).fit(X)
    np.testing.assert_array_equal(model.labels_, y)
    assert model.inertia_ == pytest.approx(np.sum((X - model.cluster_centers_[y]) ** 2))


@pytest.mark.parametrize("init", ["k-means++", "random"])
@pytest.mark.parametrize("low, residue", [(2, 0), (0.1, 1e-30)])
def test_too_few_distinct_patterns_give_no_inertia_and_a_warning(init, low, residue):
    with pytest.warns(ConvergenceWarning, match="only 2 distinct"):
        model = KMeans(3, init=init, random_state=0).fit(column(low, low, low, 7, 7))
    assert model.inertia_ <= residue and model.n_iter_ < 5


def test_an_idle_centre_moves_to_the_pattern_served_worst():
    model = KMeans(3, init=column(0, 10, 99)).fit(column(0, 1, 10, 11))
    assert model.history_[1].centers.ravel().tolist() == [0.5, 10.5, 1]
    assert model.cluster_centers_.ravel().tolist() == [0, 10.5, 1]


def test_kmeans_plus_plus_draws_with_odds_of_the_squared_distance():
    X, rng = column(0, 1, 3), np.random.default_rng(0)
    starts = [KMeans(2, n_init=1, random_state=rng).fit(X).history_[0].centers for _ in range(600)]
    seconds = [second for (first,), (second,) in starts if first == 1]
    assert np.mean(np.equal(seconds, 3)) == pytest.approx(4 / 5, abs=0.07)


def test_the_cap_warns_only_when_it_stops_the_run():
    X = load_iris().X
    needed = len(KMeans(3, init=X[:3]).fit(X).history_) - 1
    KMeans(3, init=X[:3], max_iter=needed).fit(X)
    with pytest.warns(ConvergenceWarning, match="after 2 steps"):
        model = KMeans(3, init=X[:3], max_iter=2).fit(X)
    assert model.n_iter_ == 2
    np.testing.assert_array_equal(model.labels_, model.predict(X))


def test_no_table_of_all_distances_is_held():
    X = make_blobs(100_000, 9 * np.argwhere(np.ones((5, 10))), random_state=0).X
    tracemalloc.start()
    KMeans(50, init=X[:50]).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.4 * (8 * 100_000 * 50)


@pytest.mark.parametrize(
    "model, X, cause",
    [
        (KMeans(3), column(0, 1), "only 2 patterns"),
        (KMeans(2, init="best"), column(0, 1), "init must be one of"),
        (KMeans(2, init=[[0], [1, 2]]), column(0, 1), r"shape \(2, 1\)"),
        (KMeans(2, init=column(0, np.nan)), column(0, 1), "finite"),
        (KMeans(2), column(0, 1e200), "too large to square"),
    ],
)
def test_impossible_jobs_name_their_cause(model, X, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(X)


@pytest.mark.parametrize("load", [load_iris, load_wine, load_digits])
def test_the_silhouette_agrees_with_scikit_learn_at_any_offset(load):
    X, y = load()
    y = y.astype(str)
    y[0] = "?"  # a cluster of one
    expected = metrics.silhouette_score(X, y)
    assert silhouette_score(X, y) == pytest.approx(expected, abs=1e-9)
    assert silhouette_score(X + 1e9, y) == pytest.approx(expected, abs=1e-6)


def test_the_silhouette_of_identical_patterns_is_zero():
    assert silhouette_score(np.ones((4, 2)), [0, 0, 1, 1]) == 0


@pytest.mark.parametrize(
    "X, labels, cause",
    [
        (column(0, 1, 2), [0, 0, 0], "at least 2 clusters"),
        (column(0, 1, 2), [0, 1, 2], "fewer clusters than patterns"),
        (column(0, 1, 2), [0, 1], "length"),
        (column(0, 1, np.nan), [0, 1, 1], "NaN"),
        (column(0, 1, 2), [0, 1, np.nan], "NaN"),
        (np.zeros((100_001, 1)), np.arange(100_001) % 2, "limit is 100,000"),
    ],
)
def test_an_undefined_silhouette_is_refused(X, labels, cause):
    with pytest.raises(ValueError, match=cause):
        silhouette_score(X, labels)


def test_the_gap_has_its_closed_form_on_a_line():
    # Uniform noise on a unit line has variance 1/12, and k clusters divide it by k².
    X = np.linspace(0, 1, 500)[:, None] ** 2
    gap = gap_statistic(X, 3, n_references=10, n_init=1, random_state=0)
    np.testing.assert_allclose(gap.expected, np.log(500 / 12 / gap.ks**2), atol=0.05)
    assert gap.gaps[0] == pytest.approx(np.log(1 / 12 / X.var()), abs=0.05)
    assert gap.errors[0] == pytest.approx(np.sqrt(0.8 / 500), rel=0.5)


@pytest.mark.parametrize("seed", range(3))
def test_the_gap_counts_clear_clusters(seed):
    X = make_blobs(90, spread=0.4, random_state=seed).X
    assert gap_statistic(X, 4, n_references=8, random_state=seed).n_clusters == 3
    assert gap_statistic(X, 2, n_references=8, random_state=seed).n_clusters <= 2


def test_a_slanted_cloud_is_one_cluster_only_against_its_principal_box():
    X = np.random.default_rng(0).normal(size=(100, 2)) @ [[1, 1], [0.1, -0.1]]
    box, principal = (
        gap_statistic(X, 2, reference=shape, random_state=0) for shape in ("box", "principal")
    )
    assert (box.n_clusters, principal.n_clusters) == (2, 1)


def test_an_undefined_gap_is_refused():
    with pytest.raises(ValueError, match="distinct patterns, 2"):
        gap_statistic(column(2, 2, 2, 7, 7), 2)
    with pytest.raises(ValueError, match="n_references"):
        gap_statistic(column(1, 2, 3, 4), 2, n_references=1)
