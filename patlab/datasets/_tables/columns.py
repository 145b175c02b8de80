"""Deciding whether each column holds numbers or categories."""

import math
from collections.abc import Collection

import pandas as pd

from patlab._errors import UserError
from patlab.datasets._tables.numbers import GAPS, NUMERIC_GAPS, decimal_marks, is_number, parse


def type_columns(
    text: pd.DataFrame,
    decimal: str | None,
    separator: str | None,
    categorical: Collection[str],
    missing: Collection[str],
    notes: list[str],
) -> pd.DataFrame:
    """Floats where most cells are numbers and categories elsewhere, with NaN for gaps."""
    distinct = {name: text[name].unique().tolist() for name in text}
    marks = {name: decimal_marks(cells) for name, cells in distinct.items()}
    everywhere = set[str]().union(*marks.values())
    if decimal is None and "," in everywhere:
        notes.append("Commas in numbers are decimal marks.")
    continental = separator == ";"  # where 1.250 may well be a thousand and more
    columns = {}
    for name, cells in distinct.items():
        column, given = text[name], [cell for cell in cells if not _is_marked(cell, missing)]
        present = [cell for cell in given if cell.lower() not in NUMERIC_GAPS]
        words = [cell for cell in present if not is_number(cell)]
        if (
            name in categorical
            or 2 * column.isin(words).sum() > column.isin(present).sum()
            or (not present and len({c.lower() for c in given} - GAPS) > 1)
        ):
            names = sorted(cell for cell in given if cell.lower() not in GAPS)
            columns[name] = column.where(column.isin(names)).astype(pd.CategoricalDtype(names))
            continue
        mark = decimal or _decimal_mark(column, present, marks[name] or everywhere, continental)
        values = {cell: parse(cell, mark) for cell in present}
        for cell, value in values.items():
            if value is None or not math.isfinite(value):
                raise UserError(
                    f"{_place(column, cell)} is no finite number, unlike the rest of its column. "
                    "Mend it, or set the option `missing`, `categorical`, `decimal` or `drop`."
                )
        columns[name] = column.map(values).astype(float)
    return pd.DataFrame(columns)


def _is_marked(cell: str, missing: Collection[str]) -> bool:
    """Whether the user named this as a gap; -999 covers -999.0 too."""
    value = parse(cell, ".") if missing else None
    return cell in missing or (value is not None and any(parse(m, ".") == value for m in missing))


def _decimal_mark(column: pd.Series, cells: list[str], proven: set[str], continental: bool) -> str:
    if len(proven) == 1:
        return min(proven)
    for cell in cells:
        if ("," in cell or ("." in cell and (continental or proven))) and is_number(cell):
            raise UserError(
                f"{_place(column, cell)} leaves the decimal mark in doubt. "
                "Set the option `decimal` to '.' or ','."
            )
    return "."


def _place(column: pd.Series, cell: str) -> str:
    return f"On line {(column == cell).idxmax()}, {cell[:40]!r} in the column {column.name!r}"
