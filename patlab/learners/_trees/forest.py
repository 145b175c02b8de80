"""Bagging and random forests: the average of many trees, each grown on a bootstrap sample."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from patlab._core.classifiers import VotingClassifier
from patlab._core.types import Data, Indices, Mask, Matrix, Seed, Vector
from patlab._core.validation import check_flag, check_integer, check_labelled, generator
from patlab.learners._targets import ClassWeight, pattern_weights
from patlab.learners._trees.cart import DecisionTreeClassifier


def bagging(
    new_tree: Callable, X: Matrix, codes: Indices, weights: Vector, rng: np.random.Generator
) -> Iterator[tuple[DecisionTreeClassifier, Mask]]:
    """Yield tree after tree, each with the patterns that its bootstrap sample left out."""
    m = len(X)
    while True:
        sample = rng.choice(m, size=m, p=weights / weights.sum())  # with replacement
        copies = np.bincount(sample, minlength=m)
        yield new_tree(rng)._grow(X, codes, copies), copies == 0


class RandomForestClassifier(VotingClassifier):
    """Average the class proportions of unpruned trees that are made to differ.

    Each tree sees a bootstrap sample, and each of its nodes a random few of the features.

    Parameters
    ----------
    n_estimators : int
        The number of trees.
    max_features : int, float, "sqrt", "log2" or None
        How many features each node chooses among. None means all, which is plain bagging.
    criterion, max_depth, min_samples_leaf
        As for DecisionTreeClassifier.
    oob_score : bool
        Whether to test each training pattern on the trees whose samples left it out.
    class_weight : dict or "balanced", optional
        Patterns are drawn in proportion to these. Weights within a tree would do little, since
        they cannot change what a pure leaf predicts.
    random_state : int, optional

    Attributes
    ----------
    classes_ : array of shape (K,)
    estimators_ : list of DecisionTreeClassifier
    feature_importances_ : array of shape (n,)
    oob_score_ : float
        The out-of-bag accuracy, over the patterns that some tree left out.

    Examples
    --------
    >>> X, y = [[1], [2], [3], [7], [8], [9]], ["low"] * 3 + ["high"] * 3
    >>> RandomForestClassifier(random_state=0).fit(X, y).predict([[0], [10]]).tolist()
    ['low', 'high']
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_features: int | float | str | None = "sqrt",
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        oob_score: bool = False,
        class_weight: ClassWeight = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.oob_score = oob_score
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: Data, y: Data) -> Self:
        """Grow the trees on patterns (m, n) and labels (m,)."""
        check_integer("n_estimators", self.n_estimators)
        check_flag("oob_score", self.oob_score)
        X, codes = check_labelled(self, X, y)
        weights = pattern_weights(self.class_weight, self.classes_, codes)
        trees = bagging(self._new_tree, X, codes, weights, generator(self.random_state))
        self.estimators_, out_of_bag = [], np.zeros((len(X), len(self.classes_)))
        for tree, left_out in islice(trees, self.n_estimators):
            self.estimators_.append(tree)
            if self.oob_score:
                out_of_bag[left_out] += tree._scores(X[left_out])
        if self.oob_score:
            if not (tested := out_of_bag.any(axis=1)).any():
                raise ValueError("oob_score needs more trees: no pattern was left out of any.")
            self.oob_score_ = float(np.mean(out_of_bag[tested].argmax(axis=1) == codes[tested]))
        return self

    def _new_tree(self, rng: np.random.Generator) -> DecisionTreeClassifier:
        """A tree that knows the forest's classes and features, even if its sample lacks some."""
        options = ("criterion", "max_depth", "min_samples_leaf", "max_features")
        tree = DecisionTreeClassifier(**{name: getattr(self, name) for name in options})
        tree.random_state = int(rng.integers(2**31))
        for name in {"classes_", "n_features_in_", "feature_names_in_"} & vars(self).keys():
            setattr(tree, name, getattr(self, name))
        return tree

    def _scores(self, X: Matrix) -> Matrix:
        return np.divide(sum(tree._scores(X) for tree in self.estimators_), len(self.estimators_))

    @property
    def feature_importances_(self) -> Vector:
        check_is_fitted(self)
        total = np.sum([tree.feature_importances_ for tree in self.estimators_], axis=0)
        return total / (total.sum() or 1)
