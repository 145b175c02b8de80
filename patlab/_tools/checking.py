"""`patlab check`: what a student learns about a sheet before handing it in."""

import copy
from collections.abc import Iterator
from pathlib import Path

from patlab._core.errors import UserError
from patlab._tools.marking import FAILED, Mark, mark
from patlab._tools.notebooks import STUDENTS_COPY, Notebook, fingerprint, grading, stamp
from patlab._tools.runner import Runner
from patlab._tools.sheets import CHECK, CODE_STUB, TEXT_STUB, WRITTEN, role


def check_notebook(work: Notebook, path: Path, timeout: float) -> Iterator[Mark]:
    """Mark the notebook that was read from `path` with its own visible checks."""
    sheet = copy.copy(work)
    firsts = {grading(cell).get("grade_id"): cell for cell in reversed(work.cells) if role(cell)}
    sheet.cells = [
        cell
        for cell in work.cells
        if role(cell) and cell.cell_type == "code" and firsts[grading(cell).get("grade_id")] is cell
    ]
    present = [grading(cell).get("grade_id") for cell in sheet.cells if role(cell) == CHECK]
    missing = [name for name in stamp(work).get("questions", []) if name not in present]
    if not present and not missing:
        raise UserError(f"{path} is not an exercise sheet: it has no check cells.")

    def marks() -> Iterator[Mark]:
        with Runner(path.resolve().parent, timeout) as runner:
            yield from mark(work, sheet, runner, hidden=False)
        for name in missing:
            yield Mark(name, FAILED, 0, "Its check cell is gone. Copy it back from a fresh sheet.")

    return marks()


def unanswered(work: Notebook) -> list[str]:
    """The written questions whose cell, in every copy, is empty or still ends in the stub."""
    answered: dict[str, bool] = {}
    for cell in work.cells:
        if role(cell) == WRITTEN:
            name = grading(cell).get("grade_id", "")
            last = cell.source.strip().rpartition("\n")[2].strip()
            answered[name] = answered.get(name) or last not in ("", TEXT_STUB[-1], CODE_STUB[-1])
    return [name for name, done in answered.items() if not done]


def own_copy(work: Notebook, path: Path) -> Path | None:
    """If the sheet is an untouched original, the student's copy of it, where there is one."""
    if stamp(work).get("fingerprint") != fingerprint(work):
        return None
    for course in (path.resolve().parent.parent, Path.cwd()):
        found = course / STUDENTS_COPY / "exercises" / path.name
        if found.is_file() and not found.samefile(path):
            return found
    return None
