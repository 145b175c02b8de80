"""The quadratic discriminant: Bayes's rule for Gaussian classes, each of its own shape."""

from typing import Self

import numpy as np
from scipy.linalg import solve_triangular

from patlab._core.arrays import in_blocks
from patlab._core.centring import standardise
from patlab._core.types import Data, Matrix, Vector
from patlab._core.validation import (
    MAX_SQUARE,
    check_labelled,
    check_query,
    check_real,
    check_square,
    class_priors,
)
from patlab.learners._base import BayesClassifier
from patlab.learners._bayes.linear_discriminant import RIDGE


def shrunk_covariance(deviations: Matrix, share: float) -> Matrix:
    """(1 - share) Σ + share I, from patterns less their mean: (m, n) -> (n, n)."""
    m, n = deviations.shape
    return (1 - share) * deviations.T @ deviations / m + share * np.eye(n)


def whitening(covariance: Matrix) -> Matrix:
    """A triangular A with AᵀA = Σ⁻¹, so that A(x - μ) is a round unit Gaussian."""
    return solve_triangular(np.linalg.cholesky(covariance), np.eye(len(covariance)), lower=True)


def log_gaussian(X: Matrix, mean: Vector, A: Matrix) -> Vector:
    """-(x - μ)ᵀΣ⁻¹(x - μ)/2 - log|Σ|/2, given the whitening A of Σ: (m, n) -> (m,)."""
    white = A @ (X - mean).T
    return np.log(np.diag(A)).sum() - (white**2).sum(axis=0) / 2


class QuadraticDiscriminantAnalysis(BayesClassifier):
    """Model each class as a Gaussian with its own covariance, which curves the boundaries.

    The discriminant of a class is f(x) = -(x - μ)ᵀΣ⁻¹(x - μ)/2 - log|Σ|/2 + log P(class).
    Units and offsets do not matter, and a feature that is constant in training is ignored.
    The limit is 10,000/√K features, since each of the K classes has an n × n matrix.

    Parameters
    ----------
    priors : array of shape (K,), optional
        P(class), in the order of `classes_`. By default, the shares in the training set.
    reg_param : float from 0 to 1
        Σ becomes (1 - reg_param) Σ + reg_param D, where the diagonal matrix D holds each
        feature's overall variance. On standardised features D = I, as in scikit-learn.

    Attributes
    ----------
    classes_, priors_ : arrays of shape (K,)
    means_ : array of shape (K, n)
    covariance_ : array of shape (K, n, n)

    Examples
    --------
    >>> model = QuadraticDiscriminantAnalysis().fit([[-1], [1], [-5], [5]], [1, 1, -1, -1])
    >>> model.predict([[-4], [0], [4]])
    array([-1,  1, -1])
    """

    def __init__(self, priors: Data = None, reg_param: float = 0.03) -> None:
        self.priors = priors
        self.reg_param = reg_param

    def fit(self, X: Data, y: Data) -> Self:
        """Estimate a mean and a covariance for each class from patterns (m, n) and labels (m,)."""
        X, codes = check_labelled(self, X, y)
        check_real("reg_param", self.reg_param, high=1)
        check_covariances("The quadratic discriminant", X.shape[1], len(self.classes_))
        self.priors_ = class_priors(self.priors, np.bincount(codes))
        Z, origin, unit = standardise(X)
        groups = [Z[codes == code] for code in range(len(self.classes_))]
        means = np.array([group.mean(axis=0) for group in groups])
        share = max(self.reg_param, RIDGE)
        covariances = [shrunk_covariance(group - mean, share) for group, mean in zip(groups, means)]

        self.means_ = origin + means * unit
        self.covariance_ = np.array(covariances) * np.outer(unit, unit)
        self._varying = keep = np.ptp(X, axis=0) > 0
        self._whitenings = [whitening(S[keep][:, keep]) / unit[keep] for S in covariances]
        return self

    def _log_joint(self, X: Data) -> Matrix:
        X, keep = check_query(self, X), self._varying
        gaussians = list(zip(self.means_[:, keep], self._whitenings))

        def log_densities(block: Matrix) -> Matrix:
            block = block[:, keep]
            return np.column_stack([log_gaussian(block, mean, A) for mean, A in gaussians])

        return in_blocks(log_densities, X, X.shape[1]) + np.log(self.priors_)


def check_covariances(method: str, n_features: int, count: int) -> None:
    """Refuse `count` covariances that together exceed the largest matrix allowed."""
    limit = int(MAX_SQUARE / np.sqrt(count))
    check_square(f"{method}, for each of {count} Gaussians,", n_features, "features", limit)
