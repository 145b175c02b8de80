"""Koller and Sahami's filter: drop the feature that adds least to those most like it."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.utils.validation import validate_data

from patlab._core.types import Data, Indices, Matrix
from patlab._core.validation import check_integer, check_memory
from patlab.selection._base import Selector, number_to_keep
from patlab.selection._columns import check_scored, columns, moments, unit_range
from patlab.selection._mutual_information import MAX_BINS, discretise, information


def eliminate(
    levels: Indices, codes: Indices, correlations: Matrix, blanket_size: int
) -> Iterator["Removal"]:
    """Remove the features one by one, each time the one that its blanket covers best."""
    remaining = np.ones(len(correlations), dtype=bool)

    def assess(feature: int) -> Removal:
        others = np.flatnonzero(remaining & (np.arange(len(correlations)) != feature))
        blanket = others[np.argsort(-correlations[feature, others], kind="stable")[:blanket_size]]
        known = joint_information(levels, blanket, codes)
        loss = joint_information(levels, np.append(blanket, feature), codes) - known
        return Removal(feature, tuple(blanket.tolist()), max(round(loss, 10), 0.0))

    candidates = [assess(feature) for feature in range(len(correlations))]
    while candidates:
        weakest = min(reversed(candidates), key=lambda candidate: candidate.loss)
        yield weakest
        remaining[weakest.feature] = False
        # Only a feature whose blanket has lost a member needs to be assessed again.
        candidates = [
            assess(candidate.feature) if weakest.feature in candidate.blanket else candidate
            for candidate in candidates
            if candidate is not weakest
        ]


class Removal(NamedTuple):
    """A feature, the blanket that covers it, and the information lost with it, in bits."""

    feature: int
    blanket: tuple[int, ...]
    loss: float


def absolute_correlations(X: Data) -> Matrix:
    """The absolute correlation of each pair of features: (m, n) -> (n, n)."""
    X = unit_range(X)
    mean, variance = moments(X)
    products = (X.T @ X).toarray() if sparse.issparse(X) else X.T @ X
    deviation = np.sqrt(np.where(variance > 0, variance, 1))
    covariance = products / X.shape[0] - np.outer(mean, mean)
    return np.abs(covariance / np.outer(deviation, deviation)).round(10)


def joint_information(levels: Indices, features: Indices, codes: Indices) -> float:
    """The bits that some features tell about the class when they are read together."""
    cells = np.zeros(len(codes), dtype=int)  # numbers the combinations of levels that occur
    for feature in features:
        cells = np.unique(cells * MAX_BINS + levels[feature], return_inverse=True)[1]
    return information(cells, codes)


class MarkovBlanketSelector(Selector):
    """Drop useless and redundant features, by Koller and Sahami's cross-entropy filter.

    A feature's approximate Markov blanket B is the few remaining features that are most
    correlated with it. The feature x with the least I(x; y | B) = I(B, x; y) - I(B; y) is
    dropped (of equals, the later column), and so on. The estimate counts patterns in
    n_bins^(blanket_size + 1) cells, so it needs many more patterns than that. Thin out
    thousands of features with a FilterSelector first.

    Parameters
    ----------
    n_features_to_select : int, optional
        By default, half of them.
    blanket_size : int
        With 0, features are ranked by their mutual information alone.
    n_bins : int
        A feature with more distinct values than this is cut into bins of about equal counts.

    Attributes
    ----------
    support_ : array of shape (n,)
    history_ : list of (feature, blanket, loss)
        The features in the order of their removal, each with I(x; y | B) in bits.

    Examples
    --------
    >>> X = [[0, 0, 0], [0, 1, 0], [1, 0, 1], [1, 1, 1]]
    >>> MarkovBlanketSelector(2).fit(X, [0, 0, 0, 1]).history_
    [Removal(feature=2, blanket=(0,), loss=0.0)]
    """

    def __init__(
        self, n_features_to_select: int | None = None, blanket_size: int = 1, n_bins: int = 3
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.blanket_size = blanket_size
        self.n_bins = n_bins

    def fit(self, X: Data, y: Data) -> Self:
        """Eliminate features of patterns (m, n) with labels (m,) until enough are gone."""
        X, codes = check_scored(*validate_data(self, X, y, accept_sparse="csr"))
        n = X.shape[1]
        size = number_to_keep(self.n_features_to_select, n)
        check_integer("blanket_size", self.blanket_size, low=0)
        check_integer("n_bins", self.n_bins, 2, MAX_BINS)
        check_memory("The Markov blanket filter", n, "features", matrices=5)
        levels = np.zeros((n, len(codes)), dtype=np.int16)
        for j, x in columns(X):
            levels[j] = discretise(x, self.n_bins)
        removals = eliminate(levels, codes, absolute_correlations(X), self.blanket_size)
        self.history_ = list(islice(removals, n - size))
        self.support_ = ~np.isin(np.arange(n), [step.feature for step in self.history_])
        return self
