"""The kernel Fisher discriminant: Fisher's directions in a kernel's feature space."""

from typing import Self

import numpy as np
from scipy.linalg import LinAlgError

from patlab._core.linear_algebra import leading_eigenvectors, solve_regularised
from patlab._core.types import Data, Indices, Kernel, Matrix, Vector
from patlab._core.validation import check_labelled, check_memory, check_real
from patlab.kernels import KernelMixin
from patlab.reduction._feature_space import FeatureSpace
from patlab.reduction._fisher import FisherProjection, class_indicators


def dual_directions(K: Matrix, codes: Indices, q: int, penalty: float) -> tuple[Vector, Matrix]:
    """Solve YYᵀKα = share · (K + penalty·I)α for the q largest shares (q,) and their α (m, q).

    K is the centred kernel matrix and Y indicates the classes. Every solution is a combination
    of the columns of M = (K + penalty·I)⁻¹Y, which leaves an eigenproblem with a row per class.
    """
    Y = class_indicators(codes)
    M = solve_regularised(K, penalty, Y)
    shares, combinations = leading_eigenvectors(Y.T @ K @ M, q)
    return shares, M @ combinations.T


class KernelFisherDiscriminant(KernelMixin, FisherProjection):
    """Fisher's discriminant of the mapped patterns Φ(x), computed from their kernel matrix.

    A direction is w = Σ αⱼ Φ(xⱼ), and it maximises wᵀS_B w / (wᵀS_W w + r‖w‖²). K classes give
    at most K - 1 directions. It also classifies, by modelling the projected classes as spherical
    Gaussians.

    Parameters
    ----------
    n_components : int, optional
        How many directions to keep; by default, K - 1. One along which the class means do not
        differ at all gives a feature that is always 0.
    kernel : a kernel of `patlab.kernels`, or any function k(A, B), optional
        By default a Gaussian, whose width is set from the training patterns.
    ridge : float
        r, as a share of the patterns' total variance in feature space. Near zero, a rich kernel
        separates any labelling of the training patterns perfectly.

    Attributes
    ----------
    dual_coef_ : array of shape (m, q)
        The α of each direction, for the centred kernel.
    fisher_ratios_ : array of shape (q,)
        The ratio that each direction reaches.
    kernel_ : the kernel, with the width that was used
    classes_, priors_ : arrays of shape (K,)

    Examples
    --------
    >>> X, y = [[-3], [-2], [-0.5], [0.5], [2], [3]], ["out", "out", "in", "in", "out", "out"]
    >>> KernelFisherDiscriminant().fit(X, y).predict([[-2.5], [0], [2.5]]).tolist()
    ['out', 'in', 'out']
    """

    def __init__(
        self, n_components: int | None = None, kernel: Kernel | None = None, ridge: float = 1e-3
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.ridge = ridge

    def fit(self, X: Data, y: Data) -> Self:
        """Find the directions from patterns (m, n) and labels (m,)."""
        X, codes = check_labelled(self, X, y)
        check_real("ridge", self.ridge, strict=True)
        check_memory("The kernel Fisher discriminant", len(X), matrices=4)
        q = self._count_components(len(self.classes_) - 1)
        space = FeatureSpace()
        K = space.fit(self._fit_kernel(X), X, self._choose_origin(X))
        penalty = max(self.ridge * np.trace(K), space.rounding) or 1.0
        try:
            shares, alphas = dual_directions(K, codes, q, penalty)
        except LinAlgError:
            raise ValueError(
                "The kernel is not positive semidefinite: K has a negative eigenvalue. "
                "Use another kernel, or raise ridge."
            ) from None

        # Each direction has the variance share/m, and one with no share is only rounding error.
        real = shares > max(1e-12, 1e-8 * shares[0])
        alphas *= np.sqrt(len(X) / np.where(real, shares, np.inf))
        self.dual_coef_ = alphas * self._calibrate(shares * real, K @ alphas, codes)
        self._space = space
        return self

    def _project(self, X: Matrix) -> Matrix:
        return self._space.project(X, self.dual_coef_)
