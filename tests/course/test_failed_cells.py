"""The verdict in a notebook, after the answer's cell has failed."""

import pytest

from patlab._tools.runner import Runner

STUB = "def double(x):\n    raise NotImplementedError()"
RIGHT = "def double(x):\n    return 2 * x"
BROKEN = "\ndef double(x):\n    return 2 x"
CHECK = 'from patlab.course import Case, check\ncheck("double", Case({"x": 5}, expect=10))'
SYNTAX = "syntax error, so none of it ran.\n  Line 3 of its cell:"


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    with Runner(tmp_path_factory.mktemp("sheet"), 60) as runner:
        yield runner


@pytest.mark.parametrize(
    ("cells", "verdict", "detail"),
    [
        ([BROKEN], "✗", SYNTAX),
        ([STUB, BROKEN, CHECK], "✗", SYNTAX),
        (["def double(x): return 0", BROKEN], "✗", SYNTAX),
        (["double = ...", "double = (1"], "✗", "Line 1 of its cell: double = (1"),
        ([STUB, f"import absent\n{RIGHT}"], "✗", "stopped before defining it"),
        (["double = 1 / 0"], "✗", "stopped before defining it"),
        ([RIGHT, BROKEN], "✓", "That was an earlier version"),
        ([BROKEN, STUB], "○", "Replace `raise"),
        ([RIGHT.replace("2 * x", "add(x)"), STUB.replace("double", "add")], "○", "in add"),
        ([STUB.replace("double", "add"), "def add(x)", "double = add"], "✗", "add has a syntax"),
        ([BROKEN, f"%env A=1\n{RIGHT}", "other = ("], "✓", "passed\n$"),
    ],
)
def test_the_verdict_is_about_the_cell_that_was_last_run(runner, cells, verdict, detail):
    for cell in ["globals().pop('double', None)", *cells]:
        runner.run(cell)
    result = runner.run(CHECK)
    shown = "\n".join(result.error.traceback) if result.error else result.text("stdout")
    assert shown.startswith(f"{verdict} double") and detail in f"{shown}$"
