"""Pruning: replacing a branch of a tree by a leaf, wherever that does not raise the cost."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import betaincinv

from patlab._core.types import Matrix, Vector
from patlab.learners._trees.splits import Impurity, total_impurity
from patlab.learners._trees.tree import LEAF, Tree


def prune(tree: Tree, cost_as_leaf: Vector) -> Tree:
    """The smallest of the subtrees whose leaves cost least in total."""
    cost, feature = cost_as_leaf.copy(), tree.feature.copy()
    for node in np.flatnonzero(feature != LEAF)[::-1]:  # children before their parents
        cost_as_branch = cost[tree.children[node]].sum()
        if cost_as_branch < cost[node] * (1 - 1e-12):
            cost[node] = cost_as_branch
        else:
            feature[node] = LEAF

    kept = np.ones(len(feature), dtype=bool)
    for node, parent in enumerate(tree.parent[1:], start=1):
        kept[node] = kept[parent] and feature[parent] != LEAF
    parents = np.where(tree.parent < 0, -1, (kept.cumsum() - 1)[tree.parent])
    columns: Any = parents, tree.category, tree.counts, feature, tree.threshold, tree.margin
    return Tree(*(column[kept] for column in columns))


def pessimistic_errors(counts: Matrix, confidence: float) -> Vector:
    """C4.5's cost of a leaf, N·U, for each row of class counts. It errs on E of its N patterns.

    U is the error rate at which E errors or fewer have the probability `confidence`.

    >>> pessimistic_errors(np.array([[6.0, 0.0], [15.0, 1.0]]), 0.25).round(2)
    array([1.24, 2.55])
    """
    size, right = counts.sum(axis=1), counts.max(axis=1)
    return size * betaincinv(size - right + 1, right, 1 - confidence)


def risks(tree: Tree, impurity: Impurity) -> Vector:
    """CART's cost of a leaf, R: each node's impurity times its share of the training set."""
    return total_impurity(tree.counts.T, impurity) / tree.counts[0].sum()


def weakest_links(tree: Tree, risk: Vector) -> Iterator[tuple[float, float]]:
    """Cut off the branch that saves least for each extra leaf, again and again.

    Yields that saving α and the risk of the tree that is left, starting with the whole tree.
    """
    inner = tree.feature != LEAF
    # For each node, the total risk of the leaves below it, and their number.
    branch = np.column_stack([risk, np.ones_like(risk)]) * ~inner[:, None]
    for node in range(len(risk) - 1, 0, -1):
        branch[tree.parent[node]] += branch[node]
    alpha = 0.0
    yield alpha, branch[0, 0]
    while inner[0]:
        savings = (risk[inner] - branch[inner, 0]) / (branch[inner, 1] - 1)
        node, alpha = int(np.flatnonzero(inner)[savings.argmin()]), max(alpha, savings.min())
        inner[list(tree.walk(node))] = False
        change = (risk[node], 1) - branch[node]
        while node >= 0:  # every ancestor loses those leaves too
            branch[node] += change
            node = tree.parent[node]
        yield alpha, branch[0, 0]
