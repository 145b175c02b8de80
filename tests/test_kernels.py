import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import pairwise
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from patlab import clustering, learners, reduction
from patlab.datasets import make_blobs, make_rings
from patlab.kernels import Gaussian, Linear, Polynomial
from patlab.reduction import KernelFisherDiscriminant

KERNELS = [Linear(), Polynomial(2), Polynomial(3, offset=1.5), Gaussian(2)]
KERNEL_METHODS = [
    method
    for package in (clustering, learners, reduction)
    for method in (getattr(package, name) for name in package.__all__)
    if hasattr(method, "get_params") and "kernel" in method._get_param_names()
]
X, Y = make_blobs(40, [[0, 0], [3, 3]], random_state=0)


def seeded(method, **options):
    model = method(**options)
    settings = {"random_state": 0, "n_clusters": 2}
    return model.set_params(**{k: v for k, v in settings.items() if k in model.get_params()})


def answers(model, patterns):
    """The finest thing that a fitted model says about each pattern."""
    for name in ("transform", "decision_function", "predict"):
        if hasattr(model, name):
            return getattr(model, name)(patterns)
    return model.labels_[: len(patterns)]


@given(st.integers(0, 999), st.integers(1, 12), st.integers(1, 9))
def test_the_formulae_agree_with_scikit_learn(seed, n, degree):
    rng = np.random.default_rng(seed)
    A, B, sigma = rng.normal(size=(5, n)), rng.normal(size=(3, n)), rng.uniform(0.5, 5)
    np.testing.assert_allclose(Linear()(A, B), pairwise.linear_kernel(A, B))
    np.testing.assert_allclose(Gaussian(sigma)(A, B), pairwise.rbf_kernel(A, B, 1 / sigma**2))
    np.testing.assert_allclose(Polynomial(degree)(A, B), (A @ B.T) ** degree)
    np.testing.assert_allclose(
        Polynomial(degree, 2)(A, B), pairwise.polynomial_kernel(A, B, degree, gamma=1, coef0=2)
    )


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
@given(seed=st.integers(0, 999), n=st.integers(1, 12))
def test_kernel_matrices_are_symmetric_and_never_negative(kernel, seed, n):
    A = np.random.default_rng(seed).normal(size=(15, n))
    K = kernel(A, A)
    np.testing.assert_allclose(K, K.T)
    assert np.linalg.eigvalsh(K).min() > -1e-12 * K.max()


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_lists_whole_numbers_and_sparse_matrices_give_the_same_and_are_left_alone(kernel):
    A = np.random.default_rng(0).poisson(0.5, (6, 10)).astype(float)
    expected, before = kernel(A, A[:4]), A.copy()
    for form in (np.ndarray.tolist, np.uint8, sparse.csr_matrix, sparse.csr_array):
        for found in (kernel(form(A), form(A[:4])), kernel(A, form(A[:4]))):
            assert type(found) is np.ndarray
            np.testing.assert_allclose(found, expected)
    np.testing.assert_array_equal(A, before)


@pytest.mark.parametrize("n", [2, 20])
def test_a_large_offset_does_not_move_the_gaussian(n):
    A = np.random.default_rng(0).normal(size=(6, n))
    np.testing.assert_allclose(Gaussian(3)(A + 1e9, A + 1e9), Gaussian(3)(A, A), atol=1e-6)


def test_extreme_widths_give_their_limits():
    np.testing.assert_array_equal(Gaussian(1e-200)(X, X), np.eye(len(X)))
    np.testing.assert_array_equal(Gaussian(1e300)(X, X), 1)


@pytest.mark.parametrize(
    ("kernel", "B", "cause"),
    [
        (Gaussian(), X, "Give the Gaussian kernel a sigma"),
        (Gaussian(0), X, "sigma"),
        (Gaussian(np.nan), X, "sigma"),
        (Polynomial(0), X, "degree"),
        (Polynomial(2.5), X, "degree"),
        (Polynomial(2, offset=-1), X, "offset"),
        (Linear(), X[:, :1], "equally many columns"),
        (Gaussian(1), X[0], "two matrices"),
    ],
)
def test_impossible_calls_are_named(kernel, B, cause):
    with pytest.raises(ValueError, match=cause):
        kernel(X, B)


def test_an_open_width_is_the_spread_of_the_patterns_or_else_one():
    def width(patterns):
        return KernelFisherDiscriminant()._fit_kernel(patterns).sigma

    square = np.array([[0.0, 0], [6, 0], [0, 8], [6, 8]])
    for form in (square, square + 1e9, sparse.csr_array(square), sparse.csr_matrix(square)):
        assert width(form) == pytest.approx(5)
    assert width(np.full((7, 2), 0.1)) == 1


@pytest.mark.parametrize("method", KERNEL_METHODS)
class TestEveryKernelMethod:
    def test_any_function_serves_as_a_kernel(self, method):
        def bell(A, B):
            return np.exp(-((A[:, None] - B) ** 2).sum(axis=2) / 4)

        plain, ours = (seeded(method, kernel=k).fit(X, Y) for k in (bell, Gaussian(2)))
        np.testing.assert_allclose(answers(plain, X[:9]), answers(ours, X[:9]), atol=0.01)

    @pytest.mark.parametrize("kernel", [None, Gaussian()], ids=repr)
    def test_an_open_width_is_set_in_fit_and_never_by_the_batch(self, method, kernel):
        model = seeded(method, kernel=kernel).fit(X, Y)
        sigma = model.kernel_.sigma
        batch = np.vstack([X[:3], 100 * X])
        np.testing.assert_allclose(answers(model, batch)[:3], answers(model, X[:3]), atol=1e-6)
        assert pickle.loads(pickle.dumps(model)).kernel_.sigma == sigma
        assert model.kernel is kernel and getattr(kernel, "sigma", None) is None
        assert model.fit(4 * X, Y).kernel_.sigma == pytest.approx(4 * sigma)

    def test_setting_a_width_changes_no_other_estimator(self, method):
        shared = Gaussian(1)
        for options in ({}, {"kernel": shared}):
            model, other = seeded(method, **options), seeded(method, **options)
            assert clone(model.set_params(kernel__sigma=2.5)).fit(X, Y).kernel_.sigma == 2.5
            assert other.fit(X, Y).kernel_.sigma != 2.5
        assert shared.sigma == 1 and method().kernel is None

    @pytest.mark.parametrize("kernel", ["rbf", Gaussian], ids=["a name", "a class"])
    def test_what_is_no_kernel_is_refused_with_an_example(self, method, kernel):
        with pytest.raises(ValueError, match=r"such as Gaussian\(sigma=1\)"):
            seeded(method, kernel=kernel).fit(X, Y)


def test_a_grid_search_tunes_the_default_kernel_and_a_kernel_that_it_supplies():
    rings, model = make_rings(60, random_state=0), KernelFisherDiscriminant()
    search = GridSearchCV(model, {"kernel__sigma": [1e-3, 1]}, cv=2).fit(*rings)
    assert search.best_estimator_.kernel_.sigma == 1 and model.kernel is None

    kernel, step = Polynomial(5), "kernelfisherdiscriminant"
    grid = {f"{step}__kernel": [kernel], f"{step}__kernel__degree": [1, 2, 3]}
    search = GridSearchCV(make_pipeline(model), grid, cv=2).fit(*rings)
    assert search.best_estimator_[0].kernel_.degree == 2 and kernel.degree == 5
