"""Noticing that an answer calls the ready-made function that it was meant to replace."""

import inspect
import pkgutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType, ModuleType
from typing import Any


class Watch:
    """Watches calls for forbidden modules, classes and functions, given by their dotted names.

    It sees what runs and not what is written, so another name for the same thing hides nothing.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self.seen: str | None = None
        self._modules: list[str] = []
        self._targets: dict[Any, str] = {}
        for name in names:
            try:
                target = pkgutil.resolve_name(name)
            except (ImportError, AttributeError, ValueError):
                raise ValueError(f"forbid names {name!r}, which cannot be imported.") from None
            if isinstance(target, ModuleType):
                self._modules.append(f"{target.__name__}.")
            elif inspect.isbuiltin(target):
                self._targets[target] = name
            elif codes := _codes(target):
                self._targets |= dict.fromkeys(codes, name)
            else:
                raise ValueError(f"forbid names {name!r}, whose calls Python cannot observe.")

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Set `seen` to the first forbidden thing that is called in this block."""
        previous = sys.getprofile()
        if self._modules or self._targets:
            sys.setprofile(self._notice)
        try:
            yield
        finally:
            sys.setprofile(previous)

    def _notice(self, frame: FrameType, event: str, argument: Any) -> None:
        if self.seen or event not in ("call", "c_call"):
            return
        name = self._targets.get(frame.f_code if event == "call" else argument)
        if event == "call" and not name:
            module = f"{frame.f_globals.get('__name__')}."
            name = next((m.rstrip(".") for m in self._modules if module.startswith(m)), None)
        if name and not _importing(frame):
            self.seen = name


def _codes(target: Any) -> list[CodeType]:
    members = vars(target).values() if inspect.isclass(target) else [target]
    functions = [inspect.unwrap(member) for member in members if callable(member)]
    return [function.__code__ for function in functions if hasattr(function, "__code__")]


def _importing(frame: FrameType | None) -> bool:
    """Importing a library runs some of its code, which is not yet a use of it."""
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None
