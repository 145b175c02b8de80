"""Running cells in order, so that one which hangs or kills the kernel costs only itself."""

import math
import time
from pathlib import Path
from threading import Event
from typing import Self

from patlab._tools.kernel import Kernel, Result
from patlab._tools.sandbox import Sandbox


class Runner:
    """Runs code in `folder`, allowing each cell `timeout` seconds and `memory` gigabytes.

    When a cell breaks a limit, the next one gets a new kernel, in which the cells that had
    finished are run again first. All of this may take `total_timeout` seconds, after which no
    cell is run. Another thread can end the run by setting `stop`.
    """

    def __init__(
        self,
        folder: Path,
        timeout: float,
        memory: float = math.inf,
        stop: Event | None = None,
        total_timeout: float = math.inf,
        sandbox: Sandbox | None = None,
    ) -> None:
        self._folder, self._sandbox = folder, sandbox
        self._timeout, self._memory, self._stop = timeout, memory, stop or Event()
        self._total_timeout, self._deadline = total_timeout, math.inf
        self._kernel: Kernel | None = None
        self._finished: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._close()

    def run(self, source: str, replay: bool = True) -> Result:
        """Run one cell. Without `replay` it is left out of a recovery, as a check can be."""
        if not source.strip():
            return Result()
        while self._kernel is None and self._time_left() > 0:
            self._start()
        result = self._execute(source)
        if replay and not result.stopped:
            self._finished.append(source)
        return result

    def _start(self) -> None:
        self._kernel = Kernel(self._folder, self._sandbox)
        # The clock starts once the first kernel is ready.
        self._deadline = min(self._deadline, time.monotonic() + self._total_timeout)
        for index, source in enumerate(self._finished):
            if self._execute(source).stopped:
                del self._finished[index]  # it was fine once, but not twice
                return

    def _execute(self, source: str) -> Result:
        late = f"the notebook as a whole had reached its time limit of {self._total_timeout:g} s"
        result, seconds = Result(stopped=late), min(self._timeout, self._time_left())
        if self._kernel and seconds > 0:
            result = self._kernel.run(source, seconds, self._memory, self._stop)
        if result.stopped:
            if self._time_left() <= 0:
                result.stopped = late
            self._close()
        return result

    def _time_left(self) -> float:
        return self._deadline - time.monotonic()

    def _close(self) -> None:
        if self._kernel:
            self._kernel.close()
            self._kernel = None
