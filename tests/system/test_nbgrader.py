"""A school that runs nbgrader can use the sheets as they are."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from nbgrader.api import Gradebook

pytestmark = pytest.mark.system
ROOT = Path(__file__).parents[2]
GRADED = ("00", "15")  # `patlab verify` runs every sheet, so a few are enough here


def test_every_sheet_is_accepted_and_a_solution_gets_full_marks_and_a_blank_none(tmp_path):
    def nbgrader(*arguments):
        command = [sys.executable, "-m", "nbgrader", *arguments, "--CourseDirectory.course_id=c"]
        result = subprocess.run(command, cwd=tmp_path, stderr=subprocess.PIPE, encoding="utf-8")
        assert result.returncode == 0, result.stderr

    sheets = sorted(path.name for path in ROOT.glob("solutions/*.ipynb"))
    others = shutil.ignore_patterns(*(name for name in sheets if not name.startswith(GRADED)))
    shutil.copytree(ROOT / "solutions", tmp_path / "source/all")
    for source, target in [
        ("solutions", "source"),
        ("solutions", "submitted/solved"),
        ("exercises", "submitted/blank"),
    ]:
        shutil.copytree(ROOT / source, tmp_path / target / "few", ignore=others)
    nbgrader("generate_assignment", "all")
    nbgrader("generate_assignment", "few")
    nbgrader("autograde", "few", "--Execute.timeout=300")

    for name in sheets:
        assert "Hidden(" not in (tmp_path / "release/all" / name).read_text(encoding="utf-8")
    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}", "c") as book:
        assert len(book.find_assignment("all").notebooks) == len(sheets)
        solved, blank = (book.find_submission("few", student) for student in ("solved", "blank"))
        assert len(solved.notebooks) == len(GRADED)
        assert solved.code_score == solved.max_code_score > 0
        assert blank.code_score == 0
