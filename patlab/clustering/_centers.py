"""What the methods that stand for each cluster by one point have in common."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csc_array
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning

from patlab._core.arrays import BLOCK, squared_distances
from patlab._core.history import follow
from patlab._core.types import Data, Indices, Matrix, Seed, Vector
from patlab._core.validation import (
    check_choice,
    check_integer,
    check_query,
    check_real,
    check_unlabelled,
    generator,
    warn_at_cap,
)

# (X, starting centres, tolerance) -> the centres and the objective after each step
Algorithm: TypeAlias = Callable[[Matrix, Matrix, float], Iterator[tuple[Matrix, float]]]

LARGEST = 1e140  # sums of squares of anything larger overflow


def assign(X: Matrix, centers: Matrix) -> tuple[Indices, Vector]:
    """Each pattern's nearest centre, and its squared distance: (m, n), (k, n) -> (m,), (m,)."""
    labels, nearest = np.empty(len(X), dtype=np.intp), np.empty(len(X))
    rows = max(64, BLOCK // max(centers.shape))
    # The quick distances are measured from one origin among the centres, so their rounding
    # errors grow with the centres' spread. Any that are tiny beside it are measured again.
    tiny = 1e-8 * np.sum(np.ptp(centers, axis=0) ** 2)
    for start in range(0, len(X), rows):  # in blocks, so that no m × k table is ever held
        block = slice(start, start + rows)
        distances = squared_distances(X[block], centers)
        labels[block] = distances.argmin(axis=1)
        nearest[block] = distances[np.arange(len(distances)), labels[block]]
        if (unsure := start + np.flatnonzero(nearest[block] < tiny)).size:
            exact = cdist(X[unsure], centers, "sqeuclidean")
            labels[unsure], nearest[unsure] = exact.argmin(axis=1), exact.min(axis=1)
    return labels, nearest


def cluster_means(X: Matrix, labels: Indices, k: int) -> Matrix:
    """The mean of each of k clusters, or zeros for an empty one: (m, n), (m,) -> (k, n)."""
    m = len(X)
    members = csc_array((np.ones(m), labels, np.arange(m + 1)), shape=(k, m))
    return members @ X / np.maximum(np.bincount(labels, minlength=k), 1)[:, None]


def kmeans_plus_plus(X: Matrix, k: int, rng: np.random.Generator) -> Matrix:
    """Draw k patterns, each with odds of its squared distance from those already drawn."""
    chosen = [int(rng.integers(len(X)))]
    odds = np.full(len(X), np.inf)
    while len(chosen) < k:
        odds = np.minimum(odds, cdist(X[chosen[-1:]], X, "sqeuclidean")[0])
        ladder = odds.cumsum()
        chosen.append(int(ladder.searchsorted(rng.uniform(0, ladder[-1]))))
    return X[chosen]


def starting_centers(X: Matrix, k: int, init: Data, rng: np.random.Generator) -> Matrix:
    """k centres by "k-means++", or "random" patterns, or a checked copy of those given."""
    if not isinstance(init, str):
        return check_centers("init", init, (k, X.shape[1]))
    check_choice("init", init, ["k-means++", "random"])
    if init == "random":
        return X[rng.choice(len(X), k, replace=False)]
    return kmeans_plus_plus(X, k, rng)


def check_centers(name: str, given: Data, shape: tuple[int, int]) -> Matrix:
    """A copy, as floats, of the starting points that the user gave."""
    try:
        centers = np.array(given, dtype=float)
    except (TypeError, ValueError):
        centers = np.empty(0)
    if centers.shape != shape or not (np.abs(centers) <= LARGEST).all():
        raise ValueError(f"{name} must be an array of finite numbers with shape {shape}.")
    return centers


def check_magnitude(X: Matrix) -> Matrix:
    """Refuse patterns whose squared distances would be infinite."""
    if max(X.max(), -X.min()) > LARGEST:
        raise ValueError(f"X holds values beyond {LARGEST:.0e}, too large to square. Rescale it.")
    return X


def check_patterns(estimator: Any, X: Data, count: str = "n_clusters") -> Matrix:
    """Validate X, which needs a pattern for each cluster. `count` names their parameter."""
    k = getattr(estimator, count)
    check_integer(count, k)
    X = check_magnitude(check_unlabelled(estimator, X, order="C"))
    if k > len(X):
        raise ValueError(f"{count} is {k}, but there are only {len(X)} patterns.")
    return X


def warn_if_too_few(X: Matrix, labels: Indices, k: int) -> None:
    """Say so when clusters are empty because X has fewer than k different rows."""
    if np.count_nonzero(np.bincount(labels)) < k and (rows := len(np.unique(X, axis=0))) < k:
        message = f"{k} clusters were asked for, but X has only {rows} distinct patterns."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)


class CenterClusterer(ClusterMixin, BaseEstimator):
    """A clusterer whose result is `cluster_centers_`, so that it can label new patterns."""

    cluster_centers_: Matrix

    def predict(self, X: Data) -> Indices:
        """The nearest centre of each pattern, and the first of equally near: (p, n) -> (p,)."""
        return assign(check_magnitude(check_query(self, X)), self.cluster_centers_)[0]


class RestartingClusterer(CenterClusterer):
    """One that descends to a local minimum, and so tries several starts."""

    n_clusters: int
    init: Data
    n_init: int
    max_iter: int
    tol: float
    random_state: Seed

    def _fit_best_run(self, X: Matrix, steps: Algorithm, name: str) -> float:
        """Run an algorithm from `n_init` starts, keep the best run, and return its objective."""
        check_integer("n_init", self.n_init)
        check_integer("max_iter", self.max_iter)
        check_real("tol", self.tol)
        rng, tolerance = generator(self.random_state), self.tol * X.var(axis=0).mean()
        n_runs = self.n_init if isinstance(self.init, str) else 1
        starts = (starting_centers(X, self.n_clusters, self.init, rng) for _ in range(n_runs))
        runs = (follow(steps(X, start, tolerance), self.max_iter, start.size) for start in starts)
        self.history_, self.n_iter_, converged = min(runs, key=lambda run: run.history[-1][1])
        self.cluster_centers_, objective = self.history_[-1]
        self.labels_ = assign(X, self.cluster_centers_)[0]
        if not converged:
            warn_at_cap(name, self.max_iter)
        warn_if_too_few(X, self.labels_, self.n_clusters)
        return objective
