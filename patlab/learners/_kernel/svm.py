"""The support vector machine: the widest margin in a kernel's feature space."""

from functools import partial
from itertools import combinations
from typing import Self

import numpy as np
from scipy import sparse

from patlab._core.arrays import in_blocks, one_hot
from patlab._core.gram import gram
from patlab._core.types import Data, Kernel, Matrix, Vector
from patlab._core.validation import (
    MAX_SQUARE,
    check_labelled,
    check_query,
    check_real,
    check_square,
)
from patlab.kernels import Linear, _KernelMixin
from patlab.learners._base import (
    ClassWeight,
    DiscriminantClassifier,
    SparseInputMixin,
    pattern_weights,
)
from patlab.optimize import smo


def box(y: Vector, C: Vector) -> tuple[Vector, Vector]:
    """The bounds of the dual weights: each has its label's sign, and a size of at most C."""
    return np.minimum(C * y, 0), np.maximum(C * y, 0)


def votes(f: Matrix, first: Matrix, second: Matrix) -> Matrix:
    """The duels that each class wins, plus under a third of a vote to settle ties.

    f (m, P) has a column for each pair of classes, positive for its second. `first` and
    `second` (P, K) mark the classes of each pair. The result is (m, K).
    """
    wins = (f <= 0) @ first + (f > 0) @ second
    lead = f @ (second - first)
    return wins + lead / (3 * (np.abs(lead) + 1))


class SVC(_KernelMixin, SparseInputMixin, DiscriminantClassifier):
    """Minimise ‖w‖²/2 + C Σ max(0, 1 - yᵢ f(xᵢ)), where f(x) = Σ αᵢ k(xᵢ, x) + b.

    The dual problem is solved by `patlab.optimize.smo`. With more than two classes there is a
    machine for each of the P pairs of classes, and they vote, as in libsvm. X may be sparse.
    The limit is 10,000 patterns in the two largest classes together.

    Parameters
    ----------
    C : float
        The price of falling short of the margin. Larger fits the training set more closely.
    kernel : callable, optional
        By default a Gaussian whose width is set from the data.
    class_weight : "balanced" or {label: weight}, optional
        Multiplies C for the patterns of each class.
    tol : float
        How closely the optimality conditions must hold, in units of f.
    max_iter : int
        The cap on the steps of SMO for each pair of classes.

    Attributes
    ----------
    classes_ : array of shape (K,)
    kernel_ : the kernel, with its width settled
    support_, support_vectors_ : arrays of shapes (s,) and (s, n)
        The positions and the rows of the patterns that have a weight.
    n_support_ : array of shape (K,)
    dual_coef_, intercept_ : arrays of shapes (P, s) and (P,)
        α and b for the pairs (0, 1), (0, 2), ..., (1, 2), ...; f is positive for the second of
        a pair. (With more than two classes scikit-learn packs α, and uses the other sign.)
    coef_ : array of shape (P, n)
        w = Σ αᵢ xᵢ, for the `Linear` kernel only.
    n_iter_ : array of shape (P,)
    history_ : list of P lists
        Steps of SMO, with `alpha` (for the patterns of that pair), `offset` and `violation`.

    Examples
    --------
    >>> from patlab.kernels import Linear
    >>> model = SVC(kernel=Linear()).fit([[0], [1], [3], [5]], [-1, -1, 1, 1])
    >>> model.support_, model.coef_, model.intercept_
    (array([1, 2]), array([[1.]]), array([-2.]))
    """

    def __init__(
        self,
        C: float = 1.0,
        kernel: Kernel | None = None,
        class_weight: ClassWeight = None,
        tol: float = 1e-3,
        max_iter: int = 100_000,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: Data, y: Data) -> Self:
        """Find the support vectors among patterns (m, n) with labels (m,)."""
        check_real("C", self.C, strict=True)
        X, codes = check_labelled(self, X, y, accept_sparse="csr")
        _check_size(np.bincount(codes))
        kernel = self._fit_kernel(X)
        C = self.C * pattern_weights(self.class_weight, self.classes_, codes)
        # Far from the origin s·t loses its digits, and moving the origin changes only b.
        centred = isinstance(kernel, Linear) and not sparse.issparse(X)
        moved = X - X.mean(axis=0) if centred else X

        pairs = np.array(list(combinations(range(len(self.classes_)), 2)))
        alpha, solutions = np.zeros((len(pairs), len(codes))), []
        solve = partial(
            smo, tol=self.tol, max_iter=self.max_iter, max_history=3 + 200 // len(pairs)
        )
        for row, (first, second) in zip(alpha, pairs):
            both = np.flatnonzero((codes == first) | (codes == second))
            patterns, signs = moved[both], np.where(codes[both] == second, 1.0, -1.0)
            solutions.append(solve(gram(kernel, patterns, patterns), signs, *box(signs, C[both])))
            row[both] = solutions[-1].alpha

        self._sides = [one_hot(side, len(self.classes_)) for side in pairs.T]
        self.support_ = np.flatnonzero(alpha.any(axis=0))
        self.support_vectors_, self.dual_coef_ = X[self.support_], alpha[:, self.support_]
        self.n_support_ = np.bincount(codes[self.support_], minlength=len(self.classes_))
        self.intercept_ = np.array([solution.offset for solution in solutions])
        self.n_iter_ = np.array([solution.n_iter for solution in solutions])
        self.history_ = [solution.history for solution in solutions]
        self._weights = alpha @ moved if isinstance(kernel, Linear) else None
        if centred:
            self.intercept_ -= self.coef_ @ X.mean(axis=0)
        return self

    @property
    def coef_(self) -> Matrix:
        """w for each pair of classes: (P, n)."""
        if self._weights is None:
            raise AttributeError("coef_ exists only for the Linear kernel.")
        return self._weights

    def _discriminants(self, X: Data) -> Matrix:
        X = check_query(self, X, accept_sparse="csr")
        return in_blocks(self._score_block, X, sum(self.dual_coef_.shape))

    def _score_block(self, X: Data) -> Matrix:
        if self._weights is None:
            f = gram(self.kernel_, X, self.support_vectors_) @ self.dual_coef_.T + self.intercept_
        else:
            f = X @ self._weights.T + self.intercept_
        return f if len(self.classes_) == 2 else votes(f, *self._sides)


def _check_size(counts: Data) -> None:
    """Refuse too many patterns for one kernel matrix, or too many classes for their pairs."""
    check_square("The SVM", int(np.sort(counts)[-2:].sum()), "patterns in a pair of classes")
    n_weights = len(counts) * (len(counts) - 1) // 2 * int(counts.sum())
    if n_weights > MAX_SQUARE**2:
        raise ValueError(
            f"With {len(counts):,} classes the SVM needs {n_weights:,} weights, one for each "
            f"pattern and pair of classes. Its limit is {MAX_SQUARE**2:,}."
        )
