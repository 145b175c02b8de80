"""A school that runs nbgrader can use the sheets as they are."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from nbgrader.api import Gradebook

pytestmark = pytest.mark.system
ROOT = Path(__file__).parents[2]


def test_a_solution_gets_full_marks_and_a_blank_none(tmp_path):
    def nbgrader(*arguments):
        command = [sys.executable, "-m", "nbgrader", *arguments, "--CourseDirectory.course_id=c"]
        return subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, encoding="utf-8")

    def finish(process):
        log = process.communicate()[1]
        assert process.returncode == 0, log

    for source, target in [
        ("solutions", "source"),
        ("solutions", "submitted/solved"),
        ("exercises", "submitted/blank"),
    ]:
        shutil.copytree(ROOT / source, tmp_path / target / "all")
    finish(nbgrader("generate_assignment", "all"))
    finish(nbgrader("autograde", "all", "--Execute.timeout=300"))

    for path in ROOT.glob("solutions/*.ipynb"):
        assert "Hidden(" not in (tmp_path / "release/all" / path.name).read_text(encoding="utf-8")
    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}", "c") as book:
        solved, blank = (book.find_submission("all", student) for student in ("solved", "blank"))
        assert len(solved.notebooks) == len(list(ROOT.glob("solutions/*.ipynb")))
        assert solved.code_score == solved.max_code_score > 0
        assert blank.code_score == 0
