"""What the classifiers have in common: each class gets a score, and the highest wins."""

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from patlab._core.arrays import in_blocks
from patlab._core.types import Data, Labels, Matrix
from patlab._core.validation import check_query


class Classifier(ClassifierMixin, BaseEstimator):
    """A subclass supplies `fit` and `_scores`; validation and prediction are done here."""

    classes_: Labels
    _most_copied = 256  # values of a pattern that count towards the size of a block

    def _scores(self, X: Matrix) -> Matrix:
        """A score for each class: (m, n) -> (m, K). Two classes may share one column, f(x)."""
        raise NotImplementedError

    def _checked_scores(self, X: Data) -> Matrix:
        X = check_query(self, X)
        copied = min(X.size // X.shape[0], self._most_copied)
        scores = in_blocks(self._scores, X, copied + len(self.classes_))
        return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores

    def predict(self, X: Data) -> Labels:
        """The class with the highest score, or the first of those that tie: (m, n) -> (m,)."""
        best = self._checked_scores(X).argmax(axis=1)
        return self.classes_[best]


class VotingClassifier(Classifier):
    """The scores are each class's proportion of a vote, by neighbours or by a tree's leaves."""

    _most_copied = 0  # a tree reads the patterns where they are, and large blocks are quicker

    def predict_proba(self, X: Data) -> Matrix:
        """P(class | x), with columns in the order of `classes_`: (m, n) -> (m, K)."""
        return self._checked_scores(X)


class DiscriminantClassifier(Classifier):
    """The scores are the values of discriminant functions."""

    def decision_function(self, X: Data) -> Matrix:
        """f(x), positive for the second of two classes, (m,); or each class's score, (m, K)."""
        scores = self._checked_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


class BayesClassifier(DiscriminantClassifier):
    """The scores are log p(x, class), up to a term that all classes share."""

    def predict_proba(self, X: Data) -> Matrix:
        """P(class | x), with columns in the order of `classes_`: (m, n) -> (m, K)."""
        return softmax(self._checked_scores(X), axis=1)
