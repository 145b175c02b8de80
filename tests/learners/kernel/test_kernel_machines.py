import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from sklearn import kernel_ridge, svm
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import scale

from patlab.datasets import load_breast_cancer, load_diabetes, load_iris, make_blobs, make_moons
from patlab.kernels import Gaussian, Linear, Polynomial
from patlab.learners import (
    SVC,
    HebbClassifier,
    KernelHebb,
    KernelPerceptron,
    KernelRidge,
    Perceptron,
    Ridge,
)
from patlab.optimize import smo
from tests.contract import classifies_real_data, keeps_contract

CLASSIFIERS = [SVC, KernelHebb, KernelPerceptron]
MACHINES = [*CLASSIFIERS, KernelRidge]


def standardised(load):
    X, y = load()
    return scale(X), y


def scores(model, X):
    return getattr(model, "decision_function", model.predict)(X)


@pytest.mark.parametrize("machine", MACHINES)
def test_contract(machine):
    keeps_contract(machine())
    if machine in CLASSIFIERS:
        classifies_real_data(machine(), {"kernel__sigma": [1, 2]})


@pytest.mark.parametrize("seed", range(8))
def test_smo_finds_the_maximum_that_a_general_solver_finds(seed):
    rng = np.random.default_rng(seed)
    A, target = rng.normal(size=(12, rng.integers(2, 15))), rng.normal(size=12)
    K, low, high = A @ A.T, -rng.uniform(0, 1, 12), rng.uniform(0, 1, 12)
    low[0] = high[0] = 0
    start = rng.uniform(low, high)

    def loss(alpha):
        return alpha @ K @ alpha / 2 - target @ alpha

    same_sum = {"type": "eq", "fun": lambda alpha: alpha.sum() - start.sum()}
    theirs = minimize(loss, start, bounds=list(zip(low, high)), constraints=same_sum, tol=1e-12)
    ours = smo(K, target, low, high, start, tol=1e-9)
    assert loss(ours.alpha) == pytest.approx(theirs.fun, abs=1e-7)
    assert np.diff([loss(step.alpha) for step in ours.history]).max() < 1e-12
    for step in ours.history:
        assert ((low <= step.alpha) & (step.alpha <= high)).all()
        assert step.alpha.sum() == pytest.approx(start.sum())
    free = (low < ours.alpha) & (ours.alpha < high)
    np.testing.assert_allclose((target - K @ ours.alpha)[free], ours.offset, atol=1e-8)


def test_smo_with_no_room_to_move_returns_its_start():
    solution = smo(np.eye(2), [3, 5], 0, 1, start=1)
    assert solution.alpha.tolist() == [1, 1] and solution.n_iter == 0 and solution.offset == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((np.ones((2, 3)), 1, 0, 1), "square"),
        ((np.eye(2), [1, 2, 3], 0, 1), "length 2"),
        ((np.eye(2), np.nan, 0, 1), "NaN"),
        ((np.eye(2), 1, 0, 1, 2), "between low and high"),
    ],
)
def test_smo_names_what_is_wrong_with_a_problem(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        smo(*arguments)


@pytest.mark.parametrize("load", [load_breast_cancer, load_iris])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize(
    ("kernel", "options"),
    [
        (None, {}),
        (Linear(), {"kernel": "linear"}),
        (Polynomial(2, 1), {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 1}),
    ],
)
def test_the_svm_agrees_with_libsvm(load, class_weight, kernel, options):
    X, y = standardised(load)
    shared = {"C": 0.5, "class_weight": class_weight, "tol": 1e-7}
    ours, theirs = SVC(kernel=kernel, **shared).fit(X, y), svm.SVC(**options, **shared).fit(X, y)
    # libsvm keeps its kernel values in single precision.
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-3)
    assert set(ours.support_) == set(theirs.support_)
    assert ours.n_support_.tolist() == theirs.n_support_.tolist()


@pytest.mark.parametrize("seed", range(5))
def test_the_svm_meets_the_optimality_conditions(seed):
    X, y = make_moons(120, noise=0.3, random_state=seed)
    model = SVC(C=3, class_weight={1: 2}).fit(X, y)
    alpha, margins = np.zeros(len(y)), y * model.decision_function(X)
    alpha[model.support_] = model.dual_coef_[0]
    assert alpha.sum() == pytest.approx(0, abs=1e-9) and (alpha * y >= 0).all()
    assert (margins[alpha * y < np.where(y == 1, 6, 3)] >= 1 - model.tol).all()
    assert (margins[alpha != 0] <= 1 + model.tol).all()


@pytest.mark.parametrize("kernel", [None, Linear()])
def test_the_svm_takes_sparse_patterns(kernel):
    X, y = standardised(load_iris)
    X[np.abs(X) < 0.5] = 0
    dense, thin = (SVC(kernel=kernel, tol=1e-8).fit(A, y) for A in (X, sparse.csr_array(X)))
    assert sparse.issparse(thin.support_vectors_)
    for model, A in [(thin, X), (thin, sparse.coo_matrix(X)), (dense, sparse.csc_array(X))]:
        np.testing.assert_allclose(scores(model, A), scores(dense, X), atol=1e-5)


def test_only_the_linear_svm_has_weights():
    X, y = standardised(load_breast_cancer)
    ours, theirs = SVC(kernel=Linear(), tol=1e-6), svm.SVC(kernel="linear", tol=1e-6)
    np.testing.assert_allclose(ours.fit(X, y).coef_, theirs.fit(X, y).coef_, atol=1e-4)
    assert not hasattr(SVC().fit(X, y), "coef_") and not hasattr(SVC(), "coef_")


def test_a_badly_scaled_svm_stops_and_warns():
    with pytest.warns(ConvergenceWarning, match="Standardise"):
        model = SVC(kernel=Linear()).fit([[0], [1e4], [2e4], [3e4]], [0, 1, 0, 1])
    assert model.n_iter_ == [model.max_iter] and len(model.history_[0]) < 250
    assert np.isfinite(model.decision_function([[5e3]])).all()


@pytest.mark.parametrize("load", [load_breast_cancer, load_iris])
def test_linear_kernel_hebb_is_hebb(load):
    X, y = load()
    n_classes = len(set(y))
    dual = KernelHebb(Linear()).fit(X, y)
    primal = HebbClassifier(priors=np.full(n_classes, 1 / n_classes)).fit(X, y)
    np.testing.assert_allclose(dual.dual_coef_ @ X, primal.coef_, atol=1e-9)
    assert np.ptp(dual.intercept_ - primal.intercept_) < 1e-9  # a shared term decides nothing
    assert (dual.predict(X) == primal.predict(X)).all()


@pytest.mark.parametrize("load", [load_breast_cancer, load_iris])
@pytest.mark.parametrize("options", [{}, {"average": False}, {"class_weight": "balanced"}])
def test_the_linear_kernel_perceptron_takes_the_perceptrons_steps(load, options):
    X, y = standardised(load)
    dual, primal = KernelPerceptron(Linear(), **options).fit(X, y), Perceptron(**options).fit(X, y)
    assert dual.n_mistakes_ == primal.n_mistakes_ == len(dual.history_)
    np.testing.assert_allclose(scores(dual, X), scores(primal, X), atol=1e-8)


def test_the_kernel_perceptron_on_line_is_one_ordered_pass():
    X, y = make_blobs(90, spread=1.5, random_state=0)
    on_line = KernelPerceptron(Gaussian(1))
    for batch in np.array_split(np.arange(90), 7):
        on_line.partial_fit(X[batch], y[batch], classes=[0, 1, 2])
    with pytest.warns(ConvergenceWarning):
        at_once = KernelPerceptron(Gaussian(1), max_iter=1, shuffle=False).fit(X, y)
    np.testing.assert_allclose(scores(on_line, X), scores(at_once, X), atol=1e-12)
    assert np.array_equal(on_line.support_vectors_, X[on_line.support_])


def test_kernel_hebb_on_line_is_one_fit_and_an_unseen_class_never_wins():
    X, y = standardised(load_iris)
    on_line = KernelHebb(Gaussian(2)).partial_fit(X[:70], y[:70], classes=np.unique(y))
    assert "virginica" not in on_line.predict(X)
    on_line.partial_fit(X[70:], y[70:])
    np.testing.assert_allclose(scores(on_line, X), scores(KernelHebb(Gaussian(2)).fit(X, y), X))


def test_kernel_ridge_agrees_with_ridge_and_with_scikit_learn():
    X, y = load_diabetes()
    Y = np.column_stack([y, np.log(y)])
    dual, primal = KernelRidge(30, Linear()).fit(X, Y), Ridge(30).fit(X, Y)
    np.testing.assert_allclose(dual.predict(X), primal.predict(X), rtol=1e-7)
    np.testing.assert_allclose(dual.intercept_, primal.intercept_, rtol=1e-7)
    ours = KernelRidge(0.1, Gaussian(50), fit_intercept=False).fit(X, y)
    theirs = kernel_ridge.KernelRidge(0.1, kernel="rbf", gamma=50**-2).fit(X, y)
    np.testing.assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-6)


def test_kernel_ridge_refuses_a_kernel_with_a_negative_eigenvalue():
    with pytest.raises(ValueError, match="not positive semidefinite"):
        KernelRidge(0.1, lambda A, B: np.abs(A - B.T)).fit([[0], [1], [2]], [0, 1, 0])


@pytest.mark.parametrize(
    "model",
    [machine() for machine in MACHINES]
    + [machine(kernel=Linear()) for machine in (SVC, KernelHebb, KernelRidge)],
    ids=repr,
)
def test_a_large_offset_changes_nothing_and_nor_does_the_unit_of_a_gaussian(model):
    X, y = make_moons(80, noise=0.2, random_state=1)
    moved = (X + 1e8) * (1 if model.kernel else 1e-6)
    expected = scores(clone(model).fit(X, y), X)
    np.testing.assert_allclose(scores(clone(model).fit(moved, y), moved), expected, atol=5e-3)


@pytest.mark.parametrize("machine", MACHINES)
def test_contradictory_rows_give_finite_scores(machine):
    assert np.isfinite(scores(machine().fit([[3.0]] * 4, [0, 1, 1, 1]), [[3.0], [9.0]])).all()


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize(
    ("kernel", "cause"),
    [("rbf", "Gaussian"), (Polynomial(400), "infinity"), (lambda A, B: A[:, 0], "shape")],
)
def test_a_bad_kernel_is_named(machine, kernel, cause):
    with pytest.raises(ValueError, match=cause):
        machine(kernel=kernel).fit([[10], [20], [30]], [0, 1, 1])


@pytest.mark.parametrize("machine", [KernelPerceptron, KernelRidge])
def test_too_many_patterns_are_refused(machine):
    with pytest.raises(ValueError, match="limit is 12,909 patterns"):
        machine().fit(np.zeros((12_910, 1)), np.arange(12_910) % 2)


def test_too_many_pairs_of_classes_are_refused():
    with pytest.raises(ValueError, match="500 classes.* 5.0 GB of memory"):
        SVC().fit(np.zeros((2500, 1)), np.arange(2500) % 500)


@pytest.mark.parametrize("machine", MACHINES)
def test_prediction_never_holds_the_whole_table_of_kernel_values(machine):
    model = machine(kernel=Gaussian(0.2)).fit(*make_moons(200, noise=0.3, random_state=0))
    queries = np.zeros((50_000, 2))
    tracemalloc.start()
    model.predict(queries)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kernel", [Gaussian(2), Linear(), Polynomial(2, 1)], ids=repr)
def test_kernel_rows_on_demand_give_the_machine_of_the_whole_matrix(form, kernel, monkeypatch):
    X, y = standardised(load_iris)
    whole = SVC(kernel=kernel, tol=1e-8).fit(form(X), y)
    for module in "learners._kernel.svm", "_core.gram":
        monkeypatch.setattr(f"patlab.{module}.CACHE", 500)  # room for five rows
    by_rows = SVC(kernel=kernel, tol=1e-8).fit(form(X), y)
    np.testing.assert_allclose(scores(by_rows, X), scores(whole, X), atol=1e-5)


def test_the_svm_fits_20000_patterns_in_a_tenth_of_the_memory_of_their_matrix():
    X, y = make_moons(20_000, noise=0.15, random_state=0)
    tracemalloc.start()
    ours = SVC(kernel=Gaussian(1)).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 10
    expected = svm.SVC(gamma=1).fit(X, y).decision_function(X[:500])
    np.testing.assert_allclose(ours.decision_function(X[:500]), expected, atol=0.02)


@pytest.mark.parametrize("machine", [KernelHebb, KernelPerceptron])
@pytest.mark.parametrize("rows", [[0], [0, 1], [0] * 50])
def test_a_first_batch_that_cannot_set_the_width_asks_for_one(machine, rows):
    X, y = load_iris()
    with pytest.warns(UserWarning, match=r"width.*Gaussian\(sigma="):
        machine().partial_fit(100 * X[rows], y[rows], classes=np.unique(y))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("machine", [KernelHebb, KernelPerceptron])
@pytest.mark.parametrize(("kernel", "first"), [(Gaussian(100), 1), (None, 30)])
def test_a_stream_learns_given_a_width_or_a_fair_first_batch(machine, kernel, first):
    X, y = load_iris()
    model, order = machine(kernel), np.random.default_rng(0).permutation(150)
    for rows in np.split(order, range(first, 150)):
        model.partial_fit(100 * X[rows], y[rows], classes=np.unique(y))
    assert model.score(100 * X, y) > 0.85
