"""Minimising by trial and error: simulated annealing and a genetic algorithm.

Neither needs a gradient, or knows what a candidate is. The caller says how to vary one, so the
same code searches subsets of features and vectors of weights.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from patlab._history import Recorder
from patlab._typing import Seed
from patlab._validation import check_integer, check_real, generator

Candidate: TypeAlias = Any
Cost: TypeAlias = Callable[[Candidate], float]
Variation: TypeAlias = Callable[[Candidate, np.random.Generator], Candidate]
Crossover: TypeAlias = Callable[[Candidate, Candidate, np.random.Generator], Candidate]


class Visit(NamedTuple):
    """Where a search stood at one step, or the best member of one generation."""

    step: int
    x: Candidate
    cost: float


@dataclass(frozen=True)
class Minimum:
    """The cheapest candidate that was met, its cost, and at most 500 evenly spaced visits."""

    x: Candidate
    cost: float
    history: list[Visit] = field(repr=False)


def anneal(
    cost: Cost,
    x: Candidate,
    neighbour: Variation,
    temperature: float,
    cooling: float,
    rng: np.random.Generator,
) -> Iterator[tuple[Candidate, float]]:
    """Yield the present candidate and its cost, at the start and after each proposal."""
    present = cost(x)
    while True:
        yield x, present
        proposal = neighbour(x, rng)
        proposed = cost(proposal)
        # An exponential variable of mean T exceeds a rise δ with probability exp(-δ/T).
        if proposed <= present + rng.exponential(temperature):
            x, present = proposal, proposed
        temperature *= cooling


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
        # Each parent is the fitter of two members drawn at random.
        a, b = rng.integers(len(population), size=(2, len(population) - 1, 2))
        couples = np.where(np.take(costs, a) <= np.take(costs, b), a, b)
        children = [mutate(crossover(population[i], population[j], rng), rng) for i, j in couples]
        population, costs = [population[best], *children], [costs[best], *costs_of(children)]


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
    """Wander downhill, but accept a rise of δ with probability exp(-δ/T), as T slowly falls.

    There is no test of convergence: the search spends its `n_steps` and returns the best that
    it met.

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
    path = anneal(lambda x: _number(cost(x)), start, neighbour, temperature, cooling, rng)
    return _follow(path, n_steps)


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

    There is no test of convergence: the search spends its `n_generations`.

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
        costs = [_number(value) for value in values]
        if len(costs) != len(candidates):
            raise ValueError(f"cost gave {len(costs)} values for {len(candidates)} candidates.")
        return costs

    path = evolve(costs_of, members, crossover, mutate, generator(random_state))
    return _follow(path, n_generations)


def _number(cost: float) -> float:
    if math.isnan(cost):
        raise ValueError("cost returned NaN, which cannot be compared. Use inf for 'forbidden'.")
    return float(cost)


def _follow(path: Iterator[tuple[Candidate, float]], n_steps: int) -> Minimum:
    recorder: Recorder[Visit] = Recorder()
    best = Visit(0, *next(path))
    recorder.add(best)
    for step, (x, cost) in enumerate(islice(path, n_steps), start=1):
        recorder.add(visit := Visit(step, x, cost))
        if cost < best.cost:
            best = visit
    return Minimum(best.x, best.cost, recorder.steps)
