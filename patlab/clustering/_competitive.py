"""Learning from one pattern at a time: competitive learning, and Kohonen's map."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from patlab._arrays import squared_distances
from patlab._history import recorder_for
from patlab._typing import Data, Indices, Matrix, Seed, Vector
from patlab._validation import (
    check_choice,
    check_flag,
    check_integer,
    check_query,
    check_real,
    check_square,
    check_unlabelled,
    generator,
)
from patlab.clustering._centers import (
    CenterClusterer,
    assign,
    check_centers,
    check_magnitude,
    check_patterns,
    starting_centers,
    warn_if_too_few,
)

FINAL_RATE = 0.02  # of a map's first learning rate


class Step(NamedTuple):
    """The units (k, n) after `seen` patterns, and the winner of the last: -1 at the start."""

    centers: Matrix
    seen: int
    winner: int


def shuffled(X: Matrix, rng: np.random.Generator) -> Iterator[Vector]:
    """The patterns without end, in a new random order on each pass."""
    while True:
        for i in rng.permutation(len(X)):
            yield X[i]


def compete(
    patterns: Iterable[Vector], units: Matrix, counts: Indices, rate: float | None, conscience: bool
) -> Iterator[int]:
    """Move the unit nearest to each pattern towards it, in place, and yield that winner.

    `counts` holds one more than each unit's wins so far, and is kept up to date.
    """
    for x in patterns:
        gaps = x - units
        distances = np.vecdot(gaps, gaps)
        winner = int((counts * distances if conscience else distances).argmin())
        counts[winner] += 1
        units[winner] += (rate or 1 / counts[winner]) * gaps[winner]
        yield winner


def organise(
    patterns: Iterable[Vector], units: Matrix, apart: Matrix, rates: Vector, radii: Vector
) -> Iterator[int]:
    """Move each pattern's winner and its neighbours towards it, in place, and yield the winner.

    `apart` holds the squared distances between the units on the map's grid, (k, k).
    """
    for x, rate, radius in zip(patterns, rates, radii):
        gaps = x - units
        winner = int(np.vecdot(gaps, gaps).argmin())
        pull = rate * np.exp(apart[winner] / (-2 * radius**2))
        units += pull[:, None] * gaps
        yield winner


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
        self._check_rule()
        rng = generator(self.random_state)
        X = self._start(X, rng)
        self._learn(X, islice(shuffled(X, rng), self.n_steps))
        warn_if_too_few(X, self.labels_, self.n_clusters)
        return self

    def partial_fit(self, X: Data, y: Data = None) -> Self:
        """Go on learning from each of the patterns (m, n) once, in the order given."""
        self._check_rule()
        if hasattr(self, "cluster_centers_"):
            X = check_magnitude(check_query(self, X))
        else:
            X = self._start(X, generator(self.random_state))
        self._learn(X, X)
        return self

    def _check_rule(self) -> None:
        if self.learning_rate is not None:
            check_real("learning_rate", self.learning_rate, high=1, strict=True)
        check_flag("conscience", self.conscience)

    def _start(self, X: Data, rng: np.random.Generator) -> Matrix:
        check_integer("n_clusters", self.n_clusters)
        if isinstance(self.init, str):
            X = check_patterns(self, X)
        else:  # a stream may then begin with fewer patterns than there are units
            X = check_magnitude(check_unlabelled(self, X))
        self.cluster_centers_ = starting_centers(X, self.n_clusters, self.init, rng)
        self.wins_ = np.zeros(self.n_clusters, dtype=np.int64)
        self._recorder = recorder_for(self.cluster_centers_.size)
        self._recorder.add(Step(self.cluster_centers_, 0, -1))
        return X

    def _learn(self, X: Matrix, patterns: Iterable[Vector]) -> None:
        units, counts = self.cluster_centers_.copy(), self.wins_ + 1
        winners = compete(patterns, units, counts, self.learning_rate, self.conscience)
        for seen, winner in enumerate(winners, start=int(self.wins_.sum()) + 1):
            self._recorder.add(Step(units.copy(), seen, winner))
        self.cluster_centers_, self.wins_, self.history_ = units, counts - 1, self._recorder.steps
        self.labels_ = assign(X, units)[0]


class KohonenMap(CenterClusterer):
    """A self-organising map: competitive learning in which the winner drags its neighbours.

    The units sit on a grid. For each pattern every unit moves by w ← w + η h (x - w), where
    h = exp(-g²/2r²) and g is its distance from the winner on the grid. Over `n_steps` patterns
    the radius r shrinks geometrically, and η falls likewise to a fiftieth of its first value.
    There is no stopping rule. The limit is 10,000 units.

    Parameters
    ----------
    shape : (rows, columns)
        The grid. Unit j is at row j // columns and column j % columns. (1, k) is a chain.
    learning_rate : float
        The first η, in (0, 1].
    radius, final_radius : float
        The first and the last r, in grid steps. The first is by default half of the longer side.
    init : "random", or array of shape (rows × columns, n)
        Where the units start: on patterns drawn at random, or at the points given.
    n_steps : int
        The number of patterns presented, in shuffled passes through X.
    random_state : int, optional

    Attributes
    ----------
    cluster_centers_ : array of shape (rows × columns, n)
    positions_ : array of shape (rows × columns, 2)
        Each unit's row and column, so that `positions_[predict(X)]` puts patterns on the map.
    labels_ : array of shape (m,)
    history_ : list of (centers, seen, winner)
        Up to 500 evenly spaced steps.

    Examples
    --------
    >>> chain = KohonenMap((1, 5), random_state=0).fit(np.linspace(0, 1, 100)[:, None])
    >>> steps = np.diff(chain.cluster_centers_.ravel())
    >>> bool((steps > 0).all() or (steps < 0).all())  # the chain lies in order along the line
    True
    """

    def __init__(
        self,
        shape: tuple[int, int] = (8, 8),
        *,
        learning_rate: float = 0.5,
        radius: float | None = None,
        final_radius: float = 0.5,
        init: Data = "random",
        n_steps: int = 5000,
        random_state: Seed = None,
    ) -> None:
        self.shape = shape
        self.learning_rate = learning_rate
        self.radius = radius
        self.final_radius = final_radius
        self.init = init
        self.n_steps = n_steps
        self.random_state = random_state

    def fit(self, X: Data, y: Data = None) -> Self:
        """Lay the map over the patterns (m, n). y is ignored."""
        X = check_magnitude(check_unlabelled(self, X))
        self._check_parameters()
        rng, grid = generator(self.random_state), np.argwhere(np.ones(self.shape))
        radius = max(self.shape) / 2 if self.radius is None else self.radius
        radii = np.geomspace(radius, self.final_radius, self.n_steps)
        rates = self.learning_rate * np.geomspace(1, FINAL_RATE, self.n_steps)
        units, places = self._start(X, len(grid), rng), grid.astype(float)

        recorder = recorder_for(units.size)
        recorder.add(Step(units.copy(), 0, -1))
        winners = organise(shuffled(X, rng), units, squared_distances(places, places), rates, radii)
        for seen, winner in enumerate(winners, start=1):
            recorder.add(Step(units.copy(), seen, winner))
        self.cluster_centers_, self.positions_, self.history_ = units, grid, recorder.steps
        self.labels_ = assign(X, units)[0]
        return self

    def _check_parameters(self) -> None:
        if not isinstance(self.shape, tuple | list) or len(self.shape) != 2:
            raise ValueError(f"shape must be a pair, (rows, columns), not {self.shape!r}.")
        for side in self.shape:
            check_integer("Each side in shape", side)
        check_square("A Kohonen map", self.shape[0] * self.shape[1], "units")
        check_real("learning_rate", self.learning_rate, high=1, strict=True)
        if self.radius is not None:
            check_real("radius", self.radius, low=0.001)
        check_real("final_radius", self.final_radius, low=0.001)
        check_integer("n_steps", self.n_steps)

    def _start(self, X: Matrix, k: int, rng: np.random.Generator) -> Matrix:
        if not isinstance(self.init, str):
            return check_centers("init", self.init, (k, X.shape[1]))
        check_choice("init", self.init, ["random"])
        return X[rng.choice(len(X), k, replace=k > len(X))]
