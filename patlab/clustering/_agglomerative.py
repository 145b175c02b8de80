"""Agglomerative clustering: join the two closest clusters, again and again, into a tree."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from patlab._core.types import Data, Indices, Matrix, Vector
from patlab._core.validation import (
    check_choice,
    check_data,
    check_integer,
    check_magnitude,
    check_memory,
    check_real,
)


def agglomerate(D: Matrix, linkage: str) -> Matrix:
    """Join the closest two clusters until one is left, updating the table D of their distances.

    Each row of the result holds the two clusters, their distance and the size of their union.
    """
    m, merges = len(D), []
    np.fill_diagonal(D, np.inf)
    ids, sizes, row_minima = list(range(m)), np.ones(m), D.min(axis=1)
    for new_id in range(m, 2 * m - 1):
        a, b = closest_pair(D, row_minima)
        merges.append([*sorted([ids[a], ids[b]]), D[a, b], sizes[a] + sizes[b]])
        D[a] = D[:, a] = LINKAGES[linkage](D[a], D[b], D[a, b], sizes[a], sizes[b], sizes)
        D[a, a] = D[b] = D[:, b] = np.inf  # row a now stands for the union, and b is gone
        ids[a], sizes[a] = new_id, sizes[a] + sizes[b]
        row_minima[a], row_minima[b] = D[a].min(), np.inf
    return np.array(merges, dtype=float).reshape(-1, 4)


def closest_pair(D: Matrix, row_minima: Vector) -> tuple[int, int]:
    """The place of the least entry of D, without reading all of it.

    A remembered minimum may be out of date, so the row with the lowest is searched to check it.
    """
    while True:
        a = int(row_minima.argmin())
        b = int(D[a].argmin())
        if D[a, b] <= row_minima[a]:
            return a, b
        row_minima[a] = D[a, b]


# Lance and Williams's rules: how far the union of A and B is from each cluster C, given the
# distances ac = d(A, C), bc = d(B, C) and ab = d(A, B), and the sizes p, q and r of A, B and C.
# The last two rules hold for squared distances.
LINKAGES: dict[str, Callable[..., Any]] = {
    "single": lambda ac, bc, ab, p, q, r: np.minimum(ac, bc),
    "complete": lambda ac, bc, ab, p, q, r: np.maximum(ac, bc),
    "average": lambda ac, bc, ab, p, q, r: (p * ac + q * bc) / (p + q),
    "centroid": lambda ac, bc, ab, p, q, r: (p * ac + q * bc - p * q * ab / (p + q)) / (p + q),
    "ward": lambda ac, bc, ab, p, q, r: ((p + r) * ac + (q + r) * bc - r * ab) / (p + q + r),
}


def cut_tree(children: Indices, k: int) -> Indices:
    """The clusters after the first m - k merges, numbered in order of their first patterns."""
    m = len(children) + 1
    root = list(range(2 * m - k))
    for union, (a, b) in reversed(list(enumerate(children[: m - k].tolist(), start=m))):
        root[a] = root[b] = root[union]
    numbers: dict[int, int] = {}
    return np.array([numbers.setdefault(node, len(numbers)) for node in root[:m]])


class AgglomerativeClustering(ClusterMixin, BaseEstimator):
    """Start with every pattern alone, and keep joining the two closest clusters.

    Its memory grows as m², and on ordinary data so does its time.

    Parameters
    ----------
    n_clusters : int or None
        Where to cut the tree for `labels_`. It must be None if `distance_threshold` is given.
    linkage : "ward", "single", "complete", "average" or "centroid"
        The distance between two clusters: √(2 × the rise in inertia if they are joined); the
        least, greatest or mean Euclidean distance between their patterns; or that between
        their means. Centroid linkage alone can make a merge lower than an earlier one.
    distance_threshold : float, optional
        Cut just before the first merge at this distance or more.

    Attributes
    ----------
    labels_ : array of shape (m,)
    n_clusters_ : int
    linkage_matrix_ : array of shape (m - 1, 4)
        The tree in scipy's format. Row i holds two clusters, their distance, and the size of
        their union, which is cluster m + i. Clusters 0 to m - 1 are the patterns.
    children_, distances_ : arrays of shapes (m - 1, 2) and (m - 1,)
        Its first two columns, as integers, and its third.

    Examples
    --------
    >>> model = AgglomerativeClustering(2, linkage="single").fit([[0], [1], [3], [7]])
    >>> model.linkage_matrix_
    array([[0., 1., 1., 2.],
           [2., 4., 2., 3.],
           [3., 5., 4., 4.]])
    >>> model.labels_, model.cut(3), model.cut(height=0.5)
    (array([0, 0, 0, 1]), array([0, 0, 1, 2]), array([0, 1, 2, 3]))
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        linkage: str = "ward",
        distance_threshold: float | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.distance_threshold = distance_threshold

    def fit(self, X: Data, y: Data = None) -> Self:
        """Build the whole tree of the patterns (m, n), and cut it. y is ignored."""
        X = check_magnitude(check_data(self, X))
        check_choice("linkage", self.linkage, LINKAGES)
        check_cut(len(X), self.n_clusters, self.distance_threshold, "distance_threshold")
        check_memory("Agglomerative clustering", len(X))
        squared = self.linkage in ("centroid", "ward")
        D = cdist(X, X, "sqeuclidean" if squared else "euclidean")
        self.linkage_matrix_ = tree = agglomerate(D, self.linkage)
        if squared:
            tree[:, 2] = np.sqrt(np.maximum(tree[:, 2], 0))
        self.children_, self.distances_ = tree[:, :2].astype(np.intp), tree[:, 2].copy()
        self.labels_ = self.cut(self.n_clusters, height=self.distance_threshold)
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def cut(self, n_clusters: int | None = None, *, height: float | None = None) -> Indices:
        """Labels (m,) from another cut of the fitted tree: into `n_clusters`, or at a height."""
        check_is_fitted(self)
        m = len(self.children_) + 1
        check_cut(m, n_clusters, height, "height")
        if n_clusters is None:
            n_clusters = m - int(np.sum(np.maximum.accumulate(self.distances_) < height))
        return cut_tree(self.children_, n_clusters)


def check_cut(m: int, n_clusters: int | None, height: float | None, height_name: str) -> None:
    """Require either a possible number of clusters or a height."""
    if (n_clusters is None) == (height is None):
        raise ValueError(f"Give one of n_clusters and {height_name}, and let the other be None.")
    if n_clusters is None:
        check_real(height_name, height)
        return
    check_integer("n_clusters", n_clusters)
    if n_clusters > m:
        raise ValueError(f"n_clusters is {n_clusters}, but there are only {m} patterns.")
