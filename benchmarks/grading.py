"""patlab grade beside nbgrader autograde: python -m benchmarks.grading [--large]

Both grade the same 30 submissions of one sheet: a third solved, a third blank and a third with
one wrong answer. With --large, patlab also grades 300. Times are by the clock.
"""

import contextlib
import csv
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
SHEET = "15_roc_evaluation.ipynb"


def submit(folder: Path, count: int) -> None:
    """Write a class in the layout that nbgrader demands."""
    solved, blank = ((ROOT / part / SHEET).read_bytes() for part in ("solutions", "exercises"))
    wrong = solved.replace(b"lower + negatives / 2", b"lower")
    for number in range(count):
        path = folder / f"student{number}" / "week" / SHEET
        path.parent.mkdir(parents=True)
        path.write_bytes([solved, blank, wrong][number % 3])


def run(folder: Path, *arguments: str) -> tuple[float, float]:
    """Seconds taken by `python -m ...`, and the peak megabytes of it and its kernels."""
    start, peak = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    process = psutil.Popen(
        [sys.executable, "-m", *arguments], cwd=folder, stdout=quiet, stderr=quiet
    )
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.25)
    if process.returncode:
        sys.exit(f"{' '.join(arguments)} failed")
    return time.perf_counter() - start, peak / 1e6


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "source/week").mkdir(parents=True)
        shutil.copy(ROOT / "solutions" / SHEET, folder / "source/week")
        submit(folder / "submitted", 30)
        course = "--CourseDirectory.course_id=course"
        run(folder, "nbgrader", "generate_assignment", "week", course)
        theirs = run(folder, "nbgrader", "autograde", "week", course)
        grade = "patlab", "grade", "--solutions", "source/week", "--out"
        ours = run(folder, *grade, "marks", "submitted")
        run(folder, "nbgrader", "export", course)

        def points(file: str, student: str, score: str) -> dict[str, float]:
            with (folder / file).open(encoding="utf-8") as table:
                return {row[student]: float(row[score]) for row in csv.DictReader(table)}

        same = points("grades.csv", "student_id", "score") == points(
            "marks/gradebook.csv", "student", "points"
        )
        print("nbgrader, 30: {:.0f} s, {:.0f} MB".format(*theirs))
        print("patlab, 30: {:.0f} s, {:.0f} MB".format(*ours))
        print(f"{theirs[0] / ours[0]:.1f} times faster; the same marks: {same}", flush=True)
        if "--large" in sys.argv:
            submit(folder / "large", 300)
            large = run(folder, *grade, "large-marks", "large")
            print(f"patlab, 300: {large[0] / ours[0]:.1f} times as long, {large[1]:.0f} MB")


if __name__ == "__main__":
    main()
