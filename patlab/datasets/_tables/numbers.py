"""Numbers and missing values as people write them."""

import re
from collections.abc import Iterable

SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv"}
MISSING = {"", "?", "na", "n/a", "n.a.", "nan", "null", "<na>", "\\n"} | SPREADSHEET_ERRORS
# Among words these may be categories, as in "+" and "-", so they mean missing only among numbers.
NUMERIC_MISSING = MISSING | {"-", "--", "–", "—", ".", "*", "none", "nil", "missing", "unknown"}

UNIT = re.compile(r"^[$€£¥]\s?|(?<=^-)[$€£¥]|\s?[%$€£¥]$")
PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def _form(point: str, groups: str) -> re.Pattern[str]:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{groups}\s'’]\d{{3}})+)"
    return re.compile(rf"[+-]?({whole}([{point}]\d*)?|[{point}]\d+)([eE][+-]?\d+)?")


FORMS = {".": _form(".", ","), ",": _form(",", ".")}


def parse(text: str, decimal: str) -> float | None:
    """The value of a cell with this decimal mark, or None if it is then no number."""
    if decimal == "." and PLAIN.fullmatch(text):
        return float(text)
    if text[:1].isalpha():
        return None
    text = UNIT.sub("", text.replace("−", "-"))
    if not FORMS[decimal].fullmatch(text):
        return None
    return float(re.sub(rf"[^\deE+\-{decimal}]", "", text).replace(",", "."))


def is_number(text: str) -> bool:
    return parse(text, ".") is not None or parse(text, ",") is not None


def without_padding(text: str) -> str:
    """A whole number without the + or the .0 that some programs add; other text as it is."""
    return re.sub(r"^\+?(-?\d+)([.,]0*)?$", r"\1", text)


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that the cells prove: 2.5 proves the point, 2,5 the comma, and 2,500 neither."""
    found: set[str] = set()
    for cell in cells:
        if "," in cell or ("." in cell and "." not in found):
            fits = [mark for mark in FORMS if parse(cell, mark) is not None]
            found.update(fits if len(fits) == 1 else [])
    return found
