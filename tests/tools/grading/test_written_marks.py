import csv
import io
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from patlab._core.errors import UserError
from patlab._tools.grading.papers import Essay, Paper
from patlab._tools.grading.students import name_students
from patlab._tools.grading.written import merge_marks
from tests.tools.grading.test_grade import rows
from tests.tools.sheets import answered, patlab, save


def paper(student="a", text="Parce que é.", file=None):
    essays = [Essay("why", 3, text)]
    return Paper(file or f"{student}.ipynb", "graded", sheet="s", student=student, essays=essays)


def enter(path, encoding="utf-8", separator=",", title="", **values):
    """Type into the first row, and save as a spreadsheet would, with the columns reordered."""
    table, text = rows(path), io.StringIO()
    table[0].update(values)
    writer = csv.DictWriter(text, sorted(table[0]), delimiter=separator)
    writer.writeheader()
    writer.writerows(reversed(table))
    path.write_bytes((title + text.getvalue()).encode(encoding))


@pytest.mark.parametrize(
    ("encoding", "separator", "mark", "title"),
    [
        ("utf-8", ",", "2.5", ""),
        ("cp1252", ";", "2,5", "sep=;\r\n"),
        ("utf-16", "\t", " 2.5", "Week 1\n\n"),
    ],
)
def test_marks_survive_a_spreadsheet(tmp_path, encoding, separator, mark, title):
    path = tmp_path / "written.csv"
    merge_marks(path, [paper("007"), paper("b")])
    enter(
        path, encoding, separator, title, mark=mark, comment="- très bien", student="7", mine="kept"
    )
    for _ in range(2):
        papers = [paper("007"), paper("b")]
        merge_marks(path, papers)
        assert [p.written_points for p in papers] == [2.5, None]
        assert papers[0].essays[0].comment == "- très bien"
    assert "kept" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("encoding", "comment"),
    [
        ("utf-8", "✓✓ ★★★ → ∑≤∞ §¶ 👍🏽 好 " * 40),
        ("cp1252", "½ – “ÀÉÎ”!!! ±€"),
        ("utf-16", "σ² 猫"),
    ],
    ids=["symbols", "cp1252", "utf-16"],
)
def test_an_odd_comment_is_kept_letter_for_letter(tmp_path, encoding, comment):
    path, papers = tmp_path / "written.csv", [paper()]
    merge_marks(path, papers)
    enter(path, encoding, mark="1", comment=comment)
    merge_marks(path, papers)
    assert papers[0].essays[0].comment == rows(path)[0]["comment"] == comment


def test_marks_survive_renaming_absence_and_a_changed_answer(tmp_path):
    path = tmp_path / "written.csv"
    merge_marks(path, [paper()])
    enter(path, mark="0")
    merge_marks(path, [paper("b")])
    assert [(row["student"], row["mark"]) for row in rows(path)] == [("b", ""), ("a", "0")]
    merge_marks(path, [renamed := paper(file="a (1).ipynb")])
    assert renamed.total == 0 and rows(path)[0]["note"] == ""
    for _ in range(2):
        merge_marks(path, [paper(file="a (1).ipynb", text="Other words.")])
        assert [(row["mark"], "has changed" in row["note"]) for row in rows(path)] == [("0", True)]


@pytest.mark.parametrize("mark", ["good", "4", "-1", "nan", "2/3"])
def test_a_senseless_mark_is_refused_and_left_in_place(tmp_path, mark):
    path = tmp_path / "written.csv"
    merge_marks(path, [paper()])
    enter(path, mark=mark)
    before = path.read_bytes()
    with pytest.raises(UserError, match="a, question why"):
        merge_marks(path, [paper()])
    assert path.read_bytes() == before


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_marking_regrading_and_an_interrupted_run(course):
    save(answered(why="Because."), course / "inbox/a.ipynb")
    patlab("grade", "inbox", "--out", "out")
    enter(course / "out/written.csv", mark="2")
    enter(course / "out/gradebook.csv", note="typed in the wrong file")
    patlab("grade", "inbox", "--out", "out", "--reuse")
    assert rows(course / "out/gradebook.csv")[0]["total"] == "5"
    assert rows(course / "out/gradebook-edited-1.csv")[0]["note"] == "typed in the wrong file"

    before = {path: path.read_bytes() for path in course.glob("out/*.csv")}
    pid = course / "pid"
    hang = (
        f"import os, pathlib\npathlib.Path({str(pid)!r}).write_text(str(os.getpid()))\nwhile 1: 0"
    )
    save(answered(hang), course / "inbox/b.ipynb")
    command = [sys.executable, "-m", "patlab", "grade", "inbox", "--out", "out", "--reuse"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as run:
        while not (pid.exists() and pid.read_bytes()):
            assert run.poll() is None
            time.sleep(0.1)
        run.send_signal(signal.SIGTERM)
        assert b"Traceback" not in run.communicate(timeout=60)[1] and run.returncode
    assert not psutil.pid_exists(int(pid.read_bytes()))
    assert before == {path: path.read_bytes() for path in course.glob("out/*.csv")}
    assert not list(course.glob("out/**/*.part"))


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (["doe_jane_LATE_123_456_05_clustering (1).ipynb"], ["doe_jane"]),
        (["li_111_901_s.ipynb", "li_222_902_s.ipynb"], ["li (111)", "li (222)"]),
        (["Week 1_jd12_attempt_2026-01-02-03-04-05_s.ipynb"], ["jd12"]),
        (["11-22 - J Doe - Jan 2, 2026 304 PM - s.ipynb"], ["J Doe"]),
        (["all/a.ipynb", "all/b.ipynb"], ["a", "b"]),
        (["all/a/x.ipynb", "all/b/deep/y.ipynb"], ["a", "b"]),
        (["a/x.ipynb"], ["a"]),
        (["05_clustering/a.ipynb", "b_05_clustering (2).ipynb"], ["a", "b"]),
        (["a.zip/folder/x.ipynb", "b.ipynb"], ["a", "b"]),
    ],
)
def test_students_are_named_as_platforms_name_their_files(files, students):
    papers = [paper(file=file) for file in files]
    name_students(papers, ["05_clustering"])
    assert [p.student for p in papers] == students
