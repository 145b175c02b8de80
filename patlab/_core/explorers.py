"""The explorers that are alive in this kernel, which is how `patlab verify` finds them."""

from typing import Any
from weakref import WeakValueDictionary

EXPLORERS: WeakValueDictionary[str, Any] = WeakValueDictionary()  # in order of creation
