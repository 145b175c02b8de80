"""Dot products in a kernel's feature space, measured from the training patterns' mean there."""

import numpy as np

from patlab._core.gram import expansion, gram
from patlab._core.linear_algebra import EPSILON
from patlab._core.types import Kernel, Matrix, Vector
from patlab.kernels import Gaussian, Linear, Polynomial


class FeatureSpace:
    """The training patterns as a kernel sees them.

    Attributes
    ----------
    rounding : float
        Eigenvalues of the centred Gram matrix that are smaller than this mean nothing.
    """

    def fit(self, kernel: Kernel, X: Matrix, origin: Vector) -> Matrix:
        """Remember the patterns, and return their centred Gram matrix (Φ(xᵢ) - μ)·(Φ(xⱼ) - μ)."""
        self._kernel, self._origin, self._patterns = kernel, origin, X - origin
        self._trusted = type(kernel) in (Gaussian, Linear, Polynomial)
        K = gram(kernel, self._patterns, self._patterns)
        largest = max(K.max(), -K.min())
        if not self._trusted and np.abs(K - K.T).max() > 1e-6 * largest:
            raise ValueError("The kernel is not symmetric: k(s, t) must equal k(t, s).")
        self._column_means, self.rounding = K.mean(axis=0), 10 * len(K) * EPSILON * largest
        K = K - self._column_means
        return K - K.mean(axis=1, keepdims=True)

    def project(self, X: Matrix, alphas: Matrix) -> Matrix:
        """Φ(x) - μ along each direction Σ αⱼ (Φ(xⱼ) - μ): (p, n), (m, q) -> (p, q)."""
        alphas = alphas - alphas.mean(axis=0)  # the same direction, written as Σ αⱼ Φ(xⱼ)
        along = expansion(self._kernel, X - self._origin, self._patterns, alphas)
        return along - self._column_means @ alphas

    def is_indefinite(self, centred: Matrix) -> bool:
        """Whether the centred Gram matrix has a negative eigenvalue, beyond rounding."""
        slack = self.rounding + 1e-6 * np.abs(centred).max()
        return not self._trusted and np.linalg.eigvalsh(centred)[0] < -slack
