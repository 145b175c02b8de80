"""What a released copy holds besides the notebooks, and what later releases leave in it."""

import json
import subprocess
import sys
import tomllib

import pytest

from patlab._core.files import write_whole
from patlab._tools.publishing.data import used_data
from patlab._tools.publishing.updating import copy_course
from tests.tools.git import commit, git
from tests.tools.sheets import MODEL_ANSWER, answered, lecture, patlab, question, save, solution


def names(folder):
    return {path.name for path in folder.glob("*")}


@pytest.mark.parametrize(
    ("text", "used"),
    [
        ("load('labels.csv')", ["labels.csv"]),
        ("load('../exercises/exam labels.csv')", ["exam labels.csv"]),
        ("[the file](exam%20labels.csv)", ["exam labels.csv"]),
        ("Read `./week1/labels.csv`.", ["week1/labels.csv"]),
        ("!head labels.csv", ["labels.csv"]),
        ("import numpy, helpers", ["helpers.py", "labels.csv"]),
        ("from helpers import f", ["helpers.py", "labels.csv"]),
        ("You cannot see labels.csv or the helpers.", []),
        ("load('../solutions/labels.csv', 'old_labels.csv', 'labels.csv.gz', 'week1')", []),
    ],
)
def test_a_data_file_is_used_if_its_whole_path_is_named(text, used):
    files = ["labels.csv", "exam labels.csv", "week1/labels.csv", "helpers.py"]
    data = {f"exercises/{name}": b"open('labels.csv')" for name in files}
    data["notebooks/labels.csv"] = b""
    found = used_data({"exercises/a.ipynb": lecture(text)}, data)
    assert found == {f"exercises/{name}" for name in used}


def test_only_used_data_is_released_and_each_file_is_named(course):
    sheet = solution()
    sheet.cells[0].source += " Use `train.csv`."
    sheet.cells[2].source = sheet.cells[2].source.replace("Try another x.", "'exam.csv'")
    save(sheet, course / "solutions/times.ipynb")
    for name in ("train.csv", "exam.csv", "images/a.png"):
        write_whole(course / "exercises" / name, "1")
    report = patlab("release", "copy").output
    assert names(course / "copy/exercises") == {"times.ipynb", "train.csv"}
    assert "in the copy: exercises/train.csv" in report and "Left out: exercises/exam.csv" in report
    assert patlab("release", "copy", "--data", "absent.csv").exit_code == 1
    patlab("release", "copy", "--data", "images", "exam.csv")
    (course / "copy/exercises/exam.csv").unlink()
    patlab("release", "copy")
    assert names(course / "copy/exercises") == {"times.ipynb", "train.csv", "images"}
    assert (course / "copy/exercises/images/a.png").exists()


@pytest.mark.parametrize("name", ["homework1", "times"])
def test_a_private_sheet_stays_with_its_data_and_worked_solutions(course, name):
    sheet = solution()
    sheet.cells[0].source += " Use `private.csv`."
    save(sheet, course / f"private/{name}.ipynb")
    write_whole(course / "private/exercises/private.csv", "1")
    write_whole(course / "exercises/private.csv", "A namesake that nothing uses")
    save(lecture("1"), course / "notebooks/01_one.ipynb")
    patlab("release", "copy", "--only", name, "--solutions", "private", "--worked", name)
    files = [f"exercises/{name}.ipynb", "exercises/private.csv", f"worked/{name}.json"]
    before = [(course / "copy" / file).read_bytes() for file in files]
    for options in (["--only", "01"], []):
        assert patlab("release", "copy", *options).exit_code == 0
        assert [(course / "copy" / file).read_bytes() for file in files] == before
        assert files[0] in (course / "copy/README.md").read_text(encoding="utf-8")


def test_a_clone_with_other_line_ends_gets_corrections(course):
    patlab("release", "copy")
    list(copy_course(course / "mine", course / "copy"))
    for path in [*course.glob("copy/**/*.*"), *course.glob("mine/*/*.*")]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    sheet = solution()
    sheet.cells[0].source = "Corrected."
    save(sheet, course / "solutions/times.ipynb")
    assert "Kept" not in patlab("release", "copy").output
    list(copy_course(course / "mine", course / "copy"))
    assert b"Corrected." in (course / "mine/exercises/times.ipynb").read_bytes()


def test_a_students_work_reaches_their_repository(course):
    patlab("release", "copy")
    list(copy_course(course / "copy/patlab-course", course / "copy"))
    work = save(answered(), course / "copy/patlab-course/exercises/times.ipynb").read_bytes()
    commit(course / "copy")
    git("clone", course / "copy", course / "clone")
    assert (course / "clone/patlab-course/exercises/times.ipynb").read_bytes() == work
    assert "any answers in it" in patlab("release", "copy").output


def test_worked_solutions_are_published_one_by_one_and_remembered(course):
    def release(*options):
        assert patlab("release", "copy", *options).exit_code == 0
        project = tomllib.loads((course / "copy/pyproject.toml").read_text(encoding="utf-8"))
        in_wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
        assert ("worked" in in_wheel) == path.exists()
        return list(json.loads(path.read_bytes())) if path.exists() else []

    path = course / "copy/worked/times.json"
    patlab("build", "solutions/times.ipynb")
    assert release() == []
    assert release("--worked", "times:triple", "--only", "times") == release() == ["triple"]
    script = "from patlab.course import show_solution as s; s('times', 'triple'); s('times', 'why')"
    command = [sys.executable, "-E", "-X", "utf8", "-c", script]
    shown = subprocess.run(command, cwd=course / "copy", capture_output=True, encoding="utf-8")
    assert "3 * x" in shown.stdout and MODEL_ANSWER not in shown.stdout
    assert release("--worked", "times:why", "times") == ["double", "triple", "why"]
    sheet = solution()
    sheet.cells += question("tenfold", 10, 1)
    save(sheet, course / "solutions/times.ipynb")
    assert release() == ["double", "triple", "why"]

    save(sheet, course / "private/times.ipynb")  # its answers have not been published
    assert "Delete" in patlab("release", "copy", "--solutions", "private").output
    path.unlink()
    assert release("--solutions", "private") == []


@pytest.mark.parametrize(("word", "cause"), [("times:half", "double, triple"), ("7", "--only")])
def test_a_worked_solution_that_is_not_there_stops_the_release(course, word, cause):
    result = patlab("release", "copy", "--worked", word)
    assert result.exit_code == 1 and cause in result.output and not (course / "copy").exists()
