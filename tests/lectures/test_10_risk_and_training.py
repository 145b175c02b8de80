import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import train_test_split

from patlab import optimize
from patlab.learners import Ridge


def test_the_perceptrons_classes_cannot_be_separated(lecture):
    assert lecture.programme.success and lecture.programme.fun > 0.05


def test_the_error_rate_has_no_useful_gradient(lecture):
    assert lecture.flat == {"error rate": 200, "1 − AUC": 200, "mean square error": 0}
    w = lecture.w_best
    assert 1 - lecture.one_minus_auc(w) == pytest.approx(
        metrics.roc_auc_score(lecture.y, lecture.X @ w)
    )


def test_batch_descent_reaches_the_closed_form_and_diverges_past_the_limit(lecture):
    np.testing.assert_allclose(lecture.w_descended, lecture.w_best, atol=1e-8)
    assert [run.outcome for run in lecture.trials.values()] == ["converged"] * 4 + ["diverged"]
    np.testing.assert_allclose(lecture.trials[0.99].weights, lecture.w_best, atol=1e-5)
    assert round(2 / (lecture.curvatures[0] + lecture.curvatures[-1]), 1) == 0.5
    radius, concavity = lecture.scaler.scale_
    assert 35 < radius / concavity < 50


@pytest.mark.parametrize("seed", range(3))
def test_stochastic_descent_starts_faster_and_needs_a_falling_step(lecture, seed):
    def excess(scheme):
        run = optimize.gradient_descent(
            lecture.squared_risk, [-0.9, 0.8, 0], **scheme, max_iter=50, tol=None, random_state=seed
        )
        return np.array(
            [lecture.mean_square_error(s.weights) - lecture.lowest for s in run.history]
        )

    batch, constant, falling = map(excess, lecture.schemes.values())
    assert max(constant[1], falling[1]) < batch[1] / 2
    assert batch[-1] < falling[-1] < constant[-10:].mean() / 10


def test_logistic_regression_is_our_descent_and_is_too_sure(lecture):
    model = lecture.logistic
    np.testing.assert_allclose(lecture.w_logistic, [*model.coef_[0], *model.intercept_], atol=1e-2)
    as_fitted, softened = (
        optimize.logistic_loss(lecture.y_test, scale * lecture.f_test).value.mean()
        for scale in (1, 0.5)
    )
    assert softened < as_fitted


def test_the_answers_on_the_outlier(lecture):
    def turn(name, position):
        X, y = np.vstack([lecture.clouds, [position, 3, 1]]), np.append(lecture.sides, 1)
        w, before = lecture.fit_line(lecture.losses[name], X, y), lecture.undisturbed[name]
        return abs(np.degrees(np.arctan2(w[1], w[0]) - np.arctan2(before[1], before[0])))

    right, left = ({name: turn(name, x) for name in lecture.losses} for x in (12, -12))
    assert right.pop("squared") > 5 and max(right.values()) < 1
    assert max(left, key=left.get) == "exponential"
    assert 0 < max(left["hinge"], left["logistic"]) < left["exponential"] / 2


def test_ridge_beats_least_squares_on_few_patients(lecture):
    error = lecture.root_error
    assert error(lecture.chosen, lecture.testing) < error(lecture.plain, lecture.testing)
    for seed in range(1, 8):
        fit, choose, test = np.split(np.random.default_rng(seed).permutation(442), [25, 125])
        models = [Ridge(a).fit(lecture.Z[fit], lecture.progress[fit]) for a in (0, 0.1, 1, 10, 100)]
        assert error(min(models, key=lambda m: error(m, choose)), test) < error(models[0], test)


def test_lags_predict_waves_and_not_share_prices(lecture):
    (_, waves, waves_persist), (_, shares, shares_persist) = lecture.series_rows
    assert waves < 0.25 < 0.5 < waves_persist and 1 < shares / shares_persist < 1.05
    series = lecture.waves.copy()
    series[900:] = 0
    before, after = (lecture.one_step_ahead(s, 20, 700) for s in (lecture.waves, series))
    np.testing.assert_allclose(before[:201], after[:201])  # no forecast sees its own future


def test_four_searches_reach_the_same_risk(lecture):
    def risk(w):
        return lecture.hinge_risk(w)[0]

    others = [
        search(risk, seed).x for search in (lecture.anneal, lecture.evolve) for seed in (1, 2)
    ]
    for w in [*lecture.found.values(), *others]:
        assert -1e-9 < risk(w) - lecture.programme.fun < 2e-3


def test_minimising_the_error_rate_itself_seldom_wins_on_the_test_set(lecture):
    (_, direct, direct_test), (_, hinge, hinge_test), *_ = lecture.error_rows
    assert hinge - direct == pytest.approx(0.01) and direct_test >= hinge_test
    patterns = np.vstack([lecture.X, lecture.X_test]), np.append(lecture.y, lecture.y_test)
    wins = 0
    for seed in range(10):
        X, X_test, y, y_test = train_test_split(*patterns, train_size=100, random_state=seed)
        direct = lecture.anneal(lambda w, X=X, y=y: lecture.error_rate(w, X, y), seed).x
        smooth = lecture.fit_line(optimize.logistic_loss, X, y)
        wins += lecture.error_rate(direct, X_test, y_test) < lecture.error_rate(
            smooth, X_test, y_test
        )
    assert wins <= 4


def test_the_experiment_supports_the_model_answer(sheet):
    squared, loose, tight = map(np.array, sheet.variables["errors"].values())
    assert abs(tight[0] - squared[0]) < 2
    assert (tight[3:] < loose[3:]).all() and (loose[3:] < squared[3:]).all()
    assert tight[4] < 1.1 * tight[0] < tight[-1] and squared[3] > 1.3 * squared[0]


MISTAKES = {
    "huber": [
        ("r = f - y", "r = y - f", "with respect to y"),
        ("2 * np.clip", "np.clip", "half what"),
        ("np.clip(r, -delta, delta)", "np.where(abs(r) <= delta, r, delta)", "is negative"),
        (
            "def huber(y, f, d):\n"
            "    r = f - y\n"
            "    return np.where(r <= d, r * r, 2 * d * r - d * d), 2 * np.minimum(r, d)",
            "Compare |r|",
        ),
    ],
    "ranking_risk": [
        ("slope = -1", "slope = 1", "wrong sign"),
        (" / len(z)", "", "a mean too"),
        ("len(z)", "len(y)", "number of pairs"),
        ("1 + np.exp(z)", "1 + np.exp(-z)", "only weakly"),
        ("(X[y == 1, None] - X[y == -1])", "(y[:, None] * X)", "single patterns"),
    ],
    "quickest_step": [
        ("curvatures.min() + ", "", "limit of convergence"),
        ("curvatures.min()", "curvatures.max()", "steepest direction alone"),
        ("(curvatures.min() + curvatures.max())", "(2 * curvatures.mean())", "Only two"),
        ("2 * X.T", "X.T", "no half"),
        (" / len(X)", "", "divided by m"),
    ],
    "heavy_ball": [
        ("beta * v - eta", "-eta", "plain descent"),
        ("w = w + v", "w += v", "in place"),
        ("w = w + v", "w = w - v", "uphill"),
        ("range(n_steps)", "range(1, n_steps)", "too few"),
        (
            "v = beta * v - eta * gradient(w)\n        w = w + v",
            "v = beta * v - eta * 16\n        w = w + v",
            "only at the start",
        ),
        (
            "v = beta * v - eta * gradient(w)\n        w = w + v",
            "v, w = beta * v - eta * gradient(w), w + v",
            "old velocity",
        ),
    ],
    "forecast": [
        ("w @ known", "w[::-1] @ known", "wrong order"),
        ("w @ known", "w @ series", "did not move"),
        ("known[len(series) :]", "known", "only the new"),
    ],
    "robust_fit": [
        ("huber(y, X @ w, delta)[1]", "(2 * (X @ w - y))", "least squares"),
        ("huber(y, X @ w,", "huber(X @ w, y,", "ran away"),
    ],
}

OTHER_METHODS = {
    "huber": """
def huber(y, f, d):
    from scipy.special import huber as halved
    return 2 * halved(d, f - y), [max(-2 * d, min(2 * d, 2 * r)) for r in f - y]
""",
    "ranking_risk": """
def ranking_risk(w, X, y):
    pairs = [p - q for p in X[y > 0] for q in X[y < 0]]
    losses = [np.logaddexp(0, -w @ d) for d in pairs]
    return np.mean(losses), np.mean([np.expm1(-L) * d for L, d in zip(losses, pairs)], axis=0)
""",
    "quickest_step": (
        "def quickest_step(X): return len(X) / (np.linalg.norm(X, 2)**2 + np.linalg.norm(X, -2)**2)"
    ),
    "heavy_ball": """
def heavy_ball(gradient, w, eta, beta, n_steps):
    w, total = w.copy(), 0
    for _ in range(n_steps):
        total = beta * total + gradient(w)
        w -= eta * total
    return w
""",
    "forecast": """
def forecast(w, series, horizon):
    for _ in range(horizon):
        series = np.append(series, np.convolve(series, w[::-1], "valid")[-1])
    return series[-horizon:]
""",
    "robust_fit": """
def robust_fit(X, y, delta):
    w = np.zeros(X.shape[1])
    for _ in range(200):
        trust = delta / np.maximum(abs(X @ w - y), delta)
        w = np.linalg.solve(X.T * trust @ X, X.T * trust @ y)
    return w
""",
}

ASSEMBLING = ["robust_fit"]
