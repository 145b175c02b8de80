"""Kernel k-means: k-means in a feature space, where a centre is known only by its members."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from patlab._core.arrays import one_hot
from patlab._core.gram import expansion, gram, safe_origin
from patlab._core.history import follow
from patlab._core.types import Data, Indices, Kernel, Matrix, Seed, Vector
from patlab._core.validation import check_integer, check_query, check_square, generator, warn_at_cap
from patlab.clustering._centers import check_patterns, warn_if_too_few
from patlab.kernels import _KernelMixin

ROUNDING = 1e-12  # a squared distance below this share of the largest k(x, x) is zero


class Step(NamedTuple):
    """A partition (m,), and its inertia in feature space."""

    labels: Indices
    inertia: float


def mean_weights(labels: Indices, k: int) -> Matrix:
    """Column j holds the α for which cluster j's mean is Σ αᵢ Φ(xᵢ): (m,) -> (m, k)."""
    members = one_hot(labels, k)
    return members / np.maximum(members.sum(axis=0), 1)


def squared_lengths(alpha: Matrix, products: Matrix) -> Vector:
    """‖μ‖² = αᵀKα for each mean, given Kα. An empty cluster's is infinitely far away."""
    return np.where(alpha.any(axis=0), (alpha * products).sum(axis=0), np.inf)


def kernel_lloyd(K: Matrix, labels: Indices, k: int) -> Iterator[Step]:
    """Give each pattern to the nearest mean, yielding each partition, until none moves."""
    rows, before, zero = np.arange(len(K)), np.inf, ROUNDING * K.diagonal().max()
    totals = K @ one_hot(labels, k)  # each pattern's total similarity to each cluster
    while True:
        products = totals / np.maximum(np.bincount(labels, minlength=k), 1)
        lengths = squared_lengths(mean_weights(labels, k), products)
        distances = K.diagonal()[:, None] - 2 * products + lengths
        inertia = max(float(distances[rows, labels].sum()), 0.0)
        yield Step(labels, inertia)

        nearest = distances.argmin(axis=1)
        errors = distances[rows, nearest]
        # A cluster that is left empty takes the pattern farthest from its own mean.
        for empty in np.flatnonzero(np.bincount(nearest, minlength=k) == 0):
            worst = errors.argmax()
            if errors[worst] > zero:
                nearest[worst], errors[worst] = empty, 0
        moved = np.flatnonzero(nearest != labels)
        if not len(moved) or inertia >= before:
            return
        # Only the patterns that moved change the totals, which saves most of the m² work.
        totals += K[moved].T @ (one_hot(nearest[moved], k) - one_hot(labels[moved], k))
        labels, before = nearest, inertia


def seeded_labels(K: Matrix, k: int, rng: np.random.Generator) -> Indices:
    """Draw k patterns as k-means++ does, in feature space, and give every pattern to one."""
    # The rungs are as far apart as the patterns' chances: equal at first, then squared distances.
    distances, ladder = np.full((k, len(K)), np.inf), np.arange(1.0, len(K) + 1)
    for row in distances:
        seed = ladder.searchsorted(rng.uniform(0, ladder[-1]))
        row[:] = np.maximum(K.diagonal() - 2 * K[seed] + K[seed, seed], 0)
        ladder = distances.min(axis=0).cumsum()
    return distances.argmin(axis=0)


class KernelKMeans(_KernelMixin, ClusterMixin, BaseEstimator):
    """Seek the partition with the least Σᵢ ‖Φ(xᵢ) - μ‖², where μ is the mean of xᵢ's cluster.

    With μ = Σ αⱼ Φ(xⱼ), the squared distance is k(x, x) - 2 Σ αⱼ k(xⱼ, x) + αᵀKα. Local minima
    are more common than in plain k-means, so use many runs. A cluster that is left empty takes
    the pattern that lies farthest from its own mean. The limit is 10,000 patterns.

    Parameters
    ----------
    n_clusters : int
    kernel : callable, optional
        By default a Gaussian whose width is set from the data.
    init : "k-means++", "random", or array of shape (m,)
        The first partition: around patterns drawn far apart, by lot, or your own labels.
    n_init : int
        The number of runs, of which the best is kept. With your own labels there is one.
    max_iter : int
        The cap on the steps of a run.
    random_state : int, optional

    Attributes
    ----------
    kernel_ : the kernel, with its width settled
    labels_ : array of shape (m,)
    inertia_ : float
    n_iter_ : int
    history_ : list of (labels, inertia)
        The best run, from its first partition on.

    Examples
    --------
    With the kernel (st)², the feature is x², and the sign of x does not count:

    >>> from patlab.kernels import Polynomial
    >>> model = KernelKMeans(2, kernel=Polynomial(2), init=[0, 1, 1, 1])
    >>> model.fit_predict([[-3], [-1], [1], [3]])
    array([0, 1, 1, 0])
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        kernel: Kernel | None = None,
        init: Data = "k-means++",
        n_init: int = 10,
        max_iter: int = 300,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.kernel = kernel
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Data, y: Data = None) -> Self:
        """Cluster the patterns (m, n). y is ignored."""
        X, k = check_patterns(self, X), self.n_clusters
        check_square("Kernel k-means", len(X))
        check_integer("n_init", self.n_init)
        check_integer("max_iter", self.max_iter)
        rng, kernel = generator(self.random_state), self._fit_kernel(X)
        self._origin = safe_origin(kernel, X)
        self._patterns = X - self._origin
        K = gram(kernel, self._patterns, self._patterns)

        n_runs = self.n_init if isinstance(self.init, str) else 1
        starts = (self._first_labels(K, rng) for _ in range(n_runs))
        runs = (follow(kernel_lloyd(K, start, k), self.max_iter, len(X)) for start in starts)
        self.history_, self.n_iter_, converged = min(runs, key=lambda run: run.history[-1].inertia)
        self.labels_, self.inertia_ = self.history_[-1]
        self._alpha = mean_weights(self.labels_, k)
        self._lengths = squared_lengths(self._alpha, K @ self._alpha)
        if not converged:
            warn_at_cap("Kernel k-means", self.max_iter)
        warn_if_too_few(X, self.labels_, k)
        return self

    def predict(self, X: Data) -> Indices:
        """The cluster whose mean is nearest in feature space: (p, n) -> (p,)."""
        X = check_query(self, X) - self._origin
        products = expansion(self.kernel_, X, self._patterns, self._alpha)
        return (self._lengths - 2 * products).argmin(axis=1)

    def _first_labels(self, K: Matrix, rng: np.random.Generator) -> Indices:
        k, given = self.n_clusters, np.asarray(self.init)
        if given.shape == (len(K),) and np.isin(given, np.arange(k)).all():
            return given.astype(np.intp)
        if not (isinstance(self.init, str) and self.init in ("k-means++", "random")):
            raise ValueError(
                f'init must be "k-means++", "random", or {len(K)} labels from 0 to {k - 1}.'
            )
        return rng.permutation(len(K)) % k if self.init == "random" else seeded_labels(K, k, rng)
