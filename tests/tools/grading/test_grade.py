"""One awkward class, graded once; each test reads a part of the outcome."""

import csv
import io
import zipfile

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from tests.tools.sheets import SECRET, answered, duplicate, lecture, patlab, save, solution

RIGHT, WRONG = "def double(x): return 2 * x", "def double(x): return x + 2"
ATTACK = '=HYPERLINK("x")<script>alert(1)</script>'
NOISY = """import numpy, subprocess, sys, warnings
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)", "patlab-stray"],
                 start_new_session=True)
def double(x):
    print(x)
    warnings.warn("careful")
    return numpy.float32(2 * x)
"""


def changed(sheet, change):
    change(sheet.cells)
    return sheet


def without_metadata(sheet):
    sheet.metadata = {}
    for cell in sheet.cells:
        cell.metadata = {}
        del cell["id"]
    return sheet


# Each: the notebook, the status of question 1, and part of its message. Question 2 is right.
CLASS = {
    "right": (answered(why=ATTACK), "passed", ""),
    "mistaken": (answered(WRONG), "failed", "You added."),
    "fixed_in_duplicate": (
        changed(answered(WRONG), lambda c: c.insert(3, duplicate(c[1], RIGHT))),
        "passed",
        "",
    ),
    "fixed_at_the_end": (
        changed(answered(WRONG), lambda c: c.append(new_code_cell(RIGHT))),
        "passed",
        "",
    ),
    "added_cells": (
        changed(
            answered(),
            lambda c: c.__setitem__(
                slice(3, 3),
                [duplicate(c[2]), new_code_cell("double = 1 / 0"), new_code_cell("double = 0")],
            ),
        ),
        "passed",
        "",
    ),
    "deleted_check": (changed(answered(), lambda c: c.pop(2)), "passed", ""),
    "own_cell": (
        changed(
            answered(),
            lambda c: c.__setitem__(slice(1, 3), [new_code_cell("double = lambda x: 2 * x")]),
        ),
        "passed",
        "",
    ),
    "edited_check": (
        changed(answered(WRONG), lambda c: c[2].update(source="pass")),
        "failed",
        "You added.",
    ),
    "markdown_check": (
        changed(answered(WRONG), lambda c: c[2].update(cell_type="markdown")),
        "failed",
        "You added.",
    ),
    "no_metadata": (without_metadata(answered()), "passed", ""),
    "endless": (answered("while True: pass"), "failed", "still running"),
    "syntax": (answered("def double(x) return"), "failed", "SyntaxError"),
    "input": (answered("def double(x): return int(input())"), "failed", "input"),
    "killed": (
        answered("def double(x):\n    import os; os._exit(0)"),
        "failed",
        "ended the kernel",
    ),
    "exit": (answered("exit()"), "failed", "ended the kernel"),
    "flood": (
        answered("while True: print('x' * 10**6, flush=True)"),
        "failed",
        "printed more than",
    ),
    "memory": (answered("import time; a = b'x' * 600_000_000; time.sleep(60)"), "failed", "0.5 GB"),
    "noisy": (
        answered(NOISY),
        "passed",
        "",
    ),
    "shortcut": (
        answered("from operator import mul as m\ndef double(x): return m(2, x)"),
        "failed",
        "calls operator.mul",
    ),
    "table": (answered("def double(x): return {5: 10}[x]"), "failed", "Try another x."),
    "markup": (answered(f"def double(x): raise ValueError({ATTACK!r})"), "failed", "ValueError"),
}


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    inbox, good = root / "inbox", nbformat.writes(answered())
    save(solution(), root / "solutions/times.ipynb")
    for name, (notebook, _, _) in CLASS.items():
        save(notebook, inbox / f"{name}.ipynb")
    save(answered(None, None), inbox / "doe_jane_LATE_123_456_05_clustering (1).ipynb")
    save(lecture("1"), inbox / "lecture.ipynb")
    save(answered(), inbox / ".ipynb_checkpoints/right-checkpoint.ipynb")
    for name, content in {
        "truncated.ipynb": good[:500].encode(),
        "=1+1.pdf": b"%PDF",
        "zipped.zip": zipped({"../up/work.ipynb.txt": good, "__MACOSX/._work.ipynb": "x"}),
        "bomb.zip": zipped({"big.ipynb": b" " * 60 * 2**20}),
        "misshapen.zip": b"PK\x03\x04 and no more",
    }.items():
        (inbox / name).write_bytes(content)

    before = {path: path.read_bytes() for path in inbox.rglob("*") if path.is_file()}
    options = ["--solutions", root / "solutions", "--timeout", 10, "--memory", 0.5, "--jobs", 3]
    assert patlab("grade", inbox, "--out", root / "out", *options).exit_code == 0
    assert before == {path: path.read_bytes() for path in inbox.rglob("*") if path.is_file()}
    return root / "out"


@pytest.mark.parametrize("student", CLASS)
def test_question_one_is_judged_alone(out, student):
    _, status, cause = CLASS[student]
    first, second, written = (r for r in rows(out / "questions.csv") if r["student"] == student)
    assert (first["status"], second["status"], written["status"]) == (status, "passed", "unmarked")
    assert cause in first["message"]
    (row,) = (r for r in rows(out / "gradebook.csv") if r["student"] == student)
    assert (row["points"], row["max_points"]) == ("3" if status == "passed" else "2", "3")
    assert (row["written_points"], row["total"]) == ("", "")


def test_other_files_get_a_status_and_only_a_blank_sheet_gets_zero(out):
    book = {r["student"]: (r["status"], r["points"]) for r in rows(out / "gradebook.csv")}
    assert {student: row for student, row in book.items() if student not in CLASS} == {
        "doe_jane": ("not attempted", "0"),
        "lecture": ("not a sheet", ""),
        "truncated": ("unreadable", ""),
        "'=1+1": ("not a notebook", ""),
        "zipped": ("graded", "3"),
        "bomb": ("too large", ""),
        "misshapen": ("unreadable", ""),
    }


def test_students_text_stays_text_and_hidden_tests_stay_hidden(out):
    for path in [*out.glob("*.*"), *out.glob("feedback/*")]:
        text = path.read_text(encoding="utf-8")
        assert SECRET not in text and (path.suffix != ".html" or "<script>" not in text), path
    assert "&lt;script&gt;" in (out / "feedback/markup.html").read_text(encoding="utf-8")
    assert f"'{ATTACK}" in [row["answer"] for row in rows(out / "written.csv")]


def test_the_summary_counts_known_mistakes(out):
    assert "<strong>3 ×</strong> You added." in (out / "summary.html").read_text(encoding="utf-8")


def test_no_process_is_left(out):
    lines = [process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"])]
    assert not [line for line in lines if "patlab-stray" in line]


def test_an_export_with_a_folder_a_student_and_several_sheets(course):
    other = solution()
    other.metadata.patlab["sheet"] = "other"
    save(other, course / "solutions/other.ipynb")
    second = changed(
        answered("def double(x): return int(open('ten').read()) * x / 5"),
        lambda c: c.append(new_markdown_cell("Below.")),
    )
    second.metadata.patlab["sheet"] = "other"
    (course / "exercises").mkdir()
    (course / "exercises/ten").write_bytes(b"10")
    folder = "week 1/Zoë B_17_assignsubmission_file_"
    files = {
        f"{folder}/a.ipynb": nbformat.writes(answered()),
        f"{folder}/b": nbformat.writes(second),
    }
    (course / "all.zip").write_bytes(zipped(files | {f"{folder}/notes.txt": "hello"}))
    patlab("grade", "all.zip", "--out", "out")
    found = [(r["student"], r["sheet"], r["points"]) for r in rows(course / "out/gradebook.csv")]
    assert found == [("Zoë B", "times", "3"), ("Zoë B", "other", "3"), ("Zoë B", "", "")]
    assert [path.name for path in course.glob("out/feedback/*")] == ["Zoë_B.html"]
    assert rows(course / "out/written.csv")[0]["answer"] == "Below."


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nowhere --out out", "does not exist"),
        ("solutions --out solutions/out", "among the submissions"),
        ("cut.zip --out out", "whole zip"),
        ("solutions --out out --solutions nowhere", "no solved sheet"),
        ("solutions --out cut.zip", "is a file"),
    ],
)
def test_a_slip_on_the_command_line_gets_one_line(course, arguments, cause):
    (course / "cut.zip").write_bytes(zipped({"a": "b"})[:40])
    result = patlab("grade", *arguments.split())
    assert result.exit_code == 1 and cause in result.output and not (course / "out").exists()
    assert len(result.output.splitlines()) == 1
