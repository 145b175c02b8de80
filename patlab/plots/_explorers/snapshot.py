"""The whole state of an object, saved so that it can be put back or compared.

A snapshot copies every dict, list, set and array that can be reached from the object, attributes
included. It knows none of them by name, so there is no property of a figure that it can forget.
"""

import io
import itertools
import pickle
import weakref
from collections.abc import Collection
from enum import Enum
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from matplotlib.transforms import TransformNode

CONSTANTS = (type(None), int, float, str, bytes, Enum, np.generic, type, FunctionType, ModuleType)
LIBRARIES = {"builtins", "collections", "datetime", "functools", "matplotlib", "numpy"}


class Snapshot:
    """Everything that can be reached from `root`, as it is now."""

    def __init__(self, root: object) -> None:
        self._known: dict[int, object] = {}
        self._collections: list[tuple[Any, Any]] = []  # each with its copy
        self._arrays: list[tuple[Any, Any]] = []
        waiting = [root]
        while waiting:
            thing = waiting.pop()
            if id(thing) in self._known or isinstance(thing, CONSTANTS):
                continue
            self._known[id(thing)] = thing
            if isinstance(thing, dict | list | set):
                self._collections.append((thing, thing.copy()))
            if isinstance(thing, dict | list | set | tuple):
                waiting += thing.values() if isinstance(thing, dict) else thing
            elif isinstance(thing, np.ndarray) and thing.flags.writeable:
                self._arrays.append((thing, thing.copy()))
            elif hasattr(thing, "__dict__") and not isinstance(thing, MethodType):
                waiting.append(vars(thing))

    def restore(self) -> None:
        """Undo every change."""
        for collection, copy in self._collections:
            if isinstance(collection, list):
                collection[:] = copy
            elif collection or copy:
                collection.clear()
                collection.update(copy)
        for array, copy in self._arrays:
            array[...] = copy

    def changes(self, ignored: Collection[object]) -> bytes | None:
        """A description of all that has changed, apart from the `ignored` objects."""
        skipped = {id(part) for thing in ignored for part in (thing, vars(thing))}
        changed = []
        for collection, copy in self._collections:
            if not _equal(collection, copy) and id(collection) not in skipped:
                entries = [e for e in _changed(collection, copy) if skipped.isdisjoint(map(id, e))]
                changed += [id(collection), entries] if entries or copy else []
        theirs = {id(value) for thing in ignored for value in vars(thing).values()}
        arrays = b"".join(array.tobytes() for array, _ in self._arrays if id(array) not in theirs)
        return self.describe([changed, arrays])

    def describe(self, thing: object) -> bytes | None:
        """Bytes that are the same only for things that act the same, or None if there are none.

        The parts of `thing` that the snapshot holds are named, not described.
        """
        file = io.BytesIO()
        try:
            _Describer(file, self._known).dump(thing)
        except Exception:  # an object may refuse to be pickled with any error
            return None
        return file.getvalue()


class _Describer(pickle.Pickler):
    """Writes pickles that are only compared, and never loaded."""

    def __init__(self, file: io.BytesIO, known: Collection[int]) -> None:
        super().__init__(file)
        self._known = known

    def reducer_override(self, thing: Any) -> Any:
        if id(thing) in self._known:
            return int, (id(thing),)
        if isinstance(thing, itertools.count):
            return str, (repr(thing),)
        if isinstance(thing, TransformNode):  # without its dict of the transforms that follow it
            return type(thing), (), [v for v in vars(thing).values() if not isinstance(v, dict)]
        maker = thing if isinstance(thing, type | FunctionType) else type(thing)
        if maker.__module__.partition(".")[0] not in LIBRARIES:
            raise pickle.PicklingError("Its code may read a global variable.")
        return NotImplemented


def _entries(mapping: dict[Any, Any]) -> list[tuple[Any, Any]]:
    """A dict's items, without weak references: they only say who wants to hear of changes."""
    return [item for item in mapping.copy().items() if type(item[1]) is not weakref.ref]


def _changed(collection: Any, copy: Any) -> list[tuple[Any, ...]]:
    """The keys that a dict has lost and its new items, or all that a list or set now holds."""
    if not isinstance(collection, dict):
        return [(item,) for item in collection]
    lost = [(key,) for key, _ in _entries(copy) if key not in collection]
    return [*lost, *((k, v) for k, v in _entries(collection) if k not in copy or copy[k] is not v)]


def _equal(this: Any, that: Any) -> bool:
    try:
        return bool(this == that)
    except ValueError:  # they hold different arrays
        return False
