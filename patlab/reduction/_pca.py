"""Principal component analysis: the directions in which the patterns vary most."""

from typing import Self

import numpy as np

from patlab._core.centring import centre
from patlab._core.linear_algebra import EPSILON, leading_eigenvectors, signs
from patlab._core.types import Data, Matrix, Vector
from patlab._core.validation import check_data, check_flag, check_integer, check_memory, check_query
from patlab.reduction._base import Reduction


def principal_axes(centred: Matrix, q: int) -> tuple[Vector, Matrix]:
    """The q largest variances (q,) of centred patterns (m, n), and their directions (q, n)."""
    m, n = centred.shape
    if m >= n:
        squares, axes = leading_eigenvectors(centred.T @ centred, q)
    else:
        # If u is an eigenvector of the small matrix XXᵀ, then Xᵀu is one of XᵀX.
        squares, weights = leading_eigenvectors(centred @ centred.T, q)
        axes = weights @ centred
    if squares[-1] <= 1e-8 * squares[0]:
        # Squaring X has lost the smallest variances in the rounding error of the largest.
        _, lengths, axes = np.linalg.svd(centred, full_matrices=False)
        squares, axes = lengths[:q] ** 2, axes[:q]
    axes = axes / np.linalg.norm(axes, axis=1, keepdims=True)
    return squares / (m - 1), axes * signs(axes)[:, None]


class PCA(Reduction):
    """Project the patterns on the leading eigenvectors of their covariance matrix.

    The new features are z = W(x - mean), where the rows of W are those eigenvectors. No other
    projection on as many directions keeps more variance, or rebuilds the patterns better. With
    more features than patterns no n × n matrix is formed.

    Parameters
    ----------
    n_components : int or float, optional
        How many directions to keep; by default, min(m, n). A number between 0 and 1 keeps the
        fewest that hold that share of the variance.
    whiten : bool
        Scale each new feature to variance 1. One that has no variance becomes 0.

    Attributes
    ----------
    mean_ : array of shape (n,)
    components_ : array of shape (q, n)
        Orthogonal unit rows, each with its largest entry positive.
    explained_variance_, explained_variance_ratio_ : arrays of shape (q,)
        The variance along each direction (dividing by m - 1), and its share of the total.
    n_components_ : int

    Examples
    --------
    >>> model = PCA().fit([[-2, -2], [2, 2], [-1, 1], [1, -1]])
    >>> model.explained_variance_ratio_
    array([0.8, 0.2])
    >>> model.components_[0].round(3)
    array([0.707, 0.707])
    """

    def __init__(self, n_components: float | None = None, whiten: bool = False) -> None:
        self.n_components = n_components
        self.whiten = whiten

    def fit(self, X: Data, y: Data = None) -> Self:
        """Find the directions from patterns (m, n). Labels are ignored."""
        X = check_data(self, X, ensure_min_samples=2)
        check_flag("whiten", self.whiten)
        check_memory("PCA", min(X.shape), "patterns or features", matrices=5)
        q, share = min(X.shape), None
        if isinstance(self.n_components, float | np.floating) and 0 < self.n_components < 1:
            share = self.n_components
        elif self.n_components is not None:
            check_integer("n_components", self.n_components, high=q)
            q = int(self.n_components)

        centred, self.mean_, by_feature = centre(X)
        total = by_feature.sum() * len(X) / (len(X) - 1)
        variances, axes = principal_axes(centred, q)
        ratios = variances / (total or 1)
        if share:
            q = min(q, int(np.searchsorted(np.cumsum(ratios), share - 1e-12)) + 1)
        self.n_components_, self.components_ = q, axes[:q].copy()
        self.explained_variance_, self.explained_variance_ratio_ = variances[:q], ratios[:q]

        self._units = np.ones(q)
        if self.whiten:
            # Whitening must not blow up a spread that is only the rounding error of X.
            spread = np.sqrt(self.explained_variance_)
            offset = np.abs(self.components_) @ np.abs(self.mean_)
            rounding = EPSILON * (max(X.shape) * spread[0] + offset)
            self._units = np.where(spread > rounding, spread, 0)
        return self

    def transform(self, X: Data) -> Matrix:
        """The coordinates of the patterns along the components: (m, n) -> (m, q)."""
        Z = (check_query(self, X) - self.mean_) @ self.components_.T
        return Z / np.where(self._units > 0, self._units, np.inf)

    def inverse_transform(self, X: Data) -> Matrix:
        """The patterns that these coordinates stand for: (m, q) -> (m, n)."""
        return (self._check_components(X) * self._units) @ self.components_ + self.mean_
