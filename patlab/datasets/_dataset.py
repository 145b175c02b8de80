"""The record that every loader and generator returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from patlab._core.types import Data


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Patterns, their labels, and what is known about them. It unpacks as ``X, y``.

    Attributes
    ----------
    X : array or CSR matrix of shape (m, n)
        Floats, with NaN where a value is missing and categories coded 0, 1, 2, ...
    y : array of shape (m,), or None
        The labels or targets, if there are any.
    feature_names : list of n str
    description : str
        What the data are, and whom to credit.
    categories : dict
        For each categorical column of X, by position, the names that its codes stand for.
    image_shape : (height, width), or None
        How to reshape a row (digits) or a column (a photograph) into a picture.
    groups : array of m str, or None
        The group of each pattern, such as its patient, if `read_table` was given their column.
    target_name : str or None
        The column of the file that `y` was read from.
    spellings : dict or None
        For each value of `y`, its text in that file, such as "+1" for 1.

    Examples
    --------
    >>> from patlab.datasets import load_iris
    >>> X, y = load_iris()
    >>> X.shape, y.shape
    ((150, 4), (150,))
    """

    X: Data
    y: Data
    feature_names: list[str]
    description: str
    categories: dict[int, list[str]] = field(default_factory=dict)
    image_shape: tuple[int, int] | None = None
    # Older pickles lack the fields below, and so find these defaults on the class.
    groups: Data = None
    target_name: str | None = None
    spellings: dict[Any, str] | None = None
    _reading: dict[str, Any] | None = None  # what `read_table(like=...)` needs to know of the file

    def __iter__(self) -> Iterator[Any]:
        return iter((self.X, self.y))

    def __repr__(self) -> str:
        return f"<Dataset of {self.X.shape[0]} patterns and {self.X.shape[1]} features>"

    @classmethod
    def _from_frame(cls, table: Data) -> Self:
        """A data frame of numbers and categories as floats, with each category as its code."""
        X, categories = np.empty(table.shape), {}
        for i, (_, column) in enumerate(table.items()):
            if column.dtype == "category":
                categories[i] = [str(name) for name in column.cat.categories]
                column = column.cat.codes.where(column.notna())
            X[:, i] = column.to_numpy(float, na_value=np.nan)
        return cls(X, None, list(map(str, table)), "", categories)
