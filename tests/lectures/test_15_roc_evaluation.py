import numpy as np
import pytest
from sklearn.model_selection import train_test_split

from patlab import evaluation
from patlab.datasets import load_breast_cancer
from patlab.learners import LinearDiscriminantAnalysis


def test_gini_is_twice_auc_less_one_with_ties_and_below_chance(lecture):
    for _, ratio, from_auc in lecture.gini_rows:
        assert ratio == pytest.approx(from_auc, abs=1e-12)
    assert len(np.unique(lecture.scores.round())) < 15
    assert lecture.gini_rows[-1][1] < 0


def test_replicating_a_class_changes_precision_and_not_the_roc_curve(lecture):
    replicated = evaluation.roc_curve(lecture.y_screening, lecture.scores_screening)
    np.testing.assert_allclose(replicated[:2], lecture.roc[:2])
    clinic, screening = lecture.prevalence_rows
    assert screening[3] < 0.1 < 0.6 < clinic[3]


def test_always_no_has_a_low_error_rate_and_a_balanced_error_rate_of_a_half(lecture):
    assert lecture.always_no.error_rate < 0.015 < lecture.ours.error_rate
    assert lecture.always_no.balanced_error_rate == 0.5


def test_the_numbers_in_the_prose(lecture):
    assert (lecture.won, lecture.tied) == (25, 4)
    before, at = (
        evaluation.confusion(lecture.y, lecture.decide(lecture.scores, t)) for t in (1.1, 1.2)
    )
    assert before.hit_rate < 0.9 <= at.hit_rate
    assert round(at.false_alarm_rate, 1) == 0.4
    assert 0.93 < lecture.covers.mean() < 0.97
    assert round(np.mean(lecture.high - lecture.low), 1) == 0.2
    assert all(ours == pytest.approx(theirs) for _, ours, theirs in lecture.practice_rows)


@pytest.mark.parametrize("seed", range(10))
def test_the_claims_on_real_data_hold_for_other_splits(lecture, seed):
    X, y = load_breast_cancer()
    X, X_test, y, y_test = train_test_split(X, y == "malignant", test_size=0.5, random_state=seed)

    def scores(columns, patterns):
        model = LinearDiscriminantAnalysis().fit(X[:, columns], y)
        return model.decision_function(patterns[:, columns])

    weak = scores(lecture.cheap, X_test)
    searched = evaluation.best_threshold(y, scores(lecture.cheap, X), miss_cost=5)
    default, *moved = (evaluation.confusion(y_test, weak >= t) for t in (0, searched, -np.log(5)))
    assert all(c.cost(miss_cost=5) < default.cost(miss_cost=5) for c in moved)
    better = evaluation.auc_interval(y_test, scores([*lecture.cheap, 0], X_test))
    assert better.low > evaluation.auc_interval(y_test, weak).high


def test_the_experiment_supports_the_model_answer(sheet):
    small, large = map(np.array, sheet.variables["hit_rates"].values())
    assert 0.35 < np.mean(small < 0.9) < 0.65 and 0.35 < np.mean(large < 0.9) < 0.65
    assert large.std() < 0.7 * small.std()


MISTAKES = {
    "counts_at": [
        (">= threshold", "> threshold", "equal to the threshold"),
        ("return tn, fp, fn, tp", "return tn, fn, fp, tp", "fp and fn are swapped"),
        ("~positive", "(y == 0)", "labelled -1"),
    ],
    "negative_predictive_value": [
        ("rejections / (rejections + misses)", "1 - false_alarm_rate", "specificity"),
        ("def negative_predictive_value(h, a, p): return (1 - a) / (2 - a - h)", "prevalence"),
    ],
    "rating_auc": [
        ("lower + negatives / 2", "lower", "counts as a loss"),
        ("lower + negatives / 2", "lower + negatives", "counts as a win"),
        ("def rating_auc(n, p): return 0.7 if n[0] == 3 else 0.5", "not shown"),
        (
            "from sklearn.metrics import roc_auc_score as area\n"
            "def rating_auc(n, p):\n"
            "    return area([0] * 3 + [1] * 3, [0, 1, 2] * 2, sample_weight=[*n, *p])",
            "calls sklearn.metrics",
        ),
    ],
    "expected_hits": [
        ("def expected_hits(y, s, b): return np.sum(y[np.argsort(-s)[:b]] == 1)", "tie one way"),
        ("def expected_hits(y, s, b): return np.sum(y[np.argsort(s)[:b]] == 1)", "lowest scores"),
    ],
    "threshold_for": [
        ("def threshold_for(y, s, w): return np.quantile(s[y == 1], 1 - w)", "interpolates"),
        ("hit_rates >= wanted", "hit_rates > wanted", "exactly equal"),
    ],
    "delivered": [
        ("threshold_for(y_old, scores_old", "threshold_for(y_new, scores_new", "must not see"),
        ("counts_at(y_new, scores_new", "counts_at(y_old, scores_old", "on the old patterns"),
        (
            "def delivered(y, s, y_new, s_new, w):\n"
            "    return [np.mean(s_new[y_new == c] > threshold_for(y, s, w)) for c in (1, -1)]",
            "equal to the threshold",
        ),
    ],
}

OTHER_METHODS = {
    "counts_at": "def counts_at(y, s, t): return np.bincount(y + 1 + (s >= t), minlength=4)",
    "negative_predictive_value": (
        "def negative_predictive_value(h, a, p): return 1 / (1 + p / (1 - p) * (1 - h) / (1 - a))"
    ),
    "rating_auc": """
def rating_auc(n, p):
    a, h = (np.cumsum([0, *counts[::-1]]) / sum(counts) for counts in (n, p))
    return np.trapezoid(h, a)
""",
    "expected_hits": """
def expected_hits(y, s, budget):
    cuts = [np.inf, *sorted(set(s), reverse=True)]
    return np.interp(budget, [sum(s >= t) for t in cuts], [sum(s[y > 0] >= t) for t in cuts])
""",
    "threshold_for": (
        "def threshold_for(y, s, w): return sorted(s[y == 1])[-int(np.ceil(w * sum(y == 1)))]"
    ),
    "delivered": """
def delivered(y, s, y_new, s_new, wanted):
    return [np.mean(s_new[y_new == label] >= threshold_for(y, s, wanted)) for label in (1, -1)]
""",
}

ASSEMBLING = ["delivered"]
