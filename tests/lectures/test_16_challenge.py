import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from patlab.datasets import make_madelon
from patlab.evaluation import balanced_error_rate
from patlab.selection import FilterSelector, relief, signal_to_noise


def test_relief_is_far_ahead_of_all_features_and_of_the_class_means(lecture):
    assert lecture.TASK is None and lecture.best_filter == "Relief"
    for name in "all features", "signal-to-noise":
        assert min(lecture.outcomes[name]) > 0.44
    assert max(lecture.outcomes["Relief"]) < 0.1
    assert min(lecture.baselines.values()) > 0.44


def test_mutual_information_comes_close_through_the_redundant_features(lecture):
    assert 0 < lecture.outcomes["mutual information"][1] - lecture.outcomes["Relief"][1] < 0.03
    informative, redundant, _ = lecture.found["mutual information"]
    assert informative == 0 and redundant > 10
    assert lecture.found["Relief"] == [5, 15, 0]


def test_the_prediction_holds_and_the_training_error_does_not(lecture):
    assert abs(lecture.achieved - lecture.predicted) < lecture.margin
    assert lecture.resubstituted < lecture.achieved / 3


def test_later_trials_leave_the_entry_as_it_was_handed_in(lecture):
    lecture.out_of_fold(lecture.svm, lecture.kept("signal-to-noise", 5))
    assert np.array_equal(lecture.entry.predict(lecture.X_new), lecture.handed_in)


def test_among_500_probes_the_nearest_neighbour_is_all_but_a_coin_toss():
    wrong = []
    for seed in range(20):
        X, y = make_madelon(400, 2, 0, 500, spread=0.3, random_state=seed)
        distances = squareform(pdist(X / X.std(axis=0)))
        np.fill_diagonal(distances, np.inf)
        wrong.append(y[distances.argmin(axis=1)] != y)
    assert round(np.mean(wrong), 2) == 0.49


@pytest.mark.parametrize("seed", range(1, 4))
def test_the_lead_holds_on_other_tasks(lecture, seed):
    X, y = make_madelon(1500, random_state=seed)

    def error(score, size):
        model = clone(make_pipeline(FilterSelector(score, size), lecture.scale, lecture.svm))
        return balanced_error_rate(y[1000:], model.fit(X[:1000], y[:1000]).predict(X[1000:]))

    assert error(relief, 20) + 0.25 < min(error(signal_to_noise, size) for size in (20, 500))


def test_the_numbers_in_the_prose(lecture):
    assert lecture.strangers[2] < 0.1 < lecture.strangers[5]
    assert [round(lecture.strangers[p], 2) for p in (20, 500)] == [0.34, 0.44]
    errors = dict(zip(lecture.sizes, lecture.curves["Relief"]))
    assert lecture.best_size == 20 and errors[40] > errors[10] + 0.05
    assert lecture.best_width in lecture.widths[1:-1] and lecture.best_C == lecture.prices[1]
    assert round(lecture.standard_error(0.15, 0.15, 50, 50), 3) == 0.036
    assert round(lecture.standard_error(0.15, 0.15, 35, 315), 3) == 0.032
    assert all(abs(ours - theirs) < 0.003 for _, ours, theirs in lecture.practice_rows)


def test_the_students_file_is_read_compared_and_cleared_away(lecture):
    assert lecture.own.X.shape == (333, 6) and not lecture.example.parent.exists()
    errors = lecture.table.balanced_error
    assert len(errors) == len(lecture.result.table) and errors["majority class"] == 0.5
    level = errors < errors.min() + 2 * lecture.table.balanced_error_se
    assert level.sum() > 5 and level["logistic regression"]


def test_the_experiment_supports_the_model_answer(sheet):
    honest, hasty, achieved = np.transpose(sheet.variables["results"])
    poor = achieved > np.median(achieved)
    assert abs(np.mean(honest - achieved)) < 0.05 < np.std(honest - achieved)
    assert np.mean((achieved - hasty)[poor]) > np.mean((achieved - hasty)[~poor]) + 0.1


def test_the_variance_in_the_sheet_agrees_with_a_simulation(sheet):
    s, t, u = np.random.default_rng(0).normal(size=(3, 20_000, 50))
    share = np.mean(30 + np.sum((s - u) ** 2 - (s - t) ** 2, axis=1) < 0)
    assert sheet.variables["overtaken"](30, 50) == pytest.approx(share, abs=0.01)


MISTAKES = {
    "read_pattern": [
        ("int(index) - 1", "int(index) % n", "counts from 1"),
        ("float(value or 1)", "1", "values are lost"),
    ],
    "overtaken": [
        ("12 * p", "16 * p", "as independent"),
        ("12 * p", "12 * p**2", "add their variances"),
        ("12 * p", "8 * p", "Both distances"),
        ("np.sqrt(12 * p)", "(12 * p)", "by the variance"),
    ],
    "best_share": [
        ("np.sqrt(rate * (1 - rate))", "rate * (1 - rate)", "by variance"),
        ("return a /", "return a / b  #", "ratio of positives"),
        ("return a /", "return b /", "share of negatives"),
        ("rate * (1 - rate)", "rate", "not e."),
    ],
    "pair_scores": [
        (" / X.std(axis=0)", "", "not scaled"),
        ("(X - X.mean(axis=0))", "X", "not centred"),
        ("(y * Z.T)", "Z.T", "needs its label"),
    ],
    "product_entry": [
        ("X.mean(axis=0)) / X.std", "X_new.mean(axis=0)) / X_new.std", "their own means"),
        ("-np.abs(weights)", "-weights", "large negative"),
        ("@ weights[best]", "@ abs(weights[best])", "signed one"),
    ],
}

OTHER_METHODS = {
    "read_pattern": """
def read_pattern(line, n):
    pairs = [[*map(int, entry.split(":")), 1] for entry in line.split()]
    return [sum(pair[1] for pair in pairs if pair[0] == j) for j in range(1, n + 1)]
""",
    "overtaken": "def overtaken(gap, p): return norm(gap, (12 * p) ** 0.5).cdf(0)",
    "best_share": """
def best_share(e, f):
    q = np.arange(1, 1000) / 1000
    return q[np.argmin(e * (1 - e) / q + f * (1 - f) / (1 - q))]
""",
    "pair_scores": """
def pair_scores(X, y):
    columns = [(x - x.mean()) / x.std() for x in X.T]
    return [[np.mean(y * a * b) for a in columns] for b in columns]
""",
    "product_entry": """
def product_entry(X, y, X_new, k):
    S, Z = np.triu(pair_scores(X, y), 1), (X_new - X.mean(0)) / X.std(0)
    S[abs(S) < np.sort(abs(S), axis=None)[-k]] = 0
    return np.sum(Z @ S * Z, axis=1)
""",
}

ASSEMBLING = ["product_entry"]
