"""Support vector clustering: the smallest sphere in feature space, seen from the input space."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from patlab._core.gram import expansion, gram, gram_diagonal
from patlab._core.types import Data, Indices, Kernel, Mask, Matrix, Vector
from patlab._core.validation import (
    check_data,
    check_integer,
    check_magnitude,
    check_memory,
    check_query,
    check_real,
)
from patlab.clustering._centers import nearest_center
from patlab.kernels import Gaussian, KernelMixin
from patlab.optimize import smo


def smallest_sphere(K: Matrix, nu: float, **options: Any) -> Any:
    """The α of the centre: maximise Σ αᵢKᵢᵢ - αᵀKα, with Σα = 1 and 0 ≤ α ≤ C = 1/(νm)."""
    C = 1 / (nu * len(K))
    # Start with the first coefficients at C until they sum to 1, as most will end at zero.
    start = np.diff(np.minimum(min(C, 1) * np.arange(len(K) + 1), 1)).clip(max=C)
    return smo(K, K.diagonal() / 2, 0, C, start, **options)


def connected_components(X: Matrix, inside: Callable[[Matrix], Mask], n_points: int) -> Indices:
    """Number the groups of patterns that chains of straight lines join inside the sphere."""
    labels = np.full(len(X), -1)
    while (labels < 0).any():
        frontier = [labels.argmin()]
        labels[frontier] = cluster = labels.max() + 1
        while frontier and len(unreached := np.flatnonzero(labels < 0)):
            reached = unreached[joined(X[frontier.pop()], X[unreached], inside, n_points)]
            labels[reached] = cluster
            frontier.extend(reached)
    return labels


def joined(start: Vector, ends: Matrix, inside: Callable[[Matrix], Mask], n_points: int) -> Indices:
    """Which ends can be reached from the start by a straight line that stays inside."""
    fractions = np.arange(1, n_points + 1) / (n_points + 1)
    # A line is likeliest to leave the sphere half way, so one test there rules most lines out.
    left = np.flatnonzero(inside(start + fractions[n_points // 2] * (ends - start)))
    points = start + fractions[:, None, None] * (ends[left] - start)
    return left[inside(points.reshape(-1, len(start))).reshape(n_points, len(left)).all(axis=0)]


class SupportVectorClustering(KernelMixin, ClusterMixin, BaseEstimator):
    """Enclose the patterns in a sphere in feature space; its pieces in input space are clusters.

    The centre Σ αᵢ Φ(xᵢ) maximises Σ αᵢ k(xᵢ, xᵢ) - αᵀKα, with Σα = 1 and 0 ≤ αᵢ ≤ 1/(νm).
    Two patterns share a cluster if a chain of straight lines joins them inside the sphere.
    Patterns outside it are labelled -1. The method is that of Ben-Hur, Horn, Siegelmann and
    Vapnik. The time can grow as m³, so it suits a few thousand patterns at most.

    Parameters
    ----------
    kernel : callable, optional
        By default a Gaussian whose width is set from the data. Narrower gives more clusters.
    nu : float
        ν, in (0, 1). At most this share of the patterns lies outside the sphere, and at least
        this share are support vectors.
    n_points : int
        The number of points at which each line is tested.
    tol : float
        How closely the optimality conditions must hold, as a share of the largest k(x, x).
    max_iter : int
        The cap on the steps of SMO.

    Attributes
    ----------
    kernel_ : the kernel, with the width that was used
    labels_ : array of shape (m,)
    n_clusters_ : int
    radius_ : float
    support_, support_vectors_, dual_coef_ : arrays of shapes (s,), (s, n) and (s,)
        The positions, rows and coefficients α of the patterns on or outside the sphere.
    n_iter_ : int
    history_ : list
        Steps of SMO, with `alpha` and `violation`.

    Examples
    --------
    >>> from patlab.kernels import Gaussian
    >>> model = SupportVectorClustering(Gaussian(sigma=2))
    >>> model.fit_predict([[0], [0.5], [1], [8], [9]])
    array([0, 0, 0, 1, 1])
    >>> model.predict([[0.7], [4], [8.5]])
    array([ 0, -1,  1])
    """

    def __init__(
        self,
        kernel: Kernel | None = None,
        *,
        nu: float = 0.05,
        n_points: int = 15,
        tol: float = 1e-6,
        max_iter: int = 100_000,
    ) -> None:
        self.kernel = kernel
        self.nu = nu
        self.n_points = n_points
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: Data, y: Data = None) -> Self:
        """Find the sphere around the patterns (m, n), and label them. y is ignored."""
        check_real("nu", self.nu, high=1, strict=True)
        if self.nu == 1:
            raise ValueError("nu must be below 1, or every pattern is an outlier.")
        check_integer("n_points", self.n_points)
        X = check_magnitude(check_data(self, X))
        check_memory("Support vector clustering", len(X), matrices=3)
        self._fit_kernel(X)
        self._origin = self._choose_origin(X)
        alpha = self._fit_sphere(X - self._origin)
        self.support_ = np.flatnonzero(alpha)
        self.support_vectors_, self.dual_coef_ = X[self.support_], alpha[self.support_]

        within = self._inside(X)
        self._members = X[within]
        self._member_labels = connected_components(self._members, self._inside, self.n_points)
        self.labels_ = np.full(len(X), -1)
        self.labels_[within] = self._member_labels
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def decision_function(self, X: Data) -> Vector:
        """R² - ‖Φ(x) - centre‖², which is positive inside the sphere: (p, n) -> (p,)."""
        return self._decision_values(check_query(self, X))

    def predict(self, X: Data) -> Indices:
        """-1 outside the sphere; inside, the cluster of the nearest member: (p, n) -> (p,)."""
        X = check_query(self, X)
        labels, within = np.full(len(X), -1), self._inside(X)
        labels[within] = self._member_labels[nearest_center(X[within], self._members)]
        return labels

    def _fit_sphere(self, X: Matrix) -> Vector:
        K = gram(self.kernel_, X, X)
        unit = np.abs(K.diagonal()).max() or 1.0
        solution = smallest_sphere(K / unit, self.nu, tol=self.tol, max_iter=self.max_iter)
        # A pattern's squared distance from the centre is twice its residual, plus αᵀKα.
        alpha, self._level = solution.alpha, 2 * unit * solution.offset
        self.radius_ = float(np.sqrt(max(self._level + alpha @ K @ alpha, 0)))
        # The radius is only as exact as SMO's tolerance, so patterns that close count as inside.
        self._slack = 2 * unit * max(self.tol, solution.history[-1].violation)
        self.n_iter_, self.history_ = solution.n_iter, solution.history
        return alpha

    def _decision_values(self, X: Matrix) -> Vector:
        X, stored = X - self._origin, self.support_vectors_ - self._origin
        own = 1.0 if isinstance(self.kernel_, Gaussian) else gram_diagonal(self.kernel_, X)
        return self._level + 2 * expansion(self.kernel_, X, stored, self.dual_coef_) - own

    def _inside(self, X: Matrix) -> Mask:
        return self._decision_values(X) >= -self._slack
