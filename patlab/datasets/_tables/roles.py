"""Which column is the target, and which are no features at all."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from patlab._errors import UserError

TARGET_NAME = re.compile(
    r"(?i)class|classes|(class[ _]?)?labels?|target|y|outcome|diagnosis|species"
)
ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|index|idx|row|no\.?|#|unnamed: 0)|.*[a-z](Id|ID)")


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


def listed(names: Sequence[str], most: int = 12) -> str:
    """Names for a message, with the middle left out if there are many."""
    shown = [repr(name) for name in names]
    return ", ".join(shown if len(shown) <= most else [*shown[: most - 2], "...", shown[-1]])


def why_useless(column: pd.Series, first: bool) -> str | None:
    """Why a column says nothing about a pattern's class, or None if it may."""
    values = column.dropna()
    if values.empty:
        return "it is empty"
    variety = values.nunique() / len(values)
    if column.dtype == "category":
        unique = variety > 0.9 and len(values) >= 10 or variety > 0.5 and len(values) > 100
        return "its text is different in most rows" if unique else None
    if (values % 1).any():
        return None
    if ID_NAME.fullmatch(str(column.name)) and variety > 0.5:
        return "it is an id"
    if first and len(values) >= 10 and values.iloc[0] <= 1 and (np.diff(values) == 1).all():
        return "it numbers the rows"
    if first and column.name == "column 0" and variety > 0.85 and values.min() >= 10_000:
        return "it looks like an id"
    return None


def guess_target(table: pd.DataFrame) -> tuple[str, str]:
    """The target and the reason for choosing it. Where the signs disagree, the user is asked."""
    labels = [name for name in table if _holds_labels(table[name])]
    named = [name for name in table if TARGET_NAME.fullmatch(name)]
    named = [name for name in named if name.lower() != "y" or name in labels]  # not a coordinate
    varied = [name for name in table if table[name].nunique() > 1]
    if not varied:
        raise UserError("No column has more than one value.")
    first, last = varied[0], varied[-1]
    if len(named) == 1:
        return named[0], "by its name"
    if len(labels) == 1 and labels[0] in (first, last):
        return labels[0], "as the only column that looks like classes"
    if last in labels and (not named or last in named) and table[last].notna().mean() > 0.98:
        rival = first in labels and (
            table[first].nunique() <= table[last].nunique()
            or (table[first].dtype == "category" and table[last].dtype != "category")
        )
        if not rival:
            return last, "as the last column"
    raise UserError(
        "Which column is to be predicted? Set the option `target` to its name or position. "
        f"The likeliest are {listed(labels or list(table))}."
    )


def _holds_labels(column: pd.Series) -> bool:
    values = column.dropna()
    few = 2 <= values.nunique() <= max(2, len(values) / 2)
    return few and (
        column.dtype == "category" or (values.nunique() <= 20 and not (values % 1).any())
    )
