"""Which cells the course handed out, so that they can be told from a student's own.

An edition is one version of a notebook. The fingerprint in a copy's stamp names its edition.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from patlab._core.files import write_whole
from patlab._tools.ledger import digest
from patlab._tools.notebooks import Cell, grading

Edition: TypeAlias = dict[str, str]  # the digest of each cell by its key, in order
Editions: TypeAlias = dict[str, Edition]  # of one notebook, by fingerprint, oldest first

CELL_LEDGER = ".patlab-cells.json"
FIRST_EDITION = Path(__file__).with_name("first_edition.json")  # whose copies kept no such ledger


def read_editions(folder: Path) -> dict[str, Editions]:
    """What a student's copy has been given, by the notebook's name."""
    known = json.loads(FIRST_EDITION.read_bytes())
    try:
        for name, editions in json.loads((folder / CELL_LEDGER).read_bytes()).items():
            known.setdefault(name, {}).update({k: dict(v.items()) for k, v in editions.items()})
    except (OSError, ValueError, AttributeError):
        pass  # then more cells count as the student's, and are kept
    return known


def write_editions(folder: Path, known: dict[str, Editions]) -> None:
    write_whole(folder / CELL_LEDGER, json.dumps(known))


def edition_of(cells: Iterable[Cell]) -> Edition:
    return {key: cell_digest(cell) for key, cell in by_key(cells).items()}


def by_key(cells: Iterable[Cell]) -> dict[str, Cell]:
    """Each cell under the most lasting name that it has."""
    found = {}
    for cell in cells:
        key = grading(cell).get("grade_id") or cell_id(cell) or cell_digest(cell)
        while key in found:
            key += "+"
        found[key] = cell
    return found


def cell_id(cell: Cell) -> str:
    """The cell's id, which Colab keeps in the metadata. A mere position does not count as one."""
    name = str(cell.get("id") or cell.metadata.get("id") or "")
    return "" if re.fullmatch(r"cell-\d+", name) else name


def cell_digest(cell: Cell) -> str:
    """A digest of what is written in the cell. Running it does not change that."""
    return digest(json.dumps([cell.cell_type, cell.source.strip()]).encode())[:12]
