"""A record of an iterative method's steps that cannot outgrow memory."""

from typing import Generic, TypeVar

Step = TypeVar("Step")


class Recorder(Generic[Step]):
    """Keep every step of a short run, and evenly spaced steps of a long one.

    The first and the last step are always kept, so a replay starts and ends where the run did.

    >>> recorder = Recorder(limit=5)
    >>> for step in range(10):
    ...     recorder.add(step)
    >>> recorder.steps
    [0, 4, 8, 9]
    """

    def __init__(self, limit: int = 500) -> None:
        self._limit = limit
        self._stride = 1
        self._count = 0
        self._kept: list[Step] = []
        self._tail: list[Step] = []

    def add(self, step: Step) -> None:
        """Offer the next step. It is stored as it is, so it must not be changed afterwards."""
        if self._count % self._stride == 0 and len(self._kept) == self._limit - 1:
            self._kept, self._stride = self._kept[::2], 2 * self._stride
        if self._count % self._stride == 0:
            self._kept.append(step)
            self._tail = []
        else:
            self._tail = [step]
        self._count += 1

    @property
    def steps(self) -> list[Step]:
        """At most `limit` steps, in order."""
        return self._kept + self._tail
