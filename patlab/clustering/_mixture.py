"""A mixture of Gaussians, fitted by expectation-maximisation (EM)."""

import math
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg.lapack import dtrtri
from sklearn.base import BaseEstimator, DensityMixin

from patlab._core.arrays import in_blocks, one_hot
from patlab._core.history import Run, follow
from patlab._core.types import Data, Indices, Matrix, Seed, Vector
from patlab._core.validation import (
    check_choice,
    check_integer,
    check_query,
    check_real,
    check_square,
    generator,
    warn_at_cap,
)
from patlab.clustering._centers import check_centers, check_magnitude, check_patterns
from patlab.clustering._kmeans import KMeans

NEGLIGIBLE = 1e-100  # the share of each pattern that keeps a forsaken component defined


class Mixture(NamedTuple):
    """Weights (k,), means (k, n), and covariances (k, n, n), diagonals (k, n) or variances (k,)."""

    weights: Vector
    means: Matrix
    covariances: Matrix


class Step(NamedTuple):
    """A mixture, and the mean over the training patterns of log p(x) under it."""

    weights: Vector
    means: Matrix
    covariances: Matrix
    log_likelihood: float


def log_gaussian(X: Matrix, mean: Vector, covariance: Matrix) -> Vector:
    """log N(x; μ, Σ) for each pattern. Σ is a matrix, its diagonal, or one variance for all."""
    deviations = (X - mean).T
    if covariance.ndim == 2:
        root = np.linalg.cholesky(covariance)  # Σ = LLᵀ, so L⁻¹(x - μ) has unit covariance
        scales, white = root.diagonal(), dtrtri(root, lower=True)[0] @ deviations
    elif (covariance > 0).all():
        scales = np.sqrt(covariance) * np.ones_like(mean)
        white = deviations / scales[:, None]
    else:
        raise np.linalg.LinAlgError("A variance is zero.")
    return -np.einsum("ij,ij->j", white, white) / 2 - np.log(math.sqrt(2 * math.pi) * scales).sum()


def expectation(X: Matrix, mixture: Mixture) -> tuple[Matrix, Vector]:
    """The E step: responsibilities P(j | x), shape (m, k), and log p(x), shape (m,)."""
    log_joint = np.array([np.log(w) + log_gaussian(X, mean, cov) for w, mean, cov in zip(*mixture)])
    largest = log_joint.max(axis=0)
    joint = np.exp(log_joint - largest)  # rescaled, or a distant pattern would give 0/0
    total = joint.sum(axis=0)
    return (joint / total).T, largest + np.log(total)


def maximisation(X: Matrix, responsibilities: Matrix, shape: str, ridge: float) -> Mixture:
    """The M step: each component's weight, mean and covariance, from its share of each pattern."""
    shares = np.where(responsibilities.sum(axis=0) > NEGLIGIBLE, responsibilities, NEGLIGIBLE).T
    counts = shares.sum(axis=1)
    shares /= counts[:, None]
    means = shares @ X
    covariances = [spread(X - mean, share, shape, ridge) for mean, share in zip(means, shares)]
    return Mixture(counts / counts.sum(), means, np.array(covariances))


def spread(deviations: Matrix, shares: Vector, shape: str, ridge: float) -> Matrix:
    """Σ share · ddᵀ + ridge · I: all of it, or its diagonal, or the mean of its diagonal."""
    if shape == "full":
        scaled = deviations * np.sqrt(shares)[:, None]
        return scaled.T @ scaled + ridge * np.eye(deviations.shape[1])
    variances = shares @ deviations**2 + ridge
    return variances if shape == "diag" else variances.mean()


def em(X: Matrix, mixture: Mixture, shape: str, ridge: float, tol: float) -> Iterator[Step]:
    """Alternate the two steps until the likelihood levels off, yielding each mixture."""
    before = -math.inf
    while True:
        responsibilities, log_densities = expectation(X, mixture)
        log_likelihood = float(log_densities.mean())
        yield Step(*mixture, log_likelihood)
        if abs(log_likelihood - before) <= tol:
            return
        mixture, before = maximisation(X, responsibilities, shape, ridge), log_likelihood


class GaussianMixture(DensityMixin, BaseEstimator):
    """Model the density as p(x) = Σⱼ πⱼ N(x; μⱼ, Σⱼ), by climbing the likelihood with EM.

    EM ends at a local maximum. Full covariances are limited to 4,000/√k features.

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
        # Every step sweeps down the columns, which is quickest when they are stored whole.
        X = np.asfortranarray(check_patterns(self, X, "n_components"))
        self._check_parameters(X.shape[1])
        rng, n_runs = generator(self.random_state), self.n_init if self.means_init is None else 1
        runs = (self._run(X, self._start(X, rng)) for _ in range(n_runs))
        try:
            best = max(runs, key=lambda run: run.history[-1].log_likelihood)
        except np.linalg.LinAlgError:
            raise ValueError(
                "A component's covariance is singular: its patterns are too few, or do not vary "
                "in some direction. Standardise the features, raise reg_covar, or lower "
                "n_components."
            ) from None
        self.history_, self.n_iter_, self.converged_ = best
        self.weights_, self.means_, self.covariances_, self.lower_bound_ = self.history_[-1]
        if not self.converged_:
            warn_at_cap("EM", self.max_iter)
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
        mixture = Mixture(self.weights_, self.means_, self.covariances_)
        return in_blocks(
            lambda block: expectation(np.asfortranarray(block), mixture)[part],
            X,
            max(self.means_.shape),
        )

    def _check_parameters(self, n: int) -> None:
        check_choice("covariance_type", self.covariance_type, ["full", "diag", "spherical"])
        check_real("reg_covar", self.reg_covar)
        check_integer("n_init", self.n_init)
        check_integer("max_iter", self.max_iter)
        check_real("tol", self.tol)
        if self.covariance_type == "full":
            k = self.n_components
            check_square(f"Each of {k} components", n, "features", int(4000 / math.sqrt(k)))

    def _start(self, X: Matrix, rng: np.random.Generator) -> Mixture:
        k, form = self.n_components, (self.covariance_type, self.reg_covar)
        if self.means_init is not None:
            means = check_centers("means_init", self.means_init, (k, X.shape[1]))
            return maximisation(X, np.ones((len(X), k)), *form)._replace(means=means)
        labels = KMeans(k, n_init=1, random_state=rng).fit(X).labels_
        return maximisation(X, one_hot(labels, k), *form)

    def _run(self, X: Matrix, start: Mixture) -> Run:
        steps = em(X, start, self.covariance_type, self.reg_covar, self.tol)
        return follow(steps, self.max_iter, start.means.size + start.covariances.size)
