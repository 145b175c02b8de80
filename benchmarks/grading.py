"""patlab grade beside nbgrader autograde: python -m benchmarks.grading [--count 30]

Both grade the same submissions of one sheet, pinned to the same single core, since nbgrader uses
only one. A third are solved, a third blank, and a third have one wrong answer. Then patlab grades
that class and one ten times its size, on all cores. Times are by the clock, so use an idle
machine. It needs Linux.
"""

import argparse
import contextlib
import copy
import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from patlab._tools.notebooks import Notebook, grading, write_notebook
from patlab._tools.sheets import ANSWER, blank_sheet, read_solution, role

SHEET = Path(__file__).parents[1] / "solutions/15_roc_evaluation.ipynb"
COURSE = "--CourseDirectory.course_id=course"
PATH = f"{Path(sys.executable).parent}:{os.environ['PATH']}"  # nbgrader runs programs by name


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak, kernels included, with shared pages counted once

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s {self.megabytes:5.0f} MB"


def three_submissions() -> list[Notebook]:
    """The handed-out sheet: solved, blank, and solved but for its first function."""
    solution = read_solution(SHEET)
    model = {grading(c)["grade_id"]: c.source for c in solution.cells if role(c) == ANSWER}
    solved, blank = blank_sheet(solution), blank_sheet(solution)
    for cell in solved.cells:
        cell.source = model.get(grading(cell).get("grade_id"), cell.source)
    wrong = copy.deepcopy(solved)
    first = next(c for c in wrong.cells if role(c) == ANSWER and " return " in c.source)
    first.source = first.source.replace(" return ", " return 0 and ")
    return [solved, blank, wrong]


def submit(folder: Path, count: int) -> None:
    """Write a class in the layout that nbgrader demands."""
    notebooks = three_submissions()
    for number in range(count):
        path = folder / f"student{number}" / "week" / SHEET.name
        path.parent.mkdir(parents=True)
        write_notebook(path, notebooks[number % 3])


def run(folder: Path, cores: set[int], *arguments: str) -> Cost:
    """The cost of `python -m ...`, with all of its processes held to these cores."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, "-m", *arguments],
            cwd=folder,
            env=os.environ | {"PATH": PATH},
            stdout=log,
            stderr=subprocess.STDOUT,
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
        )
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            time.sleep(0.2)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{log.read()}\n{' '.join(arguments)} failed")
    return Cost(time.perf_counter() - start, peak / 1e6)


def grade(folder: Path, cores: set[int], submissions: str, out: str) -> Cost:
    options = ["--solutions", "source/week", "--out", out, "--jobs", str(len(cores))]
    return run(folder, cores, "patlab", "grade", submissions, *options)


def marks(path: Path, student: str, points: str) -> dict[str, float]:
    with path.open(encoding="utf-8-sig", newline="") as table:
        return {row[student]: float(row[points]) for row in csv.DictReader(table)}


def against_nbgrader(folder: Path, core: int, count: int) -> None:
    run(folder, {core}, "nbgrader", "generate_assignment", "week", COURSE)
    theirs = run(folder, {core}, "nbgrader", "autograde", "week", COURSE)
    ours = grade(folder, {core}, "submitted", "marks")
    run(folder, {core}, "nbgrader", "export", COURSE)
    expected = marks(folder / "grades.csv", "student_id", "score")
    found = marks(folder / "marks/gradebook.csv", "student", "points")
    if found != expected or len(set(found.values())) != 3:
        sys.exit(f"The marks should agree, and be of three kinds:\n{found}\n{expected}")
    print(f"{count} submissions on one core, with the same marks")
    print(f"  nbgrader {theirs}\n  patlab   {ours}")
    print(f"  patlab is {theirs.seconds / ours.seconds:.1f} times as fast", flush=True)


def against_a_larger_class(folder: Path, cores: set[int], count: int) -> None:
    submit(folder / "large", 10 * count)
    small = grade(folder, cores, "submitted", "small-marks")
    large = grade(folder, cores, "large", "large-marks")
    print(f"patlab on {len(cores)} cores")
    print(f"  {count:<8} {small}\n  {10 * count:<8} {large}")
    longer, larger = large.seconds / small.seconds, large.megabytes / small.megabytes
    print(f"  {longer:.1f} times the time, {larger:.2f} times the memory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=30, help="submissions, at least 3")
    count, cores = parser.parse_args().count, os.sched_getaffinity(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "source/week").mkdir(parents=True)
        shutil.copy(SHEET, folder / "source/week")
        submit(folder / "submitted", count)
        against_nbgrader(folder, max(cores), count)
        against_a_larger_class(folder, cores, count)


if __name__ == "__main__":
    main()
