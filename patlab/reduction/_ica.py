"""Independent component analysis (ICA): unmix by seeking the least Gaussian directions."""

from collections.abc import Callable, Iterator
from typing import Self

import numpy as np

from patlab._core.centring import centre
from patlab._core.history import follow, recorder_for
from patlab._core.linear_algebra import signs
from patlab._core.types import Data, Matrix, Seed, Vector
from patlab._core.validation import (
    check_choice,
    check_data,
    check_integer,
    check_memory,
    check_query,
    check_real,
    generator,
    warn_at_cap,
)
from patlab.reduction._base import Reduction
from patlab.reduction._pca import principal_axes


def fixed_point_steps(Z: Matrix, W: Matrix, contrast: Callable, tol: float) -> Iterator[Matrix]:
    """Move every row by w ← E[z g(w·z)] - E[g'(w·z)] w, for whitened patterns Z (m, q)."""
    yield W
    while True:
        g, derivative = contrast(W @ Z.T)
        previous, W = W, nearest_orthogonal(g @ Z / len(Z) - derivative.mean(axis=1)[:, None] * W)
        yield W
        if 1 - np.abs(np.vecdot(W, previous)).min() <= tol:  # no row has changed its direction
            return


def nearest_orthogonal(W: Matrix) -> Matrix:
    """The matrix with orthogonal unit rows that is closest to W."""
    U, _, Vt = np.linalg.svd(W)
    return U @ Vt


def logcosh(S: Matrix) -> tuple[Matrix, Matrix]:
    """For the contrast function G(s) = log cosh s: its derivatives g and g' at every entry."""
    g = np.tanh(S)
    return g, 1 - g * g


def cube(S: Matrix) -> tuple[Matrix, Matrix]:
    """The same for G(s) = s⁴/4, which measures kurtosis."""
    return S * S * S, 3 * S * S


CONTRASTS = {"logcosh": logcosh, "cube": cube}


def whitening_matrix(centred: Matrix, variances: Vector, q: int | None) -> Matrix:
    """V (q, n) such that XVᵀ has the identity for covariance; by default q is the rank of X."""
    m, n = centred.shape
    # Find the rank on standardised features, or one with small values would look constant.
    units = np.sqrt(np.where(variances > 0, variances, 1))
    variances, axes = principal_axes(centred / units, min(m - 1, n))
    rank = int(np.sum(variances > 1e-12 * variances[0]))
    if rank < (q or 1):
        raise ValueError(
            f"The centred patterns have rank {rank}, too low for n_components={q or 1}. "
            "ICA needs as many linearly independent features as sources."
        )
    if q is not None and q < rank:
        (variances, axes), units = principal_axes(centred, q), np.ones(n)
    return axes[:rank] / np.sqrt(variances[:rank, None] * (m - 1) / m) / units


class FastICA(Reduction):
    """Recover independent sources s from their mixtures x = As + mean, without knowing A.

    The patterns are whitened, and then rotated by Hyvärinen and Oja's fixed-point rule until
    each coordinate is as far from Gaussian as it can be. At most one source may be Gaussian.
    Scale, sign and order cannot be recovered: the sources get variance 1, the one that
    contributes most to X comes first, and the largest entry of each column of A is positive.

    Parameters
    ----------
    n_components : int, optional
        The number of sources; by default, the rank of the centred patterns. Fewer are sought
        among the leading principal components, and more are refused.
    fun : "logcosh" or "cube"
        The measure of distance from a Gaussian. "cube" is kurtosis, which is sensitive to outliers.
    max_iter : int
    tol : float
        Stop when a step turns no direction by more than this, measured as 1 - |cosine|.
    random_state : int, optional
        Chooses the starting directions.

    Attributes
    ----------
    components_ : array of shape (q, n)
        The unmixing matrix: s = components_ @ (x - mean_).
    mixing_ : array of shape (n, q)
    mean_ : array of shape (n,)
    n_components_, n_iter_ : int
    history_ : list of arrays of shape (q, n)
        The unmixing matrix at the start and after each step, thinned out in a long run.

    Examples
    --------
    >>> sources = np.random.default_rng(0).uniform(-1, 1, (5000, 2))
    >>> model = FastICA(random_state=0).fit(sources @ [[2, 1], [1, 1]])
    >>> (model.mixing_ / model.mixing_[1]).round(1)
    array([[2., 1.],
           [1., 1.]])
    """

    def __init__(
        self,
        n_components: int | None = None,
        fun: str = "logcosh",
        max_iter: int = 200,
        tol: float = 1e-6,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.fun = fun
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Data, y: Data = None) -> Self:
        """Find the unmixing matrix from mixtures (m, n). Labels are ignored."""
        X = check_data(self, X, ensure_min_samples=2)
        check_integer("n_components", self.n_components, optional=True)
        check_choice("fun", self.fun, CONTRASTS)
        check_real("tol", self.tol)
        check_memory("ICA", min(X.shape), "patterns or features", matrices=5)
        centred, self.mean_, variances = centre(X)
        whitening = whitening_matrix(centred, variances, self.n_components)
        Z, q = (whitening @ centred.T).T, len(whitening)

        start = nearest_orthogonal(generator(self.random_state).normal(size=(q, q)))
        steps = fixed_point_steps(Z, start, CONTRASTS[self.fun], self.tol)
        run = follow(steps, self.max_iter, recorder_for(whitening.size))
        if not run.converged:
            advice = "Raise max_iter, or lower n_components: Gaussian sources never converge."
            warn_at_cap("FastICA", self.max_iter, advice)

        mixing = run.history[-1] @ (Z.T @ centred) / len(X)
        order = np.argsort(-np.linalg.norm(mixing, axis=1), kind="stable")
        sign = signs(mixing[order])[:, None]
        self.history_ = [sign * W[order] @ whitening for W in run.history]
        self.components_, self.mixing_ = self.history_[-1], (sign * mixing[order]).T
        self.n_components_, self.n_iter_ = q, run.n_updates
        return self

    def transform(self, X: Data) -> Matrix:
        """The sources of these mixtures: (m, n) -> (m, q)."""
        return (check_query(self, X) - self.mean_) @ self.components_.T

    def inverse_transform(self, X: Data) -> Matrix:
        """The mixtures of these sources: (m, q) -> (m, n)."""
        return self._check_components(X) @ self.mixing_.T + self.mean_
