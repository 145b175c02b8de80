import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn import linear_model, neural_network
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler

from patlab.datasets import load_iris, make_moons
from patlab.learners import MLPClassifier
from tests.contract import classifies_real_data, keeps_contract

IRIS = StandardScaler().fit_transform(load_iris().X), load_iris().y
MOONS = tuple(make_moons(60, 0.3, random_state=0))


def test_contract():
    keeps_contract(MLPClassifier((8,), max_iter=40, learning_rate_init=0.05, random_state=0))
    classifies_real_data(MLPClassifier(random_state=0), {"hidden_layer_sizes": [4, (4, 4)]})


@pytest.mark.parametrize("data", [IRIS, MOONS])
@pytest.mark.parametrize("solver", ["sgd", "adam"])
@pytest.mark.parametrize("activation", ["relu", "tanh", "logistic", "identity"])
def test_from_the_same_weights_it_takes_scikit_learns_steps(data, solver, activation):
    X, y = data
    shared = {"solver": solver, "alpha": 0.5, "learning_rate_init": 0.05, "batch_size": len(y)}
    ours = MLPClassifier((5, 4, 3), activation, max_iter=8, tol=None, random_state=0, **shared)
    start = ours.fit(X, y).network_.layers(ours.history_[0].weights.copy())

    theirs = neural_network.MLPClassifier((5, 4, 3), activation, momentum=0, **shared)
    theirs.partial_fit(X, y, classes=np.unique(y))
    theirs.coefs_, theirs.intercepts_ = [W for W, _, _ in start], [b for _, b, _ in start]
    del theirs._optimizer
    for _ in range(8):
        theirs.partial_fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-7)
    np.testing.assert_allclose(ours.loss_curve_, theirs.loss_curve_[1:], atol=1e-7)


@pytest.mark.parametrize("class_weight", [None, {1: 4}])
def test_without_hidden_layers_it_is_logistic_regression(class_weight):
    options = {"solver": "sgd", "learning_rate_init": 1.5, "max_iter": 400, "tol": None}
    ours = MLPClassifier((), alpha=2, class_weight=class_weight, random_state=0, **options)
    theirs = linear_model.LogisticRegression(C=0.5, class_weight=class_weight, tol=1e-10)
    np.testing.assert_allclose(ours.fit(*MOONS).coefs_[0].T, theirs.fit(*MOONS).coef_, atol=1e-5)


def test_partial_fit_takes_the_same_steps_as_fit_and_carries_on_after_it():
    X, y = IRIS
    whole = MLPClassifier((6,), alpha=0, batch_size=32, max_iter=5, tol=None, random_state=0)
    online = clone(whole)
    for _ in range(5):
        online.partial_fit(sparse.csr_array(X), y, classes=np.unique(y))
    np.testing.assert_allclose(online.predict_proba(X), whole.fit(X, y).predict_proba(X))
    whole.partial_fit(X, y)
    assert [step.epoch for step in whole.history_] == list(range(7)) and whole.n_iter_ == 6
    assert whole.loss_curve_[-1] < whole.loss_curve_[-2]


def test_early_stopping_keeps_the_weights_with_the_least_held_out_loss():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 20)), np.arange(100) % 2  # noise, which can only be memorised
    assert MLPClassifier(random_state=0).fit(X, y).score(X, y) == 1
    model = MLPClassifier(early_stopping=True, validation_fraction=0.3, random_state=0).fit(X, y)
    best = min(model.history_, key=lambda step: step.monitored)
    assert model.n_iter_ == best.epoch + 10 and model.score(X, y) < 0.9
    assert np.array_equal(model.decision_function(X), model.network_.output(best.weights, X)[:, 0])


def test_early_stopping_never_holds_out_a_whole_class():
    model = MLPClassifier(early_stopping=True, tol=None, max_iter=100, random_state=0)
    X, y = [[-1], [-1.1], [-0.9], [1]], [0, 0, 0, 1]
    assert model.fit(X, y).predict(X).tolist() == y
    with pytest.raises(ValueError, match="at least two patterns"):
        model.fit([[0], [1]], [0, 1])


def test_the_cap_and_divergence_warn_and_leave_finite_weights():
    with pytest.warns(ConvergenceWarning, match="after 3 steps"):
        MLPClassifier(max_iter=3).fit(*MOONS)
    model = MLPClassifier((8, 8), solver="sgd", learning_rate_init=1e4, random_state=0)
    with pytest.warns(ConvergenceWarning, match="diverged"):
        assert np.isfinite(model.fit(*MOONS).predict_proba(MOONS[0])).all()
    with pytest.warns(ConvergenceWarning, match="diverged"):
        model.set_params(learning_rate_init=1e200, batch_size=5).partial_fit(*MOONS)
    assert np.isfinite(model.predict_proba(MOONS[0])).all()


@pytest.mark.parametrize(
    "bad",
    [{"hidden_layer_sizes": (4, 0)}, {"hidden_layer_sizes": 2.5}, {"activation": "step"}]
    + [{"solver": "lbfgs"}, {"validation_fraction": 1}, {"class_weight": "even"}],
)
def test_impossible_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        MLPClassifier(**bad).fit(*MOONS)


def test_prediction_works_in_blocks():
    model = MLPClassifier((200,), max_iter=1, tol=None).fit(*MOONS)
    tracemalloc.start()
    model.predict(np.zeros((100_000, 2)))  # the hidden layer at once would take 160 MB
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
