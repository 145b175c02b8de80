"""`patlab check`: what a student learns about a sheet before handing it in."""

import builtins
import contextlib
import copy
from collections.abc import Iterator
from pathlib import Path

from nbformat.v4 import new_code_cell

from patlab._core.errors import UserError
from patlab._core.files import shipped_course
from patlab._tools.judging.names import names_in
from patlab._tools.marking import FAILED, Mark, Marking, origins
from patlab._tools.notebooks import (
    STUDENTS_COPY,
    Notebook,
    fingerprint,
    grading,
    read_notebook,
    stamp,
)
from patlab._tools.runner import Runner
from patlab._tools.sheets import CHECK, CODE_STUB, TEXT_STUB, WRITTEN, role


def check_notebook(work: Notebook, path: Path, timeout: float) -> Iterator[Mark | str]:
    """Mark the notebook that was read from `path` with its own visible checks.

    After the marks comes a sentence for each cell that failed.
    """
    sheet = _own_sheet(work, path)
    present = [grading(cell).get("grade_id") for cell in sheet.cells if role(cell) == CHECK]
    missing = [name for name in stamp(work).get("questions", []) if name not in present]
    if not present and not missing:
        raise UserError(f"{path} is not an exercise sheet: it has no check cells.")

    def marks() -> Iterator[Mark | str]:
        with Runner(path.resolve().parent, timeout) as runner:
            marking = Marking(work, sheet, runner, hidden=False)
            yield from marking.marks()
        for name in missing:
            yield Mark(name, FAILED, 0, "Its check cell is gone. Copy it back from a fresh sheet.")
        yield from marking.failed_cells()

    return marks()


def _own_sheet(work: Notebook, path: Path) -> Notebook:
    """The notebook's own answers, checks and set-up, without the cells that the student added.

    Only the blank original tells set-up from scratch work. Without it, the cells above the
    first question are set-up, and a check takes the variables of the others like answers.
    """
    original = _original(work, path)
    origin = origins(work, original) if original else []
    firsts = {grading(cell).get("grade_id"): cell for cell in reversed(work.cells) if role(cell)}
    sheet, protected = copy.copy(work), set(vars(builtins))
    sheet.cells = []
    for index, cell in enumerate(work.cells):
        if cell.cell_type != "code":
            continue
        names = names_in(cell.source)
        if role(cell):
            sheet.cells += [cell] if firsts[grading(cell).get("grade_id")] is cell else []
        elif origin[index] is not None if original else not any(map(role, sheet.cells)):
            sheet.cells.append(cell)
        elif not original and not names.binds & protected:
            sheet.cells.append(
                new_code_cell(cell.source, metadata={"nbgrader": {"solution": True}})
            )
        protected |= names.imports
    return sheet


def _original(work: Notebook, path: Path) -> Notebook | None:
    """The blank sheet in the course that the student's copy lies in, or in the installed one."""
    name = stamp(work).get("sheet")
    for course in (*path.resolve().parents[2:3], shipped_course()):
        with contextlib.suppress(UserError, OSError, ValueError):
            blank = read_notebook(course / "exercises" / f"{name}.ipynb")
            if any(
                role(c) == CHECK and o is not None for c, o in zip(work.cells, origins(work, blank))
            ):
                return blank
    return None


def optional(work: Notebook) -> set[str]:
    """The questions whose cell is tagged `optional`."""
    tagged = [cell for cell in work.cells if "optional" in cell.metadata.get("tags", [])]
    return {grading(cell).get("grade_id", "") for cell in tagged}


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
