import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skfuzzy.cluster import cmeans
from sklearn import mixture
from sklearn.exceptions import ConvergenceWarning

from patlab.clustering import FuzzyKMeans, GaussianMixture, KMeans
from patlab.datasets import load_iris, load_wine, make_blobs
from tests.contract import keeps_contract

seeds = st.integers(0, 9999)
SHAPES = ["full", "diag", "spherical"]
each_shape = pytest.mark.parametrize("shape", SHAPES)
FEW = [[2], [2], [2], [7], [7]]


@pytest.mark.parametrize("model", [FuzzyKMeans(3, n_init=1), GaussianMixture(2)], ids=repr)
def test_contract(model):
    keeps_contract(model)


@pytest.mark.parametrize("load", [load_iris, load_wine])
@pytest.mark.parametrize("q", [1.3, 2, 3])
def test_fuzzy_kmeans_agrees_with_scikit_fuzzy(load, q):
    X = load().X
    ours = FuzzyKMeans(3, q, tol=1e-18, random_state=0).fit(X)
    centers, memberships, *_, objectives, _, _ = cmeans(X.T, 3, q, 1e-9, 1000, seed=0)
    mine, theirs = ours.cluster_centers_[:, 0].argsort(), centers[:, 0].argsort()
    np.testing.assert_allclose(ours.memberships(X)[:, mine], memberships[theirs].T, atol=1e-5)
    assert ours.objective_ == pytest.approx(objectives[-1])


def test_a_pattern_on_a_centre_belongs_wholly_to_it():
    model = FuzzyKMeans(2, 2, init=[[0], [4]]).fit([[0], [4]])
    np.testing.assert_allclose(model.memberships([[0], [1], [4]]), [[1, 0], [0.9, 0.1], [0, 1]])


@given(seeds, st.sampled_from([1.001, 1.5, 2, 8, 2000]), st.sampled_from([2, 12]))
def test_the_fuzzy_objective_never_rises_and_memberships_sum_to_one(seed, q, n):
    X = np.random.default_rng(seed).normal(size=(40, n))
    model = FuzzyKMeans(3, q, n_init=1, random_state=seed).fit(X)
    assert (np.diff([step.objective for step in model.history_]) <= 1e-9).all()
    memberships = model.memberships(X)
    np.testing.assert_allclose(memberships.sum(axis=1), 1)
    np.testing.assert_allclose(memberships[np.arange(40), model.labels_], memberships.max(axis=1))


@given(seeds)
def test_fuzziness_near_one_ends_at_a_solution_of_kmeans(seed):
    X = make_blobs(60, random_state=seed).X
    centers = FuzzyKMeans(3, 1.0001, random_state=seed).fit(X).cluster_centers_
    np.testing.assert_allclose(KMeans(3, init=centers).fit(X).cluster_centers_, centers, atol=1e-4)


def test_a_fuzzy_centre_without_members_stays_put():
    model = FuzzyKMeans(3, 1.001, init=[[0], [10], [99]]).fit([[0], [1], [10], [11]])
    assert model.cluster_centers_.ravel() == pytest.approx([0.5, 10.5, 99])


def test_fuzziness_must_exceed_one():
    with pytest.raises(ValueError, match="fuzziness must be a finite number above 1"):
        FuzzyKMeans(2, 1).fit(FEW)


@each_shape
@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_em_agrees_with_scikit_learn_from_the_same_start(load, shape):
    X = load().X
    ours = GaussianMixture(3, covariance_type=shape, random_state=0).fit(X)
    weights, means, covariances, _ = ours.history_[0]
    theirs = mixture.GaussianMixture(
        3,
        covariance_type=shape,
        weights_init=weights,
        means_init=means,
        precisions_init=np.linalg.inv(covariances) if shape == "full" else 1 / covariances,
        max_iter=len(ours.history_) - 1,
        tol=0,
    )
    with pytest.warns(ConvergenceWarning):
        theirs.fit(X)
    for name in ("weights_", "means_", "covariances_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), 1e-6, 1e-9)
    for name in ("predict_proba", "score_samples", "score"):
        np.testing.assert_allclose(getattr(ours, name)(X), getattr(theirs, name)(X), atol=1e-6)
    assert ours.lower_bound_ == pytest.approx(ours.score(X))


@given(seeds, st.sampled_from(SHAPES), st.integers(1, 4))
def test_the_likelihood_never_falls(seed, shape, k):
    X = make_blobs(120, spread=1, random_state=seed).X
    model = GaussianMixture(k, covariance_type=shape, means_init=X[:k]).fit(X)
    assert (np.diff([step.log_likelihood for step in model.history_]) >= -1e-9).all()
    np.testing.assert_allclose(model.predict_proba([[0, 0], [1e6, -1e6]]).sum(axis=1), 1)


def test_restarts_keep_the_most_likely_run():
    X, rng = load_iris().X, np.random.default_rng(0)
    runs = [GaussianMixture(6, random_state=rng).fit(X).lower_bound_ for _ in range(5)]
    assert GaussianMixture(6, n_init=5, random_state=0).fit(X).lower_bound_ == max(runs) > min(runs)


@given(seeds, st.sampled_from([2, 12]))
def test_a_large_offset_changes_no_partition(seed, n):
    X = make_blobs(90, 4 * np.eye(3, n), random_state=seed).X
    for make in (
        lambda Z: FuzzyKMeans(3, init=Z[:3]),
        lambda Z: GaussianMixture(3, means_init=Z[:3]),
    ):
        here, there = (make(Z).fit_predict(Z) for Z in (X, X + 1e9))
        np.testing.assert_array_equal(here, there)


def test_too_few_distinct_patterns_give_a_warning_and_finite_results():
    with pytest.warns(ConvergenceWarning, match="only 2 distinct"):
        fuzzy = FuzzyKMeans(3, random_state=0).fit(FEW)
    with pytest.warns(ConvergenceWarning, match="only 2 distinct"):
        gaussians = GaussianMixture(3, random_state=0).fit(FEW)
    assert fuzzy.objective_ == 0
    assert sorted(gaussians.weights_) == pytest.approx([0, 0.4, 0.6])


def test_a_component_that_starts_far_away_stays_finite():
    X = make_blobs(60, random_state=0).X
    model = GaussianMixture(2, means_init=[[0, 0], [1e6, 0]]).fit(X)
    assert model.weights_ == pytest.approx([1, 0]) and np.isfinite(model.covariances_).all()


@each_shape
def test_zero_variance_is_regularised_or_named(shape):
    model = GaussianMixture(2, covariance_type=shape).fit(FEW)
    assert model.covariances_.ravel() == pytest.approx([1e-6, 1e-6])
    with pytest.raises(ValueError, match="singular.*reg_covar"):
        GaussianMixture(covariance_type=shape, reg_covar=0).fit([[2], [2]])


@pytest.mark.parametrize("method", [FuzzyKMeans, GaussianMixture])
def test_the_cap_warns(method):
    with pytest.warns(ConvergenceWarning, match="after 2 steps"):
        assert method(3, max_iter=2, tol=0, random_state=0).fit(load_iris().X).n_iter_ == 2


def test_full_covariances_that_cannot_fit_are_refused():
    X = np.random.default_rng(0).normal(size=(4, 4304))
    with pytest.raises(ValueError, match="limit is 4,303 features"):
        GaussianMixture(4).fit(X)
    assert GaussianMixture(4, covariance_type="diag").fit(X).converged_
