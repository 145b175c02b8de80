"""The quadratic discriminant: the Bayes decision rule for Gaussian classes of any shapes."""

from typing import Self

import numpy as np

from patlab._core.centring import standardise
from patlab._core.classifiers import BayesClassifier
from patlab._core.linear_algebra import MIN_VARIANCE, log_gaussian
from patlab._core.types import Data, Matrix, Vector
from patlab._core.validation import check_labelled, check_memory, check_real
from patlab.learners._targets import class_priors


def fit_gaussian(X: Matrix, shrinkage: float) -> tuple[Vector, Matrix]:
    """One class's mean, and its covariance shrunk to (1 - shrinkage) Σ + shrinkage·I."""
    (m, n), mean = X.shape, X.mean(axis=0)
    return mean, (1 - shrinkage) * (X - mean).T @ (X - mean) / m + shrinkage * np.eye(n)


def discriminant(X: Matrix, mean: Vector, covariance: Matrix, prior: float) -> Vector:
    """log p(x | class) + log P(class), without the constant that all classes share."""
    return log_gaussian(X, mean, covariance) + np.log(prior) + len(mean) * np.log(2 * np.pi) / 2


class QuadraticDiscriminantAnalysis(BayesClassifier):
    """Model each class as a Gaussian with its own covariance, which curves the boundaries.

    The discriminant of a class is f(x) = -(x - μ)ᵀΣ⁻¹(x - μ)/2 - log|Σ|/2 + log P(class).
    Units and offsets do not matter, and a feature that is constant in training is ignored.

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
        n_classes, shrinkage = len(self.classes_), max(self.reg_param, MIN_VARIANCE)
        check_memory("The quadratic discriminant", X.shape[1], "features", n_classes + 3)
        self.priors_ = class_priors(self.priors, np.bincount(codes))
        Z, origin, unit = standardise(X)
        self.means_ = np.empty((n_classes, len(unit)))
        self.covariance_ = np.empty((n_classes, len(unit), len(unit)))
        for c in range(n_classes):
            mean, covariance = fit_gaussian(Z[codes == c], shrinkage)
            self.means_[c] = origin + mean * unit
            self.covariance_[c] = covariance * np.outer(unit, unit)
        self._varying = np.ptp(X, axis=0) > 0
        return self

    def _scores(self, X: Matrix) -> Matrix:
        keep = self._varying
        covariances = (covariance[keep][:, keep] for covariance in self.covariance_)
        classes = zip(self.means_[:, keep], covariances, self.priors_)
        return np.column_stack([discriminant(X[:, keep], *parameters) for parameters in classes])
