import ast
import csv
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from patlab._tools.notebooks import fingerprint, read_notebook, stamp
from patlab._tools.runner import Runner
from patlab._tools.titles import with_title, without_title
from tests.test_material import links
from tests.tools.sheets import lecture, patlab, save

URL = "https://github.com/ada/my.course.git"


@pytest.fixture
def course(course):
    """The instructor also has a lecture, with a folded cell and a link to the sheet."""
    notebook = lecture("# Figure: a line\nx = 1", "x + 1")
    notebook.cells[0].metadata.jupyter = {"source_hidden": True}
    notebook.cells.append(new_markdown_cell("[The sheet](../exercises/times.ipynb)"))
    save(notebook, course / "notebooks/week 1.ipynb")
    return course


def test_each_notebook_gets_a_first_cell_and_a_badge_and_keeps_its_identity(course):
    patlab("release", "plain")
    assert patlab("release", "copy", "--colab", URL).exit_code == 0
    readme = (course / "copy/README.md").read_text(encoding="utf-8")
    for name in ("notebooks/week 1.ipynb", "exercises/times.ipynb"):
        plain, adapted = (read_notebook(course / folder / name) for folder in ("plain", "copy"))
        nbformat.validate(adapted)
        setup, badge, *own = adapted.cells
        link = f"google.com/github/ada/my.course/blob/HEAD/{name.replace(' ', '%20')})"
        assert URL in setup.source and badge.source.endswith(link) and link in readme
        assert [(c.id, without_title(c.source)) for c in own] == [
            (c.id, c.source) for c in plain.cells
        ]
        for cell in adapted.cells:
            folded = "jupyter" in cell.metadata
            assert folded == cell.source.startswith("# @title ")
            assert folded == (cell.metadata.get("cellView") == "form")
    assert stamp(adapted) == stamp(plain) | {"fingerprint": fingerprint(adapted)}
    path = course / "copy/notebooks/week 1.ipynb"
    assert read_notebook(path).cells[2].source == "# @title Figure: a line\nx = 1"
    assert links(path) == [course / "copy/exercises/times.ipynb"]


def test_off_colab_the_first_cell_does_nothing_and_nbval_passes(course):
    patlab("build", "notebooks")
    patlab("release", "copy", "--colab", (course / "nowhere").as_uri())
    setup = read_notebook(course / "copy/exercises/times.ipynb").cells[0].source
    before = set(course.rglob("*"))
    with Runner(course, 60) as runner:
        assert runner.run(setup).outputs == []
    assert set(course.rglob("*")) == before
    command = [sys.executable, "-m", "pytest", "--nbval"]
    result = subprocess.run(command, cwd=course / "copy", capture_output=True, text=True)
    assert result.returncode == 0 and " 3 passed" in result.stdout, result.stdout


@pytest.mark.parametrize("keeps_metadata", [True, False])
def test_an_answered_sheet_is_graded_and_no_check_runs_twice(course, keeps_metadata):
    patlab("release", "copy", "--colab", URL)
    sheet, log = read_notebook(course / "copy/exercises/times.ipynb"), course / "calls"
    answer = next(cell for cell in sheet.cells if cell.id == "double-answer")
    answer.source = f"def double(x):\n    print(x, file=open({str(log)!r}, 'a'))\n    return 2 * x"
    if not keeps_metadata:
        sheet.metadata = {}
        for index, cell in enumerate(sheet.cells):
            cell.metadata, cell.id = {}, f"new-{index}"
    save(sheet, course / "in/ada.ipynb")
    assert patlab("grade", "in", "--out", "marks").exit_code == 0
    with (course / "marks/questions.csv").open(encoding="utf-8-sig") as file:
        statuses = {row["question"]: row["status"] for row in csv.DictReader(file)}
    assert (statuses["double"], statuses["triple"]) == ("passed", "not attempted")

    calls = log.read_text(encoding="utf-8")
    log.unlink()
    patlab("release", "plain")
    plain = read_notebook(course / "plain/exercises/times.ipynb")
    plain.cells[1].source = answer.source
    patlab("grade", save(plain, course / "plain-in/ada.ipynb").parent, "--out", "plain-marks")
    assert log.read_text(encoding="utf-8").split().count("5") == calls.split().count("5")


def test_later_releases_remember_the_address_and_keep_edits(course):
    patlab("release", "copy", "--only", "times", "--colab", URL)
    sheet = course / "copy/exercises/times.ipynb"
    first = sheet.read_bytes()
    patlab("release", "copy")
    assert sheet.read_bytes() == first
    added = course / "copy/notebooks/week 1.ipynb"
    assert URL in read_notebook(added).cells[0].source
    sheet.write_bytes(first + b"\n")
    (course / "copy/.patlab-colab").unlink()
    assert "Kept" in patlab("release", "copy").output and sheet.read_bytes() == first + b"\n"
    assert "colab" not in added.read_text(encoding="utf-8")


def test_the_address_stays_text(course):
    url = "https://git.example.org/a')+\"\\{url}$x`<b>](c) d.git"
    result = patlab("release", "copy", "--colab", url)
    assert "upload" in result.output
    setup, badge, *_ = read_notebook(course / "copy/exercises/times.ipynb").cells
    nodes = ast.walk(ast.parse(setup.source))
    assert url in [node.value for node in nodes if isinstance(node, ast.Constant)]
    assert "example" not in badge.source + (course / "copy/README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("", "public git address"),
        ("ada/course", "public git address"),
        ("git@github.com:ada/course.git", "public git address"),
        ("https://[", "public git address"),
        ("https://example.org/a\nb", "public git address"),
        ("https://ada:secret@github.com/ada/course", "password"),
        ("https://github.com/ada/course/tree/main", "repository itself"),
    ],
)
def test_an_address_that_cannot_work_is_refused(course, url, cause):
    result = patlab("release", "copy", "--colab", url)
    assert result.exit_code == 1 and cause in result.output and not (course / "copy").exists()


@pytest.mark.parametrize(
    ("source", "titled"),
    [
        ("# Figure: a\nb", "# @title Figure: a\nb"),
        ("b", "# @title Code\nb"),
        ("%%time\nb", "%%time\nb"),
    ],
)
def test_a_title_is_given_once_and_can_be_taken_back(source, titled):
    assert with_title(source) == with_title(titled) == titled and without_title(titled) == source
