"""The perceptron in dual form: a pattern's weight counts the mistakes that were made on it."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from patlab._core.gram import expansion, gram
from patlab._core.history import Recorder
from patlab._core.types import Data, Indices, Kernel, Matrix, Seed, Vector
from patlab._core.validation import (
    check_flag,
    check_labelled,
    check_query,
    check_square,
    warn_at_cap,
)
from patlab.kernels import _KernelMixin
from patlab.learners._base import (
    ClassWeight,
    DiscriminantClassifier,
    check_batch,
    one_against_rest,
    pattern_weights,
)
from patlab.learners._passes import make_passes


class Step(NamedTuple):
    """A mistake, and what its correction added to that pattern's α and to b."""

    pattern: int  # the row of X, or of the batch
    change: Vector  # one number for each neuron


def corrections(
    K: Matrix, charges: Matrix, f: Matrix, order: Indices
) -> Iterator[tuple[int, Step]]:
    """One pass: where y f(x) <= 0, add y to that pattern's α and to b. Yields (visit, step).

    Each neuron has a column of labels in `charges`, scaled by the weights of the classes, and
    a column of its present values at the patterns in f, which is changed in place.
    """
    wrong = charges * f <= 0
    mistaken: Data = wrong.any(axis=1)
    for visit, i in enumerate(order.tolist()):
        if mistaken[i]:
            change = charges[i] * wrong[i]
            for neuron in np.flatnonzero(change):
                f[:, neuron] += change[neuron] * (K[i] + 1)
            wrong = charges * f <= 0
            mistaken = wrong.any(axis=1)
            yield visit, Step(i, change)


class KernelPerceptron(_KernelMixin, DiscriminantClassifier):
    """Visit the patterns in turn, and after a mistake on xᵢ set αᵢ ← αᵢ + yᵢ and b ← b + yᵢ.

    The discriminant is f(x) = Σ αᵢ k(xᵢ, x) + b, and only patterns that were mistaken are kept.
    With the `Linear` kernel this takes the same steps as `Perceptron`. More classes get a
    neuron each, trained against the rest. The limit is 10,000 patterns at a time.

    Parameters
    ----------
    kernel : callable, optional
        By default a Gaussian whose width is set from the data, or from the first batch.
    max_iter : int
        The most passes through the training set. A pass without a mistake ends the training.
    n_iter_no_change : int or None
        Give up quietly when this many passes in a row bring no new low in the mistakes.
    average : bool
        Unless `fit` ends with a pass without a mistake, answer with the mean α of all visits.
    shuffle : bool
        Let `fit` visit the patterns in a new random order in each pass.
    class_weight : dict or "balanced", optional
        The size of the step for a pattern of each class.
    random_state : int, optional

    Attributes
    ----------
    classes_ : array of shape (K,)
    kernel_ : the kernel, with its width settled
    support_, support_vectors_ : arrays of shapes (s,) and (s, n)
        The patterns that have a weight: their positions among all that were given, and rows.
    dual_coef_, intercept_ : arrays of shapes (K, s) and (K,), with one row for two classes
    converged_ : bool
        Whether the last pass made no mistake.
    n_iter_, n_mistakes_ : int
    history_ : list of (pattern, change)
        Every correction, thinned evenly beyond 5,000.

    Examples
    --------
    >>> from patlab.kernels import Polynomial
    >>> X, xor = [[-1, -1], [-1, 1], [1, -1], [1, 1]], [-1, 1, 1, -1]
    >>> KernelPerceptron(Polynomial(degree=2)).fit(X, xor).predict(X)
    array([-1,  1,  1, -1])
    """

    def __init__(
        self,
        kernel: Kernel | None = None,
        max_iter: int = 1000,
        n_iter_no_change: int | None = 5,
        average: bool = True,
        shuffle: bool = True,
        class_weight: ClassWeight = None,
        random_state: Seed = 0,
    ) -> None:
        self.kernel = kernel
        self.max_iter = max_iter
        self.n_iter_no_change = n_iter_no_change
        self.average = average
        self.shuffle = shuffle
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: Data, y: Data) -> Self:
        """Start from α = 0, and make passes through patterns (m, n) with labels (m,)."""
        X, codes = check_labelled(self, X, y)
        problem = self._admit(X, codes, first=True)
        if not make_passes(self, partial(self._pass, *problem), len(X)):
            advice = "Perhaps this kernel cannot separate the classes; if it can, raise max_iter."
            warn_at_cap("The kernel perceptron", self.max_iter, advice)
        return self._answer(self.average and not self.converged_)

    def partial_fit(self, X: Data, y: Data, classes: Data = None) -> Self:
        """Visit a batch once, in its order. The first call needs `classes`, every label."""
        if isinstance(self.class_weight, str):
            raise ValueError("partial_fit cannot foresee class sizes: give class_weight as a dict.")
        X, codes, first = check_batch(self, X, y, classes)
        self._pass(*self._admit(X, codes, first), np.arange(len(X)))
        return self._answer(self.average)

    def _admit(self, X: Matrix, codes: Indices, first: bool) -> tuple[Matrix, Matrix, Matrix]:
        """Store new patterns with α = 0; return their kernel matrix, charges and values of f."""
        check_square("The kernel perceptron", len(X))
        check_flag("average", self.average)
        sizes = pattern_weights(self.class_weight, self.classes_, codes)
        charges = np.asfortranarray(one_against_rest(codes, len(self.classes_)) * sizes[:, None])
        if first:
            self._fit_kernel(X)
            self.support_, self.support_vectors_ = np.arange(0), X[:0]
            self._alpha, self._missed = charges[:0], charges[:0]
            self._recorder = Recorder[Step](5000)
            self._seen = self._visits = self.n_iter_ = self.n_mistakes_ = 0
        K = gram(self.kernel_, X, X)
        f = expansion(self.kernel_, X, self.support_vectors_, self._alpha) + self._alpha.sum(axis=0)
        self.support_ = np.append(self.support_, self._seen + np.arange(len(X)))
        self.support_vectors_ = np.vstack([self.support_vectors_, X])
        self._alpha = np.vstack([self._alpha, np.zeros_like(f)])
        self._missed = np.vstack([self._missed, np.zeros_like(f)])
        self._seen += len(X)
        return K, charges, np.asfortranarray(f)

    def _pass(self, K: Matrix, charges: Matrix, f: Matrix, order: Indices) -> int:
        """Visit the newest patterns in the given order, and return the number of mistakes."""
        alpha, missed, mistakes = self._alpha[-len(K) :], self._missed[-len(K) :], 0
        for visit, step in corrections(K, charges, f, order):
            alpha[step.pattern] += step.change
            # A correction made after t visits is missing from t of the α that are averaged.
            missed[step.pattern] += step.change * (self._visits + visit)
            self._recorder.add(step)
            mistakes += 1
        self._visits += len(K)
        self.n_iter_ += 1
        self.n_mistakes_ += mistakes
        self.converged_ = mistakes == 0
        return mistakes

    def _answer(self, average: bool) -> Self:
        used = self._alpha.any(axis=1)
        self.support_, self.support_vectors_ = self.support_[used], self.support_vectors_[used]
        self._alpha, self._missed = self._alpha[used], self._missed[used]
        alpha = self._alpha - self._missed / self._visits if average else self._alpha
        self.dual_coef_, self.intercept_ = alpha.T, alpha.sum(axis=0)
        self.history_ = self._recorder.steps
        return self

    def _discriminants(self, X: Data) -> Matrix:
        X = check_query(self, X)
        potentials = expansion(self.kernel_, X, self.support_vectors_, self.dual_coef_.T)
        return potentials + self.intercept_
