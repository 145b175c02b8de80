"""Two scores that ask how far a feature's mean moves from class to class."""

import numpy as np

from patlab._core.types import Data, Vector
from patlab.selection._columns import check_scored, moments, unit_range


def signal_to_noise(X: Data, y: Data) -> Vector:
    """Score each feature by |μ₊ - μ₋| / (σ₊ + σ₋), from the two classes' means and spreads.

    With more classes, each is set against all the rest, and the feature gets its best score.
    A constant feature scores 0, and one that is constant within each class but differs between
    them scores infinity.

    Parameters
    ----------
    X : array or sparse matrix of shape (m, n)
    y : class labels of shape (m,)

    Returns
    -------
    array of shape (n,)

    Examples
    --------
    >>> signal_to_noise([[0, 1, 7], [2, 5, 7], [6, 2, 7], [8, 6, 7]], ["a", "a", "b", "b"])
    array([3.  , 0.25, 0.  ])
    """
    X, codes = check_scored(X, y)
    X, best = unit_range(X), np.zeros(X.shape[1])
    for code in range(codes.max() + 1) if codes.max() > 1 else [1]:
        mean, variance = moments(X[codes == code])
        other_mean, other_variance = moments(X[codes != code])
        signal, noise = np.abs(mean - other_mean), np.sqrt(variance) + np.sqrt(other_variance)
        with np.errstate(divide="ignore"):
            best = np.maximum(best, signal / np.where(signal > 0, noise, 1))
    return best


def correlation(X: Data, y: Data) -> Vector:
    """Score each feature by the size of its correlation with the class, from 0 to 1.

    The score is √(variance of the class means / variance of the feature). With two classes that
    is the absolute value of Pearson's coefficient. With more, it is the largest coefficient that
    any numbering of the classes could give. A constant feature scores 0.

    Parameters
    ----------
    X : array or sparse matrix of shape (m, n)
    y : class labels of shape (m,)

    Returns
    -------
    array of shape (n,)

    Examples
    --------
    >>> correlation([[0, 1, 7], [2, 5, 7], [6, 2, 7], [8, 6, 7]], [-1, -1, 1, 1]).round(2)
    array([0.95, 0.24, 0.  ])
    """
    X, codes = check_scored(X, y)
    X = unit_range(X)
    mean, variance = moments(X)
    between = np.zeros_like(mean)
    for code, count in enumerate(np.bincount(codes)):
        class_mean = X.T @ (codes == code) / count
        between += count / len(codes) * (class_mean - mean) ** 2
    return np.sqrt(np.minimum(between / np.where(variance > 0, variance, 1), 1))
