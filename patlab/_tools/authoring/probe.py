"""Move every control of every explorer. `patlab verify` runs this in a lecture's kernel."""

import json
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from patlab._core.explorers import EXPLORERS

Explorer: TypeAlias = Any  # what `explore` returns


def report() -> None:
    """Print, as JSON, how many explorers and controls there are and what is wrong with them."""
    explorers = list(EXPLORERS.values())
    faults = [f"explorer {e.function.__name__}: {fault}" for e in explorers for fault in probe(e)]
    controls = sum(len(explorer.values) for explorer in explorers)
    print(json.dumps({"explorers": len(explorers), "controls": controls, "faults": faults}))


def probe(explorer: Explorer) -> list[str]:
    """The errors, warnings and dead controls of one explorer."""
    start, faults = explorer.values, dict[str, str]()

    def picture(values: dict[str, Any]) -> bytes | None:
        explorer.set(**start | values)
        if not explorer.problem:
            return _inside_axes(explorer)
        where = ", ".join(f"{name} = {value!r}" for name, value in values.items()) or "the start"
        faults.setdefault(explorer.problem, f"at {where}: {explorer.problem}")
        return None

    first = _inside_axes(explorer)
    if picture({}) not in (first, None):
        faults["unsteady"] = (
            "the same settings now give another picture: it draws new random data, "
            "or a later cell changed a variable that it uses"
        )
    for name, control in explorer._controls.items():
        values = list(dict.fromkeys([*control.probes, start[name]]))
        for others in _settings(explorer, name):
            pictures = {picture(others | {name: value}) for value in values}
            if len(pictures) > 1 or None in pictures:
                break
        else:
            faults[name] = f"the control {name} changes nothing inside the axes"
    explorer.set(**start)
    return list(faults.values())


def _settings(explorer: Explorer, name: str) -> Iterator[dict[str, Any]]:
    """The start, then each other control moved alone: a control may matter only in some modes."""
    yield {}
    for other, control in explorer._controls.items():
        if other != name:
            yield from ({other: value} for value in control.probes)


def _inside_axes(explorer: Explorer) -> bytes:
    pixels = explorer._canvas.pixels[::-1]  # matplotlib counts rows from the bottom
    boxes = [np.round(ax.bbox.extents).astype(int).clip(0) for ax in explorer._canvas.axes]
    return b"".join(pixels[y0 + 1 : y1 - 1, x0 + 1 : x1 - 1].tobytes() for x0, y0, x1, y1 in boxes)
