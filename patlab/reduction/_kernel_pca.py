"""Kernel PCA: principal components in a feature space that is never computed."""

import warnings
from typing import Self

import numpy as np

from patlab._core.linear_algebra import leading_eigenvectors, signs
from patlab._core.types import Data, Kernel, Matrix, Vector
from patlab._core.validation import check_data, check_integer, check_memory, check_query
from patlab.kernels import KernelMixin
from patlab.reduction._base import Reduction
from patlab.reduction._feature_space import FeatureSpace


def kernel_components(K: Matrix, q: int, rounding: float) -> tuple[Vector, Matrix]:
    """Up to q positive eigenvalues λ of the centred Gram matrix, and their eigenvectors u (m, q).

    Each gives a principal axis Σ αⱼ Φ(xⱼ) in feature space, of length 1 if α = u/√λ.
    """
    values, vectors = leading_eigenvectors(K, q)
    positive = values > rounding
    return values[positive], (vectors.T * signs(vectors))[:, positive]


class KernelPCA(KernelMixin, Reduction):
    """PCA of the mapped patterns Φ(x), computed from their kernel matrix alone.

    If u is a unit eigenvector of the centred kernel matrix, with eigenvalue λ, then α = u/√λ
    gives the component z(x) = Σ αⱼ k(xⱼ, x), where k is centred too.

    Parameters
    ----------
    n_components : int, optional
        How many to keep; by default, all whose eigenvalue is positive. If fewer are positive
        than were asked for, or if any is negative, it keeps the positive ones and warns.
    kernel : a kernel of `patlab.kernels`, or any function k(A, B), optional
        By default a Gaussian, whose width is set from the training patterns.

    Attributes
    ----------
    eigenvalues_ : array of shape (q,)
        Each is m times the variance of its component.
    eigenvectors_ : array of shape (m, q)
        Unit columns, each with its largest entry positive.
    kernel_ : the kernel, with the width that was used
    n_components_ : int

    Examples
    --------
    >>> from patlab.kernels import Polynomial
    >>> model = KernelPCA(1, Polynomial(degree=2)).fit([[-3], [-1], [0], [1], [3]])
    >>> model.transform([[-3], [0], [5]])  # x² less its mean
    array([[ 5.],
           [-4.],
           [21.]])
    """

    def __init__(self, n_components: int | None = None, kernel: Kernel | None = None) -> None:
        self.n_components = n_components
        self.kernel = kernel

    def fit(self, X: Data, y: Data = None) -> Self:
        """Find the components from patterns (m, n). Labels are ignored."""
        X = check_data(self, X, ensure_min_samples=2)
        check_memory("Kernel PCA", len(X), matrices=5)
        check_integer("n_components", self.n_components, high=len(X), optional=True)
        space = FeatureSpace()
        K = space.fit(self._fit_kernel(X), X, self._choose_origin(X))
        values, vectors = kernel_components(K, self.n_components or len(X), space.rounding)
        if not (q := len(values)):
            raise ValueError(
                "The centred kernel matrix has no positive eigenvalue, so there is no component. "
                "Are the patterns all alike, or is the kernel far too wide?"
            )
        if space.is_indefinite(K):
            message = "The kernel is not positive semidefinite: K has a negative eigenvalue."
            warnings.warn(f"{message} Keeping {q} of its positive components.", stacklevel=2)
        elif q < (self.n_components or q):
            message = f"The centred kernel matrix has rank {q}"
            warnings.warn(f"{message}, so n_components is lowered to that.", stacklevel=2)
        self.eigenvalues_, self.eigenvectors_ = values, vectors
        self.n_components_, self._space = q, space
        return self

    def transform(self, X: Data) -> Matrix:
        """The components of any patterns, old or new: (p, n) -> (p, q)."""
        X = check_query(self, X)
        return self._space.project(X, self.eigenvectors_ / np.sqrt(self.eigenvalues_))

    def fit_transform(self, X: Data, y: Data = None) -> Matrix:
        """Fit, and return the training patterns' components, which are Kα = √λ u."""
        self.fit(X)
        return self.eigenvectors_ * np.sqrt(self.eigenvalues_)
