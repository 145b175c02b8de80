"""One method beside a peer, on the same work."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np

Job = Callable[[], Any]


@dataclass(frozen=True)
class Race:
    """`setup(scale)` makes the data, at a lecture's size for scale 1, and returns two jobs:
    ours and the peer's. `agreement` says in a few words how their results compare.

    `group` is "slider" for fitting and then predicting a 150 × 150 grid, "digits" for one fit
    on the digits, "measure" for a rate or a curve, "search" for a wrapper, "large" for a job
    far beyond a lecture's size, and "method" for anything else. `scales` are the sizes to run.
    """

    name: str
    peer: str
    setup: Callable[[int], tuple[Job, Job]]
    agreement: Callable[[Any, Any], str]
    group: str = "method"
    scales: tuple[int, ...] = (1, 10)


def same_labels(ours: Any, theirs: Any) -> str:
    """The share of patterns that get the same label."""
    return f"{np.mean(np.asarray(ours) == np.asarray(theirs)):.1%} same"


def largest_gap(ours: Any, theirs: Any) -> str:
    """The largest difference between two arrays of numbers."""
    return f"within {np.max(np.abs(np.subtract(ours, theirs))):.0e}"


def both_values(ours: float, theirs: float) -> str:
    """Two figures of merit, for methods whose solution is not unique."""
    return f"{ours:.3g} and {theirs:.3g}"


def grid(X: Any, side: int = 150) -> Any:
    """The points at which a plot of decision regions asks for predictions."""
    axes = np.linspace(X.min(axis=0), X.max(axis=0), side).T
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)


def seconds(*jobs: Job, budget: float = 0.6) -> list[float]:
    """Each job's median processor time. They take turns, so a busy machine slows all alike."""
    times: list[list[float]] = [[] for _ in jobs]
    while len(times[0]) < 25 and sum(map(sum, times)) < budget:
        for job, taken in zip(jobs, times):
            start = time.process_time()
            job()
            taken.append(time.process_time() - start)
    return [median(taken) for taken in times]


def traced(job: Job) -> tuple[Any, float]:
    """A job's result, and the peak megabytes that Python and numpy allocated for it."""
    tracemalloc.start()
    try:
        return job(), tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
