"""Ridge regression in dual form: one equation for each pattern, however many features."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin

from patlab._core.gram import expansion, gram
from patlab._core.linear_algebra import solve_regularised
from patlab._core.types import Data, Kernel, Matrix, Vector
from patlab._core.validation import check_data, check_flag, check_memory, check_query, check_real
from patlab.kernels import KernelMixin


def dual_ridge(K: Matrix, Y: Matrix, penalty: float, with_bias: bool) -> tuple[Matrix, Vector]:
    """Solve (K + λI)α + b = y for each column y, with Σα = 0 if there is a bias, else b = 0."""
    solved = solve_regularised(K, penalty, np.column_stack([Y, np.ones(len(K))]))
    u, v = solved[:, :-1], solved[:, -1:]
    # α = (K + λI)⁻¹(y - b) = u - bv, so Σα = 0 gives b = Σu/Σv.
    b = u.sum(axis=0) / v.sum() if with_bias else np.zeros(u.shape[1])
    return u - b * v, b


class KernelRidge(KernelMixin, MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Minimise Σ (yᵢ - f(xᵢ))² + λ‖w‖², where f(x) = w·Φ(x) + b = Σ αᵢ k(xᵢ, x) + b.

    With the `Linear` kernel this is `Ridge`. It holds the m × m Gram matrix.

    Parameters
    ----------
    alpha : float
        The regularisation strength λ, under scikit-learn's name. The coefficients α are
        `dual_coef_`.
    kernel : callable, optional
        By default a Gaussian whose width is set from the data.
    fit_intercept : bool
        Fit b, without a penalty. scikit-learn's `KernelRidge` has no b, and matches False.

    Attributes
    ----------
    kernel_ : the kernel, with the width that was used
    X_fit_ : array of shape (m, n)
    dual_coef_ : array of the shape of y
    intercept_ : float, or one for each column of y

    Examples
    --------
    >>> from patlab.kernels import Polynomial
    >>> model = KernelRidge(1e-6, Polynomial(degree=2)).fit([[0], [1], [2]], [1, 2, 5])
    >>> model.predict([[3]]).round(3)
    array([10.])
    """

    def __init__(
        self, alpha: float = 1.0, kernel: Kernel | None = None, fit_intercept: bool = True
    ) -> None:
        self.alpha = alpha
        self.kernel = kernel
        self.fit_intercept = fit_intercept

    def fit(self, X: Data, y: Data) -> Self:
        """Fit patterns (m, n) to targets (m,), or to several columns of targets at once."""
        check_real("alpha", self.alpha, strict=True)
        check_flag("fit_intercept", self.fit_intercept)
        X, y = check_data(self, X, y, copy=True, multi_output=True)
        y = np.asarray(y, dtype=float)
        check_memory("Kernel ridge regression", len(X), matrices=3)
        kernel = self._fit_kernel(X)
        self._origin = self._choose_origin(X) * self.fit_intercept
        moved = X - self._origin
        try:
            alpha, b = dual_ridge(gram(kernel, moved, moved), y, self.alpha, self.fit_intercept)
        except np.linalg.LinAlgError:
            raise ValueError(
                "K + alpha·I has an eigenvalue that is not positive. Either the kernel is not "
                "positive semidefinite, or alpha is too small: raise it, or scale the features."
            ) from None
        self.X_fit_, self.dual_coef_ = X, alpha.reshape(y.shape)
        self._bias = b if y.ndim > 1 else b[0]
        # Only the linear kernel has its origin moved; this is its b about the true origin.
        self.intercept_ = self._bias - (moved @ self._origin) @ self.dual_coef_
        return self

    def predict(self, X: Data) -> Vector:
        """f(x) for each pattern: (p, n) -> (p,), or a column for each target."""
        X, stored = check_query(self, X) - self._origin, self.X_fit_ - self._origin
        return expansion(self.kernel_, X, stored, self.dual_coef_) + self._bias
