"""The genetic algorithm: selection, crossover and mutation of a population of candidates."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np

from patlab._core.types import Seed
from patlab._core.validation import check_integer, generator
from patlab.optimize._random_search import Candidate, Minimum, Variation, best_visited, check_cost

Crossover: TypeAlias = Callable[[Candidate, Candidate, np.random.Generator], Candidate]


def evolve(
    costs_of: Callable[[list[Candidate]], list[float]],
    population: list[Candidate],
    crossover: Crossover,
    mutate: Variation,
    rng: np.random.Generator,
) -> Iterator[tuple[Candidate, float]]:
    """Yield the best member of each generation, and its cost."""
    costs = costs_of(population)
    while True:
        best = int(np.argmin(costs))
        yield population[best], costs[best]
        # Tournament selection: each parent is the fitter of two members drawn at random.
        a, b = rng.integers(len(population), size=(2, len(population) - 1, 2))
        parents = np.where(np.take(costs, a) <= np.take(costs, b), a, b)
        children = [mutate(crossover(population[i], population[j], rng), rng) for i, j in parents]
        population, costs = [population[best], *children], [costs[best], *costs_of(children)]


def genetic_algorithm(
    cost: Callable[[Any], Any],
    population: Iterable[Candidate],
    crossover: Crossover,
    mutate: Variation,
    *,
    n_generations: int = 50,
    vectorized: bool = False,
    random_state: Seed = None,
) -> Minimum:
    """Breed a population: the fitter members become parents, and the best always survives.

    There is no test of convergence: the search runs for `n_generations`.

    Parameters
    ----------
    cost : function of a candidate
        Lower is better. Infinity marks a candidate as forbidden.
    population : two or more candidates, such as the rows of a matrix
        The first generation. Every later one has the same size.
    crossover : function (mother, father, rng) -> candidate
    mutate : function (candidate, rng) -> candidate
        Both draw from the numpy generator, and must leave their arguments as they are.
    vectorized : bool
        If true, `cost` takes a list of candidates and returns a cost for each.

    Returns
    -------
    Minimum
        With `x`, `cost` and `history`, a list of (step, x, cost) for each generation's best.

    Examples
    --------
    >>> found = genetic_algorithm(
    ...     lambda x: (x - 7) ** 2,
    ...     population=range(-10, 0),
    ...     crossover=lambda mother, father, rng: (mother + father) // 2,
    ...     mutate=lambda x, rng: x + int(rng.integers(-2, 3)),
    ...     random_state=0,
    ... )
    >>> found
    Minimum(x=7, cost=0.0)
    """
    members = list(population)
    check_integer("The size of the population", len(members), low=2)
    check_integer("n_generations", n_generations)

    def costs_of(candidates: list[Candidate]) -> list[float]:
        values = cost(candidates) if vectorized else map(cost, candidates)
        costs = [check_cost(value) for value in values]
        if len(costs) != len(candidates):
            raise ValueError(f"cost gave {len(costs)} values for {len(candidates)} candidates.")
        return costs

    path = evolve(costs_of, members, crossover, mutate, generator(random_state))
    return best_visited(path, n_generations)
