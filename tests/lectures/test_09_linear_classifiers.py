from math import comb

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.preprocessing import PolynomialFeatures

from patlab.learners import HebbClassifier, Perceptron


def separable(X, y):
    """Whether some w and b give y f(x) >= 1 for every pattern, by linear programming."""
    signed = y[:, None] * np.column_stack([X, np.ones(len(X))])
    return linprog(0 * signed[0], -signed, -np.ones(len(y)), bounds=(None, None)).success


def test_the_loops_in_the_page_agree_with_their_peers(lecture):
    assert np.allclose(lecture.path, [step.weights[0] for step in lecture.textbook.history_])
    assert np.allclose(lecture.path[-1], [*lecture.theirs.coef_[0], *lecture.theirs.intercept_])
    assert np.allclose(lecture.w_hebb, lecture.packaged.coef_)
    assert np.allclose(lecture.b_hebb, lecture.packaged.intercept_)
    decisions = np.sign(lecture.X @ lecture.w_hebb + lecture.b_hebb)
    assert np.array_equal(decisions, lecture.nearest_mean.predict(lecture.X))
    assert np.sum(decisions != lecture.y) == 1


def test_the_cases_by_hand(lecture):
    points, labels = np.array([[4, 2], [0, 0]]), np.array([1, -1])
    assert lecture.margin(np.array([3, 4]), -10, points, labels) == 2
    assert lecture.margin(np.array([6, 8]), -20, points, -labels) == -2
    w, _ = lecture.hebb(np.array([[3, 1], [-1, 0], [1, 1], [-1, -2]]), np.array([1, -1, 1, -1]))
    assert w.tolist() == [6, 4]
    assert lecture.small_path.tolist() == [[0, 0], [2, 1], [2, 0], [2, -1]]
    assert np.sign(lecture.with_product(lecture.corners) @ [0, 0, -1]).tolist() == [-1, 1, 1, -1]


def test_hebb_the_means_and_naive_bayes_give_one_direction(lecture):
    hebb, means, naive, fisher = (w / np.linalg.norm(w) for w in lecture.directions.values())
    assert lecture.y.sum() == 0
    np.testing.assert_allclose([means, naive], [hebb, hebb], atol=1e-12)
    assert not np.allclose(fisher, hebb, atol=1e-3)
    naive = lecture.directions["naive Bayes, one variance"]
    assert np.allclose(naive, (lecture.plus - lecture.minus) / lecture.sigma**2)


def test_hebbs_two_weaknesses(lecture):
    plain, scaled, slanted = (np.sum(rule(X) != y) for _, rule, X, y in lecture.trials)
    assert scaled == 0 and plain > 5 and slanted > 20
    assert separable(lecture.X_slanted, lecture.y_slanted)
    larger = lecture.X_unequal[lecture.y_unequal == 1].mean(axis=0)
    assert lecture.w_plain @ larger > 0.98 * np.linalg.norm(lecture.w_plain) * np.hypot(*larger)


def test_the_mistake_bound(lecture):
    assert (lecture.mistakes < lecture.bounds / 2).all()
    assert np.corrcoef(np.log([lecture.bounds, lecture.mistakes]))[0, 1] > 0.9
    patterns, path, t = lecture.augment(lecture.X), lecture.path, np.arange(len(lecture.path))
    u = np.array([2, -2, 0.5]) / np.linalg.norm([2, -2, 0.5])
    gamma, R = np.min(lecture.y * (patterns @ u)), np.linalg.norm(patterns, axis=1).max()
    chain = [t * gamma, path @ u, np.linalg.norm(path, axis=1), R * np.sqrt(t)]
    assert gamma > 0 and (np.diff(chain, axis=0) >= 0).all()
    moved = lecture.moved_path
    assert lecture.margin(moved[-1, :2], moved[-1, 2], lecture.X + [-10, 10], lecture.y) > 0
    assert len(moved) > 50 * len(path)


def test_xor_needs_a_feature_map(lecture):
    corners = lecture.corners
    for X, y in [(corners, -corners.prod(axis=1)), (lecture.X_xor, lecture.y_xor)]:
        assert not separable(X, y) and separable(lecture.with_product(X), y)
    assert lecture.straight.score(lecture.X_xor, lecture.y_xor) < 0.8
    assert np.array_equal(lecture.mapped_rule(lecture.X_xor), lecture.y_xor)
    assert lecture.w_xor[2] < -5 * np.abs(lecture.w_xor[:2]).max()


def test_the_answers_under_the_explorers(lecture):
    X, y = lecture.X, lecture.y
    found = lecture.margin(lecture.w_last, lecture.b_last, X, y)
    assert lecture.margin(np.array([2, -2]), 0.5, X, y) > 5 * found > 0
    assert not separable(X[:, :1], y) and not separable(X[:, 1:], y)
    assert lecture.error_counts[-1] == 0 and (np.diff(lecture.error_counts) > 0).any()
    culprits = [step.pattern for step in lecture.textbook.history_[1:]]
    assert len(set(culprits[2:])) <= 3
    kept = sorted(set(culprits))
    assert np.allclose(lecture.perceptron(X[kept], y[kept]), lecture.path)


def test_legendre_features_allow_the_same_boundaries_as_plain_powers(lecture):
    points = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    both = [lecture.polynomial_map(points, 4), PolynomialFeatures(4).fit_transform(points)]
    assert np.linalg.matrix_rank(np.hstack(both)) == both[0].shape[1] + 1 == both[1].shape[1]
    assert lecture.polynomial_map(points, 10).shape[1] == 65
    assert round(comb(64 + 3, 3) - 1, -3) == 48_000


def test_degree_three_is_needed_and_more_does_harm_on_average(lecture):
    for half in np.split(lecture.degree_errors, 2):
        training, test = half.mean(axis=0).T
        assert test[2] < 0.65 * test[:2].min() and test[2] + 0.02 < test[-1]
        assert training[-1] < min(training[2], 0.015)


def test_the_average_settles_and_the_last_weights_do_not(lecture):
    last, averaged = (np.array(errors[50:]) for errors in lecture.stream_errors.values())
    assert averaged.max() < 0.18 and last.max() >= 0.5


@pytest.mark.parametrize("seed", range(5))
def test_the_last_weights_follow_a_change_sooner_than_the_average_or_hebb(lecture, seed):
    stream = lecture.drifting_stream(np.random.default_rng(seed))
    quick, *slow = (
        lecture.predict_then_learn(model, stream)[42:52].mean()
        for model in (Perceptron(average=False), Perceptron(), HebbClassifier())
    )
    assert quick < 0.05 and min(slow) > 0.5


def test_the_claims_on_real_data(lecture):
    hebb, perceptron, linear = (np.array(row[1:]) for row in lecture.real_rows)
    assert (perceptron < hebb).all() and (perceptron[1:] < linear[1:] + 0.015).all()
    assert perceptron[0] > 3 * linear[0]
    test = lecture.pixels_test, lecture.digit_test
    hebb, perceptron = (1 - model.score(*test) for model in lecture.readers.values())
    assert perceptron < 0.6 * hebb
    template = lecture.pixels[lecture.digit == 0].mean(axis=0) - lecture.pixels.mean(axis=0)
    assert np.allclose(lecture.readers["Hebb's rule"].coef_[0], template)


def test_the_sheets_answers_on_paper(sheet):
    applicant, w = np.array([[1, 2]]), np.array([2, 1])
    reached = sheet.variables["onto_boundary"](applicant, w, -14)
    assert np.allclose(reached, [[5, 4]]) and round(np.linalg.norm(reached - applicant), 2) == 4.47

    X, y = np.array([[2], [-2], [1], [3]]), np.array([1, -1, 1, -1])
    last, mean = sheet.variables["averaged_perceptron"](X, y, 1)
    assert last.tolist() == [-1, 0] and mean.tolist() == [1.25, 0.75] and not separable(X, y)
    wrong = [np.flatnonzero(y * (w * X[:, 0] + b) <= 0).tolist() for w, b in (last, mean)]
    assert wrong == [[0, 1, 2], [3]]


@pytest.mark.parametrize("seed", range(5))
def test_the_sheets_mean_weights_vary_less_and_err_less(sheet, seed):
    X, y = sheet.variables["lengths"], sheet.variables["signs"]
    assert not separable(X, y)
    runs = sheet.variables["train_in_many_orders"](seed)
    last, mean = (np.std(np.arctan2(W[:, 1], W[:, 0])) for W in runs)
    assert last > 2 * mean
    last, mean = (np.mean(y * (W[:, :2] @ X.T + W[:, 2:]) <= 0) for W in runs)
    assert last > mean


@pytest.mark.parametrize(
    ("seed", "method"), list(enumerate(["competing_neurons", "logistic_neurons"] * 2))
)
def test_the_sheets_experiment_supports_the_model_answer(sheet, seed, method):
    counts = sheet.variables["count_errors"](sheet.variables[method], seed)
    separate, together, setosa, versicolor, virginica = map(np.median, counts.values())
    assert together < 0.7 * separate and versicolor > 50 and max(setosa, virginica) < 10

    X, middle = sheet.variables["petals"], sheet.variables["codes"] == 1
    squared = np.column_stack([X, X[:, 0] ** 2])
    assert Perceptron(random_state=seed).fit(squared, middle).score(squared, middle) > 0.9


ASSEMBLING = []
