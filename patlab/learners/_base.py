"""What the classifiers have in common: one discriminant for each class, and the largest wins."""

from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from patlab._typing import Data, Labels, Matrix


class BayesClassifier(ClassifierMixin, BaseEstimator):
    """Bayes's rule for a model that can say how well each class accounts for a pattern."""

    classes_: Labels

    def _log_joint(self, X: Data) -> Matrix:
        """log p(x, class), up to a term that all classes share: (m, n) -> (m, K)."""
        raise NotImplementedError

    def predict(self, X: Data) -> Labels:
        """The most probable class of each pattern: (m, n) -> (m,)."""
        best = self._log_joint(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Data) -> Matrix:
        """P(class | x), with columns in the order of `classes_`: (m, n) -> (m, K)."""
        return softmax(self._log_joint(X), axis=1)

    def decision_function(self, X: Data) -> Matrix:
        """With two classes, the log odds of the second, (m,); else a score a class, (m, K)."""
        scores = self._log_joint(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores
