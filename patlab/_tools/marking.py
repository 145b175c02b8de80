"""Marking a student's notebook with the checks of a sheet."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from patlab._tools.judging.names import names_in
from patlab._tools.judging.namespace import SheetNamespace, reports
from patlab._tools.judging.quoting import may_quote
from patlab._tools.kernel import Result
from patlab._tools.notebooks import Cell, Notebook, grading, stamp
from patlab._tools.runner import Runner
from patlab._tools.sheets import ANSWER, CHECK, WRITTEN, defined_names, role, student_source

PASSED, PARTIAL, FAILED, NOT_ATTEMPTED = "passed", "partly right", "failed", "not attempted"
UNWRITTEN = "NotImplementedError"
STUB = re.compile(r"raise NotImplementedError|= *\.\.\.")
MAX_FAULTS = 5  # of failed cells, that are quoted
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

    @property
    def name(self) -> str:
        return str(grading(self.check).get("grade_id", ""))

    @property
    def points(self) -> float:
        points: float = grading(self.check).get("points", 0)
        return points


def questions(sheet: Notebook) -> list[Question]:
    """Each check tests the answers since the last check, or the same ones if there are none."""
    found: list[Question] = []
    answers: list[int] = []
    for position, cell in enumerate(sheet.cells):
        if role(cell) == ANSWER and "grade_id" in grading(cell):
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


def never_asked(work: Notebook, sheet: Notebook) -> list[str]:
    """The questions that were added to the sheet after this copy of it was handed out."""
    listed, written = stamp(work).get("questions"), stamp(work).get("written")
    if not isinstance(listed, list):
        return []
    present, added = set(origins(work, sheet)), []
    for position, cell in enumerate(sheet.cells):
        name = grading(cell).get("grade_id", "")
        if role(cell) not in (CHECK, WRITTEN) or position in present or name in listed:
            continue
        # An older copy lists only its checks. It had a written question if it has the wording.
        is_worded = position - 1 in present and role(sheet.cells[position - 1]) is None
        if role(cell) == CHECK or not (name in written if isinstance(written, list) else is_worded):
            added.append(name)
    return added


class Marking:
    """One run of a student's cells from top to bottom, with the sheet's checks in their places.

    `patlab check`, `verify` and `grade` all judge through it.
    """

    def __init__(self, work: Notebook, sheet: Notebook, runner: Runner, hidden: bool = True):
        self._work, self._sheet, self._runner, self._hidden = work, sheet, runner, hidden
        self._origin = origins(work, sheet)
        self._names = [names_in(c.source if c.cell_type == "code" else "") for c in work.cells]
        self._places = {q.name: _place(q, work, self._origin, sheet) for q in questions(sheet)}
        self._namespace = SheetNamespace(sheet, runner, hidden)
        self._done = 0
        self._passed = set[str]()
        self.cells: dict[int, Result] = {}  # of the student's cells, by index
        self.checks: dict[str, Result] = {}  # by question. They may show hidden tests

    def marks(self) -> Iterator[Mark]:
        """A mark for each question that the student was asked, in the order of their notebook."""
        added = never_asked(self._work, self._sheet)
        for question in sorted(questions(self._sheet), key=lambda q: self._places[q.name][0]):
            if question.name not in added:
                self.run_until(self._places[question.name][0] + 1)
                self.checks[question.name] = self._namespace.check(question.position)
                status, message, partial = self._verdict(question, self.checks[question.name])
                if status == PASSED:
                    self._passed.add(question.name)
                message = COLOURS.sub("", message).strip()[:2000]
                yield Mark(question.name, status, question.points, message, partial)

    def run_until(self, end: int) -> None:
        """Run the student's cells above index `end` that have not run yet."""
        for index in range(self._done, end):
            cell = self._work.cells[index]
            if cell.cell_type == "code" and not self._is_only_a_check(index):
                self.cells[index] = self._runner.run(cell.source)
                self._namespace.follow(self._origin[index], cell.source, self.cells[index])
        self._done = max(self._done, end)

    def failed_cells(self) -> list[str]:
        """A sentence for each way in which cells failed, unless they are meant to or unanswered."""
        cells = defaultdict(list)
        for index in self.cells:
            cell, fault = self._original(index), self._fault(index)
            is_meant = "raises-exception" in cell.metadata.get("tags", []) and not role(cell)
            if fault not in ("", UNWRITTEN) and not is_meant and role(cell) != CHECK:
                cells[fault[:200].rstrip(".")].append(str(index + 1))
        found = [
            f"Cell{'s' * (len(numbers) > 1)} {', '.join(numbers)[:200]} failed: {fault}."
            for fault, numbers in cells.items()
        ]
        return found[:MAX_FAULTS] + ["More cells failed."] * (len(found) > MAX_FAULTS)

    def _original(self, index: int) -> Cell:
        """The sheet's version of a student's cell, or that cell if the sheet has none."""
        origin = self._origin[index]
        return self._work.cells[index] if origin is None else self._sheet.cells[origin]

    def _is_only_a_check(self, index: int) -> bool:
        """An edited check runs as one of the student's cells if it may hold some of their work."""
        own, original = self._names[index], self._original(index)
        is_known = self._origin[index] is not None
        if role(original) != CHECK:
            return False
        others = [n for n, c in zip(self._names, self._work.cells) if role(c) != CHECK]
        used = set[str]().union(*(names.reads | names.binds for names in others))
        given = names_in(original.source if is_known else "")
        added = (own.binds | own.imports) - given.binds - given.imports
        return not added & used

    def _verdict(self, question: Question, result: Result) -> tuple[str, str, float]:
        """The status, the message and the points of partial credit."""
        if result.stopped:
            return FAILED, f"The check could not finish: {result.stopped}.", 0
        own = self._places[question.name][1]
        faults = [fault for fault in map(self._fault, own) if fault not in ("", UNWRITTEN)]
        cause = f"The answer's cell did not run: {faults[-1].rstrip('.')}." if faults else ""
        if not result.error:
            status, message, partial = _credit(result, question.points)
            if status == FAILED and self._is_unanswered(question) and not cause:
                return NOT_ATTEMPTED, "", 0
            return status, message, partial

        kind, message = result.error.ename, self._quotation(question, result)
        is_missing = kind in ("NotAttempted", UNWRITTEN, "NameError")
        may_wait = "NameError" in cause if cause else is_missing or "NameError" in message
        if may_wait and (needed := self._needs(question)):
            return FAILED, f"It needs the answer to {needed}, which is not written yet.", 0
        if cause:
            return FAILED, f"{cause}\n{message if kind == 'CheckFailed' else ''}", 0
        if kind == "NotAttempted":
            return NOT_ATTEMPTED, message, 0
        if kind == UNWRITTEN or (is_missing and UNWRITTEN in map(self._fault, own)):
            return NOT_ATTEMPTED, "", 0  # a check written with plain assertions
        if "NameError" in result.fault:
            set_up = [f"The sheet's set-up failed: {f}." for f in self._namespace.faults.values()]
            message = "\n".join([*(self.failed_cells() or set_up)[:1], message])
        return FAILED, message, 0

    def _quotation(self, question: Question, result: Result) -> str:
        """What the student may be told of a check's error."""
        is_verdict = result.error.ename in ("CheckFailed", "NotAttempted")
        details = [line.strip() for line in result.error.evalue.splitlines()[1:]]
        source, line = question.check.source, result.error.get("line", 0)
        if not self._hidden or may_quote(source, line, is_verdict):
            return "\n".join(details) if is_verdict else result.fault
        hints = [hint for hint in details[-1:] if is_verdict and hint in source]
        return "\n".join(["It fails a hidden test.", *hints])

    def _is_unanswered(self, question: Question) -> bool:
        cells = [self._work.cells[index] for index in self._places[question.name][1]]
        return question.name not in self._passed and all(STUB.search(c.source) for c in cells)

    def _needs(self, question: Question) -> str:
        """The unanswered questions whose names an answer uses, directly or through other cells."""
        if self._is_unanswered(question):
            return ""
        own = self._places[question.name][1]
        used = set[str]().union(*(self._names[index].reads for index in own))
        while more := {n for c in self._names if c.binds & used for n in c.reads} - used:
            used |= more
        return " and ".join(
            other.name
            for other in questions(self._sheet)
            if self._is_unanswered(other)
            and any(names_in(self._sheet.cells[i].source).binds & used for i in other.answers)
        )

    def _fault(self, index: int) -> str:
        return _fault(self._work.cells[index].source, self.cells.get(index, Result()))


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
    bound = set[str]().union(*(names_in(sheet.cells[i].source).binds for i in question.answers))
    between = [
        i for i in added if start < i <= last and bound & names_in(work.cells[i].source).binds
    ]
    return max([last, *rewritten]), sorted({*own, *between, *rewritten})


def _credit(result: Result, points: float) -> tuple[str, str, float]:
    """A check that ends in a number earns it, within 0 and its points. NaN earns 0."""
    earned = next((float(report.value or points) for report in reports(result, "value")), 0)
    if earned >= points:
        return PASSED, "", 0
    earned = earned if earned > 0 else 0
    return PARTIAL if earned else FAILED, f"It earns {earned:g} of {points:g} points.", earned


def _fault(source: str, result: Result) -> str:
    """What stopped a student's cell, with the line if it is known, or ""."""
    blank_lines = source[: -len(source.lstrip())].count("\n")  # IPython drops them
    if result.fault in ("", UNWRITTEN) and (skipped := reports(result, "ename")):
        first = skipped[0]
        return f"line {first.line + blank_lines}, {first.ename}: {' '.join(first.evalue.split())}"
    if result.stopped or result.fault in ("", UNWRITTEN):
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
    return f"line {line + blank_lines}, {fault}"
