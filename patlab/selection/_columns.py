"""What the feature scores need to know about columns, whether X is dense or sparse."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis
from sklearn.utils.validation import check_X_y

from patlab._core.types import Data, Indices, Vector
from patlab._core.validation import encode_classes


def check_scored(X: Data, y: Data) -> tuple[Data, Indices]:
    """Validate the arguments of a score: X as floats, dense or CSR, and y as class codes."""
    X, y = check_X_y(X, y, accept_sparse="csr", dtype=np.float64)
    if sparse.issparse(X):
        X = sparse.csr_array(X, copy=True)
        X.sum_duplicates()
    return X, encode_classes(y)[1]


def unit_range(X: Data) -> Data:
    """Shift and scale each column to a range of 1, and a constant column to exactly 0.

    After this, neither a large offset nor an extreme unit can spoil a sum of squares.

    >>> unit_range(np.array([[1e9, 0.1], [1e9 + 2, 0.1], [1e9 + 8, 0.1]]))[:, 0]
    array([0.  , 0.25, 1.  ])
    """
    if not sparse.issparse(X):
        low, span = X.min(axis=0), np.ptp(X, axis=0)
        return (X - low) / np.where(span > 0, span, 1)
    low, high = X.min(axis=0).toarray().ravel(), X.max(axis=0).toarray().ravel()
    span = np.where(high > low, high - low, 1)
    # Shifting would fill in a column's zeros, but a column that has any has no large offset.
    full = np.bincount(X.indices, minlength=X.shape[1]) == X.shape[0]
    values = (X.data - np.where(full, low, 0)[X.indices]) / span[X.indices]
    return sparse.csr_array((values, X.indices, X.indptr), X.shape)


def moments(X: Data) -> tuple[Vector, Vector]:
    """The mean and the variance of each column: (m, n) -> (n,), (n,)."""
    return mean_variance_axis(X, axis=0) if sparse.issparse(X) else (X.mean(axis=0), X.var(axis=0))


def columns(X: Data) -> Iterator[tuple[Data, Data]]:
    """Each column's number and its values, one at a time. Empty sparse columns are left out."""
    if not sparse.issparse(X):
        return enumerate(X.T)
    X = X.tocsc()
    stored = ((j, slice(*X.indptr[j : j + 2])) for j in np.flatnonzero(np.diff(X.indptr)))
    return ((j, np.bincount(X.indices[at], X.data[at], X.shape[0])) for j, at in stored)
