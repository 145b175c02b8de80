"""CART: a binary tree of thresholds, grown greedily and pruned by cost and complexity."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted

from patlab._core.arrays import in_blocks
from patlab._core.types import Data, Indices, Labels, Matrix, Seed, Vector
from patlab._core.validation import (
    check_choice,
    check_integer,
    check_labelled,
    check_query,
    check_real,
    check_weights,
    generator,
)
from patlab.learners._base import ClassWeight, pattern_weights
from patlab.learners._trees.cost_complexity import risks, weakest_links
from patlab.learners._trees.cuts import Growth, Level, choose_cuts, class_counts
from patlab.learners._trees.splits import Impurity, Ranked, entropy, gini, halfway, ranked
from patlab.learners._trees.tree import LEAF, Tree, TreeClassifier, prune

IMPURITIES: dict[str, Impurity] = {"gini": gini, "entropy": entropy}


def grow(data: Ranked, weights: Vector, growth: Growth) -> Tree:
    """Split every node that is mixed and can be split, a whole level at a time."""
    rows = np.flatnonzero(weights)
    level = Level(rows, weights[rows], nodes=np.zeros_like(rows))  # all start in the root
    counts: list[Matrix] = []
    cuts: list[Indices] = []
    while len(level.rows):
        counts.append(class_counts(data, level))
        if len(cuts) == growth.max_depth:
            cuts.append(np.full((len(counts[-1]), 3), LEAF))
            break
        cuts.append(choose_cuts(data, level, growth))
        level = next_level(data, level, cuts[-1])
    return assemble(data, np.concatenate(counts), np.concatenate(cuts))


def next_level(data: Ranked, level: Level, cuts: Indices) -> Level:
    """Patterns in a leaf stay behind. Those in the i-th node that is cut go to 2i or 2i + 1."""
    split = cuts[:, 0] != LEAF
    level = level.only(split)
    feature, below, _ = cuts[split][level.nodes].T
    goes_right = data.ranks[level.rows, feature] > below
    return level._replace(nodes=2 * level.nodes + goes_right)


def assemble(data: Ranked, counts: Matrix, cuts: Indices) -> Tree:
    """The tree whose nodes, level by level, have these class counts and cuts."""
    feature, below, above = cuts.T
    parent = np.append(-1, np.flatnonzero(feature != LEAF).repeat(2))
    threshold, margin = halfway(data.values[below, feature], data.values[above, feature])
    return Tree(parent, np.full(len(parent), np.nan), counts, feature, threshold, margin)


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
