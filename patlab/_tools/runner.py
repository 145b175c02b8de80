"""Running cells in order, so that one which hangs or kills the kernel costs only itself."""

import math
from pathlib import Path
from threading import Event
from typing import Self

from patlab._tools.kernel import Kernel, Result


class Runner:
    """Runs code in `folder`, allowing each cell `timeout` seconds and `memory` gigabytes.

    When a cell breaks a limit, the next one gets a new kernel, in which the cells that had
    finished are run again first. Another thread can end the run by setting `stop`.
    """

    def __init__(
        self, folder: Path, timeout: float, memory: float = math.inf, stop: Event | None = None
    ) -> None:
        self._folder, self._limits = folder, (timeout, memory, stop or Event())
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
        result = self._ready().run(source, *self._limits)
        if result.stopped:
            self._close()
        elif replay:
            self._finished.append(source)
        return result

    def _ready(self) -> Kernel:
        while self._kernel is None:
            self._kernel = Kernel(self._folder)
            for index, source in enumerate(self._finished):
                if self._kernel.run(source, *self._limits).stopped:
                    del self._finished[index]  # it was fine once, but not twice
                    self._close()
                    break
        return self._kernel

    def _close(self) -> None:
        if self._kernel:
            self._kernel.close()
            self._kernel = None
