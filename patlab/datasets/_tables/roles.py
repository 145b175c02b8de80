"""Which column is the target, and which are no features at all."""

import re
from typing import NamedTuple

import numpy as np

from patlab._core.errors import UserError
from patlab.datasets._tables.table import UNNAMED, Reading, Table, find_column, listed

TARGET_NAME = re.compile(
    r"(?i)class|classes|(class[ _]?)?labels?|target|y|outcome|diagnosis|species"
)
ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|id[ _.-].*|unnamed: [\d.]+)|.*[a-z](Id|ID)")
# These may also name a quantity, such as "body mass index" or "cell number".
SERIAL_NAME = re.compile(r"(?i:index|idx|row|case|subject|#|(.*[ _.-])?n[or]\.?)|.*[a-z]N[or]")

_DATE = r"\d{1,4}([-/.])(\d\d?|[A-Za-z]{3})\1\d{1,4}"
_TIME = r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AP]M|Z|[+-]\d\d:?\d\d)?"
DATE_OR_TIME = re.compile(rf"{_DATE}([ T]{_TIME})?|{_TIME}")


class Summary(NamedTuple):
    """What the role of a column is judged by."""

    present: int
    distinct: int  # 0 unless its values are whole numbers or codes
    low: float
    high: float


def summaries(table: Table) -> dict[str, Summary]:
    X = table.X
    missing, distinct = np.isnan(X), np.zeros(X.shape[1], dtype=int)
    low, high = np.fmin.reduce(X), np.fmax.reduce(X)
    whole = (missing | np.equal(X, np.floor(X))).all(axis=0) & np.isfinite([low, high]).all(axis=0)
    ordered = np.sort(X.T[whole])
    distinct[whole] = 1 + (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1)
    return dict(zip(table.names, map(Summary, len(X) - missing.sum(axis=0), distinct, low, high)))


def useless_columns(table: Table, columns: dict[str, Summary], kept: set[str]) -> dict[str, str]:
    """The columns that say nothing about a pattern's class, each with the reason."""
    headed = not all(UNNAMED.fullmatch(name) for name in table.names)
    reasons = {name: _why_useless(name, columns[name], table, headed) for name in columns}
    return {name: reason for name, reason in reasons.items() if reason and name not in kept}


def _why_useless(name: str, column: Summary, table: Table, headed: bool) -> str | None:
    present, count, low, high = column
    if not present:
        return "it is empty"
    if headed and UNNAMED.fullmatch(name) and name != "column 0" and present < len(table.X) / 10:
        return "it has no name and is almost empty"
    variety = count / present
    many = count > 20 or variety > 0.5  # too many values for classes
    if words := table.categories.get(name):
        if all(map(DATE_OR_TIME.fullmatch, words)):
            return "it holds dates or times"
        if (variety > 0.9 and present >= 10) or (variety > 0.5 and present > 100):
            return "its text is different in most rows"
        return "it is an id" if many and ID_NAME.fullmatch(name) else None
    if (many and ID_NAME.fullmatch(name)) or (variety > 0.9 and SERIAL_NAME.fullmatch(name)):
        return "it is an id"
    consecutive = variety == 1 and count >= 10 and high - low == count - 1
    if consecutive or (many and headed and name == "column 0"):  # as pandas and R write an index
        return "it numbers the rows"
    if name == "column 0" and variety > 0.85 and low >= 10_000:
        return "it looks like an id"
    return None


def choose_target(
    table: Table, asked: str | int | None, columns: dict[str, Summary], reading: Reading
) -> str | None:
    """The target's name. New patterns, which are read like a training table, may have none."""
    if asked is not None:
        name, reason = find_column(table.names, asked), "as asked"
    elif reading.like is not None:
        if reading.like.target_name not in table.names:
            return None
        name, reason = reading.like.target_name, "as in the training table"
    else:
        name, reason = table.target or _guess_target(table, columns)
    reading.notes.append(f"The target is {name!r}, {reason}.")
    return name


def _guess_target(table: Table, columns: dict[str, Summary]) -> tuple[str, str]:
    """The target and the reason for choosing it. Where the signs disagree, the user is asked."""
    words = table.categories
    labels = [
        name
        for name, (present, count, _, _) in columns.items()
        if 2 <= count <= max(2, present / 2) and (name in words or count <= 20)
    ]
    named = [name for name in columns if TARGET_NAME.fullmatch(name)]
    named = [name for name in named if name.lower() != "y" or name in labels]  # not a coordinate
    varied = [name for name, column in columns.items() if column.low < column.high]
    if not varied:
        raise UserError("No column has more than one value.")
    first, last = varied[0], varied[-1]
    if len(named) == 1:
        return named[0], "by its name"
    if len(labels) == 1 and labels[0] in (first, last):
        return labels[0], "as the only column that looks like classes"
    if (
        last in labels
        and (not named or last in named)
        and columns[last].present > 0.98 * len(table.X)
    ):
        first_is_as_likely = first in labels and (
            columns[first].distinct <= columns[last].distinct
            or (first in words and last not in words)
        )
        if not first_is_as_likely:
            return last, "as the last column"
    raise UserError(
        "Which column is to be predicted? Set the option `target` to its name or position. "
        f"The likeliest are {listed(labels or list(columns))}."
    )
