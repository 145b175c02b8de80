import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.exceptions import ConvergenceWarning

from patlab.clustering import CompetitiveLearning, KohonenMap
from patlab.datasets import make_blobs
from tests.contract import keeps_contract

seeds = st.integers(0, 9999)
BLOBS = make_blobs(150, spread=0.5, random_state=0).X


@pytest.mark.parametrize(
    "model", [CompetitiveLearning(3, n_steps=200), KohonenMap((1, 3), n_steps=200)], ids=repr
)
def test_contract(model):
    keeps_contract(model)


def test_a_falling_rate_keeps_each_unit_at_the_mean_of_its_start_and_its_wins():
    model = CompetitiveLearning(3, init=BLOBS[:3]).partial_fit(BLOBS[3:])
    winners = np.array([0, 1, 2] + [step.winner for step in model.history_[1:]])
    np.testing.assert_allclose(
        model.cluster_centers_, [BLOBS[winners == j].mean(0) for j in range(3)]
    )
    np.testing.assert_array_equal(model.wins_ + 1, np.bincount(winners))


def test_it_approaches_the_centres_of_batch_kmeans():
    model = CompetitiveLearning(3, init=BLOBS[:3], random_state=0).fit(BLOBS)
    batch = cluster.KMeans(3, init=BLOBS[:3]).fit(BLOBS)
    np.testing.assert_allclose(model.cluster_centers_, batch.cluster_centers_, atol=0.02)


@pytest.mark.parametrize("options", [{}, {"learning_rate": 0.1, "conscience": True}])
def test_a_stream_may_be_cut_anywhere(options):
    whole, pieces = (CompetitiveLearning(3, init=BLOBS[:3], **options) for _ in range(2))
    whole.partial_fit(BLOBS)
    for piece in np.split(BLOBS, [1, 2, 40]):
        pieces.partial_fit(piece)
    np.testing.assert_array_equal(pieces.cluster_centers_, whole.cluster_centers_)
    assert [step.seen for step in pieces.history_] == list(range(151))


@pytest.mark.parametrize("seed", range(5))
def test_a_conscience_revives_a_dead_unit(seed):
    options = {"init": [[0, 0], [1, 0], [9, 9]], "learning_rate": 0.1, "random_state": seed}
    plain, fair = (
        CompetitiveLearning(3, conscience=c, n_steps=600, **options).fit(BLOBS)
        for c in (False, True)
    )
    assert plain.wins_[2] == 0 and plain.cluster_centers_[2].tolist() == [9, 9]
    assert np.bincount(fair.labels_).min() >= 48


def test_too_few_distinct_patterns_give_a_warning():
    with pytest.warns(ConvergenceWarning, match="only 2 distinct"):
        CompetitiveLearning(3, n_steps=20).fit([[2], [2], [2], [7], [7]])


def test_one_step_of_a_map_by_hand():
    start = np.array([[1.0], [2], [3], [4], [5], [6]])
    model = KohonenMap((2, 3), radius=1, init=start, n_steps=1).fit([[0]])
    squared_grid_distances = np.array([0, 1, 4, 1, 2, 5])
    expected = start.ravel() * (1 - 0.5 * np.exp(-squared_grid_distances / 2))
    np.testing.assert_allclose(model.cluster_centers_.ravel(), expected)
    assert model.positions_[5].tolist() == [1, 2]


def test_a_map_without_a_neighbourhood_is_competitive_learning():
    options = {"init": BLOBS[:3], "n_steps": 100, "random_state": 0}
    model = KohonenMap((1, 3), radius=0.01, final_radius=0.01, **options).fit(BLOBS)
    for before, after in zip(model.history_, model.history_[1:]):
        moved = np.flatnonzero((before.centers != after.centers).any(axis=1))
        assert set(moved) <= {after.winner}


@pytest.mark.parametrize("seed", range(5))
def test_a_map_of_a_square_keeps_neighbours_together(seed):
    X = np.random.default_rng(seed).uniform(size=(500, 2))
    model = KohonenMap((6, 6), random_state=seed).fit(X)
    best, second = model.positions_[cdist(X, model.cluster_centers_).argsort(axis=1)[:, :2].T]
    assert np.mean(np.abs(best - second).max(axis=1) == 1) > 0.98
    assert len(set(model.labels_)) == 36


@given(seeds, st.sampled_from([2, 12]))
def test_a_large_offset_changes_no_partition(seed, n):
    X = np.random.default_rng(seed).normal(size=(40, n))
    for method, size in [(CompetitiveLearning, 4), (KohonenMap, (2, 2))]:
        here, there = (
            method(size, init=Z[:4], n_steps=80, random_state=0).fit_predict(Z)
            for Z in (X, X + 1e9)
        )
        np.testing.assert_array_equal(here, there)


@pytest.mark.parametrize("model", [CompetitiveLearning(), KohonenMap()], ids=repr)
def test_the_history_is_bounded_and_runs_from_start_to_end(model):
    history = model.fit(BLOBS).history_
    assert len(history) <= 500 and (history[0].seen, history[-1].seen) == (0, 5000)
    np.testing.assert_array_equal(history[-1].centers, model.cluster_centers_)


@pytest.mark.parametrize(
    "model, cause",
    [
        (KohonenMap(5), "shape must be a pair"),
        (KohonenMap((0, 3)), "side in shape"),
        (KohonenMap((150, 150)), "limit is 22,360 units"),
        (KohonenMap(radius=0), "radius"),
        (KohonenMap(init="pca"), "init"),
        (CompetitiveLearning(learning_rate=2), "learning_rate"),
        (CompetitiveLearning(conscience="yes"), "conscience"),
    ],
)
def test_impossible_parameters_name_their_cause(model, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(BLOBS)
