"""How C4.5 chooses a node's split: by gain ratio, among categories and thresholds."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

import numpy as np

from patlab._core.arrays import blocks
from patlab._core.types import Indices, Mask, Matrix
from patlab.learners._trees.splits import (
    TIE,
    all_thresholds,
    entropy,
    first_minima,
    halfway,
    impurity_after,
    total_impurity,
)


class Split(NamedTuple):
    """The best split on one feature."""

    feature: int
    gain: float  # the information gain, in bits
    split_information: float  # the entropy of the branch sizes, with missing values as a branch
    threshold: float = np.nan  # NaN for a categorical feature
    margin: float = np.nan


def choose_split(splits: list[Split]) -> Split | None:
    """Of the splits with at least average gain, that of highest gain ratio, if any gains."""
    if not (useful := [split for split in splits if split.gain > TIE]):
        return None
    average = fmean(split.gain for split in useful)
    ratios = [s.gain / s.split_information if s.gain >= average - TIE else 0 for s in useful]
    return useful[np.argmax(np.array(ratios) >= max(ratios) - TIE)]


def all_splits(X: Matrix, Y: Matrix, categorical: Mask, min_leaf: int) -> Iterator[Split]:
    """The best split on every feature of a node's patterns X (m, n), with labels Y (K, m)."""
    for feature in np.flatnonzero(categorical).tolist():
        yield from category_split(X, Y, feature, min_leaf)
    numeric = np.flatnonzero(~categorical)
    for block in blocks(len(numeric), Y.size, least=1):  # to keep the memory small
        yield from threshold_splits(X, Y, numeric[block], min_leaf)


def category_split(X: Matrix, Y: Matrix, feature: int, min_leaf: int) -> Iterator[Split]:
    """A branch for each value, if at least two branches would hold `min_leaf` patterns."""
    known, total = ~np.isnan(X[:, feature]), Y.sum()
    _, branch = np.unique(X[known, feature], return_inverse=True)
    counts = np.array([np.bincount(branch, weights) for weights in Y[:, known]], dtype=float)
    if np.sum((sizes := counts.sum(axis=0)) >= min_leaf - TIE) >= 2:
        gain = total_impurity(counts.sum(axis=1), entropy) - total_impurity(counts, entropy).sum()
        proportions = np.append(sizes, total - sizes.sum()) / total
        yield Split(feature, float(gain / total), float(entropy(proportions)))


def threshold_splits(X: Matrix, Y: Matrix, features: Indices, min_leaf: int) -> Iterator[Split]:
    """Each feature's threshold of highest gain, less log₂(thresholds tried) bits for the choice."""
    columns, total = X.T[features], Y.sum()
    feature, _, left, values = all_thresholds(columns, Y, node=np.zeros(len(X), dtype=int))
    known = (Y @ ~np.isnan(columns).T).take(feature, axis=1)
    n_left, n_known = left.sum(axis=0), known.sum(axis=0)
    allowed = np.minimum(n_left, n_known - n_left) >= min_leaf - TIE
    remaining = np.where(allowed, impurity_after(left, known, entropy), np.inf)
    best = first_minima(remaining / total, group=feature)

    penalty = np.log2(np.bincount(feature, allowed)[feature[best]])
    gain = (total_impurity(known[:, best], entropy) - remaining[best] - penalty) / total
    information = entropy(np.array([n_left, n_known - n_left, total - n_known])[:, best] / total)
    return map(Split, features[feature[best]], gain, information, *halfway(*values[:, best]))
