"""Which column is the target, and which are no features at all."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from patlab._core.errors import UserError
from patlab._core.types import Data
from patlab.datasets._tables.rows import Reading
from patlab.datasets._tables.table import UNNAMED, Table, find_column, listed

TARGET_NAME = re.compile(
    r"(?i)class|classes|(class[ _]?)?labels?|target|y|outcome|diagnosis|species"
)
ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|id[ _.-].*|unnamed: [\d.]+)|.*[a-z](Id|ID)")
# These may also name a quantity, such as "body mass index" or "cell number".
SERIAL_NAME = re.compile(r"(?i:index|idx|row|case|subject|#|(.*[ _.-])?n[or]\.?)|.*[a-z]N[or]")

_DATE = r"\d{1,4}([-/.])(\d\d?|[A-Za-z]{3})\1\d{1,4}"
_TIME = r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AP]M|Z|[+-]\d\d:?\d\d)?"
DATE_OR_TIME = re.compile(rf"{_DATE}([ T]{_TIME})?|{_TIME}")


def useless_columns(table: Table, kept: Collection[str]) -> dict[str, str]:
    """The columns that say nothing about a pattern's class, each with the reason."""
    headed = not all(UNNAMED.fullmatch(name) for name in table.names)
    return {
        name: reason
        for name, column in zip(table.names, table.X.T)
        if name not in kept
        and (reason := _why_useless(name, column, table.categories.get(name), headed))
    }


def _why_useless(name: str, column: Data, words: list[str] | None, headed: bool) -> str | None:
    values = column[~np.isnan(column)]
    if not len(values):
        return "it is empty"
    if headed and UNNAMED.fullmatch(name) and name != "column 0" and len(values) < len(column) / 10:
        return "it has no name and is almost empty"
    if not are_whole(values):
        return None
    count = len(pd.unique(values))
    variety = count / len(values)
    many = count > 20 or variety > 0.5  # too many values for classes
    if words:
        if all(map(DATE_OR_TIME.fullmatch, words)):
            return "it holds dates or times"
        if (variety > 0.9 and len(values) >= 10) or (variety > 0.5 and len(values) > 100):
            return "its text is different in most rows"
        return "it is an id" if many and ID_NAME.fullmatch(name) else None
    if (many and ID_NAME.fullmatch(name)) or (variety > 0.9 and SERIAL_NAME.fullmatch(name)):
        return "it is an id"
    consecutive = variety == 1 and count >= 10 and np.ptp(values) == count - 1
    if consecutive or (many and headed and name == "column 0"):  # as pandas and R write an index
        return "it numbers the rows"
    if name == "column 0" and variety > 0.85 and values.min() >= 10_000:
        return "it looks like an id"
    return None


def are_whole(values: Data) -> bool:
    return bool((np.isfinite(values) & (values == np.floor(values))).all())


def choose_target(
    table: Table, asked: str | int | None, left_out: Collection[str], reading: Reading
) -> str | None:
    """The target's name. New patterns, which are read like a training table, may have none."""
    if asked is not None:
        name, reason = find_column(table.names, asked), "as asked"
    elif reading.like is not None:
        if reading.like.target_name not in table.names:
            return None
        name, reason = reading.like.target_name, "as in the training table"
    else:
        name, reason = table.target or _guess_target(table, left_out)
    reading.notes.append(f"The target is {name!r}, {reason}.")
    return name


def _guess_target(table: Table, left_out: Collection[str]) -> tuple[str, str]:
    """The target and the reason for choosing it. Where the signs disagree, the user is asked."""
    values = {n: x[~np.isnan(x)] for n, x in zip(table.names, table.X.T) if n not in left_out}
    counts, words = {name: len(np.unique(x)) for name, x in values.items()}, table.categories
    labels = [
        name
        for name, x in values.items()
        if 2 <= counts[name] <= max(2, len(x) / 2)
        and (name in words or (counts[name] <= 20 and are_whole(x)))
    ]
    named = [name for name in values if TARGET_NAME.fullmatch(name)]
    named = [name for name in named if name.lower() != "y" or name in labels]  # not a coordinate
    varied = [name for name in values if counts[name] > 1]
    if not varied:
        raise UserError("No column has more than one value.")
    first, last = varied[0], varied[-1]
    if len(named) == 1:
        return named[0], "by its name"
    if len(labels) == 1 and labels[0] in (first, last):
        return labels[0], "as the only column that looks like classes"
    if last in labels and (not named or last in named) and len(values[last]) > 0.98 * len(table.X):
        first_is_as_likely = first in labels and (
            counts[first] <= counts[last] or (first in words and last not in words)
        )
        if not first_is_as_likely:
            return last, "as the last column"
    raise UserError(
        "Which column is to be predicted? Set the option `target` to its name or position. "
        f"The likeliest are {listed(labels or list(values))}."
    )
