"""What the steps hand to each other: the options, the rows, and the typed columns."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from patlab._core.errors import UserError
from patlab._core.types import Data
from patlab.datasets._dataset import Dataset

Row: TypeAlias = tuple[int, list[str]]  # the line's number, and its cells
MAX_CELLS = 10_000_000
UNNAMED = re.compile(r"column \d+")


@dataclass
class Reading:
    """The options for one file, and what has been found out about it so far."""

    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)  # the decimal marks that the file uses
    from_zero: bool = False  # whether LIBSVM's indices start at 0
    like: Dataset | None = None
    earlier: dict[str, Any] = field(default_factory=dict)  # the record of the file of `like`

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise UserError(f"The option `decimal` must be '.' or ',', not {self.decimal!r}.")
        if not isinstance(self.header, bool | None):
            raise UserError(f"The option `header` must be True or False, not {self.header!r}.")

    def follow(self, like: Dataset) -> None:
        self.like, self.earlier = like, like._reading or {"columns": like.feature_names}
        self.missing += self.earlier.get("missing", [])

    def record(self, columns: list[str]) -> dict[str, Any]:
        """What a later file needs to know of this one. It is pickled, so its keys must stay."""
        found = {key: getattr(self, key) for key in ("separator", "missing", "marks", "from_zero")}
        return self.earlier or found | {"columns": columns}


@dataclass
class Table:
    """X holds every column: numbers, codes of categories, and NaN. `text` gives one as written."""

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


def filled(cells: list[str]) -> list[str]:
    """The cells of a row that are not empty."""
    return list(filter(None, cells))


def has_two(cells: list[str]) -> bool:
    """Whether at least two cells are filled. The rest of a wide row is not looked at."""
    return len(list(islice(filter(None, cells), 2))) == 2


def check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise UserError(f"It has more than the limit of {MAX_CELLS:,} cells.")
