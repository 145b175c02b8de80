"""The perceptron: Hebb's rule, applied only to the patterns that it gets wrong."""

from functools import partial
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.linalg.blas import daxpy

from patlab._core.history import recorder_for
from patlab._core.types import Data, Indices, Matrix, Seed, Vector
from patlab._core.validation import check_flag, check_labelled, warn_at_cap
from patlab.learners._base import (
    ClassWeight,
    LinearClassifier,
    check_batch,
    one_against_rest,
    pattern_weights,
)
from patlab.learners._passes import make_passes

LOOK_AHEAD = 32  # patterns scored at once; nothing changes until one of them is a mistake


class Step(NamedTuple):
    """A mistake, and the weights that its correction left."""

    pattern: int  # the row of X; -1 at the start
    weights: Matrix  # (K, n + 1), with the bias last; one row for two classes


def corrections(Z: Data, steps: list[float], w: Vector) -> list[int]:
    """One pass of one neuron: where y w·z <= 0, add y z to w. Returns the rows of the mistakes.

    Z (m, n + 1) holds the patterns with 1 appended, and the contiguous w (n + 1,) is changed in
    place. A pattern's step is its label y = ±1, times the weight of its class if it has one.
    """
    scores, add = (_sparse_scores, _sparse_add) if sparse.issparse(Z) else (_scores, _add)
    mistakes, i = [], 0
    while i < len(steps):
        for score in scores(Z, i, w).tolist():  # one at a time, Python's floats beat numpy's
            if steps[i] * score <= 0.0:
                add(Z, i, steps[i], w)
                mistakes.append(i)
                i += 1
                break  # w has moved, so the remaining scores are out of date
            i += 1
    return mistakes


def _scores(Z: Matrix, i: int, w: Vector) -> Vector:
    return Z[i : i + LOOK_AHEAD].dot(w)


def _add(Z: Matrix, i: int, step: float, w: Vector) -> None:
    daxpy(Z[i], w, len(w), step)  # w += step * Z[i], in one call and with no array between


def _sparse_scores(Z: Data, i: int, w: Vector) -> Vector:
    # Slicing a sparse matrix costs several times this product. The appended 1 leaves no row empty.
    starts = Z.indptr[i : i + LOOK_AHEAD + 1]
    stored = slice(starts[0], starts[-1])
    return np.add.reduceat(Z.data[stored] * w.take(Z.indices[stored]), starts[:-1] - starts[0])


def _sparse_add(Z: Data, i: int, step: float, w: Vector) -> None:
    stored = slice(Z.indptr[i], Z.indptr[i + 1])
    w[Z.indices[stored]] += step * Z.data[stored]


def with_constant(X: Data) -> Data:
    """Append a feature that is always 1, whose weight is the bias: (m, n) -> (m, n + 1)."""
    ones = np.ones((X.shape[0], 1))
    if not sparse.issparse(X):
        return np.hstack([X, ones])
    Z = sparse.hstack([X, sparse.csr_array(ones)], format="csr")
    Z.sum_duplicates()
    return Z


class Perceptron(LinearClassifier):
    """Visit the patterns in turn, and after each mistake set w ← w + y x and b ← b + y.

    If a hyperplane separates two classes with margin γ, and no pattern is longer than R (both
    with a constant 1 appended), there are at most (R/γ)² mistakes. Otherwise the weights never
    settle. More classes get a neuron each, trained against the rest. X may be sparse. Centre
    and scale dense features, or learning is slow.

    Parameters
    ----------
    max_iter : int
        The most passes through the training set. A pass without a mistake ends the training.
    n_iter_no_change : int or None
        Give up quietly when this many passes in a row bring no new low in the number of
        mistakes. That can happen with a narrow margin too: None goes on to the cap.
    average : bool
        Unless `fit` ends with a pass without a mistake, answer with the mean of the weights
        over all visits, which is far steadier than the last weights.
    shuffle : bool
        Let `fit` visit the patterns in a new random order in each pass.
    class_weight : dict or "balanced", optional
        The size of the step for a pattern of each class.
    random_state : int, optional

    Attributes
    ----------
    classes_ : array of shape (K,)
    coef_, intercept_ : arrays of shapes (K, n) and (K,), or (1, n) and (1,) for two classes
    converged_ : bool
        Whether the last pass made no mistake.
    n_iter_, n_mistakes_ : int
        The passes made, and the visits that led to a correction.
    history_ : list of Step(pattern, weights)
        The start, the first 250 corrections (fewer with thousands of weights), and then the
        last of each pass. A run of hundreds of passes is thinned evenly.

    Examples
    --------
    >>> model = Perceptron(shuffle=False).fit([[-1], [2]], [-1, 1])
    >>> model.coef_, model.intercept_, model.n_mistakes_
    (array([[1.]]), array([-1.]), 1)
    """

    def __init__(
        self,
        max_iter: int = 1000,
        n_iter_no_change: int | None = 5,
        average: bool = True,
        shuffle: bool = True,
        class_weight: ClassWeight = None,
        random_state: Seed = 0,
    ) -> None:
        self.max_iter = max_iter
        self.n_iter_no_change = n_iter_no_change
        self.average = average
        self.shuffle = shuffle
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: Data, y: Data) -> Self:
        """Start from zero weights, and make passes through patterns (m, n) with labels (m,)."""
        X, codes = check_labelled(self, X, y, accept_sparse="csr")
        self._start()
        if not make_passes(self, partial(self._pass, with_constant(X), codes), len(codes)):
            advice = "Perhaps no hyperplane separates the classes; if one does, raise max_iter."
            warn_at_cap("The perceptron", self.max_iter, advice)
        return self._answer(self.average and not self.converged_)

    def partial_fit(self, X: Data, y: Data, classes: Data = None) -> Self:
        """Visit a batch once, in its order. The first call needs `classes`, every label."""
        if isinstance(self.class_weight, str):
            raise ValueError("partial_fit cannot foresee class sizes: give class_weight as a dict.")
        X, codes, first = check_batch(self, X, y, classes, accept_sparse="csr")
        if first:
            self._start()
        self._pass(with_constant(X), codes, np.arange(len(codes)))
        return self._answer(self.average)

    def _start(self) -> None:
        check_flag("average", self.average)
        check_flag("shuffle", self.shuffle)
        n_neurons = len(self.classes_) if len(self.classes_) > 2 else 1
        self._W, self._missed = np.zeros((2, n_neurons, self.n_features_in_ + 1))
        self._visits = self.n_iter_ = self.n_mistakes_ = 0
        self._recorder = recorder_for(self._W.size)
        self._recorder.add(Step(-1, self._W.copy()))

    def _pass(self, Z: Data, codes: Indices, order: Indices) -> int:
        """Visit the patterns in the given order, and return the number of mistakes."""
        Z, codes = Z[order], codes[order]
        before, self._W = self._W, self._W.copy()
        sizes = pattern_weights(self.class_weight, self.classes_, codes)
        steps = one_against_rest(codes, len(self.classes_)).T * sizes
        taken = np.zeros(steps.shape)  # (K, m): the steps that were needed
        for neuron, w in enumerate(self._W):
            wrong = np.array(corrections(Z, steps[neuron].tolist(), w), dtype=int)
            taken[neuron, wrong] = steps[neuron, wrong]
        rows = np.flatnonzero(taken.any(axis=0))
        Z, taken = Z[rows], taken[:, rows]
        self._record(before, Z, taken, order[rows])

        # A correction made after t visits is missing from t of the weights that are averaged.
        self._missed += (taken * (self._visits + rows)) @ Z
        self._visits += len(order)
        self.n_iter_ += 1
        self.n_mistakes_ += len(rows)
        self.converged_ = len(rows) == 0
        return len(rows)

    def _record(self, W: Matrix, Z: Data, taken: Matrix, patterns: Indices) -> None:
        """Replay a pass's corrections from W while the history has room, then keep the last."""
        room = max(self._recorder.limit // 2 - self.n_mistakes_, 0)
        early = Z[:room].toarray() if sparse.issparse(Z) else Z[:room]
        for pattern, step, z in zip(patterns, taken.T, early):
            W = W + step[:, None] * z
            self._recorder.add(Step(int(pattern), W))
        if len(patterns) > room:
            self._recorder.add(Step(int(patterns[-1]), self._W.copy()))

    def _answer(self, average: bool) -> Self:
        W = self._W - self._missed / self._visits if average else self._W.copy()
        self.coef_, self.intercept_, self.history_ = W[:, :-1], W[:, -1], self._recorder.steps
        return self
