"""Finding the table among the rows: titles above it, a header on it, and remarks below it."""

import re
from collections import Counter
from functools import cache
from itertools import islice, pairwise, takewhile

from patlab._core.errors import UserError
from patlab.datasets._tables.header import column_names, is_numeric, short_heading, split_header
from patlab.datasets._tables.matching import expected_layout
from patlab.datasets._tables.numbers import is_number, parse
from patlab.datasets._tables.rows import Cells, text_rows
from patlab.datasets._tables.table import Reading, Row, filled, has_two

TOTAL = re.compile(r"(?i)((grand |sub-?)?totals?|summ?e?|mean|average|avg|gesamt|mittelwert):?")
STATISTIC = re.compile(r"(?i)(sd|std\.? ?(dev)?|median|min(imum)?|max(imum)?|count|n|sub-?total):?")


def find_table(content: str | list[Row], reading: Reading, whole: bool = False) -> Cells:
    """The names and the rows of data. Unless `whole`, a plain file is judged by its two ends."""
    text, every = (content, []) if isinstance(content, str) else ("", content)
    every, middle = text_rows(text, reading, whole) if text else (every, [])
    rows, is_new = [row for row in every if any(row[1])], reading.like is not None
    if not rows:
        raise UserError("It is empty.")
    header, start, known = expected_layout(rows, reading)
    width = Counter(len(cells) for _, cells in rows[start:]).most_common(1)[0][0]
    if not is_new and (width < 2 or sum(has_two(cells) for _, cells in rows) < len(rows) / 10):
        raise UserError(
            "It has only one column, and needs a target and a feature. If the columns run "
            "together, split them or set the option `separator`."
        )
    body = _without_remarks(rows[start:], width, known, is_new)
    if middle and _foot(body, known):
        return find_table(content, reading, whole=True)
    body = _without_totals(body, known)
    if len(body) < (1 if is_new else 2):
        raise UserError("It has fewer than two rows of data.")
    heading, body = split_header(body, width, header)
    if heading is None and header is None:
        heading = short_heading(rows, body[0], width)
    if heading and middle and _is_repeated(heading[0], text):
        return find_table(content, reading, whole=True)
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
    top = heading[0] if heading else 0
    if is_new:  # a new pattern may lack all its values, and still needs its place
        blank = [n for n, cells in every if n > top and not any(cells) and width in (1, len(cells))]
        rows = sorted(rows + [(line, []) for line in blank])
        body = sorted(body + [(line, [""] * width) for line in blank if line < body[-1][0]])
    used = {top, *(line for line, _ in body)}
    if skipped := [row for row in rows if row[0] not in used]:
        reading.notes.append(f"Skipped as titles, totals or remarks: {_quoted(skipped)}.")
    reading.notes.append("The first row names the columns." if top else "There is no header row.")
    return Cells(_distinct(names), body, middle, str(reading.separator)[0] if middle else ",")


def _is_repeated(line: int, text: str) -> bool:
    found = next(islice(re.finditer(".*\n?", text), line - 1, None))
    return text.find(found[0], found.end()) >= 0


def _quoted(rows: list[Row]) -> str:
    """The first and last few lines, so that the user can see whether data were lost."""
    shown = [f"line {line} {' '.join(filled(cells))[:30]!r}" for line, cells in rows]
    if len(shown) > 6:
        shown[3:-2] = [f"{len(shown) - 5:,} more"]
    return ", ".join(shown)


def _without_remarks(rows: list[Row], width: int, known: set[str], is_new: bool) -> list[Row]:
    """Leave out titles, comments and footnotes: words that do not reach across the table."""

    def is_short(cells: list[str]) -> bool:
        comment = cells[0].startswith("#") and len(cells) != width
        return comment or len(cells) < width - 1 or (width > 1 and not has_two(cells))

    @cache
    def usual_values(i: int) -> set[str]:
        return known | {cells[i] for _, cells in rows if i < len(cells) and not is_short(cells)}

    def is_remark(cells: list[str]) -> bool:
        """A short row that starts with a value of its column is an incomplete pattern."""
        i, start = next((i, cell) for i, cell in enumerate(cells) if cell)
        may_be_id = is_new and len(cells) == width and " " not in start
        return is_short(cells) and not (may_be_id or is_number(start) or start in usual_values(i))

    full = [line for line, cells in rows if not is_remark(cells)]
    comments = {line for line, cells in rows if cells[0].startswith("# ")}
    first_row = next((line for line in full if line not in comments), 0)

    def is_left_out(line: int, cells: list[str]) -> bool:
        """Inside the table, only comments and the titles of sections are."""
        # Above the first full row, a comment may hold the names.
        if line in comments and len(comments) < len(rows) / 2:
            return line > first_row or is_remark(cells)
        outside = not full or not full[0] < line < full[-1]
        section = len(cells) == width > 2
        return is_remark(cells) and (outside or section or cells[0].startswith("#"))

    return [row for row in rows if not is_left_out(*row)]


def _foot(rows: list[Row], known: set[str]) -> list[Row]:
    """The last rows, if they are named as totals and statistics in a word that no other row has."""

    def is_named(row: Row) -> bool:
        return any(
            sum(other[i : i + 1] == [cell] for _, other in rows) == 1
            for i, cell in enumerate(row[1])
            if (TOTAL.fullmatch(cell) or STATISTIC.fullmatch(cell)) and cell not in known
        )

    return list(takewhile(is_named, rows[:0:-1]))[::-1]


def _without_totals(rows: list[Row], known: set[str]) -> list[Row]:
    """Leave out subtotals such as "North Total", and a foot of totals and statistics."""
    totals, start = set(), 0
    for i, ((_, above), (line, cells)) in enumerate(pairwise(rows), 1):
        if " Total" in "".join(cells) and any(b == f"{a} Total" for a, b in zip(above, cells)):
            if _sums_up(cells, rows[start:i]):
                totals.add(line)
            start = i + 1
    foot = _foot(rows, known)
    body = [row for row in rows[: len(rows) - len(foot)] if row[0] not in totals]
    if found := {
        n for n, cells in foot if any(map(TOTAL.fullmatch, cells)) and _sums_up(cells, body)
    }:
        # Max or SD alone may well be a name or a state.
        totals |= found | {line for line, cells in foot if any(map(STATISTIC.fullmatch, cells))}
    return [row for row in rows if row[0] not in totals]


def _sums_up(cells: list[str], above: list[Row]) -> bool:
    """Whether most of its numbers are their columns' sums or means, or it can be no pattern."""
    agree = []
    for i, cell in enumerate(cells):
        column = [other[i] for _, other in above if i < len(other)]
        if TOTAL.fullmatch(cell) and is_numeric(column):
            return True
        if is_number(cell):
            agree.append(any(_is_sum_or_mean(cell, column, mark) for mark in ".,"))
    return sum(agree) > len(agree) / 2


def _is_sum_or_mean(cell: str, column: list[str], mark: str) -> bool:
    """Allow for rounding, though not so much that a 3 passes for the mean of 2.6."""
    value, numbers = parse(cell, mark), [x for c in column if (x := parse(c, mark)) is not None]
    if value is None or not numbers:
        return False
    last_digit = 10.0 ** -len(re.sub(r"\D", "", cell.partition(mark)[2]))
    rounding = min(max(0.51 * last_digit, 1e-9 * abs(value)), abs(value) / 20)
    total = sum(numbers)
    return abs(value - total) <= abs(total) / 100 or abs(value - total / len(numbers)) <= rounding


def _distinct(names: list[str]) -> list[str]:
    names = [name or f"column {i}" for i, name in enumerate(names)]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} (column {i})" for i, name in enumerate(names)]
