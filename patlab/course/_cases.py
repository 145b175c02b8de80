"""The three kinds of test that `check` runs. Sheets store calls to these: keep them stable."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Case:
    """A small input, the right result, and the wrong results that have a known cause.

    Parameters
    ----------
    given : dict, optional
        The arguments, passed in order; their names appear in messages. Lists arrive as numpy
        arrays. Without `given`, the answer is a value and is itself compared.
    expect : value or function
        The right result, or a function that says whether a result is right.
    mistakes : list of (value or function, hint)
        Known wrong results, each with the hint that it earns.
    hint : str
        For a wrong result that is none of those.
    """

    given: Mapping[str, Any] | None = None
    _: KW_ONLY
    expect: Any
    mistakes: Sequence[tuple[Any, str]] = ()
    hint: str = ""

    def __post_init__(self) -> None:
        if not (self.given is None or isinstance(self.given, Mapping)):
            raise TypeError("A Case takes its arguments as a dict, such as {'x': [1, 2]}.")
        for mistake in self.mistakes:
            if not (
                isinstance(mistake, tuple | list)
                and len(mistake) == 2
                and isinstance(mistake[1], str)
            ):
                raise TypeError("Each of a Case's mistakes is a pair: (wrong result, hint).")


@dataclass(frozen=True)
class Property:
    """Something that every right answer satisfies.

    Parameters
    ----------
    holds : function
        Receives the student's function (or a copy of the value) and returns True or False.
    hint : str
        Says what should have held.
    """

    holds: Callable[[Any], Any]
    _: KW_ONLY
    hint: str


@dataclass(frozen=True)
class Hidden:
    """Random inputs that the student never sees. Put it between the hidden-test markers.

    Parameters
    ----------
    given : function
        Receives a seeded numpy generator and returns a dict of arguments, as for a Case.
    expect : function
        Receives those arguments and returns what a Case would expect for them.
    hint : str
        All that a failure reports.
    repeats : int
        The number of inputs.
    """

    given: Callable[[np.random.Generator], Mapping[str, Any]]
    _: KW_ONLY
    expect: Callable[..., Any]
    hint: str
    repeats: int = 5

    def __post_init__(self) -> None:
        if self.repeats < 1:
            raise ValueError("A Hidden test needs at least one repeat.")
