"""A term in one marks folder. Running a sheet is tested elsewhere, so here it is imitated."""

import contextlib
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest

from patlab._tools.grading import batch, grader
from patlab._tools.grading.spreadsheets import to_csv
from patlab._tools.marking import Mark
from tests.tools.grading.test_grade import WRONG, rows, zipped
from tests.tools.sheets import answered, patlab, save, solution

A, B = "a_101_90001_x.ipynb", "b_LATE_102_90002_x.ipynb"
MARKS = Path("marks")


@pytest.fixture(autouse=True)
def runs(course, monkeypatch):
    """The first answer of each notebook that was run."""
    answers = []

    def marks(work):
        answers.append(answer := work.cells[1].source)
        if answer == "stop":
            raise KeyboardInterrupt
        if "NotImplementedError" in answer:
            return [Mark("double", "not attempted", 1), Mark("triple", "not attempted", 2)]
        first = "failed" if answer == WRONG else "passed"
        return [Mark("double", first, 1), Mark("triple", "passed", 2)]

    def marking(work, *_):
        return SimpleNamespace(marks=lambda: marks(work), failed_cells=list)

    monkeypatch.setattr(grader, "Marking", marking)
    monkeypatch.setattr(grader, "Runner", lambda *_, **__: contextlib.nullcontext())
    return answers


def grade(folder=None, files=(), *options, status=0):
    for name in files:
        save(files[name], Path(folder, name))
    result = patlab("grade", *filter(None, [folder]), "--out", MARKS, *options)
    assert result.exit_code == status, result.output
    return result.output


def column(table, *names):
    return [tuple(row[name] for name in names) for row in rows(MARKS / f"{table}.csv")]


def give(**marks):
    table = rows(MARKS / "written.csv")
    table = [row | {"mark": marks.get(row["student"], row["mark"])} for row in table]
    (MARKS / "written.csv").write_bytes(to_csv(list(table[0]), table).encode())


def type_in(table, *lines):
    path = MARKS / f"{table}.csv"
    heading = path.read_text(encoding="utf-8-sig").splitlines()[0]
    path.write_text("\n".join([heading, *lines]), encoding="utf-8")


def renamed(notebook, name):
    notebook.metadata.patlab["sheet"] = name
    return notebook


def test_each_run_adds_to_the_term(course):
    grade("week1", {A: answered(why="One.")})
    Path("late.zip").write_bytes(
        zipped({B: nbformat.writes(answered(WRONG)), "b_LATE_102_90003_x.html": "<p>"})
    )
    assert "x.html: not a notebook" in grade("late.zip")
    give(a="2")
    save(renamed(solution(), "next"), course / "private/next.ipynb")
    grade("week2", {A: renamed(answered(), "next")}, "--solutions", "private")
    assert "unknown sheet" in grade("week1", {}, "--solutions", "private")

    assert column("gradebook", "student", "sheet", "total", "platform_id", "late", "counts") == [
        ("a", "times", "5", "101", "", "yes"),
        ("b", "times", "", "102", "yes", "yes"),
        ("b", "times", "", "102", "yes", "no"),
        ("a", "next", "", "101", "", "yes"),
    ]
    names = "student", "times", "next", "total", "missing", "unmarked"
    assert column("totals", *names) == [
        ("a", "5", "", "", "", "next"),
        ("b", "", "", "", "next", "times"),
    ]
    assert "One." in (MARKS / "feedback/a.html").read_text(encoding="utf-8")
    give(a="1", b="0")
    (course / "solutions/times.ipynb").unlink()
    grade()
    expected = [("a", "4", "4", "8", "", ""), ("b", "2", "", "2", "next", "")]
    assert column("totals", *names) == expected

    before = {path: path.read_bytes() for path in MARKS.glob("*.csv")}
    (MARKS / "patlab-record/papers.json").write_text("{", encoding="utf-8")
    assert "is damaged" in grade(status=1)
    (MARKS / "patlab-record/papers.json").unlink()
    grade()
    assert before == {path: path.read_bytes() for path in MARKS.glob("*.csv")}


def test_the_latest_file_counts_unless_the_instructor_chooses_another():
    grade("first", {"a.ipynb": answered(WRONG, why="One.")})
    give(a="1")
    said = grade("second", {"a.ipynb": answered(why="Two.")})
    assert "a has 2 files for times" in said
    for text in (said, (MARKS / "summary.html").read_text(encoding="utf-8")):
        assert "a, question why of times: the answer has changed" in text
    grade("first")  # an old export does not undo the resubmission
    assert column("gradebook", "counts", "total") == [("no", ""), ("yes", "4")]

    type_in("choices", "a.ipynb,yes,")
    assert "2 files have this name" in grade(status=1)
    type_in("choices", f"{column('gradebook', 'key')[0][0]},Yes,", "typo.ipynb,no,")
    said = grade()
    assert "typo.ipynb: no such file" in said and "has changed" not in said
    assert column("gradebook", "counts", "total") == [("yes", "3"), ("no", "")]
    type_in("choices", "a.ipynb,,Student A")
    grade()
    assert column("totals", "student", "total") == [("Student A", "4")]
    assert [path.name for path in MARKS.glob("feedback/*")] == ["Student_A.html"]


def test_the_platforms_order_and_an_answered_copy_come_first():
    dated = "1-2 - b - {} - x.ipynb".format
    grade("new", {"a_101_100002_x.ipynb": answered(), dated("Feb 2, 2026 1004 AM"): answered()})
    old = ["a_101_99999_x.ipynb", dated("Feb 2, 2026 104 AM"), dated("Jan 9, 2026 304 PM")]
    grade("old", dict.fromkeys(old, answered(WRONG)))
    blank = answered(None, None)
    for student, (original, copy) in {"c": (blank, answered()), "d": (answered(), blank)}.items():
        clone = {"exercises/times.ipynb": original, "patlab-course/exercises/times.ipynb": copy}
        assert "files for" not in grade(student, clone)
    counted = [
        row[:2] for row in column("gradebook", "student", "points", "counts") if "yes" in row
    ]
    assert sorted(counted) == [(student, "3") for student in "abcd"]


def test_moodles_namesakes_are_reported():
    files = {f"A_{number}_assignsubmission_file_/x.ipynb": answered() for number in (1, 2)}
    assert "A (2) has a namesake" in grade("week1", files)
    assert len(list(MARKS.glob("feedback/*"))) == 2


def test_a_zip_graded_again_with_its_encoding_leaves_no_second_student():
    content = zipped({"S?ren.ipynb": nbformat.writes(answered())})
    Path("all.zip").write_bytes(content.replace(b"S?ren", "Søren".encode("cp850")))
    grade("all.zip")
    assert "not an encoding" in grade("all.zip", {}, "--encoding", "dos", status=1)
    grade("all.zip", {}, "--encoding", "cp850")
    assert column("gradebook", "student") == [("Søren",)]


def test_points_cannot_be_lowered_below_a_mark(course):
    grade("week1", {A: answered(why="One.")})
    give(a="3")
    lowered = solution()
    lowered.cells[-1].metadata.nbgrader["points"] = 1
    lowered.cells[2].source += "  # mended"
    save(lowered, course / "solutions/times.ipynb")
    said = grade("late", {B: answered()}, status=1)
    assert "a, question why of times: the mark '3' is not a number from 0 to 1" in said
    give(a="1")
    assert "other checks for times: 1" in grade("late")
    assert column("gradebook", "total", "max_total") == [("4", "4"), ("", "4")]


def test_adjustments_outrank_the_checks_and_survive_regrading():
    grade("week1", {A: answered(WRONG), B: answered()})
    give(b="1")
    type_in(
        "adjustments",
        'a,times,double,"0,5",,Nearly right',
        "a,times,why,3,,Explained in class",
        "a,times,,,+1,Found a misprint",
        "102,times,,,-9,Three weeks late",
        "c,times,,,-1,Late",
    )
    assert "the row for c times: not applied" in grade("week1")
    assert column("gradebook", "points", "added_points", "total") == [
        ("2.5", "1", "6.5"),
        ("3", "-9", "0"),
    ]
    page = (MARKS / "feedback/a.html").read_text(encoding="utf-8")
    assert all(reason in page for reason in ("Nearly right", "in class", "Found a misprint"))

    before = (MARKS / "gradebook.csv").read_bytes()
    for lines, cause in [
        (["a,times,double,2,,Why"], "from 0 to 1"),
        (["a,times,doble,1,,Why"], "the questions are double, triple, why"),
        (["a,times,double,1,,"], "a reason"),
        (["a,times,,7,,Why"], "from 0 to 6"),
        (["a,times,,1,,Why", "101,times,,2,,Why not"], "two such rows"),
        (["a,times,double,1,1,Why"], "give a mark, or else"),
        (["a,times,double,,1,Why"], "give a mark, or else"),
        (["a,times,,,10%,Why"], "a number under add"),
        (["a,times,,,1,Late, but excused"], "no heading"),
        (["a,times,double,1,,Why", "101,times,double,0,,Why not"], "two such rows"),
    ]:
        type_in("adjustments", *lines)
        said = grade(status=1)
        assert cause in said and "adjustments.csv, the row for" in said
    assert (MARKS / "gradebook.csv").read_bytes() == before


def test_a_sheet_that_is_unreadable_or_on_paper_is_marked_by_hand():
    Path("week1").mkdir()
    Path("week1", B).write_text("{", encoding="utf-8")
    grade("week1", {A: answered()})
    names = "student", "total", "missing", "unmarked"
    assert column("totals", *names)[1] == ("b", "", "", "times")

    typed = [
        "102,times,,,-1,Late",
        "102,times,,5,,Printed",
        "c,times,,4,,Paper",
        "a,times,,2,,Oral",
    ]
    type_in("adjustments", *typed, "a,times,double,1,,Appeal", "a,tmies,,1,,Typo")
    people = "A,101,\nB,102,\nC,103,\nD,104,\n"
    Path("roster.csv").write_text(f"Student,ID,Quiz (7)\n{people}", encoding="utf-8")
    said = grade(None, (), "--roster", "roster.csv", "--column", "Quiz")
    assert f"in place of {A}" in said and "c times: no file has this student" in said
    assert "a times double: not applied" in said and "a tmies: not applied" in said
    expected = [("a", "2", "", ""), ("b", "4", "", ""), ("c", "4", "", "")]
    assert column("totals", *names) == expected
    assert column("upload", "Quiz (7)") == [("2",), ("4",), ("4",), ("",)]
    assert "Printed" in (MARKS / "feedback/b.html").read_text(encoding="utf-8")

    type_in("adjustments")
    (MARKS / "patlab-record/papers.json").unlink()
    grade()
    assert column("totals", *names) == [("a", "", "", "times"), ("b", "", "", "times")]


def test_a_run_that_is_killed_has_saved_its_results(runs, monkeypatch):
    monkeypatch.setattr(batch, "SAVE_EVERY", 0)
    with monkeypatch.context() as killed:
        killed.setattr(batch.Record, "add", lambda *_: sys.exit(9))
        grade("week1", {"a.ipynb": answered("a")}, status=9)
    grade("week1", {}, "--reuse")
    assert runs == ["a"] and column("totals", "student") == [("a",)]


def test_what_a_stopped_run_finished_is_not_run_again(runs):
    grade("week1", {"a.ipynb": answered("a"), "b.ipynb": answered("stop")}, "--jobs", 1, status=1)
    grade("week1", {"b.ipynb": answered("b")}, "--reuse")
    assert runs == ["a", "stop", "b"] and column("totals", "student") == [("a",), ("b",)]


def test_runs_at_the_same_time_lose_nothing(monkeypatch):
    students, grade_all = "abcd", batch._grade_all
    together = threading.Barrier(len(students), timeout=60)

    def finish_together(*arguments):
        papers = grade_all(*arguments)
        together.wait()
        return papers

    monkeypatch.setattr(batch, "_grade_all", finish_together)
    files = [save(answered(), Path(f"in/{student}.ipynb")) for student in students]
    with ThreadPoolExecutor(len(files)) as pool:
        list(pool.map(lambda file: list(batch.grade(file, MARKS)), files))
    for table in ("gradebook", "written", "totals"):
        assert sorted(column(table, "student")) == [(student,) for student in students]
