"""Ridge regression in dual form: one equation for each pattern, however many features."""

from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import validate_data

from patlab._core.gram import expansion, gram, safe_origin
from patlab._core.types import Data, Kernel, Matrix, Vector
from patlab._core.validation import check_flag, check_query, check_real, check_square
from patlab.kernels import _KernelMixin


def dual_ridge(K: Matrix, y: Vector, penalty: float, with_bias: bool) -> tuple[Vector, Data]:
    """Solve (K + λI)α + b = y, with Σα = 0 if there is a bias, and else with b = 0."""
    A = K.copy()
    A[np.diag_indices_from(A)] += penalty
    factor = cho_factor(A.T, lower=True, overwrite_a=True, check_finite=False)
    if not with_bias:
        return cho_solve(factor, y, check_finite=False), np.zeros(y.shape[1:])[()]
    # α = A⁻¹(y - b), and Σα = 0 then makes b a mean of y with the weights A⁻¹1.
    influence = cho_solve(factor, np.ones(len(K)), check_finite=False)
    b = influence @ y / influence.sum()
    return cho_solve(factor, y - b, check_finite=False), b


class KernelRidge(_KernelMixin, MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Minimise Σ (yᵢ - f(xᵢ))² + λ‖w‖², where f(x) = w·Φ(x) + b = Σ αᵢ k(xᵢ, x) + b.

    With the `Linear` kernel this is `Ridge`. The limit is 10,000 patterns.

    Parameters
    ----------
    alpha : float
        The penalty λ, under scikit-learn's name. The dual weights α are `dual_coef_`.
    kernel : callable, optional
        By default a Gaussian whose width is set from the data.
    fit_intercept : bool
        Fit b, without a penalty. scikit-learn's `KernelRidge` has no b, and matches False.

    Attributes
    ----------
    kernel_ : the kernel, with its width settled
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
        X, y = validate_data(self, X, y, dtype=np.float64, copy=True, multi_output=True)
        y = np.asarray(y, dtype=float)
        check_square("Kernel ridge regression", len(X))
        kernel = self._fit_kernel(X)
        self._origin = safe_origin(kernel, X) if self.fit_intercept else np.zeros(X.shape[1])
        moved = X - self._origin
        try:
            alpha, b = dual_ridge(gram(kernel, moved, moved), y, self.alpha, self.fit_intercept)
        except np.linalg.LinAlgError:
            raise ValueError(
                "K + alpha·I has an eigenvalue that is not positive. Either the kernel is not a "
                "dot product, or alpha is lost in rounding: raise it, or scale the features."
            ) from None
        self.X_fit_, self.dual_coef_, self._bias = X, alpha, b
        # Only the linear kernel has its origin moved; this is its b about the true origin.
        self.intercept_ = b - (moved @ self._origin) @ alpha
        return self

    def predict(self, X: Data) -> Vector:
        """f(x) for each pattern: (p, n) -> (p,), or a column for each target."""
        X, stored = check_query(self, X) - self._origin, self.X_fit_ - self._origin
        return expansion(self.kernel_, X, stored, self.dual_coef_) + self._bias
