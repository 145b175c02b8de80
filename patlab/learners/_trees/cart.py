"""CART: a binary tree of thresholds, grown greedily and pruned by cost and complexity."""

from collections import deque
from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted

from patlab._core.arrays import blocks, one_hot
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
from patlab.learners._trees.pruning import prune, risks, weakest_links
from patlab.learners._trees.splits import (
    TIE,
    Impurity,
    all_thresholds,
    entropy,
    gini,
    impurity_after,
)
from patlab.learners._trees.tree import LEAF, Tree, TreeClassifier


def grow(X: Matrix, Y: Matrix, settings: "Settings") -> Tree:
    """Split each node at its best threshold, until it is pure or cannot be split.

    Y (K, m) holds each pattern's weight in the row of its class.
    """
    nodes: list[tuple] = []
    queue = deque([(-1, 0, np.flatnonzero(Y.any(axis=0)))])  # each node's parent, depth and rows
    while queue:
        parent, depth, rows = queue.popleft()
        Y_node, features = Y.take(rows, axis=1), settings.draw_features()
        counts, split = Y_node.sum(axis=1), NO_SPLIT
        if np.count_nonzero(counts) > 1 and depth != settings.max_depth:
            split = choose_split(X, rows, Y_node / counts.sum(), features, settings)
        if split is not NO_SPLIT:
            goes_left = X[:, split.feature][rows] <= split.threshold
            queue.append((len(nodes), depth + 1, rows[goes_left]))
            queue.append((len(nodes), depth + 1, rows[~goes_left]))
        nodes.append((parent, np.nan, counts, split.feature, split.threshold, split.margin))
    return Tree(*map(np.array, zip(*nodes)))


def best_split(columns: Matrix, Y: Matrix, features: Indices, settings: "Settings") -> "Split":
    """Of all thresholds in the given features (f, m), the one that leaves the least impurity."""
    cuts = all_thresholds(columns, Y)
    cost = impurity_after(cuts.left, Y.sum(axis=1, keepdims=True), settings.impurity)
    if settings.min_leaf > 1:
        cost[np.minimum(cuts.last + 1, Y.shape[1] - cuts.last - 1) < settings.min_leaf] = np.inf
    if not len(cost):
        return NO_SPLIT
    best = (cost <= cost[cost.argmin()] + TIE).argmax()
    return Split(cost[best], features[cuts.feature[best]], *cuts.place(best))


def choose_split(
    X: Matrix, rows: Indices, Y: Matrix, features: Indices, settings: "Settings"
) -> "Split":
    """The best split among the first features. The rest are tried only if those allow none."""
    best = NO_SPLIT
    for candidates in features[: settings.max_features], features[settings.max_features :]:
        for block in blocks(len(candidates), Y.size, least=1):  # to keep the memory small
            some = candidates[block]
            split = best_split(X.T[some[:, None], rows], Y, some, settings)
            best = split if split.impurity < best.impurity - TIE else best
        if best is not NO_SPLIT:
            break
    return best


class Split(NamedTuple):
    impurity: float
    feature: int
    threshold: float
    margin: float


class Settings(NamedTuple):
    impurity: Impurity
    max_depth: int | None
    min_leaf: int
    max_features: int
    draw_features: Callable[[], Any]  # all of them, in the order in which a node tries them


NO_SPLIT = Split(np.inf, LEAF, np.nan, np.nan)
IMPURITIES: dict[str, Impurity] = {"gini": gini, "entropy": entropy}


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
        α, the penalty for each leaf. With 0 nothing is pruned.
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
        n, impurity = X.shape[1], IMPURITIES[self.criterion]
        k, rng = count_features(self.max_features, n), generator(self.random_state)
        draw = partial(rng.permutation, n) if k < n else partial(np.arange, n)
        Y = np.ascontiguousarray(one_hot(codes, len(self.classes_)).T * weights)
        self.tree_ = grow(X, Y, Settings(impurity, self.max_depth, self.min_samples_leaf, k, draw))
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
