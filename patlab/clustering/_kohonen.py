"""Kohonen's self-organising map: units on a grid, where a winner's neighbours learn with it."""

from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np

from patlab._core.arrays import squared_distances
from patlab._core.history import follow, recorder_for
from patlab._core.types import Data, Matrix, Seed, Vector
from patlab._core.validation import (
    check_choice,
    check_data,
    check_integer,
    check_magnitude,
    check_memory,
    check_real,
    generator,
)
from patlab.clustering._centers import CenterClusterer, nearest_center, starting_centers
from patlab.clustering._competitive import Step, shuffled

FINAL_RATE = 0.02  # of a map's first learning rate


def self_organise(
    patterns: Iterable[Vector], units: Matrix, grid: Matrix, rates: Vector, radii: Vector
) -> Iterator[Step]:
    """Move each pattern's winner, and its neighbours on the grid (k, 2), towards the pattern."""
    grid_distances = squared_distances(grid, grid)
    yield Step(units, 0, -1)
    for seen, (x, rate, radius) in enumerate(zip(patterns, rates, radii), start=1):
        differences = x - units
        winner = int(np.vecdot(differences, differences).argmin())
        neighbourhood = np.exp(grid_distances[winner] / (-2 * radius**2))
        units = units + (rate * neighbourhood)[:, None] * differences
        yield Step(units, seen, winner)


class KohonenMap(CenterClusterer):
    """A self-organising map: competitive learning in which the winner's neighbours learn too.

    The units sit on a grid. For each pattern every unit moves by w ← w + η h (x - w), where
    h = exp(-g²/2r²) and g is its distance from the winner on the grid. Over `n_steps` patterns
    the radius r shrinks geometrically, and η falls likewise to a fiftieth of its first value.
    There is no stopping rule.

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
        X = check_magnitude(check_data(self, X))
        self._check_parameters()
        rng, grid = generator(self.random_state), np.argwhere(np.ones(self.shape))
        radius = max(self.shape) / 2 if self.radius is None else self.radius
        radii = np.geomspace(radius, self.final_radius, self.n_steps)
        rates = self.learning_rate * np.geomspace(1, FINAL_RATE, self.n_steps)
        units = starting_centers(X, len(grid), self.init, rng)
        steps = self_organise(shuffled(X, rng), units, grid.astype(float), rates, radii)
        self.history_ = follow(steps, self.n_steps, recorder_for(units.size)).history
        self.cluster_centers_, self.positions_ = self.history_[-1].centers, grid
        self.labels_ = nearest_center(X, self.cluster_centers_)
        return self

    def _check_parameters(self) -> None:
        if not isinstance(self.shape, tuple | list) or len(self.shape) != 2:
            raise ValueError(f"shape must be a pair, (rows, columns), not {self.shape!r}.")
        for side in self.shape:
            check_integer("Each side in shape", side)
        check_memory("A Kohonen map", self.shape[0] * self.shape[1], "units")
        check_real("learning_rate", self.learning_rate, high=1, strict=True)
        if self.radius is not None:
            check_real("radius", self.radius, low=0.001)
        check_real("final_radius", self.final_radius, low=0.001)
        check_integer("n_steps", self.n_steps)
        if isinstance(self.init, str):
            check_choice("init", self.init, ["random"])
