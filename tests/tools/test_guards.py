"""Each guard of the course can fail."""

import re

import pytest

from tests.lectures.harness.execution import Run
from tests.tools.sheets import lecture, patlab, save, solution

EXPLORERS = """
from patlab.plots import explore

@explore(k=(0, 10))
def far_end(ax, k=1):
    ax.plot([0, 1, 1 / (10 - k)])

@explore(k=(0, 10), dead=(0, 3))
def titled(ax, k=1, dead=0):
    ax.plot([0, 5, k])
    ax.set_title(dead)
"""

VARIABLES = """
from functools import cache

class Rule:
    def apply(self, n):
        return factorial(n) * scale

@cache
def factorial(n):
    return n * factorial(n - 1) if n else 1

scale, rule, steps = 10, Rule(), (n for n in range(3))
"""
TIMED = "import time, warnings; print(time.time())"


def test_a_lectures_run_finds_a_changed_number_a_warning_and_faulty_controls(tmp_path):
    notebook = lecture("print(6 * 7)", "print(6 * 9)", TIMED, f"{TIMED} ", EXPLORERS, VARIABLES)
    for cell in notebook.cells[2:4]:
        cell.metadata.tags = ["nbval-ignore-output"]
    path = save(notebook, tmp_path / "notebooks/lecture.ipynb")
    patlab("build", path)
    stored = path.read_text(encoding="utf-8")
    assert stored.count('"image/png": "') == 2 and "widget" not in stored
    changed = stored.replace("6 * 7", "6 * 8").replace(f"{TIMED} ", f"{TIMED}; warnings.warn('!')")
    path.write_text(changed, encoding="utf-8")

    run = Run(path, tmp_path / "run")
    assert run.nbval.returncode == 1 and "2 failed, 5 passed" in run.nbval.stdout
    assert re.findall(r"FAILED lecture.ipynb::Cell (\d)", run.nbval.stdout) == ["0", "3"]
    error, dead = run.controls()["faults"]
    assert "ZeroDivisionError" in error and "dead changes nothing" in dead
    variables = run.variables()
    assert variables.rule.apply(3) == 60 and variables.titled.function.__name__ == "titled"
    with pytest.raises(AttributeError, match="steps: it cannot leave"):
        next(variables.steps)


def test_verify_finds_an_error_at_a_far_end_and_a_dead_control(tmp_path):
    result = patlab("verify", save(lecture(EXPLORERS), tmp_path / "lecture.ipynb"))
    assert result.exit_code == 1
    assert "far_end: at k = 10: ZeroDivisionError" in result.output
    assert "titled: the control dead changes nothing" in result.output
    assert result.output.endswith("2 explorers, 3 controls, 0 sheets, 0 questions, 2 faults\n")


def test_verify_finds_a_stray_warning(tmp_path):
    path = save(lecture("import warnings; warnings.warn('old')"), tmp_path / "lecture.ipynb")
    assert "it warned" in patlab("verify", path).output


def test_verify_finds_a_stale_exercise_a_wrong_solution_and_a_check_that_cannot_fail(course):
    patlab("build")
    assert patlab("verify").exit_code == 0
    sheet = solution()
    sheet.cells[1].source = sheet.cells[1].source.replace("2 * x", "10")
    sheet.cells[5].source = "assert True"
    save(sheet, course / "solutions/times.ipynb")
    result = patlab("verify")
    assert result.exit_code == 1
    assert "times.ipynb is not up to date" in result.output
    assert "the solution does not pass cell 3 (double)" in result.output
    assert "triple has passed on the blank sheet" in result.output
