"""Marking a student's notebook with the checks of a sheet."""

import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from patlab._core.errors import UserError
from patlab._tools.kernel import Result
from patlab._tools.notebooks import Cell, Notebook, grading, read_notebook, stamp
from patlab._tools.runner import Runner
from patlab._tools.sheets import ANSWER, CHECK, defined_names, role, student_source

PASSED, FAILED, NOT_ATTEMPTED = "passed", "failed", "not attempted"


@dataclass(frozen=True)
class Mark:
    """The outcome of one checked question. The last line of `message` is the hint or cause."""

    question: str
    status: str
    max_points: float
    message: str = ""

    @property
    def points(self) -> float:
        return self.max_points if self.status == PASSED else 0


@dataclass(frozen=True)
class Question:
    """A check, with the positions in its sheet of itself and of the answers that it tests."""

    check: Cell
    position: int
    answers: list[int]


def questions(sheet: Notebook) -> list[Question]:
    """Each check tests the answers since the last check, or the same ones if there are none."""
    found: list[Question] = []
    answers: list[int] = []
    for position, cell in enumerate(sheet.cells):
        if role(cell) == ANSWER:
            answers.append(position)
        elif role(cell) == CHECK:
            found.append(Question(cell, position, answers or (found[-1].answers if found else [])))
            answers = []
    return found


def origins(work: Notebook, sheet: Notebook) -> list[int | None]:
    """For each of the student's cells, the position of the sheet's cell that it came from."""

    def keys(cell: Cell, source: str) -> list[tuple[str, str]]:
        return [
            ("name", grading(cell).get("grade_id", "")),
            ("id", str(cell.get("id", ""))),
            ("text", source.strip()),
        ]

    known = {
        key: position
        for position, cell in enumerate(sheet.cells)
        for key in keys(cell, student_source(cell))
        if key[1]
    }
    return [
        next((known[key] for key in keys(cell, cell.source) if key in known), None)
        for cell in work.cells
    ]


def mark(work: Notebook, sheet: Notebook, runner: Runner, hidden: bool = True) -> Iterator[Mark]:
    """Run the student's cells from top to bottom, with the sheet's checks put in their places."""
    origin = origins(work, sheet)
    checks = {student_source(cell).strip() for cell in sheet.cells if role(cell) == CHECK}
    places = [(*_place(question, work, origin, sheet), question) for question in questions(sheet)]
    results: dict[int, Result] = {}
    done = 0
    for last, own, question in sorted(places, key=lambda place: place[0]):
        for index in range(done, last + 1):
            cell = work.cells[index]
            # An edited check runs as one of the student's cells: it may hold their answer.
            if cell.cell_type == "code" and cell.source.strip() not in checks:
                results[index] = runner.run(cell.source)
        done = last + 1
        yield _judge(question.check, runner, hidden, [results[i] for i in own if i in results])


def _place(
    question: Question, work: Notebook, origin: list[int | None], sheet: Notebook
) -> tuple[int, list[int]]:
    """The last of the student's cells to run before a check, and the cells that may answer it."""
    first = min(question.answers, default=question.position)
    own = [i for i, source in enumerate(origin) if source in question.answers]
    checks = [i for i, source in enumerate(origin) if source == question.position]
    before = [i for i, source in enumerate(origin) if source is not None and source < first]
    start = (
        min(own)
        if own
        else max((i for i in before if i < min(checks, default=len(origin))), default=-1)
    )
    last = max([start, *own, *checks])
    while not checks and last + 1 < len(origin) and (origin[last + 1] or 0) < question.position:
        last += 1  # the check was deleted: it belongs just before the sheet goes on
    names = set[str]().union(
        *(defined_names(sheet.cells[i].source, True) for i in question.answers)
    )
    added = [i for i, source in enumerate(origin) if source is None]
    rewritten = [i for i in added if names & defined_names(work.cells[i].source, True)]
    between = [i for i in added if start < i <= last]
    return max([last, *rewritten]), sorted({*own, *between, *rewritten})


def _judge(check: Cell, runner: Runner, hidden: bool, answers: list[Result]) -> Mark:
    def outcome(status: str, message: str = "") -> Mark:
        message = re.sub(r"\x1b\[[0-9;]*m", "", message)[:2000]
        return Mark(
            grading(check).get("grade_id", ""), status, grading(check).get("points", 0), message
        )

    # The visible part runs alone first, so that its errors can be quoted and hidden ones not.
    visible = student_source(check)
    result = runner.run(visible, replay=False)
    if not result.fault and hidden and visible != check.source.strip("\n"):
        result = runner.run(check.source, replay=False)
        if result.error and result.error.ename != "CheckFailed":
            return outcome(FAILED, "It fails a hidden test.")
    if not result.fault:
        return outcome(PASSED)
    if result.stopped:
        return outcome(FAILED, f"The check could not finish: {result.stopped}.")

    kind = result.error.ename
    details = "\n".join(line.strip() for line in result.error.evalue.splitlines()[1:])
    if kind == "CheckFailed":
        return outcome(FAILED, details)
    faults = [answer.fault for answer in answers if answer.fault]
    if causes := [fault for fault in faults if fault != "NotImplementedError"]:
        return outcome(FAILED, f"The answer's cell did not run: {_plainly(causes[-1])}")
    if kind == "NotAttempted":
        return outcome(NOT_ATTEMPTED, details)
    if result.fault == "NotImplementedError" or (faults and kind == "NameError"):
        return outcome(NOT_ATTEMPTED)  # a check written with plain assertions
    return outcome(FAILED, result.fault)


def _plainly(fault: str) -> str:
    if fault.startswith("StdinNotImplementedError"):
        return "it called input(), and there is nobody to type."
    return " ".join(fault.split()).rstrip(".") + "."


def check_notebook(path: Path, timeout: float) -> Iterator[Mark]:
    """Mark a notebook with its own visible checks."""
    work = read_notebook(path)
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
    with Runner(path.resolve().parent, timeout) as runner:
        yield from mark(work, sheet, runner, hidden=False)
    for name in missing:
        yield Mark(name, FAILED, 0, "Its check cell is gone. Copy it back from a fresh sheet.")
