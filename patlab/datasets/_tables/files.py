"""From a file's bytes to its text, or to the rows of a workbook."""

import io
import re
import unicodedata
import warnings
import zipfile
from pathlib import Path
from typing import Any

from patlab._core.errors import UserError
from patlab._core.files import to_text
from patlab.datasets._tables.table import Reading, Row, check_size, has_two

MAX_BYTES = 50 * 2**20
MAX_UNPACKED = 200 * 2**20
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
OTHER_FORMATS = {  # by how their files start
    rb"\xd0\xcf\x11\xe0": "an old or locked Excel file",
    rb"\x93NUMPY|PK\x03\x04.{26}[^\0]*\.npy": "a NumPy .npy or .npz file",
    rb"PK\x03\x04.{26}mimetype": "an OpenDocument file",
    rb"MATLAB \d\.\d MAT|\x89HDF": "a MATLAB or HDF5 file",
    rb"PAR1\x15": "a Parquet file",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ": "compressed, and so not a table",
}


def load(path: Path, reading: Reading) -> str | list[Row]:
    """A text with plain line ends, or the rows of a workbook."""
    if not path.is_file():
        raise UserError("It is a folder." if path.is_dir() else "There is no such file.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"It is over the limit of {MAX_BYTES >> 20} MB. Take a sample of its rows.")
    content = path.read_bytes()
    for start, name in OTHER_FORMATS.items():
        if re.match(start, content[:200], re.DOTALL):
            raise UserError(f"It is {name}. Save it as xlsx or CSV.")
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
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return _one_spelling(text)


def _one_spelling(text: str) -> str:
    """Accents as one character, and full-width letters and digits as ordinary ones."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(FULL_WIDTH)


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
    lengths = {name: sum(any(cells) for _, cells in rows) for name, rows in tables.items()}
    names = [name for name in tables if sum(has_two(cells) for _, cells in tables[name]) > 2]
    # A small sheet of notes beside a long table can be ignored.
    longest = max(names or tables, key=lambda name: lengths[name])
    if sum(10 * lengths[name] > lengths[longest] for name in names) > 1:
        raise UserError(f"Set the option `sheet` to the one of {names} that holds the table.")
    notes.append(f"The table is on the sheet {longest!r}.")
    return tables[longest]


def _sheet_rows(sheet: Any, decimal: str) -> list[Row]:
    sheet.reset_dimensions()  # the size that a file declares is often wrong
    rows, width = {}, 0
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if any(cells := [_cell_text(value, decimal) for value in values]):
            rows[line], width = cells, max(width, len(cells))
            check_size(len(rows) * len(cells))
    empty, lines = [""] * width, range(1, max(rows, default=0) + 1)
    return [(n, rows[n] + empty[len(rows[n]) :] if n in rows else empty) for n in lines]


def _cell_text(value: Any, decimal: str) -> str:
    """A true number is written with the same decimal mark as numbers that were typed as text."""
    if not isinstance(value, float):
        return "" if value is None else _one_spelling(str(value)).strip()
    # 1.234 becomes 1.2340, which cannot be taken for a thousand and more.
    return re.sub(r"(\.\d{3})$", r"\g<1>0", str(value)).replace(".", decimal)
