"""Finding the table among the rows: titles above it, a header on it, and remarks below it."""

import re
from collections import Counter

import pandas as pd

from patlab._errors import UserError
from patlab.datasets._tables.numbers import NUMERIC_GAPS, is_number
from patlab.datasets._tables.rows import Row

SUMMARY = re.compile(r"(?i)(grand |sub-?)?(totals?|sum|mean|average):?")


def find_table(rows: list[Row], header: bool | None, notes: list[str]) -> pd.DataFrame:
    """A frame of text indexed by line number."""
    if not rows:
        raise UserError("It is empty.")
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    fullness = Counter(_filled(cells) for _, cells in rows).most_common(1)[0][0]
    if width < 2 or fullness < 2:
        raise UserError("It has only one column. If that is wrong, set the option `separator`.")

    def is_remark(cells: list[str]) -> bool:
        """A title, comment or footnote: words that do not reach across the table."""
        first = next(filter(None, cells))
        short = (
            len(cells) < width - 1 or _filled(cells) == 1 or len(cells) != width and first[0] == "#"
        )
        return short and not is_number(first)

    body = [row for row in rows if not (row[1][0].startswith("#") and is_remark(row[1]))]
    start = next((i for i, (_, cells) in enumerate(body) if not is_remark(cells)), len(body))
    body = body[start:]
    while body and (is_remark(body[-1][1]) or _is_summary(body)):
        body.pop()
    if len(body) < 2:
        raise UserError("It has fewer than two rows of data.")

    names, body = _split_header(body, width, header)
    body = [
        (line, cells) for line, cells in body if _fit(cells, width) != names
    ]  # repeated headers
    for line, cells in body:
        if len(cells) < width or any(cells[width:]):
            raise UserError(
                f"Line {line} has {len(cells)} cells where most have {width}. "
                "Mend it, or set the option `separator`."
            )
    if skipped := len(rows) - len(body) - bool(names):
        lines = f"{body[0][0]} to {body[-1][0]}"
        notes.append(
            f"The data are on lines {lines}. Lines of titles, totals or remarks skipped: {skipped}."
        )
    notes.append("The first row names the columns." if names else "There is no header row.")
    columns = _distinct([name or f"column {i}" for i, name in enumerate(names or [""] * width)])
    index = [line for line, _ in body]
    return pd.DataFrame([cells[:width] for _, cells in body], index, columns, object)


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _fit(cells: list[str], width: int) -> list[str]:
    return [" ".join(cell.split()) for cell in cells[:width]]


def _is_summary(body: list[Row]) -> bool:
    """Whether the last row starts with a word such as Total, which its column does not use."""
    place, word = next((i, cell) for i, cell in enumerate(body[-1][1]) if cell)
    return bool(SUMMARY.fullmatch(word)) and all(
        c[place : place + 1] != [word] for _, c in body[:-1]
    )


def _split_header(body: list[Row], width: int, header: bool | None) -> tuple[list[str], list[Row]]:
    """The column names, if there are any, and the rows after them."""
    if header is False:
        return [], body
    sample = [cells for _, cells in body[1:][-500:] if len(cells) >= width]
    columns = [[c for c in column if c.lower() not in NUMERIC_GAPS] for column in zip(*sample)][
        :width
    ]
    numeric = [
        i for i, column in enumerate(columns) if sum(map(is_number, column)) > len(column) / 2
    ]

    def words(cells: list[str]) -> int:
        cells = [cells[i] for i in numeric if i < len(cells)]
        return sum(cell.lower() not in NUMERIC_GAPS and not is_number(cell) for cell in cells)

    def is_heading(cells: list[str]) -> bool:
        return words(cells) > 0 and not any(is_number(cells[i]) for i in numeric if i < len(cells))

    # Above numbers there may be several rows of words: a title, the names, their units.
    run = next((i for i, (_, cells) in enumerate(body) if not is_heading(cells)), len(body))
    if not (header or run or _looks_like_names(body[0], columns, numeric, words(body[0][1]))):
        return [], body
    line, names = max(body[: max(run, 1)], key=lambda row: (len(row[1]) == width, _filled(row[1])))
    if len(names) == width - 1:  # R leaves its column of row names without a heading
        names = [*names, ""] if not any(cells[width - 1] for cells in sample) else ["", *names]
    if len(names) < width or any(names[width:]):
        raise UserError(
            f"Line {line} has {len(names)} names for {width} columns. "
            "Mend it, or set the option `separator`."
        )
    if len(body) <= max(run, 1):
        raise UserError("It has names but no rows of data.")
    return _fit(names, width), body[max(run, 1) :]


def _looks_like_names(row: Row, columns: list[list[str]], numeric: list[int], words: int) -> bool:
    """Judge a first row that is not plainly words above numbers."""
    line, cells = row
    counted = [cell for cell in cells if is_number(cell)]
    if len(counted) > 2 and counted == [str(i) for i in range(len(counted))]:
        return True  # 0, 1, 2, ...: what pandas writes for columns without names
    texts = [
        (cell, column) for i, (cell, column) in enumerate(zip(cells, columns)) if i not in numeric
    ]
    known = [
        cell in column
        for cell, column in texts
        if cell.lower() not in NUMERIC_GAPS and 0 < len(set(column)) <= len(column) / 2
    ]
    if not any(known) and (words or (known and not numeric)):
        return True
    if not words and (any(known) or (numeric and not known)):
        return False
    raise UserError(f"Line {line} could be names or data. Set the option `header`.")


def _distinct(names: list[str]) -> list[str]:
    return [
        name if names.count(name) == 1 else f"{name} (column {i})" for i, name in enumerate(names)
    ]
