"""`patlab verify`: what nbval cannot see, namely sliders that move and checks that must fail."""

import copy
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from patlab._core.errors import UserError
from patlab._tools.authoring import audit, probe
from patlab._tools.authoring.build import is_current, sources, trouble
from patlab._tools.judging.namespace import reports, with_reported_error
from patlab._tools.judging.workspace import sheet_data, workspace
from patlab._tools.kernel import Result
from patlab._tools.marking import NOT_ATTEMPTED, Mark, Marking, questions
from patlab._tools.notebooks import Cell, describe, grading, read_notebook
from patlab._tools.runner import Runner
from patlab._tools.sheets import (
    CHECK,
    blank_sheet,
    exercise_path,
    read_solution,
    role,
    student_source,
)

# Sent to the lecture's kernel as text, since the explorers live there.
PROBE = f"__import__('importlib').import_module({probe.__name__!r}).report()"
AUDIT = f"__import__('importlib').import_module({audit.__name__!r}).report(globals(), *{{!r}})"
REFUSED_SHARE = 0.95  # of the mutants that change a result


@dataclass
class Report:
    """What was verified in one notebook, and what is wrong with it."""

    path: Path
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def verify(paths: Sequence[Path], timeout: float, mutate: bool = False) -> Iterator[Report]:
    """Verify lectures and sheets, yielding a report on each."""
    lectures, solutions = sources(paths)
    for path in lectures:
        yield _verify_lecture(path, timeout)
    for path in solutions:
        try:
            report = _verify_sheet(path, timeout)
            if not report.faults:
                _audit_checks(report, timeout, mutate)
            yield report
        except UserError as error:
            yield Report(path, Counter(sheet=1), [str(error).removeprefix(f"{path}, ")])


def _verify_lecture(path: Path, timeout: float) -> Report:
    lecture, report = read_notebook(path), Report(path, Counter(lecture=1))
    with Runner(path.resolve().parent, timeout) as runner:
        for index, cell in enumerate(lecture.cells):
            if cell.cell_type == "code" and (fault := trouble(cell, runner.run(cell.source))):
                report.faults.append(f"{describe(lecture, index)}: {fault}")
                return report
        result = runner.run(PROBE)
    if result.fault:
        report.faults.append(f"while its controls were being moved: {result.fault}")
        return report
    found = json.loads(result.text("stdout").splitlines()[-1])
    report.counts.update(explorer=found["explorers"], control=found["controls"])
    report.faults += found["faults"]
    if warning := result.text("stderr").strip():
        report.faults.append(f"while its controls were being moved, it warned: {warning[:400]}")
    return report


def _verify_sheet(path: Path, timeout: float) -> Report:
    solution, report = read_solution(path), Report(path, Counter(sheet=1))
    blank = blank_sheet(solution)
    unlisted = copy.deepcopy(blank)
    del unlisted.metadata.patlab["written"]  # as the first release wrote it
    if not any(is_current(exercise_path(path), sheet) for sheet in (blank, unlisted)):
        report.faults.append(f"{exercise_path(path)} is not up to date. Run patlab build.")
    data = sheet_data(solution, path.parent)
    with workspace(data, {}) as folder, Runner(folder, timeout) as runner:
        for result in Marking(blank, solution, runner, hidden=False).marks():
            report.counts.update(question=1)
            if result.status != NOT_ATTEMPTED:
                report.faults.append(
                    f"{result.question} has {result.status} on the blank sheet. {result.message}"
                )
    # A kernel of its own, or the solution could lean on something that the blank left behind.
    with workspace(data, {}) as folder, Runner(folder, timeout) as runner:
        marking = Marking(solution, solution, runner)
        marks = {mark.question: mark for mark in marking.marks()}
        marking.run_until(len(solution.cells))
    for index, cell in enumerate(solution.cells):
        if role(cell) == CHECK:
            name = grading(cell)["grade_id"]
            if fault := _shortfall(cell, marking.checks[name], marks[name]):
                report.faults.append(
                    f"the solution does not pass {describe(solution, index)}: {fault}"
                )
        elif index in marking.cells and (
            fault := trouble(cell, with_reported_error(marking.cells[index]))
        ):
            report.faults.append(f"{describe(solution, index)}: {fault}")
    return report


def _shortfall(check: Cell, result: Result, mark: Mark) -> str:
    """Why a model answer does not earn a check's points cleanly, or ""."""
    for report in reports(result, "value"):
        if report.value and float(report.value) != mark.max_points:
            return (
                f"it ends in the number {report.value}, and not in its {mark.max_points:g} points."
            )
    return result.fault or trouble(check, result)


def _audit_checks(report: Report, timeout: float, mutate: bool) -> None:
    """Look for hints that cannot be told apart and, if asked, try the model answers' mutants."""
    solution = read_solution(report.path)
    checks = {question.position: question for question in questions(solution)}
    data = sheet_data(solution, report.path.parent)
    with workspace(data, {}) as folder, Runner(folder, timeout) as runner:
        for index, cell in enumerate(solution.cells[: max(checks, default=-1) + 1]):
            if index in checks:
                name = grading(cell)["grade_id"]
                answers = [solution.cells[i].source for i in checks[index].answers if mutate]
                job = (answers, student_source(cell), cell.source, checks[index].points)
                result = runner.run(AUDIT.format(job), replay=False)
                if result.fault:
                    report.faults.append(f"{name}: its check could not be tested: {result.fault}")
                else:
                    _add_findings(report, name, json.loads(result.text("stdout").splitlines()[-1]))
            if cell.cell_type == "code":
                runner.run(cell.source)
    refused, total = report.counts[audit.REFUSED], report.counts["mutant"]
    if mutate:
        report.notes.append(f"The visible checks refuse {refused} of {total} wrong mutants.")
    if refused < REFUSED_SHARE * total:
        report.faults.append(f"That is under {REFUSED_SHARE:.0%}. Add cases that expose the rest.")


def _add_findings(report: Report, name: str, found: dict[str, Any]) -> None:
    verdicts = {
        audit.MISSED: "only a hidden test refuses",
        audit.SAME: "no test sees a change from",
    }
    report.faults += [f"{name}: {fault}" for fault in found["faults"]]
    for description, outcome in found["mutants"]:
        report.counts.update({outcome: 1, "mutant": outcome != audit.SAME})
        if outcome in verdicts:
            report.notes.append(f"{name}: {verdicts[outcome]} {description}")
