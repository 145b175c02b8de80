"""Kernel k-means: k-means in a feature space, where a centre is known only by its members."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from patlab._core.arrays import one_hot
from patlab._core.gram import expansion, gram
from patlab._core.types import Data, Indices, Kernel, Matrix, Seed, Vector
from patlab._core.validation import check_memory, check_query, generator
from patlab.clustering._centers import best_run, check_patterns, kmeans_plus_plus, warn_if_too_few
from patlab.kernels import KernelMixin


def kernel_lloyd(K: Matrix, labels: Indices, k: int) -> Iterator["Step"]:
    """Give each pattern to the nearest mean, yielding each partition, until none moves."""
    before = np.inf
    while True:
        alpha = mean_coefficients(labels, k)
        products = K @ alpha  # Φ(xᵢ)·μ, for each pattern and each mean
        distances = K.diagonal()[:, None] - 2 * products + squared_lengths(alpha, products)
        inertia = max(float(distances[np.arange(len(K)), labels].sum()), 0.0)
        yield Step(labels, inertia)
        nearest = nearest_mean(distances, rounding=1e-12 * K.diagonal().max())
        if np.array_equal(nearest, labels) or inertia >= before:
            return
        labels, before = nearest, inertia


def mean_coefficients(labels: Indices, k: int) -> Matrix:
    """Column j holds the α for which cluster j's mean is Σ αᵢ Φ(xᵢ): (m,) -> (m, k)."""
    return one_hot(labels, k) / np.maximum(np.bincount(labels, minlength=k), 1)


def squared_lengths(alpha: Matrix, products: Matrix) -> Vector:
    """‖μ‖² = αᵀKα for each mean, given Kα. It is infinite for an empty cluster."""
    return np.where(alpha.any(axis=0), (alpha * products).sum(axis=0), np.inf)


def nearest_mean(distances: Matrix, rounding: float) -> Indices:
    """Each pattern's cluster. One that is left empty takes the pattern farthest from its mean."""
    labels = distances.argmin(axis=1)
    errors = distances[np.arange(len(labels)), labels]
    for empty in np.flatnonzero(np.bincount(labels, minlength=distances.shape[1]) == 0):
        if errors[worst := errors.argmax()] > rounding:
            labels[worst], errors[worst] = empty, 0
    return labels


class Step(NamedTuple):
    """A partition (m,), and its inertia in feature space."""

    labels: Indices
    inertia: float


class KernelKMeans(KernelMixin, ClusterMixin, BaseEstimator):
    """Seek the partition with the least Σᵢ ‖Φ(xᵢ) - μ‖², where μ is the mean of xᵢ's cluster.

    With μ = Σ αⱼ Φ(xⱼ), the squared distance is k(x, x) - 2 Σ αⱼ k(xⱼ, x) + αᵀKα. Local minima
    are more common than in plain k-means, so use many runs. A cluster that is left empty takes
    the pattern that lies farthest from its own mean. It holds the m × m Gram matrix.

    Parameters
    ----------
    n_clusters : int
    kernel : callable, optional
        By default a Gaussian whose width is set from the data.
    init : "k-means++", "random", or array of shape (m,)
        The first partition: around patterns drawn far apart, at random, or your own labels.
    n_init : int
        The number of runs, of which the best is kept. With your own labels there is one.
    max_iter : int
        The cap on the steps of a run.
    random_state : int, optional

    Attributes
    ----------
    kernel_ : the kernel, with the width that was used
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
        check_memory("Kernel k-means", len(X), matrices=3)
        rng, kernel = generator(self.random_state), self._fit_kernel(X)
        self._origin = self._choose_origin(X)
        self._patterns = X - self._origin
        K = gram(kernel, self._patterns, self._patterns)

        def steps() -> Iterator[Step]:
            return kernel_lloyd(K, self._first_labels(K, rng), k)

        run = best_run(self, "Kernel k-means", steps, isinstance(self.init, str), len(X))
        self.labels_, self.inertia_ = run.history[-1]
        self._alpha = mean_coefficients(self.labels_, k)
        self._lengths = squared_lengths(self._alpha, K @ self._alpha)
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
        if self.init == "random":
            return rng.permutation(len(K)) % k

        def distances_from(i: int) -> Vector:
            return np.maximum(K.diagonal() - 2 * K[i] + K[i, i], 0)

        seeds = kmeans_plus_plus(distances_from, int(rng.uniform(0, len(K))), k, rng)
        return np.argmin([distances_from(i) for i in seeds], axis=0)
