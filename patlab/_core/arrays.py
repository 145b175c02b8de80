"""Array arithmetic shared by the methods: distances, and work done a block at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from scipy.spatial.distance import cdist
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from patlab._core.types import Data, Indices, Mask, Matrix

BLOCK = 2**18  # numbers in one block's table: 2 MB, which stays in the processor's cache


def squared_distances(A: Data, B: Data) -> Matrix:
    """‖a - b‖² for every row a of A and b of B: (p, n), (q, n) -> (p, q). Either may be sparse.

    >>> squared_distances(np.array([[0.0, 0.0]]), np.array([[3.0, 4.0], [1.0, 0.0]]))
    array([[25.,  1.]])
    """
    if issparse(A) or issparse(B):
        lengths = row_norms(A, squared=True)[:, None] + row_norms(B, squared=True)
        return np.maximum(lengths - 2 * safe_sparse_dot(A, B.T, dense_output=True), 0)
    # With many features and patterns ‖a‖² - 2a·b + ‖b‖² is far quicker, but it cancels badly
    # away from the origin. So move the origin to the median of a few patterns: an outlier cannot
    # drag it away, and whole numbers stay whole, so their ties stay exact.
    sample = B[:: len(B) // 7 + 1]
    if A.shape[1] <= 8 or len(A) == 1 or in_distant_groups(sample):
        return cdist(A, B, "sqeuclidean")
    origin = np.sort(sample, axis=0)[len(sample) // 2]
    A, B = A - origin, B - origin
    distances = A @ (-2.0 * B.T)
    distances += np.vecdot(A, A)[:, None]
    distances += np.vecdot(B, B)
    return np.maximum(distances, 0, out=distances)


def in_distant_groups(X: Matrix) -> bool:
    """Whether the patterns form groups so far apart that no origin is near them all."""
    distances = cdist(X, X, "sqeuclidean")
    return distances.max() > 1e10 * distances[distances > 0].min(initial=np.inf)


def nearest(distances: Matrix, k: int) -> Mask:
    """Mark the k smallest distances in each row; of equal ones, the first: (p, m) -> (p, m)."""
    radius = np.partition(distances, k - 1, axis=1)[:, k - 1 : k]
    chosen = distances <= radius
    surplus = np.count_nonzero(chosen, axis=1) - k
    for row in np.flatnonzero(surplus):
        tied = np.flatnonzero(distances[row] == radius[row])
        chosen[row, tied[-surplus[row] :]] = False
    return chosen


def blocks(count: int, width: int, least: int = 64) -> Iterator[slice]:
    """Cut `count` rows into blocks, where each row needs `width` numbers of working memory."""
    size = max(least, BLOCK // max(width, 1))
    return (slice(first, first + size) for first in range(0, max(count, 1), size))


def in_blocks(function: Callable[[Any], NDArray[Any]], X: Data, width: int) -> NDArray[Any]:
    """function(X), computed for a block of rows at a time so that the memory stays small."""
    return np.concatenate([function(X[rows]) for rows in blocks(X.shape[0], width)])


def one_hot(codes: Indices, n_classes: int) -> Matrix:
    """A row for each code, with 1 in that code's column and 0 elsewhere: (m,) -> (m, K)."""
    return (codes[:, None] == np.arange(n_classes)).astype(float)


def class_means(X: Matrix, codes: Indices) -> Matrix:
    """The mean pattern of each class: (m, n), (m,) -> (K, n)."""
    return one_hot(codes, codes.max() + 1).T @ X / np.bincount(codes)[:, None]
