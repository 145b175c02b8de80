"""Whether a table has a row of names, and which row that is."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice, pairwise, takewhile

from patlab._core.errors import UserError
from patlab.datasets._tables.numbers import NUMERIC_MISSING, is_number
from patlab.datasets._tables.table import Row, filled


def _is_word(cell: str) -> bool:
    return cell.lower() not in NUMERIC_MISSING and not is_number(cell)


def is_numeric(column: Iterable[str], enough: int = 500) -> bool:
    """Whether most of the first cells that are not missing are numbers."""
    cells = list(islice((cell for cell in column if cell.lower() not in NUMERIC_MISSING), enough))
    return sum(map(is_number, cells)) > len(cells) / 2


def split_header(body: list[Row], width: int, header: bool | None) -> tuple[Row | None, list[Row]]:
    """The row of names, if there is one, and the rows of data."""
    if header is False:
        return None, body
    if len(body) > 2 and re.match("#.", body[0][1][0]) and not body[-1][1][0].startswith("#"):
        with suppress(UserError):  # a comment holds the names only if no full row of them follows
            names, data = split_header(body[1:], width, None)
            if names and NUMERIC_MISSING.isdisjoint(names[1][1:width]):
                return names, data
    sample = [cells for _, cells in body[1:][-500:] if len(cells) >= width]
    enough = max(3, 5000 // width)
    numeric = {i for i in range(width) if is_numeric((cells[i] for cells in sample), enough)}

    def is_heading(cells: list[str]) -> bool:
        """Words, and no numbers, above the numbers."""
        above = [cell for i, cell in enumerate(cells) if i in numeric]
        return any(map(_is_word, above)) and not any(map(is_number, above))

    def is_preamble(cells: list[str]) -> bool:
        """Such as "Year:", "2020"."""
        return len(filled(cells)) <= 2 < width and _is_word(filled(cells)[0])

    # There may be several rows above the data: a preamble, groups of columns, names, units.
    top = list(takewhile(lambda row: is_heading(row[1]) or is_preamble(row[1]), body))
    while top and not is_heading(top[-1][1]):
        top.pop()
    if top:
        names = max(top, key=lambda row: _header_score(row[1], width))
        start = len(top)
        if top[-1] is not names and _has_a_label(top[-1][1], body[start:], numeric):
            start -= 1  # not units, but a first pattern with words for its missing values
        return names, body[start:]
    if header or _looks_like_names(body[0], sample, numeric):
        return body[0], body[1:]
    return None, body


def _header_score(cells: list[str], width: int) -> tuple[bool, int, int]:
    """Of several rows of words, the names are the fullest, and then the most varied."""
    return len(cells) == width, len(filled(cells)), len(set(cells))


def _has_a_label(cells: list[str], data: list[Row], numeric: set[int]) -> bool:
    words = [(i, cell) for i, cell in enumerate(cells) if i not in numeric and _is_word(cell)]
    return any(other[i : i + 1] == [cell] for i, cell in words for _, other in data[:500])


def _looks_like_names(row: Row, sample: list[list[str]], numeric: set[int]) -> bool:
    """Judge a first row that is not plainly words above numbers, or else ask."""
    line, cells = row
    above_numbers = {i: cell for i, cell in enumerate(cells) if i in numeric}
    words = [
        (
            cell,
            [c for other in sample for c in other[i : i + 1] if c.lower() not in NUMERIC_MISSING],
        )
        for i, cell in enumerate(cells)
        if i not in numeric and cell.lower() not in NUMERIC_MISSING
    ]
    above_labels = [(c, column) for c, column in words if 0 < len(set(column)) <= len(column) / 2]
    has_word = any(map(_is_word, above_numbers.values()))
    doubt = UserError(f"Line {line} could be names or data. Set the option `header`.")
    if any(cell in column for cell, column in above_labels):
        if has_word:
            raise doubt
        return False

    counted = [int(cell) for cell in cells if cell.isdecimal()]
    steps = {b - a for a, b in pairwise(counted)}
    is_series = counted == [0, 1] or (len(counted) > 2 and len(steps) == 1 and min(steps) > 0)
    recurring = (is_series or has_word) and sum(
        is_number(cell) and any(other[i] == cell for other in sample)
        for i, cell in above_numbers.items()
    )
    if is_series and len(counted) >= len(numeric) - 1 and recurring < len(counted):
        if has_word or counted[:3] == [0, 1, 2]:  # as pandas writes columns that have no names
            return True
        raise doubt  # years, wavelengths, or a pattern that happens to rise evenly
    if has_word and recurring <= len(numeric) / 2:  # with more, the word may be a typing error
        return True
    if not has_word and bool(numeric) != bool(above_labels):
        return not numeric  # numbers above numbers are data; new words above labels are names
    raise doubt


def short_heading(rows: list[Row], first: Row, width: int) -> Row | None:
    """Too few names just above the data, as when decimal commas have split the cells."""
    above = [row for row in rows if row[0] == first[0] - 1 and not row[1][0].startswith("#")]
    return next((row for row in above if all(row[1]) and width / 2 <= len(row[1]) < width), None)


def column_names(heading: Row, body: list[Row], width: int) -> list[str]:
    line, names = heading
    if len(names) == width - 1 > 1:  # data with a trailing separator, or R's row names
        trailing = not any(any(cells[width - 1 :]) for _, cells in body)
        names = [*names, ""] if trailing else ["", *names]
    if len(names) < width or any(names[width:]):
        raise UserError(
            f"Line {line} looks like names, but has {len(names)} where the data have {width}. "
            "Correct it, or set the option `separator` or `header`."
        )
    return [" ".join(name.split()) for name in names[:width]]
