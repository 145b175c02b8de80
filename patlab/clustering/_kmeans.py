"""k-means: give each pattern to its nearest centre, move each centre to its mean, repeat."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csc_array

from patlab._core.types import Data, Indices, Matrix, Seed
from patlab.clustering._centers import CenterClusterer, check_patterns, fit_centers, nearest_center


def lloyd(X: Matrix, centers: Matrix) -> Iterator["Step"]:
    """Alternate assignment and averaging, yielding each step, until no centre moves."""
    while True:
        labels = nearest_center(X, centers)
        squared_errors = (X - centers.take(labels, axis=0)) ** 2
        yield Step(centers, inertia=float(squared_errors.sum()))
        previous, centers = centers, cluster_means(X, labels, len(centers), squared_errors)
        if np.array_equal(centers, previous):
            return


def cluster_means(X: Matrix, labels: Indices, k: int, squared_errors: Matrix) -> Matrix:
    """Each cluster's mean. An empty cluster takes the pattern farthest from its own centre."""
    sizes = np.bincount(labels, minlength=k)
    # members[j, i] is 1 if pattern i is in cluster j, so members @ X sums each cluster.
    members = csc_array((np.ones(len(X)), labels, np.arange(len(X) + 1)), shape=(k, len(X)))
    means = members @ X / np.maximum(sizes, 1)[:, None]
    if n_empty := np.count_nonzero(sizes == 0):
        means[sizes == 0] = X[np.argsort(-squared_errors.sum(axis=1), kind="stable")[:n_empty]]
    return means


def lloyd_to_tolerance(X: Matrix, centers: Matrix, tolerance: float) -> Iterator["Step"]:
    """`lloyd`, until the inertia stops falling, or the centres settle with no cluster empty."""
    previous = Step(centers + np.inf, np.inf)  # so that the first step cannot stop the run
    for step in lloyd(X, centers):
        yield step
        moved = np.sum((step.centers - previous.centers) ** 2)
        settled = moved <= tolerance and len(set(nearest_center(X, step.centers))) == len(centers)
        if settled or step.inertia >= previous.inertia:
            return
        previous = step


class Step(NamedTuple):
    """Centres (k, n), and the inertia when each pattern goes to the nearest of them."""

    centers: Matrix
    inertia: float


class KMeans(CenterClusterer):
    """Seek k centres with the least inertia, J = Σᵢ minⱼ ‖xᵢ - μⱼ‖², by Lloyd's algorithm.

    A run ends at a local minimum, so the best of several is kept. A centre that is left
    without patterns moves to the pattern that lies farthest from its own centre. With fewer
    than k distinct patterns some clusters stay empty, and there is a warning.

    Parameters
    ----------
    n_clusters : int
        k.
    init : "k-means++", "random", or array of shape (k, n)
        The starting centres: patterns drawn far apart, patterns drawn uniformly, or your own.
    n_init : int
        The number of runs. With your own centres there is one.
    max_iter : int
        The cap on the steps of a run.
    tol : float
        A run ends when the squared moves of the centres sum to no more than this share of the
        features' mean variance. With 0 it goes on until nothing changes.
    random_state : int, optional

    Attributes
    ----------
    cluster_centers_ : array of shape (k, n)
    labels_ : array of shape (m,)
    inertia_ : float
    n_iter_ : int
        The number of times that the best run assigned the patterns.
    history_ : list of (centers, inertia)
        The best run, from its starting centres on.

    Examples
    --------
    >>> model = KMeans(2, init=[[0], [1]]).fit([[0], [1], [10], [11]])
    >>> model.cluster_centers_.ravel(), model.labels_, model.inertia_
    (array([ 0.5, 10.5]), array([0, 0, 1, 1]), 1.0)
    >>> [round(step.inertia, 1) for step in model.history_]
    [181.0, 21.6, 1.0]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Data = "k-means++",
        n_init: int = 10,
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Data, y: Data = None) -> Self:
        """Cluster the patterns (m, n). y is ignored."""
        self.inertia_ = fit_centers(self, check_patterns(self, X), lloyd_to_tolerance, "k-means")
        return self
