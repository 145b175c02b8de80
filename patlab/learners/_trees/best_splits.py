"""CART's search for the threshold that leaves the least impurity, for all nodes of a level at once.

Most nodes hold a few patterns, so searching one at a time would spend most of its time in calling
numpy, and a random forest would take two to three times as long. Lecture 13 has the same search
for a single node.
"""

from typing import NamedTuple

import numpy as np

from patlab._core.arrays import blocks
from patlab._core.types import Data, Indices, Matrix
from patlab.learners._trees.splits import (
    TIE,
    Impurity,
    all_thresholds,
    first_minima,
    halfway,
    impurity_after,
)
from patlab.learners._trees.tree import LEAF

SPLIT = [("impurity", float), ("feature", int), ("threshold", float), ("margin", float)]
NO_SPLIT = np.array((np.inf, LEAF, np.nan, np.nan), dtype=SPLIT)


class Settings(NamedTuple):
    """How a tree is to be grown."""

    impurity: Impurity
    max_depth: int | None
    min_leaf: int
    max_features: int
    rng: np.random.Generator


def best_splits(X: Matrix, Y: Matrix, nodes: list, settings: Settings, depth: int) -> zip:
    """For each node, given by its rows: its class counts, and its best SPLIT or NO_SPLIT."""
    sizes, k = np.array([len(rows) for rows in nodes]), settings.max_features
    counts = np.add.reduceat(Y.take(np.concatenate(nodes), axis=1), sizes.cumsum() - sizes, axis=1)
    splittable = ((counts > 0).sum(axis=0) > 1) & (depth != settings.max_depth)
    best = NO_SPLIT.repeat(len(nodes))
    features = np.full((len(nodes), X.shape[1]), np.arange(X.shape[1]))
    if k < X.shape[1]:
        features = settings.rng.permuted(features, axis=1)
    # A node tries the features that it did not draw only if it can split on none of its own.
    for candidates in features[:, :k], features[:, k:]:
        waiting = np.flatnonzero(splittable & (best["feature"] == LEAF))
        if not (len(waiting) and candidates.size):
            break
        for block in blocks(candidates.shape[1], len(Y) * sizes.sum(), least=1):
            some = [nodes[i] for i in waiting]
            found = search(X, Y, some, counts[:, waiting], candidates[waiting, block], settings)
            better = found["impurity"] < best["impurity"][waiting] - TIE
            best[waiting[better]] = found[better]
    return zip(counts.T.tolist(), best.tolist())


def search(
    X: Matrix, Y: Matrix, nodes: list, counts: Matrix, features: Indices, settings: Settings
) -> Data:
    """The best SPLIT of each node, on the features in its own row of `features`."""
    rows, sizes = np.concatenate(nodes), np.array([len(rows) for rows in nodes])
    node, total = np.repeat(np.arange(len(nodes)), sizes), counts.sum(axis=0)
    Y, whole = Y.take(rows, axis=1) / total[node], counts / total  # each node weighs 1 in all
    feature, last, running, values = all_thresholds(X[rows, features[node].T], Y, node)

    node = node[last]  # of each threshold. Remove the earlier nodes from its running count.
    left = np.maximum(running - (whole.cumsum(axis=1) - whole).take(node, axis=1), 0)
    cost = impurity_after(left, whole.take(node, axis=1), settings.impurity)
    n_right = sizes.cumsum()[node] - last - 1
    cost[np.minimum(sizes[node] - n_right, n_right) < settings.min_leaf] = np.inf

    best, splits = first_minima(cost, group=node), NO_SPLIT.repeat(len(nodes))
    chosen = features[node[best], feature[best]]
    splits[node[best]] = np.rec.fromarrays([cost[best], chosen, *halfway(*values[:, best])], SPLIT)
    return splits
