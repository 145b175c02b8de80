"""Cost and complexity: what a branch of a tree saves, for the leaves that it adds."""

from collections.abc import Iterator

import numpy as np

from patlab._core.types import Vector
from patlab.learners._trees.splits import Impurity
from patlab.learners._trees.tree import LEAF, Tree


def risks(tree: Tree, impurity: Impurity) -> Vector:
    """R(u): each node's impurity times its share of the training set."""
    return impurity(tree.counts.T) * tree.counts.sum(axis=1) / tree.counts[0].sum()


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
