"""Hebb's rule and the perceptron."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import linear_model, neighbors
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import check_class_weight_classifiers

from patlab.datasets import load_digits, load_iris, load_wine, make_blobs, make_moons, make_xor
from patlab.learners import HebbClassifier, Perceptron
from tests.contract import classifies_real_data, keeps_contract

both = pytest.mark.parametrize("model", [HebbClassifier(), Perceptron()], ids=repr)


def weights(model):
    return np.column_stack([model.coef_, model.intercept_])


def close(found, expected, atol=1e-9):
    np.testing.assert_allclose(found, expected, atol=atol)


def test_contract():
    keeps_contract(HebbClassifier())
    check_class_weight_classifiers("Perceptron", Perceptron(average=False))
    reason = "A class that is all right causes no more steps, and the average lags behind that."
    keeps_contract(Perceptron(), waived={"check_class_weight_classifiers": reason})
    # Iris is the hardest for both: its features are correlated, and one class lies in the middle.
    classifies_real_data(HebbClassifier(), {"priors": [None, [0.5, 0.5]]}, floor=0.8)
    classifies_real_data(Perceptron(), {"class_weight": [None, "balanced"]}, floor=0.8)


def test_hebb_is_the_sum_of_labelled_patterns_on_balanced_classes():
    X, y = make_moons(50, random_state=0)
    close(HebbClassifier().fit(X + 3, y).coef_[0], y @ (X + 3) / 25)


def test_hebb_with_equal_priors_is_the_nearest_mean():
    X, y = load_wine()
    expected = neighbors.NearestCentroid().fit(X, y).predict(X)
    assert np.array_equal(HebbClassifier([1 / 3] * 3).fit(X, y).predict(X), expected)


def test_hebb_is_naive_bayes_with_one_variance():
    X, y = load_wine()
    X, (_, codes, counts) = scale(X), np.unique(y, return_inverse=True, return_counts=True)
    means = np.array([X[codes == c].mean(axis=0) for c in range(3)])
    variance = np.mean((X - means[codes]) ** 2)
    log_joint = np.log(counts) - cdist(X, means, "sqeuclidean") / (2 * variance)
    scores = HebbClassifier().fit(X, y).decision_function(X)
    close(np.diff(scores) / variance, np.diff(log_joint), 1e-6)


@given(st.integers(0, 999))
def test_hebb_ignores_offsets_and_a_common_unit(seed):
    (X, y), rng = load_iris(), np.random.default_rng(seed)
    X, y, unit = X[30:], y[30:], 10.0 ** rng.integers(-9, 9)
    moved = (X + rng.uniform(-1e9, 1e9, 4)) * unit
    found = HebbClassifier().fit(moved, y).decision_function(moved) / unit**2
    close(found, HebbClassifier().fit(X, y).decision_function(X), 1e-4)


@pytest.mark.parametrize("values", [(1.7e9, 1.7e9 + 1), (1e-9, 3e-9)])
def test_hebb_parts_close_values(values):
    X = np.array(values)[:, None]
    assert HebbClassifier().fit(X, [0, 1]).score(X, [0, 1]) == 1


@both
def test_identical_patterns_get_the_commoner_label(model):
    assert clone(model).fit([[3]] * 8, [0] + [1] * 7).predict([[3]]) == [1]


def test_hebb_learns_the_same_from_batches():
    X, y = load_iris()
    online = HebbClassifier().partial_fit(X[:1], y[:1], classes=np.unique(y))
    assert set(online.predict(X)) == {y[0]}
    for batch in np.array_split(np.arange(1, 150), 7):
        online.partial_fit(X[batch], y[batch])
    close(weights(online), weights(HebbClassifier().fit(X, y)))


@pytest.mark.parametrize("n_classes", [2, 10])
def test_the_perceptron_makes_scikit_learns_corrections(n_classes):
    X, y = load_digits()
    X, y = X[:400], y[:400] % n_classes
    with pytest.warns(ConvergenceWarning, match="3 steps.*no hyperplane"):
        ours = Perceptron(max_iter=3, average=False, shuffle=False).fit(X, y)
    theirs = linear_model.Perceptron(max_iter=3, tol=None, shuffle=False).fit(X, y)
    assert np.array_equal(weights(ours), weights(theirs))


def test_weighted_steps_their_average_and_the_history_match_a_plain_loop():
    X, y = make_moons(90, noise=0.4, random_state=0)
    model = Perceptron(class_weight={1: 3})
    for batch in np.array_split(np.arange(90), 4):
        model.partial_fit(X[batch], y[batch], classes=[-1, 1])

    w, visited, corrected = np.zeros(3), [], [np.zeros(3)]
    for z, label in zip(np.column_stack([X, np.ones(90)]), y):
        if label * (w @ z) <= 0:
            w = w + (3 if label == 1 else 1) * label * z
            corrected.append(w)
        visited.append(w)
    close(weights(model)[0], np.mean(visited, axis=0))
    close([step.weights[0] for step in model.history_], corrected)
    assert model.n_mistakes_ == len(corrected) - 1


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_history_of_several_neurons_follows_the_visits(form):
    X, y = load_digits()
    X, y = X[:100], y[:100]
    model = Perceptron(average=False).partial_fit(form(X), y, classes=np.arange(10))
    W, expected = np.zeros((10, 65)), []
    for i, z in enumerate(np.column_stack([X, np.ones(100)])):
        targets = np.where(np.arange(10) == y[i], 1, -1)
        if (wrong := targets * (W @ z) <= 0).any():
            W = W + np.outer(targets * wrong, z)
            expected.append((i, W.tolist()))
    assert [(i, V.tolist()) for i, V in model.history_[1:]] == expected
    assert np.array_equal(weights(model), W)


@given(st.integers(0, 999))
def test_the_mistake_bound(seed):
    rng = np.random.default_rng(seed)
    Z, u = np.column_stack([rng.normal(size=(80, 3)), np.ones(80)]), rng.normal(size=4)
    u[-1] /= 10
    heights = Z @ u / np.linalg.norm(u)
    Z, heights = Z[abs(heights) > 0.2], heights[abs(heights) > 0.2]
    X, y = Z[:, :-1], np.sign(heights)
    model = Perceptron(n_iter_no_change=None, random_state=seed).fit(X, y)
    assert model.converged_ and model.score(X, y) == 1
    assert model.n_mistakes_ <= (Z**2).sum(axis=1).max() / (heights**2).min()
    moves = np.diff([step.weights[0] for step in model.history_], axis=0)
    close(moves, [y[step.pattern] * Z[step.pattern] for step in model.history_[1:]])


@pytest.mark.parametrize(
    ("X", "y"), [tuple(make_xor(100, random_state=0)), ([[0], [1e4], [2e4], [3e4]], [0, 1, 0, 1])]
)
def test_inseparable_classes_end_promptly_or_at_the_cap_with_a_bounded_history(X, y):
    model = Perceptron().fit(X, y)
    assert not model.converged_ and model.n_iter_ < 50
    with pytest.warns(ConvergenceWarning):
        model = Perceptron(300, n_iter_no_change=None, average=False).fit(X, y)
    assert len(model.history_) <= 500 < model.n_mistakes_
    assert np.array_equal(model.history_[-1].weights, weights(model))


@pytest.mark.parametrize(
    "fair", [HebbClassifier(priors=[0.5, 0.5]), Perceptron(class_weight="balanced")], ids=repr
)
@pytest.mark.parametrize("seed", range(3))
def test_a_rare_class_can_be_given_its_due(fair, seed):
    X, y = make_blobs(400, [[0, 0]] * 9 + [[1, 0]], random_state=seed)
    rare = y == 9
    plain, fair = type(fair)().fit(X, rare), clone(fair).fit(X, rare)
    assert fair.predict(X[rare]).mean() > plain.predict(X[rare]).mean() + 0.2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"class_weight": "even"}, "class_weight must be"),
        ({"class_weight": {0: 2}}, r"names \[0\]"),
        ({"class_weight": {1: -2}}, r"class_weight\[1\]"),
        ({"average": "no"}, "average"),
        ({"max_iter": 0}, "max_iter"),
        ({"n_iter_no_change": 0}, "n_iter_no_change"),
    ],
)
def test_impossible_parameters_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        Perceptron(**options).fit([[0], [1]], [-1, 1])


def test_a_stream_cannot_be_balanced():
    with pytest.raises(ValueError, match="class_weight as a dict"):
        Perceptron(class_weight="balanced").partial_fit([[0]], [1], classes=[-1, 1])


@both
@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_matrix])
def test_sparse_input_gives_the_dense_answer(model, form):
    X, y = load_digits()
    X, y = X[:200] * (np.arange(200) % 9 > 0)[:, None], y[:200]  # some rows are empty
    close(weights(clone(model).fit(form(X), y)), weights(clone(model).fit(X, y)))


@both
def test_sparse_input_is_never_made_dense(model):
    X, y = sparse.eye_array(2000, 50_000, format="csr"), np.arange(2000) % 2  # 800 MB if dense
    tracemalloc.start()
    accuracy = clone(model).fit(X, y).score(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accuracy == 1 and peak < 25e6
