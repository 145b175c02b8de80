import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics
from sklearn.exceptions import ConvergenceWarning

from patlab import optimize
from patlab.optimize import Network, gradient_descent


def differences(function, w, h=1e-6):
    return np.array([function(w + e) - function(w - e) for e in h * np.eye(len(w))]) / (2 * h)


def least_squares(seed, m=40):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, 3)) * [1, 2, 0.7]
    y = X @ [1, -2, 3] + rng.normal(size=m)

    def objective(w, rows=slice(None)):
        value, slope = optimize.squared_loss(y[rows], X[rows] @ w)
        return value.mean(), X[rows].T @ slope / len(slope)

    return objective, np.linalg.lstsq(X, y)[0], np.linalg.eigvalsh(2 * X.T @ X / m)[-1]


def bowl(w):
    return np.sum(w**2), 2 * w


@pytest.mark.parametrize(
    "name", ["zero_one", "squared", "perceptron", "hinge", "logistic", "exponential"]
)
def test_each_slope_is_the_derivative_of_its_loss(name):
    loss, rng = getattr(optimize, f"{name}_loss"), np.random.default_rng(0)
    y, f = rng.choice([-1, 1], 30), rng.normal(0, 2, 30)
    expected = differences(lambda f: loss(y, f).value.sum(), f)
    np.testing.assert_allclose(loss(y, f).slope, expected, atol=1e-6)
    with pytest.raises(ValueError, match="same shape"):
        loss(y, f[:, None])


def test_the_losses_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    y, f, F = rng.choice([-1, 1], 30), rng.normal(size=30), rng.normal(size=(30, 3))
    codes, P = np.arange(30) % 3, np.exp(F) / np.exp(F).sum(axis=1, keepdims=True)
    for ours, theirs in [
        (optimize.zero_one_loss(y, f), metrics.zero_one_loss(y, np.sign(f))),
        (optimize.squared_loss(y, f), metrics.mean_squared_error(y, f)),
        (optimize.hinge_loss(y, f), metrics.hinge_loss(y, f)),
        (optimize.logistic_loss(y, f), metrics.log_loss(y, 1 / (1 + np.exp(-f)))),
        (optimize.cross_entropy_loss(np.eye(3)[codes], F), metrics.log_loss(codes, P)),
    ]:
        assert ours.value.mean() == pytest.approx(theirs)


def test_huge_outputs_do_not_overflow_and_other_labels_are_refused():
    assert optimize.logistic_loss([1, -1], [1e4, 1e4]).value.tolist() == [0, 1e4]
    assert optimize.cross_entropy_loss([[0, 1]], [[1e4, 0]]).value.tolist() == [1e4]
    with pytest.raises(ValueError, match="-1 and \\+1"):
        optimize.hinge_loss([0, 1], [0.5, 0.5])


@pytest.mark.parametrize("seed", range(4))
def test_batch_descent_reaches_the_closed_form_just_below_the_limit_and_not_above(seed):
    objective, best, curvature = least_squares(seed)
    below = gradient_descent(objective, np.zeros(3), 1.96 / curvature)
    assert below.outcome == "converged" and (np.diff(below.risks) < 1e-12).all()
    np.testing.assert_allclose(below.weights, best, atol=1e-5)
    with pytest.warns(ConvergenceWarning, match="diverged"):
        above = gradient_descent(objective, np.zeros(3), 2.04 / curvature)
    assert above.outcome == "diverged" and np.isfinite(above.weights).all()


@pytest.mark.parametrize(
    "options",
    [{}, {"monitor": np.linalg.norm}, {"n_patterns": 40}, {"n_patterns": 40, "batch_size": 40}],
)
@pytest.mark.parametrize("factor", [2.5, 1e300])
def test_divergence_is_never_called_convergence(options, factor):
    objective, _, curvature = least_squares(0)
    descent = gradient_descent(
        objective, np.zeros(3), factor / curvature, warn=False, random_state=0, **options
    )
    assert descent.outcome == "diverged"
    assert np.isfinite(descent.weights).all() and np.isfinite(descent.risks).all()


@pytest.mark.parametrize("rule", ["plain", "adam"])
def test_stochastic_descent_with_a_falling_step_nears_the_minimum(rule):
    objective, best, _ = least_squares(1)
    options = {"rule": rule, "n_patterns": 40, "batch_size": 7, "max_iter": 150, "tol": None}
    first, again = (
        gradient_descent(objective, [0, 0, 0], lambda t: 4 / (40 + t), random_state=3, **options)
        for _ in range(2)
    )
    np.testing.assert_allclose(first.weights, best, atol=0.05)
    assert np.array_equal(first.weights, again.weights)


def test_an_epoch_meets_every_pattern_once_in_a_new_order():
    met = []

    def objective(w, rows):
        met.extend(rows)
        return bowl(w)

    gradient_descent(
        objective, [1], n_patterns=11, batch_size=4, max_iter=2, tol=None, random_state=0
    )
    assert sorted(met[11:22]) == sorted(met[22:]) == list(range(11)) and met[11:22] != met[22:]


def test_adam_first_moves_every_weight_by_eta():
    descent = gradient_descent(bowl, [1e3, -0.5], 0.1, rule="adam", max_iter=1, tol=None)
    assert descent.weights == pytest.approx([999.9, -0.4])


def test_the_cap_warns_and_the_history_is_bounded():
    with pytest.warns(ConvergenceWarning, match="after 2,000 steps"):
        descent = gradient_descent(bowl, [1], 1e-5, max_iter=2000)
    assert (descent.outcome, descent.n_iter, len(descent.risks)) == ("capped", 2000, 2001)
    assert len(descent.history) <= 500
    assert [descent.history[0].epoch, descent.history[-1].epoch] == [0, 2000]
    assert len(gradient_descent(bowl, np.ones(100_000), max_iter=30, tol=None).history) <= 10
    assert gradient_descent(bowl, [1], 0.5, max_iter=1).outcome == "converged"


def test_a_monitor_stops_the_descent_and_picks_its_weights():
    descent = gradient_descent(bowl, [8], 0.25, monitor=lambda w: abs(w[0] - 2), patience=3)
    assert (descent.weights.tolist(), descent.n_iter) == ([2], 5)
    assert [step.monitored for step in descent.history[:3]] == [6, 2, 0]


@pytest.mark.parametrize(
    "bad",
    [{"eta": 0}, {"rule": "newton"}, {"max_iter": 0}, {"tol": -1}, {"n_patterns": 0}]
    + [{"batch_size": 0.5}, {"patience": 0}, {"start": [np.nan]}, {"start": []}],
)
def test_impossible_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        gradient_descent(bowl, **{"start": [1.0]} | bad)


@given(
    st.lists(st.sampled_from(["identity", "logistic", "tanh", "relu"]), min_size=1, max_size=5),
    st.sampled_from([optimize.squared_loss, optimize.cross_entropy_loss]),
    st.sampled_from([np.asarray, sparse.csr_array]),
)
def test_back_propagation_matches_finite_differences(activations, loss, container):
    rng = np.random.default_rng(len(activations))
    network = Network([*rng.integers(1, 4, len(activations)), 3], activations)
    X, Y = container(rng.normal(size=(6, network.sizes[0]))), np.eye(3)[np.arange(6) % 3]
    objective = network.objective(X, Y, loss, decay=0.3, weights=rng.uniform(0.5, 2, 6))
    w, rows = network.start(rng), np.array([4, 0, 2, 5])
    expected = differences(lambda w: objective(w, rows)[0], w)
    np.testing.assert_allclose(objective(w, rows)[1], expected, atol=1e-6)


def test_a_network_can_be_run_in_parts():
    network = Network([3, 4, 2, 3], ["tanh", "identity", "relu"])
    w, X = network.start(0), np.random.default_rng(0).normal(size=(20_000, 3))
    (W, b, _), (V, c, _), _ = network.layers(w)
    middle = network.output(w, X, last=2)
    np.testing.assert_allclose(middle, np.tanh(X @ W + b) @ V + c, atol=1e-12)
    np.testing.assert_allclose(network.output(w, middle, first=2), network.output(w, X))
    with pytest.raises(ValueError, match="must have shape"):
        network.output(w[1:], X)
    with pytest.raises(ValueError, match="one activation for each"):
        Network([3, 4, 2], ["tanh"])
