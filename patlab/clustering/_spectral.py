"""Spectral clustering: k-means on the leading eigenvectors of a graph of affinities."""

import warnings
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh
from sklearn.base import BaseEstimator, ClusterMixin

from patlab._core.arrays import in_blocks, squared_distances
from patlab._core.gram import gram
from patlab._core.linear_algebra import leading_eigenvectors, signs
from patlab._core.types import Data, Indices, Kernel, Mask, Matrix, Seed, Vector
from patlab._core.validation import check_integer, check_memory
from patlab.clustering._centers import check_patterns, warn_if_too_few
from patlab.clustering._kmeans import KMeans
from patlab.kernels import KernelMixin


def spectral_embedding(A: Matrix, k: int) -> tuple[Vector, Matrix]:
    """The leading eigenvalues of D^(-1/2) A D^(-1/2), and k coordinates for each pattern.

    D holds the degrees, the row sums of A. The identity less this matrix is the normalised
    graph Laplacian. Eight more eigenvalues than k are given, to show the eigengap.
    """
    degrees = A.sum(axis=1)
    scale = 1 / np.sqrt(np.where(degrees > 0, degrees, 1))
    N = scale[:, None] * A * scale
    N[degrees == 0, degrees == 0] = 1  # a pattern without links is a component of the graph
    values, vectors = graph_eigenvectors(N, min(k + 8, len(A)))
    coordinates = vectors[:k].T * signs(vectors[:k])
    lengths = np.linalg.norm(coordinates, axis=1, keepdims=True)
    return values, coordinates / np.where(lengths > 0, lengths, 1)


def graph_eigenvectors(N: Matrix, q: int) -> tuple[Vector, Matrix]:
    """`leading_eigenvectors`, but many times faster for a large graph with few links."""
    if len(N) < max(2000, 20 * q) or np.count_nonzero(N) > 0.02 * N.size:
        return leading_eigenvectors(N, q)
    # The wanted eigenvalues crowd just below 1. Inverting N - 1.000000001·I spreads them out.
    start = np.random.default_rng(0).uniform(-1, 1, len(N))
    values, vectors = eigsh(sparse.csc_array(N), q, sigma=1 + 1e-9, v0=start)
    return values[::-1], vectors.T[::-1]


def neighbour_graph(X: Matrix, k: int) -> Matrix:
    """1 for two patterns that are among each other's k nearest, 1/2 if only one of them is."""

    def neighbours(rows: Indices) -> Mask:
        distances = squared_distances(X[rows], X)
        distances[np.arange(len(rows)), rows] = np.inf
        return distances <= np.partition(distances, k - 1, axis=1)[:, [k - 1]]

    links = in_blocks(neighbours, np.arange(len(X)), len(X)).astype(np.uint8)
    return (links + links.T) / 2


class SpectralClustering(KernelMixin, ClusterMixin, BaseEstimator):
    """Cut a graph of affinities where its links are weak, as Ng, Jordan and Weiss do.

    The k leading eigenvectors of D^(-1/2) A D^(-1/2) give each pattern k coordinates. These are
    scaled to length 1 and clustered by k-means. If the graph has more than k connected
    components the result is arbitrary, and there is a warning.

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
    kernel_ : the kernel, with the width that was used, unless `n_neighbors` is given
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
        check_memory("Spectral clustering", len(X), matrices=4)
        check_integer("n_init", self.n_init)
        warn_if_too_few(X, np.unique(X, axis=0, return_inverse=True)[1].ravel(), k)
        self.affinity_matrix_ = self._affinities(X)
        self.eigenvalues_, self.embedding_ = spectral_embedding(self.affinity_matrix_, k)
        if 1 < k < len(X) and self.eigenvalues_[k] > 1 - 1e-12:
            warnings.warn(
                f"The graph of affinities has more than {k} components, so their grouping is "
                "arbitrary. Widen the kernel, or raise n_neighbors or n_clusters.",
                stacklevel=2,
            )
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
