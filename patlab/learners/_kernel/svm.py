"""The support vector machine (SVM): the widest soft margin in a kernel's feature space."""

from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy import sparse

from patlab._core.arrays import one_hot
from patlab._core.classifiers import DiscriminantClassifier
from patlab._core.gram import CACHE, KernelRows, expansion, gram
from patlab._core.history import MAX_NUMBERS
from patlab._core.types import Data, Kernel, Matrix, Vector
from patlab._core.validation import MEMORY_LIMIT, SparseInputMixin, check_labelled, check_real
from patlab.kernels import KernelMixin, Linear
from patlab.learners._targets import ClassWeight, pattern_weights
from patlab.optimize import smo


def train_svm(kernel: Kernel, X: Data, y: Vector, C: Vector, **options: Any) -> Any:
    """Solve the dual problem for labels y of ±1, by sequential minimal optimisation:

        maximise  Σ yᵢαᵢ - ½ Σᵢ Σⱼ αᵢαⱼ k(xᵢ, xⱼ)   with  Σ αᵢ = 0  and  0 ≤ yᵢαᵢ ≤ C.

    Then f(x) = Σ αᵢ k(xᵢ, x) + b, and the patterns whose α is not 0 are the support vectors.
    Our α carries its label's sign; most books write it as yᵢαᵢ with αᵢ ≥ 0.
    """
    K = gram(kernel, X, X) if len(y) ** 2 <= CACHE else KernelRows(kernel, X)
    # α lies in [0, C] where y = +1, and in [-C, 0] where y = -1.
    return smo(K, target=y, low=np.minimum(C * y, 0), high=np.maximum(C * y, 0), **options)


def one_against_one(f: Matrix, first: Matrix, second: Matrix) -> Matrix:
    """The votes that each class wins, plus a term between -1/3 and 1/3 that breaks ties.

    f (m, P) has a column for each pair of classes, positive for its second. `first` and
    `second` (P, K) mark the classes of each pair. The result is (m, K).
    """
    wins = (f <= 0) @ first + (f > 0) @ second
    lead = f @ (second - first)
    return wins + lead / (3 * (np.abs(lead) + 1))


class SVC(KernelMixin, SparseInputMixin, DiscriminantClassifier):
    """Minimise ‖w‖²/2 + C Σ max(0, 1 - yᵢ f(xᵢ)), where f(x) = Σ αᵢ k(xᵢ, x) + b.

    The dual problem is solved by `patlab.optimize.smo`. With more than two classes there is a
    machine for each of the P pairs of classes, and they vote, as in libsvm. X may be sparse.
    Above 5,000 patterns the rows of the Gram matrix are computed on demand, in bounded memory.

    Parameters
    ----------
    C : float
        The penalty for falling short of the margin. Larger fits the training set more closely.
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
    kernel_ : the kernel, with the width that was used
    support_, support_vectors_ : arrays of shapes (s,) and (s, n)
        The positions and the rows of the support vectors.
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
        X, codes = check_labelled(self, X, y)
        check_pairs(len(self.classes_), len(codes))
        kernel = self._fit_kernel(X)
        C = self.C * pattern_weights(self.class_weight, self.classes_, codes)
        origin = np.zeros(X.shape[1]) if sparse.issparse(X) else self._choose_origin(X)
        moved = X - origin if origin.any() else X

        pairs = np.array(list(combinations(range(len(self.classes_)), 2)))
        alpha, solutions = np.zeros((len(pairs), len(codes))), []
        kept_steps = 3 + min(200, MAX_NUMBERS // len(codes)) // len(pairs)
        options = {"tol": self.tol, "max_iter": self.max_iter, "max_history": kept_steps}
        for row, (first, second) in zip(alpha, pairs):
            both = np.flatnonzero((codes == first) | (codes == second))
            signs = np.where(codes[both] == second, 1.0, -1.0)
            solutions.append(train_svm(kernel, moved[both], signs, C[both], **options))
            row[both] = solutions[-1].alpha

        self._sides = [one_hot(side, len(self.classes_)) for side in pairs.T]
        self.support_ = np.flatnonzero(alpha.any(axis=0))
        self.support_vectors_, self.dual_coef_ = X[self.support_], alpha[:, self.support_]
        self.n_support_ = np.bincount(codes[self.support_], minlength=len(self.classes_))
        self.intercept_ = np.array([solution.offset for solution in solutions])
        self.n_iter_ = np.array([solution.n_iter for solution in solutions])
        self.history_ = [solution.history for solution in solutions]
        self._weights = alpha @ moved if isinstance(kernel, Linear) else None
        if origin.any():  # moving the origin has changed only b
            self.intercept_ -= self.coef_ @ origin
        return self

    @property
    def coef_(self) -> Matrix:
        """w for each pair of classes: (P, n)."""
        if self._weights is None:
            raise AttributeError("coef_ exists only for the Linear kernel.")
        return self._weights

    def _scores(self, X: Data) -> Matrix:
        if self._weights is None:
            f = expansion(self.kernel_, X, self.support_vectors_, self.dual_coef_.T)
        else:
            f = X @ self._weights.T
        f += self.intercept_
        return f if len(self.classes_) == 2 else one_against_one(f, *self._sides)


def check_pairs(n_classes: int, m: int) -> None:
    """Refuse so many classes that a coefficient for each pattern and pair would not fit."""
    if (size := 2 * 8 * m * n_classes * (n_classes - 1) / 2) > MEMORY_LIMIT:  # held twice
        raise ValueError(
            f"With {n_classes:,} classes and {m:,} patterns the SVM would need {size / 1e9:,.1f} "
            f"GB of memory for its coefficients. Its limit is {MEMORY_LIMIT / 1e9:g} GB."
        )
