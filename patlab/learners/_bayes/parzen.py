"""Parzen windows (kernel density estimation): a small Gaussian on every training pattern."""

from functools import partial
from typing import Self

import numpy as np

from patlab._core.arrays import in_blocks, squared_distances
from patlab._core.classifiers import BayesClassifier
from patlab._core.types import Data, Matrix, Vector
from patlab._core.validation import check_labelled, check_real
from patlab.learners._targets import class_priors


def log_window_mean(queries: Matrix, X: Matrix, h: float) -> Vector:
    """log of the mean of exp(-‖q - x‖²/2h²) over the rows x of X: (p, n), (m, n) -> (p,)."""
    exponents = squared_distances(queries, X) * (-0.5 / h**2)
    # Far from the data every window underflows to 0, so each is measured against the highest.
    highest = exponents.max(axis=1)
    relative = np.maximum(exponents - highest[:, None], -100)  # exp is slow where it underflows
    return highest + np.log(np.exp(relative).mean(axis=1))


def scott_width(X: Matrix) -> float:
    """Scott's rule of thumb: a typical feature's standard deviation, times m^(-1/(n + 4))."""
    varying = np.ptp(X, axis=0) > 0
    if not varying.any():
        return 1.0
    return float(np.sqrt(X.var(axis=0)[varying].mean()) * len(X) ** (-1 / (varying.sum() + 4)))


class ParzenClassifier(BayesClassifier):
    """Estimate each class's density as the mean of Gaussian windows on its patterns.

    p(x | class) is the mean of N(x; xᵢ, h²I) over the patterns xᵢ of the class. A narrow window
    gives the nearest neighbour's answer. Distances depend on units, so standardise the
    features.

    Parameters
    ----------
    bandwidth : float, optional
        h, the standard deviation of a window; it is the kernel `Gaussian(sigma=√2 h)`. By
        default Scott's rule sets it, which is a start for a search by cross-validation.
    priors : array of shape (K,), optional
        P(class), in the order of `classes_`. By default, the shares in the training set.

    Attributes
    ----------
    classes_, priors_ : arrays of shape (K,)
    bandwidth_ : float

    Examples
    --------
    >>> model = ParzenClassifier(bandwidth=1).fit([[0], [2]], [-1, 1])
    >>> model.decision_function([[0], [1], [100]])
    array([ -2.,   0., 198.])
    """

    def __init__(self, bandwidth: float | None = None, priors: Data = None) -> None:
        self.bandwidth = bandwidth
        self.priors = priors

    def fit(self, X: Data, y: Data) -> Self:
        """Remember the patterns (m, n) of each class, given their labels (m,)."""
        X, codes = check_labelled(self, X, y)
        self.bandwidth_ = scott_width(X) if self.bandwidth is None else self.bandwidth
        check_real("bandwidth", self.bandwidth_, strict=True)
        self.priors_ = class_priors(self.priors, np.bincount(codes))
        self._groups = [X[codes == code] for code in range(len(self.classes_))]
        return self

    def _scores(self, X: Matrix) -> Matrix:
        log_densities = [
            in_blocks(partial(log_window_mean, X=group, h=self.bandwidth_), X, len(group))
            for group in self._groups
        ]
        return np.column_stack(log_densities) + np.log(self.priors_)
