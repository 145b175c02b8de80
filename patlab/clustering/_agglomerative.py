"""Agglomerative clustering: join the two closest clusters, again and again, into a tree."""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from patlab._core.types import Data, Indices, Matrix, Vector
from patlab._core.validation import (
    check_choice,
    check_integer,
    check_real,
    check_square,
    check_unlabelled,
)
from patlab.clustering._centers import check_magnitude

Merge = tuple[int, int, float]  # a pattern from each of two clusters, and the clusters' distance

# Lance and Williams's rules: how far the union of A and B is from each cluster C, given the
# distances a = d(A, C), b = d(B, C) and ab = d(A, B), and the sizes p, q and r of A, B and C.
RULES: dict[str, Callable[..., Any]] = {
    "single": lambda a, b, ab, p, q, r: np.minimum(a, b),
    "complete": lambda a, b, ab, p, q, r: np.maximum(a, b),
    "average": lambda a, b, ab, p, q, r: (p * a + q * b) / (p + q),
    "centroid": lambda a, b, ab, p, q, r: (p * a + q * b - p * q * ab / (p + q)) / (p + q),
    "ward": lambda a, b, ab, p, q, r: ((p + r) * a + (q + r) * b - r * ab) / (p + q + r),
}
SQUARED = ("centroid", "ward")  # these two rules hold for squared distances


def join(D: Matrix, sizes: Vector, a: int, b: int, linkage: str) -> Merge:
    """In the table of distances, make row and column a the union of a and b, and retire b."""
    height = D.item(a, b)
    union = RULES[linkage](D[a], D[b], height, sizes.item(a), sizes.item(b), sizes)
    union[a] = np.inf
    D[a] = D[:, a] = union
    D[b] = D[:, b] = np.inf
    sizes[a] += sizes[b]
    return a, b, height


def chain_merges(D: Matrix, linkage: str) -> Iterator[Merge]:
    """Walk from cluster to nearest cluster until two are each other's nearest, and join them.

    Joining them brings nothing closer to anything else, so the rest of the walk stays valid.
    Each merge therefore costs three searches of a row on average: O(m²) in all.
    """
    sizes, chain = np.ones(len(D)), [0]
    for _ in range(len(D) - 1):
        # The steps never lengthen, so a walk that meets itself has ended in a closest pair.
        while (nearest := int(D[chain[-1]].argmin())) not in chain:
            chain.append(nearest)
        a, b = sorted([chain.pop(), chain.pop()])
        yield join(D, sizes, a, b, linkage)
        chain = chain or [a]


def closest_merges(D: Matrix, linkage: str) -> Iterator[Merge]:
    """Always join the closest pair, for a linkage under which a union can be nearer than its parts.

    Each row remembers a lower bound on its least entry, and is searched only when that is the
    lowest bound of all.
    """
    sizes, bounds = np.ones(len(D)), D.min(axis=1)
    for _ in range(len(D) - 1):
        while True:
            a = int(bounds.argmin())
            b = int(D[a].argmin())
            if D[a, b] == bounds[a]:
                break
            bounds[a] = D[a, b]
        yield join(D, sizes, a, b, linkage)
        np.minimum(bounds, D[a], out=bounds)
        bounds[a], bounds[b] = D[a].min(), np.inf


def number_merges(merges: list[Merge]) -> Matrix:
    """The linkage matrix, in which the patterns are 0, ..., m - 1 and row i makes cluster m + i."""
    m = len(merges) + 1
    parent, sizes, rows = list(range(2 * m - 1)), [1] * m, []

    def top(node: int) -> int:
        while parent[node] != node:
            parent[node] = parent[parent[node]]  # shortens the path for the next search
            node = parent[node]
        return node

    for union, (a, b, height) in enumerate(merges, start=m):
        a, b = sorted([top(a), top(b)])
        parent[a] = parent[b] = union
        sizes.append(sizes[a] + sizes[b])
        rows.append((a, b, height, sizes[union]))
    return np.array(rows, dtype=float).reshape(-1, 4)


def build_tree(X: Matrix, linkage: str) -> Matrix:
    """The linkage matrix of the patterns: (m, n) -> (m - 1, 4)."""
    D = cdist(X, X, "sqeuclidean" if linkage in SQUARED else "euclidean")
    np.fill_diagonal(D, np.inf)
    if linkage == "centroid":
        tree = number_merges(list(closest_merges(D, linkage)))
    else:
        tree = number_merges(sorted(chain_merges(D, linkage), key=lambda merge: merge[2]))
    if linkage in SQUARED:
        tree[:, 2] = np.sqrt(np.maximum(tree[:, 2], 0))
    return tree


def cut_tree(children: Indices, k: int) -> Indices:
    """The clusters after the first m - k merges, numbered in order of their first patterns."""
    m = len(children) + 1
    top = list(range(2 * m - k))
    for union, (a, b) in reversed(list(enumerate(children[: m - k].tolist(), start=m))):
        top[a] = top[b] = top[union]
    numbers: dict[int, int] = {}
    return np.array([numbers.setdefault(node, len(numbers)) for node in top[:m]])


class AgglomerativeClustering(ClusterMixin, BaseEstimator):
    """Start with every pattern alone, and keep joining the two closest clusters.

    It takes time and memory in proportion to m², and its limit is 10,000 patterns.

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
        X = check_magnitude(check_unlabelled(self, X))
        check_choice("linkage", self.linkage, RULES)
        check_cut(len(X), self.n_clusters, self.distance_threshold, "distance_threshold")
        check_square("Agglomerative clustering", len(X))
        self.linkage_matrix_ = tree = build_tree(X, self.linkage)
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
