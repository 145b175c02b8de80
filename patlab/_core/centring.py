"""Moving the origin to the mean pattern, and standardising the features."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

from patlab._core.types import Data, Matrix, Vector


def centre(X: Data) -> tuple[Data, Vector, Vector]:
    """X less its mean row, that mean (n,), and the variance of each feature (n,).

    Subtracting would fill a sparse matrix, so that comes back as an operator, which subtracts
    the mean's share from each product.

    >>> Z, mean, variance = centre(sparse.csr_array([[0.0], [4.0]]))
    >>> Z @ np.array([1.0]), mean, variance
    (array([-2.,  2.]), array([2.]), array([4.]))
    """
    m = X.shape[0]
    with np.errstate(over="ignore", invalid="ignore"):
        if sparse.issparse(X):
            mean = np.ravel(X.sum(axis=0)) / m
            variance = np.maximum(np.ravel(X.multiply(X).sum(axis=0)) / m - mean**2, 0)
            shift = aslinearoperator(np.ones((m, 1))) @ aslinearoperator(mean[None])
            Z = aslinearoperator(X) - shift
        else:
            Z = X - X[0]  # first, so that a constant feature becomes exactly 0
            offset = Z.mean(axis=0)
            Z -= offset
            mean, variance = X[0] + offset, np.einsum("ij,ij->j", Z, Z) / m
        total = m * variance.sum()
    if not np.isfinite(total):
        raise ValueError("X holds values too large to square. Rescale the features.")
    return Z, mean, variance


def standardise(X: Matrix) -> tuple[Matrix, Vector, Vector]:
    """(X - origin) / unit, and that origin and unit, each (n,).

    They are the mean and the standard deviation. A constant feature is divided by 1.
    """
    Z, origin, variance = centre(X)
    unit = np.sqrt(np.where(variance > 0, variance, 1))
    Z /= unit
    return Z, origin, unit
