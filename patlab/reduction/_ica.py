"""Independent component analysis: unmix by seeking the least Gaussian directions."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Self, TypeAlias

import numpy as np

from patlab._core.centring import centre, standardise
from patlab._core.eigen import signs
from patlab._core.history import recorder_for
from patlab._core.types import Data, Matrix, Seed, Vector
from patlab._core.validation import (
    check_choice,
    check_integer,
    check_query,
    check_real,
    check_square,
    check_unlabelled,
    generator,
    warn_at_cap,
)
from patlab.reduction._base import Reduction
from patlab.reduction._pca import principal_axes

Contrast: TypeAlias = Callable[[Matrix], tuple[Matrix, Vector]]


def logcosh(S: Matrix) -> tuple[Matrix, Vector]:
    """For G(s) = log cosh s: its derivative g at every entry, and the mean of g' in each row."""
    g = np.tanh(S)
    return g, 1 - np.einsum("ij,ij->i", g, g) / S.shape[1]


def cube(S: Matrix) -> tuple[Matrix, Vector]:
    """The same for G(s) = s⁴/4, which measures kurtosis."""
    squares = S * S
    return squares * S, 3 * squares.mean(axis=1)


CONTRASTS = {"logcosh": logcosh, "cube": cube}


def nearest_orthogonal(W: Matrix) -> Matrix:
    """The matrix with orthogonal unit rows that is closest to W."""
    U, _, Vt = np.linalg.svd(W)
    return U @ Vt


def fixed_point_steps(Z: Matrix, W: Matrix, contrast: Contrast) -> Iterator[Matrix]:
    """Move every row by w ← E[z g(w·z)] - E[g'(w·z)] w, for whitened patterns Z (m, q)."""
    while True:
        g, slope = contrast(W @ Z.T)
        W = nearest_orthogonal(g @ Z / len(Z) - slope[:, None] * W)
        yield W


def whitening_matrix(centred: Matrix, q: int | None) -> Matrix:
    """V (q, n) such that XVᵀ has the identity for covariance; by default q is the rank of X."""
    m, n = centred.shape
    # The rank is judged in standard units, or a feature in small units would pass for nothing.
    standard, _, units = standardise(centred)
    variances, axes = principal_axes(standard, min(m - 1, n))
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

    The patterns are whitened, and then turned by Hyvärinen and Oja's fixed-point rule until
    each coordinate is as far from Gaussian as it can be. At most one source may be Gaussian.
    Scale, sign and order cannot be recovered: the sources get variance 1, the one that
    contributes most to X comes first, and the largest entry of each column of A is positive.

    Parameters
    ----------
    n_components : int, optional
        The number of sources; by default, the rank of the centred patterns. Fewer are sought
        among the leading principal components, and more are refused.
    fun : "logcosh" or "cube"
        The measure of distance from a Gaussian. "cube" is kurtosis, which outliers sway.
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
        X = check_unlabelled(self, X, ensure_min_samples=2)
        if self.n_components is not None:
            check_integer("n_components", self.n_components)
        check_choice("fun", self.fun, CONTRASTS)
        check_integer("max_iter", self.max_iter)
        check_real("tol", self.tol)
        check_square("ICA", min(X.shape), "patterns or features, whichever are fewer")
        centred, self.mean_, _ = centre(X)
        whitening = whitening_matrix(centred, self.n_components)
        Z, q = (whitening @ centred.T).T, len(whitening)
        turns = self._iterate(Z)

        mixing = turns[-1] @ (Z.T @ centred) / len(X)
        order = np.argsort(-np.linalg.norm(mixing, axis=1), kind="stable")
        sign = signs(mixing[order])[:, None]
        self.history_ = [sign * W[order] @ whitening for W in turns]
        self.components_, self.mixing_ = self.history_[-1], (sign * mixing[order]).T
        self.n_components_ = q
        return self

    def _iterate(self, Z: Matrix) -> list[Matrix]:
        """Step from a random start until the directions settle, and return the steps kept."""
        q = Z.shape[1]
        W = nearest_orthogonal(generator(self.random_state).normal(size=(q, q)))
        recorder = recorder_for(q * self.n_features_in_)
        recorder.add(W)
        self.n_iter_ = 0
        for new in islice(fixed_point_steps(Z, W, CONTRASTS[self.fun]), self.max_iter):
            recorder.add(new)
            self.n_iter_ += 1
            turned, W = 1 - np.abs((new * W).sum(axis=1)).min(), new
            if turned <= self.tol:
                break
        else:
            advice = "Raise max_iter, or lower n_components: Gaussian sources never settle."
            warn_at_cap("FastICA", self.max_iter, advice)
        return recorder.steps

    def transform(self, X: Data) -> Matrix:
        """The sources of these mixtures: (m, n) -> (m, q)."""
        return (check_query(self, X) - self.mean_) @ self.components_.T

    def inverse_transform(self, X: Data) -> Matrix:
        """The mixtures of these sources: (m, q) -> (m, n)."""
        return self._check_components(X) @ self.mixing_.T + self.mean_
