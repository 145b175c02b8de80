"""CART: a binary tree of thresholds, grown greedily and pruned by cost and complexity.

to grow a node:
    if its patterns are all of one class, or cannot be split, make it a leaf
    otherwise find the feature and threshold of highest gain (the fall in impurity),
    and grow a child for the patterns on each side
"""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted

from patlab._core.arrays import one_hot
from patlab._core.types import Data, Indices, Matrix, Seed, Vector
from patlab._core.validation import (
    check_choice,
    check_integer,
    check_labelled,
    check_query,
    check_real,
    generator,
)
from patlab.learners._targets import ClassWeight, pattern_weights
from patlab.learners._trees.best_splits import Settings, best_splits
from patlab.learners._trees.pruning import prune, risks, weakest_links
from patlab.learners._trees.splits import Impurity, entropy, gini
from patlab.learners._trees.tree import LEAF, Tree, TreeClassifier


def grow(X: Matrix, Y: Matrix, settings: Settings) -> Tree:
    """Grow a tree, a level at a time. Y (K, m) holds each pattern's weight in its class's row."""
    nodes: list[tuple] = []  # a node's parent, category, counts, feature, threshold and margin
    level, depth = [(-1, np.flatnonzero(Y.any(axis=0)))], 0  # each node's parent and rows
    while level:
        splits = best_splits(X, Y, [rows for _, rows in level], settings, depth)
        children = []
        for (parent, rows), (counts, split) in zip(level, splits):
            _, feature, threshold, margin = split
            if feature != LEAF:
                goes_left = X[:, feature][rows] <= threshold
                children += [(len(nodes), rows[goes_left]), (len(nodes), rows[~goes_left])]
            nodes.append((parent, np.nan, counts, feature, threshold, margin))
        level, depth = children, depth + 1
    return Tree(*map(np.array, zip(*nodes)))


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


IMPURITIES: dict[str, Impurity] = {"gini": gini, "entropy": entropy}


class DecisionTreeClassifier(TreeClassifier):
    """CART: ask "is this feature at most that threshold?" until each leaf holds one class.

    Each node takes the split whose two sides have the lowest mean impurity. Of equally good
    splits it takes the first feature that it tries, and the lowest threshold. Pruning then keeps
    the subtree that minimises R + α · leaves, where R is the mean impurity of the leaves.

    Parameters
    ----------
    criterion : "gini" or "entropy"
    max_depth : int, optional
    min_samples_leaf : int
        The fewest training patterns in a leaf, whatever their weights.
    max_features : int, float, "sqrt" or "log2", optional
        Each node chooses among this many features (or this share), drawn at random.
    ccp_alpha : float
        α, the penalty for each leaf (the lecture's λ). With 0 nothing is pruned.
    class_weight : dict or "balanced", optional
        Weights cannot change a pure leaf, so prune the tree or limit its growth too.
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
        weights = np.ones(len(X)) if sample_weight is None else np.asarray(sample_weight, float)
        if weights.shape != (len(X),) or not np.isfinite(weights).all() or (weights < 0).any():
            raise ValueError(f"sample_weight must be {len(X)} finite numbers, none negative.")
        if not weights.any():
            raise ValueError("Every pattern has a weight of zero; at least one must be positive.")
        by_class = pattern_weights(self.class_weight, self.classes_, codes)
        return self._grow(X, codes, weights * by_class)

    def _grow(self, X: Matrix, codes: Indices, weights: Vector) -> Self:
        check_choice("criterion", self.criterion, IMPURITIES)
        check_integer("max_depth", self.max_depth, optional=True)
        check_integer("min_samples_leaf", self.min_samples_leaf)
        check_real("ccp_alpha", self.ccp_alpha)
        impurity, k = IMPURITIES[self.criterion], count_features(self.max_features, X.shape[1])
        rng = generator(self.random_state)
        Y = np.ascontiguousarray(one_hot(codes, len(self.classes_)).T * weights)
        self.tree_ = grow(X, Y, Settings(impurity, self.max_depth, self.min_samples_leaf, k, rng))
        if self.ccp_alpha:
            self.tree_ = prune(self.tree_, risks(self.tree_, impurity) + self.ccp_alpha)
        return self

    def apply(self, X: Data) -> Indices:
        """The number of the leaf that each pattern reaches: (m, n) -> (m,)."""
        X = check_query(self, X)
        return find_leaves(self.tree_, X)

    def _scores(self, X: Matrix) -> Matrix:
        return self.tree_.shares.take(find_leaves(self.tree_, X), axis=0)

    def cost_complexity_pruning_path(self, X: Data, y: Data) -> Bunch:
        """The values `ccp_alphas` at which the pruned tree shrinks, and its `impurities` there."""
        tree = clone(self).set_params(ccp_alpha=0.0).fit(X, y).tree_
        links = weakest_links(tree, risks(tree, IMPURITIES[self.criterion]))
        alphas, impurities = np.transpose(list(links))
        return Bunch(ccp_alphas=alphas, impurities=impurities)

    @property
    def feature_importances_(self) -> Vector:
        check_is_fitted(self)
        tree = self.tree_
        risk, inner = risks(tree, IMPURITIES[self.criterion]), tree.feature != LEAF
        drop = risk - np.bincount(tree.parent[1:], risk[1:], len(risk))
        removed = np.bincount(tree.feature[inner], drop[inner].clip(0), self.n_features_in_)
        return removed / (removed.sum() or 1)


def count_features(max_features: Any, n: int) -> int:
    """How many of n features a node may choose from."""
    if max_features is None or isinstance(max_features, str):
        check_choice("max_features", max_features, [None, "sqrt", "log2"])
        return max(1, int({None: n, "sqrt": np.sqrt(n), "log2": np.log2(n)}[max_features]))
    if isinstance(max_features, Integral):
        check_integer("max_features", max_features, high=n)
        return int(max_features)
    check_real("max_features", max_features, high=1, strict=True)
    return max(1, int(max_features * n))
