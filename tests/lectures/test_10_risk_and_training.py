import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn import linear_model, metrics

from patlab import optimize

TWO_X, TWO_Y = np.array([[2.0], [-1.0]]), np.array([1, -1])  # the case by hand


def logistic_slope(y, f):
    return optimize.logistic_loss(y, f).slope


def test_the_perceptron_keeps_moving_and_its_risk_is_lowest_at_zero(lecture):
    assert lecture.programme.success and lecture.programme.fun > 0.05  # not separable
    assert len(np.unique(lecture.after_epoch[-10:], axis=0)) == 10
    for w in lecture.after_epoch:
        assert optimize.perceptron_loss(lecture.y, lecture.X @ w).value.mean() > 0


def test_the_error_rate_has_no_useful_gradient(lecture):
    assert lecture.flat == {"error rate": 200, "1 − AUC": 200, "mean square error": 0}
    w, X, y = lecture.w_best, lecture.X, lecture.y
    assert 1 - lecture.one_minus_auc(w, X, y) == pytest.approx(metrics.roc_auc_score(y, X @ w))
    for risk in lecture.risks.values():
        assert 40 < lecture.wide[np.argmin(lecture.risk_along(risk, lecture.wide))] < 60


def test_the_surrogates_are_convex_and_lie_above_the_zero_one_loss(lecture):
    for curve in lecture.curves.values():
        assert (curve >= (lecture.z <= 0) - 1e-12).all() and (np.diff(curve, 2) > -1e-12).all()


def test_the_cases_by_hand(lecture):
    path = lecture.descend(lecture.squared_slope, np.zeros(1), TWO_X, TWO_Y, 0.1, 5).ravel()
    assert np.allclose(path[:4], [0, 0.3, 0.45, 0.525]) and np.allclose(path, lecture.walks[0.1])
    assert abs(lecture.walks[0.35][-1] - 0.6) < 0.6 < abs(lecture.walks[0.42][-1] - 0.6)

    path = lecture.descend(logistic_slope, np.zeros(1), TWO_X, TWO_Y, 1, 1)
    risks = [metrics.log_loss(TWO_Y, lecture.sigmoid(TWO_X @ w)) for w in path]
    assert path[1] == 0.75 and np.round(risks, 2).tolist() == [0.69, 0.29]

    ridge = linear_model.Ridge(5, fit_intercept=False).fit(TWO_X, TWO_Y)
    assert ridge.coef_[0] == pytest.approx(0.3)
    for strength, w in [(3, 0.3), (6, 0), (8, 0)]:
        lasso = linear_model.Lasso(strength / 4, fit_intercept=False).fit(TWO_X, TWO_Y)
        assert lasso.coef_[0] == pytest.approx(w) == lecture.soft_threshold(3, strength / 2) / 5


def test_the_softmax_and_its_slope(lecture):
    f = np.array([2.0, 1, 0])
    slope = approx_fprime(f, lambda f: -np.log(lecture.softmax(f[None])[0, 1]))
    assert slope.round(3).tolist() == [0.665, -0.755, 0.09]
    assert lecture.softmax(np.array([[1002.0, 1000]]))[0, 0] == pytest.approx(lecture.sigmoid(2))
    peer = linear_model.LogisticRegression(tol=1e-8).fit(lecture.flowers[:, :4], lecture.iris.y)
    assert np.allclose(lecture.W, [*peer.coef_.T, peer.intercept_], atol=1e-3)


def test_batch_descent_reaches_the_closed_form_and_diverges_past_the_limit(lecture):
    np.testing.assert_allclose(lecture.w_descended, lecture.w_best, atol=1e-8)
    assert [run.outcome for run in lecture.trials.values()] == ["converged"] * 4 + ["diverged"]
    np.testing.assert_allclose(lecture.trials[0.99].weights, lecture.w_best, atol=1e-5)


def test_the_answers_on_the_learning_rate(lecture):
    def path(eta):
        return lecture.descend(lecture.squared_slope, lecture.start, lecture.X, lecture.y, eta, 30)

    def across(eta):
        return (path(eta) - lecture.w_best) @ [1, 1, 0]

    rates = np.arange(2, 67, 2) / 100
    assert rates[np.argmin([lecture.excess_risk(path(eta))[-1] for eta in rates])] in (0.48, 0.5)
    assert across(0.28)[0] * across(0.28)[1] > 0 > across(0.3)[0] * across(0.3)[1]
    assert round(lecture.limit, 2) == 0.58 and abs(across(0.6)[-1]) > 5 * abs(across(0.6)[0])
    assert abs((path(0.6)[-1] - lecture.w_best) @ [1, -1, 0]) < 1e-3


@pytest.mark.parametrize("seed", range(5))
def test_sgd_starts_faster_and_needs_a_falling_learning_rate(lecture, seed):
    problem = lecture.squared_slope, lecture.start, lecture.X, lecture.y
    constant, falling = (
        lecture.excess_risk(lecture.sgd(*problem, schedule, 30, np.random.default_rng(seed)))
        for schedule in (lambda t: 0.02, lambda t: 0.03 / (1 + t / 100))
    )
    batch = lecture.excess_risk(lecture.paths["batch"])
    assert max(constant[1], falling[1]) < batch[1]
    assert batch[-1] < falling[-10:].mean() < constant[-10:].mean() / 10


def test_our_sgd_is_the_packages(lecture):
    X, y, slope = lecture.X, lecture.y, lecture.squared_slope

    def objective(w, rows):
        return 0.0, X[rows].T @ slope(y[rows], X[rows] @ w)

    options = {"n_patterns": 100, "max_iter": 30, "tol": None, "random_state": 0}
    run = optimize.gradient_descent(objective, lecture.start, 0.02, **options)
    assert np.allclose(run.weights, lecture.paths["SGD, constant η"][-1])


def test_logistic_regression_is_our_loop_and_is_too_confident_without_a_penalty(lecture):
    peer = linear_model.LogisticRegression(C=1e12, tol=1e-10).fit(lecture.X[:, :2], lecture.y)
    for model in (lecture.logistic, peer):
        assert np.allclose(lecture.w_logistic, [*model.coef_[0], *model.intercept_], atol=1e-2)
    assert lecture.observed > 5 * lecture.expected
    refitted = linear_model.LogisticRegression(C=1e12).fit(lecture.X_test, lecture.y_test)
    overlap = 1 - refitted.score(lecture.X_test, lecture.y_test)
    assert overlap > 2 * lecture.error_rate(lecture.w_logistic, lecture.X, lecture.y)
    _, lengths, training, test = zip(*lecture.penalty_rows)
    assert (np.diff(lengths) < 0).all() and (np.diff(training) > 0).all()
    assert np.sign(np.diff(test)).tolist() == [-1, -1, 1, 1]


def test_ridge_beats_least_squares_on_few_patients(lecture):
    D, progress, error = lecture.D, lecture.progress, lecture.rms_error
    w, b = lecture.ridges[lecture.best]
    assert np.allclose([*w, b], [*lecture.their_ridge.coef_, lecture.their_ridge.intercept_])
    assert (np.diff([error(fit, lecture.train) for fit in lecture.ridges]) > 0).all()
    plain = lecture.unpenalised[0]
    assert np.corrcoef(D[lecture.train].T)[plain.argmin(), plain.argsort()[-2:]].max() > 0.8
    for seed in range(8):
        train, choose, test = np.split(np.random.default_rng(seed).permutation(442), [25, 125])
        fits = [lecture.ridge(D[train], progress[train], a) for a in (0, 0.1, 1, 10, 100)]
        assert error(min(fits, key=lambda fit: error(fit, choose)), test) < error(fits[0], test)


def test_the_lasso_drops_features(lecture):
    patients = lecture.D[lecture.train], lecture.progress[lecture.train]
    for strength, (w, _) in zip(lecture.lasso_strengths, lecture.lassos):
        peer = linear_model.Lasso(strength / 50, tol=1e-10, max_iter=10_000).fit(*patients)
        assert np.allclose(w, peer.coef_, atol=0.01) and np.array_equal(w == 0, peer.coef_ == 0)
    assert (np.diff([np.count_nonzero(w) for w, _ in lecture.lassos]) < 0).all()
    fits = lecture.lassos[lecture.choice], lecture.ridges[lecture.best]
    assert np.ptp([lecture.rms_error(fit, lecture.held_out) for fit in fits]) < 1
    assert np.allclose(lecture.touch, [0, 1])


def test_the_answers_on_the_outlier(lecture):
    def turn(name, position):
        X, y = np.vstack([lecture.clouds, [position, 3, 1]]), np.append(lecture.sides, 1)
        w, before = lecture.fit_line(lecture.losses[name], X, y), lecture.undisturbed[name]
        return abs(np.degrees(np.arctan2(w[1], w[0]) - np.arctan2(before[1], before[0])))

    right, left = ({name: turn(name, x) for name in lecture.losses} for x in (12, -12))
    assert right.pop("squared") > 5 and max(right.values()) < 1
    assert max(left, key=left.get) == "exponential"
    assert 0 < max(left["hinge"], left["logistic"]) < left["exponential"] / 2


def test_lags_predict_waves_and_not_share_prices(lecture):
    (_, waves, waves_persist), (_, shares, shares_persist) = lecture.series_rows
    assert waves < 0.25 < 0.5 < waves_persist and 1 < shares / shares_persist < 1.05
    series = lecture.waves.copy()
    series[900:] = 0
    before, after = (lecture.one_step_ahead(s, 20, 700) for s in (lecture.waves, series))
    np.testing.assert_allclose(before[:201], after[:201])  # no forecast sees its own future


def test_four_searches_reach_the_same_risk_and_descent_comes_close_first(lecture):
    risk = lecture.hinge_risk
    others = [search(risk, seed) for search in (lecture.anneal, lecture.evolve) for seed in (1, 2)]
    for w in [*lecture.found.values(), *(other.x for other in others)]:
        assert -1e-9 < risk(w) - lecture.programme.fun < 2e-3
    descent, *blind = (
        next(spent for spent, cost in record if cost < lecture.programme.fun + 0.02)
        for record in lecture.records.values()
    )
    assert descent < 10 and min(blind) > 5 * descent


def test_minimising_the_error_rate_itself_wins_only_on_the_training_set(lecture):
    (direct, direct_test), (surrogate, surrogate_test) = lecture.split_errors.mean(axis=0)
    assert direct < surrogate - 1 and direct_test > surrogate_test


def test_the_sheets_cases_by_hand(sheet):
    def objective(w):
        return (2 * np.logaddexp(0, -w @ [2, 1]) + w[0] ** 2) / 2

    w = np.array([1.0, -2])
    assert np.allclose(w - 0.5 * approx_fprime(w, objective), [1, -1.75], atol=1e-6)
    for n_steps, weights in [(1, [1, 0.5]), (2, [-0.848, 0.576])]:
        w = sheet.variables["penalised_logistic"](np.array([[2, 1]]), np.ones(1), 1, 1, n_steps)
        assert w.round(3).tolist() == weights

    for mistyped, mean in [(65, 20), (650, 166)]:
        y = np.array([4, 5, 6, mistyped])
        assert round(y.mean()) == mean
        assert np.allclose(sheet.variables["robust_fit"](np.ones((4, 1)), y, 3), 6)


def test_the_sheets_logistic_regression_reaches_scikit_learns_weights(sheet):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 3)), rng.choice([-1, 1], 30, p=[0.3, 0.7])
    peer = linear_model.LogisticRegression(C=1 / (2 * 2.5), tol=1e-10).fit(X, y)
    w = sheet.variables["penalised_logistic"](np.column_stack([X, np.ones(30)]), y, 2.5, 1, 500)
    assert np.allclose(w, [*peer.coef_[0], *peer.intercept_], atol=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_the_sheets_weights_settle_only_with_a_penalty(sheet, seed):
    lengths, losses = sheet.variables["training_curves"](0, seed)
    assert (np.diff(lengths[-4:]) > 0.5).all() and min(losses[[0, -1]]) > 1.1 * losses.min()
    for curve in sheet.variables["training_curves"](0.5, seed):
        assert np.ptp(curve[-3:]) < 0.01


@pytest.mark.parametrize(("seed", "fit"), list(enumerate(["robust_fit", "scipy_fit"] * 2)))
def test_the_sheets_experiment_supports_the_model_answer(sheet, seed, fit):
    errors = sheet.variables["errors_by_delta"](sheet.variables[fit], seed)
    squared, loose, tight = map(np.array, errors.values())
    assert abs(tight[0] - squared[0]) < 2
    assert (tight[3:] < loose[3:]).all() and (loose[3:] < squared[3:]).all()
    assert tight[4] < 1.1 * tight[0] < tight[-1] and squared[3] > 1.15 * squared[0]
    assert round(9 * sheet.variables["progress"].mean(), -2) == 1400


ASSEMBLING = ["robust_fit"]
