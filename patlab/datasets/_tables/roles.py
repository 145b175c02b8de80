"""Which column is the target, and which are no features at all."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from patlab._core.errors import UserError

TARGET_NAME = re.compile(
    r"(?i)class|classes|(class[ _]?)?labels?|target|y|outcome|diagnosis|species"
)
ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|id[ _.-].*|unnamed: [\d.]+)|.*[a-z](Id|ID)")
# These may also name a quantity, such as "body mass index" or "cell number".
SERIAL_NAME = re.compile(r"(?i:index|idx|row|case|subject|#|(.*[ _.-])?n[or]\.?)|.*[a-z]N[or]")
UNNAMED = re.compile(r"column \d+")

_DATE = r"\d{1,4}([-/.])(\d\d?|[A-Za-z]{3})\1\d{1,4}"
_TIME = r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AP]M|Z|[+-]\d\d:?\d\d)?"
DATE_OR_TIME = re.compile(rf"{_DATE}([ T]{_TIME})?|{_TIME}")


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


def useless_columns(table: pd.DataFrame) -> dict[str, str]:
    """The columns that say nothing about a pattern's class, each with the reason."""
    headed = not all(UNNAMED.fullmatch(name) for name in table)
    reasons = {name: _why_useless(name, table[name], headed) for name in table}
    return {name: reason for name, reason in reasons.items() if reason}


def _why_useless(name: str, column: pd.Series, headed: bool) -> str | None:
    values = column.dropna()
    if values.empty:
        return "it is empty"
    if headed and UNNAMED.fullmatch(name) and name != "column 0" and len(values) < len(column) / 10:
        return "it has no name and is almost empty"
    count = values.nunique()
    variety = count / len(values)
    many = count > 20 or variety > 0.5  # too many values for classes
    if column.dtype == "category":
        if all(DATE_OR_TIME.fullmatch(str(value)) for value in column.cat.categories):
            return "it holds dates or times"
        if (variety > 0.9 and len(values) >= 10) or (variety > 0.5 and len(values) > 100):
            return "its text is different in most rows"
        return "it is an id" if many and ID_NAME.fullmatch(name) else None
    numbers = values.to_numpy()
    if not np.isfinite(numbers).all() or (numbers % 1).any():
        return None
    if (many and ID_NAME.fullmatch(name)) or (variety > 0.9 and SERIAL_NAME.fullmatch(name)):
        return "it is an id"
    consecutive = variety == 1 and count >= 10 and np.ptp(numbers) == count - 1
    if consecutive or (many and headed and name == "column 0"):  # as pandas and R write an index
        return "it numbers the rows"
    if name == "column 0" and variety > 0.85 and numbers.min() >= 10_000:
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
        first_is_as_likely = first in labels and (
            table[first].nunique() <= table[last].nunique()
            or (table[first].dtype == "category" and table[last].dtype != "category")
        )
        if not first_is_as_likely:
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
