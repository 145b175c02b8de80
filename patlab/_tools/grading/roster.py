"""A table of students downloaded from a learning platform, in which one column can be filled.

Platforms translate their headers, so a table is known by its shape. Fields are kept as they were
written, quotes and all, so that everything outside the column goes back byte for byte.
"""

import codecs
import itertools
import re
from dataclasses import dataclass
from pathlib import Path

from patlab._core.errors import UserError
from patlab._core.files import to_text
from patlab._tools.grading.spreadsheets import to_number
from patlab._tools.grading.students import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE

MAX_BYTES = 20 * 2**20
# What a platform adds to the title of a column that takes marks. The group is its maximum.
SUFFIXES = {
    BLACKBOARD: r" *(?:\[[^\[\]\d]*(\d+(?:[.,]\d+)?)?[^\[\]]*\])? *\|[\d_]+$",
    CANVAS: r" \(\d+\)()$",
    BRIGHTSPACE: r"(?: Points Grade$|(?: Points Grade)? <[^<>\d]*:(\d+(?:[.,]\d+)?)[^<>]*>$)",
}


@dataclass(frozen=True)
class Person:
    """A student's row. `id` is what the platform's file names hold, or "" if the row lacks it."""

    row: int
    id: str
    label: str
    names: tuple[str, ...]  # each whole name, user name or number that the row gives
    mark: str


class Roster:
    def __init__(self, path: Path, column: str | None) -> None:
        """Read the file and find the column, or say what is wrong with either."""
        self.path = path
        try:
            self._encoding, text = _decode(path)
            self._bom = "\ufeff" * text.startswith("\ufeff")
            self._separator, self._fields, self._ends = _split(text.removeprefix("\ufeff"))
            table = [[_value(field) for field in row] for row in self._fields]
            top = 1 if table[0][0].startswith("sep=") else 0  # a line that Excel understands
            header = table[top]
            rows = {
                i: row + [""] * (len(header) - len(row))
                for i, row in enumerate(table)
                if i > top and any(row)
            }
            self.platform = _platform(header, list(rows.values()))
            maxima = _columns_for_marks(self.platform, header, list(rows.values()))
            self._column = _find(column, self.platform, header, list(maxima))
            self.people = _people(self.platform, header, rows, min(maxima), self._column)
        except UserError as error:
            raise UserError(f"{path}: {error}") from None
        self.title, self.maximum = header[self._column], to_number(maxima[self._column])
        written = [*maxima.values(), *(row[i] for row in rows.values() for i in maxima)]
        self._decimal = "," if any(re.fullmatch(r"\d+,\d\d?", cell) for cell in written) else "."

    def filled(self, marks: dict[Person, float]) -> bytes:
        """The file with these marks in the column."""
        rows = [list(row) for row in self._fields]
        for person, mark in marks.items():
            if to_number(person.mark) != mark:
                row, text = rows[person.row], f"{mark:g}".replace(".", self._decimal)
                row += [""] * (self._column + 1 - len(row))
                quoted = row[self._column].startswith('"') or self._separator in text
                row[self._column] = f'"{text}"' if quoted else text
        lines = (self._separator.join(row) + end for row, end in zip(rows, self._ends))
        return (self._bom + "".join(lines)).encode(self._encoding)


def _decode(path: Path) -> tuple[str, str]:
    """An encoding that gives the same bytes again, and the text with its byte order mark."""
    if not path.is_file():
        raise UserError("There is no such file.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"The limit for a roster is {MAX_BYTES >> 20} MB.")
    content = path.read_bytes()
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError("It is a workbook or a zip. Download the table as CSV.")
    encoding = to_text(content)[1]
    if encoding in ("utf_16", "utf_32"):
        encoding += "_le" if content.startswith(codecs.BOM_UTF16_LE) else "_be"
    return encoding, content.decode(encoding)


def _split(text: str) -> tuple[str, list[list[str]], list[str]]:
    """The separator, each row's fields as they are written, and each row's line end."""
    first_line = re.split(r"[\r\n]", re.sub(r'"[^"]*"', "", text), maxsplit=1)[0]
    separator = max(",;\t:", key=first_line.count)
    field = re.compile(rf'("(?:[^"]|"")*+"|(?!")[^{separator}\r\n]*)({separator}|\r\n?|\n|\Z)')
    rows: list[list[str]] = [[]]
    ends, position = [], 0
    while found := field.match(text, position):
        rows[-1].append(found[1])
        position = found.end()
        if found[2] != separator:
            ends.append(found[2])
            if not found[2]:
                return separator, rows, ends
            rows.append([])
    raise UserError(f"Row {len(rows)} has a quotation mark out of place. Download it again.")


def _value(field: str) -> str:
    return (field[1:-1].replace('""', '"') if field.startswith('"') else field).strip()


def _platform(header: list[str], rows: list[list[str]]) -> str:
    if not rows:
        raise UserError("It lists no student.")
    if all(row[len(header) - 1] == "#" for row in rows):
        return BRIGHTSPACE
    for platform in (BLACKBOARD, CANVAS):
        if any(re.search(SUFFIXES[platform], title) for title in header[2:]):
            return platform
    if len(header) > 2 and all(re.fullmatch(r"\D+\d+", row[0]) for row in rows):
        return MOODLE
    raise UserError(
        "It is not a gradebook from Canvas, Blackboard or Brightspace that has a column for marks, "
        "nor the grading worksheet of a Moodle assignment."
    )


def _columns_for_marks(platform: str, header: list[str], rows: list[list[str]]) -> dict[int, str]:
    """The position of each column that takes marks, with its maximum or ""."""
    if platform == MOODLE:  # the column before the one that repeats the maximum
        after = {i - 1: {row[i] for row in rows} for i in range(3, len(header))}
        return {
            i: min(cells) for i, cells in after.items() if len(cells) == 1 and to_number(*cells)
        }
    found = {i: re.search(SUFFIXES[platform], title) for i, title in enumerate(header)}
    maxima = {i: suffix[1] or "" for i, suffix in found.items() if suffix}
    if platform == CANVAS:  # the row "Points Possible" is one of those that have no id
        for row in rows:
            if not row[_position("ID", header, 1)]:
                maxima |= {i: row[i] for i in maxima if to_number(row[i]) is not None}
    return maxima


def _find(name: str | None, platform: str, header: list[str], columns: list[int]) -> int:
    """The column with this header, or with this title before what the platform adds."""
    short = {i: re.sub(SUFFIXES.get(platform, "$"), "", header[i]) for i in columns}
    wanted = name and name.strip().casefold()
    found = [i for i in columns if wanted in (header[i].casefold(), short[i].casefold())]
    if len(found) == 1:
        return found[0]
    titles = ", ".join(repr(header[i]) for i in found or columns) or "none"
    count = "Several columns for marks are" if found else "No column for marks is"
    fault = f"{count} named {name!r}." if name else "Name a column with --column."
    raise UserError(f"{fault} The choices are: {titles}.")


def _position(title: str, header: list[str], usual: int) -> int:
    return header.index(title) if title in header else usual


def _people(
    platform: str, header: list[str], rows: dict[int, list[str]], leading: int, column: int
) -> list[Person]:
    """The students. The `leading` columns, those before any marks, say who each one is."""
    if platform == BRIGHTSPACE and leading < 3:
        raise UserError("It lacks the students' names. Export it with Last Name and First Name.")
    people = []
    for i, row in rows.items():
        cells = row[:leading]
        # A first and a last name are neighbours, and neither is enough alone.
        pairs = list(map(" ".join, itertools.pairwise(cells)))
        if platform == CANVAS:
            key = _position("ID", header, 1)
            id, name = row[key], " ".join(row[:key])
            label, names = f"{name} ({id})", [name, *cells[key:]]
        elif platform == BLACKBOARD:
            id = row[_position("Username", header, 2)]
            label, names = f"{row[1]} {row[0]} ({id})", [*pairs[:1], id]
        elif platform == MOODLE:
            id = re.sub(r"\D", "", row[0])
            label, names = f"{row[1]} ({id})", [row[1]]
        else:  # Brightspace puts # before a number and a user name
            id, label = "", " ".join(cells[:4])
            names = pairs + [cell[1:] for cell in cells if cell.startswith("#")]
        if id or platform != CANVAS:
            people.append(Person(i, id, label, tuple(names), row[column]))
    return people
