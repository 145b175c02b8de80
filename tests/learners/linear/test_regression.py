import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler

from patlab.datasets import load_breast_cancer, load_diabetes, load_iris, load_wine, make_moons
from patlab.learners import LogisticRegression, Ridge
from tests.contract import classifies_real_data, keeps_contract


def exact_logistic(**options):
    return linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-12, **options)


def test_contracts():
    keeps_contract(Ridge())
    keeps_contract(LogisticRegression())
    classifies_real_data(LogisticRegression(), {"C": [0.1, 10]})


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_logistic_regression_finds_scikit_learns_weights_on_raw_data(load, class_weight, container):
    X, y = load()
    ours = LogisticRegression(0.5, class_weight=class_weight, tol=1e-9).fit(container(X), y)
    theirs = exact_logistic(C=0.5, class_weight=class_weight).fit(X, y)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)
    np.testing.assert_allclose(ours.predict_proba(container(X)), theirs.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_the_default_tolerance_gives_probabilities_to_two_decimals(load):
    X, y = load()
    ours, theirs = LogisticRegression().fit(X, y), exact_logistic().fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=3e-3)


def test_a_class_weight_of_three_is_three_copies():
    X, y = make_moons(60, 0.3, random_state=0)
    copies = np.where(y == 1, 3, 1)
    weighted = LogisticRegression(class_weight={1: 3}).fit(X, y)
    copied = LogisticRegression().fit(np.repeat(X, copies, axis=0), np.repeat(y, copies))
    np.testing.assert_allclose(weighted.coef_, copied.coef_, atol=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_offsets_change_nothing_and_without_a_penalty_nor_do_units(seed):
    X, y = make_moons(80, 0.4, random_state=seed)
    moved = (X + 1e6) * 10.0 ** np.random.default_rng(seed).integers(-9, 9, 2)
    for model, other, method in [
        (LogisticRegression(np.inf), moved, "decision_function"),
        (LogisticRegression(), X + 1e9, "decision_function"),
        (Ridge(0), moved, "predict"),
        (Ridge(), X + 1e9, "predict"),
    ]:
        expected = getattr(model.fit(X, y), method)(X)
        np.testing.assert_allclose(getattr(model.fit(other, y), method)(other), expected, atol=1e-4)


@pytest.mark.parametrize("C", [1, np.inf])
def test_a_constant_feature_gives_the_priors(C):
    model = LogisticRegression(C).fit([[0.1]] * 4, [0, 1, 1, 1])
    assert model.predict_proba([[0.1], [9]]) == pytest.approx(np.tile([0.25, 0.75], (2, 1)), 1e-3)


def test_bad_scaling_converges_and_separable_classes_leave_finite_weights():
    X, y = [[0], [1e4], [2e4], [3e4]], [0, 1, 0, 1]
    model = LogisticRegression().fit(X, y)
    assert model.coef_ == pytest.approx(exact_logistic().fit(X, y).coef_, rel=1e-3)
    assert LogisticRegression(np.inf).fit(X, [0, 0, 1, 1]).predict(X).tolist() == [0, 0, 1, 1]
    with pytest.raises(ValueError, match="too large to square"):
        model.fit(np.multiply(X, 1e200), y)


def test_the_cap_warns_and_the_history_leads_to_the_weights():
    X, y = load_iris()
    with pytest.warns(ConvergenceWarning, match="after 3 steps"):
        model = LogisticRegression(max_iter=3).fit(X, y)
    assert [step.epoch for step in model.history_] == [0, 1, 2, 3]
    assert (np.diff([step.risk for step in model.history_]) < 0).all()
    assert np.array_equal(model.history_[-1].weights, np.vstack([model.coef_.T, model.intercept_]))


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_stream_leads_to_the_batch_solution(container, class_weight):
    rng = np.random.default_rng(0)
    y = rng.choice(3, 6000, p=[0.7, 0.2, 0.1])
    X = StandardScaler().fit_transform(rng.normal(np.eye(3)[y]))
    online = LogisticRegression(class_weight=class_weight)
    for rows in np.split(np.arange(6000), [1, 100, 3000]):
        online.partial_fit(container(X[rows]), y[rows], classes=[0, 1, 2])
    batch = LogisticRegression(class_weight=class_weight).fit(X, y)
    assert np.abs(online.predict_proba(X) - batch.predict_proba(X)).mean() < 0.04


@pytest.mark.parametrize("alpha", [0, 0.1, 1000])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_ridge_finds_scikit_learns_weights(alpha, container):
    X, y = load_diabetes()
    for target in (y, np.column_stack([y, np.log(y)])):
        ours = Ridge(alpha).fit(container(X), target)
        theirs = linear_model.Ridge(alpha, solver="svd").fit(X, target)
        np.testing.assert_allclose(ours.coef_, theirs.coef_, rtol=1e-6)
        np.testing.assert_allclose(ours.predict(container(X)), theirs.predict(X), rtol=1e-6)


@pytest.mark.parametrize("alpha", [0, 2])
def test_ridge_with_far_more_features_than_patterns(alpha):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(12, 20_000)), rng.normal(size=12)
    theirs = linear_model.Ridge(alpha) if alpha else linear_model.LinearRegression()
    np.testing.assert_allclose(Ridge(alpha).fit(X, y).coef_, theirs.fit(X, y).coef_, atol=1e-12)


def test_least_squares_shares_a_weight_between_copies_and_gives_a_constant_none():
    x = np.array([0.0, 1, 3, 7, 8, 9, 11])
    model = Ridge(0).fit(np.column_stack([x, x, np.full(7, 0.1)]), 4 * x + 1)
    assert [*model.coef_, model.intercept_] == pytest.approx([2, 2, 0, 1])


def test_least_squares_survives_a_polynomial_basis_of_high_degree():
    x = np.linspace(0, 1, 40)
    powers = x[:, None] ** np.arange(1, 13)
    assert Ridge(0).fit(powers, np.sin(9 * x)).predict(powers) == pytest.approx(
        np.sin(9 * x), abs=1e-4
    )


@pytest.mark.parametrize("model", [Ridge(), LogisticRegression()])
def test_sparse_patterns_stay_sparse(model):
    X, y = sparse.eye_array(20_000, format="csr"), np.arange(20_000) % 2  # 3.2 GB if dense
    tracemalloc.start()
    predicted = model.fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6 and np.array_equal(predicted > 0.5, y)


def test_ridge_refuses_what_cannot_fit_and_warns_at_its_cap(monkeypatch):
    with pytest.raises(ValueError, match="limit is 10,000"):
        Ridge().fit(np.broadcast_to(0.0, (10_001, 10_001)), np.zeros(10_001))
    monkeypatch.setattr("patlab.learners._linear.ridge.MAX_ITER", 2)
    X, y = load_diabetes()
    with pytest.warns(ConvergenceWarning, match="Raise alpha"):
        Ridge().fit(sparse.csr_array(X), y)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("alpha", [0, 1])
@pytest.mark.parametrize("difference", [0, 1e3, 1e9])
@pytest.mark.parametrize("shape", [(200, 3), (40, 60)])
def test_ridge_beside_two_nearly_equal_times_in_nanoseconds(shape, difference, alpha, container):
    rng = np.random.default_rng(0)
    ordinary, start = rng.normal(size=shape), 1.7e18 + 1e16 * rng.random(shape[0])
    y = ordinary[:, :3] @ [1, 2, 3]
    X = container(np.column_stack([ordinary, start, start + difference * rng.random(len(y))]))
    model = Ridge(alpha).fit(X, y)
    assert model.score(X, y) > 0.999
    if shape[1] == 3:
        assert model.coef_[:3] == pytest.approx([1, 2, 3], rel=0.02)
