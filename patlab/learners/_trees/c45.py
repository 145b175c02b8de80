"""Quinlan's C4.5: gain ratio, a branch for each category, missing values, error-based pruning."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.special import betaincinv
from sklearn.utils import Tags

from patlab._core.arrays import in_blocks
from patlab._core.types import Data, Indices, Mask, Matrix, Vector
from patlab._core.validation import check_integer, check_labelled, check_query, check_real
from patlab.learners._base import ClassWeight, pattern_weights
from patlab.learners._trees.gain_ratio import all_questions, choose_question
from patlab.learners._trees.splits import TIE, ranked
from patlab.learners._trees.tree import LEAF, Tree, TreeClassifier, prune


def divide(
    rows: Indices, weights: Vector, branches: list[Mask], sizes: Vector
) -> list[tuple[Indices, Vector]]:
    """The rows and weights of each branch. A pattern that none claims is shared among them all."""
    lost = ~np.logical_or.reduce(branches)
    if not lost.any():
        return [(rows[branch], weights[branch]) for branch in branches]
    return [
        (rows[branch | lost], np.where(lost, share * weights, weights)[branch | lost])
        for branch, share in zip(branches, sizes / sizes.sum())
    ]


def answers(values: Vector, threshold: float, categories: Vector) -> list[Mask]:
    """Which patterns each branch claims. None claims a missing value or an unknown category."""
    if np.isnan(threshold):
        return [values == category for category in categories]
    return [values <= threshold, values > threshold]


def grow(X: Matrix, codes: Indices, weights: Vector, categorical: Mask, min_leaf: int) -> Tree:
    """Split each mixed node by its best question, for as long as some question gains."""
    data = ranked(X, codes)
    nodes: list[tuple[Any, ...]] = []  # rows of the Tree
    # A node that waits its turn has a parent, the category that leads to it, rows and weights.
    stack: list[tuple[Any, ...]] = [(-1, np.nan, np.flatnonzero(weights), weights[weights > 0])]
    while stack:
        parent, category, rows, weights = stack.pop()
        counts, best = np.bincount(codes[rows], weights, data.n_classes), None
        if np.count_nonzero(counts) > 1 and counts.sum() >= 2 * min_leaf - TIE:
            asked = all_questions(data, rows, weights, categorical, min_leaf)
            best = choose_question(asked.gain, asked.split_information)
        if best is None:
            nodes.append((parent, category, counts, LEAF, np.nan, np.nan))
            continue
        feature, threshold = asked.feature[best], asked.threshold[best]
        values = X[rows, feature]
        ways = np.unique(values[~np.isnan(values)]) if categorical[feature] else np.full(2, np.nan)
        branches = answers(values, threshold, ways)
        parts = divide(rows, weights, branches, np.array([weights[b].sum() for b in branches]))
        stack += reversed([(len(nodes), way, *part) for way, part in zip(ways, parts)])
        nodes.append((parent, category, counts, feature, threshold, asked.margin[best]))
    return Tree(*map(np.array, zip(*nodes)))


def pessimistic_errors(counts: Matrix, confidence: float) -> Vector:
    """N·U for each row of class counts, where a leaf errs on E of its N patterns.

    U is the error rate at which E errors or fewer have the probability `confidence`.

    >>> pessimistic_errors(np.array([[6.0, 0.0], [15.0, 1.0]]), 0.25).round(2)
    array([1.24, 2.55])
    """
    size, right = counts.sum(axis=1), counts.max(axis=1)
    return size * betaincinv(size - right + 1, right, 1 - confidence)


def blend_leaves(tree: Tree, X: Matrix) -> Matrix:
    """The class shares of the leaves that each pattern reaches, weighted: (m, n) -> (m, K)."""
    sizes, shares = tree.counts.sum(axis=1), tree.shares
    blend = np.zeros((shares.shape[1], len(X)))
    stack: list[tuple[int, tuple[Indices, Vector]]] = [(0, (np.arange(len(X)), np.ones(len(X))))]
    while stack:
        node, (rows, weights) = stack.pop()
        if not (children := tree.children[node]):
            for k in np.flatnonzero(shares[node]):
                blend[k][rows] += shares[node, k] * weights
        elif len(rows):
            values = X[:, tree.feature[node]][rows]
            branches = answers(values, tree.threshold[node], tree.category[children])
            stack += zip(children, divide(rows, weights, branches, sizes[children]))
    return blend.T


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
    """A tree for tables with categories and gaps.

    Among the questions of at least average gain, each node takes the one with the highest
    gain ratio = gain / entropy of the branch sizes. A pattern whose value is missing (NaN), or
    is a category that the node never saw, goes down every branch in proportion to its size.
    A branch is then replaced by a leaf if that lowers a pessimistic estimate of its errors.
    Quinlan's program can also raise a branch into its parent's place; this one does not.
    Growth stops where no single question gains, so it can miss a pure interaction such as XOR.

    Parameters
    ----------
    categorical_features : list of int or str, or a mask, optional
        The columns whose numbers are codes for categories. A Dataset's `categories` will do.
    min_samples_leaf : int
        At least two branches of every question must hold this many patterns.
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
        X, codes = check_labelled(self, X, y, ensure_all_finite="allow-nan")
        names = list(getattr(self, "feature_names_in_", []))
        self.is_categorical_ = categorical_mask(self.categorical_features, X.shape[1], names)
        weights = pattern_weights(self.class_weight, self.classes_, codes)
        tree = grow(X, codes, weights / weights.mean(), self.is_categorical_, self.min_samples_leaf)
        if self.confidence is not None:
            tree = prune(tree, pessimistic_errors(tree.counts, self.confidence))
        self.tree_ = tree
        return self

    def predict_proba(self, X: Data) -> Matrix:
        """The shares of the classes in each pattern's leaf or leaves: (m, n) -> (m, K)."""
        X = check_query(self, X, ensure_all_finite="allow-nan")
        return in_blocks(lambda block: blend_leaves(self.tree_, block), X, len(self.classes_))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
