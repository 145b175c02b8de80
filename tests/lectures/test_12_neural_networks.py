import numpy as np
import pytest

from patlab.datasets import make_moons


def test_gradients_match_finite_differences(lecture):
    np.testing.assert_allclose(lecture.gradient, lecture.measured, rtol=0, atol=5e-10)
    assert np.abs(lecture.gradient).max() > 0.01


def test_the_chessboard_is_learnt_where_a_linear_model_is_near_chance(lecture):
    assert abs(lecture.linear.score(lecture.X_test, lecture.y_test) - 0.5) < 0.05
    *others, deep = lecture.board_scores.values()
    assert deep > 0.93 and max(others) < 0.75
    assert np.array_equal(lecture.by_hand(lecture.board_test)[2], lecture.y_test)


@pytest.mark.parametrize("seed", [1, 2])
def test_so_it_is_from_other_starts(lecture, seed):
    test = lecture.X_test, lecture.y_test
    assert lecture.board_network((32, 32), "adam", seed).score(*test) > 0.9
    assert lecture.board_network((32,), "sgd", seed).score(*test) < 0.7


def test_the_remaining_errors_lie_along_the_edges(lecture):
    wrong = lecture.board_test[lecture.deep.predict(lecture.X_test) != lecture.y_test]
    assert np.quantile(np.abs(wrong - wrong.round()).min(axis=1), 0.9) < 0.1


def test_the_answers_on_hidden_units(lecture):
    def scores(units, activation="tanh"):
        models = (lecture.ring_network(units, activation, seed) for seed in range(6))
        return [model.score(lecture.rings, lecture.ring) for model in models]

    assert round(max(scores(1)), 1) == 0.7 and 0.8 < max(scores(2)) < 0.9
    assert min(scores(3)) == min(scores(8, "relu")) == 1 and min(scores(3, "relu")) < 0.9
    assert [round(accuracy, 1) for _, accuracy in lecture.feature_rows] == [0.5, 1]


def test_weight_decay_and_early_stopping_both_help(lecture):
    training, test = lecture.decay_errors.T
    assert training[0] < 0.04 and test[0] > 3 * test.min() and test[-1] > 0.4
    assert training[test.argmin()] == pytest.approx(1 / 7, abs=0.04)
    assert lecture.stop_errors[0] < lecture.stop_errors[1] / 2
    assert lecture.last.monitored > 1.5 * lecture.best.monitored


@pytest.mark.parametrize("seed", [2, 3])
def test_weight_decay_helps_on_other_samples(lecture, seed):
    X, y = make_moons(150, noise=0.15, random_state=seed)
    y[::7] *= -1
    free, decayed = (
        1
        - lecture.moon_network(seed, alpha=lam)
        .fit(X, y)
        .score(lecture.moons_test, lecture.moon_test)
        for lam in (0.001, 0.3)
    )
    assert decayed < free / 2


def test_the_digits(lecture):
    assert 2.5 < np.mean(lecture.digit_errors) < 3.8
    assert 0.3 < lecture.linear_error - np.mean(lecture.digit_errors) < 2
    assert (np.abs(lecture.readers[0].coefs_[0]).max(axis=0) < 0.02).any()
    assert lecture.same


def test_the_experiment_supports_the_model_answer(sheet):
    by_chance, by_design = sheet.variables["by_chance"], sheet.variables["by_design"]
    assert by_chance[0] > 0.95 and by_chance[5] > 0.9 and by_design[5] < 0.5


MISTAKES = {
    "count_weights": [
        ("(inputs + 1) * units", "inputs * units", "biases are missing"),
        ("(inputs + 1) * units", "inputs * units + 1", "for each layer"),
        ("(inputs + 1) * units", "inputs * (units + 1)", "that receives"),
    ],
    "box_network": [
        ("1 - 2 * n", "0", "c is not"),
        ("1 - 2 * n", "-2 * n", "c is not"),
        ("return W,", "return W.T,", "a row for each input"),
        ("[-low, high]", "[low, -high]", "change sign"),
        ("1 - 2 * n", "-3", "any number of dimensions"),
    ],
    "residual_backward": [
        ("blame + delta", "delta", "two routes"),
        ("H.T @ delta", "delta.T @ H", "transposed"),
        ("delta @ W.T", "delta @ W", "transpose of W"),
        ("np.tanh(H @ W)", "(H + np.tanh(H @ W))", "tanh alone"),
        ("np.tanh(H @ W)", "(H @ W)", "finite differences"),
    ],
    "early_stop": [
        (">= patience", "> patience", "too long"),
        ("loss < losses[kept]", "loss <= losses[kept]", "not below"),
        ("losses[kept]", "losses[epoch - 1]", "one before it"),
        ("return kept,", "return np.argmin(losses),", "never reached"),
    ],
    "input_gradient": [
        ("(1 - H**2)", "np.ones_like(H)", "slope of tanh is missing"),
        ("np.tanh(X @ W + b)", "X @ W + b", "not its input"),
        (" + b", "", "bias included"),
        ("v * ", "", "v is missing"),
        (" @ W.T", "", "back through W"),
    ],
    "worst_nudge": [
        ("X - epsilon", "X + epsilon", "helps the network"),
        ("y[:, None] * ", "", "negative pattern"),
        ("np.sign", "", "Only the sign"),
        ("y[:, None]", "y", "whole pattern"),
    ],
}

OTHER_METHODS = {
    "count_weights": "def count_weights(s): return np.dot(s[1:], np.add(s[:-1], 1))",
    "box_network": """
def box_network(low, high):
    n = len(low)
    return np.repeat(np.eye(n), 2, axis=1), -np.ravel([low, high], "F"), [1, -1] * n, 0.5 - 2 * n
""",
    "residual_backward": """
def residual_backward(H, W, blame):
    D = blame / np.cosh(H @ W) ** 2
    return sum(np.outer(h, d) for h, d in zip(H, D)), [r + W @ d for r, d in zip(blame, D)]
""",
    "early_stop": """
def early_stop(losses, patience):
    lowest, waited = np.inf, 0
    for t, loss in enumerate(losses):
        lowest, waited = min(lowest, loss), 0 if loss < lowest else waited + 1
        if waited == patience or t == len(losses) - 1:
            return [t - waited, t]
""",
    "input_gradient": (
        "def input_gradient(X, W, b, v): return [W @ (v / np.cosh(x @ W + b) ** 2) for x in X]"
    ),
    "worst_nudge": """
def worst_nudge(X, y, W, b, v, e):
    return X + np.where((input_gradient(X, W, b, v).T * y).T > 0, -e, e)
""",
}

ASSEMBLING = ["worst_nudge"]
