import numpy as np
import pytest
from scipy.special import expit

from patlab.learners import LogisticRegression, MLPClassifier


def test_the_case_by_hand(lecture):
    H, f = lecture.forward(lecture.tiny, np.array([[1, 2]]))
    dW1, hidden_deltas, dW2, output_delta = lecture.dW1, lecture.db1, lecture.dW2, lecture.db2
    assert H[1].round(3).tolist() == [[0.462, 0.762]] and f.round(3) == -1.061
    assert (1 - H[1] ** 2).round(3).tolist() == [[0.786, 0.42]]
    assert round(lecture.risk(lecture.tiny, H[0], 1), 3) == 1.358
    assert output_delta.round(3) == -0.743 and hidden_deltas.round(3).tolist() == [-0.584, 0.624]
    assert (dW1[1, 0].round(3), dW2[0, 0].round(3)) == (-1.168, -0.343)
    drawn = [*lecture.tiny[0][0].T.ravel(), *lecture.tiny[1][0].ravel()]
    assert list(lecture.weights.values()) == drawn


def test_gradients_match_finite_differences(lecture):
    np.testing.assert_allclose(lecture.gradient, lecture.measured, rtol=0, atol=1e-8)
    assert np.abs(lecture.gradient).max() > 0.01


def test_the_loops_in_the_page_agree_with_their_peers(lecture):
    assert np.allclose(lecture.ring_network(3).decision_function(lecture.rings), lecture.ring_f)
    assert np.allclose(lecture.theirs.predict_proba(lecture.rings)[:, 1], expit(lecture.ring_f))
    layers = lecture.train(lecture.X, lecture.y, [4, 3], eta=0.5, epochs=3, batch_size=70, seed=1)
    options = {"solver": "sgd", "alpha": 0, "learning_rate_init": 0.5, "batch_size": 70}
    peer = MLPClassifier((4, 3), "tanh", **options, max_iter=3, tol=None, random_state=1)
    for (W, _), expected in zip(layers, peer.fit(lecture.X, lecture.y).coefs_):
        assert np.allclose(W, expected)
    assert np.allclose(lecture.our_adam, lecture.their_adam, atol=1e-4)
    assert lecture.our_adam.max() < 0.1 and lecture.plain_descent[1] > 0.9


def test_equal_weights_get_equal_gradients_and_zero_weights_get_none(lecture):
    for value in (0, 0.5):
        layers = [(np.full(shape, value), np.zeros(shape[1])) for shape in [(2, 3), (3, 1)]]
        passed = lecture.forward(layers, lecture.X)
        (dW1, _), (dW2, _) = lecture.backward(layers, *passed, lecture.y)
        assert np.allclose(dW1, dW1[:, :1]) and np.allclose(dW2, dW2[0])
        assert dW1.any() == dW2.any() == bool(value)


def test_the_chessboard_is_learnt_where_a_linear_model_is_near_chance(lecture):
    assert abs(lecture.linear.score(lecture.X_test, lecture.y_test) - 0.5) < 0.05
    assert np.array_equal(lecture.by_hand(lecture.board_test)[2], lecture.y_test)
    # Large learning rates magnify rounding, so these bounds leave room for another processor.
    weakest, *others = np.mean(list(lecture.board_scores.values()), axis=1)
    assert weakest > 0.7 and min(others) > 0.87 and others[-1] > 0.92 and weakest < others[-1]


def test_the_learning_rate_decides_and_plain_descent_needs_a_larger_one(lecture):
    two_layers_plain = lecture.validation[(32, 32), "sgd"]
    assert two_layers_plain[0] < 0.6 and max(two_layers_plain) > 0.9 > two_layers_plain[-1]
    for hidden in [(32,), (32, 32)]:
        plain, adam = (lecture.tuned[hidden, rule].learning_rate_init for rule in ("sgd", "adam"))
        assert plain > adam


def test_after_a_plateau_the_remaining_errors_lie_along_the_edges(lecture):
    assert 0.62 < lecture.deep.loss_curve_[50] < np.log(2)
    wrong = lecture.board_test[lecture.deep.predict(lecture.X_test) != lecture.y_test]
    assert np.quantile(np.abs(wrong - wrong.round()).min(axis=1), 0.9) < 0.1


def test_the_answers_on_hidden_units(lecture):
    def scores(units, activation="tanh"):
        models = (lecture.ring_network(units, activation, seed) for seed in range(6))
        return np.array([model.score(lecture.rings, lecture.ring) for model in models])

    assert round(max(scores(1)), 1) == 0.7 and 0.85 < max(scores(2)) < 0.9
    assert min(scores(3)) == min(scores(8, "relu")) == 1 and sum(scores(3, "relu") < 0.9) > 3
    assert [round(accuracy, 1) for _, accuracy in lecture.feature_rows] == [0.5, 1]
    assert np.sign(lecture.ours[-1][0]).ravel().tolist() == [1, 1, -1]


def test_the_answers_on_weight_decay(lecture):
    training, test = lecture.decay_errors.T
    assert training[0] < 0.04 and test[0] > 3 * test.min()
    assert training[test.argmin()] == pytest.approx(1 / 7, abs=0.04)
    assert training[test.argmin()] > test.min()
    f = lecture.decayed[10].decision_function(lecture.moons_test)
    plane = np.column_stack([lecture.moons_test, np.ones(len(f))])
    assert np.mean(np.sign(plane @ np.linalg.lstsq(plane, f)[0]) == np.sign(f)) > 0.99
    assert len(set(lecture.decayed[100].predict(lecture.moons_test))) == 1


@pytest.mark.parametrize("seed", [2, 3])
def test_weight_decay_helps_on_other_samples(lecture, seed):
    models = (lecture.moon_network(alpha=a).fit(*lecture.noisy_moons(seed)) for a in (0.001, 0.3))
    free, decayed = (1 - model.score(lecture.moons_test, lecture.moon_test) for model in models)
    assert decayed < free / 2


def test_early_stopping_helps_much_on_most_samples_and_little_on_some(lecture):
    early, late = lecture.stop_errors.T
    assert np.sum(early < late / 2) > 4 and np.any(early > 0.7 * late)
    assert lecture.stopped[0].history_[-1].monitored > 1.5 * lecture.kept[0].monitored


def test_gradients_vanish_or_explode_unless_the_weights_start_at_glorots_size(lecture):
    small, glorot, large = (sizes[0] / sizes[-1] for sizes in lecture.gradient_sizes.values())
    assert small < 1e-4 and 0.2 < glorot < 5 and large > 50


def test_the_network_reads_digits_a_little_better_than_logistic_regression(lecture):
    linear, network = 100 * np.transpose(lecture.digit_errors)
    assert 2.5 < network.mean() < 3.8 and (network < linear).all()
    assert 0.5 < np.mean(linear - network) < 1.5


def test_the_sheets_answers_on_paper(sheet):
    X, y = np.array([[2, 1]]), np.array([-1])
    start = np.array([[1, -1], [1, 1]]), np.zeros(2), np.array([2, 1]), -6
    moved = sheet.variables["fit_relu_network"](X, y, *start, 1, 1)
    derivatives = [np.subtract(old, new).tolist() for old, new in zip(start, moved)]
    assert derivatives == [[[2, 0], [1, 0]], [1, 0], [1.5, 0], 0.5]
    x, w = np.array([[1, 2, 0]]), np.array([3, -2, 1])
    changed = sheet.variables["worst_nudge"](x, y, w[:, None], np.zeros(1), np.ones(1), 0.25)
    assert changed.tolist() == [[1.25, 1.75, 0.25]] and (x @ w, changed @ w) == (-1, 0.5)


@pytest.mark.parametrize("seed", range(4))
def test_the_sheets_network_is_nearly_linear_first_and_then_follows_the_moons(sheet, seed):
    X, y, early = sheet.variables["train_on_moons"](seed, 20)
    line = LogisticRegression(C=1000).fit(X, early(X))
    assert line.score(X, early(X)) > 0.97 and 0.8 < np.mean(early(X) == y) < 0.93
    X, y, late = sheet.variables["train_on_moons"](seed, 2000)
    assert np.mean(late(X) == y) > 0.97


@pytest.mark.parametrize(("seed", "change"), list(enumerate(["by_gradient", "by_trial"] * 2)))
def test_the_sheets_experiment_supports_the_model_answer(sheet, seed, change):
    by_chance, by_design, _ = sheet.variables["trial"](sheet.variables[change], seed)
    assert by_chance[0] > 0.95 and by_chance[2] > 0.9 and by_chance[-1] > 0.75
    assert by_design[2] < 0.5 and by_design[-1] < 0.1


ASSEMBLING = ["worst_nudge"]
