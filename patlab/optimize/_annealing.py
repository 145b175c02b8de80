"""Simulated annealing: a random search that accepts fewer and fewer rises in cost as it cools."""

from collections.abc import Iterator

import numpy as np

from patlab._core.types import Seed
from patlab._core.validation import check_integer, check_real, generator
from patlab.optimize._random_search import (
    Candidate,
    Cost,
    Minimum,
    Variation,
    best_visited,
    check_cost,
)


def anneal(
    cost: Cost,
    x: Candidate,
    neighbour: Variation,
    temperature: float,
    cooling: float,
    rng: np.random.Generator,
) -> Iterator[tuple[Candidate, float]]:
    """Yield the current candidate and its cost, at the start and after each proposal."""
    current = cost(x)
    while True:
        yield x, current
        proposal = neighbour(x, rng)
        proposed = cost(proposal)
        # An exponential variable of mean T exceeds a rise δ with probability exp(-δ/T).
        if proposed <= current + rng.exponential(temperature):
            x, current = proposal, proposed
        temperature *= cooling


def simulated_annealing(
    cost: Cost,
    start: Candidate,
    neighbour: Variation,
    *,
    temperature: float = 1.0,
    cooling: float = 0.995,
    n_steps: int = 1000,
    random_state: Seed = None,
) -> Minimum:
    """Accept every change that lowers the cost, and a rise of δ with probability exp(-δ/T).

    The temperature T slowly falls. There is no test of convergence: the search takes `n_steps`
    steps and returns the best candidate that it has seen.

    Parameters
    ----------
    cost : function of a candidate
        Lower is better. Infinity marks a candidate as forbidden.
    start : a candidate, of any type
    neighbour : function (candidate, rng) -> candidate
        A small random change, drawn from the numpy generator. It must return a new object.
    temperature : float
        T at the start, in the units of the cost. With 0, no rise is ever accepted.
    cooling : float
        T is multiplied by this after each step.

    Returns
    -------
    Minimum
        With `x`, `cost` and `history`, a list of (step, x, cost) that begins with `start`.

    Examples
    --------
    >>> def nudge(x, rng):
    ...     return x + int(rng.choice([-1, 1]))
    >>> simulated_annealing(lambda x: (x - 7) ** 2, 0, nudge, random_state=0)
    Minimum(x=7, cost=0.0)
    """
    check_real("temperature", temperature)
    check_real("cooling", cooling, high=1, strict=True)
    check_integer("n_steps", n_steps)
    rng = generator(random_state)
    path = anneal(lambda x: check_cost(cost(x)), start, neighbour, temperature, cooling, rng)
    return best_visited(path, n_steps)
