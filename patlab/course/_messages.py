"""How a check describes inputs and results to the student."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from patlab.course._matching import shape_of


def inputs(given: Mapping[str, Any]) -> str:
    """The start of a sentence that names each argument."""
    *first, last = [f"{name} = {brief(value)}" for name, value in given.items()] or ["no arguments"]
    return f"For {', '.join(first)} and {last}" if first else f"For {last}"


def form_hint(got: Any, expected: Any) -> str:
    """What is wrong with the form of a result, whatever the question, or ""."""
    if got is None:
        return "A function that ends without `return` gives None. Printing is not returning."
    found, wanted = shape_of(got), shape_of(expected)
    if found is None or wanted is None:
        return ""
    if found != wanted:
        names = [
            f"an array of shape {shape}" if shape else "a single number"
            for shape in (found, wanted)
        ]
        return "That is {}, where {} is wanted.".format(*names)
    holds_integers = isinstance(got, np.ndarray) and got.dtype.kind in "iu"
    if holds_integers and np.array_equal(got, np.trunc(np.real(expected))):
        return "Your array holds integers, so any fractions are cut off. Make it one of floats."
    return ""


def brief(value: Any) -> str:
    """A value as a student would type it, cut short if it is long."""
    if isinstance(value, np.ndarray | np.generic):
        if value.size > 200:
            return f"an array of shape {value.shape}"
        value = value.tolist()
    if isinstance(value, float):
        return repr(float(f"{value:.6g}"))
    if isinstance(value, list | tuple):
        items = ", ".join(brief(item) for item in value[:200])
        text = f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    elif isinstance(value, dict):
        text = "{" + ", ".join(f"{brief(k)}: {brief(v)}" for k, v in value.items()) + "}"
    else:
        text = (
            f"the function {getattr(value, '__name__', '')}"
            if callable(value) and hasattr(value, "__name__")
            else repr(value)
        )
    return text if len(text) <= 240 else f"{text[:240]}…"
