"""Ridge regression: least squares, with a penalty on large weights."""

from contextlib import suppress
from typing import Self

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin

from patlab._core.centring import centre
from patlab._core.linear_algebra import EPSILON
from patlab._core.types import Data, Matrix, Vector
from patlab._core.validation import (
    SparseInputMixin,
    check_data,
    check_memory,
    check_query,
    check_real,
    warn_at_cap,
)

MAX_ITER = 10_000  # of conjugate gradients, for sparse patterns


def ridge(X: Matrix, Y: Matrix, alpha: float) -> Matrix:
    """Solve the normal equations (XᵀX + alpha·I) W = XᵀY, for centred X (m, n) and Y (m, T)."""
    wide = X.shape[1] > len(X)  # then W = Xᵀ (XXᵀ + alpha·I)⁻¹ Y needs the smaller matrix
    A = (X @ X.T if wide else X.T @ X) + alpha * np.eye(min(X.shape))
    with suppress(linalg.LinAlgError):
        factor = linalg.cho_factor(A)
        if (np.diag(factor[0]) ** 2 > 1e-8 * np.diag(A)).all():  # else half the digits are lost
            return X.T @ linalg.cho_solve(factor, Y) if wide else linalg.cho_solve(factor, X.T @ Y)
    return ridge_by_svd(X, Y, alpha)


def ridge_by_svd(X: Matrix, Y: Matrix, alpha: float) -> Matrix:
    """The same W where the equations are nearly singular. Of many solutions, the shortest."""
    # Beside a huge column, such as a time in nanoseconds, the others would pass for rounding
    # errors. So scale it down, though not so far that the penalty on its weight begins to count.
    lengths = np.linalg.norm(X, axis=0)
    longest = 1e8 * max(np.sqrt(alpha), lengths[lengths > 0].min(initial=np.inf))
    unit = np.maximum(lengths / longest, 1)
    U, s, Vt = linalg.svd(X / unit, full_matrices=False)
    real = s > s[0] * max(X.shape) * EPSILON  # the others are rounding errors
    factors = s[real] / (s[real] ** 2 + alpha)
    return Vt[real].T @ (factors[:, None] * (U[:, real].T @ Y)) / unit[:, None]


def ridge_by_conjugate_gradients(
    X: LinearOperator, Y: Matrix, alpha: float, variance: Vector
) -> Matrix:
    """The same W by conjugate gradients, which only ever multiplies X by a vector."""
    (m, n), Xt = X.shape, X.T
    # Solve for unit·w, or the tolerance would be met as soon as the largest features are fitted.
    unit = np.sqrt(np.where(m * variance + alpha > 0, m * variance + alpha, 1))
    A = LinearOperator((n, n), lambda v: (Xt @ (X @ (v / unit)) + alpha * v / unit) / unit)
    columns, unfinished = zip(*(cg(A, Xt @ y / unit, rtol=1e-10, maxiter=MAX_ITER) for y in Y.T))
    if any(unfinished):
        warn_at_cap("Ridge regression", MAX_ITER, "Raise alpha.")
    return np.column_stack(columns) / unit[:, None]


class Ridge(SparseInputMixin, MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Fit f(x) = w·x + b to real targets by minimising Σ (f(xᵢ) - yᵢ)² + alpha·‖w‖².

    The bias b is not penalised. Sparse patterns stay sparse.

    Parameters
    ----------
    alpha : float
        The regularisation strength. 0 gives ordinary least squares.

    Attributes
    ----------
    coef_, intercept_ : array of shape (n,), and float
        w and b. If y has T columns, their shapes are (T, n) and (T,).

    Examples
    --------
    >>> X, y = [[-1], [0], [1]], [1, 3, 5]
    >>> Ridge(alpha=0).fit(X, y).coef_.round(3), Ridge(alpha=2).fit(X, y).coef_.round(3)
    (array([2.]), array([1.]))
    """

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def fit(self, X: Data, y: Data) -> Self:
        """Find the weights from patterns (m, n) and targets (m,) or (m, T)."""
        check_real("alpha", self.alpha)
        X, y = check_data(self, X, y, multi_output=True)
        y = np.asarray(y.toarray() if sparse.issparse(y) else y, dtype=float)
        if not np.isfinite(y).all():
            raise ValueError("y contains NaN or infinity.")
        Y = (y - y.mean(axis=0)).reshape(len(y), -1)
        if not sparse.issparse(X):
            check_memory("Ridge regression", min(X.shape), "patterns or features", matrices=5)
        Z, origin, variance = centre(X)
        if sparse.issparse(X):
            W = ridge_by_conjugate_gradients(Z, Y, self.alpha, variance)
        else:
            W = ridge(Z, Y, self.alpha)
        self.coef_ = W.T if y.ndim == 2 else W[:, 0]
        self.intercept_ = y.mean(axis=0) - self.coef_ @ origin
        return self

    def predict(self, X: Data) -> Matrix:
        """f(x) for each pattern: (m, n) -> (m,), or (m, T)."""
        return check_query(self, X) @ self.coef_.T + self.intercept_
