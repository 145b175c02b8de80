"""Naive Bayes: the Bayes decision rule for features taken to be independent within each class."""

from typing import Self

import numpy as np
from sklearn.utils import Tags

from patlab._core.classifiers import BayesClassifier
from patlab._core.linear_algebra import MIN_VARIANCE
from patlab._core.types import Data, Indices, Matrix, Vector
from patlab._core.validation import SparseInputMixin, check_real
from patlab.learners._moments import Moments, class_sums, squared
from patlab.learners._online import Accumulating
from patlab.learners._targets import class_priors, log_priors


def independent_gaussians(X: Data, means: Matrix, variances: Matrix) -> Matrix:
    """Σⱼ log N(xⱼ; μⱼ, σⱼ²) for each class: (m, n), (K, n), (K, n) -> (m, K).

    The square (x - μ)² is multiplied out, so that the zeros of a sparse X cost nothing.
    """
    at_zero = (means**2 / variances + np.log(2 * np.pi * variances)).sum(axis=1)
    return X @ (means / variances).T - (squared(X) @ (1 / variances).T + at_zero) / 2


def independent_bernoullis(X: Data, p: Matrix) -> Matrix:
    """Σⱼ xⱼ log pⱼ + (1 - xⱼ) log(1 - pⱼ) for each class: (m, n) of 0 and 1, (K, n) -> (m, K)."""
    absent = np.log1p(-p)
    return X @ (np.log(p) - absent).T + absent.sum(axis=1)


class GaussianNB(Accumulating, SparseInputMixin, BayesClassifier):
    """Model each feature of each class as a Gaussian of its own.

    The discriminant is log P(class) + Σⱼ log N(xⱼ; μⱼ, σⱼ²). Units and offsets do not matter,
    a feature that is constant in training is ignored, and X may be sparse.

    Parameters
    ----------
    priors : array of shape (K,), optional
        P(class), in the order of `classes_`. By default, the shares in the training set.
    var_smoothing : float
        The share of a feature's overall variance that is added to its variance in each class,
        so that a pixel that was always blank in one class cannot rule it out. scikit-learn
        adds a share of the largest variance, which is the same on standardised features.

    Attributes
    ----------
    classes_, class_count_, class_prior_ : arrays of shape (K,)
    theta_, var_ : arrays of shape (K, n)
        The means, and the smoothed variances.

    Examples
    --------
    >>> model = GaussianNB().fit([[0], [2], [4], [6]], ["a", "a", "b", "b"])
    >>> model.predict_proba([[3]])
    array([[0.5, 0.5]])
    >>> model.partial_fit([[8]], ["b"]).theta_
    array([[1.],
           [6.]])
    """

    _learnt = "theta_"

    def __init__(self, priors: Data = None, var_smoothing: float = 0.03) -> None:
        self.priors = priors
        self.var_smoothing = var_smoothing

    def _learn(self, X: Data, codes: Indices, first: bool) -> Self:
        if first:
            self._moments = Moments(X, len(self.classes_))
        check_real("var_smoothing", self.var_smoothing)
        counts = self._moments.counts + np.bincount(codes, minlength=len(self.classes_))
        self.class_count_, self.class_prior_ = counts, class_priors(self.priors, counts)
        self._moments.add(X, codes)
        self._means, variances = self._moments.within_classes()
        _, overall = self._moments.overall()
        self._varying = overall > 0
        self.theta_ = self._moments.origin + self._means
        self.var_ = variances + max(self.var_smoothing, MIN_VARIANCE) * overall
        return self

    def _scores(self, X: Data) -> Matrix:
        X, keep = self._moments.shift(X), self._varying
        log_densities = independent_gaussians(X[:, keep], self._means[:, keep], self.var_[:, keep])
        return log_densities + log_priors(self.class_prior_, self.class_count_)


class BernoulliNB(Accumulating, SparseInputMixin, BayesClassifier):
    """Model each feature of each class as a Bernoulli variable: a word occurs, or it does not.

    A feature that is present in c of a class's m patterns has the probability
    p = (c + α)/(m + 2α). The discriminant, log P(class) + Σⱼ xⱼ log pⱼ + (1 - xⱼ) log(1 - pⱼ),
    is linear in x. X may be sparse. A real-valued feature is reduced to one bit, so prefer
    `GaussianNB` there.

    Parameters
    ----------
    alpha : float
        α, the Laplace smoothing that keeps p away from 0 and 1.
    binarize : float
        A feature is present when it is above this value, which is at least 0.
    class_prior : array of shape (K,), optional
        P(class), in the order of `classes_`. By default, the shares in the training set.

    Attributes
    ----------
    classes_, class_count_, class_log_prior_ : arrays of shape (K,)
    feature_count_, feature_log_prob_ : arrays of shape (K, n)
        c and log p.

    Examples
    --------
    >>> model = BernoulliNB().fit([[1], [1], [0], [0]], ["spam", "spam", "wanted", "wanted"])
    >>> model.predict_proba([[1]])
    array([[0.75, 0.25]])
    """

    _learnt = "feature_log_prob_"
    class_count_: Vector
    feature_count_: Matrix

    def __init__(self, alpha: float = 1.0, binarize: float = 0.0, class_prior: Data = None) -> None:
        self.alpha = alpha
        self.binarize = binarize
        self.class_prior = class_prior

    def _learn(self, X: Data, codes: Indices, first: bool) -> Self:
        n_classes = len(self.classes_)
        if first:
            self.class_count_ = np.zeros(n_classes)
            self.feature_count_ = np.zeros((n_classes, X.shape[1]))
        check_real("alpha", self.alpha, strict=True)
        check_real("binarize", self.binarize)
        counts = self.class_count_ + np.bincount(codes, minlength=n_classes)
        self.class_log_prior_ = log_priors(class_priors(self.class_prior, counts), counts)
        self.class_count_ = counts
        self.feature_count_ = self.feature_count_ + class_sums(self._present(X), codes, n_classes)
        p = (self.feature_count_ + self.alpha) / (counts[:, None] + 2 * self.alpha)
        self._probabilities = np.minimum(p, np.nextafter(1, 0))  # a tiny α may round to 1
        self.feature_log_prob_ = np.log(p)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on real-valued features
        return tags

    def _present(self, X: Data) -> Data:
        return (self.binarize < X).astype(float)

    def _scores(self, X: Data) -> Matrix:
        return independent_bernoullis(self._present(X), self._probabilities) + self.class_log_prior_
