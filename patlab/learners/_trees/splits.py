"""How mixed a node is, and the counting that lets a tree try every split at once.

Tables of counts have a row for each class here, so that sums over classes run along axis 0.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from patlab._core.types import Indices, Matrix, Vector

Impurity: TypeAlias = Callable[[Matrix], Vector]

TIE = 1e-9  # scores this close are equal, so that rounding never chooses between two splits
TINY = 1e-300  # stands in for 0 under a division or a logarithm
TABLE = 2**20  # numbers in one table of counts; a larger job takes a few features at a time


def entropy(counts: Matrix) -> Vector:
    """-Σ p log₂ p for each column of class counts: (K, q) -> (q,).

    >>> entropy(np.array([[5.0, 9.0], [5.0, 5.0]])).round(3)
    array([1.  , 0.94])
    """
    p = counts / np.maximum(counts.sum(axis=0), TINY)
    return -(p * np.log2(np.maximum(p, TINY))).sum(axis=0)


def gini(counts: Matrix) -> Vector:
    """1 - Σ p² for each column of class counts: (K, q) -> (q,)."""
    p = counts / np.maximum(counts.sum(axis=0), TINY)
    return 1 - (p * p).sum(axis=0)


class Ranked(NamedTuple):
    """A training set in which each value is replaced by its place in its sorted column.

    A tree asks only which of two values is the larger, so units and offsets cannot affect it.
    """

    ranks: Indices  # (m, n); equal values have equal ranks
    values: Matrix  # (m, n), each column sorted, with NaN last
    codes: Indices  # (m,)
    n_classes: int


def ranked(X: Matrix, codes: Indices) -> Ranked:
    """Sort each feature, once for a whole tree or forest."""
    values = np.sort(X, axis=0)
    ranks = np.column_stack([np.searchsorted(*pair) for pair in zip(values.T, X.T)])
    return Ranked(ranks, values, codes, int(codes.max()) + 1)


class Tally(NamedTuple):
    """An entry for each distinct value in each lane, in order of lane and then of value.

    A lane is one feature as seen by the patterns of one node.
    """

    lane: Indices
    rank: Indices
    size: Indices  # how many patterns have the value
    counts: Matrix  # their weight in each class, (K, entries)


def tally(lanes: Indices, ranks: Indices, codes: Indices, weights: Vector, K: int) -> Tally:
    """Count r patterns in f lanes each, with one sort: (r, f), (r, f), (r,), (r,)."""
    span, f = ranks.max() + 1, ranks.shape[1]
    keys, entry = np.unique((lanes * span + ranks).ravel(), return_inverse=True)
    counts = np.bincount(codes.repeat(f) * len(keys) + entry, weights.repeat(f), K * len(keys))
    lane, rank = np.divmod(keys, span)
    return Tally(lane, rank, np.bincount(entry), counts.reshape(K, -1).astype(float, copy=False))


def both_sides(lane: Indices, amounts: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The sums up to and including each entry, and after it, within the entry's own lane.

    >>> both_sides(np.array([0, 0, 1, 1]), np.array([1, 2, 3, 4]))
    (array([1, 3, 3, 7]), array([2, 0, 4, 0]))
    """
    lengths = np.bincount(lane)
    running = amounts.cumsum(axis=-1)
    at_end = running[..., lengths.cumsum() - 1]
    at_start = np.zeros_like(at_end)
    at_start[..., 1:] = at_end[..., :-1]
    return running - at_start.repeat(lengths, axis=-1), at_end.repeat(lengths, axis=-1) - running


def first_minima(group: Indices, costs: Vector) -> Indices:
    """The position of the first lowest cost in each group, for groups 0, 0, ..., 1, 1, ..."""
    groups = np.arange(group[-1] + 1)
    lowest = np.minimum.reduceat(costs, group.searchsorted(groups))
    near = np.flatnonzero(costs <= lowest[group] + TIE)
    return near[group[near].searchsorted(groups)]


def halfway(below: Vector, above: Vector) -> tuple[Vector, Vector]:
    """Thresholds with below <= threshold < above, and the room on either side of them."""
    middle = below / 2 + above / 2
    # Between neighbouring floating-point numbers the middle may be rounded up to the larger.
    return np.where(middle < above, middle, below), above / 2 - below / 2


def feature_blocks(features: Indices, n_rows: int, n_classes: int) -> list[Indices]:
    """Cut the last axis of `features` into pieces whose tallies stay small."""
    width = max(1, TABLE // (n_rows * n_classes))
    return [features[..., j : j + width] for j in range(0, features.shape[-1], width)]
