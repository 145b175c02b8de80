"""What the methods that represent each cluster by a centre have in common."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning

from patlab._core.arrays import in_blocks
from patlab._core.history import Run, follow, recorder_for
from patlab._core.types import Data, Indices, Matrix, Vector
from patlab._core.validation import (
    LARGEST,
    check_choice,
    check_data,
    check_integer,
    check_magnitude,
    check_query,
    check_real,
    generator,
    warn_at_cap,
)


def nearest_center(X: Matrix, centers: Matrix) -> Indices:
    """Each pattern's nearest centre, and the first of equally near: (m, n), (k, n) -> (m,)."""
    return in_blocks(lambda rows: cdist(rows, centers, "sqeuclidean").argmin(1), X, len(centers))


def kmeans_plus_plus(
    distances_from: Callable[[int], Vector], first: int, k: int, rng: np.random.Generator
) -> list[int]:
    """Choose k patterns, each with a probability in proportion to D² from those before it.

    `distances_from(i)` gives the squared distances D² of all patterns from pattern i.
    """
    chosen, nearest = [first], distances_from(first)
    while len(chosen) < k:
        cumulative = nearest.cumsum()
        chosen.append(int(cumulative.searchsorted(rng.uniform(0, cumulative[-1]))))
        nearest = np.minimum(nearest, distances_from(chosen[-1]))
    return chosen


def starting_centers(X: Matrix, k: int, init: Data, rng: np.random.Generator) -> Matrix:
    """k centres by "k-means++", or "random" patterns, or a checked copy of those given."""
    if not isinstance(init, str):
        return check_centers("init", init, (k, X.shape[1]))
    check_choice("init", init, ["k-means++", "random"])
    if init == "random":
        return X[rng.choice(len(X), k, replace=k > len(X))]
    first = int(rng.integers(len(X)))
    return X[kmeans_plus_plus(lambda i: cdist(X[i : i + 1], X, "sqeuclidean")[0], first, k, rng)]


def check_centers(name: str, given: Data, shape: tuple[int, int]) -> Matrix:
    """A copy, as floats, of the starting points that the user gave."""
    try:
        centers = np.array(given, dtype=float)
    except (TypeError, ValueError):
        centers = np.empty(0)
    if centers.shape != shape or not (np.abs(centers) <= LARGEST).all():
        raise ValueError(f"{name} must be an array of finite numbers with shape {shape}.")
    return centers


def check_patterns(estimator: Any, X: Data, count: str = "n_clusters") -> Matrix:
    """Validate X, which needs a pattern for each cluster. `count` names their parameter."""
    k = getattr(estimator, count)
    check_integer(count, k)
    X = check_magnitude(check_data(estimator, X, order="C"))
    if k > len(X):
        raise ValueError(f"{count} is {k}, but there are only {len(X)} patterns.")
    return X


def warn_if_too_few(X: Matrix, labels: Indices, k: int) -> None:
    """Say so when clusters are empty because X has fewer than k different rows."""
    if np.count_nonzero(np.bincount(labels)) < k and (rows := len(np.unique(X, axis=0))) < k:
        message = f"{k} clusters were asked for, but X has only {rows} distinct patterns."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)


def best_run(
    model: Any, name: str, steps: Callable[[], Iterator], random: bool, size: int, best: Any = min
) -> Run:
    """Follow `steps()` from `n_init` starts, or from one if it is not `random`, and keep the best.

    It goes into the model's `history_`. A step holds `size` numbers, and its last field is
    the objective.
    """
    check_integer("n_init", model.n_init)
    count = model.n_init if random else 1
    runs = (follow(steps(), model.max_iter, recorder_for(size)) for _ in range(count))
    run = best(runs, key=lambda run: run.history[-1][-1])
    if not run.converged:
        warn_at_cap(name, model.max_iter)
    model.history_, model.n_iter_ = run.history, run.n_iter
    return run


class CenterClusterer(ClusterMixin, BaseEstimator):
    """A clusterer whose result is `cluster_centers_`, so that it can label new patterns."""

    cluster_centers_: Matrix

    def predict(self, X: Data) -> Indices:
        """The nearest centre of each pattern, and the first of equally near: (p, n) -> (p,)."""
        return nearest_center(check_magnitude(check_query(self, X)), self.cluster_centers_)


def fit_centers(model: Any, X: Matrix, algorithm: Callable[..., Iterator], name: str) -> float:
    """Keep the best run of algorithm(X, centers, tolerance) in the model; give its objective."""
    check_real("tol", model.tol)
    k, rng = model.n_clusters, generator(model.random_state)
    tolerance = model.tol * X.var(axis=0).mean()

    def steps() -> Iterator:
        return algorithm(X, starting_centers(X, k, model.init, rng), tolerance)

    run = best_run(model, name, steps, isinstance(model.init, str), k * X.shape[1])
    model.cluster_centers_, objective = run.history[-1]
    model.labels_ = nearest_center(X, model.cluster_centers_)
    warn_if_too_few(X, model.labels_, k)
    return objective
