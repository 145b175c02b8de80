"""The two jobs on which every classifier is raced."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

from benchmarks.race import Job, Race, both_values, grid, same_labels
from patlab.datasets import load_digits, make_moons


def slider(name: str, ours: Any, theirs: Any, peer: str = "scikit-learn") -> Race:
    """Fit on 200 points of two moons and predict a 150 × 150 grid, as moving a slider does."""

    def setup(scale: int) -> tuple[Job, Job]:
        X, y = make_moons(200 * scale, noise=0.25, random_state=0)
        points = grid(X)
        return (
            lambda: clone(ours).fit(X, y).predict(points),
            lambda: clone(theirs).fit(X, y).predict(points),
        )

    return Race(f"{name}, fit and grid", peer, setup, same_labels, "slider")


def digits(name: str, ours: Any, theirs: Any, peer: str = "scikit-learn") -> Race:
    """Fit on two thirds of the standardised digits; the accuracies on the rest are compared."""
    X, y = load_digits()
    test = np.arange(len(y)) % 3 == 0
    X = StandardScaler().fit(X[~test]).transform(X)

    def setup(scale: int) -> tuple[Job, Job]:
        train = X[~test], y[~test]
        return lambda: clone(ours).fit(*train), lambda: clone(theirs).fit(*train)

    def accuracies(*models: Any) -> str:
        return "accuracy " + both_values(*(model.score(X[test], y[test]) for model in models))

    return Race(f"{name}, fit on digits", peer, setup, accuracies, "digits", scales=(1,))
