"""CART's question, "which threshold leaves the purest sides?", for all nodes of a level at once.

One node at a time would be plainer, but most nodes hold a few patterns, and numpy would then
spend its time in being called. Lecture 13 has the same search for a single node.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from patlab._core.types import Indices, Mask, Matrix, Vector
from patlab.learners._trees.splits import (
    TIE,
    Impurity,
    Ranked,
    both_sides,
    feature_blocks,
    first_minima,
    tally,
)
from patlab.learners._trees.tree import LEAF


@dataclass(frozen=True)
class Growth:
    """How a tree is to be grown."""

    impurity: Impurity
    max_depth: int | None
    min_leaf: int
    n_candidates: int  # how many features each node may choose from
    rng: np.random.Generator


class Level(NamedTuple):
    """The training patterns at one depth: the row of each, its weight, and its node (from 0)."""

    rows: Indices
    weights: Vector
    nodes: Indices

    def only(self, wanted: Mask) -> "Level":
        """The patterns of the wanted nodes, with those nodes numbered afresh."""
        kept = wanted[self.nodes]
        return Level(self.rows[kept], self.weights[kept], (wanted.cumsum() - 1)[self.nodes[kept]])


def best_cuts(
    data: Ranked, level: Level, candidates: Indices, growth: Growth
) -> tuple[Vector, Indices]:
    """For every node at once, the cut in one of its f candidate features that is purest.

    Returns the impurity that each cut leaves (infinite if no cut is allowed), and rows of
    (feature, rank below the cut, rank above it): shapes (nodes,) and (nodes, 3).
    """
    # Count the classes at each distinct value of each candidate feature in each node.
    f = candidates.shape[1]
    lanes = level.nodes[:, None] * f + np.arange(f)
    ranks = data.ranks[level.rows[:, None], candidates[level.nodes]]
    shares = level.weights / np.bincount(level.nodes, level.weights)[level.nodes]
    table = tally(lanes, ranks, data.codes[level.rows], shares, data.n_classes)

    # A cut after a value has the running sums of those counts on its left, and the rest right.
    left, right = both_sides(table.lane, table.counts)
    cost = left.sum(axis=0) * growth.impurity(left) + right.sum(axis=0) * growth.impurity(right)
    cost[np.minimum(*both_sides(table.lane, table.size)) < growth.min_leaf] = np.inf
    best = first_minima(table.lane // f, cost)
    below, above = table.rank[best], table.rank.take(best + 1, mode="clip")
    return cost[best], np.column_stack([candidates.ravel()[table.lane[best]], below, above])


def choose_cuts(data: Ranked, level: Level, growth: Growth) -> Indices:
    """A row (feature, rank below, rank above) for each node; LEAF where it is not to be split."""
    classes = class_counts(data, level) > 0
    n_nodes, n = len(classes), data.ranks.shape[1]
    features = np.tile(np.arange(n), (n_nodes, 1))
    if growth.n_candidates < n:
        features = growth.rng.permuted(features, axis=1)
    lowest, cuts = np.full(n_nodes, np.inf), np.full((n_nodes, 3), LEAF)
    # A node turns to the features that it did not draw only if it can cut none of its own.
    for candidates in features[:, : growth.n_candidates], features[:, growth.n_candidates :]:
        waiting = (classes.sum(axis=1) > 1) & (cuts[:, 0] == LEAF)
        if not (waiting.any() and candidates.size):
            break
        part, nodes = level.only(waiting), np.flatnonzero(waiting)
        for block in feature_blocks(candidates[nodes], len(part.rows), data.n_classes):
            cost, found = best_cuts(data, part, block, growth)
            better = cost < lowest[nodes] - TIE
            lowest[nodes[better]], cuts[nodes[better]] = cost[better], found[better]
    return cuts


def class_counts(data: Ranked, level: Level) -> Matrix:
    """The weight of each class in each node: (nodes, K)."""
    K = data.n_classes
    cells = level.nodes * K + data.codes[level.rows]
    counts = np.bincount(cells, level.weights, (level.nodes.max() + 1) * K)
    return counts.reshape(-1, K).astype(float, copy=False)
