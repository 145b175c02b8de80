"""Marking a student's notebook with the checks of a sheet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from patlab._tools.kernel import Result
from patlab._tools.notebooks import Cell, Notebook, grading
from patlab._tools.runner import Runner
from patlab._tools.sheets import ANSWER, CHECK, defined_names, role, student_source

PASSED, PARTIAL, FAILED, NOT_ATTEMPTED = "passed", "partly right", "failed", "not attempted"
COLOURS = re.compile(r"\x1b\[[0-9;]*m")


@dataclass(frozen=True)
class Mark:
    """The outcome of one checked question. The last line of `message` is the hint or cause."""

    question: str
    status: str
    max_points: float
    message: str = ""
    partial: float = 0  # the points, if the status is PARTIAL

    @property
    def points(self) -> float:
        return self.max_points if self.status == PASSED else self.partial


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
        faults = [_fault(work.cells[i].source, results[i]) for i in own if i in results]
        yield _judge(question.check, runner, hidden, list(filter(None, faults)))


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


def _judge(check: Cell, runner: Runner, hidden: bool, faults: list[str]) -> Mark:
    """Run a check. `faults` are those of the cells that may answer it."""

    def outcome(status: str, message: str = "") -> Mark:
        message = COLOURS.sub("", message)[:2000]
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
    causes = [fault for fault in faults if fault != "NotImplementedError"]
    cause = f"The answer's cell did not run: {causes[-1].rstrip('.')}." if causes else ""
    if kind == "CheckFailed":
        return outcome(FAILED, f"{cause}\n{details}".strip())
    if cause:
        return outcome(FAILED, cause)
    if kind == "CellFailed":
        return outcome(FAILED, details)
    if kind == "NotAttempted":
        return outcome(NOT_ATTEMPTED, details)
    if result.fault == "NotImplementedError" or (faults and kind == "NameError"):
        return outcome(NOT_ATTEMPTED)  # a check written with plain assertions
    return outcome(FAILED, result.fault)


def _fault(source: str, result: Result) -> str:
    """What stopped a student's cell, with the line if it is known, or ""."""
    if result.stopped or result.fault in ("", "NotImplementedError"):
        return result.fault
    if result.error.ename == "StdinNotImplementedError":
        return "it called input(), and there is nobody to type"
    fault = " ".join(result.fault.split())
    # A traceback has an arrow at the cell's line. A syntax error ends in "(file, line 3)".
    traceback = COLOURS.sub("", "\n".join(result.error.traceback))
    if found := re.search(r"(?m)^-*> *(\d+)", traceback):
        line = int(found[1])
    elif found := re.search(r" \([^()]*line (\d+)\)$", fault):
        fault, line = fault[: found.start()], int(found[1])
    else:
        return fault
    line += source[: -len(source.lstrip())].count("\n")  # IPython drops leading blank lines
    return f"line {line}, {fault}"
