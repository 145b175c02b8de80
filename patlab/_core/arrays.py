"""Array arithmetic shared by the methods: distances, and work done a block at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from scipy.spatial.distance import cdist
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from patlab._core.types import Data, Indices, Matrix

BLOCK = 2**18  # numbers in one block's table: 2 MB, which stays in the processor's cache


def squared_distances(A: Data, B: Data) -> Matrix:
    """‖a - b‖² for every row a of A and b of B: (p, n), (q, n) -> (p, q). Either may be sparse.

    >>> squared_distances(np.array([[0.0, 0.0]]), np.array([[3.0, 4.0], [1.0, 0.0]]))
    array([[25.,  1.]])
    """
    if issparse(A) or issparse(B):
        lengths = row_norms(A, squared=True)[:, None] + row_norms(B, squared=True)
        return np.maximum(lengths - 2 * safe_sparse_dot(A, B.T, dense_output=True), 0)
    if A.shape[1] <= 8:
        return cdist(A, B, "sqeuclidean")
    # With many features ‖a‖² - 2a·b + ‖b‖² is far quicker, but it cancels badly away from
    # the origin. So move the origin to the median of a few patterns: an outlier cannot drag it
    # away, and whole numbers stay whole, so their ties stay exact.
    few = B[:: len(B) // 7 + 1]
    origin = np.sort(few, axis=0)[len(few) // 2]
    gaps = cdist(few, few, "sqeuclidean")
    if gaps.any() and gaps.max() > 1e10 * gaps[gaps > 0].min():
        return cdist(A, B, "sqeuclidean")  # groups so far apart that no origin is near them all
    A, B = A - origin, B - origin
    distances = A @ (-2.0 * B.T)
    distances += np.einsum("ij,ij->i", A, A)[:, None]
    distances += np.einsum("ij,ij->i", B, B)
    return np.maximum(distances, 0, out=distances)


def in_blocks(function: Callable[[Matrix], NDArray[Any]], X: Matrix, width: int) -> NDArray[Any]:
    """function(X), a few rows at a time, where each row needs `width` numbers of scratch space."""
    rows = max(64, BLOCK // max(width, 1))
    return np.concatenate([function(X[i : i + rows]) for i in range(0, X.shape[0], rows)])


def one_hot(codes: Indices, n_classes: int) -> Matrix:
    """A row for each code, with 1 in that code's column and 0 elsewhere: (m,) -> (m, K)."""
    return (codes[:, None] == np.arange(n_classes)).astype(float)
