"""Each guard of the course can fail."""

import subprocess
import sys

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


def test_nbval_passes_a_built_lecture_and_fails_a_changed_number(tmp_path):
    good = save(lecture("print(6 * 7)", EXPLORERS), tmp_path / "good.ipynb")
    patlab("build", good)
    stored = good.read_text(encoding="utf-8")
    assert stored.count('"image/png": "') == 2 and "widget" not in stored
    (tmp_path / "bad.ipynb").write_text(stored.replace("6 * 7", "6 * 8"), encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "FAILED bad.ipynb::Cell 0" in output and "1 failed, 3 passed" in output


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
