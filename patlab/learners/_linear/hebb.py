"""Hebb's rule: a weight grows whenever its input and its neuron are active together.

    for each pattern x with label y:  w ← w + η y x

The order does not matter, and with η = 1/(the size of the pattern's class) the sum is the
difference of the two class means. So the means are computed directly, a batch at a time.
"""

from typing import Self

import numpy as np

from patlab._core.classifiers import DiscriminantClassifier
from patlab._core.linear_algebra import MIN_VARIANCE
from patlab._core.types import Data, Indices, Matrix, Vector
from patlab._core.validation import SparseInputMixin
from patlab.learners._moments import Moments
from patlab.learners._online import Accumulating
from patlab.learners._targets import class_priors, log_priors, one_row_for_two


def hebb_neurons(means: Matrix, variance: float, log_prior: Vector) -> tuple[Matrix, Vector]:
    """For each class, w = μ and b = σ² log P(class) - ‖μ‖²/2: shapes (K, n) and (K,).

    A class's neuron is active for its own patterns, so Hebb's rule adds those up. Dividing by
    their number gives the mean μ, and keeps a large class from outweighing a small one.
    """
    return means, variance * log_prior - (means**2).sum(axis=1) / 2


class HebbClassifier(Accumulating, SparseInputMixin, DiscriminantClassifier):
    """Learn the weights in one pass, by adding up the patterns of each class.

    With two classes w = Σ yᵢxᵢ/mᵢ, where yᵢ is ±1 and mᵢ is the size of pattern i's class: the
    difference of the class means. The bias is that of naive Bayes with one variance σ² for all
    features and classes, so with equal priors the nearest mean wins. Correlations are ignored
    and units matter, so standardise the features. X may be sparse.

    Parameters
    ----------
    priors : array of shape (K,), optional
        P(class), in the order of `classes_`. By default, the shares in the training set.

    Attributes
    ----------
    classes_, priors_ : arrays of shape (K,)
    coef_, intercept_ : arrays of shapes (K, n) and (K,)
        w and b of each class, where w points from the mean of all patterns to that of the
        class. With two classes there is one row: the second minus the first.

    Examples
    --------
    >>> model = HebbClassifier().fit([[0, 0], [2, 0], [4, 1], [6, 1]], [-1, -1, 1, 1])
    >>> model.coef_, model.intercept_
    (array([[4., 1.]]), array([-12.5]))
    """

    def __init__(self, priors: Data = None) -> None:
        self.priors = priors

    def _learn(self, X: Data, codes: Indices, first: bool) -> Self:
        if first:
            self._moments = Moments(X, len(self.classes_))
        counts = self._moments.counts + np.bincount(codes, minlength=len(self.classes_))
        self.priors_ = class_priors(self.priors, counts)
        self._moments.add(X, codes)
        means, variances = self._moments.within_classes()
        centre, overall = self._moments.overall()
        pooled = (counts @ variances / counts.sum() + MIN_VARIANCE * overall)[overall > 0]
        variance = pooled.mean() if pooled.size else 1.0

        # Measuring from the centre changes all scores alike, and keeps the numbers small.
        weights, biases = hebb_neurons(means - centre, variance, log_priors(self.priors_, counts))
        biases -= weights @ (self._moments.origin + centre)
        self.coef_, self.intercept_ = one_row_for_two(weights), one_row_for_two(biases)
        return self

    def _scores(self, X: Data) -> Matrix:
        return X @ self.coef_.T + self.intercept_
