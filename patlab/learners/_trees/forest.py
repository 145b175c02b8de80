"""Bagging and random forests: the average of many trees, each grown on a resampled set."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from patlab._core.arrays import in_blocks
from patlab._core.types import Data, Indices, Labels, Matrix, Seed, Vector
from patlab._core.validation import (
    check_flag,
    check_integer,
    check_labelled,
    check_query,
    generator,
)
from patlab.learners._base import ClassWeight, pattern_weights
from patlab.learners._trees.cart import DecisionTreeClassifier, find_leaves
from patlab.learners._trees.splits import ranked
from patlab.learners._trees.tree import Tree


def bootstrap(weights: Vector, rng: np.random.Generator) -> Indices:
    """How often each pattern comes up in m draws with replacement, in proportion to its weight."""
    m = len(weights)
    return np.bincount(rng.choice(m, size=m, p=weights / weights.sum()), minlength=m)


def leaf_shares(tree: Tree, X: Matrix) -> Matrix:
    """One tree's estimate of P(class | x): (m, n) -> (m, K)."""
    return tree.shares.take(find_leaves(tree, X), axis=0)


class RandomForestClassifier(ClassifierMixin, BaseEstimator):
    """Average the class shares of unpruned trees that are made to differ.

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
        a pure leaf says the same whatever it weighs.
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
        data, rng = ranked(X, codes), generator(self.random_state)

        self.estimators_ = []
        out_of_bag = np.zeros((len(X), data.n_classes))
        for _ in range(self.n_estimators):
            draws = bootstrap(weights, rng)
            member = self._seedling(rng)._grow(data, draws.astype(float))
            self.estimators_.append(member)
            if self.oob_score:
                out_of_bag[draws == 0] += leaf_shares(member.tree_, X[draws == 0])
        if self.oob_score:
            if not (tested := out_of_bag.any(axis=1)).any():
                raise ValueError("oob_score needs more trees: no pattern was left out of any.")
            self.oob_score_ = float(np.mean(out_of_bag[tested].argmax(axis=1) == codes[tested]))
        return self

    def _seedling(self, rng: np.random.Generator) -> DecisionTreeClassifier:
        """A tree that knows the forest's classes and features, even if its sample lacks some."""
        member = DecisionTreeClassifier(
            criterion=self.criterion,
            max_depth=self.max_depth,
            min_samples_leaf=self.min_samples_leaf,
            max_features=self.max_features,
            random_state=int(rng.integers(2**31)),
        )
        for name in {"classes_", "n_features_in_", "feature_names_in_"} & vars(self).keys():
            setattr(member, name, getattr(self, name))
        return member

    def predict_proba(self, X: Data) -> Matrix:
        """The mean of the trees' class shares: (m, n) -> (m, K)."""
        X = check_query(self, X)

        def average(block: Matrix) -> Matrix:
            total = np.zeros((len(block), len(self.classes_)))
            for member in self.estimators_:
                total += leaf_shares(member.tree_, block)
            return total / len(self.estimators_)

        return in_blocks(average, X, len(self.classes_))

    def predict(self, X: Data) -> Labels:
        """The class with the largest mean share: (m, n) -> (m,)."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    @property
    def feature_importances_(self) -> Vector:
        check_is_fitted(self)
        total = np.sum([member.feature_importances_ for member in self.estimators_], axis=0)
        return total / (total.sum() or 1)
