"""Reading one entry. A fault in an optional column costs only that column."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from patlab._core.errors import UserError
from patlab._core.files import to_text
from patlab._core.types import Indices, Vector
from patlab._tools.challenge.key import Key
from patlab._tools.grading.spreadsheets import parse_csv, to_number

MAX_CELLS = 20_000_000
Columns = dict[str, list[str]]


@dataclass
class Entry:
    """What an entrant says of the test rows, in order of id. Classes are positions in the key's."""

    predicted: Indices
    scores: dict[int, Vector] | None = None
    features: set[str] | None = None
    predicted_error: float | None = None
    notes: list[str] = field(default_factory=list)


def read_entry(content: bytes, key: Key) -> Entry:
    """The entry in a CSV or xlsx file, or a UserError that says what is wrong with it."""
    columns = _columns(content, len(key.labels))
    if "row" in columns:  # as `patlab compare` numbers its predictions
        columns.setdefault("id", columns.pop("row"))
    order = _order(columns, len(key.labels))
    columns = {name: [cells[i] for i in order] for name, cells in columns.items()}
    entry = Entry(_predicted(columns["predicted"], key))
    if "id" not in columns:
        entry.notes.append("It has no column 'id', so its rows are taken in the order of test.csv.")

    def optional(read: Callable[[Columns, Key], Any]) -> Any:
        try:
            return read(columns, key)
        except UserError as error:
            entry.notes.append(str(error))
            return None

    entry.scores, entry.features = optional(_scores), optional(_features)
    entry.predicted_error = optional(_predicted_error)
    known = r"id|predicted|predicted_error|features|score(_.+)?|column \d+"
    if unknown := [name for name in columns if not re.fullmatch(known, name)]:
        entry.notes.append(f"These columns were not read: {_some(unknown)}.")
    return entry


def _columns(content: bytes, rows: int) -> Columns:
    most = rows + 100_000  # A list of features may be longer than the predictions.
    if content.startswith(b"PK\x03\x04"):
        try:
            sheet = pd.read_excel(
                io.BytesIO(content), header=None, dtype=str, na_filter=False, nrows=most
            )
        except Exception:  # a damaged workbook fails in many ways
            raise UserError("It is not a whole xlsx file. Save it as CSV.") from None
        text = sheet.to_csv(header=False, index=False)
    else:
        text, _ = to_text(content)
    if not text.strip():
        raise UserError("It is empty.")
    lines = text.strip().splitlines()
    if len(lines) > most:
        raise UserError(f"It has {len(lines):,} lines, but test.csv has {rows:,} rows.")
    if len(lines) * max(line.count(mark) for line in lines for mark in ",;\t") > MAX_CELLS:
        raise UserError(f"It has over {MAX_CELLS:,} cells.")
    csv.field_size_limit(max(len(text), csv.field_size_limit()))  # one cell may list every feature
    if not (table := parse_csv(text, ["predicted"])):
        first = _some(lines[:1])
        raise UserError(f"It is not a table with a column 'predicted'. It begins with {first}.")
    names, body, _ = table
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise UserError(f"It has more than one column named {_some(repeated)}.")
    return {_heading(name): [row[name].strip() for row in body] for name in names}


def _heading(name: str) -> str:
    """In lower case and with underscores, except for a class's name and an unnamed column."""
    if re.match(r"(?i)score[_ ].", name):
        return f"score_{name[6:]}"
    return re.sub(r" (?!\d)", "_", name.lower())


def _order(columns: Columns, rows: int) -> list[int]:
    """The position of each id's row. Rows that only continue the list of features come last."""
    cells = zip(columns.get("id", columns["predicted"]), columns["predicted"])
    filled = [any(pair) for pair in cells]
    used = [i for i, is_filled in enumerate(filled) if is_filled]
    if "id" not in columns and len(used) != rows:
        raise UserError(f"It has no column 'id', and {len(used):,} predictions for {rows:,} rows.")
    if "id" in columns:
        ids, wanted = {i: to_number(columns["id"][i]) for i in used}, set(range(1, rows + 1))
        if strange := [columns["id"][i] for i in used if ids[i] not in wanted]:
            raise UserError(f"test.csv has the ids 1 to {rows}, but not {_some(strange)}.")
        counts = Counter(ids.values())
        if repeated := [columns["id"][i] for i in used if counts[ids[i]] > 1]:
            raise UserError(f"These ids have more than one row: {_some(repeated)}.")
        if absent := sorted(wanted - set(counts)):
            raise UserError(f"These ids have no row: {_some(absent)}.")
        used.sort(key=lambda i: ids[i] or 0)
    return used + [i for i, is_filled in enumerate(filled) if not is_filled]


def _class_of(text: str, classes: list[str]) -> int | None:
    """The class of this spelling, or else the only one that a program may have turned into it."""

    def loosely(name: str) -> float | str:
        number = to_number(name)
        return name.lstrip("'").casefold() if number is None else number

    if text in classes:
        return classes.index(text)
    alike = [i for i, name in enumerate(classes) if loosely(name) == loosely(text)]
    return alike[0] if len(alike) == 1 else None


def _predicted(cells: list[str], key: Key) -> Indices:
    cells = cells[: len(key.labels)]
    if empty := [i + 1 for i, cell in enumerate(cells) if not cell]:
        raise UserError(f"'predicted' is empty for these ids: {_some(empty)}.")
    found = {cell: _class_of(cell, key.classes) for cell in dict.fromkeys(cells)}
    if unknown := [cell for cell, position in found.items() if position is None]:
        raise UserError(
            f"'predicted' holds {_some(unknown)}, but the classes are {_some(key.classes, 10)}."
        )
    return np.array([found[cell] for cell in cells])


def _scores(columns: Columns, key: Key) -> dict[int, Vector] | None:
    names = {_class_of(n[6:], key.classes): n for n in columns if n.startswith("score_")}
    if not names and "score" not in columns:
        return None
    if len(key.classes) == 2:
        names = names or {1: "score"}
    if None in names or (len(key.classes) > 2 and len(names) < len(key.classes)):
        wanted = _some((f"score_{name}" for name in key.classes), 10)
        raise UserError(f"No AUC: it needs the columns {wanted}.")
    scores = {}
    for position in sorted(position for position in names if position is not None):
        numbers = [to_number(cell) for cell in columns[names[position]][: len(key.labels)]]
        if bad := [i + 1 for i, number in enumerate(numbers) if number is None]:
            raise UserError(f"No AUC: {names[position]!r} has no number for the ids {_some(bad)}.")
        scores[position] = np.array(numbers)
    return scores


def _features(columns: Columns, key: Key) -> set[str] | None:
    known, named = {name.lstrip("'"): name for name in key.features}, list[str]()
    for cell in dict.fromkeys(columns.get("features", [])):
        separator = ";" if ";" in cell or cell in known else "," if "," in cell else None
        named += [name.strip().lstrip("'") for name in cell.split(separator) if name.strip()]
    if unknown := [name for name in named if name not in known]:
        raise UserError(f"Features not counted: test.csv has no feature {_some(unknown)}.")
    return {known[name] for name in named} or None


def _predicted_error(columns: Columns, key: Key) -> float | None:
    cells = [cell for cell in dict.fromkeys(columns.get("predicted_error", [])) if cell]
    if not cells:
        return None
    number, whole = to_number(cells[0].removesuffix("%")), 100 if "%" in cells[0] else 1
    if len(cells) > 1 or number is None or not 0 <= number <= whole:
        raise UserError(
            f"'predicted_error' must be one number, such as 0.25 or 25%, not {_some(cells)}."
        )
    return number / whole


def _some(values: Iterable[str | int], most: int = 3) -> str:
    """The first few distinct values, with long text cut short."""
    distinct = list(dict.fromkeys(values))
    shown = [repr(each[:40] if isinstance(each, str) else each) for each in distinct[:most]]
    more = f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    return ", ".join(shown) + more
