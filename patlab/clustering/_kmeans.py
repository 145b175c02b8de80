"""k-means: give each pattern to its nearest centre, move each centre to its mean, repeat."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from patlab._core.types import Data, Matrix, Seed
from patlab.clustering._centers import RestartingClusterer, assign, check_patterns, cluster_means


class Step(NamedTuple):
    """Centres (k, n), and the inertia when each pattern goes to the nearest of them."""

    centers: Matrix
    inertia: float


def lloyd(X: Matrix, centers: Matrix, tolerance: float) -> Iterator[Step]:
    """Alternate assignment and averaging, yielding each step, until the centres rest."""
    k, moved, before = len(centers), np.inf, np.inf
    while True:
        labels, distances = assign(X, centers)
        inertia = float(distances.sum())
        yield Step(centers, inertia)
        empty = np.bincount(labels, minlength=k) == 0
        if inertia >= before or (moved <= tolerance and not empty.any()):
            return
        means = cluster_means(X, labels, k)
        if empty.any():  # an idle centre moves to the pattern that is served worst
            means[empty] = X[np.argsort(-distances, kind="stable")[: empty.sum()]]
        centers, moved, before = means, np.sum((means - centers) ** 2), inertia
        if moved == 0:
            return


class KMeans(RestartingClusterer):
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
        self.inertia_ = self._fit_best_run(check_patterns(self, X), lloyd, "k-means")
        return self
