import pytest
from nbformat.v4 import new_code_cell

from patlab._tools.checking import own_copy, unanswered
from tests.tools.sheets import answered, duplicate, lecture, patlab, save, solution


def check(tmp_path, notebook, *options):
    result = patlab("check", path := save(notebook, tmp_path / "my sheet (1).ipynb"), *options)
    first, *lines = result.output.splitlines()
    assert first == f"Checking {path}"
    return result.exit_code, lines


def test_a_line_a_question_and_status_zero_only_if_all_pass(tmp_path):
    assert check(tmp_path, answered(why="It is twice as much.")) == (
        0,
        ["✓ double: passed", "✓ triple: passed", "2 of 2 questions passed."],
    )
    status, lines = check(tmp_path, answered("def double(x): return x + 2", None))
    assert status == 1
    assert lines[:2] == [
        "✗ double: failed. For x = 5 you returned 7. You added.",
        "○ triple: not attempted",
    ]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def double(x):\n    while True: pass", "still running after 5 s"),
        ("def double(x) return x", "SyntaxError"),
        ("x = input()", "input()"),
        ("import os; os._exit(1)", "ended the kernel"),
    ],
)
def test_a_disaster_in_one_question_spares_the_next(tmp_path, source, cause):
    _, lines = check(tmp_path, answered(source), "--timeout", 5)
    assert lines[0].startswith("✗ double") and cause in lines[0]
    assert lines[1] == "✓ triple: passed"


def test_hidden_tests_are_not_run(tmp_path):
    sheet = solution()
    sheet.cells[1].source = "def double(x): return 10"
    assert check(tmp_path, sheet)[0] == 0


def test_a_fix_in_a_duplicate_counts_and_a_deleted_check_does_not_pass(tmp_path):
    sheet = answered("def double(x): return 0")
    del sheet.cells[5]
    sheet.cells[3:3] = [
        duplicate(sheet.cells[1], "double = lambda x: 2 * x"),
        duplicate(sheet.cells[2]),
    ]
    status, lines = check(tmp_path, sheet)
    assert (status, lines[0]) == (1, "✓ double: passed") and "check cell is gone" in lines[1]


def test_a_lecture_is_no_sheet(tmp_path):
    result = patlab("check", save(lecture("1"), tmp_path / "lecture.ipynb"))
    assert result.exit_code == 1 and "not an exercise sheet" in result.output.splitlines()[0]


def test_an_unanswered_written_question_is_listed_and_leaves_the_status_alone(tmp_path):
    status, lines = check(tmp_path, answered())
    assert status == 0
    assert lines[2:] == [
        "○ why: written question, not answered in its cell",
        "2 of 2 questions passed.",
    ]


@pytest.mark.parametrize(
    ("text", "listed"),
    [(" \n", ["why"]), ("Say why.\n\nYOUR ANSWER HERE\n", ["why"]), ("YOUR ANSWER HERE\nSo.", [])],
)
def test_what_counts_as_a_written_answer(text, listed):
    sheet = answered(why=text)
    assert unanswered(sheet) == listed
    sheet.cells.append(duplicate(sheet.cells[7], "In a copy of the cell."))
    assert unanswered(sheet) == []


def test_the_blank_original_points_to_the_students_copy(tmp_path):
    blank = answered(None, None)
    original = save(blank, tmp_path / "exercises/times.ipynb")
    assert own_copy(blank, original) is None
    copy = save(answered(), tmp_path / "patlab-course/exercises/times.ipynb")
    assert f"blank original. Your own copy is {copy}" in patlab("check", original).output
    assert own_copy(answered(), original) is None and own_copy(blank, copy) is None


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("\n\ndef double(x)\n    return x", "line 3, SyntaxError: expected ':'."),
        ("def double(x):\n    y = x\n  return y", "line 3, IndentationError"),
        ("y = 1\nimport absent\ndouble = absent.f", "line 3, NameError"),
        ("def double(x): return 0\n1 / 0", "line 2, ZeroDivisionError"),
        ("%%absent\ndef double(x): return 2 * x", "UsageError"),
    ],
)
def test_an_answer_that_failed_to_run_is_reported_with_its_line(tmp_path, source, cause):
    status, lines = check(tmp_path, answered(source))
    assert status == 1 and lines[0].startswith("✗ double: failed") and cause in lines[0]


def test_a_syntax_error_in_an_answer_typed_below_its_check(tmp_path):
    sheet = answered(None)
    sheet.cells.insert(3, new_code_cell("def double(x):\n    return 2 x"))
    assert "line 2, SyntaxError" in check(tmp_path, sheet)[1][0]
