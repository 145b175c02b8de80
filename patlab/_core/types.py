"""Names for the kinds of array that the methods pass around."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Matrix: TypeAlias = NDArray[np.floating[Any]]  # two dimensions; in X, a row is a pattern
Vector: TypeAlias = NDArray[np.floating[Any]]  # one dimension
Indices: TypeAlias = NDArray[np.integer[Any]]  # positions, or classes coded 0, 1, 2, ...
Mask: TypeAlias = NDArray[np.bool_]
Labels: TypeAlias = NDArray[Any]  # classes as the user names them
Data: TypeAlias = Any  # not validated yet: an array, a list, a data frame, a sparse matrix
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None
Kernel: TypeAlias = Callable[[Matrix, Matrix], Matrix]
Loss: TypeAlias = Callable[[Data, Data], Any]  # (y, f) -> the loss L, and ∂L/∂f
Objective: TypeAlias = Callable[..., tuple[float, Vector]]  # (w) or (w, rows) -> R, ∂R/∂w
