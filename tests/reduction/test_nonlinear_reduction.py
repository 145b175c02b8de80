import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn import decomposition
from sklearn.exceptions import ConvergenceWarning

from patlab.datasets import load_iris, make_blobs, make_rings
from patlab.kernels import Gaussian, Linear, Polynomial
from patlab.optimize import gradient_descent
from patlab.reduction import (
    PCA,
    Autoencoder,
    FisherDiscriminant,
    KernelFisherDiscriminant,
    KernelPCA,
)
from tests.contract import classifies_real_data, keeps_contract

IRIS, SPECIES = load_iris()
KERNEL_METHODS = [KernelPCA, KernelFisherDiscriminant]


def same_up_to_signs(A, B, atol=1e-7):
    np.testing.assert_allclose(A * np.sign((A * B).sum(axis=0)), B, atol=atol)


def lookup(K):
    """The kernel whose matrix, for the patterns [0], [1], [2], ..., is K."""
    return lambda A, B: np.array(K)[A.astype(int), B.astype(int).T]


def error(model, X):
    return np.mean((X - model.inverse_transform(model.transform(X))) ** 2)


@pytest.mark.parametrize(
    "model", [KernelPCA(2), KernelFisherDiscriminant(), Autoencoder(max_iter=3)], ids=repr
)
def test_contract(model):
    keeps_contract(model)


@pytest.mark.parametrize("m", [60, 400])
@pytest.mark.parametrize(
    ("kernel", "options"),
    [
        (Gaussian(2), {"kernel": "rbf", "gamma": 1 / 4}),
        (Gaussian(0.2), {"kernel": "rbf", "gamma": 25}),
        (Polynomial(3, 1), {"kernel": "poly", "degree": 3, "gamma": 1, "coef0": 1}),
    ],
    ids=repr,
)
def test_kernel_pca_agrees_with_scikit_learn_on_old_and_new_points(kernel, options, m):
    X, new = make_rings(m, random_state=0).X, make_rings(900, random_state=1).X
    ours, theirs = KernelPCA(5, kernel), decomposition.KernelPCA(5, eigen_solver="dense", **options)
    np.testing.assert_allclose(ours.fit_transform(X), theirs.fit_transform(X), atol=1e-7)
    np.testing.assert_allclose(ours.eigenvalues_, theirs.eigenvalues_)
    np.testing.assert_allclose(ours.transform(new), theirs.transform(new), atol=1e-7)


@pytest.mark.parametrize("sigma", [1e-4, 0.01, 0.3])
def test_equal_and_nearly_equal_eigenvalues_are_all_found(sigma):
    angles = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    X = np.column_stack([np.cos(angles), np.sin(angles)])
    expected = np.linalg.eigvalsh(Gaussian(sigma)(X, X))[::-1][1:7]
    np.testing.assert_allclose(KernelPCA(6, Gaussian(sigma)).fit(X).eigenvalues_, expected)


@given(st.integers(0, 999), st.integers(3, 12), st.integers(1, 12))
def test_linear_kernel_pca_is_pca(seed, m, n):
    X, new = np.random.default_rng(seed).normal(3, size=(2, m, n))
    ours, plain = KernelPCA(kernel=Linear()).fit(X), PCA(min(m - 1, n)).fit(X)
    same_up_to_signs(ours.transform(new), plain.transform(new), atol=1e-6)
    np.testing.assert_allclose(ours.eigenvalues_ / (m - 1), plain.explained_variance_, atol=1e-9)


def test_linear_kernel_fisher_is_fisher_for_three_classes_and_new_points():
    X, y = IRIS[:125], SPECIES[:125]
    ours = KernelFisherDiscriminant(kernel=Linear(), ridge=1e-9).fit(X, y)
    plain = FisherDiscriminant().fit(X, y)
    np.testing.assert_allclose(ours.transform(IRIS), plain.transform(IRIS), atol=1e-4)
    np.testing.assert_allclose(ours.fisher_ratios_, plain.fisher_ratios_, rtol=1e-5)
    np.testing.assert_allclose(ours.predict_proba(IRIS), plain.predict_proba(IRIS), atol=1e-4)


def test_quadratic_kernel_fisher_is_fisher_with_a_ridge_on_the_explicit_map():
    X, y = make_rings(50, noise=0.3, random_state=0)
    mapped = np.einsum("ij,ik->ijk", X, X).reshape(50, 4)
    means = np.where(y[:, None] == 1, mapped[y == 1].mean(axis=0), mapped[y == -1].mean(axis=0))
    within = np.cov((mapped - means).T, bias=True) + 0.1 * mapped.var(axis=0).sum() * np.eye(4)
    w = np.linalg.solve(within, means[1] - means[0])
    expected = (mapped - mapped.mean(axis=0)) @ w / np.sqrt(w @ within @ w)
    found = KernelFisherDiscriminant(kernel=Polynomial(2), ridge=0.1).fit_transform(X, y)
    np.testing.assert_allclose(found[:, 0], expected)


def test_kernel_fisher_classifies_real_data():
    classifies_real_data(KernelFisherDiscriminant(), {"kernel__sigma": [1, 3]})


def test_singular_scatter_keeps_the_direction_that_separates():
    X, y = [[0, 0], [0, 2], [1, 1], [1, 3]], [0, 0, 1, 1]
    model = KernelFisherDiscriminant(kernel=Linear(), ridge=1e-9).fit(X, y)
    w = np.diff(model.transform([[0, 1], [0, 0], [1, 0]]).ravel())[::-1]
    assert w / np.linalg.norm(w) == pytest.approx([1, 0], abs=1e-6)
    assert model.score(X, y) == 1


@pytest.mark.parametrize("ridge", [1e-3, 1e-9])
def test_more_classes_than_dimensions_give_an_empty_direction(ridge):
    X, y = make_blobs(90, [[0], [5], [10]], random_state=0)
    model = KernelFisherDiscriminant(kernel=Linear(), ridge=ridge).fit(X, y)
    assert not model.transform(X)[:, 1].any() and model.score(X, y) == 1


def test_identical_patterns_give_the_priors_or_are_named():
    X, y = np.full((4, 2), 0.1), [0, 1, 1, 1]
    for kernel in (None, Linear(), Polynomial(3)):
        model = KernelFisherDiscriminant(kernel=kernel).fit(X, y)
        assert model.predict_proba([[5, 5]])[0] == pytest.approx([0.25, 0.75])
        with pytest.raises(ValueError, match="no positive eigenvalue"):
            KernelPCA(kernel=kernel).fit(X)


@pytest.mark.parametrize("q", [None, 1, 3])
def test_a_negative_eigenvalue_gives_one_component_and_a_warning(q):
    X, kernel = [[0], [1], [2]], lookup([[1, 2, 0], [2, 1, 0], [0, 0, 1]])
    with pytest.warns(UserWarning, match="negative eigenvalue"):
        Z = KernelPCA(q, kernel).fit(X).transform(X)
    assert Z.shape == (3, 1) and np.isfinite(Z).all()
    with pytest.raises(ValueError, match="negative eigenvalue"):
        KernelFisherDiscriminant(kernel=kernel).fit(X, [0, 1, 1])


@pytest.mark.filterwarnings("error")
def test_rounding_is_not_taken_for_a_negative_eigenvalue_or_a_component():
    assert KernelPCA(kernel=lambda A, B: A @ B.T).fit(IRIS + 100).n_components_ == 4


def test_deficient_rank_gives_fewer_components_and_a_warning():
    with pytest.warns(UserWarning, match="rank 3"):
        Z = KernelPCA(5, Polynomial(2)).fit_transform(make_rings(300, random_state=0).X)
    assert Z.shape == (300, 3)


@pytest.mark.parametrize("method", KERNEL_METHODS)
@pytest.mark.parametrize("kernel", [Linear(), None], ids=repr)
def test_a_large_offset_changes_nothing(method, kernel):
    near, far = (method(2, kernel).fit(X, SPECIES).transform(X) for X in (IRIS, IRIS + 1e9))
    np.testing.assert_allclose(far, near, atol=1e-4)


@pytest.mark.parametrize("method", KERNEL_METHODS)
def test_later_changes_to_the_training_patterns_do_not_reach_the_model(method):
    X = IRIS.copy()
    model = method(2).fit(X, SPECIES)
    before = model.transform(IRIS)
    X[:] = 0
    np.testing.assert_array_equal(model.transform(IRIS), before)


@pytest.mark.parametrize("method", KERNEL_METHODS)
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_components": 151}, "n_components"),
        ({"kernel": Polynomial(400)}, "NaN or infinity"),
        ({"kernel": lambda A, B: (A * B).sum(axis=1)}, "shape"),
        ({"kernel": lambda A, B: A @ (B**2).T}, "not symmetric"),
    ],
)
def test_impossible_parameters_are_named(method, options, cause):
    with pytest.raises(ValueError, match=cause):
        method(**options).fit(IRIS, SPECIES)


@pytest.mark.parametrize("method", KERNEL_METHODS)
def test_too_many_patterns_are_refused(method):
    with pytest.raises(ValueError, match="limit is (10,000|11,180) patterns"):
        method().fit(np.zeros((11_181, 1)), np.arange(11_181) % 2)


@pytest.mark.parametrize("hidden", [(), (3,), (4, 3)])
def test_the_autoencoder_descends_the_gradient_of_its_own_error(hidden, monkeypatch):
    objectives = []

    def spy(objective, *args, **options):
        objectives.append(objective)
        return gradient_descent(objective, *args, **options)

    monkeypatch.setattr("patlab.reduction._autoencoder.gradient_descent", spy)
    model = Autoencoder(2, hidden, max_iter=2, tol=None, random_state=0).fit(IRIS)

    def share_lost(w):
        return np.mean((IRIS - model.reconstruct(IRIS, w)) ** 2) / IRIS.var(axis=0).mean()

    risk, gradient = objectives[0](model.weights_)
    assert risk == pytest.approx(share_lost(model.weights_))
    np.testing.assert_allclose(gradient, approx_fprime(model.weights_, share_lost), atol=1e-6)
    np.testing.assert_allclose(
        model.reconstruct(IRIS), model.inverse_transform(model.transform(IRIS))
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_linear_autoencoder_reaches_pca_and_no_further(seed):
    model = Autoencoder(1, (), max_iter=600, tol=None, random_state=seed).fit(IRIS)
    assert 1 <= error(model, IRIS) / error(PCA(1).fit(IRIS), IRIS) < 1.01


@pytest.mark.parametrize("seed", range(3))
def test_the_default_autoencoder_follows_a_curve_in_any_units(seed):
    t = np.random.default_rng(seed).uniform(-1, 1, 400)
    X = (np.column_stack([t, t**2, t**3]) + 1e9) * 1000.0 ** (seed - 1)
    model = Autoencoder(1, random_state=seed).fit(X[:200])
    assert error(model, X[200:]) < error(PCA(1).fit(X[:200]), X[200:]) / 10


def test_the_autoencoder_warns_at_its_cap_and_keeps_a_bounded_history():
    with pytest.warns(ConvergenceWarning, match="after 5 steps"):
        Autoencoder(max_iter=5, random_state=0).fit(IRIS)
    model = Autoencoder(1, 2, max_iter=600, tol=None, random_state=0).fit(IRIS[:9])
    assert model.n_iter_ == model.history_[-1].epoch == 600 and len(model.history_) <= 500


def test_divergence_is_named():
    with pytest.raises(ValueError, match="diverged. Lower learning_rate_init"):
        Autoencoder(learning_rate_init=1e9, random_state=0).fit(IRIS)


@pytest.mark.parametrize("hidden", [(0,), (2.5,), "wide", None])
def test_impossible_layers_are_named(hidden):
    with pytest.raises(ValueError, match="hidden_layer_sizes"):
        Autoencoder(hidden_layer_sizes=hidden).fit(IRIS)


@pytest.mark.parametrize("sigma", [0.4, 0.5, 0.7, 1])
def test_kernel_pca_finds_every_copy_of_a_repeated_eigenvalue(sigma):
    corners = np.indices([2] * 9).reshape(9, -1).T  # of a cube, whose nine axes are all alike
    r = np.exp(-1 / sigma**2)
    for q in (5, 8, 9):
        found = KernelPCA(q, Gaussian(sigma)).fit(corners).eigenvalues_
        assert found == pytest.approx([(1 - r) * (1 + r) ** 8] * q)
