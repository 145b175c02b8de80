"""The parts of `marking.py`: the namespace in which checks run, and what they may report."""

from typing import Any

REPORT = "application/vnd.patlab.report+json"  # the kind of output in which `inside.py` replies


def call(function: str, *arguments: Any) -> str:
    """The code that calls a function of `inside.py`, whatever the student's names stand for."""
    return f"__import__('importlib').import_module('{__name__}.inside').{function}(*{arguments!r})"
