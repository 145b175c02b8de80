"""k nearest neighbours: a pattern gets the commonest label among the k most like it."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from patlab._core.arrays import in_blocks, nearest, one_hot, squared_distances
from patlab._core.classifiers import VotingClassifier
from patlab._core.types import Data, Indices, Matrix
from patlab._core.validation import check_integer, check_labelled, check_magnitude

FEW_FEATURES = 6  # with more, a k-d tree rules out too few patterns to be worth its cost


def count_votes(queries: Matrix, X: Matrix, Y: Matrix, k: int) -> Matrix:
    """Each class's votes among each query's k nearest rows of X, whose one-hot labels are Y."""
    return nearest(squared_distances(queries, X), k) @ Y


def count_few_votes(queries: Matrix, X: Matrix, Y: Matrix, k: int) -> Matrix:
    """The same votes by removing the nearest row k times: several times faster for a small k."""
    distances, votes = squared_distances(queries, X), np.zeros((len(queries), Y.shape[1]))
    for _ in range(k):
        closest = distances.argmin(axis=1)
        votes += Y[closest]
        distances[np.arange(len(queries)), closest] = np.inf
    return votes


def count_votes_in_blocks(queries: Matrix, X: Matrix, Y: Matrix, k: int) -> Matrix:
    """The same votes for a block of queries at a time, so that the memory stays small."""
    count = count_few_votes if k <= 10 else count_votes
    return in_blocks(lambda block: count(block, X, Y, k), queries, len(X))


def count_votes_by_tree(queries: Matrix, tree: KDTree, Y: Matrix, k: int) -> Matrix:
    """The same votes through a k-d tree, which is many times faster when there are few features."""
    distances, neighbours = tree.query(queries, k + 1)
    votes = np.take(Y, neighbours[:, :k].T, axis=0).sum(axis=0)
    # The tree rounds and breaks ties in its own way, so recount a near tie for last place.
    tied = distances[:, k] <= distances[:, k - 1] * (1 + 1e-12)
    votes[tied] = count_votes_in_blocks(queries[tied], tree.data, Y, k)
    return votes


class KNeighborsClassifier(VotingClassifier):
    """Classify by a vote among the k training patterns nearest in Euclidean distance.

    Of equally distant patterns the earlier row is the nearer, and a tied vote goes to the
    class that sorts first. Distances depend on units, so standardise the features.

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

    def __init__(self, n_neighbors: int = 5) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, X: Data, y: Data) -> Self:
        """Remember the patterns (m, n) and their labels (m,): there is nothing else to learn."""
        X, codes = check_labelled(self, X, y, copy=True)
        self._check_k(len(X))
        self._X, self._Y = check_magnitude(X), one_hot(codes, len(self.classes_))
        self._tree = KDTree(X) if X.shape[1] <= FEW_FEATURES else None
        return self

    def _scores(self, X: Matrix) -> Matrix:
        X, k = check_magnitude(X), self.n_neighbors
        if self._tree is None:
            return count_votes_in_blocks(X, self._X, self._Y, k) / k
        return in_blocks(lambda block: count_votes_by_tree(block, self._tree, self._Y, k), X, k) / k

    def _subset_predictor(
        self, X: Matrix, codes: Indices, queries: Matrix
    ) -> Callable[[Sequence[int]], Indices]:
        """For a wrapper search: predict validated queries from any subset of the features."""
        self._check_k(len(X))
        Y, k = one_hot(codes, codes.max() + 1), self.n_neighbors

        def predict(subset: Sequence[int]) -> Indices:
            known, asked = X.take(subset, axis=1), queries.take(subset, axis=1)
            # The tree serves once only, so it must also repay the time to build it.
            if len(subset) <= FEW_FEATURES and len(known) > 1000:
                return count_votes_by_tree(asked, KDTree(known), Y, k).argmax(axis=1)
            return count_votes_in_blocks(asked, known, Y, k).argmax(axis=1)

        return predict

    def _check_k(self, m: int) -> None:
        check_integer("n_neighbors", self.n_neighbors)
        if self.n_neighbors > m:
            raise ValueError(
                f"n_neighbors is {self.n_neighbors}, but there are only {m} training patterns."
            )
