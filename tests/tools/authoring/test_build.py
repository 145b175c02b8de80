import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from patlab._tools.markers import regions
from patlab._tools.sheets import WRITTEN, blank_sheet, role
from tests.tools.sheets import MODEL_ANSWER, SECRET, answered, lecture, patlab, save, solution


def test_the_blank_sheet_is_valid_secret_free_and_repeatable(course):
    assert patlab("build").exit_code == 0
    path = course / "exercises/times.ipynb"
    first = path.read_bytes()
    nbformat.validate(nbformat.read(path, 4))
    assert not [text for text in (SECRET, MODEL_ANSWER, "2 * x", "BEGIN") if text.encode() in first]
    path.unlink()
    patlab("build")
    assert path.read_bytes() == first


def test_only_cells_that_wait_for_an_answer_may_raise():
    sheet = solution()
    sheet.cells += [new_code_cell(source) for source in ("z = double(1)", "print(z)", "print(1)")]
    tagged = ["tags" in cell.metadata for cell in blank_sheet(sheet).cells[-3:]]
    assert tagged == [True, True, False]


def test_a_students_work_is_never_overwritten(course):
    path = save(answered(), course / "exercises/times.ipynb")
    before = path.read_bytes()
    result = patlab("build", "--force")
    assert (result.exit_code, path.read_bytes()) == (1, before)
    assert "holds somebody's work" in result.output


@pytest.mark.parametrize(
    ("index", "old", "new"),
    [
        (1, "BEGIN SOLUTION", "BEGIN SOLUTON"),
        (1, "SOLUTION", "SOLN"),
        (1, "### ", "# "),
        (1, "### ", "###"),
        (1, "### BEGIN SOLUTION", "### begin solution"),
        (1, "    ### END SOLUTION", ""),
        (1, "    ### BEGIN SOLUTION", ""),
        (1, "END SOLUTION", "BEGIN SOLUTION"),
        (1, "END SOLUTION", "END HIDDEN TESTS"),
        (1, "SOLUTION", "HIDDEN TESTS"),
        (2, "HIDDEN TESTS", "HIDDEN TEST"),
        (2, "HIDDEN TESTS", "HIDEN TESTS"),
        (2, "HIDDEN TESTS", "SOLUTION"),
        (7, "### ", ""),
        (0, "Write", "### BEGIN SOLUTION\n4\n### END SOLUTION\n"),
    ],
)
def test_a_misspelt_or_unpaired_marker_publishes_nothing(course, index, old, new):
    sheet = solution()
    sheet.cells[index].source = sheet.cells[index].source.replace(old, new)
    save(sheet, course / "solutions/z.ipynb")
    result = patlab("build")
    assert result.exit_code == 1 and f"z.ipynb, cell {index + 1} (" in result.output
    assert not (course / "exercises").exists()


@pytest.mark.parametrize(
    "line",
    ["# the solution", "### Solution", "### Hidden units", "# end of the loop", "solution = 1"],
)
def test_ordinary_lines_are_no_markers(line):
    assert regions(line) == []


def with_task(begin="=== BEGIN MARK SCHEME ===", end="=== END MARK SCHEME ===", task=True):
    sheet, cell = solution(), new_markdown_cell(f"Plot it.\n{begin}\n{SECRET}\n{end}\nSay why.")
    flags = {"grade": False, "solution": False, "locked": True, "task": task}
    cell.metadata.nbgrader = {"grade_id": "plot", "points": 4, "schema_version": 3} | flags
    sheet.cells.append(cell)
    return sheet


@pytest.mark.parametrize("markers", [(), ("### BEGIN MARK SCHEME", "### END MARK SCHEME")])
def test_a_task_is_a_written_question_and_keeps_its_wording_but_not_its_mark_scheme(markers):
    blank = blank_sheet(with_task(*markers))
    assert (blank.cells[-1].source, role(blank.cells[-1])) == ("Plot it.\nSay why.", WRITTEN)
    assert blank.metadata.patlab["written"] == ["why", "plot"]


@pytest.mark.parametrize(
    "fault",
    [
        {"begin": "=== BEGIN MARKSCHEME ===", "end": "=== END MARKSCHEME ==="},
        {"begin": "== begin marking scheme ==", "end": "== end marking scheme =="},
        {"begin": "BEGIN MARK SCHEME", "end": "END MARK SCHEME"},
        {"end": ""},
        {"task": False},
    ],
)
def test_a_faulty_mark_scheme_publishes_nothing(course, fault):
    save(with_task(**fault), course / "solutions/z.ipynb")
    assert "z.ipynb, cell 9 (plot)" in patlab("build").output
    assert not (course / "exercises").exists()


@pytest.mark.parametrize("change", [{"grade_id": "double"}, {"points": "two"}, {"points": -1}])
def test_bad_metadata_names_the_cell(course, change):
    sheet = solution()
    sheet.cells[5].metadata.nbgrader.update(change)
    save(sheet, course / "solutions/times.ipynb")
    assert "cell 6 (" in patlab("build").output


def test_a_lecture_is_rewritten_only_when_its_source_or_text_changes(tmp_path):
    (tmp_path / "number").write_text("1", encoding="utf-8")
    notebook = lecture("print(open('number').read())", "import time; print(time.time())")
    notebook.cells[1].metadata.tags = ["nbval-ignore-output"]
    path = save(notebook, tmp_path / "lecture.ipynb")
    assert "written" in patlab("build", path).output
    stored = path.read_bytes()
    assert "up to date" in patlab("build", path).output and path.read_bytes() == stored
    (tmp_path / "number").write_text("2", encoding="utf-8")
    patlab("build", path)
    assert nbformat.read(path, 4).cells[0].outputs[0].text == "2\n"


def test_a_lecture_that_fails_is_left_as_it_was(tmp_path):
    path = save(lecture("1 / 0"), tmp_path / "lecture.ipynb")
    before = path.read_bytes()
    assert "cell 1 (1 / 0): ZeroDivisionError" in patlab("build", path).output
    assert path.read_bytes() == before


@pytest.mark.parametrize("command", ["build", "check", "verify"])
@pytest.mark.parametrize(
    "content", [None, b"", b'{"cells": [', b"[]", b'{"cells": [1]}', b"\xff\x00"]
)
def test_a_file_that_is_no_notebook_gets_one_line(tmp_path, command, content):
    if content is not None:
        (tmp_path / "x.ipynb").write_bytes(content)
    result = patlab(command, tmp_path / "x.ipynb")
    assert result.exit_code == 1 and "x.ipynb" in result.output
    assert len(result.output.splitlines()) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_sheet_saved_on_windows_builds_the_same(course, encoding):
    patlab("build")
    sheet = solution()
    for cell in sheet.cells:
        cell.source = cell.source.replace("\n", "\r\n")
    text = nbformat.writes(sheet).replace("\n", "\r\n")
    (course / "solutions/times.ipynb").write_bytes(text.encode(encoding))
    assert "up to date" in patlab("build").output
