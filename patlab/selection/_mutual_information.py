"""Mutual information: how many bits a feature tells about the class, estimated by counting."""

import numpy as np
from scipy.special import entr

from patlab._core.types import Data, Indices, Vector
from patlab._core.validation import check_integer
from patlab.selection._columns import check_scored, columns

MAX_BINS = 10_000


def information(x: Indices, y: Indices) -> float:
    """I(x; y) = H(x) + H(y) - H(x, y) in bits, for two variables whose values are 0, 1, 2, ..."""
    bits = entropy(x) + entropy(y) - entropy(x * (y.max() + 1) + y)
    return max(round(bits, 12), 0.0)  # so that no information is exactly 0


def entropy(x: Indices) -> float:
    """H(x) = -Σ p log₂ p, where p is the proportion of the patterns that have each value."""
    return float(entr(np.bincount(x) / len(x)).sum() / np.log(2))


def discretise(x: Vector, n_bins: int) -> Indices:
    """Cut a feature into bins of about equal counts, with equal values in the same bin.

    A feature with no more than `n_bins` distinct values gets a bin for each.

    >>> discretise(np.array([0, 1, 5, 90]), n_bins=2)
    array([0, 0, 1, 1])
    """
    _, value, counts = np.unique(x, return_inverse=True, return_counts=True)
    middle_rank = counts.cumsum() - counts / 2
    return value if len(counts) <= n_bins else (n_bins * middle_rank // len(x)).astype(int)[value]


def mutual_information(X: Data, y: Data, n_bins: int = 8) -> Vector:
    """Score each feature by I(x; y) = Σ P(x, y) log₂ [P(x, y) / (P(x) P(y))], in bits.

    The probabilities are estimated by counting. That overestimates: with m patterns and K
    classes, a useless feature with B levels scores about (B - 1)(K - 1) / (2 m ln 2).

    Parameters
    ----------
    X : array or sparse matrix of shape (m, n)
    y : class labels of shape (m,)
    n_bins : int
        A feature with more distinct values than this is cut into bins of about equal counts.

    Returns
    -------
    array of shape (n,)

    Examples
    --------
    >>> mutual_information([[-1, 0], [0, 0], [0, 1], [1, 1]], ["out", "in", "in", "out"])
    array([1., 0.])
    """
    check_integer("n_bins", n_bins, 2, MAX_BINS)
    X, codes = check_scored(X, y)
    scores = np.zeros(X.shape[1])
    for j, x in columns(X):
        scores[j] = information(discretise(x, n_bins), codes)
    return scores
