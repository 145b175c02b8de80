"""Fuzzy k-means: every pattern belongs a little to every cluster."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from patlab._core.arrays import in_blocks, squared_distances
from patlab._core.types import Data, Matrix, Seed
from patlab._core.validation import check_magnitude, check_query, check_real
from patlab.clustering._centers import CenterClusterer, check_patterns, fit_centers


def fuzzy_steps(X: Matrix, centers: Matrix, tolerance: float, q: float) -> Iterator["Step"]:
    """Alternate memberships and weighted means, yielding each step, until the centres settle."""
    moved = np.inf
    while True:
        distances = squared_distances(centers, X)
        weights = memberships(distances, q) ** q
        yield Step(centers, float(np.vdot(weights, distances)))
        if moved <= tolerance:
            return
        totals = weights.sum(axis=1, keepdims=True)
        means = np.divide(weights @ X, totals, out=centers.copy(), where=totals > 1e-300)
        centers, moved = means, np.sum((means - centers) ** 2)


def memberships(distances: Matrix, q: float) -> Matrix:
    """u ∝ (1/d²)^(1/(q - 1)), from squared distances: (k, m) -> (k, m).

    Measured against each pattern's least distance, the powers cannot overflow, and a pattern
    that lies on a centre belongs wholly to it.
    """
    least = distances.min(axis=0)
    closeness = np.divide(least, distances, out=np.ones_like(distances), where=distances > 0)
    closeness **= 1 / (q - 1)
    return closeness / closeness.sum(axis=0)


class Step(NamedTuple):
    """Centres (k, n), and the objective J at the best memberships for them."""

    centers: Matrix
    objective: float


class FuzzyKMeans(CenterClusterer):
    """Minimise J = Σᵢ Σⱼ uᵢⱼ^q ‖xᵢ - μⱼ‖², where each pattern's memberships uᵢⱼ sum to 1.

    This is also called fuzzy c-means. A centre in which no pattern has any membership stays
    where it is. With many features the centres may all run together; a lower fuzziness cures it.

    Parameters
    ----------
    n_clusters : int
        k.
    fuzziness : float
        q, above 1. Near 1 the method is k-means; as q grows, all memberships tend to 1/k.
    init : "k-means++", "random", or array of shape (k, n)
        The starting centres, as for `KMeans`.
    n_init : int
        The number of runs, of which the best is kept. With your own centres there is one.
    max_iter : int
        The cap on the steps of a run.
    tol : float
        A run ends when the squared moves of the centres sum to no more than this share of the
        features' mean variance.
    random_state : int, optional

    Attributes
    ----------
    cluster_centers_ : array of shape (k, n)
    labels_ : array of shape (m,)
        The cluster in which each pattern has most membership, which is that of the nearest centre.
    objective_ : float
    n_iter_ : int
    history_ : list of (centers, objective)
        The best run, from its starting centres on.

    Examples
    --------
    >>> model = FuzzyKMeans(2, fuzziness=2, init=[[0], [4]]).fit([[0], [4]])
    >>> model.memberships([[0], [1], [4]])
    array([[1. , 0. ],
           [0.9, 0.1],
           [0. , 1. ]])
    """

    def __init__(
        self,
        n_clusters: int = 8,
        fuzziness: float = 2.0,
        init: Data = "k-means++",
        *,
        n_init: int = 3,
        max_iter: int = 1000,
        tol: float = 1e-6,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.fuzziness = fuzziness
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Data, y: Data = None) -> Self:
        """Cluster the patterns (m, n). y is ignored."""
        X = check_patterns(self, X)
        check_real("fuzziness", self.fuzziness, low=1, strict=True)
        steps = partial(fuzzy_steps, q=self.fuzziness)
        self.objective_ = fit_centers(self, X, steps, "Fuzzy k-means")
        return self

    def memberships(self, X: Data) -> Matrix:
        """How much each pattern belongs to each cluster; rows sum to 1: (p, n) -> (p, k)."""
        X = check_magnitude(check_query(self, X))
        distances = in_blocks(partial(squared_distances, B=self.cluster_centers_), X, X.shape[1])
        return memberships(distances.T, self.fuzziness).T
