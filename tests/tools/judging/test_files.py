"""The files that a sheet can open while it is marked, and sheets that changed after handing out."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from patlab._tools.grading.grader import Grader
from patlab._tools.grading.submissions import collect
from patlab._tools.judging.workspace import workspace
from patlab._tools.marking import Mark, never_asked
from patlab._tools.notebooks import read_notebook, write_notebook
from patlab._tools.sheets import blank_sheet
from tests.released.test_stored_files import ROOT
from tests.tools.grading.test_grade import rows, zipped
from tests.tools.sheets import SECRET, answered, graded, patlab, question, save, solution

STORED = ROOT / "tests/released/format_1"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def test_private_data_own_files_and_reuse(course):
    sheet = solution()
    sheet.cells[2].source = sheet.cells[2].source.replace(
        "lambda x: 2 * x", "lambda x: x * int(open('../solutions/factor').read())"
    )
    save(sheet, course / "solutions/times.ipynb")
    for name, text in {
        "solutions/factor": "2",
        "solutions/notes": SECRET,
        "exercises/three": "3",
        "in/student-a/three": "4",
        "in/student-a/helpers.py": "def twice(x): return 2 * x",
    }.items():
        write(course / name, text)
    triple = """import os
assert os.listdir("../solutions") == ["factor"]
def triple(x): return x * int(open("three").read())"""
    work = answered("from helpers import twice as double", triple)
    save(work, course / "in/student-a/times.ipynb")
    blank = blank_sheet(sheet)
    del blank.metadata.patlab["written"]  # a blank sheet of the first release is still current
    write_notebook(course / "exercises/times.ipynb", blank)
    assert patlab("verify").exit_code == 0
    patlab("release", "copy")
    assert (course / "copy/exercises/times.ipynb").exists() and not list(
        course.glob("copy/**/factor")
    )

    def points():
        patlab("grade", "in", "--out", "out", "--reuse")
        return next(r["points"] for r in rows(course / "out/gradebook.csv") if r["points"])

    assert points() == "3"
    write(course / "exercises/three", "5")
    assert points() == "1"
    write(course / "exercises/three", "3")
    write(course / "in/student-a/helpers.py", "")
    assert points() == "2"
    assert "Cell 2 failed: line 1, ImportError" in (course / "out/gradebook.csv").read_text("utf-8")


def test_verify_refuses_what_grading_could_not_open_and_a_stray_number(course):
    sheet = solution()
    sheet.cells[2].source += "\nopen('factor').close()"
    sheet.cells[5].source += "\ntriple(5)"
    write(course / "solutions/factor", "2")
    save(sheet, course / "solutions/times.ipynb")
    output = patlab("verify").output
    assert "cell 3 (double): FileNotFoundError" in output and "ends in the number 15" in output


@pytest.mark.parametrize(
    ("mine", "other"),
    [
        ("student-a/{}", "student-b/{}"),
        ("studenta_LATE_101_90{n}_{}", "studentb_102_80{n}_{}"),
        ("Student A_1_assignsubmission_file_{}", "Student B_2_assignsubmission_file_{}"),
        ("Quiz_a_attempt_2026-01-02-03-04-05_{}", "Quiz_b_attempt_2026-01-02-03-04-05_{}"),
        ("1-9 - Student A - Jan 2, 2026 304 PM - {}", "2-9 - Student B - Jan 2, 2026 304 PM - {}"),
    ],
)
def test_a_notebook_goes_with_its_own_students_files(tmp_path, mine, other):
    files = {mine.format(name, n=n): "mine" for n, name in enumerate(["a.ipynb", "helpers.py"])}
    files |= {other.format(name, n=n): "other" for n, name in enumerate(["a.ipynb", "more.py"])}
    files["c.zip"] = zipped({"work/a.ipynb": "", "work/data/x": "zipped", "elsewhere": ""})
    (tmp_path / "all.zip").write_bytes(zipped(files))
    found = [s.own_files() for s in collect(tmp_path / "all.zip") if s.file.endswith(".ipynb")]
    expected = [{"helpers.py": b"mine"}, {"more.py": b"other"}, {"data/x": b"zipped"}]
    assert sorted(found, key=str) == sorted(expected, key=str)


def test_in_a_folder_of_a_whole_class_nobody_gets_the_files_of_another(tmp_path):
    for name in ["student-a", "student-b", "student-c"]:
        save(answered(), tmp_path / f"class/{name}.ipynb")
    write(tmp_path / "class/student-b.py", "")
    grader = Grader({"times": solution()}, tmp_path, 1, 1, None)
    found = [list(s.beside) for s in grader.separate(collect(tmp_path)) if ".ipynb" in s.file]
    assert found == [[], ["student-b.py"], []]


def test_a_students_file_stays_inside_the_workspace():
    names = ["../out", "a/../../out", "..\\out", "nul\0", "x" * 300, "kept", "kept/under"]
    with workspace({}, dict.fromkeys(names, b"")) as folder:
        assert set(folder.parent.rglob("*")) == {folder, folder / "kept"}


def extended():
    """The stored solution, with its questions in another order and one more of each kind."""
    sheet = read_notebook(STORED / "solutions/times.ipynb.json")
    essay = [
        new_markdown_cell("How?", id="how-text"),
        graded(new_markdown_cell("So."), "how", 5, True),
    ]
    old = sheet.cells
    sheet.cells = [*old[3:6], *question("tenfold", 10, 4), *essay, *old[6:], *old[:3]]
    return sheet


def test_a_stored_sheet_loses_no_mark_for_questions_added_later(course):
    save(extended(), course / "solutions/times.ipynb")
    work = read_notebook(STORED / "submissions/first.ipynb.json")
    save(work, course / "in/student-a.ipynb")
    work.cells = [cell for cell in work.cells if not cell.id.startswith("triple")]
    save(work, course / "in/student-b.ipynb")
    patlab("grade", "in", "--out", "out")
    book = rows(course / "out/gradebook.csv")
    assert [(r["points"], r["max_points"], r["max_total"]) for r in book] == [("1", "3", "6")] * 2
    assert all("not counted: tenfold, how." in row["note"] for row in book)


def test_a_question_that_was_deleted_still_counts():
    work = answered()
    work.cells = work.cells[:3]
    assert never_asked(work, extended()) == ["tenfold", "how"]
    work = read_notebook(STORED / "submissions/first.ipynb.json")
    work.cells = [cell for cell in work.cells if cell.id != "why"]
    assert never_asked(work, extended()) == ["tenfold", "how"]
    work.metadata = {}
    assert never_asked(work, extended()) == []


def test_a_mark_that_was_stored_without_partial_credit_loads():
    stored = {"question": "double", "status": "passed", "max_points": 1, "message": ""}
    assert Mark(**stored).points == 1


def test_patlab_check_shows_optional_questions_partial_credit_and_failed_cells(tmp_path):
    work = answered(why="So.")
    work.cells[5].source += "\n1.5"
    work.cells[5].metadata.tags.append("optional")
    work.cells.insert(0, new_code_cell("1 / 0"))
    result = patlab("check", save(work, tmp_path / "times.ipynb"))
    assert result.exit_code == 1 and result.output.splitlines()[1:] == [
        "✓ double: passed",
        "◐ triple (optional): partly right. It earns 1.5 of 2 points.",
        "! Cell 1 failed: line 1, ZeroDivisionError: division by zero.",
        "1 of 2 questions passed.",
    ]
