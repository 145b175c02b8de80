"""Nearest neighbours, the linear discriminant and the ranking measures."""

import numpy as np
from sklearn import discriminant_analysis, metrics, neighbors

from benchmarks.race import Race, largest_gap
from benchmarks.work import digits, slider
from patlab import evaluation
from patlab.learners import KNeighborsClassifier, LinearDiscriminantAnalysis


def ranking(ours, theirs):
    def setup(scale):
        y = np.arange(300 * scale) % 2
        scores = np.random.default_rng(0).normal(y)
        return lambda: ours(y, scores), lambda: theirs(y, scores)

    return setup


KNN = KNeighborsClassifier(), neighbors.KNeighborsClassifier()
LDA = LinearDiscriminantAnalysis(), discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr")
RACES = [
    slider("Nearest neighbours", *KNN),
    digits("Nearest neighbours", *KNN),
    slider("Linear discriminant", *LDA),
    digits("Linear discriminant", *LDA),
    Race(
        "AUC", "scikit-learn", ranking(evaluation.roc_auc_score, metrics.roc_auc_score), largest_gap
    ),
    Race(
        "Average precision",
        "scikit-learn",
        ranking(evaluation.average_precision_score, metrics.average_precision_score),
        largest_gap,
    ),
]
