"""Filters: score every feature without a classifier, and keep the best."""

from collections.abc import Callable
from typing import Self

import numpy as np
from sklearn.utils.validation import validate_data

from patlab._core.types import Data, Vector
from patlab.selection._base import Selector, number_to_keep
from patlab.selection._mean_scores import signal_to_noise

Score = Callable[[Data, Data], Data]


def score_features(score_func: Score, X: Data, y: Data) -> Vector:
    """Call a score function, ours or scikit-learn's. An undefined score counts as the worst."""
    if not callable(score_func):
        raise ValueError(f"score_func must be a function such as relief, not {score_func!r}.")
    result = score_func(X, y)
    with_p_values = isinstance(result, tuple) and np.ndim(result) == 2
    scores = np.asarray(result[0] if with_p_values else result, dtype=float)
    if scores.shape != (X.shape[1],):
        raise ValueError(
            f"score_func must return one number for each of the {X.shape[1]} features, "
            f"not an array of shape {scores.shape}."
        )
    return np.where(np.isnan(scores), -np.inf, scores)


class FilterSelector(Selector):
    """Keep a given number of features: those with the highest scores.

    Parameters
    ----------
    score_func : function
        Takes X and y and returns a score for each feature, higher for a better one.
    n_features_to_select : int, optional
        By default, half of them.

    Attributes
    ----------
    scores_ : array of shape (n,)
    ranking_ : array of shape (n,)
        Each feature's place, from 1 for the best. Of equal scores, the earlier column wins.
    support_ : array of shape (n,)
        True for the features that are kept. `transform` leaves them in their original order.

    Examples
    --------
    >>> X, y = [[1, 0, 7], [5, 2, 7], [2, 6, 7], [6, 8, 7]], [-1, -1, 1, 1]
    >>> selector = FilterSelector(signal_to_noise, 1).fit(X, y)
    >>> selector.ranking_
    array([2, 1, 3])
    >>> selector.transform([[10, 20, 30]])
    array([[20]])
    """

    def __init__(
        self, score_func: Score = signal_to_noise, n_features_to_select: int | None = None
    ) -> None:
        self.score_func = score_func
        self.n_features_to_select = n_features_to_select

    def fit(self, X: Data, y: Data) -> Self:
        """Score and rank the features of patterns (m, n) with labels (m,)."""
        X, y = validate_data(self, X, y, accept_sparse="csr")
        size = number_to_keep(self.n_features_to_select, X.shape[1])
        self.scores_ = score_features(self.score_func, X, y)
        self.ranking_ = np.argsort(np.argsort(-self.scores_, kind="stable")) + 1
        self.support_ = self.ranking_ <= size
        return self
