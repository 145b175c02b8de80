"""From text to numbered rows of cells, and from the rows of data to pandas."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, repeat
from typing import Any

import numpy as np
import pandas as pd

from patlab._core.errors import UserError
from patlab.datasets._tables.numbers import is_number
from patlab.datasets._tables.table import Reading, Row, check_size

HEAD, TAIL = 100, 500  # the lines at each end of a plain file, from which its layout is found
SEPARATORS = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
    "\t\t": "runs of tabs",
    " ": "spaces",
}


def text_rows(text: str, reading: Reading, whole: bool) -> tuple[list[Row], list[str]]:
    """The rows at both ends, and the lines between, which are left to pandas if they are plain."""
    separator = reading.separator
    if declared := re.match(r'"?sep=(.)"?\s*?\n', text):  # a hint that Excel understands
        separator, text = separator or declared[1], text[declared.end() - 1 :]
    if separator is None and text[: text.find("\n")].strip('"') in reading.earlier.get(
        "columns", ()
    ):
        separator = "\t"  # there is one column, and its name may hold a space or a comma
    if separator is None:
        sample = text[: text.find("\n", 500_000, 5_000_000) + 1 or 5_000_000]
        sample = "\n".join(sample.split("\n", 3000)[:3000])
        separator = max(SEPARATORS, key=lambda candidate: _regularity(sample, candidate))
        reading.notes.append(f"Columns are separated by {SEPARATORS[separator]}.")
    reading.separator = separator = {"\\t": "\t", "tab": "\t"}.get(separator, separator)
    if len(set(separator)) != 1 or separator in '"\n':
        raise UserError(f"The option `separator` must be one character, not {separator!r}.")
    text, mark = _tidied(text, separator), separator[0]
    check_size((_without_runs(text, " ") if mark == " " else text).count(mark))
    lines, quote = text.split("\n"), _quotation_mark(text, mark)
    while lines and not lines[-1]:
        lines.pop()
    middle = [] if whole or quote != '"' or not mark.isascii() else lines[HEAD:-TAIL]
    pieces = (lines[i : i + 2001] for i in range(HEAD, len(lines), 2000))  # they overlap by a line
    if not middle or not all(_are_plain(piece, mark) for piece in pieces):
        return list(_split(lines, mark, quote)), []
    head, tail = _split(lines[:HEAD], mark), _split(lines[-TAIL:], mark)
    return [*head, *((HEAD + len(middle) + line, cells) for line, cells in tail)], middle


def _tidied(text: str, separator: str) -> str:
    """Where any run of blanks separates the cells, one blank, and none at the ends of a line."""
    if separator not in (" ", "\t\t"):
        return text
    text = "\n".join([line.strip(" \t") for line in text.split("\n")])
    if separator != " ":
        return _without_runs(text, "\t")
    text = text.replace("\t", " ")
    return text if '"' in text or "'" in text else _without_runs(text, " ")  # quoted runs must stay


def _without_runs(text: str, mark: str) -> str:
    while mark * 2 in text:  # many times faster than a regular expression
        text = text.replace(mark * 2, mark)
    return text


def _are_plain(lines: list[str], mark: str) -> bool:
    """Whether each line is a row of the same width, and none a comment, a title or a subtotal."""
    text = "\n".join(lines)
    if ("#" in text and "\n#" in text) or ("T" in text and " Total" in text):  # one sign is quicker
        return False
    if '"' in text:  # a whole cell in quotation marks is cut to its first character
        inside = f"[^{re.escape(mark)}\n]"
        text = re.sub(f'"(?<!{inside}")([^"\n]?)[^"\n]*"(?!{inside})', r"\1", text)
        lines = text.split("\n")
    if '"' in text or len(set(map(str.count, lines, repeat(mark)))) > 1:
        return False
    codes = np.frombuffer(text.encode(), np.uint8)
    is_mark = codes == ord(mark)
    has_empty_cells = (is_mark[:-1] & (is_mark[1:] | (codes[1:] == ord(" ")))).any()
    return not has_empty_cells or all(mark in line.strip(mark + " ") for line in lines)


def _split(lines: list[str], mark: str, quote: str = '"') -> Iterator[Row]:
    ended = (line + "\n" for line in [*lines, "", "", ""])
    reader, line = csv.reader(ended, delimiter=mark, quotechar=quote, skipinitialspace=True), 1
    try:
        for cells in reader:
            # An open quotation swallows many lines, or the blank ones added at the end.
            if reader.line_num - line > 20 or (cells and cells[-1].endswith("\n\n\n")):
                raise csv.Error
            if line <= len(lines):
                yield line, list(map(str.strip, cells))
            line = reader.line_num + 1
    except csv.Error:
        raise UserError(f"Line {line} opens a quotation that is not closed.") from None


def _quotation_mark(text: str, separator: str) -> str:
    """Double, unless the file has none and whole cells stand in single ones, as Weka's do."""
    if '"' in text or "'" not in text:
        return '"'
    edge = f"[{re.escape(separator)}\n]"
    opened = len(re.findall(f"{edge}'", f"\n{text}"))
    return (
        "'" if 0 < opened == len(re.findall(f"{edge}'[^\n]*?'(?={edge})", f"\n{text}\n")) else '"'
    )


def _regularity(text: str, separator: str) -> float:
    """The share of rows that have the commonest width, plus a reward for cells that are numbers."""
    tidy, mark = _tidied(text, separator), separator[0]
    if mark not in tidy:
        return 0
    try:
        split = _split(tidy.split("\n"), mark, _quotation_mark(tidy, mark))
        rows = list(islice((cells for _, cells in split if any(cells)), 1000))
    except UserError:  # a stray quotation mark, which is reported once the separator is known
        return _regularity(text.replace('"', ""), separator) - 0.01 if '"' in text else 0
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    cells = [cell for row in rows[-20:] for cell in row[:50] if cell]
    numbers = sum(is_number(cell) and " " not in cell and cell[-1] != "," for cell in cells)
    return max(widths.values()) / len(rows) + numbers / len(cells) / 2 if widths else 0


@dataclass
class Cells:
    """The rows of data as one clean CSV file, for pandas to parse."""

    names: list[str]
    rows: list[Row]
    middle: list[str]  # unsplit lines, which follow line HEAD
    mark: str

    def __post_init__(self) -> None:
        joined = ("\0".join(cells[: len(self.names)]).replace('"', '""') for _, cells in self.rows)
        lines = ['"' + line.replace("\0", f'"{self.mark}"') + '"' for line in joined]
        numbers = [line for line, _ in self.rows]
        at = int(np.searchsorted(numbers, HEAD + 1))
        self.lines = np.insert(numbers, at, HEAD + 1 + np.arange(len(self.middle)))
        self.is_narrow = len(self.names) < 100  # some options of pandas cost much for each column
        self.content = "\n".join([*lines[:at], *self.middle, *lines[at:]]).encode()

    def parse(self, **options: Any) -> pd.DataFrame:
        options |= {"keep_default_na": False, "skipinitialspace": True, "skip_blank_lines": False}
        options["low_memory"] = self.is_narrow
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(io.BytesIO(self.content), sep=self.mark, names=self.names, **options)

    def text(self, *names: str) -> dict[str, pd.Series]:
        """These columns as they were written, indexed by line number."""
        frame = self.parse(usecols=names, dtype=object, na_filter=False) if names else {}
        return {name: self.stripped(frame[name]) for name in names}

    def stripped(self, column: pd.Series) -> pd.Series:
        """Text without the blanks around it, as a categorical, which holds each spelling once."""
        codes, cells = pd.factorize(np.asarray(column, dtype=object))
        merged, distinct = pd.factorize(np.array([*map(str.strip, cells), ""], dtype=object))
        values = pd.Categorical.from_codes(merged[codes], pd.Index(distinct, dtype=object))
        return pd.Series(values, self.lines, name=column.name)
