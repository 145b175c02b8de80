"""Competitive learning: k-means, one pattern at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from patlab._core.history import recorder_for
from patlab._core.types import Data, Indices, Matrix, Seed, Vector
from patlab._core.validation import (
    check_data,
    check_flag,
    check_integer,
    check_magnitude,
    check_query,
    check_real,
    generator,
)
from patlab.clustering._centers import (
    CenterClusterer,
    check_patterns,
    nearest_center,
    starting_centers,
    warn_if_too_few,
)


def compete(
    patterns: Iterable[Vector], units: Matrix, counts: Indices, rate: float | None, conscience: bool
) -> Iterator[int]:
    """Move the unit nearest to each pattern towards it, in place, and yield that winner.

    `counts` holds one more than each unit's wins so far, and is kept up to date.
    """
    for x in patterns:
        differences = x - units
        distances = np.vecdot(differences, differences)
        winner = int((counts * distances if conscience else distances).argmin())
        counts[winner] += 1
        units[winner] += (rate or 1 / counts[winner]) * differences[winner]
        yield winner


def shuffled(X: Matrix, rng: np.random.Generator) -> Iterator[Vector]:
    """The patterns without end, in a new random order on each pass."""
    while True:
        yield from (X[i] for i in rng.permutation(len(X)))


class Step(NamedTuple):
    """The units (k, n) after `seen` patterns, and the winner of the last: -1 at the start."""

    centers: Matrix
    seen: int
    winner: int


class CompetitiveLearning(CenterClusterer):
    """On-line k-means: the unit nearest to each pattern wins, and moves by w ← w + η(x - w).

    There is no stopping rule: `fit` presents `n_steps` patterns, and `partial_fit` more.

    Parameters
    ----------
    n_clusters : int
        k, the number of units.
    learning_rate : float, optional
        A constant η in (0, 1], which forgets old patterns and so can follow a drift. By default
        η = 1/(1 + wins), which keeps a unit at the mean of its start and all that it has won.
    conscience : bool
        Multiply each unit's squared distance by 1 + its wins, so that none stays dead for ever.
    init : "k-means++", "random", or array of shape (k, n)
        Where the units start, as for `KMeans`.
    n_steps : int
        The number of patterns that `fit` presents, in shuffled passes through X.
    random_state : int, optional

    Attributes
    ----------
    cluster_centers_ : array of shape (k, n)
    wins_ : array of shape (k,)
        The number of patterns that each unit has won. A dead unit has none.
    labels_ : array of shape (m,)
        The nearest unit of each pattern in the latest X.
    history_ : list of (centers, seen, winner)
        Up to 500 evenly spaced steps.

    Examples
    --------
    >>> model = CompetitiveLearning(2, learning_rate=0.5, init=[[0], [9]])
    >>> model.partial_fit([[2], [3]]).cluster_centers_.ravel(), model.wins_
    (array([2., 9.]), array([2, 0]))
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        learning_rate: float | None = None,
        conscience: bool = False,
        init: Data = "k-means++",
        n_steps: int = 5000,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.learning_rate = learning_rate
        self.conscience = conscience
        self.init = init
        self.n_steps = n_steps
        self.random_state = random_state

    def fit(self, X: Data, y: Data = None) -> Self:
        """Start afresh, and learn from `n_steps` of the patterns (m, n). y is ignored."""
        check_integer("n_steps", self.n_steps)
        rng = generator(self.random_state)
        X = self._start(X, rng)
        self._learn(X, islice(shuffled(X, rng), self.n_steps))
        warn_if_too_few(X, self.labels_, self.n_clusters)
        return self

    def partial_fit(self, X: Data, y: Data = None) -> Self:
        """Go on learning from each of the patterns (m, n) once, in the order given."""
        if hasattr(self, "labels_"):
            X = check_magnitude(check_query(self, X))
        else:
            X = self._start(X, generator(self.random_state))
        return self._learn(X, X)

    def _start(self, X: Data, rng: np.random.Generator) -> Matrix:
        check_integer("n_clusters", self.n_clusters)
        # With given units, a stream may begin with fewer patterns than there are units.
        given = not isinstance(self.init, str)
        X = check_magnitude(check_data(self, X)) if given else check_patterns(self, X)
        self.cluster_centers_ = starting_centers(X, self.n_clusters, self.init, rng)
        self.wins_ = np.zeros(self.n_clusters, dtype=np.int64)
        self._recorder = recorder_for(self.cluster_centers_.size)
        self._recorder.add(Step(self.cluster_centers_, 0, -1))
        return X

    def _learn(self, X: Matrix, patterns: Iterable[Vector]) -> Self:
        if self.learning_rate is not None:
            check_real("learning_rate", self.learning_rate, high=1, strict=True)
        check_flag("conscience", self.conscience)
        units, counts = self.cluster_centers_.copy(), self.wins_ + 1
        winners = compete(patterns, units, counts, self.learning_rate, self.conscience)
        for seen, winner in enumerate(winners, start=int(self.wins_.sum()) + 1):
            self._recorder.add(Step(units.copy(), seen, winner))
        self.cluster_centers_, self.wins_, self.history_ = units, counts - 1, self._recorder.steps
        self.labels_ = nearest_center(X, units)
        return self
