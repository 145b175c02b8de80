"""Finding the table among the rows: titles above it, a header on it, and remarks below it."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise, takewhile

import pandas as pd

from patlab._errors import UserError
from patlab.datasets._tables.numbers import NUMERIC_GAPS, is_number
from patlab.datasets._tables.rows import Row

TOTAL = re.compile(r"(?i)((grand |sub-?)?totals?|summ?e?|mean|average|avg|gesamt|mittelwert):?")
STATISTIC = re.compile(r"(?i)(sd|std\.? ?(dev)?|median|min(imum)?|max(imum)?|count|n):?")


def find_table(rows: list[Row], header: bool | None, notes: list[str]) -> pd.DataFrame:
    """A frame of text indexed by line number."""
    if not rows:
        raise UserError("It is empty.")
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    if width < 2 or sum(len(_filled(cells)) > 1 for _, cells in rows) < len(rows) / 10:
        raise UserError(
            "It has only one column, and needs a target and a feature. If the columns run "
            "together, split them or set the option `separator`."
        )
    body = _without_totals(_without_remarks(rows, width))
    if len(body) < 2:
        raise UserError("It has fewer than two rows of data.")
    heading, body = _split_header(body, width, header)
    if heading is None and header is None:
        heading = _short_heading(rows, body[0], width)
    names = _names(heading, body, width) if heading else [""] * width
    body = [row for row in body if not (heading and row[1] == heading[1])]  # repeated headers
    if not body:
        raise UserError("It has names but no rows of data.")
    for line, cells in body:
        if len(cells) < width or any(cells[width:]):
            raise UserError(
                f"Line {line} has {len(cells)} cells where most have {width}. "
                "Mend it, or set the option `separator`."
            )
    lines = [line for line, _ in body]
    used = {*lines, heading[0] if heading else None}
    if skipped := [row for row in rows if row[0] not in used]:
        notes.append(f"Skipped as titles, totals or remarks: {_quoted(skipped)}.")
    notes.append("The first row names the columns." if heading else "There is no header row.")
    return pd.DataFrame([cells[:width] for _, cells in body], lines, _distinct(names), object)


def _filled(cells: list[str]) -> list[str]:
    return list(filter(None, cells))


def _is_word(cell: str) -> bool:
    return cell.lower() not in NUMERIC_GAPS and not is_number(cell)


def _quoted(rows: list[Row]) -> str:
    """The first and last few lines, so that the user can see whether data were lost."""
    shown = [f"line {line} {' '.join(_filled(cells))[:30]!r}" for line, cells in rows]
    if len(shown) > 6:
        shown[3:-2] = [f"{len(shown) - 5:,} more"]
    return ", ".join(shown)


def _without_remarks(rows: list[Row], width: int) -> list[Row]:
    """Leave out titles, comments and footnotes: words that do not reach across the table."""

    def is_short(cells: list[str]) -> bool:
        comment = cells[0].startswith("#") and len(cells) != width
        return comment or len(cells) < width - 1 or len(_filled(cells)) == 1

    @cache
    def usual_values(i: int) -> set[str]:
        return {cells[i] for _, cells in rows if i < len(cells) and not is_short(cells)}

    def is_remark(cells: list[str]) -> bool:
        """A short row that starts with a value of its column is a pattern, with gaps or cut off."""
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


def _split_header(body: list[Row], width: int, header: bool | None) -> tuple[Row | None, list[Row]]:
    """The row of names, if there is one, and the rows of data."""
    if header is False:
        return None, body
    sample = [cells[:width] for _, cells in body[1:][-500:] if len(cells) >= width]
    columns = [[c for c in column if c.lower() not in NUMERIC_GAPS] for column in zip(*sample)]
    numeric = {i for i, cells in enumerate(columns) if sum(map(is_number, cells)) > len(cells) / 2}

    def is_heading(cells: list[str]) -> bool:
        """Words, and no numbers, above the numbers."""
        above = [cell for i, cell in enumerate(cells) if i in numeric]
        return any(map(_is_word, above)) and not any(map(is_number, above))

    def is_preamble(cells: list[str]) -> bool:
        """Such as "Year:", "2020"."""
        return len(_filled(cells)) <= 2 < width and _is_word(_filled(cells)[0])

    # There may be several rows above the data: a preamble, groups of columns, names, units.
    top = list(takewhile(lambda row: is_heading(row[1]) or is_preamble(row[1]), body))
    while top and not is_heading(top[-1][1]):
        top.pop()
    if top:
        names = max(top, key=lambda row: _merit(row[1], width))
        start = len(top)
        if top[-1] is not names and _has_a_label(top[-1][1], body[start:], numeric):
            start -= 1  # not units, but a first pattern with words for its gaps
        return names, body[start:]
    if header or _looks_like_names(body[0], columns, numeric):
        return body[0], body[1:]
    return None, body


def _merit(cells: list[str], width: int) -> tuple[bool, int, int]:
    """Of several rows of words, the names are the fullest, and then the most varied."""
    return len(cells) == width, len(_filled(cells)), len(set(cells))


def _has_a_label(cells: list[str], data: list[Row], numeric: set[int]) -> bool:
    words = [(i, cell) for i, cell in enumerate(cells) if i not in numeric and _is_word(cell)]
    return any(other[i : i + 1] == [cell] for i, cell in words for _, other in data[:500])


def _looks_like_names(row: Row, columns: list[list[str]], numeric: set[int]) -> bool:
    """Judge a first row that is not plainly words above numbers, or else ask."""
    line, cells = row
    above_numbers = [(c, columns[i]) for i, c in enumerate(cells) if i in numeric]
    above_labels = [
        (cell, column)
        for i, (cell, column) in enumerate(zip(cells, columns))
        if i not in numeric
        and cell.lower() not in NUMERIC_GAPS
        and 0 < len(set(column)) <= len(column) / 2
    ]
    has_word = any(_is_word(cell) for cell, _ in above_numbers)
    doubt = UserError(f"Line {line} could be names or data. Set the option `header`.")
    if any(cell in column for cell, column in above_labels):
        if has_word:
            raise doubt
        return False

    recurring = sum(cell in column for cell, column in above_numbers)
    counted = [int(cell) for cell in cells if cell.isdecimal()]
    steps = {b - a for a, b in pairwise(counted)}
    is_series = counted == [0, 1] or (len(counted) > 2 and len(steps) == 1 and min(steps) > 0)
    if is_series and len(counted) >= len(numeric) - 1 and recurring < len(counted):
        if has_word or counted[:3] == [0, 1, 2]:  # as pandas writes columns that have no names
            return True
        raise doubt  # years, wavelengths, or a pattern that happens to rise evenly
    if has_word and recurring <= len(numeric) / 2:  # with more, the word may be a slip
        return True
    if not has_word and bool(numeric) != bool(above_labels):
        return not numeric  # numbers above numbers are data; new words above labels are names
    raise doubt


def _short_heading(rows: list[Row], first: Row, width: int) -> Row | None:
    """Too few names just above the data, as when decimal commas have split the cells."""
    above = [row for row in rows if row[0] == first[0] - 1 and not row[1][0].startswith("#")]
    return next((row for row in above if all(row[1]) and width / 2 <= len(row[1]) < width), None)


def _names(heading: Row, body: list[Row], width: int) -> list[str]:
    line, names = heading
    if len(names) == width - 1 > 1:  # data with a trailing separator, or R's row names
        trailing = not any(any(cells[width - 1 :]) for _, cells in body)
        names = [*names, ""] if trailing else ["", *names]
    if len(names) < width or any(names[width:]):
        raise UserError(
            f"Line {line} looks like names, but has {len(names)} where the data have {width}. "
            "Mend it, or set the option `separator` or `header`."
        )
    return [" ".join(name.split()) for name in names[:width]]


def _distinct(names: list[str]) -> list[str]:
    names = [name or f"column {i}" for i, name in enumerate(names)]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} (column {i})" for i, name in enumerate(names)]
