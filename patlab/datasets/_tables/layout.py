"""Finding the table among the rows: titles above it, a header on it, and remarks below it."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise, takewhile

import pandas as pd

from patlab._core.errors import UserError
from patlab.datasets._tables.header import column_names, short_heading, split_header
from patlab.datasets._tables.numbers import is_number
from patlab.datasets._tables.rows import Reading, Row, filled, text_rows
from patlab.datasets._tables.table import UNNAMED

TOTAL = re.compile(r"(?i)((grand |sub-?)?totals?|summ?e?|mean|average|avg|gesamt|mittelwert):?")
STATISTIC = re.compile(r"(?i)(sd|std\.? ?(dev)?|median|min(imum)?|max(imum)?|count|n):?")


def find_table(content: str | list[Row], reading: Reading) -> pd.DataFrame:
    """A frame of text indexed by line number."""
    header, notes, like, rows = reading.header, reading.notes, reading.like, content
    if isinstance(rows, str):
        rows, reading.separator = text_rows(rows, reading.separator, notes)
    if not rows:
        raise UserError("It is empty.")
    start, known = 0, set[str]()
    if like is not None:  # its names say where the table starts, and its categories are no remarks
        names = [name for name in reading.earlier["columns"] if not UNNAMED.fullmatch(name)]
        header, wanted = bool(names) if header is None else header, set(map(str.casefold, names))
        found = [len(wanted & set(map(str.casefold, cells))) for _, cells in rows[:50]]
        start, known = (
            found.index(max(found)) if header else 0,
            known.union(names, *like.categories.values()),
        )
    width = Counter(len(cells) for _, cells in rows[start:]).most_common(1)[0][0]
    if like is None and (width < 2 or sum(len(filled(c)) > 1 for _, c in rows) < len(rows) / 10):
        raise UserError(
            "It has only one column, and needs a target and a feature. If the columns run "
            "together, split them or set the option `separator`."
        )
    body = _without_totals(_without_remarks(rows[start:], width, known))
    if len(body) < (2 if like is None else 1):
        raise UserError("It has fewer than two rows of data.")
    heading, body = split_header(body, width, header)
    if heading is None and header is None:
        heading = short_heading(rows, body[0], width)
    names = column_names(heading, body, width) if heading else [""] * width
    body = [row for row in body if not (heading and row[1] == heading[1])]  # repeated headers
    if not body:
        raise UserError("It has names but no rows of data.")
    for line, cells in body:
        if len(cells) < width or any(cells[width:]):
            raise UserError(
                f"Line {line} has {len(cells)} cells where most have {width}. "
                "Correct it, or set the option `separator`."
            )
    lines = [line for line, _ in body]
    used = {*lines, heading[0] if heading else None}
    if skipped := [row for row in rows if row[0] not in used]:
        notes.append(f"Skipped as titles, totals or remarks: {_quoted(skipped)}.")
    notes.append("The first row names the columns." if heading else "There is no header row.")
    return pd.DataFrame([cells[:width] for _, cells in body], lines, _distinct(names), object)


def _quoted(rows: list[Row]) -> str:
    """The first and last few lines, so that the user can see whether data were lost."""
    shown = [f"line {line} {' '.join(filled(cells))[:30]!r}" for line, cells in rows]
    if len(shown) > 6:
        shown[3:-2] = [f"{len(shown) - 5:,} more"]
    return ", ".join(shown)


def _without_remarks(rows: list[Row], width: int, known: set[str]) -> list[Row]:
    """Leave out titles, comments and footnotes: words that do not reach across the table."""

    def is_short(cells: list[str]) -> bool:
        comment = cells[0].startswith("#") and len(cells) != width
        return comment or len(cells) < width - 1 or len(filled(cells)) == 1 < width

    @cache
    def usual_values(i: int) -> set[str]:
        return known | {cells[i] for _, cells in rows if i < len(cells) and not is_short(cells)}

    def is_remark(cells: list[str]) -> bool:
        """A short row that starts with a value of its column is an incomplete pattern."""
        i, start = next((i, cell) for i, cell in enumerate(cells) if cell)
        return is_short(cells) and not is_number(start) and start not in usual_values(i)

    full = [line for line, cells in rows if not is_remark(cells)]

    def is_left_out(line: int, cells: list[str]) -> bool:
        """Inside the table, only comments and the titles of sections are."""
        outside = not full or not full[0] < line < full[-1]
        section = len(cells) == width > 2
        return is_remark(cells) and (outside or section or cells[0].startswith("#"))

    return [row for row in rows if not is_left_out(*row)]


def _without_totals(rows: list[Row]) -> list[Row]:
    """Leave out a foot of totals and statistics, and subtotals such as "North Total"."""

    def is_named(row: Row, pattern: re.Pattern[str]) -> bool:
        """Whether it holds such a word, in a column where that is no ordinary value."""
        return any(
            sum(other[i : i + 1] == [cell] for _, other in rows) == 1
            for i, cell in enumerate(row[1])
            if pattern.fullmatch(cell)
        )

    foot = list(takewhile(lambda r: is_named(r, TOTAL) or is_named(r, STATISTIC), rows[:0:-1]))
    # Max or SD alone may well be a name or a state.
    totals = {line for line, _ in foot} if any(is_named(row, TOTAL) for row in foot) else set()
    for (_, above), (line, cells) in pairwise(rows):
        if any(cell == f"{group} Total" for group, cell in zip(above, cells) if "Total" in cell):
            totals.add(line)
    return [row for row in rows if row[0] not in totals]


def _distinct(names: list[str]) -> list[str]:
    names = [name or f"column {i}" for i, name in enumerate(names)]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} (column {i})" for i, name in enumerate(names)]
