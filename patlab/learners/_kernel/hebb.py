"""Hebb's rule in dual form: every pattern is a source of potential, with its label as charge."""

from typing import Self

import numpy as np

from patlab._core.arrays import one_hot
from patlab._core.gram import expansion, safe_origin
from patlab._core.types import Data, Indices, Kernel, Matrix
from patlab._core.validation import check_query
from patlab.kernels import _KernelMixin
from patlab.learners._base import Accumulating, DiscriminantClassifier


def total_similarity(kernel: Kernel, A: Matrix, B: Matrix) -> float:
    """The sum of k(a, b) over all rows a of A and b of B, without holding their matrix."""
    return float(expansion(kernel, A, B, np.ones(len(B))).sum()) if len(A) else 0.0


class KernelHebb(Accumulating, _KernelMixin, DiscriminantClassifier):
    """Give a pattern to the class whose mean is nearest in feature space.

    With two classes f(x) = Σ αᵢ k(xᵢ, x) + b, where αᵢ is yᵢ divided by the size of its class,
    and b = (‖μ₋‖² - ‖μ₊‖²)/2 puts the boundary half way between the means. With the `Linear`
    kernel this is `HebbClassifier` with equal priors: the classes count equally, whatever their
    sizes. Every pattern is kept. Training takes time in m², but holds no m × m matrix.

    Parameters
    ----------
    kernel : callable, optional
        By default a Gaussian whose width is set from the data, or from the first batch.

    Attributes
    ----------
    classes_ : array of shape (K,)
    kernel_ : the kernel, with its width settled
    X_fit_ : array of shape (m, n)
    dual_coef_, intercept_ : arrays of shapes (K, m) and (K,)
        α and b of each class, where α leads from the mean of all patterns to that of the class.
        With two classes there is one row: the second minus the first.

    Examples
    --------
    >>> from patlab.kernels import Linear
    >>> model = KernelHebb(Linear()).fit([[0], [2], [5]], [-1, -1, 1])
    >>> model.dual_coef_, model.intercept_.round(3)
    (array([[-0.5, -0.5,  1. ]]), array([-12.]))
    """

    def __init__(self, kernel: Kernel | None = None) -> None:
        self.kernel = kernel

    def _learn(self, X: Matrix, codes: Indices, first: bool) -> Self:
        n_classes = len(self.classes_)
        if first:
            self._origin = safe_origin(self._fit_kernel(X), X)
            self.X_fit_, self._codes, self._totals = X[:0], codes[:0], np.zeros(n_classes)
        # A class's total of k over all its pairs is its size squared times ‖μ‖², which b needs.
        for c in np.unique(codes):
            old, new = self.X_fit_[self._codes == c] - self._origin, X[codes == c] - self._origin
            self._totals[c] += total_similarity(self.kernel_, new, new)
            self._totals[c] += 2 * total_similarity(self.kernel_, old, new)
        self.X_fit_, self._codes = np.vstack([self.X_fit_, X]), np.append(self._codes, codes)

        members = one_hot(self._codes, n_classes).T
        sizes = np.maximum(members.sum(axis=1), 1)
        alpha = members / sizes[:, None] - 1 / len(self._codes)
        # A class that no batch has shown yet has no mean, and must not win.
        biases = np.where(members.any(axis=1), -self._totals / (2 * sizes**2), -np.inf)
        if n_classes == 2:
            alpha, biases = np.diff(alpha, axis=0), np.diff(biases)
        self.dual_coef_, self._biases = alpha, biases
        self.intercept_ = biases - alpha @ ((self.X_fit_ - self._origin) @ self._origin)
        return self

    def _discriminants(self, X: Data) -> Matrix:
        X, stored = check_query(self, X) - self._origin, self.X_fit_ - self._origin
        return expansion(self.kernel_, X, stored, self.dual_coef_.T) + self._biases
