"""`patlab verify`: what nbval cannot see, namely sliders that move and checks that must fail."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from patlab._core.errors import UserError
from patlab._tools.authoring import probe
from patlab._tools.authoring.build import is_current, sources, trouble
from patlab._tools.marking import NOT_ATTEMPTED, mark
from patlab._tools.notebooks import describe, read_notebook
from patlab._tools.runner import Runner
from patlab._tools.sheets import CHECK, blank_sheet, exercise_path, read_solution, role

# Sent to the lecture's kernel as text, since the explorers live there.
PROBE = f"__import__('importlib').import_module({probe.__name__!r}).report()"


@dataclass
class Report:
    """What was verified in one notebook, and what is wrong with it."""

    path: Path
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)


def verify(paths: Sequence[Path], timeout: float) -> Iterator[Report]:
    """Verify lectures and sheets, yielding a report on each."""
    lectures, solutions = sources(paths)
    for path in lectures:
        yield _verify_lecture(path, timeout)
    for path in solutions:
        try:
            yield _verify_sheet(path, timeout)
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
    if not is_current(exercise_path(path), blank):
        report.faults.append(f"{exercise_path(path)} is not up to date. Run patlab build.")
    with Runner(path.resolve().parent, timeout) as runner:
        for result in mark(blank, solution, runner):
            report.counts.update(question=1)
            if result.status != NOT_ATTEMPTED:
                report.faults.append(
                    f"{result.question} has {result.status} on the blank sheet. {result.message}"
                )
    # A kernel of its own, or the solution could lean on something that the blank left behind.
    with Runner(path.resolve().parent, timeout) as runner:
        for index, cell in enumerate(solution.cells):
            if cell.cell_type == "code" and (fault := trouble(cell, runner.run(cell.source))):
                lost = "the solution does not pass " if role(cell) == CHECK else ""
                report.faults.append(f"{lost}{describe(solution, index)}: {fault}")
    return report
