"""Relief: a good feature differs between neighbours of unlike class, and not of like class."""

import numpy as np

from patlab._core.arrays import BLOCK, squared_distances
from patlab._core.types import Data, Indices, Vector
from patlab._core.validation import check_integer
from patlab.learners._neighbours.nearest_neighbours import nearest
from patlab.selection._columns import check_scored, unit_range


def neighbour_gaps(X: Data, patterns: Indices, candidates: Indices, k: int) -> Vector:
    """Each feature's mean |difference| between the patterns and their k nearest candidates."""
    k = min(k, len(candidates) - int(patterns[0] in candidates))
    pool, total = X[candidates], np.zeros(X.shape[1])
    height = max(64, BLOCK // len(candidates))
    for rows in np.split(patterns, range(height, len(patterns), height)):
        block = X[rows]
        distances = squared_distances(block, pool).round(10)  # so that equal ones tie exactly
        distances[rows[:, None] == candidates] = np.inf  # a pattern is not its own neighbour
        neighbours = np.nonzero(nearest(distances, k))[1].reshape(-1, k)
        for column in neighbours.T:
            total += abs(block - pool[column]).sum(axis=0)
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
    X, m = unit_range(X), len(codes)
    classes = [np.flatnonzero(codes == code) for code in range(codes.max() + 1)]
    judges = [own for own in classes if len(own) > 1]  # a lone pattern has no near hit
    if not judges:
        raise ValueError("Relief needs a class with at least two patterns, but each has one.")
    margins = []
    for own in judges:
        hits = neighbour_gaps(X, own, own, n_neighbors)
        misses = sum(
            len(other) / (m - len(own)) * neighbour_gaps(X, own, other, n_neighbors)
            for other in classes
            if other is not own
        )
        margins.append(misses - hits)
    return np.average(margins, axis=0, weights=[len(own) for own in judges])
