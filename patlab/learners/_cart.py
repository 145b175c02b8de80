"""CART: a binary tree of thresholds, grown greedily and pruned by cost and complexity."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted

from patlab._arrays import in_blocks
from patlab._typing import Data, Indices, Labels, Mask, Matrix, Seed, Vector
from patlab._validation import (
    check_choice,
    check_integer,
    check_labelled,
    check_query,
    check_real,
    generator,
)
from patlab.learners._base import ClassWeight, pattern_weights
from patlab.learners._splits import (
    TIE,
    Impurity,
    Ranked,
    both_sides,
    entropy,
    feature_blocks,
    first_minima,
    gini,
    halfway,
    ranked,
    tally,
)
from patlab.learners._tree import LEAF, Tree, TreeClassifier, prune

IMPURITIES: dict[str, Impurity] = {"gini": gini, "entropy": entropy}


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
    f = candidates.shape[1]
    lanes = level.nodes[:, None] * f + np.arange(f)
    ranks = data.ranks[level.rows[:, None], candidates[level.nodes]]
    shares = level.weights / np.bincount(level.nodes, level.weights)[level.nodes]
    table = tally(lanes, ranks, data.codes[level.rows], shares, data.n_classes)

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


def grow(data: Ranked, weights: Vector, growth: Growth) -> Tree:
    """Split every node that is mixed and can be split, a whole level at a time."""
    rows = np.flatnonzero(weights)
    level = Level(rows, weights[rows], np.zeros_like(rows))
    counts: list[Matrix] = []
    cuts: list[Indices] = []
    while len(level.rows):
        counts.append(class_counts(data, level))
        if len(cuts) == growth.max_depth:
            cuts.append(np.full((len(counts[-1]), 3), LEAF))
            break
        cuts.append(choose_cuts(data, level, growth))
        split = cuts[-1][:, 0] != LEAF
        level = level.only(split)
        feature, below, _ = cuts[-1][split][level.nodes].T
        goes_right = data.ranks[level.rows, feature] > below
        level = level._replace(nodes=2 * level.nodes + goes_right)

    feature, below, above = np.concatenate(cuts).T
    parent = np.append(-1, np.flatnonzero(feature != LEAF).repeat(2))
    threshold, margin = halfway(data.values[below, feature], data.values[above, feature])
    category = np.full(len(parent), np.nan)
    return Tree(parent, category, np.concatenate(counts), feature, threshold, margin)


def find_leaves(tree: Tree, X: Matrix) -> Indices:
    """The leaf that each pattern reaches: (m, n) -> (m,)."""
    leaves, stack = np.empty(len(X), dtype=int), [(0, np.arange(len(X)))]
    while stack:
        node, rows = stack.pop()
        if not tree.children[node]:
            leaves[rows] = node
        elif len(rows):
            goes_left = X[:, tree.feature[node]][rows] <= tree.threshold[node]
            stack += zip(tree.children[node], (rows[goes_left], rows[~goes_left]))
    return leaves


def risks(tree: Tree, impurity: Impurity) -> Vector:
    """R(u): each node's impurity times its share of the training set."""
    return impurity(tree.counts.T) * tree.counts.sum(axis=1) / tree.counts[0].sum()


def weakest_links(tree: Tree, risk: Vector) -> Iterator[tuple[float, float]]:
    """Cut off the branch that saves least for each extra leaf, again and again.

    Yields that saving α and the risk of the tree that is left, starting with the whole tree.
    """
    inner = tree.feature != LEAF
    branch = np.column_stack([risk, np.ones_like(risk)]) * ~inner[:, None]  # risk, leaves
    for node in range(len(risk) - 1, 0, -1):
        branch[tree.parent[node]] += branch[node]
    alpha = 0.0
    yield alpha, branch[0, 0]
    while inner[0]:
        savings = (risk[inner] - branch[inner, 0]) / (branch[inner, 1] - 1)
        node, alpha = int(np.flatnonzero(inner)[savings.argmin()]), max(alpha, savings.min())
        inner[list(tree.walk(node))] = False
        change = (risk[node], 1) - branch[node]
        while node >= 0:
            branch[node] += change
            node = tree.parent[node]
        yield alpha, branch[0, 0]


def count_candidates(max_features: Any, n: int) -> int:
    """How many of n features a node may choose from."""
    if max_features is None or isinstance(max_features, str):
        check_choice("max_features", max_features, [None, "sqrt", "log2"])
        return max(1, int({None: n, "sqrt": np.sqrt(n), "log2": np.log2(n)}[max_features]))
    if isinstance(max_features, Integral):
        check_integer("max_features", max_features, high=n)
        return int(max_features)
    check_real("max_features", max_features, high=1, strict=True)
    return max(1, int(max_features * n))


class DecisionTreeClassifier(TreeClassifier):
    """CART: ask "is this feature at most that threshold?" until each leaf holds one class.

    Each node takes the split whose two sides have the lowest mean impurity. Of equally good
    splits it takes the first feature and the lowest threshold. Pruning then keeps the subtree
    that minimises R + α · leaves, where R is the mean impurity of the leaves.

    Parameters
    ----------
    criterion : "gini" or "entropy"
    max_depth : int, optional
    min_samples_leaf : int
        The fewest training patterns in a leaf, whatever their weights.
    max_features : int, float, "sqrt" or "log2", optional
        Each node chooses among this many features (or this share), drawn at random.
    ccp_alpha : float
        α, the price of a leaf. With 0 nothing is pruned.
    class_weight : dict or "balanced", optional
        A pure leaf says the same whatever it weighs, so prune the tree or limit its growth too.
    random_state : int, optional
        Used only with `max_features`.

    Attributes
    ----------
    classes_ : array of shape (K,)
    tree_ : the table of nodes, with arrays `parent`, `feature`, `threshold` and `counts`
    feature_importances_ : array of shape (n,)
        Each feature's share of the impurity that the splits remove.

    Examples
    --------
    >>> model = DecisionTreeClassifier().fit([[1], [2], [4], [7]], ["a", "b", "b", "a"])
    >>> print(model.rules(["size"]))
    if size <= 1.5 then a (1 of 1)
    if 1.5 < size <= 5.5 then b (2 of 2)
    if size > 5.5 then a (1 of 1)
    """

    def __init__(
        self,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        max_features: int | float | str | None = None,
        ccp_alpha: float = 0.0,
        class_weight: ClassWeight = None,
        random_state: Seed = None,
    ) -> None:
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.ccp_alpha = ccp_alpha
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Grow and prune a tree on patterns (m, n), labels (m,) and optional weights (m,)."""
        X, codes = check_labelled(self, X, y)
        given = check_weights(sample_weight, len(X))
        weights = given * pattern_weights(self.class_weight, self.classes_, codes)
        return self._grow(ranked(X, codes), check_weights(weights, len(X)))

    def _grow(self, data: Ranked, weights: Vector) -> Self:
        check_choice("criterion", self.criterion, IMPURITIES)
        if self.max_depth is not None:
            check_integer("max_depth", self.max_depth)
        check_integer("min_samples_leaf", self.min_samples_leaf)
        check_real("ccp_alpha", self.ccp_alpha)
        growth = Growth(
            IMPURITIES[self.criterion],
            self.max_depth,
            self.min_samples_leaf,
            count_candidates(self.max_features, self.n_features_in_),
            generator(self.random_state),
        )
        self.tree_ = grow(data, weights, growth)
        if self.ccp_alpha:
            self.tree_ = prune(self.tree_, risks(self.tree_, growth.impurity) + self.ccp_alpha)
        return self

    def apply(self, X: Data) -> Indices:
        """The number of the leaf that each pattern reaches: (m, n) -> (m,)."""
        X = check_query(self, X)
        return in_blocks(lambda block: find_leaves(self.tree_, block), X, width=2)

    def predict_proba(self, X: Data) -> Matrix:
        """The shares of the classes in each pattern's leaf: (m, n) -> (m, K)."""
        leaves = self.apply(X)
        return self.tree_.shares.take(leaves, axis=0)

    def predict(self, X: Data) -> Labels:
        """The commonest class in each pattern's leaf: (m, n) -> (m,)."""
        leaves = self.apply(X)
        return self.classes_[self.tree_.shares.argmax(axis=1)][leaves]

    def cost_complexity_pruning_path(self, X: Data, y: Data) -> Bunch:
        """The values `ccp_alphas` at which the pruned tree shrinks, and its `impurities` there."""
        tree = clone(self).set_params(ccp_alpha=0.0).fit(X, y).tree_
        links = weakest_links(tree, risks(tree, IMPURITIES[self.criterion]))
        alphas, impurities = np.transpose(list(links))
        return Bunch(ccp_alphas=alphas, impurities=impurities)

    @property
    def feature_importances_(self) -> Vector:
        check_is_fitted(self)
        tree, removed = self.tree_, np.zeros(self.n_features_in_)
        risk, inner = risks(tree, IMPURITIES[self.criterion]), tree.feature != LEAF
        drop = risk - np.bincount(tree.parent[1:], risk[1:], len(risk))
        np.add.at(removed, tree.feature[inner], np.maximum(drop[inner], 0))
        return removed / (removed.sum() or 1)


def check_weights(weights: Data, m: int) -> Vector:
    """One weight for each of m patterns; by default, 1."""
    weights = np.ones(m) if weights is None else np.asarray(weights, dtype=float)
    if weights.shape != (m,) or not np.isfinite(weights).all() or (weights < 0).any():
        raise ValueError(f"sample_weight must be {m} finite numbers, none of them negative.")
    if not weights.any():
        raise ValueError("Every pattern has a weight of zero; at least one must be positive.")
    return weights
