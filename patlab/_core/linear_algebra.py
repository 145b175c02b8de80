"""Eigenvectors, penalised linear equations, and the Gaussian density."""

from contextlib import suppress

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve, eigh

from patlab._core.types import Matrix, Vector

EPSILON = float(np.finfo(float).eps)
# Added to each variance, as a share of the feature's own. A direction in which no class varies
# then gets a large weight, as it should; a pseudo-inverse would ignore it.
MIN_VARIANCE = 1e-9


def leading_eigenvectors(S: Matrix, q: int) -> tuple[Vector, Matrix]:
    """The q largest eigenvalues of a symmetric matrix, falling, and their eigenvectors as rows."""
    values = np.empty(0)
    if 4 * q < len(S):
        with suppress(LinAlgError):
            values, V = eigh(S, subset_by_index=(len(S) - q, len(S) - 1))
    if len(values) < q:  # the routine for a few can fail where many eigenvalues are equal
        values, V = np.linalg.eigh(S)
    return values[::-1][:q], V.T[::-1][:q]


def signs(rows: Matrix) -> Vector:
    """The factor ±1 that makes each row's largest entry positive, or the first of equals."""
    size = np.abs(rows)
    largest = (size >= (1 - 1e-9) * size.max(axis=1, keepdims=True)).argmax(axis=1)
    return np.where(rows[np.arange(len(rows)), largest] < 0, -1.0, 1.0)


def solve_regularised(K: Matrix, penalty: float, Y: Matrix) -> Matrix:
    """(K + penalty·I)⁻¹Y. It raises LinAlgError unless that matrix is positive definite."""
    A = np.array(K, order="F")  # stored by columns, so that it can be factored in place
    A[np.diag_indices_from(A)] += penalty
    return cho_solve(cho_factor(A, overwrite_a=True), Y)


def log_gaussian(X: Matrix, mean: Vector, covariance: Matrix) -> Vector:
    """log N(x; μ, Σ) for each pattern. Σ is a matrix, its diagonal, or one variance for all."""
    deviations = (X - mean).T
    if covariance.ndim == 2:
        root = np.linalg.cholesky(covariance)  # Σ = LLᵀ, so L⁻¹(x - μ) has unit covariance
        scales = root.diagonal()
        whitened = np.linalg.inv(root / scales[:, None]) / scales @ deviations
    elif (covariance > 0).all():
        scales = np.sqrt(covariance) * np.ones_like(mean)
        whitened = deviations / scales[:, None]
    else:
        raise LinAlgError("A variance is zero.")
    return -(whitened**2).sum(axis=0) / 2 - np.log(np.sqrt(2 * np.pi) * scales).sum()
