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
from patlab._tools.grading.spreadsheets import to_csv
from patlab._tools.grading.students import Sender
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
        (notice,) = merge_marks(path, [paper(file="a (1).ipynb", text="Other words.")])
        assert notice.startswith("a, question why of s: the answer has changed")
        assert [(row["answer"], row["mark"]) for row in rows(path)] == [
            ("Other words.", "0"),
            ("Parce que é.", "0"),
        ]
    enter(path, mark="3", note="")
    for text, total in [("Other words.", 3), ("Parce que é.", 0)]:
        assert merge_marks(path, [either := paper(file="a (1).ipynb", text=text)]) == []
        assert either.total == total


def test_markers_files_merge_and_conflicts_wait_for_the_instructor(tmp_path):
    path, papers = tmp_path / "written.csv", [paper(name) for name in "abc"]
    merge_marks(path, papers)
    blank = rows(path)

    def marker(name, **marks):
        table = [
            row | {"mark": marks[row["student"]], "comment": name}
            if row["student"] in marks
            else row
            for row in blank
        ]
        (tmp_path / name).write_text(
            to_csv(list(blank[0]), table, ";"), encoding="cp1252", newline=""
        )
        return tmp_path / name

    markers = [marker("one", a="1", b="2"), marker("two", b="2,5", c="3")]
    for given in (markers, markers, []):
        (notice,) = merge_marks(path, papers, given)
        assert notice.startswith("b, question why of s: conflict: two gives 2,5, two. ")
        assert [p.total for p in papers] == [1, None, 3]
        assert [(r["mark"], r["comment"]) for r in rows(path)] == [
            ("1", "one"),
            ("2", "one"),
            ("3", "two"),
        ]
    path.write_bytes(path.read_bytes().replace(b"conflict: two gives 2,5, two", b""))
    assert merge_marks(path, papers) == [] and papers[1].total == 2

    before = path.read_bytes()
    with pytest.raises(UserError, match="three: c, question why"):
        merge_marks(path, papers, [marker("three", c="4")])
    assert path.read_bytes() == before
    blank[0]["key"] = "spoilt"
    (notice,) = merge_marks(path, papers, [marker("four", a="0")])
    assert notice.startswith("four: a, question why") and rows(path)[-1]["comment"] == "four"


def test_a_group_is_marked_once(tmp_path):
    path, papers = tmp_path / "written.csv", [paper(name) for name in "abc"]
    papers[0].sender = papers[1].sender = Sender(group="Team 1")
    merge_marks(path, papers)
    assert [row["student"] for row in rows(path)] == ["a", "c"]
    enter(path, mark="2")
    merge_marks(path, papers)
    assert [p.total for p in papers] == [2, 2, None]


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
