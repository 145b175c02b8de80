"""The primer's cases by hand, against numpy and scipy."""

import numpy as np
import pytest
from scipy import optimize, stats


def test_the_gradients(lecture):
    gradient, rng = lecture.numerical_gradient, np.random.default_rng(0)
    assert np.allclose(gradient(lecture.bowl, np.array([2.0, 1.0])), [4, 6])
    assert np.allclose(lecture.by_formula, lecture.by_differences)
    assert np.allclose(gradient(lambda w: 2 * w[0] * w[0] ** 2, np.array([5.0])), 150)
    a, b, w = rng.normal(size=(3, 2))
    W = np.array([[2.0, 0.5], [-1.0, 3.0]])
    assert np.allclose(gradient(lambda w: w @ lecture.A @ w, w), 2 * lecture.A @ w)
    assert np.allclose(gradient(lambda v: a @ v.reshape(2, 2) @ b, W.ravel()), np.outer(a, b).flat)
    of_log_det = gradient(lambda v: np.log(np.linalg.det(v.reshape(2, 2))), W.ravel())
    assert np.allclose(of_log_det, np.linalg.inv(W).T.ravel())


def test_the_matrices(lecture):
    assert np.allclose(lecture.eigenvalues, [1, 3])
    assert np.allclose(lecture.s, np.sqrt([45, 5]))
    assert np.allclose(np.abs(lecture.Vt), np.sqrt(0.5))
    assert lecture.density_ratio == pytest.approx(np.exp((8 - 8 / 3) / 2))


def test_the_most_likely_gaussian(lecture):
    best = optimize.minimize(lambda p: -lecture.log_likelihood(*p), [3, 2])
    assert np.allclose(best.x, [4, np.sqrt(6)], atol=1e-3) and round(best.fun, 2) == 11.57


def test_entropy_and_divergence(lecture):
    p, q = np.random.default_rng(0).dirichlet(np.ones(4), size=2)
    assert lecture.entropy(p) == pytest.approx(stats.entropy(p, base=2))
    assert lecture.divergence(p, q) == pytest.approx(stats.entropy(p, q, base=2))


def test_newton_doubles_the_correct_digits(lecture):
    errors = np.abs(np.subtract(lecture.path, np.log(2)))
    assert (errors[1:] < errors[:-1] ** 2).all() and round(lecture.path[2], 3) == 0.736


def test_the_dual_function(lecture):
    for alpha in (0, 0.5, 2, 3):
        assert lecture.dual(alpha) == pytest.approx(alpha - alpha**2 / 4, abs=1e-9)
