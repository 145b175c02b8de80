"""Dot products in a kernel's feature space, measured from the training patterns' mean there."""

import numpy as np
from scipy.linalg import LinAlgError, cholesky

from patlab._core.arrays import in_blocks
from patlab._core.gram import gram, safe_origin
from patlab._core.types import Kernel, Matrix, Vector
from patlab.kernels import Gaussian, Linear, Polynomial
from patlab.reduction._base import EPSILON


def centre_kernel(K: Matrix, column_means: Vector) -> Matrix:
    """From Φ(s)·Φ(xⱼ) to (Φ(s) - μ)·(Φ(xⱼ) - μ), where μ is the mean of the Φ(xⱼ).

    K (p, m) compares any patterns s with the training patterns xⱼ, and `column_means` (m,) are
    those of the training patterns' own kernel matrix.
    """
    centred = K - column_means
    centred -= centred.mean(axis=1, keepdims=True)
    return centred


class FeatureSpace:
    """The training patterns as a kernel sees them.

    Attributes
    ----------
    rounding : float
        Eigenvalues of the centred kernel matrix that are smaller than this mean nothing.
    """

    def fit(self, kernel: Kernel, X: Matrix) -> Matrix:
        """Remember the patterns (m, n), and return their centred kernel matrix (m, m)."""
        self._origin = safe_origin(kernel, X)
        self._kernel, self._patterns = kernel, X - self._origin
        self._trusted = type(kernel) in (Gaussian, Linear, Polynomial)
        K = gram(kernel, self._patterns, self._patterns)
        largest = max(K.max(), -K.min())
        if not self._trusted and np.abs(K - K.T).max() > 1e-6 * largest:
            raise ValueError("The kernel is not symmetric: k(s, t) must equal k(t, s).")
        self._column_means, self.rounding = K.mean(axis=0), 10 * len(K) * EPSILON * largest
        return centre_kernel(K, self._column_means)

    def project(self, X: Matrix, alphas: Matrix) -> Matrix:
        """Φ(x) - μ along each direction Σ αⱼ (Φ(xⱼ) - μ): (p, n), (m, q) -> (p, q)."""

        def block(rows: Matrix) -> Matrix:
            K = gram(self._kernel, rows - self._origin, self._patterns)
            return centre_kernel(K, self._column_means) @ alphas

        return in_blocks(block, X, len(self._patterns))

    def is_indefinite(self, centred: Matrix) -> bool:
        """Whether the centred kernel matrix has a negative eigenvalue, beyond rounding."""
        if self._trusted:
            return False
        slack = self.rounding + 1e-6 * np.abs(centred).max()
        try:
            cholesky(centred + (slack or 1) * np.eye(len(centred)), overwrite_a=True)
        except LinAlgError:
            return True
        return False
