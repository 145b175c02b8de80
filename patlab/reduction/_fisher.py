"""Fisher's discriminant: the directions that best separate the classes, for their own spread."""

from typing import Self

import numpy as np

from patlab._core.arrays import class_means, one_hot
from patlab._core.centring import standardise
from patlab._core.classifiers import BayesClassifier
from patlab._core.linear_algebra import signs
from patlab._core.types import Data, Indices, Matrix, Vector
from patlab._core.validation import (
    check_integer,
    check_labelled,
    check_memory,
    check_query,
    check_real,
)
from patlab.reduction._base import Reduction
from patlab.reduction._pca import principal_axes


def fisher_directions(
    centred: Matrix, codes: Indices, q: int, ridge: float
) -> tuple[Vector, Matrix]:
    """Directions (n, q) of unit variance, and the share (q,) of it that lies between classes.

    Whiten the patterns, and take the principal axes of the class means. Total = between +
    within, so the best ratio of between to total is also the best of between to within, and the
    within-class covariance, which may be singular, is never inverted.
    """
    m, n = centred.shape
    variances, axes = principal_axes(centred, min(m - 1, n))
    whitening = axes.T / np.sqrt(variances * (m - 1) / m + ridge)
    means = class_indicators(codes).T @ centred @ whitening
    _, lengths, rotation = np.linalg.svd(means, full_matrices=False)
    return lengths[:q] ** 2 / m, whitening @ rotation[:q].T


def class_indicators(codes: Indices) -> Matrix:
    """Y (m, K), such that the scatter between the classes of centred patterns X is XᵀYYᵀX."""
    members = one_hot(codes, codes.max() + 1)
    return (members - members.mean(axis=0)) / np.sqrt(members.sum(axis=0))


class FisherProjection(Reduction, BayesClassifier):
    """What the linear and the kernel discriminant share, once they have found directions."""

    n_components: int | None

    def transform(self, X: Data) -> Matrix:
        """The patterns along the directions, in units of the classes' spread: (m, n) -> (m, q)."""
        return self._project(check_query(self, X))

    def _project(self, X: Matrix) -> Matrix:
        """`transform` of validated patterns."""
        raise NotImplementedError

    def _count_components(self, most: int) -> int:
        check_integer("n_components", self.n_components, high=most, optional=True)
        self.n_components_ = self.n_components or most
        return self.n_components_

    def _calibrate(self, shares: Vector, Z: Matrix, codes: Indices) -> Vector:
        """Keep the class means of a projection Z of unit variance, and return the factors that
        give it unit variance within the classes and a fixed sign."""
        means, within = class_means(Z, codes), np.maximum(1 - shares, 1e-12)
        factors = signs((means - means[0]).T) / np.sqrt(within)
        self.fisher_ratios_, self.priors_ = shares / within, np.bincount(codes) / len(codes)
        self._centres = means * factors
        return factors

    def _scores(self, X: Matrix) -> Matrix:
        closeness = self._project(X) @ self._centres.T - (self._centres**2).sum(axis=1) / 2
        return closeness + np.log(self.priors_)


class FisherDiscriminant(FisherProjection):
    """Project on the directions w with the largest ratio J(w) = wᵀS_B w / wᵀS_W w.

    S_B is the covariance of the class means and S_W the covariance within classes. K classes
    give at most K - 1 directions. It also classifies, by modelling the projected classes as
    spherical Gaussians. No n × n matrix is formed if m < n.

    Parameters
    ----------
    n_components : int, optional
        How many directions to keep; by default, min(K - 1, n).
    ridge : float
        Added to each feature's variance within classes, as a share of its whole variance.
        Raise it towards 1 when there are few patterns for the number of features.

    Attributes
    ----------
    components_ : array of shape (q, n)
        The directions, as unit rows. With two classes, the row points to the second.
    scalings_ : array of shape (n, q)
        The same, as columns that give unit variance within classes: z = (x - mean_) @ scalings_.
    fisher_ratios_ : array of shape (q,)
        J of each direction.
    mean_ : array of shape (n,)
    classes_, priors_ : arrays of shape (K,)

    Examples
    --------
    >>> X, y = [[0, 0], [0, 2], [1, 1], [1, 3]], ["a", "a", "b", "b"]
    >>> model = FisherDiscriminant().fit(X, y)
    >>> abs(model.components_).round(3)
    array([[1., 0.]])
    >>> model.score(X, y)
    1.0
    """

    def __init__(self, n_components: int | None = None, ridge: float = 1e-9) -> None:
        self.n_components = n_components
        self.ridge = ridge

    def fit(self, X: Data, y: Data) -> Self:
        """Find the directions from patterns (m, n) and labels (m,)."""
        X, codes = check_labelled(self, X, y)
        check_real("ridge", self.ridge, strict=True)
        check_memory("Fisher's method", min(X.shape), "patterns or features", matrices=5)
        q = self._count_components(min(len(self.classes_) - 1, X.shape[1]))
        centred, self.mean_, units = standardise(X)
        shares, directions = fisher_directions(centred, codes, q, self.ridge)
        factors = self._calibrate(shares, centred @ directions, codes)
        self.scalings_ = directions * factors / units[:, None]
        self.components_ = (self.scalings_ / np.linalg.norm(self.scalings_, axis=0)).T
        return self

    def _project(self, X: Matrix) -> Matrix:
        return (X - self.mean_) @ self.scalings_
