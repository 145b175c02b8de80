"""Relief: a good feature differs between neighbours of different classes, not within a class."""

import numpy as np

from patlab._core.arrays import blocks, nearest, squared_distances
from patlab._core.types import Data, Indices, Vector
from patlab._core.validation import check_integer
from patlab.selection._columns import check_scored, unit_range


def miss_minus_hit(X: Data, own: Indices, others: list[Indices], k: int) -> Vector:
    """For the patterns of one class: mean |x - near miss| - mean |x - near hit|, by feature."""
    misses = [mean_difference(X, own, other, k) for other in others]
    hits = mean_difference(X, own, own, k)
    return np.average(misses, axis=0, weights=[len(other) for other in others]) - hits


def mean_difference(X: Data, patterns: Indices, candidates: Indices, k: int) -> Vector:
    """Each feature's mean |difference| between the patterns and their k nearest candidates."""
    k = min(k, len(candidates) - int(patterns[0] in candidates))
    pool, total = X[candidates], np.zeros(X.shape[1])
    for some in blocks(len(patterns), len(candidates)):
        rows, block = patterns[some], X[patterns[some]]
        distances = squared_distances(block, pool).round(10)  # so that equal ones tie exactly
        distances[rows[:, None] == candidates] = np.inf  # a pattern is not its own neighbour
        for neighbours in np.nonzero(nearest(distances, k))[1].reshape(-1, k).T:
            total += abs(block - pool[neighbours]).sum(axis=0)
    return total / (k * len(patterns))


def relief(X: Data, y: Data, n_neighbors: int = 10) -> Vector:
    """Score each feature by mean |x - near miss| - mean |x - near hit|, from -1 to 1.

    A pattern's near hits are its nearest neighbours in its own class, and its near misses those
    in each other class, weighted by that class's size. Features are scaled to a range of 1, and
    neighbours are found by Euclidean distance in all of them, so the score can see features that
    only work together. The time grows as m²n. A constant feature scores 0.

    Parameters
    ----------
    X : array or sparse matrix of shape (m, n)
    y : class labels of shape (m,)
    n_neighbors : int
        The number of neighbours from each class; a smaller class gives all that it has.

    Returns
    -------
    array of shape (n,)

    Examples
    --------
    >>> relief([[0, 0], [0, 1], [1, 0], [1, 1]], ["a", "a", "b", "b"], n_neighbors=1)
    array([ 1., -1.])
    """
    check_integer("n_neighbors", n_neighbors)
    X, codes = check_scored(X, y)
    X, classes = unit_range(X), [np.flatnonzero(codes == c) for c in range(codes.max() + 1)]
    usable = [own for own in classes if len(own) > 1]  # a lone pattern has no near hit
    if not usable:
        raise ValueError("Relief needs a class with at least two patterns, but each has one.")
    scores = [
        miss_minus_hit(X, own, [other for other in classes if other is not own], n_neighbors)
        for own in usable
    ]
    return np.average(scores, axis=0, weights=[len(own) for own in usable])
