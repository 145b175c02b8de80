"""Kernels: similarities k(s, t) that are dot products Φ(s)·Φ(t) in some feature space.

A kernel is called as ``k(A, B)`` on two matrices of patterns, (p, n) and (q, n), and returns
the (p, q) matrix of its values. Any function that does so can stand in for these classes.
"""

import warnings
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils.extmath import safe_sparse_dot

from patlab._core.arrays import squared_distances
from patlab._core.centring import centre
from patlab._core.types import Data, Kernel, Matrix, Vector
from patlab._core.validation import check_integer, check_real

__all__ = ["Gaussian", "Linear", "Polynomial"]


class Linear(BaseEstimator):
    """The ordinary dot product, k(s, t) = s·t.

    Examples
    --------
    >>> Linear()([[1, 2]], [[3, 4], [1, 0]])
    array([[11.,  1.]])
    """

    def __call__(self, A: Data, B: Data) -> Matrix:
        A, B = _patterns(A, B)
        return safe_sparse_dot(A, B.T, dense_output=True)


class Polynomial(BaseEstimator):
    """k(s, t) = (s·t + offset)^degree.

    Parameters
    ----------
    degree : int
        Φ holds every product of this many features.
    offset : float
        Above zero, Φ holds the products of fewer features too.

    Examples
    --------
    >>> Polynomial(degree=2)([[1, 2]], [[3, 4]])
    array([[121.]])
    """

    def __init__(self, degree: int = 2, offset: float = 0) -> None:
        self.degree = degree
        self.offset = offset

    def __call__(self, A: Data, B: Data) -> Matrix:
        check_integer("degree", self.degree)
        check_real("offset", self.offset)
        base = Linear()(A, B) + self.offset
        # numpy's power is many times slower where the base is negative, so restore the sign.
        power = np.abs(base) ** self.degree
        return np.copysign(power, base, out=power) if self.degree % 2 else power


class Gaussian(BaseEstimator):
    """k(s, t) = exp(-‖s - t‖² / σ²), also called the RBF kernel. scikit-learn's `gamma` is 1/σ².

    Parameters
    ----------
    sigma : float, optional
        The distance at which similarity has fallen to 1/e. If it is not given, a method sets
        it once, in `fit`, to the root mean square distance of the patterns from their mean.

    Examples
    --------
    >>> Gaussian(sigma=5)([[0, 0]], [[0, 0], [3, 4]]).round(3)
    array([[1.   , 0.368]])
    """

    def __init__(self, sigma: float | None = None) -> None:
        self.sigma = sigma

    def __call__(self, A: Data, B: Data) -> Matrix:
        if self.sigma is None:
            raise ValueError("Give the Gaussian kernel a sigma, or use a fitted model's kernel_.")
        check_real("sigma", self.sigma, strict=True)
        exponent = squared_distances(*_patterns(A, B))
        with np.errstate(over="ignore"):  # at a width near 0, the exponent rightly reaches -∞
            exponent *= -(np.clip(float(self.sigma), 1e-154, 1e200) ** -2)
        return np.exp(exponent, out=exponent)


def _patterns(A: Data, B: Data) -> tuple[Data, Data]:
    """Both arguments of a kernel as matrices of floats; sparse ones stay sparse."""
    A, B = (
        M.astype(float, copy=False) if sparse.issparse(M) else np.asarray(M, float) for M in (A, B)
    )
    if A.ndim != 2 or B.ndim != 2 or A.shape[1] != B.shape[1]:
        raise ValueError(
            f"A kernel takes two matrices with equally many columns, not {A.shape} and {B.shape}."
        )
    return A, B


def _default_width(X: Data) -> float:
    """Root mean square distance of the patterns from their mean, or 1 if they all coincide."""
    return float(np.sqrt(centre(X)[2].sum())) or 1.0


class KernelMixin:
    """For estimators with a `kernel` parameter, by default a Gaussian whose width `fit` sets.

    List it before BaseEstimator, and call `_fit_kernel(X)` in `fit`.
    """

    kernel: Kernel | None

    def _fit_kernel(self, X: Data) -> Kernel:
        """Set `kernel_`, a copy of the kernel whose width is chosen from the training patterns."""
        kernel = Gaussian() if self.kernel is None else clone(self.kernel, safe=False)
        if not callable(kernel) or isinstance(kernel, type):
            raise ValueError(
                f"kernel must be an object such as Gaussian(sigma=1) or a function k(A, B), "
                f"not {self.kernel!r}."
            )
        if isinstance(kernel, Gaussian) and kernel.sigma is None:
            kernel.sigma = _default_width(X)
        self.kernel_ = kernel
        return kernel

    def _check_first_batch(self, X: Matrix) -> None:
        """`partial_fit` sets the width from its first batch, which may be far too small."""
        no_width = getattr(self.kernel or Gaussian(), "sigma", 0) is None
        if no_width and len(np.unique(X, axis=0)) < 20:
            message = "The first batch has too few patterns to set the kernel's width."
            warnings.warn(f"{message} Give one, as in kernel=Gaussian(sigma=2).", stacklevel=4)

    def _choose_origin(self, X: Matrix) -> Vector:
        """The point from which to measure patterns, for a translation-invariant method.

        Far from zero s·t loses precision, so the linear kernel measures from the mean.
        """
        return X.mean(axis=0) if isinstance(self.kernel_, Linear) else np.zeros(X.shape[1])

    def set_params(self, **params: Any) -> Self:
        """Set parameters; `kernel__sigma` changes a copy, since a kernel may be shared."""
        if any(name.startswith("kernel__") for name in params):
            kernel = params.get("kernel", self.kernel)
            params["kernel"] = Gaussian() if kernel is None else clone(kernel, safe=False)
        return super().set_params(**params)  # type: ignore[misc]
