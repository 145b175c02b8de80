"""Rates, curves and the areas under them."""

import numpy as np
from scipy import stats
from sklearn import metrics

from benchmarks.race import Race, largest_gap
from patlab import evaluation

SKLEARN, FROM_ROC = "scikit-learn", "from scikit-learn's ROC curve"


def race(name, ours, theirs, peer=SKLEARN, decided=False):
    """Both measures on the same two classes and their scores, or the decisions from those."""

    def setup(scale):
        y = np.arange(300 * scale) % 2
        scores = np.random.default_rng(0).normal(y)
        output = (scores > 0.5).astype(int) if decided else scores
        return lambda: ours(y, output), lambda: theirs(y, output)

    return Race(name, peer, setup, largest_gap, "measure")


def counts(y, predicted):
    table = evaluation.confusion(y, predicted)
    return [[table.tn, table.fp], [table.fn, table.tp]]


def their_roc(y, scores):
    return metrics.roc_curve(y, scores, drop_intermediate=False)


def their_lift(y, scores):
    false_alarms, hits, _ = their_roc(y, scores)
    return y.mean() * hits + (1 - y.mean()) * false_alarms, hits


def their_threshold(y, scores):
    false_alarms, hits, thresholds = their_roc(y, scores)
    return thresholds[(false_alarms - hits).round(12).argmin()]


def their_interval(y, scores):
    """DeLong's variance from midranks, and a normal interval for the log odds of the AUC."""
    ranks, auc = stats.rankdata(scores), metrics.roc_auc_score(y, scores)
    places = [(ranks[y == c] - stats.rankdata(scores[y == c])) / np.sum(y != c) for c in (0, 1)]
    error = np.sqrt(sum(p.var(ddof=1) / len(p) for p in places)) / (auc * (1 - auc))
    return stats.logistic.cdf(stats.norm.interval(0.95, stats.logistic.ppf(auc), error))


RACES = [
    race("Confusion matrix", counts, metrics.confusion_matrix, decided=True),
    race(
        "Balanced error",
        evaluation.balanced_error_rate,
        lambda *job: 1 - metrics.balanced_accuracy_score(*job),
        decided=True,
    ),
    race("Mean squared error", evaluation.mean_squared_error, metrics.mean_squared_error),
    race(
        "ROC curve", lambda *job: evaluation.roc_curve(*job)[:2], lambda *job: their_roc(*job)[:2]
    ),
    race(
        "Precision and recall",
        lambda *job: evaluation.precision_recall_curve(*job)[:2],
        lambda *job: metrics.precision_recall_curve(*job)[:2],
    ),
    race("Lift curve", lambda *job: evaluation.lift_curve(*job)[:2], their_lift, FROM_ROC),
    race("Best threshold", evaluation.best_threshold, their_threshold, FROM_ROC),
    race("AUC", evaluation.roc_auc_score, metrics.roc_auc_score),
    race("Gini", evaluation.gini_coefficient, lambda *job: 2 * metrics.roc_auc_score(*job) - 1),
    race("AUC interval", evaluation.auc_interval, their_interval, "from scipy's ranks"),
    race("Average precision", evaluation.average_precision_score, metrics.average_precision_score),
]
