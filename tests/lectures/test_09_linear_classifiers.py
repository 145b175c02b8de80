import numpy as np
import pytest
from scipy.optimize import linprog

from patlab.learners import HebbClassifier, Perceptron


def separable(X, y):
    """Whether some w and b give y f(x) >= 1 for every pattern, by linear programming."""
    signed = y[:, None] * np.column_stack([X, np.ones(len(X))])
    return linprog(0 * signed[0], -signed, -np.ones(len(y)), bounds=(None, None)).success


def test_hebb_the_means_and_naive_bayes_give_one_direction(lecture):
    hebb, means, naive, fisher = (w / np.linalg.norm(w) for w in lecture.directions.values())
    assert lecture.y.sum() == 0
    np.testing.assert_allclose([means, naive], [hebb, hebb], atol=1e-12)
    assert not np.allclose(fisher, hebb, atol=1e-3)


def test_hebbs_two_weaknesses(lecture):
    plain, scaled, slanted = (np.sum(rule(X) != y) for _, rule, X, y in lecture.trials)
    assert scaled == 0 and plain > 5 and slanted > 20
    assert separable(lecture.X_slanted, lecture.y_slanted)


def test_the_mistake_bound(lecture):
    assert (lecture.mistakes < lecture.bounds / 2).all()
    assert np.corrcoef(np.log([lecture.bounds, lecture.mistakes]))[0, 1] > 0.9
    last = lecture.path[-1]
    gamma = np.min(lecture.y * (lecture.Z @ last)) / np.linalg.norm(last)
    assert 0 < gamma < np.linalg.norm(lecture.Z, axis=1).max() / np.sqrt(len(lecture.path) - 1)
    assert lecture.moved.converged_ and lecture.moved.n_mistakes_ > 50 * lecture.classic.n_mistakes_


def test_xor_needs_a_feature_map(lecture):
    corners = lecture.corners
    for X, y in [(corners, -corners.prod(axis=1)), (lecture.X_xor, lecture.y_xor)]:
        assert not separable(X, y) and separable(lecture.with_product(X), y)
    assert lecture.flat.score(lecture.X_xor, lecture.y_xor) < 0.8
    assert lecture.lifted.score(lecture.with_product(lecture.X_xor), lecture.y_xor) == 1


def test_the_answers_under_the_explorers(lecture):
    X, y = lecture.X, lecture.y
    assert (y * (X @ [2, -2] + 0.5) > 0).all()
    assert not separable(X[:, :1], y) and not separable(X[:, 1:], y)
    assert lecture.error_counts[-1] == 0 and (np.diff(lecture.error_counts) > 0).any()
    assert len({step.pattern for step in lecture.classic.history_[3:]}) <= 3
    assert not lecture.degree_errors[2:, 0].any()


def test_degree_three_is_needed_and_more_does_harm_on_average(lecture):
    runs = np.array([lecture.degree_errors, *(lecture.fit_degrees(s)[3] for s in (1, 2, 3))])
    tests = runs[:, :, 1]
    assert (tests[:, 2] < 0.6 * tests[:, :2].min(axis=1)).all()
    assert tests[:, 2].mean() + 0.01 < tests[:, -2:].mean()


def test_the_average_settles_and_the_last_weights_do_not(lecture):
    last, averaged = (np.array(errors[50:]) for errors in lecture.wander.values())
    assert averaged.max() < 0.18 and last.max() > 0.3


@pytest.mark.parametrize("seed", range(3))
def test_the_perceptron_follows_a_change_sooner_than_hebb(lecture, seed):
    quick, slow = (
        lecture.predict_then_learn(model, lecture.stream(np.random.default_rng(seed)))[42:60].mean()
        for model in (Perceptron(average=False), HebbClassifier())
    )
    assert quick < 0.05 and slow > 0.5


def test_the_claims_on_real_data(lecture):
    hebb, perceptron, linear = map(np.array, lecture.real_errors.values())
    assert (perceptron < hebb).all() and (perceptron[1:] < linear[1:] + 0.015).all()
    assert perceptron[0] > 3 * linear[0]
    assert lecture.digit_errors["Perceptron"] < 0.6 * lecture.digit_errors["Hebb's rule"]
    assert all(lecture.agreements.values())


def test_the_experiment_supports_the_model_answer(sheet):
    X, y = sheet.variables["petals"], sheet.variables["codes"]
    separate, together = np.transpose(sheet.variables["counts"])
    assert np.mean(together < separate) >= 0.75
    assert Perceptron().fit(X, y == 1).score(X, y == 1) < 0.7
    squared = np.column_stack([X, X[:, 0] ** 2])
    assert Perceptron().fit(squared, y == 1).score(squared, y == 1) > 0.9


MISTAKES = {
    "onto_boundary": [
        ("(w @ w)", "np.linalg.norm(w)", "second division"),
        (" / (w @ w)", "", "not a distance"),
        ("X - np", "X + np", "moves away"),
        (" + b, w", ", w", "bias is missing"),
        ("X @ w + b", "abs(X @ w + b)", "negative side"),
    ],
    "recogniser": [
        ("return template,", "return template > 0,", "whether it is 1 or -1"),
        ("2 * flips + 1 - len(template)", "len(template) - 2 * flips - 1", "minus the threshold"),
        ("2 * flips + 1", "flips + 0.5", "only one flip"),
        ("2 * flips + 1", "2 * flips", "exactly on your boundary"),
    ],
    "fading_hebb": [
        ("keep * w + label * x", "keep * (w + label * x)", "Multiply first"),
        ("label * x", "(1 - keep) * label * x", "running average"),
        ("label * x", "x", "labels are missing"),
        ("keep * w", "(1 - keep) * w", "share that stays"),
        ("zip(X, y)", "zip(X[::-1], y[::-1])", "should be the oldest"),
    ],
    "corrections_needed": [
        ("x @ x + 1", "x @ x", "moves the bias"),
        ("int(shortfall // gain) + 1", "np.ceil(shortfall / gain)", "exactly on the boundary"),
        ("int(shortfall // gain) + 1", "shortfall / gain", "Round up"),
        ("max(0, ", "(", "already right"),
        ("-y * ", "-", "label is -1"),
    ],
    "circle_neuron": [
        (" - centre @ centre", "", "belongs in the bias"),
        ("- centre @", "+ centre @", "its constant too"),
        ("radius**2", "radius", "squared radius"),
        ("2 * centre", "centre", "factor of 2"),
        ("2 * centre", "-2 * centre", "opposite point"),
        ("def circle_neuron(c, r): return [*(-2 * c), 1], c @ c - r**2", "positive outside"),
    ],
    "competing_neurons": [
        ("V[winner] -= z", "pass", "must lose the pattern"),
        ("np.ones(len(X))", "np.zeros(len(X))", "biases never move"),
        ("[X, np.ones(len(X))]", "[np.ones(len(X)), X]", "last column"),
        ("V[winner] -= z", "V[np.arange(len(V)) != label] -= z", "Exactly one row"),
        ("range(passes)", "range(1)", "one pass"),
    ],
}

OTHER_METHODS = {
    "onto_boundary": """
def onto_boundary(X, w, b):
    length = np.linalg.norm(w)
    return [x - (w @ x + b) / length * (w / length) for x in X]
""",
    "recogniser": "def recogniser(t, flips): return list(t / 2), flips + 0.1 - len(t) / 2",
    "fading_hebb": (
        "def fading_hebb(X, y, keep): return [np.polyval(y * column, keep) for column in X.T]"
    ),
    "corrections_needed": """
def corrections_needed(w, b, x, y):
    count = 0
    while y * (w @ x + b) <= 0:
        w += y * x
        b, count = b + y, count + 1
    return count
""",
    "circle_neuron": "def circle_neuron(c, r): return [*(2 * c / r), -1 / r], r - c @ c / r",
    "competing_neurons": """
def competing_neurons(X, y, passes):
    W, b = np.zeros((len(set(y)), X.shape[1])), np.zeros(len(set(y)))
    for i in np.tile(np.arange(len(y)), passes):
        for row, sign in [(np.argmax(W @ X[i] + b), -1), (y[i], 1)]:
            W[row] += sign * X[i]
            b[row] += sign
    return np.column_stack([W, b])
""",
}

ASSEMBLING = []
