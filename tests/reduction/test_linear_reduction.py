import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import eigh
from sklearn import decomposition, discriminant_analysis
from sklearn.exceptions import ConvergenceWarning

from patlab.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from patlab.reduction import PCA, FastICA, FisherDiscriminant
from tests.contract import classifies_real_data, keeps_contract

CROSS = np.tile([[-2.0, -2], [2, 2], [-1, 1], [1, -1]], (5, 1))


def mixtures(seed, m=2000):
    rng = np.random.default_rng(seed)
    sources = np.column_stack([rng.uniform(-1, 1, m), rng.laplace(size=m), rng.exponential(size=m)])
    return sources, sources @ (np.eye(3) + rng.uniform(0, 0.5, (3, 3)))


def likeness(A, B):
    """For each column of A, its largest absolute correlation with a column of B."""
    return np.abs(np.corrcoef(A.T, B.T)[: A.shape[1], A.shape[1] :]).max(axis=1)


@pytest.mark.parametrize(
    "model", [PCA(), PCA(1, whiten=True), FisherDiscriminant(), FastICA(max_iter=20)], ids=repr
)
def test_contract(model):
    keeps_contract(model)


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize(
    ("X", "q"),
    [
        (load_iris().X, None),
        (load_breast_cancer().X, None),
        (load_digits().X, 0.9),
        (load_digits().X[:30], 10),
        (np.random.default_rng(0).normal(size=(300, 250)), 3),
    ],
    ids=["iris", "badly scaled", "a share", "wide", "a few of many"],
)
def test_pca_agrees_with_scikit_learn(X, q, whiten):
    ours = PCA(q, whiten).fit(X[1:])
    theirs = decomposition.PCA(q, whiten=whiten, svd_solver="full").fit(X[1:])
    for name in ("explained_variance_", "explained_variance_ratio_", "mean_", "n_components_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-7)
    np.testing.assert_allclose(ours.components_, theirs.components_, atol=1e-7)
    Z = theirs.transform(X)
    np.testing.assert_allclose(ours.transform(X), Z, atol=1e-6)
    np.testing.assert_allclose(ours.inverse_transform(Z), theirs.inverse_transform(Z), atol=1e-6)


@given(st.integers(0, 999), st.integers(2, 9), st.integers(1, 9), st.integers(0, 9))
def test_pca_of_any_shape_and_rank_is_a_rotation_that_loses_nothing(seed, m, n, rank):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, rank)) @ rng.normal(size=(rank, n)) + 0.1
    model = PCA(whiten=True).fit(X)
    Z = model.transform(X)
    np.testing.assert_allclose(
        model.components_ @ model.components_.T, np.eye(min(m, n)), atol=1e-7
    )
    np.testing.assert_allclose(model.inverse_transform(Z), X, atol=1e-7)
    varies = np.arange(min(m, n)) < min(rank, m - 1)
    np.testing.assert_allclose(Z.T @ Z / (m - 1), np.diag(varies), atol=1e-6)


def test_a_large_offset_changes_nothing():
    assert PCA().fit(CROSS + 1e9).explained_variance_ratio_ == pytest.approx([0.8, 0.2])
    sources, X = mixtures(0)
    assert likeness(sources, FastICA(random_state=0).fit_transform(X + 1e9)).min() > 0.99


def test_whitening_keeps_a_small_feature_and_drops_rounding_error():
    X = np.random.default_rng(0).normal(size=(50, 2))
    assert PCA(whiten=True).fit_transform(X * [1e5, 1e-5]).std(axis=0, ddof=1) == pytest.approx(1)
    assert not PCA(whiten=True).fit_transform(np.c_[X, X.sum(axis=1)] + 1e9)[:, 2].any()


def test_a_share_that_is_met_exactly_is_enough():
    assert [PCA(share).fit(CROSS).n_components_ for share in (0.5, 0.8, 0.81)] == [1, 1, 2]


@pytest.mark.parametrize("model", [PCA(), PCA(2), FisherDiscriminant(), FastICA(1)], ids=repr)
def test_far_more_features_than_patterns_need_no_square_matrix(model):
    X = np.random.default_rng(0).normal(size=(12, 30_000))
    tracemalloc.start()
    try:
        model.fit(X, np.arange(12) % 3).transform(X)
        assert tracemalloc.get_traced_memory()[1] < 10 * X.nbytes
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_fisher_solves_the_generalised_eigenproblem(load):
    X, y = load()
    means = np.array([X[y == label].mean(axis=0) for label in y])
    ratios, vectors = eigh(np.cov(means.T, bias=True), np.cov((X - means).T, bias=True))
    model = FisherDiscriminant(ridge=1e-14).fit(X, y)
    q = len(model.classes_) - 1
    np.testing.assert_allclose(model.fisher_ratios_, ratios[::-1][:q], rtol=1e-6)
    np.testing.assert_allclose(abs(model.scalings_), abs(vectors[:, ::-1][:, :q]), rtol=1e-5)
    theirs = discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr").fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X), theirs.predict_proba(X), atol=1e-6)


def test_fishers_ridge_is_added_within_classes_also_with_few_patterns():
    X, y = np.random.default_rng(0).normal(size=(10, 25)), np.arange(10) % 2
    means = np.array([X[y == label].mean(axis=0) for label in (0, 1)])
    within = np.cov((X - means[y]).T, bias=True) + 0.3 * np.diag(X.var(axis=0))
    w = np.linalg.solve(within, means[1] - means[0])
    found = FisherDiscriminant(ridge=0.3).fit(X, y).components_[0]
    np.testing.assert_allclose(found, w / np.linalg.norm(w))


def test_fisher_classifies_real_data():
    classifies_real_data(FisherDiscriminant(), {"ridge": [1e-9, 1]})


def test_singular_scatter_keeps_the_direction_that_separates():
    X, y = [[0, 0], [0, 2], [1, 1], [1, 3]], [0, 0, 1, 1]
    model = FisherDiscriminant().fit(X, y)
    assert model.components_[0] == pytest.approx([1, 0], abs=1e-6)
    assert model.score(X, y) == 1


def test_constant_features_give_fisher_the_priors():
    model = FisherDiscriminant().fit([[0.1]] * 4, [0, 1, 1, 1])
    assert model.predict_proba([[0.1], [5]]) == pytest.approx(np.tile([0.25, 0.75], (2, 1)))


@given(st.integers(0, 999))
def test_units_and_offsets_do_not_move_fishers_projection(seed):
    X, y = load_iris()
    moved = (X + 1e6) * 10.0 ** np.random.default_rng(seed).integers(-9, 9, 4)
    model = FisherDiscriminant()
    np.testing.assert_allclose(model.fit_transform(moved, y), model.fit_transform(X, y), atol=1e-6)


def test_data_frames_come_out_with_names_and_do_not_upset_prediction():
    X, y = load_iris()
    model = FisherDiscriminant().set_output(transform="pandas").fit(X, y)
    assert list(model.transform(X)) == ["fisherdiscriminant0", "fisherdiscriminant1"]
    assert model.score(X, y) == 0.98


@pytest.mark.parametrize("fun", ["logcosh", "cube"])
@pytest.mark.parametrize("q", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_ica_agrees_with_scikit_learn_up_to_sign_and_order(seed, q, fun):
    X = mixtures(seed)[1]
    options = {"fun": fun, "tol": 1e-12, "random_state": seed}
    ours = FastICA(q, **options).fit(X)
    theirs = decomposition.FastICA(q, **options).fit(X)
    match = ours.components_ @ theirs.mixing_
    np.testing.assert_allclose(np.sort(abs(match)), np.tile(np.eye(q)[-1], (q, 1)), atol=1e-4)
    np.testing.assert_allclose(ours.mixing_ @ match, theirs.mixing_, atol=1e-8)


@given(st.integers(0, 999))
def test_ica_recovers_sources_in_any_units_and_mixes_them_back(seed):
    sources, X = mixtures(seed)
    units = 10.0 ** np.random.default_rng(seed).integers(-9, 9, 3)
    model = FastICA(random_state=seed).fit(X * units)
    found = model.transform(X * units)
    assert likeness(sources, found).min() > 0.98
    np.testing.assert_allclose(np.cov(found.T, bias=True), np.eye(3), atol=1e-8)
    np.testing.assert_allclose(model.inverse_transform(found) / units, X, atol=1e-8)


def test_icas_sign_and_order_do_not_depend_on_the_start():
    first, *others = (FastICA(random_state=seed).fit(mixtures(0)[1]) for seed in range(5))
    for other in others:
        np.testing.assert_allclose(other.mixing_, first.mixing_, atol=0.01)


@pytest.mark.parametrize(("offset", "dtype"), [(0, float), (1e9, float), (0, np.float32)])
def test_deficient_rank_gives_fewer_sources_or_is_named(offset, dtype):
    sources = mixtures(0)[0][:, :2]
    X = (np.c_[sources, sources.sum(axis=1)] + offset).astype(dtype)
    found = FastICA(random_state=0).fit_transform(X)
    assert found.shape[1] == 2 and likeness(sources, found).min() > 0.99
    with pytest.raises(ValueError, match="rank 2"):
        FastICA(3).fit(X)


def test_ica_warns_at_its_cap_and_keeps_a_bounded_history(monkeypatch):
    X = np.random.default_rng(0).normal(size=(60, 12))
    with pytest.warns(ConvergenceWarning, match="after 2 steps"):
        FastICA(max_iter=2, random_state=0).fit(X)

    # Real runs converge sooner or later. This rule moves each direction to the next, for ever.
    def restless(S):
        return np.roll(S, 1, axis=0), np.zeros_like(S)

    monkeypatch.setattr("patlab.reduction._ica.CONTRASTS", {"logcosh": restless})
    with pytest.warns(ConvergenceWarning, match="after 700 steps"):
        model = FastICA(max_iter=700, random_state=0).fit(X)
    assert model.n_iter_ == 700 and len(model.history_) <= 500
    np.testing.assert_array_equal(model.history_[-1], model.components_)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (PCA(5), "n_components .* from 1 to 4"),
        (PCA(0), "n_components"),
        (PCA(1.5), "n_components"),
        (PCA(whiten="no"), "whiten"),
        (FisherDiscriminant(3), "n_components .* from 1 to 2"),
        (FisherDiscriminant(ridge=0), "ridge"),
        (FastICA(5), "rank 4"),
        (FastICA(fun="sine"), "fun"),
    ],
)
def test_impossible_parameters_are_named(model, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(*load_iris())


def test_impossible_data_are_named():
    with pytest.raises(ValueError, match="each of the 1 components, not 2"):
        PCA(1).fit(CROSS).inverse_transform(CROSS)
    with pytest.raises(ValueError, match="rank 0"):
        FastICA().fit(np.full((7, 2), 0.1))
    for model in (PCA(), FisherDiscriminant(), FastICA()):
        with pytest.raises(ValueError, match="too large to square"):
            model.fit(CROSS * 1e200, np.arange(20) % 2)


@pytest.mark.parametrize("model", [PCA(), FisherDiscriminant(), FastICA()], ids=repr)
def test_a_job_that_is_large_both_ways_is_refused(model):
    with pytest.raises(ValueError, match="limit is 10,000"):
        model.fit(np.broadcast_to(0.0, (10_001, 10_001)), np.arange(10_001) % 2)
