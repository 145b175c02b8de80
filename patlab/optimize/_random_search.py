"""What simulated annealing and the genetic algorithm share: minimising by trial and error.

Neither needs a gradient, or knows what a candidate is. The caller says how to vary one, so the
same code searches subsets of features and vectors of weights.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from patlab._core.history import Recorder

Candidate: TypeAlias = Any
Cost: TypeAlias = Callable[[Candidate], float]
Variation: TypeAlias = Callable[[Candidate, np.random.Generator], Candidate]


class Visit(NamedTuple):
    """Where a search stood at one step, or the best member of one generation."""

    step: int
    x: Candidate
    cost: float


@dataclass(frozen=True)
class Minimum:
    """The best candidate that was seen, its cost, and at most 500 evenly spaced visits."""

    x: Candidate
    cost: float
    history: list[Visit] = field(repr=False)


def check_cost(cost: float) -> float:
    """A cost as a float. NaN is refused, since it is neither better nor worse than anything."""
    if math.isnan(cost):
        raise ValueError("cost returned NaN, which cannot be compared. Use inf for 'forbidden'.")
    return float(cost)


def best_visited(path: Iterator[tuple[Candidate, float]], n_steps: int) -> Minimum:
    """Follow a search for so many steps, and keep the candidate of lowest cost."""
    recorder: Recorder[Visit] = Recorder()
    best = Visit(0, *next(path))
    recorder.add(best)
    for step, (x, cost) in enumerate(islice(path, n_steps), start=1):
        recorder.add(visit := Visit(step, x, cost))
        if cost < best.cost:
            best = visit
    return Minimum(best.x, best.cost, recorder.steps)
