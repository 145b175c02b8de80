"""CSV files that pass through spreadsheet programs."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from patlab._core.errors import UserError
from patlab._core.files import to_text

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
Table = tuple[list[str], list[dict[str, str]], str]  # columns, rows and separator


def to_csv(columns: Sequence[str], rows: Iterable[Mapping[str, Any]], separator: str = ",") -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""

    def cell(value: Any) -> str:
        if isinstance(value, str):
            value = value.replace("\0", "")
            return f"'{value}" if FORMULA.match(value) else value
        return "" if value is None else f"{value:g}"

    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator)
    writer.writerow(map(cell, columns))
    writer.writerows([cell(row.get(column)) for column in columns] for row in rows)
    return file.getvalue()


def from_csv(path: Path, required: Sequence[str]) -> Table:
    """The table in a file, with whatever encoding and title rows a spreadsheet left."""
    try:
        text, _ = to_text(path.read_bytes())
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    if table := parse_csv(text, required):
        return table
    raise UserError(f"{path} must be a CSV file with the columns {', '.join(required)}.")


def parse_csv(text: str, required: Sequence[str]) -> Table | None:
    """The table that starts at the first row with the `required` columns, if there is one."""
    for separator in ",;\t":
        try:
            lines = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
        except csv.Error:
            continue
        for start, line in enumerate(lines):
            columns = [
                c.strip().lower() if c.strip().lower() in required else c.strip() for c in line
            ]
            if set(required) <= set(columns):
                body = [row for row in lines[start + 1 :] if "".join(row).strip()]
                # A note typed beside the table, under no heading, is kept too.
                width = max([len(columns), *(len(_trimmed(row)) for row in body)])
                columns += [""] * (width - len(columns))
                columns = [name or f"column {i + 1}" for i, name in enumerate(columns)]
                return (
                    columns,
                    [dict(zip(columns, [*map(_unguarded, row), *[""] * width])) for row in body],
                    separator,
                )
    return None


def to_number(text: str) -> float | None:
    """The number in a cell, which may have a decimal comma or a typographic minus sign."""
    try:
        number = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _unguarded(value: str) -> str:
    return value[1:] if value.startswith("'") and FORMULA.match(value[1:]) else value


def _trimmed(row: list[str]) -> list[str]:
    return row[: max(i for i, value in enumerate(row) if value.strip()) + 1]
