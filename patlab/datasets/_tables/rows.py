"""From a text file or a workbook to numbered rows of text."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from patlab._core.errors import UserError
from patlab._core.files import to_text
from patlab.datasets._dataset import Dataset
from patlab.datasets._tables.numbers import is_number

Row: TypeAlias = tuple[int, list[str]]  # the line's number, and its cells

MAX_BYTES = 50 * 2**20
MAX_CELLS = 10_000_000
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
MAX_UNPACKED = 200 * 2**20
SEPARATORS = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
    "\t\t": "runs of tabs",
    " ": "spaces",
}


@dataclass
class Reading:
    """The options for one file, and what has been found out about it so far."""

    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)  # the decimal marks that the file uses
    from_zero: bool = False  # whether LIBSVM's indices start at 0
    like: Dataset | None = None
    earlier: dict[str, Any] = field(default_factory=dict)  # the record of the file of `like`

    def follow(self, like: Dataset) -> None:
        self.like, self.earlier = like, like._reading or {"columns": like.feature_names}
        self.missing += self.earlier.get("missing", [])

    def record(self, columns: list[str]) -> dict[str, Any]:
        """What a later file needs to know of this one. It is pickled, so its keys must stay."""
        found = {key: getattr(self, key) for key in ("separator", "missing", "marks", "from_zero")}
        return self.earlier or found | {"columns": columns}


def load(path: Path, reading: Reading) -> str | list[Row]:
    """A text with plain line ends, or the rows of a workbook."""
    if reading.decimal not in (None, ".", ","):
        raise UserError(f"The option `decimal` must be '.' or ',', not {reading.decimal!r}.")
    if not isinstance(reading.header, bool | None):
        raise UserError(f"The option `header` must be True or False, not {reading.header!r}.")
    if not path.is_file():
        raise UserError("It is a folder." if path.is_dir() else "There is no such file.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"It is over the limit of {MAX_BYTES >> 20} MB. Take a sample of its rows.")
    content = path.read_bytes()
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError("It is an old or locked Excel file. Save it as xlsx or CSV.")
    if content.startswith(b"PK\x03\x04"):
        return workbook_rows(content, reading.sheet, reading.decimal or ".", reading.notes)
    text, used = to_text(content, reading.encoding)
    if not reading.encoding and not used.startswith("utf"):
        name = "Windows-1252" if used == "cp1252" else "Latin-1"
        reading.notes.append(f"It is not UTF-8, so it was read as {name} (option `encoding`).")
    text = text.rstrip("\0\x1a").replace("\ufeff", "").replace("\u200b", "")
    if "\0" in text:
        raise UserError("It is not a table: use CSV, TSV, xlsx, ARFF or LIBSVM, uncompressed.")
    if re.match(r'(?i)\s*(\[?\s*\{\s*"|<(\?xml|!doctype|html|table))', text):
        raise UserError("It is JSON, HTML or XML. Save the table as CSV or xlsx.")
    return re.sub("\r+\n|\r", "\n", _one_spelling(text))


def _one_spelling(text: str) -> str:
    """Accents as one character, and full-width letters and digits as ordinary ones."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(FULL_WIDTH)


def text_rows(text: str, separator: str | None, notes: list[str]) -> tuple[list[Row], str]:
    """The lines as cells, and the separator, which is found unless it is given."""
    if declared := re.match(r'"?sep=(.)"?\s*?\n', text):  # a hint that Excel understands
        separator, text = separator or declared[1], text[declared.end() - 1 :]
    if separator is None:
        sample = text if len(text) < 500_000 else text[: text.find("\n", 500_000) + 1 or None]
        separator = max(SEPARATORS, key=lambda candidate: _regularity(sample, candidate))
        notes.append(f"Columns are separated by {SEPARATORS[separator]}.")
    separator = {"\\t": "\t", "tab": "\t"}.get(separator, separator)
    if len(set(separator)) != 1 or separator in '"\n':
        raise UserError(f"The option `separator` must be one character, not {separator!r}.")
    _check_size(text.count(separator[0]) * (separator != " "))
    return list(_split(text, separator)), separator


def _split(text: str, separator: str) -> Iterator[Row]:
    if separator in (" ", "\t\t"):
        text = re.sub(r"(?m)^[ \t]+|[ \t]+$", "", text)
        text = text.replace("\t", " ") if separator == " " else re.sub("\t+", "\t", text)
    reader = csv.reader(
        io.StringIO(text + "\n\n\n"),
        delimiter=separator[0],
        quotechar=_quotation_mark(text, separator[0]),
        skipinitialspace=True,
    )
    line = 1
    try:
        for cells in reader:
            # An open quotation swallows many lines, or the blank ones added at the end.
            if reader.line_num - line > 20 or (cells and cells[-1].endswith("\n\n\n")):
                raise csv.Error
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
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
    try:
        rows = [cells for _, cells in islice(_split(text, separator), 1000)]
    except UserError:  # a stray quotation mark, which is reported once the separator is known
        return _regularity(text.replace('"', ""), separator) - 0.01 if '"' in text else 0
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    cells = [cell for row in rows[-20:] for cell in row[:50] if cell]
    numbers = sum(is_number(cell) and " " not in cell and cell[-1] != "," for cell in cells)
    return max(widths.values()) / len(rows) + numbers / len(cells) / 2 if widths else 0


def workbook_rows(content: bytes, sheet: str | None, decimal: str, notes: list[str]) -> list[Row]:
    """The rows of the named worksheet, or of the only one that holds a table."""
    import openpyxl  # slow to import, and most tables are text

    try:
        if sum(m.file_size for m in zipfile.ZipFile(io.BytesIO(content)).infolist()) > MAX_UNPACKED:
            raise UserError(f"It unpacks to more than the limit of {MAX_UNPACKED >> 20} MB.")
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            visible = [s for s in book.worksheets if s.sheet_state == "visible" or sheet]
            tables = {s.title: _sheet_rows(s, decimal) for s in visible if sheet in (None, s.title)}
    except UserError:
        raise
    except Exception:  # the reader fails in many ways on what is no workbook
        raise UserError(
            "It is a zip, but not a whole xlsx workbook. Unpack or save it again."
        ) from None
    if not tables:
        raise UserError(
            f"It has no sheet {sheet!r}. Set the option `sheet` to one of {book.sheetnames}."
        )
    names = [name for name, rows in tables.items() if _is_table(rows)]
    # A small sheet of notes beside a long table can be ignored.
    longest = max(names or tables, key=lambda name: len(tables[name]))
    if sum(10 * len(tables[name]) > len(tables[longest]) for name in names) > 1:
        raise UserError(f"Set the option `sheet` to the one of {names} that holds the table.")
    notes.append(f"The table is on the sheet {longest!r}.")
    return tables[longest]


def filled(cells: list[str]) -> list[str]:
    """The cells of a row that are not empty."""
    return list(filter(None, cells))


def _is_table(rows: list[Row]) -> bool:
    return sum(len(filled(cells)) > 1 for _, cells in rows) > 2


def _sheet_rows(sheet: Any, decimal: str) -> list[Row]:
    sheet.reset_dimensions()  # the size that a file declares is often wrong
    rows = []
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if any(cells := [_cell_text(value, decimal) for value in values]):
            rows.append((line, cells))
            _check_size(len(rows) * len(cells))
    width = max((len(cells) for _, cells in rows), default=0)
    return [(line, cells + [""] * (width - len(cells))) for line, cells in rows]


def _cell_text(value: Any, decimal: str) -> str:
    """A true number is written with the same decimal mark as numbers that were typed as text."""
    if not isinstance(value, float):
        return "" if value is None else _one_spelling(str(value)).strip()
    # 1.234 becomes 1.2340, which cannot be taken for a thousand and more.
    return re.sub(r"(\.\d{3})$", r"\g<1>0", str(value)).replace(".", decimal)


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise UserError(f"It has more than the limit of {MAX_CELLS:,} cells.")
