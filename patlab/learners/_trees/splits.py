"""How impure a node is, and the class counts on the left of every possible threshold.

Tables of counts have a row for each class here, so that sums over classes run along axis 0.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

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
    return total_impurity(left, impurity) + total_impurity(np.maximum(whole - left, 0), impurity)


def all_thresholds(columns: Matrix, Y: Matrix, node: Indices) -> tuple[Any, ...]:
    """Sort each feature (f, m), and keep a running count of the weighted one-hot labels (K, m).

    A threshold can lie between any two different values in one node. The patterns are in order
    of `node` (m,), and are sorted within their nodes. Missing values are never on the left.

    Returns, for each of the s thresholds: its feature, the position of the last pattern on its
    left, the class counts up to there (K, s), and the values on either side of it (2, s).
    """
    order = columns.argsort()
    if node[-1] > 0:  # the smallest type of integer sorts fastest
        by_node = node.astype(np.min_scalar_type(node[-1]))[order].argsort(kind="stable")
        order = np.take_along_axis(order, by_node, axis=1)
    values = np.take_along_axis(columns, order, axis=1)
    feature, last = ((values[:, :-1] < values[:, 1:]) & (node[:-1] == node[1:])).nonzero()
    at = feature * len(node) + last
    # One running count goes through all the features, so take off what the earlier ones gave.
    running = running_counts(Y, order.ravel(), at) - feature * Y.sum(axis=1, keepdims=True)
    return feature, last, running, values.take([at, at + 1])


def running_counts(Y: Matrix, order: Indices, at: Indices) -> Matrix:
    """Y[:, order].cumsum(axis=1)[:, at] for one-hot Y, in a time that does not grow with K."""
    segment = np.bincount(at + 1, minlength=len(order)).cumsum()  # how many of `at` came before
    cell = Y.argmax(axis=0)[order] * (len(at) + 1) + segment
    counts = np.bincount(cell, Y.sum(axis=0)[order], minlength=len(Y) * (len(at) + 1))
    return counts.reshape(len(Y), -1)[:, :-1].cumsum(axis=1)


def first_minima(costs: Vector, group: Indices) -> Indices:
    """The first position of the lowest cost in each group that has a finite cost."""
    lowest = np.full(group.max(initial=0) + 1, np.inf)
    np.minimum.at(lowest, group, costs)
    tied = np.flatnonzero(costs < lowest[group] + TIE)
    return tied[np.unique(group[tied], return_index=True)[1]]


def halfway(below: Vector, above: Vector) -> tuple[Vector, Vector]:
    """Thresholds with below <= threshold < above, and their distances from either."""
    middle = below / 2 + above / 2
    # Between neighbouring floating-point numbers the middle may be rounded up to the larger.
    return np.where(middle < above, middle, below), above / 2 - below / 2
