"""A student may call a variable `min` or `range`. A check's own code still needs Python's."""

import builtins
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Shadows:
    """The notebook's variables that have the name of a built-in, other than the answer."""

    def __init__(self, notebook: dict[str, Any], answer: str) -> None:
        self._notebook = notebook
        self._away: dict[str, Any] = {}
        self.names = [
            name
            for name, value in notebook.items()
            if name != answer and name[0] != "_" and getattr(builtins, name, value) is not value
        ]

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Take them out of the notebook for this block."""
        self._away = {name: self._notebook.pop(name) for name in self.names}
        try:
            yield
        finally:
            self._notebook |= self._away
            self._away = {}

    @contextmanager
    def restored(self) -> Iterator[None]:
        """Put them back while the student's own code runs."""
        self._notebook |= self._away
        try:
            yield
        finally:
            self._away = {name: self._notebook.pop(name) for name in self._away}
