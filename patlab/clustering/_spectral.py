"""Spectral clustering: k-means on the leading eigenvectors of a graph of affinities."""

import warnings
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from patlab._core.arrays import squared_distances
from patlab._core.eigen import by_lapack, signs
from patlab._core.gram import gram
from patlab._core.types import Data, Kernel, Matrix, Seed
from patlab._core.validation import check_integer, check_square
from patlab.clustering._centers import check_patterns, warn_if_too_few
from patlab.clustering._kmeans import KMeans
from patlab.kernels import _KernelMixin

MAX_PATTERNS = 5_000  # several m × m matrices are held, and the time grows as m³
SPARE = 8  # eigenvalues kept beyond the k-th, to show the gap


def neighbour_graph(X: Matrix, n_neighbors: int) -> Matrix:
    """1 for two patterns that are among each other's nearest, 1/2 if only one of them is."""
    distances = squared_distances(X, X)
    np.fill_diagonal(distances, np.inf)
    reach = np.partition(distances, n_neighbors - 1, axis=1)[:, [n_neighbors - 1]]
    chosen = (distances <= reach) / 2
    return chosen + chosen.T


def normalise(A: Matrix) -> Matrix:
    """D^(-1/2) A D^(-1/2), where the diagonal matrix D holds the degrees, the row sums of A."""
    degrees = A.sum(axis=1)
    alone = degrees == 0
    scale = 1 / np.sqrt(np.where(alone, 1, degrees))
    N = scale[:, None] * A * scale
    N[alone, alone] = 1  # a pattern without links is a whole piece of the graph
    return N


def unit_rows(V: Matrix) -> Matrix:
    """Each row divided by its length; a row of zeros stays as it is."""
    lengths = np.linalg.norm(V, axis=1, keepdims=True)
    return V / np.where(lengths > 0, lengths, 1)


class SpectralClustering(_KernelMixin, ClusterMixin, BaseEstimator):
    """Cut a graph of affinities where its links are weak, as Ng, Jordan and Weiss do.

    The k leading eigenvectors of D^(-1/2) A D^(-1/2) give each pattern k coordinates. These are
    scaled to length 1 and clustered by k-means. If the graph is in more than k pieces the
    result is arbitrary, and there is a warning. The limit is 5,000 patterns.

    Parameters
    ----------
    n_clusters : int
        k.
    kernel : callable, optional
        The affinity of two patterns, which may not be negative. By default a Gaussian as wide
        as the data, which finds compact clusters; curved ones need a much narrower one.
    n_neighbors : int, optional
        In place of a kernel, link each pattern to this many of its nearest, and to any that
        tie with the last. This needs no width, and suits clusters of unequal density.
    n_init : int
        The number of runs of k-means.
    random_state : int, optional

    Attributes
    ----------
    kernel_ : the kernel with its width settled, unless `n_neighbors` is given
    affinity_matrix_ : array of shape (m, m)
        A, with a diagonal of zeros.
    eigenvalues_ : array of shape (min(k + 8, m),)
        In falling order from 1. A gap after the k-th is a sign of k clusters.
    embedding_ : array of shape (m, k)
    labels_ : array of shape (m,)

    Examples
    --------
    >>> model = SpectralClustering(2, n_neighbors=1).fit([[0], [1], [2], [3], [5], [6]])
    >>> model.labels_ == model.labels_[0]
    array([ True,  True,  True,  True, False, False])
    >>> model.eigenvalues_[:3].round(2)
    array([1. , 1. , 0.5])
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        kernel: Kernel | None = None,
        n_neighbors: int | None = None,
        n_init: int = 10,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.kernel = kernel
        self.n_neighbors = n_neighbors
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: Data, y: Data = None) -> Self:
        """Cluster the patterns (m, n). y is ignored."""
        X, k = check_patterns(self, X), self.n_clusters
        check_square("Spectral clustering", len(X), limit=MAX_PATTERNS)
        check_integer("n_init", self.n_init)
        warn_if_too_few(X, np.unique(X, axis=0, return_inverse=True)[1].ravel(), k)
        self.affinity_matrix_ = self._affinities(X)
        # Well parted clusters have nearly equal eigenvalues, on which quicker solvers stall.
        N = normalise(self.affinity_matrix_)
        self.eigenvalues_, vectors = by_lapack(N, min(k + SPARE, len(X)))
        if 1 < k < len(X) and self.eigenvalues_[k] > 1 - 1e-12:
            warnings.warn(
                f"The graph of affinities is in more than {k} pieces, so their grouping is "
                "arbitrary. Widen the kernel, or raise n_neighbors or n_clusters.",
                stacklevel=2,
            )
        self.embedding_ = unit_rows(vectors[:k].T * signs(vectors[:k]))
        kmeans = KMeans(k, n_init=self.n_init, random_state=self.random_state)
        self.labels_ = kmeans.fit(self.embedding_).labels_
        return self

    def _affinities(self, X: Matrix) -> Matrix:
        if self.n_neighbors is not None:
            if self.kernel is not None:
                raise ValueError("Give either a kernel or n_neighbors, not both.")
            check_integer("n_neighbors", self.n_neighbors, high=len(X) - 1)
            return neighbour_graph(X, self.n_neighbors)
        A = gram(self._fit_kernel(X), X, X) * ~np.eye(len(X), dtype=bool)
        if A.min() < 0:
            raise ValueError("The kernel gave a negative affinity. Use one such as the Gaussian.")
        return A
