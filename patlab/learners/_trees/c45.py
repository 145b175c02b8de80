"""Quinlan's C4.5: gain ratio, a branch for each category, missing values, error-based pruning."""

from numbers import Integral
from typing import Self

import numpy as np
from sklearn.utils import Tags

from patlab._core.arrays import one_hot
from patlab._core.types import Data, Indices, Mask, Matrix, Vector
from patlab._core.validation import check_integer, check_labelled, check_real
from patlab.learners._targets import ClassWeight, pattern_weights
from patlab.learners._trees.gain_ratio import all_splits, choose_split
from patlab.learners._trees.pruning import pessimistic_errors, prune
from patlab.learners._trees.splits import TIE
from patlab.learners._trees.tree import LEAF, Tree, TreeClassifier


def grow(X: Matrix, Y: Matrix, weights: Vector, categorical: Mask, min_leaf: int) -> Tree:
    """Split each impure node by its best gain ratio, for as long as some split gains.

    Y (K, m) holds the one-hot labels.
    """
    nodes: list[tuple] = []  # a node's parent, category, counts, feature, threshold and margin
    stack: list[tuple] = [(-1, np.nan, np.arange(len(X)), weights)]  # the root is waiting
    while stack:
        parent, category, rows, weights = stack.pop()
        Y_node = Y.take(rows, axis=1) * weights
        counts, split = Y_node.sum(axis=1), None
        if np.count_nonzero(counts) > 1 and counts.sum() >= 2 * min_leaf - TIE:
            split = choose_split(list(all_splits(X[rows], Y_node, categorical, min_leaf)))
        if split is None:
            nodes.append((parent, category, counts, LEAF, np.nan, np.nan))
            continue
        x = X[rows, split.feature]
        categories = np.unique(x[~np.isnan(x)]) if categorical[split.feature] else [np.nan] * 2
        branches = branch_masks(x, split.threshold, categories)
        parts = divide(rows, weights, branches, np.array([weights[b].sum() for b in branches]))
        stack += reversed([(len(nodes), value, *part) for value, part in zip(categories, parts)])
        nodes.append((parent, category, counts, split.feature, split.threshold, split.margin))
    return Tree(*map(np.array, zip(*nodes)))


def branch_masks(x: Vector, threshold: float, categories: Data) -> list[Mask]:
    """Which values go down each branch. A missing value or an unknown category goes down none."""
    if np.isnan(threshold):
        return [x == category for category in categories]
    return [x <= threshold, x > threshold]


def divide(
    rows: Indices, weights: Vector, branches: list[Mask], sizes: Vector
) -> list[tuple[Indices, Vector]]:
    """The rows and weights of each branch. A pattern in no branch is shared among them all."""
    missing = ~np.logical_or.reduce(branches)
    return [
        (rows[branch | missing], np.where(missing, share * weights, weights)[branch | missing])
        for branch, share in zip(branches, sizes / sizes.sum())
    ]


def leaf_proportions(tree: Tree, X: Matrix) -> Matrix:
    """The weighted mean of the class proportions in each pattern's leaves: (m, n) -> (m, K)."""
    sizes, shares = tree.counts.sum(axis=1), tree.shares
    proportions = np.zeros((len(X), shares.shape[1]))
    stack: list[tuple[int, tuple[Indices, Vector]]] = [(0, (np.arange(len(X)), np.ones(len(X))))]
    while stack:
        node, (rows, weights) = stack.pop()
        if not (children := tree.children[node]):
            proportions[rows] += weights[:, None] * shares[node]
        elif len(rows):
            x = X[rows, tree.feature[node]]
            branches = branch_masks(x, tree.threshold[node], tree.category[children])
            stack += zip(children, divide(rows, weights, branches, sizes[children]))
    return proportions


def categorical_mask(given: Data, n: int, names: list[str]) -> Mask:
    """Which of n columns are categories, from their numbers, their names or a mask."""
    columns = [] if given is None else list(given) if np.iterable(given) else [given]
    if len(columns) == n and all(isinstance(column, bool | np.bool_) for column in columns):
        return np.array(columns)
    mask = np.zeros(n, dtype=bool)
    for column in [given] if isinstance(given, str) else columns:
        j = names.index(column) if column in names else column
        if isinstance(j, bool) or not isinstance(j, Integral) or not 0 <= int(j) < n:
            raise ValueError(
                f"categorical_features holds {column!r}, which is not a column of X. Give numbers "
                f"from 0 to {n - 1}, a data frame's column names, or a mask of length {n}."
            )
        mask[int(j)] = True
    return mask


class C45Classifier(TreeClassifier):
    """A tree for tables with categories and missing values.

    Among the splits of at least average gain, each node takes the one with the highest
    gain ratio = gain / entropy of the branch sizes. A pattern whose value is missing (NaN), or
    is a category that the node never saw, goes down every branch in proportion to its size.
    A branch is then replaced by a leaf if that lowers a pessimistic estimate of its errors.
    Quinlan's program can also raise a branch into its parent's place; this one does not.
    Growth stops where no single split gains, so it can miss a pure interaction such as XOR.

    Parameters
    ----------
    categorical_features : list of int or str, or a mask, optional
        The columns whose numbers are codes for categories. A Dataset's `categories` will do.
    min_samples_leaf : int
        At least two branches of every split must hold this many patterns.
    confidence : float or None
        The smaller it is, the more is pruned; at most 0.5. None prunes nothing.
    class_weight : dict or "balanced", optional
        The weights are scaled to a mean of 1, and then count as numbers of patterns.

    Attributes
    ----------
    classes_ : array of shape (K,)
    is_categorical_ : array of shape (n,)
    tree_ : the table of nodes, with arrays `parent`, `feature`, `threshold` and `counts`

    Examples
    --------
    >>> X, y = [[0], [0], [1], [1], [2], [2]], ["go", "go", "stop", "stop", "go", "go"]
    >>> model = C45Classifier(categorical_features=[0]).fit(X, y)
    >>> print(model.rules(["light"], {0: ["green", "red", "off"]}))
    if light = green then go (2 of 2)
    if light = red then stop (2 of 2)
    if light = off then go (2 of 2)
    >>> model.predict_proba([[np.nan]]).round(2)
    array([[0.67, 0.33]])
    """

    def __init__(
        self,
        categorical_features: Data = None,
        *,
        min_samples_leaf: int = 2,
        confidence: float | None = 0.25,
        class_weight: ClassWeight = None,
    ) -> None:
        self.categorical_features = categorical_features
        self.min_samples_leaf = min_samples_leaf
        self.confidence = confidence
        self.class_weight = class_weight

    def fit(self, X: Data, y: Data) -> Self:
        """Grow and prune a tree on patterns (m, n), which may hold NaN, and labels (m,)."""
        check_integer("min_samples_leaf", self.min_samples_leaf)
        if self.confidence is not None:
            check_real("confidence", self.confidence, high=0.5, strict=True)
        X, codes = check_labelled(self, X, y)
        names = list(getattr(self, "feature_names_in_", []))
        self.is_categorical_ = categorical_mask(self.categorical_features, X.shape[1], names)
        weights = pattern_weights(self.class_weight, self.classes_, codes)
        Y, weights = one_hot(codes, len(self.classes_)).T.copy(), weights / weights.mean()
        self.tree_ = grow(X, Y, weights, self.is_categorical_, self.min_samples_leaf)
        if self.confidence is not None:
            self.tree_ = prune(self.tree_, pessimistic_errors(self.tree_.counts, self.confidence))
        return self

    def _scores(self, X: Matrix) -> Matrix:
        return leaf_proportions(self.tree_, X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
