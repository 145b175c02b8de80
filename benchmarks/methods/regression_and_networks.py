"""Logistic regression, ridge regression and the multi-layer perceptron."""

import numpy as np
from scipy import sparse
from sklearn import linear_model, neural_network
from sklearn.base import clone

from benchmarks.race import Race, largest_gap
from benchmarks.work import digits, slider
from patlab.learners import LogisticRegression, MLPClassifier, Ridge


def fitting(models, rows, columns, density=None):
    def setup(scale):
        rng, shape = np.random.default_rng(0), (rows * scale, columns)
        if density:
            X = sparse.random_array(shape, density=density, format="csr", random_state=rng)
        else:
            X = rng.normal(size=shape)
        y = np.sign(X @ rng.normal(size=columns) + rng.normal(size=shape[0]))
        ours, theirs = models
        return lambda: clone(ours).fit(X, y).coef_, lambda: clone(theirs).fit(X, y).coef_

    return setup


LOGISTIC = LogisticRegression(), linear_model.LogisticRegression(tol=1e-5, max_iter=1000)
RIDGE = Ridge(), linear_model.Ridge(tol=1e-10)
SETTINGS = {"learning_rate_init": 0.01, "max_iter": 1000, "random_state": 0}
MLP = MLPClassifier(**SETTINGS), neural_network.MLPClassifier(**SETTINGS)
RACES = [
    slider("Logistic regression", *LOGISTIC),
    digits("Logistic regression", *LOGISTIC),
    Race(
        "Logistic regression, sparse",
        "scikit-learn",
        fitting(LOGISTIC, 2000, 5000, 0.004),
        largest_gap,
    ),
    Race("Ridge regression", "scikit-learn", fitting(RIDGE, 500, 30), largest_gap),
    Race("Ridge regression, wide", "scikit-learn", fitting(RIDGE, 50, 3000), largest_gap),
    Race(
        "Ridge regression, sparse", "scikit-learn", fitting(RIDGE, 2000, 5000, 0.004), largest_gap
    ),
    slider("Multi-layer perceptron", *MLP),
    digits("Multi-layer perceptron", *MLP),
]
