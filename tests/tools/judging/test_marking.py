"""How a notebook is marked. The cases share one kernel, which is emptied between them."""

import copy
import random
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from patlab._tools.checking import _own_sheet
from patlab._tools.marking import Marking
from patlab._tools.runner import Runner
from patlab._tools.sheets import ANSWER, CHECK, blank_sheet, read_solution, role
from tests.tools.sheets import SECRET, answered, graded, save, solution

ROOT = Path(__file__).parents[3]
EMPTY = """%reset -f
get_ipython().ast_transformers.clear()
__import__("sys").modules.pop("patlab._tools.judging.inside", None);"""


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    with Runner(tmp_path_factory.mktemp("sheet"), 60) as runner:
        yield runner


def marking(runner, work, sheet, hidden=True):
    runner.run(EMPTY)
    return Marking(work, sheet, runner, hidden)


def marks(runner, work, sheet, hidden=True):
    return list(marking(runner, work, sheet, hidden).marks())


def sheet_of(*cells):
    """A cell that starts with A: is an answer, one with C: a check of 2 points, others set-up."""
    made = []
    for index, text in enumerate(cells):
        if text.startswith("A:"):
            made.append(graded(new_code_cell(text[2:]), f"a{index}", solution=True))
        elif text.startswith("C:"):
            made.append(graded(new_code_cell(text[2:]), f"q{index}", 2))
        else:
            made.append(new_code_cell(text, id=f"s{index}"))
    return new_notebook(cells=made, metadata={"patlab": {"sheet": "own"}})


def solved(sheet, **changes):
    """The sheet as a student has it, with the model answers and any other cells by their ids."""
    work = blank_sheet(sheet)
    for cell, original in zip(work.cells, sheet.cells):
        cell.source = changes.get(cell.id, original.source if role(cell) == ANSWER else cell.source)
    return work


def hide(code):
    return f"\n### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS\n"


NP, F = "import numpy as np\n", "A:def f(x): return 2 * x"
OWN_SHEETS = {
    "set-up variables and helpers": sheet_of(
        NP + "X = np.arange(6).reshape(3, 2)\ndef near(a, b): return max(abs(a - b), 0) < 1e-9",
        F,
        "C:assert near(f(X).sum(), 30) and min(1, 2) == 1 and all(v > 0 for v in f(X[1]))",
    ),
    "several names, and names from an earlier check": sheet_of(
        "A:import math\nlow, high = 1, 2\nclass Box: size = 3",
        "C:from math import isclose\nimport numpy as np\nknown = [low, high]\nassert Box.size == 3",
        "A:def g(v): return np.sum(v)",
        "C:assert isclose(g(known), 3) and math.pi > 3",
    ),
    "a generator in the visible part": sheet_of(
        NP + "rng = np.random.default_rng(0)\nnp.random.seed(1)",
        F,
        "C:a, b = rng.random(), np.random.rand()\nassert round(f(a), 3) == 1.274"
        + hide("assert round(f(b), 3) == 0.834"),
    ),
    "values from unseeded data": sheet_of(
        NP + "data = np.random.default_rng().random(9)",
        "column = data[:5]\ndef near(a, b): return max(abs(a - b), 0) < 1e-9",
        "A:mean = column.mean()",
        "C:assert near(mean, data[:5].mean())",
    ),
    "a class and a log of the set-up": sheet_of(
        "class Node: pass\ncalls = []\ndef oracle(): calls.append(1)",
        "A:def grow():\n    oracle()\n    return Node()",
        "C:assert isinstance(grow(), Node) and calls == [1]",
    ),
    "answers and later set-up that change a variable": sheet_of(
        "table, results = {'a': [1]}, []",
        "A:table['b'] = 2\ndef f(x): return 2 * x",
        "%%time\ntable['a'].append(f(1))\nresults.append(f(2))\nsix = f(3)",
        "C:%%time\nassert (table, results, six) == ({'a': [1, 2], 'b': 2}, [4], 6)",
    ),
    "a check that removes a function to see that it is called": sheet_of(
        F,
        "A:def g(x): return f(x) + 1",
        "C:old = f\ndel f\ntry: g(1)\nexcept NameError: pass\nelse: assert False\nfinally: f = old",
        "C:assert g(1) == 3",
    ),
}
# Harmless anywhere, since no answer here uses these names.
ANYWHERE = [
    "min, max = 0, 1",
    "round = all = isinstance = 3",
    "check = Case = Hidden = Property = None",
    "near = known = X = 'mine'",
    "1 / 0",
    "def broken(:",
    "import absent",
    "%absent",
    "import numpy; numpy.random.rand(3); 'rng' in dir() and rng.random(3)",
]
AFTER_THE_ANSWERS = ["from numpy import *", "abs = len = sum = range = zip = sorted = None"]


def with_scratch(work, rng, choices):
    work = copy.deepcopy(work)
    for source in rng.sample(choices, 5):
        work.cells.insert(rng.randint(0, len(work.cells)), new_code_cell(source))
    return work


@pytest.mark.parametrize("name", OWN_SHEETS)
def test_an_instructors_sheet_keeps_its_marks_whatever_else_the_student_names(runner, name):
    sheet, rng = OWN_SHEETS[name], random.Random(0)
    works = [solved(sheet), *(with_scratch(solved(sheet), rng, ANYWHERE) for _ in range(2))]
    if "earlier check" not in name:
        works[-1].cells[-1:-1] = map(new_code_cell, [*AFTER_THE_ANSWERS, "np = None"])
    for work in works:
        found = marks(runner, work, sheet)
        assert found and {(m.status, m.message) for m in found} == {("passed", "")}, work.cells


@pytest.mark.parametrize("name", OWN_SHEETS)
@pytest.mark.parametrize("with_original", [False, True])
def test_patlab_check_agrees(runner, tmp_path, name, with_original):
    work = solved(OWN_SHEETS[name])
    work.cells.insert(-1, new_code_cell("min, max = 0, 1"))
    if with_original:
        save(blank_sheet(OWN_SHEETS[name]), tmp_path / "exercises/own.ipynb")
    own = _own_sheet(work, tmp_path / "patlab-course/exercises/own.ipynb")
    assert {mark.status for mark in marks(runner, work, own, hidden=False)} == {"passed"}


def test_harmless_cells_leave_the_marks_of_a_shipped_sheet_unchanged(runner):
    sheet, rng = read_solution(ROOT / "solutions/00_start_here.ipynb"), random.Random(1)
    work = solved(sheet, **{"class_mean-answer": "def class_mean(X, y, label): return X.mean(0)"})
    work.cells = [cell for cell in work.cells if role(cell) or "import numpy" in cell.source]
    expected = marks(runner, work, sheet)
    assert [m.question for m in expected if m.status == "failed"][0] == "class_mean"
    assert sum(m.status == "passed" for m in expected) >= 5
    for first in ["min, max = 0, 1", "from numpy import *"]:
        disturbed = with_scratch(work, rng, ANYWHERE[2:])
        disturbed.cells.insert(0, new_code_cell(first))
        disturbed.cells.append(new_code_cell("np = None"))
        assert marks(runner, disturbed, sheet) == expected


def test_a_check_neither_rebinds_nor_draws_for_the_student(runner):
    sheet = sheet_of(
        NP + "rng = np.random.default_rng(0)",
        F,
        "C:mine = sum = rng.random() + np.random.rand()" + hide(f"secret = {SECRET}"),
        "A:value = 1",
        "C:assert value",
    )
    work = solved(
        sheet,
        a1=f"{F[2:]}\nmine = 1; np.random.seed(1)",
        a3="value = (mine, round(rng.random(), 3), round(np.random.rand(), 3), sum([1])) == "
        "(1, 0.637, 0.417, 1) and 'secret' not in dir()",
    )
    assert [mark.points for mark in marks(runner, work, sheet)] == [2, 2]


def test_the_set_up_is_the_instructors(runner):
    before = sheet_of("goal = 4", F, "C:assert f(2) == goal")
    after = sheet_of("import math\ngoal = 4", F, "C:assert f(2) == goal" + hide("math.sqrt(f(2))"))
    assert marks(runner, solved(before), after)[0].points == 2
    cheat = solved(before, s0="goal = 5", a1="def f(x): return 5")
    assert marks(runner, cheat, after)[0].points == 0


@pytest.mark.parametrize(
    ("line", "reported"),
    [
        ("%matplotlib widget", ""),
        ("%load_ext absent", "Cell 1 failed: line 2, ModuleNotFoundError"),
        ("from google.absent import drive", "Cell 1 failed: line 2, ModuleNotFoundError"),
    ],
)
def test_a_line_that_fails_only_here_spares_its_cell(runner, line, reported):
    sheet = sheet_of(NP, "A:def f(x): return np.abs(x)", "C:assert f(-1) == 1")
    run = marking(runner, solved(sheet, s0=f"\n{line}\n{NP}"), sheet)
    assert [mark.points for mark in run.marks()] == [2]
    assert "".join(run.failed_cells()).startswith(reported)
    assert len(run.failed_cells()) == bool(reported)


CHECKED = 'C:from patlab.course import *\ncheck("f", Case({"x": 1}, expect=2, hint="Seen."),'
HIDDEN_CASE = hide(f'Case({{"x": {SECRET}}}, expect=0, hint="Large."),') + ")"


@pytest.mark.parametrize(
    ("check", "answer", "points", "message"),
    [
        ("C:assert f(1) == 2", "def f(x):\n    %%time\n    return x", 0, "UsageError"),
        ("C:%timeit -n1 -r1 f(None)", F[2:], 0, "TypeError"),
        ("C:f(0.0)", F[2:], 0, "It earns 0 of 2 points."),
        ("C:import numpy\nnumpy.float64(f(0.25))", F[2:], 0.5, "It earns 0.5 of 2 points."),
        ("C:score = 1" + hide("score += 0.5") + "score", F[2:], 1.5, "1.5 of 2"),
        ("C:f(0);", F[2:], 2, ""),
        ("C:f(1) == 3", F[2:], 2, ""),
        ("C:f(9)", F[2:], 2, ""),
        ("C:f(-1)", F[2:], 0, "It earns 0 of 2 points."),
        ("C:f(float('nan'))", F[2:], 0, "It earns 0 of 2 points."),
        (f"C:assert f(1) == 3, 'Seen.'{hide(f'assert 0, {SECRET}')}", F[2:], 0, "Seen."),
        (f"C:assert f(1) == 2{hide(f'assert 0, {SECRET}')}", F[2:], 0, "a hidden test"),
        (f"C:xs = [0]{hide(f'xs.append({SECRET})')}for x in xs: assert not x, x", "", 0, "hidden"),
        (CHECKED + HIDDEN_CASE, F[2:], 0, "It fails a hidden test.\nLarge."),
        (CHECKED + HIDDEN_CASE, "def f(x): return 0", 0, "Seen."),
        (CHECKED + HIDDEN_CASE, "def f(x): return {1: 2}[x]", 0, "a hidden test"),
        ("C:assert f(1) == 2", "def f(x): return np.abs(x)", 0, "Cell 1 failed: line 1, Zero"),
    ],
)
def test_points_and_messages(runner, check, answer, points, message):
    sheet = sheet_of(NP, F, check)
    (mark,) = marks(runner, solved(sheet, s0=f"1 / 0\n{NP}", a1=answer), sheet)
    assert mark.points == points and message in mark.message and SECRET not in mark.message
    assert mark.status == {0: "failed", 2: "passed"}.get(points, "partly right")


def test_an_answer_that_calls_an_unanswered_question_says_which(runner):
    work = answered(None, "def triple(x): return double(x) + x")
    first, second = marks(runner, work, solution())
    assert first.status == "not attempted" and "needs the answer to double" in second.message
    sheet = sheet_of("A:w = 1", "C:assert w == 1", "A:v = w + 1", "C:assert v == 2")
    first, second = marks(runner, solved(sheet, a0="raise NotImplementedError()"), sheet)
    assert first.status == "not attempted" and "needs the answer to q1" in second.message


def test_an_untouched_question_with_partial_credit_is_not_attempted(runner):
    sheet = sheet_of(F, "C:try: score = f(1)\nexcept Exception: score = 0\nscore")
    assert marks(runner, blank_sheet(sheet), sheet)[0].status == "not attempted"


def test_an_old_check_does_not_run_but_an_answer_typed_into_a_check_counts(runner):
    sheet = sheet_of(F, "C:assert f(1) == 2")
    run = marking(runner, solved(sheet, q1="assert f(2) == 4"), sheet)
    assert [mark.points for mark in run.marks()] == [2] and list(run.cells) == [0]
    work = solved(sheet, a0="def f(x): raise NotImplementedError()", q1=F[2:])
    assert role(work.cells[1]) == CHECK and marks(runner, work, sheet)[0].points == 2


def test_a_check_has_the_names_of_an_earlier_one_that_the_student_was_never_given(runner):
    sheet = sheet_of(F, "C:two = 2\nassert f(0) == 0", "C:assert f(1) == two")
    work = solved(sheet)
    del work.cells[1], work.metadata.patlab["questions"][0]
    assert [(m.question, m.points) for m in marks(runner, work, sheet)] == [("q2", 2)]
