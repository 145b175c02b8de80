"""The perceptron: Hebb's rule, applied only to the patterns that it gets wrong.

The loop over epochs, which the dual form shares, is in learners/_epochs.py.
"""

from functools import partial
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from patlab._core.history import recorder_for
from patlab._core.types import Data, Indices, Matrix, Vector
from patlab._core.validation import SparseInputMixin
from patlab.learners._epochs import Epoch, PerceptronTraining


def perceptron_epoch(X: Matrix, y: Vector, w: Vector) -> list[int]:
    """Visit each pattern once, correcting w in place. Returns the rows of the mistakes.

    The labels y are ±1. Every pattern ends in a constant 1, so the last weight is the bias.
    """
    mistakes = []
    for i, (x_i, y_i) in enumerate(zip(X, y)):
        if y_i * w.dot(x_i) <= 0:  # a mistake: move the boundary towards this pattern
            w += y_i * x_i
            mistakes.append(i)
    return mistakes


def sparse_perceptron_epoch(X: Data, y: Vector, w: Vector) -> list[int]:
    """The same for a sparse matrix, of which only the stored values are read."""
    mistakes = []
    for i, (start, end) in enumerate(pairwise(X.indptr.tolist())):
        features, x_i = X.indices[start:end], X.data[start:end]
        if y[i] * w.take(features).dot(x_i) <= 0:
            np.add.at(w, features, y[i] * x_i)
            mistakes.append(i)
    return mistakes


class Step(NamedTuple):
    """A mistake, and the weights that its correction left."""

    pattern: int  # the row of X; -1 at the start
    weights: Matrix  # (K, n + 1), with the bias last; one row for two classes


class Perceptron(SparseInputMixin, PerceptronTraining):
    """Visit the patterns in turn, and after each mistake set w ← w + y x and b ← b + y.

    If a hyperplane separates two classes with margin γ, and no pattern is longer than R (both
    with a constant 1 appended), there are at most (R/γ)² mistakes. Otherwise the weights never
    settle. More classes get a neuron each, trained against the rest. X may be sparse. Centre
    and scale dense features, or learning is slow.

    Parameters
    ----------
    max_iter : int
        The most epochs, or passes through the patterns. One without a mistake ends the training.
    n_iter_no_change : int or None
        Stop, without a warning, when this many epochs in a row do not reduce the number of
        mistakes. That can happen with a narrow margin too: None goes on to the cap.
    average : bool
        Unless `fit` ends with an epoch without a mistake, predict with the mean of the weights
        over all visits, which is far steadier than the last weights.
    shuffle : bool
        Let `fit` visit the patterns in a new random order in each epoch.
    class_weight : dict or "balanced", optional
        Multiplies the update for a pattern of each class.
    random_state : int, optional

    Attributes
    ----------
    classes_ : array of shape (K,)
    coef_, intercept_ : arrays of shapes (K, n) and (K,), or (1, n) and (1,) for two classes
    converged_ : bool
        Whether the last epoch made no mistake.
    n_iter_, n_mistakes_ : int
        The epochs run, and the visits that led to a correction.
    history_ : list of Step(pattern, weights)
        The start, the first 250 corrections (fewer with thousands of weights), and then the
        last of each epoch. A run of hundreds of epochs is thinned evenly.

    Examples
    --------
    >>> model = Perceptron(shuffle=False).fit([[-1], [2]], [-1, 1])
    >>> model.coef_, model.intercept_, model.n_mistakes_
    (array([[1.]]), array([-1.]), 1)
    """

    def _prepare(self, X: Data, Y: Matrix, first: bool) -> Epoch:
        if first:
            self._W, self._missed = np.zeros((2, len(Y), X.shape[1] + 1))
            self._recorder = recorder_for(self._W.size)
            self._recorder.add(Step(-1, self._W.copy()))
        ones = np.ones((X.shape[0], 1))
        X = sparse.hstack([X, ones], format="csr") if sparse.issparse(X) else np.hstack([X, ones])
        return partial(self._epoch, X, Y)

    def _epoch(self, X: Data, Y: Matrix, order: Indices) -> int:
        X, Y, before, self._W = X[order], Y[:, order], self._W, self._W.copy()
        epoch = sparse_perceptron_epoch if sparse.issparse(X) else perceptron_epoch
        updates = np.zeros(Y.shape)  # the multiple of each pattern that each neuron added
        for w, y, update in zip(self._W, Y, updates):
            mistakes = epoch(X, y, w)
            update[mistakes] = y[mistakes]
        rows = np.flatnonzero(updates.any(axis=0))
        self._record(before, X[rows], updates[:, rows], order[rows])
        # An update made after t visits is missing from t of the weights that are averaged.
        self._missed += (updates[:, rows] * (self._visits + rows)) @ X[rows]
        return len(rows)

    def _record(self, W: Matrix, X: Data, updates: Matrix, patterns: Indices) -> None:
        """Replay an epoch's updates from W while the history has room, then keep the last."""
        room = max(self._recorder.limit // 2 - self.n_mistakes_, 0)
        early = X[:room].toarray() if sparse.issparse(X) else X[:room]
        for pattern, update, x in zip(patterns, updates.T, early):
            W = W + update[:, None] * x
            self._recorder.add(Step(int(pattern), W))
        if len(patterns) > room:
            self._recorder.add(Step(int(patterns[-1]), self._W.copy()))

    def _finish(self, average: bool) -> Self:
        W = self._W - self._missed / self._visits if average else self._W.copy()
        self.coef_, self.intercept_, self.history_ = W[:, :-1], W[:, -1], self._recorder.steps
        return self

    def _scores(self, X: Data) -> Matrix:
        return X @ self.coef_.T + self.intercept_
