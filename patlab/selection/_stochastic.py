"""Annealing and the genetic algorithm, given moves that suit subsets."""

from functools import partial
from typing import Any

import numpy as np

from patlab._core.types import Seed
from patlab._core.validation import check_integer, check_real, generator
from patlab.optimize import genetic_algorithm, simulated_annealing
from patlab.selection._scoreboard import Score, Scoreboard, Scored, SearchResult, Subset


def flip(subset: Subset, rng: np.random.Generator, n: int) -> Subset:
    """Add or remove one feature at random, unless that would leave none."""
    return tuple(sorted(set(subset) ^ {int(rng.integers(n))})) or subset


def swap(subset: Subset, rng: np.random.Generator, n: int) -> Subset:
    """Exchange a random member for a random non-member, if there is one."""
    outsiders = sorted(set(range(n)) - set(subset))
    if not outsiders:
        return subset
    leaving, joining = subset[rng.integers(len(subset))], outsiders[rng.integers(len(outsiders))]
    return tuple(sorted(set(subset) ^ {leaving, joining}))


def crossover(mother: Subset, father: Subset, rng: np.random.Generator, size: int | None) -> Subset:
    """Keep the features that the parents share, and choose at random among those of only one."""
    shared, unshared = set(mother) & set(father), sorted(set(mother) ^ set(father))
    count = rng.binomial(len(unshared), 0.5) if size is None else size - len(shared)
    return tuple(sorted(shared.union(rng.permutation(unshared)[:count].tolist()))) or mother


def random_subset(rng: np.random.Generator, n: int, size: int | None) -> Subset:
    """A subset of the given size, or else of a size that is itself drawn at random."""
    return tuple(sorted(rng.permutation(n)[: size or rng.integers(1, n + 1)].tolist()))


def as_result(board: Scoreboard, found: Any) -> SearchResult:
    """The optimisers lower a cost, which is minus the score."""
    for visit in found.history:
        board.visit(Scored(visit.x, -visit.cost))
    return board.result()


def annealing_search(
    score: Score,
    n_features: int,
    size: int | None = None,
    *,
    temperature: float | None = None,
    cooling: float = 0.995,
    n_steps: int = 1000,
    random_state: Seed = None,
    progress: bool = True,
) -> SearchResult:
    """Change one feature at random, and accept a fall of δ with probability exp(-δ/T).

    A move swaps two features if `size` is given, and otherwise adds or removes one. Each step
    depends on the last, so there is no `n_jobs`. The other arguments and the result are those
    of `forward_search`.

    Parameters
    ----------
    temperature : float, optional
        T at the start, in the units of the score. By default, the mean change of the score
        along a random walk of 20 moves.
    cooling : float
        T is multiplied by this after each of the `n_steps` steps.

    Examples
    --------
    >>> annealing_search(sum, 10, size=3, random_state=0).subset
    (7, 8, 9)
    """
    rng, move = generator(random_state), partial(flip if size is None else swap, n=n_features)
    board = Scoreboard(score, n_features, size, None, progress)
    walk = [random_subset(rng, n_features, size)]
    if temperature is None:
        for _ in range(20):
            walk.append(move(walk[-1], rng))
        finite = [value for value in board.scores(walk) if np.isfinite(value)]
        temperature = float(np.abs(np.diff(finite)).mean()) if len(finite) > 1 else 1.0
    found = simulated_annealing(
        lambda subset: -board.scores([subset])[0],
        walk[0],
        move,
        temperature=temperature,
        cooling=cooling,
        n_steps=n_steps,
        random_state=rng,
    )
    return as_result(board, found)


def genetic_search(
    score: Score,
    n_features: int,
    size: int | None = None,
    *,
    population_size: int = 30,
    n_generations: int = 30,
    mutation_rate: float | None = None,
    random_state: Seed = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> SearchResult:
    """Breed subsets: a child mixes the features of two good parents, and then mutates.

    The history holds the best member of each generation. The other arguments and the result
    are those of `forward_search`.

    Parameters
    ----------
    mutation_rate : float, optional
        A child undergoes a binomial number of random moves, with this chance for each of the
        n features (each of its own, if `size` is given and the moves are swaps). The default
        makes one move on average.

    Examples
    --------
    >>> genetic_search(sum, 10, size=3, random_state=0).subset
    (7, 8, 9)
    """
    check_integer("population_size", population_size, low=2)
    if mutation_rate is not None:
        check_real("mutation_rate", mutation_rate, high=1)
    rng, move, genes = generator(random_state), flip if size is None else swap, size or n_features

    def mutate(subset: Subset, rng: np.random.Generator) -> Subset:
        for _ in range(rng.binomial(genes, 1 / genes if mutation_rate is None else mutation_rate)):
            subset = move(subset, rng, n_features)
        return subset

    board = Scoreboard(score, n_features, size, n_jobs, progress)
    found = genetic_algorithm(
        lambda subsets: np.negative(board.scores(subsets)),
        [random_subset(rng, n_features, size) for _ in range(population_size)],
        partial(crossover, size=size),
        mutate,
        n_generations=n_generations,
        vectorized=True,
        random_state=rng,
    )
    return as_result(board, found)
