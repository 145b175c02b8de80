"""Files that users have stored must open whole in every later release.

The fixtures are as format 1 wrote them, and are never to be regenerated. Their notebooks end in
.json so that nbval leaves them alone.
"""

import shutil
from pathlib import Path

import pytest

from tests.tools.grading.test_grade import rows
from tests.tools.sheets import patlab

ROOT = Path(__file__).parents[2]


@pytest.fixture
def term(tmp_path):
    """An instructor's own sheet, answers to it and to one of ours, and their written marks."""
    shutil.copytree(Path(__file__).parent / "format_1", tmp_path, dirs_exist_ok=True)
    for path in list(tmp_path.rglob("*.json")):
        path.rename(path.with_suffix(""))
    shutil.copy(ROOT / "solutions/00_start_here.ipynb", tmp_path / "solutions")
    return tmp_path


def test_stored_answers_and_marks_give_the_same_totals(term):
    patlab("grade", term / "submissions", "--solutions", term / "solutions", "--out", term)
    book = rows(term / "gradebook.csv")
    assert [(row["sheet"], row["points"], row["total"]) for row in book] == [
        ("times", "1", "3.5"),
        ("00_start_here", "7", "8"),
    ]
    marks = rows(term / "written.csv")
    assert [(row["comment"], row["note"]) for row in marks] == [("Say why.", "")] * 2


@pytest.mark.parametrize("lost", ["nothing", ".patlab-results.json", "gradebook.csv"])
def test_a_marks_folder_stays_whole_when_one_file_is_added(term, lost):
    stored, marks = Path(__file__).parent / "format_1/marks", term / "kept"
    shutil.copytree(stored, marks, ignore=shutil.ignore_patterns(lost))
    late = term / "submissions/first.ipynb"
    result = patlab("grade", late, "--solutions", term / "solutions", "--out", marks)
    assert result.exit_code == 0 and "edited" not in result.output
    for table in ("gradebook.csv", "questions.csv", "written.csv"):
        now = rows(marks / table)
        assert "first" in [row["student"] for row in now]
        for old in rows(stored / table):
            assert any(old.items() <= row.items() for row in now), old
    for student, words in {"a": "You added.", "b": "Très court.", "c": "not a notebook"}.items():
        assert words in (marks / f"feedback/student{student}.html").read_text(encoding="utf-8")


def test_the_checks_in_a_stored_sheet_still_run(term):
    report = patlab("check", term / "submissions/second.ipynb").output
    assert (report.count("✓"), report.count("○"), report.count("✗")) == (5, 1, 0)
