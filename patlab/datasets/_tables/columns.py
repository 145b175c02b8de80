"""Deciding whether each column holds numbers or categories."""

import math
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from patlab._core.errors import UserError
from patlab.datasets._tables.numbers import (
    MISSING,
    NUMERIC_MISSING,
    decimal_marks,
    is_number,
    parse,
)
from patlab.datasets._tables.rows import Reading
from patlab.datasets._tables.table import Table, listed

QUANTITY = re.compile(r"[<>≤≥~($€£ -]*\d+(,\d+)*(\.\d+)?\D*")  # 50 kg, <0.1, (1,200)


def type_columns(text: pd.DataFrame, is_text: dict[str, bool], reading: Reading) -> Table:
    """Floats where most cells are numbers and codes elsewhere, unless `is_text` says which."""
    distinct = {name: text[name].unique().tolist() for name in text}
    proven = {name: decimal_marks(cells) for name, cells in distinct.items()}
    everywhere = set[str]().union(*proven.values())
    if not everywhere and reading.separator == reading.earlier.get("separator"):
        everywhere = set(reading.earlier.get("marks", ()))
    reading.marks = {reading.decimal} if reading.decimal else everywhere
    X, categories, marks, markers = np.empty(text.shape), {}, {}, set[str]()
    for i, (name, cells) in enumerate(distinct.items()):
        column, given = text[name], [c for c in cells if not _is_marked(c, reading.missing)]
        if is_text[name] if name in is_text else _holds_text(column, given):
            categories[name] = values = sorted(c for c in given if c.lower() not in MISSING)
            X[:, i] = column.map({value: code for code, value in enumerate(values)})
            if name not in is_text:
                reading.notes += _remark_on_quantities(name, values)
        else:
            values = [cell for cell in given if cell.lower() not in NUMERIC_MISSING]
            marks[name] = reading.decimal or _decimal_mark(
                column, values, proven[name] or everywhere, reading.separator
            )
            X[:, i] = _as_numbers(column, values, marks[name])
        markers |= set(given) - {"", *values}

    if reading.decimal is None:
        reading.notes += _remarks_on_marks(marks, distinct, mixed=len(everywhere) > 1)
    if markers:
        reading.notes.append(f"Read as missing values: {listed(sorted(markers))}.")
    return Table(X, list(text), categories, text.get)


def _is_marked(cell: str, missing: Collection[str]) -> bool:
    """Whether the user named this as missing; -999 covers -999.0 and -999,0 too."""
    if not missing:
        return False
    value = parse(cell, ".")
    value = parse(cell, ",") if value is None else value
    return cell in missing or (value is not None and any(parse(m, ".") == value for m in missing))


def _holds_text(column: pd.Series, distinct: list[str]) -> bool:
    """Whether words fill most rows, or are too many and various to be typos among numbers."""
    present = [cell for cell in distinct if cell.lower() not in NUMERIC_MISSING]
    if not present:  # "none" against "unknown", say
        return len({cell.lower() for cell in distinct} - MISSING) > 1
    words = [cell for cell in present if not is_number(cell)]
    if sum(word[0].isalpha() for word in words) > max(20, len(present) / 10):
        return True
    return bool(words) and column.isin(words).sum() > column.isin(present).sum() / 2


def _decimal_mark(
    column: pd.Series, cells: list[str], proven: set[str], separator: str | None
) -> str:
    if len(proven) == 1:
        return min(proven)
    # 1.250 may be a thousand and more where semicolons separate the cells, or beside 950.
    hundreds = separator != "," and any(len(cell) == 3 and cell.isdecimal() for cell in cells)
    points_in_doubt = proven or separator == ";" or hundreds
    for cell in cells:
        if ("," in cell or ("." in cell and points_in_doubt)) and is_number(cell):
            raise UserError(
                f"{_place(column, cell)} leaves the decimal mark in doubt. "
                "Set the option `decimal` to '.' or ','."
            )
    return "."


def _as_numbers(column: pd.Series, cells: list[str], mark: str) -> pd.Series:
    """These cells as floats and all others as NaN, if they are numbers in one unit."""
    values = {cell: parse(cell, mark) for cell in cells}
    for cell, value in values.items():
        if value is None or not math.isfinite(value):
            raise UserError(
                f"{_place(column, cell)} is no finite number, unlike the rest of its column. "
                "Correct it, or set the option `missing`, `categorical`, `decimal` or `drop`."
            )
    if re.search("[%$€£¥]", "".join(cells)):
        units = {re.sub("[^%$€£¥]", "", cell): cell for cell in cells[::-1] if values[cell]}
        if "%" not in units:  # 5 beside $5 is plain enough, but 0.25 beside 25% is not
            units.pop("", None)
        if len(units) > 1:
            one, other, *_ = units.values()
            raise UserError(
                f"{_place(column, one)} is not in the same unit as {other!r}. "
                "Correct it, or set the option `categorical` or `drop`."
            )
    return column.map(values).astype(float)


def _remark_on_quantities(name: str, values: list[str]) -> list[str]:
    """Say why a column that its owner thinks of as numbers is not."""
    if sum(bool(QUANTITY.fullmatch(value)) for value in values) <= max(10, len(values) / 2):
        return []
    examples = [value for value in values if not is_number(value)][:1]
    return [f"{name!r} is read as text, not numbers, for cells like {c[:40]!r}." for c in examples]


def _remarks_on_marks(marks: dict[str, str], cells: dict[str, list[str]], mixed: bool) -> list[str]:
    """Say where a comma or a point was not read as Python would read it."""
    remarks = []
    if commas := [name for name, mark in marks.items() if mark == ","]:
        where = listed(commas) if mixed else "numbers"
        remarks.append(f"Commas in {where} are decimal marks.")
    for word, sign in [("Commas", ","), ("Points", ".")]:
        grouped = [
            name
            for name, mark in marks.items()
            if mark != sign and any(sign in cell and is_number(cell) for cell in cells[name])
        ]
        if grouped:
            remarks.append(f"{word} in {listed(grouped)} mark thousands (option `decimal`).")
    return remarks


def _place(column: pd.Series, cell: str) -> str:
    return f"On line {(column == cell).idxmax()}, {cell[:40]!r} in the column {column.name!r}"
