"""Every column of a file, before any is chosen as the target or a feature."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from patlab._core.errors import UserError
from patlab._core.types import Data

UNNAMED = re.compile(r"column \d+")


@dataclass
class Table:
    """X holds numbers, codes of categories, and NaN. `text` gives a column as it was written."""

    X: Data
    names: list[str]
    categories: dict[str, list[str]]
    text: Callable[[str], Data] = lambda name: None  # None if the format does not keep it
    target: tuple[str, str] | None = None  # and the reason, if the format has a place for it

    def named(self, columns: Sequence[str | int]) -> set[str]:
        return {find_column(self.names, column) for column in columns}

    def column(self, name: str) -> Data:
        column = self.X[:, self.names.index(name)]
        return column.toarray().ravel() if sparse.issparse(column) else column

    def coded(self, name: str) -> tuple[Data, list[str]]:
        """A column as codes, with -1 where it is missing, and the names that they stand for."""
        column = self.column(name)
        if name in self.categories:
            return np.nan_to_num(column, nan=-1).astype(int), self.categories[name]
        values = np.unique(column[~np.isnan(column)])
        return np.where(np.isnan(column), -1, values.searchsorted(column)), list(map(str, values))


def find_column(names: Sequence[str], wanted: str | int) -> str:
    """The column with this name, whatever its case, or else at this position from 0."""
    if isinstance(wanted, str):
        alike = [name for name in names if name.casefold() == wanted.strip().casefold()]
        if wanted in names or len(alike) == 1:
            return wanted if wanted in names else alike[0]
    if re.fullmatch(r"-?\d+", str(wanted)) and -len(names) <= int(wanted) < len(names):
        return names[int(wanted)]
    raise UserError(
        f"It has no column {wanted!r}. Give a position from 0 to {len(names) - 1}, "
        f"or one of {listed(names)}."
    )


def listed(names: Collection[object]) -> str:
    """Names for a message, with the middle left out if there are many."""
    shown = [repr(name) for name in names]
    return ", ".join(shown if len(shown) <= 12 else [*shown[:10], "...", shown[-1]])
