"""Timing an explorer's controls inside a lecture's kernel, with any version of patlab."""

import time
from statistics import median
from typing import Any

import numpy as np
from IPython import get_ipython


def explorers() -> dict[str, Any]:
    """The explorers of the notebook that has run in this kernel, by name."""
    variables = get_ipython().user_ns.values()
    return {v.function.__name__: v for v in variables if type(v).__name__ == "Explorer"}


def milliseconds(widget: Any, values: list[Any]) -> list[float]:
    """The processor time of each move, from setting the value to having sent the picture."""
    times = []
    for value in values:
        if value != widget.value:
            start = time.process_time()
            widget.value = value
            times.append(1000 * (time.process_time() - start))
    return times


def sweep(control: Any, moves: int) -> list[Any]:
    """Up to so many different values. A value met before may be quicker, as its layout is kept."""
    widget, low, high = control.widget, control.probes[0], control.probes[-1]
    if hasattr(widget, "base"):  # the first release's logarithmic slider
        return np.geomspace(low, high, moves).tolist()
    if hasattr(widget, "step"):
        values = np.arange(low, high + widget.step / 2, widget.step).clip(low, high).tolist()
    else:
        values = [o[1] if isinstance(o, tuple) else o for o in getattr(widget, "options", [])]
    return values[:: -(-len(values) // moves)] if values else control.probes


def control_times(explorer: Any, moves: int) -> list[float]:
    """For each control, the median milliseconds of about so many moves across its range."""
    start, times = explorer.values, []
    for control in explorer._controls.values():
        values = sweep(control, moves)
        times.append(median(milliseconds(control.widget, values * -(-moves // len(values)))))
        explorer.set(**start)
    return times
