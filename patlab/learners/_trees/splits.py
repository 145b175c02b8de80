"""How impure a node is, and the class counts on the left of every possible threshold.

Tables of counts have a row for each class here, so that sums over classes run along axis 0.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from patlab._core.types import Indices, Matrix, Vector

Impurity: TypeAlias = Callable[[Matrix], Vector]

TIE = 1e-9  # scores this close are equal, so that rounding never chooses between two splits
TINY = 1e-300  # stands in for 0 under a division or a logarithm


def gini(p: Matrix) -> Vector:
    """The Gini impurity 1 - Σ p² of each column of class proportions: (K, q) -> (q,)."""
    return 1 - (p * p).sum(axis=0)


def entropy(p: Matrix) -> Vector:
    """The entropy -Σ p log₂ p of each column of class proportions: (K, q) -> (q,).

    >>> entropy(np.array([[0.5, 0.9], [0.5, 0.1]])).round(3)
    array([1.   , 0.469])
    """
    return -(p * np.log2(np.maximum(p, TINY))).sum(axis=0)


def total_impurity(counts: Matrix, impurity: Impurity) -> Vector:
    """A node's size times its impurity, for each column of class counts: (K, q) -> (q,)."""
    size = counts.sum(axis=0)
    return size * impurity(counts / np.maximum(size, TINY))


def impurity_after(left: Matrix, whole: Matrix, impurity: Impurity) -> Vector:
    """The total impurity of both sides of each split, given the class counts on its left."""
    sides = total_impurity(np.concatenate([left, np.maximum(whole - left, 0)], axis=1), impurity)
    return sides[: left.shape[1]] + sides[left.shape[1] :]


class Thresholds(NamedTuple):
    """The s places at which a node can be split, in order of feature and then of value."""

    feature: Indices  # (s,): a row of `values`
    last: Indices  # (s,): the position in that row of the last value on the left
    left: Matrix  # (K, s): the class counts on the left
    values: Matrix  # each feature's values, sorted

    def place(self, i: int) -> tuple[float, float]:
        """Threshold i, half way between two values, and its distance from either."""
        below, above = self.values[self.feature[i], self.last[i] : self.last[i] + 2].tolist()
        middle = below / 2 + above / 2
        # Between neighbouring floating-point numbers the middle may be rounded up to the larger.
        return middle if middle < above else below, above / 2 - below / 2


def all_thresholds(columns: Matrix, Y: Matrix) -> Thresholds:
    """Sort each feature (f, m), and keep a running count of the weighted one-hot labels (K, m).

    A threshold can lie between any two different values. Missing values are never on its left.
    """
    values = np.sort(columns)
    feature, last = (values[:, :-1] < values[:, 1:]).nonzero()
    running = Y.take(columns.argsort(), axis=1).cumsum(axis=2).reshape(len(Y), -1)
    return Thresholds(feature, last, running.take(feature * Y.shape[1] + last, axis=1), values)
