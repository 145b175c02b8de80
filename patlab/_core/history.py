"""A record of an iterative method's steps that cannot outgrow memory."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Generic, NamedTuple, TypeVar

from patlab._core.validation import check_integer

Step = TypeVar("Step")

MAX_STEPS = 500
MAX_NUMBERS = 2**20  # in all the steps of one history together: 8 MB


class Recorder(Generic[Step]):
    """Keep every step of a short run, and evenly spaced steps of a long one.

    The first and the last step are always kept, so a replay starts and ends where the run did.

    >>> recorder = Recorder(limit=5)
    >>> for step in range(10):
    ...     recorder.add(step)
    >>> recorder.steps
    [0, 4, 8, 9]
    """

    def __init__(self, limit: int = MAX_STEPS) -> None:
        self.limit = limit
        self._stride = 1
        self._count = 0
        self._kept: list[Step] = []
        self._tail: list[Step] = []

    def add(self, step: Step) -> None:
        """Offer the next step. It is stored as it is, so it must not be changed afterwards."""
        self._tail = [step]
        if self._count % self._stride == 0 and len(self._kept) == self.limit - 1:
            self._kept, self._stride = self._kept[::2], 2 * self._stride
        if self._count % self._stride == 0:
            self._kept.append(self._tail.pop())
        self._count += 1

    @property
    def steps(self) -> list[Step]:
        """At most `limit` steps, in order."""
        return self._kept + self._tail


def recorder_for(step_size: int) -> Recorder[Any]:
    """A recorder for steps of so many numbers each. The larger they are, the fewer it keeps."""
    return Recorder(min(max(MAX_NUMBERS // step_size, 3), MAX_STEPS))


class Run(NamedTuple):
    """What `follow` saw of a run."""

    history: list[Any]
    n_iter: int  # passes through the algorithm's loop, counting the last, which changes nothing
    n_updates: int  # steps after the start
    converged: bool  # whether it ended before its cap


def follow(steps: Iterator[Any], max_iter: int, recorder: Recorder[Any]) -> Run:
    """Record an algorithm's start, and then its steps until it ends or has taken `max_iter`."""
    check_integer("max_iter", max_iter)
    count = 0
    for step in islice(steps, max_iter + 1):
        recorder.add(step)
        count += 1
    return Run(recorder.steps, min(count, max_iter), count - 1, next(steps, None) is None)
