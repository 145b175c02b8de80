"""The linear discriminant: the Bayes decision rule for Gaussian classes with one covariance."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np

from patlab._core.arrays import class_means
from patlab._core.centring import standardise
from patlab._core.classifiers import BayesClassifier
from patlab._core.linear_algebra import MIN_VARIANCE
from patlab._core.types import Data, Indices, Matrix, Vector
from patlab._core.validation import check_labelled, check_memory
from patlab.learners._targets import class_priors, one_row_for_two


def class_statistics(X: Matrix, codes: Indices) -> tuple[Matrix, Matrix]:
    """The class means (K, n), and the covariance of the patterns about their own mean (n, n)."""
    check_memory("The linear discriminant", X.shape[1], "features", matrices=4)
    means = class_means(X, codes)
    deviations = X - means[codes]
    return means, deviations.T @ deviations / len(X)


def discriminants(means: Matrix, covariance: Matrix, priors: Vector) -> tuple[Matrix, Vector]:
    """For each class, w = Σ⁻¹μ and b = log P(class) - w·μ/2: shapes (K, n) and (K,)."""
    weights = np.linalg.solve(covariance + MIN_VARIANCE * np.eye(len(covariance)), means.T).T
    return weights, np.log(priors) - (weights * means).sum(axis=1) / 2


class LinearDiscriminantAnalysis(BayesClassifier):
    """Model the classes as Gaussians of one shape, which makes every boundary a hyperplane.

    The discriminant of a class with mean μ is f(x) = μᵀΣ⁻¹x - μᵀΣ⁻¹μ/2 + log P(class), where Σ
    is the covariance within classes.

    Parameters
    ----------
    priors : array of shape (K,), optional
        P(class), in the order of `classes_`. By default, the shares in the training set.

    Attributes
    ----------
    classes_, priors_ : arrays of shape (K,)
    means_ : array of shape (K, n)
    covariance_ : array of shape (n, n)
    coef_, intercept_ : arrays of shapes (K, n) and (K,)
        w and b of each class. With two classes there is one row: the second minus the first.

    Examples
    --------
    >>> model = LinearDiscriminantAnalysis().fit([[0], [2], [4], [6]], [-1, -1, 1, 1])
    >>> model.coef_.round(3), model.intercept_.round(3)
    (array([[4.]]), array([-12.]))
    >>> model.predict([[2.9], [3.1]])
    array([-1,  1])
    """

    def __init__(self, priors: Data = None) -> None:
        self.priors = priors

    def fit(self, X: Data, y: Data) -> Self:
        """Estimate the means and the covariance from patterns (m, n) and labels (m,)."""
        X, codes = check_labelled(self, X, y)
        self.priors_ = class_priors(self.priors, np.bincount(codes))
        Z, origin, unit = standardise(X)
        means, covariance = class_statistics(Z, codes)
        weights, biases = discriminants(means, covariance, self.priors_)

        self._origin, self._weights, self._biases = origin, weights / unit, biases
        self.means_, self.covariance_ = origin + means * unit, covariance * np.outer(unit, unit)
        self.coef_ = one_row_for_two(self._weights)
        self.intercept_ = one_row_for_two(biases - self._weights @ origin)
        return self

    def _scores(self, X: Matrix) -> Matrix:
        return (X - self._origin) @ self._weights.T + self._biases

    def _subset_predictor(
        self, X: Matrix, codes: Indices, queries: Matrix
    ) -> Callable[[Sequence[int]], Indices]:
        """For a wrapper search: a subset's statistics are a slice of those of all features."""
        priors = class_priors(self.priors, np.bincount(codes))
        Z, origin, unit = standardise(X)
        means, covariance = class_statistics(Z, codes)
        queries = (queries - origin) / unit

        def predict(subset: Sequence[int]) -> Indices:
            keep = np.array(subset)
            weights, biases = discriminants(means[:, keep], covariance[keep[:, None], keep], priors)
            return (queries[:, keep] @ weights.T + biases).argmax(axis=1)

        return predict
