"""Hebb's rule in dual form, also called the method of potential functions.

f(x) = Σ αᵢ k(xᵢ, x) + b,  where αᵢ = yᵢ / (the size of pattern i's class)
"""

from typing import Self

import numpy as np

from patlab._core.arrays import one_hot
from patlab._core.classifiers import DiscriminantClassifier
from patlab._core.gram import expansion
from patlab._core.types import Indices, Kernel, Matrix, Vector
from patlab.kernels import KernelMixin
from patlab.learners._online import Accumulating
from patlab.learners._targets import one_row_for_two


def dual_hebb(codes: Indices, kernel_sums: Vector) -> tuple[Matrix, Vector]:
    """α (K, m) and b (K,) for which Σ αᵢ k(xᵢ, x) + b is highest for the nearest class mean μ.

    A class's α is 1/(its size) for its own patterns. Subtracting 1/m shifts all scores equally.
    `kernel_sums` has each class's sum of k over all its pairs: its size squared, times ‖μ‖².
    """
    members = one_hot(codes, len(kernel_sums)).T
    sizes = np.maximum(members.sum(axis=1), 1)
    alpha = members / sizes[:, None] - 1 / len(codes)
    # A class that no batch has shown yet has no mean, and must not win.
    return alpha, np.where(members.any(axis=1), -kernel_sums / (2 * sizes**2), -np.inf)


class KernelHebb(Accumulating, KernelMixin, DiscriminantClassifier):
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
    kernel_ : the kernel, with the width that was used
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
        if first:
            self._fit_kernel(X)
            self._origin, self._totals = self._choose_origin(X), np.zeros(len(self.classes_))
            self.X_fit_, self._codes = X[:0], codes[:0]
        for c in np.unique(codes):  # a pair of an old and a new pattern counts in both orders
            old, new = self.X_fit_[self._codes == c] - self._origin, X[codes == c] - self._origin
            self._totals[c] += expansion(self.kernel_, new, new, np.ones(len(new))).sum()
            self._totals[c] += 2 * expansion(self.kernel_, new, old, np.ones(len(old))).sum()
        self.X_fit_, self._codes = np.vstack([self.X_fit_, X]), np.append(self._codes, codes)

        self.dual_coef_, self._biases = map(one_row_for_two, dual_hebb(self._codes, self._totals))
        shift = (self.X_fit_ - self._origin) @ self._origin
        self.intercept_ = self._biases - self.dual_coef_ @ shift
        return self

    def _scores(self, X: Matrix) -> Matrix:
        X, stored = X - self._origin, self.X_fit_ - self._origin
        return expansion(self.kernel_, X, stored, self.dual_coef_.T) + self._biases
