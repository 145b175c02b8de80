import pytest

from tests.tools.sheets import answered, duplicate, lecture, patlab, save, solution


def check(tmp_path, notebook, *options):
    result = patlab("check", save(notebook, tmp_path / "my sheet (1).ipynb"), *options)
    return result.exit_code, result.output.splitlines()


def test_a_line_a_question_and_status_zero_only_if_all_pass(tmp_path):
    assert check(tmp_path, answered()) == (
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
    status, lines = check(tmp_path, lecture("1"))
    assert status == 1 and "not an exercise sheet" in lines[0]
