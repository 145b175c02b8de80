"""A mixture of Gaussians, fitted by expectation-maximisation (EM)."""

import math
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, DensityMixin

from patlab._core.arrays import in_blocks, one_hot
from patlab._core.linear_algebra import log_gaussian
from patlab._core.types import Data, Indices, Matrix, Seed, Vector
from patlab._core.validation import (
    check_choice,
    check_magnitude,
    check_memory,
    check_query,
    check_real,
    generator,
)
from patlab.clustering._centers import best_run, check_centers, check_patterns
from patlab.clustering._kmeans import KMeans

Mixture = tuple[Vector, Matrix, Matrix]  # the weights, means and covariances of the components
NEGLIGIBLE = 1e-100  # the responsibility that keeps a component without patterns defined


def em(X: Matrix, mixture: Mixture, shape: str, ridge: float, tol: float) -> Iterator["Step"]:
    """Alternate the two steps until the likelihood levels off, yielding each mixture."""
    before = -math.inf
    while True:
        responsibilities, log_densities = expectation(X, mixture)
        log_likelihood = float(log_densities.mean())
        yield Step(*mixture, log_likelihood)
        if abs(log_likelihood - before) <= tol:
            return
        mixture, before = maximisation(X, responsibilities, shape, ridge), log_likelihood


def expectation(X: Matrix, mixture: Mixture) -> tuple[Matrix, Vector]:
    """The E step: responsibilities P(j | x), shape (m, k), and log p(x), shape (m,)."""
    log_joint = np.array([np.log(w) + log_gaussian(X, mean, cov) for w, mean, cov in zip(*mixture)])
    largest = log_joint.max(axis=0)
    joint = np.exp(log_joint - largest)  # rescaled, or a distant pattern would give 0/0
    total = joint.sum(axis=0)
    return (joint / total).T, largest + np.log(total)


def maximisation(X: Matrix, responsibilities: Matrix, shape: str, ridge: float) -> Mixture:
    """The M step: each component's weight, and the weighted mean and covariance of the patterns."""
    R = np.where(responsibilities.sum(axis=0) > NEGLIGIBLE, responsibilities, NEGLIGIBLE).T
    counts = R.sum(axis=1)
    R = R / counts[:, None]
    means = R @ X
    covariances = [covariance(X - mean, r, shape, ridge) for mean, r in zip(means, R)]
    return counts / counts.sum(), means, np.array(covariances)


def covariance(deviations: Matrix, weights: Vector, shape: str, ridge: float) -> Matrix:
    """Σ weight · ddᵀ + ridge · I: all of it, or its diagonal, or the mean of its diagonal."""
    if shape == "full":
        scaled = deviations * np.sqrt(weights)[:, None]
        return scaled.T @ scaled + ridge * np.eye(deviations.shape[1])
    variances = weights @ deviations**2 + ridge
    return variances if shape == "diag" else variances.mean()


class Step(NamedTuple):
    """A mixture, and the mean over the training patterns of log p(x) under it."""

    weights: Vector
    means: Matrix
    covariances: Matrix  # (k, n, n), or their diagonals (k, n), or one variance each (k,)
    log_likelihood: float


class GaussianMixture(DensityMixin, BaseEstimator):
    """Model the density as p(x) = Σⱼ πⱼ N(x; μⱼ, Σⱼ), maximising the likelihood with EM.

    EM ends at a local maximum.

    Parameters
    ----------
    n_components : int
        k.
    covariance_type : "full", "diag" or "spherical"
        Each component is any ellipsoid, one along the axes, or a ball.
    reg_covar : float
        Added to every variance, so that no component can shrink to a point. It is in the
        squared units of the features, so standardise those that are very small or large.
    means_init : array of shape (k, n), optional
        Start from these means, with equal weights and the covariance of all the patterns.
        By default EM starts from the clusters of one run of k-means.
    n_init : int
        The number of runs from k-means, of which the most likely is kept.
    max_iter : int
        The cap on the steps of a run.
    tol : float
        A run ends when the mean log-likelihood changes by no more than this.
    random_state : int, optional

    Attributes
    ----------
    weights_, means_ : arrays of shapes (k,) and (k, n)
    covariances_ : array of shape (k, n, n), (k, n) or (k,), according to the type
    lower_bound_ : float
        The mean log-likelihood of the training patterns.
    converged_ : bool
    n_iter_ : int
    history_ : list of (weights, means, covariances, log_likelihood)
        The best run, from its start on.

    Examples
    --------
    >>> model = GaussianMixture(2, means_init=[[0], [9]]).fit([[-1], [0], [1], [8], [12]])
    >>> model.weights_.round(2), model.covariances_.ravel().round(2)
    (array([0.6, 0.4]), array([0.67, 4.  ]))
    >>> model.predict([[2], [4]])
    array([0, 1])
    """

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        reg_covar: float = 1e-6,
        means_init: Data = None,
        n_init: int = 1,
        max_iter: int = 100,
        tol: float = 1e-3,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.reg_covar = reg_covar
        self.means_init = means_init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Data, y: Data = None) -> Self:
        """Fit the mixture to the patterns (m, n). y is ignored."""
        # Every step reads down the columns, which is quickest when they are stored whole.
        X = np.asfortranarray(check_patterns(self, X, "n_components"))
        check_choice("covariance_type", self.covariance_type, ["full", "diag", "spherical"])
        check_real("reg_covar", self.reg_covar)
        check_real("tol", self.tol)
        k, n, full = self.n_components, X.shape[1], self.covariance_type == "full"
        if full:  # the histories of two runs may be held at once
            check_memory(f"A mixture of {k} Gaussians", n, "features", matrices=6 * k + 3)
        rng, size = generator(self.random_state), k * n * (n + 1 if full else 2)

        def steps() -> Iterator[Step]:
            return em(X, self._start(X, rng), self.covariance_type, self.reg_covar, self.tol)

        try:
            run = best_run(self, "EM", steps, self.means_init is None, size, best=max)
        except np.linalg.LinAlgError:
            raise ValueError(
                "A component's covariance is singular: its patterns are too few, or do not vary "
                "in some direction. Standardise the features, raise reg_covar, or lower "
                "n_components."
            ) from None
        self.converged_ = run.converged
        self.weights_, self.means_, self.covariances_, self.lower_bound_ = run.history[-1]
        return self

    def score_samples(self, X: Data) -> Vector:
        """log p(x) of each pattern: (p, n) -> (p,)."""
        return self._expect(X, part=1)

    def score(self, X: Data, y: Data = None) -> float:
        """The mean of log p(x) over the patterns."""
        return float(self.score_samples(X).mean())

    def predict_proba(self, X: Data) -> Matrix:
        """The responsibility of each component for each pattern: (p, n) -> (p, k)."""
        return self._expect(X, part=0)

    def predict(self, X: Data) -> Indices:
        """The most responsible component: (p, n) -> (p,)."""
        return self.predict_proba(X).argmax(axis=1)

    def fit_predict(self, X: Data, y: Data = None) -> Indices:
        """Fit the mixture, and give the most responsible component of each pattern."""
        return self.fit(X).predict(X)

    def _expect(self, X: Data, part: int) -> Matrix:
        X = check_magnitude(check_query(self, X))
        mixture, width = (self.weights_, self.means_, self.covariances_), max(self.means_.shape)
        return in_blocks(lambda rows: expectation(np.asfortranarray(rows), mixture)[part], X, width)

    def _start(self, X: Matrix, rng: np.random.Generator) -> Mixture:
        k, form = self.n_components, (self.covariance_type, self.reg_covar)
        if self.means_init is None:
            labels = KMeans(k, n_init=1, random_state=rng).fit_predict(X)
            return maximisation(X, one_hot(labels, k), *form)
        weights, _, covariances = maximisation(X, np.ones((len(X), k)), *form)
        return weights, check_centers("means_init", self.means_init, (k, X.shape[1])), covariances
