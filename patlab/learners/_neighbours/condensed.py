"""Condensing: keep only the patterns that the nearest-neighbour rule needs."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from patlab._core.history import follow, recorder_for
from patlab._core.types import Data, Indices, Mask, Matrix, Seed
from patlab._core.validation import check_labelled, check_magnitude, generator, warn_at_cap
from patlab.learners._neighbours.prototypes import NearestPrototype


def condense(X: Matrix, codes: Indices) -> Iterator[Mask]:
    """Hart's rule: pass through the patterns, keeping each that those kept so far misclassify.

    It starts from the first pattern of each class, and yields what is kept after each pass.
    """
    kept = np.zeros(len(X), dtype=bool)
    nearest, predicted = np.full(len(X), np.inf), np.zeros_like(codes)

    def keep(i: int) -> None:
        distances = cdist(X[i : i + 1], X, "sqeuclidean")[0]
        won = (distances < nearest) | ((distances == nearest) & (codes[i] < predicted))
        kept[i], nearest[won], predicted[won] = True, distances[won], codes[i]

    for first in np.unique(codes, return_index=True)[1]:
        keep(first)
    yield kept.copy()
    while ((predicted != codes) & ~kept).any():
        for i in range(len(X)):
            if predicted[i] != codes[i] and not kept[i]:
                keep(i)
        yield kept.copy()


class CondensedNearestNeighbor(NearestPrototype):
    """The nearest-neighbour rule on a subset that still classifies every training pattern rightly.

    The subset is found by Hart's rule, with the patterns in a random order. It keeps those near
    the boundaries, mislabelled ones included, and is small but seldom the smallest. Equal
    patterns with different labels cannot all be right: the class that sorts first wins. The
    score of a class is minus the squared distance to its nearest kept pattern. Fitting takes
    time in proportion to m times the number kept.

    Parameters
    ----------
    max_iter : int
        The cap on the passes through the patterns.
    random_state : int, optional

    Attributes
    ----------
    classes_ : array of shape (K,)
    prototypes_, prototype_labels_ : arrays of shapes (p, n) and (p,)
        The patterns kept, in the order of `classes_`.
    support_ : array of shape (p,)
        Their rows in the training set.
    n_iter_ : int
        The number of passes, counting the last, which finds nothing to add.
    history_ : list of arrays
        The rows kept at the start and after each pass.

    Examples
    --------
    >>> model = CondensedNearestNeighbor().fit([[0], [1], [2], [7], [8]], [0, 0, 0, 1, 1])
    >>> len(model.prototypes_), model.predict([[2], [7]])
    (2, array([0, 1]))
    """

    def __init__(self, max_iter: int = 100, random_state: Seed = None) -> None:
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Data, y: Data) -> Self:
        """Choose which of the patterns (m, n), with labels (m,), to keep."""
        X, codes = check_labelled(self, X, y)
        check_magnitude(X)
        order = generator(self.random_state).permutation(len(X))
        passes = (np.sort(order[kept]) for kept in condense(X[order], codes[order]))
        run = follow(passes, self.max_iter, recorder_for(len(X)))
        self.history_, self.n_iter_, rows = run.history, run.n_iter, run.history[-1]
        by_class = [rows[codes[rows] == code] for code in range(len(self.classes_))]
        self.support_ = np.concatenate(by_class)
        self._store([X[group] for group in by_class])
        if not run.converged:
            warn_at_cap("Condensing", self.max_iter)
        return self
