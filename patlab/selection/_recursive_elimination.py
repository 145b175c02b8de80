"""Recursive feature elimination: let the fitted learner say which feature it needs least."""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from patlab._core.types import Data, Indices, Vector
from patlab._core.validation import check_integer
from patlab.selection._base import SelectorAroundLearner, number_to_keep


def eliminate(
    importance: Callable[[Indices], Vector], n: int, size: int, step: int
) -> Iterator[Indices]:
    """Refit, drop the `step` least important features, and yield those left, down to `size`."""
    kept = np.arange(n)
    while len(kept) > size:
        weakest_first = np.argsort(importance(kept), kind="stable")
        kept = np.delete(kept, weakest_first[: min(step, len(kept) - size)])
        yield kept


def importances(model: Any) -> Vector:
    """Each feature's squared weight, summed over the classes, or its importance in a tree."""
    while isinstance(model, Pipeline):
        model = model[-1]
    if hasattr(model, "coef_"):
        weights = model.coef_.toarray() if issparse(model.coef_) else np.atleast_2d(model.coef_)
        return np.square(weights).sum(axis=0)
    if hasattr(model, "feature_importances_"):
        return model.feature_importances_
    raise ValueError(
        f"RFE needs coef_ or feature_importances_, and this {type(model).__name__} has neither. "
        "WrapperSelector works with any learner."
    )


class RFE(SelectorAroundLearner):
    """Fit a learner, drop the feature with the smallest squared weight, and repeat.

    This is the method of Guyon, Weston, Barnhill and Vapnik. It makes one fit for each step,
    where backward search makes one for each candidate and fold. Weights depend on units, so
    standardise the features.

    Parameters
    ----------
    estimator : a learner that has `coef_` or `feature_importances_` once fitted
        Or a pipeline that ends in one and keeps the columns as they are numbered.
    n_features_to_select : int, optional
        By default, half.
    step : int
        The number of features dropped after each fit.

    Attributes
    ----------
    support_ : boolean array of shape (n,)
    ranking_ : array of shape (n,)
        1 for the features kept, 2 for the last to be dropped, and so on.
    estimator_ : the learner, fitted to the features kept

    Examples
    --------
    >>> from patlab.datasets import make_blobs
    >>> from patlab.learners import LinearDiscriminantAnalysis
    >>> X, y = make_blobs(200, [[0, 0, 0], [1, 0, 3]], random_state=0)
    >>> RFE(LinearDiscriminantAnalysis(), 1).fit(X, y).ranking_
    array([2, 3, 1])
    """

    def __init__(
        self, estimator: Any, n_features_to_select: int | None = None, step: int = 1
    ) -> None:
        self.estimator = estimator
        self.n_features_to_select = n_features_to_select
        self.step = step

    def fit(self, X: Data, y: Data) -> Self:
        """Rank the features of patterns (m, n) with targets (m,)."""
        X, y = self._check_training_set(X, y)
        n = X.shape[1]
        size = number_to_keep(self.n_features_to_select, n)
        check_integer("step", self.step)

        def importance(kept: Indices) -> Vector:
            values = importances(clone(self.estimator).fit(X[:, kept], y))
            if len(values) != len(kept):
                raise ValueError(
                    f"The learner has {len(values)} weights for {len(kept)} features, "
                    "so RFE cannot match weights to features."
                )
            return values

        survived = np.zeros(n, dtype=int)
        for kept in eliminate(importance, n, size, self.step):
            survived[kept] += 1
        self.ranking_ = 1 + survived.max() - survived
        self.support_ = self.ranking_ == 1
        self.estimator_ = clone(self.estimator).fit(X[:, self.support_], y)
        return self
