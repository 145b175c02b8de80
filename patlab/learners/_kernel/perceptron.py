"""The perceptron in dual form: a pattern's coefficient counts the mistakes made on it."""

from functools import partial
from typing import NamedTuple, Self

import numpy as np

from patlab._core.gram import expansion, gram
from patlab._core.history import Recorder
from patlab._core.types import Indices, Kernel, Matrix, Seed, Vector
from patlab._core.validation import check_memory
from patlab.kernels import KernelMixin
from patlab.learners._epochs import Epoch, PerceptronTraining
from patlab.learners._targets import ClassWeight


def dual_epoch(K: Matrix, y: Vector, alpha: Vector, f: Vector, order: Indices) -> list[int]:
    """Visit each pattern once, correcting α in place. Returns the rows of the mistakes.

    The labels y are ±1, and f holds Σⱼ αⱼ k(xⱼ, xᵢ) + b for every pattern, where b = Σⱼ αⱼ.
    """
    mistakes = []
    for i in order:
        if y[i] * f[i] <= 0:
            alpha[i] += y[i]
            f += y[i] * (K[i] + 1)  # the 1 is for the change in b
            mistakes.append(i)
    return mistakes


class Step(NamedTuple):
    """A mistake, and what its correction added to that pattern's α and to b."""

    pattern: int  # the row of X, or of the batch
    change: Vector  # one number for each neuron


class KernelPerceptron(KernelMixin, PerceptronTraining):
    """Visit the patterns in turn, and after a mistake on xᵢ set αᵢ ← αᵢ + yᵢ and b ← b + yᵢ.

    The discriminant is f(x) = Σ αᵢ k(xᵢ, x) + b, and only misclassified patterns are kept.
    With the `Linear` kernel this takes the same steps as `Perceptron`. More classes get a
    neuron each, trained against the rest. It holds the Gram matrix of a batch.

    Parameters
    ----------
    kernel : callable, optional
        By default a Gaussian whose width is set from the data, or from the first batch.
    max_iter : int
        The most epochs, or passes through the patterns. One without a mistake ends the training.
    n_iter_no_change : int or None
        Stop, without a warning, when this many epochs in a row do not reduce the mistakes.
    average : bool
        Unless `fit` ends with an epoch without a mistake, predict with α averaged over all visits.
    shuffle : bool
        Let `fit` visit the patterns in a new random order in each epoch.
    class_weight : dict or "balanced", optional
        Multiplies the update for a pattern of each class.
    random_state : int, optional

    Attributes
    ----------
    classes_ : array of shape (K,)
    kernel_ : the kernel, with the width that was used
    support_, support_vectors_ : arrays of shapes (s,) and (s, n)
        The patterns whose α is not 0: their positions among all that were given, and their rows.
    dual_coef_, intercept_ : arrays of shapes (K, s) and (K,), with one row for two classes
    converged_ : bool
        Whether the last epoch made no mistake.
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
        super().__init__(max_iter, n_iter_no_change, average, shuffle, class_weight, random_state)
        self.kernel = kernel

    def _prepare(self, X: Matrix, Y: Matrix, first: bool) -> Epoch:
        """Store the new patterns, with α = 0, behind the support vectors of earlier batches."""
        check_memory("The kernel perceptron", len(X), matrices=3)
        if first:
            self._fit_kernel(X)
            self.support_, self.support_vectors_, self._seen = np.arange(0), X[:0], 0
            self._alpha, self._missed = np.zeros((2, 0, len(Y)))
            self._recorder = Recorder[Step](5000)
        K = gram(self.kernel_, X, X)
        f = expansion(self.kernel_, X, self.support_vectors_, self._alpha) + self._alpha.sum(axis=0)
        self.support_ = np.append(self.support_, self._seen + np.arange(len(X)))
        self.support_vectors_ = np.vstack([self.support_vectors_, X])
        self._alpha = np.vstack([self._alpha, np.zeros_like(f)])
        self._missed = np.vstack([self._missed, np.zeros_like(f)])
        self._seen += len(X)
        return partial(self._epoch, K, Y, f.T.copy())

    def _epoch(self, K: Matrix, Y: Matrix, F: Matrix, order: Indices) -> int:
        updates = np.zeros(Y.shape)  # what each neuron added to each pattern's α
        for y, alpha, f, update in zip(Y, self._alpha[-len(K) :].T, F, updates):
            mistakes = dual_epoch(K, y, alpha, f, order)
            update[mistakes] = y[mistakes]
        # An update made after t visits is missing from t of the α that are averaged.
        self._missed[-len(K) :] += (updates * (self._visits + order.argsort())).T
        patterns = order[np.count_nonzero(updates, axis=0)[order] > 0]
        for pattern, change in zip(patterns.tolist(), updates.T[patterns]):
            self._recorder.add(Step(pattern, change))
        return len(patterns)

    def _finish(self, average: bool) -> Self:
        used = self._alpha.any(axis=1)
        self.support_, self.support_vectors_ = self.support_[used], self.support_vectors_[used]
        self._alpha, self._missed = self._alpha[used], self._missed[used]
        alpha = self._alpha - self._missed / self._visits if average else self._alpha
        self.dual_coef_, self.intercept_ = alpha.T, alpha.sum(axis=0)
        self.history_ = self._recorder.steps
        return self

    def _scores(self, X: Matrix) -> Matrix:
        return (
            expansion(self.kernel_, X, self.support_vectors_, self.dual_coef_.T) + self.intercept_
        )
