"""The Bayes decision rule, with a mixture of Gaussians as the density of each class."""

from typing import Self

import numpy as np

from patlab._core.centring import standardise
from patlab._core.classifiers import BayesClassifier
from patlab._core.types import Data, Matrix, Seed, Vector
from patlab._core.validation import check_integer, check_labelled, generator
from patlab.clustering import GaussianMixture
from patlab.learners._targets import class_priors


def log_joint(X: Matrix, mixtures: list[GaussianMixture], priors: Vector) -> Matrix:
    """log p(x | class) + log P(class), given a fitted mixture for each class: (m, n) -> (m, K)."""
    return np.column_stack([mixture.score_samples(X) for mixture in mixtures]) + np.log(priors)


class GaussianMixtureClassifier(BayesClassifier):
    """Fit p(x | class) = Σⱼ πⱼ N(x; μⱼ, Σⱼ) to each class by EM, and choose the likeliest class.

    One component gives the quadratic discriminant; more let a class bend or come in clumps.
    The features are standardised first, so units and offsets do not matter, and a feature that
    is constant in training is ignored.

    Parameters
    ----------
    n_components : int
        Gaussians for each class. A class with fewer distinct patterns gets one for each.
    covariance_type : "full", "diag" or "spherical"
        Each component is any ellipsoid, one along the axes, or a ball.
    reg_covar : float
        The share of a feature's overall variance that is added to its variance in a component.
    priors : array of shape (K,), optional
        P(class), in the order of `classes_`. By default, the shares in the training set.
    max_iter : int
        The cap on the steps of EM for each class.
    random_state : int, optional

    Attributes
    ----------
    classes_, priors_, n_iter_ : arrays of shape (K,)
    mixtures_ : list of K GaussianMixture
        Fitted to the standardised features. Each has its own `history_`.

    Examples
    --------
    >>> X, y = [[0], [1], [4], [5], [8], [9], [12], [13]], [1, 1, -1, -1, 1, 1, -1, -1]
    >>> GaussianMixtureClassifier(2, random_state=0).fit(X, y).predict([[0], [4], [8], [12]])
    array([ 1, -1,  1, -1])
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        covariance_type: str = "full",
        reg_covar: float = 0.03,
        priors: Data = None,
        max_iter: int = 100,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.reg_covar = reg_covar
        self.priors = priors
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Data, y: Data) -> Self:
        """Fit a mixture to the patterns (m, n) of each class, given their labels (m,)."""
        X, codes = check_labelled(self, X, y)
        check_integer("n_components", self.n_components)
        self.priors_ = class_priors(self.priors, np.bincount(codes))
        Z, self._origin, unit = standardise(X)
        self._scale = (np.ptp(X, axis=0) > 0) / unit
        rng = generator(self.random_state)
        self.mixtures_ = [self._mixture(Z[codes == c], rng) for c in range(len(self.classes_))]
        self.n_iter_ = np.array([mixture.n_iter_ for mixture in self.mixtures_])
        return self

    def _mixture(self, group: Matrix, rng: np.random.Generator) -> GaussianMixture:
        distinct = len({pattern.tobytes() for pattern in group})
        return GaussianMixture(
            min(self.n_components, distinct),
            covariance_type=self.covariance_type,
            reg_covar=self.reg_covar,
            max_iter=self.max_iter,
            random_state=rng,
        ).fit(group)

    def _scores(self, X: Matrix) -> Matrix:
        return log_joint((X - self._origin) * self._scale, self.mixtures_, self.priors_)
