"""Deciding whether each column holds numbers or categories."""

import math
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from patlab._core.errors import UserError
from patlab._core.types import Matrix
from patlab.datasets._tables.numbers import (
    MISSING,
    NUMERIC_MISSING,
    decimal_marks,
    is_number,
    parse,
)
from patlab.datasets._tables.rows import Cells
from patlab.datasets._tables.table import Reading, Table, listed

QUANTITY = re.compile(r"[<>≤≥~($€£ -]*\d+(,\d+)*(\.\d+)?\D*")  # 50 kg, <0.1, (1,200)


def type_columns(cells: Cells, is_text: dict[str, bool], reading: Reading) -> Table:
    """Floats where most cells are numbers and codes elsewhere, unless `is_text` says which."""
    seen = {cell for _, row in cells.rows[-1 - 5000 // len(cells.names) :] for cell in row}
    everywhere, markers = decimal_marks(seen), {cell for cell in seen if cell.lower() in MISSING}
    mark = reading.decimal or max(everywhere, default=".")
    X, text, fractional = _plain_numbers(cells, {*filter(is_text.get, is_text)}, mark, markers)
    codes = [parse(marker, each) for marker in reading.missing for each in (".", mark)]
    X[np.isin(X, [code for code in codes if code is not None])] = np.nan
    everywhere.update(*(decimal_marks(column.unique()) for column in text.values()))
    if not reading.decimal and everywhere != {mark} and mark.encode() in cells.content:
        text |= cells.text(*fractional)  # the mark is in doubt, and only the text can settle it

    distinct = {name: column.unique().tolist() for name, column in text.items()}
    proven = {name: decimal_marks(values) for name, values in distinct.items()}
    everywhere.update(*proven.values())
    if not everywhere and reading.separator == reading.earlier.get("separator"):
        everywhere = set(reading.earlier.get("marks", ()))
    reading.marks = {reading.decimal} if reading.decimal else everywhere
    categories, marks = {}, {}
    for i, name in enumerate(cells.names):
        if name not in text:
            marks[name] = mark if everywhere == {mark} else "."
            continue
        column = text[name]
        given = [cell for cell in distinct[name] if not _is_marked(cell, reading.missing)]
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
        markers |= set(given) - set(values)

    if reading.decimal is None:
        reading.notes += _remarks_on_marks(marks, distinct, mixed=len(everywhere) > 1)
    if markers := markers - {"", *reading.missing}:
        reading.notes.append(f"Read as missing values: {listed(sorted(markers))}.")
    return Table(X, cells.names, categories, lambda n: (text if n in text else cells.text(n))[n])


def _plain_numbers(
    cells: Cells, as_text: set[str], mark: str, markers: set[str]
) -> tuple[Matrix, dict[str, pd.Series], list[str]]:
    """The columns that pandas reads as numbers, the text of the others, and the names of floats."""
    # An outer column with few values is probably the target, whose text will be needed.
    outer = [cells.names[i] for i in (0, -1) if len({row[i] for _, row in cells.rows}) <= 20]
    kinds = dict.fromkeys([*outer, *as_text], object) if cells.is_narrow else None
    frame = cells.parse(decimal=mark, na_values=[*markers, ""], dtype=kinds)
    names, found = np.array(cells.names, dtype=object), np.array([t.kind for t in frame.dtypes])
    is_plain = np.isin(found, ["i", "f"]) & [name not in as_text for name in names]
    others = [frame[name] for name in names[~is_plain]]
    for column in others:
        frame[column.name] = 0.0
    X = np.array(frame, dtype=float, order="F")
    is_plain &= ~np.isinf(X).any(axis=0)
    text = {c.name: cells.stripped(c) for c in others if pd.api.types.infer_dtype(c) == "string"}
    text |= cells.text(*(name for name in names[~is_plain] if name not in text))  # True, inf, ...
    return X, text, list(names[is_plain & (found == "f")])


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
            if mark != sign
            and any(sign in cell and is_number(cell) for cell in cells.get(name, []))
        ]
        if grouped:
            remarks.append(f"{word} in {listed(grouped)} mark thousands (option `decimal`).")
    return remarks


def _place(column: pd.Series, cell: str) -> str:
    return f"On line {(column == cell).idxmax()}, {cell[:40]!r} in the column {column.name!r}"
