"""Nearest neighbours: a pattern gets the commonest label among the k most like it."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from scipy.spatial import KDTree
from sklearn.base import BaseEstimator, ClassifierMixin

from patlab._core.arrays import in_blocks, one_hot, squared_distances
from patlab._core.types import Data, Indices, Labels, Mask, Matrix
from patlab._core.validation import check_integer, check_labelled, check_query

FEW_FEATURES = 6  # with more, a spatial index rules out too few patterns to be worth its cost


def nearest(distances: Matrix, k: int) -> Mask:
    """Mark the k smallest distances in each row; of equal ones, the first: (p, m) -> (p, m)."""
    radius = np.partition(distances, k - 1, axis=1)[:, k - 1 : k]
    chosen = distances <= radius
    surplus = np.count_nonzero(chosen, axis=1) - k
    for row in np.flatnonzero(surplus):
        on_the_edge = np.flatnonzero(distances[row] == radius[row])
        chosen[row, on_the_edge[-surplus[row] :]] = False
    return chosen


def count_votes(queries: Matrix, X: Matrix, ballots: Matrix, k: int) -> Matrix:
    """Add up the ballots of each query's k nearest rows of X: (p, n), (m, n), (m, K) -> (p, K)."""
    return nearest(squared_distances(queries, X), k) @ ballots


def count_few_votes(queries: Matrix, X: Matrix, ballots: Matrix, k: int) -> Matrix:
    """The same votes by striking out the nearest row k times, which pays when k is small."""
    distances, rows = squared_distances(queries, X), np.arange(len(queries))
    votes = np.zeros((len(queries), ballots.shape[1]))
    for _ in range(k):
        closest = distances.argmin(axis=1)
        votes += ballots[closest]
        distances[rows, closest] = np.inf
    return votes


def count_votes_by_scan(queries: Matrix, X: Matrix, ballots: Matrix, k: int) -> Matrix:
    """The votes from every distance, computed for a block of queries at a time."""
    count = count_few_votes if k <= 10 else count_votes
    return in_blocks(lambda block: count(block, X, ballots, k), queries, len(X))


def count_votes_by_tree(queries: Matrix, tree: KDTree, ballots: Matrix, k: int) -> Matrix:
    """The same votes through a spatial index, which pays when there are few features."""

    def count(block: Matrix) -> Matrix:
        distances, neighbours = tree.query(block, k + 1)
        votes = np.take(ballots, neighbours[:, :k].T, axis=0).sum(axis=0)
        # The tree rounds and breaks ties in its own way, so recount a near tie for last place.
        tied = np.flatnonzero(distances[:, k] <= distances[:, k - 1] * (1 + 1e-12))
        if tied.size:
            votes[tied] = count_votes_by_scan(block[tied], tree.data, ballots, k)
        return votes

    return in_blocks(count, queries, k)


class KNeighborsClassifier(ClassifierMixin, BaseEstimator):
    """Classify by a vote among the k training patterns nearest in Euclidean distance.

    Of equally distant patterns the earlier row is the nearer, and a drawn vote goes to the
    class that sorts first. Distances depend on units, so standardise unlike features.

    Parameters
    ----------
    n_neighbors : int
        k, the number of patterns that vote.

    Attributes
    ----------
    classes_ : array of shape (K,)
        The sorted class labels.

    Examples
    --------
    >>> model = KNeighborsClassifier(3).fit([[0], [1], [2], [9]], ["a", "a", "b", "b"])
    >>> model.predict([[1.8]]).tolist()
    ['a']
    >>> model.predict_proba([[1.8]]).round(2)
    array([[0.67, 0.33]])
    """

    classes_: Labels

    def __init__(self, n_neighbors: int = 5) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, X: Data, y: Data) -> Self:
        """Remember the patterns (m, n) and their labels (m,): there is nothing else to learn."""
        X, codes = check_labelled(self, X, y, copy=True)
        self._check_k(len(X))
        self._X, self._ballots = X, one_hot(codes, len(self.classes_))
        self._tree = KDTree(X) if X.shape[1] <= FEW_FEATURES else None
        return self

    def predict_proba(self, X: Data) -> Matrix:
        """Each class's share of the vote, in the order of `classes_`: (p, n) -> (p, K)."""
        X, k = check_query(self, X), self.n_neighbors
        if self._tree is None:
            return count_votes_by_scan(X, self._X, self._ballots, k) / k
        return count_votes_by_tree(X, self._tree, self._ballots, k) / k

    def predict(self, X: Data) -> Labels:
        """The class with most votes: (p, n) -> (p,)."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def _subset_predictor(
        self, X: Matrix, codes: Indices, queries: Matrix
    ) -> Callable[[Sequence[int]], Indices]:
        """For a wrapper search: predict validated queries from any subset of the features."""
        self._check_k(len(X))
        ballots, k = one_hot(codes, codes.max() + 1), self.n_neighbors

        def predict(subset: Sequence[int]) -> Indices:
            known, asked = X.take(subset, axis=1), queries.take(subset, axis=1)
            # The index serves once only, so it must also repay its building.
            if len(subset) <= FEW_FEATURES and len(known) > 1000:
                return count_votes_by_tree(asked, KDTree(known), ballots, k).argmax(axis=1)
            return count_votes_by_scan(asked, known, ballots, k).argmax(axis=1)

        return predict

    def _check_k(self, m: int) -> None:
        check_integer("n_neighbors", self.n_neighbors)
        if self.n_neighbors > m:
            raise ValueError(
                f"n_neighbors is {self.n_neighbors}, but there are only {m} training patterns."
            )
