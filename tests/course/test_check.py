from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from patlab.course import (
    Case,
    CheckFailed,
    Hidden,
    NotAttempted,
    Property,
    check,
    passed,
    show_solution,
)

MEAN = Case({"x": [1, 2, 6]}, expect=3, mistakes=[(2, "That is the median.")], hint="Add up.")
SECRET = Hidden(lambda rng: {"x": rng.integers(7000, 8000, 3)}, expect=np.mean, hint="Any x.")


def message(answer, *tests, **options):
    try:
        check("answer", *tests, **options)
    except CheckFailed as failure:
        return "\n".join(failure._render_traceback_())
    return "passed"


def test_the_three_messages(capsys):
    def blank(x):
        raise NotImplementedError()

    assert message(np.mean, MEAN) == "passed"
    assert capsys.readouterr().out == "✓ answer: passed\n"
    assert message(blank, MEAN).startswith("○ answer: not attempted")
    assert message(np.median, MEAN) == (
        "✗ answer: not right yet\n  For x = [1, 2, 6] you returned 2.0.\n  That is the median."
    )
    with pytest.raises(NotAttempted, match="Nothing is called missing"):
        check("missing", MEAN)


@pytest.mark.parametrize(
    ("answer", "hint"),
    [
        (lambda x: 7, "Add up."),
        (lambda x: None, "without `return`"),
        (lambda x: x, "shape (3,), where a single number"),
        (lambda x: x[9], "(lambda x: x[9]"),
        (lambda x: exit(), "SystemExit"),
        (lambda x: np.nan, "returned nan"),
        (3, "should be a function"),
    ],
)
def test_other_failures_are_explained(answer, hint):
    assert hint in message(answer, MEAN)


@pytest.mark.parametrize(
    ("got", "expected", "up_to", "passes"),
    [
        (np.float32(0.1), 0.1, None, True),
        (Fraction(1, 2), 0.5, None, True),
        (np.array([0.5]), 0.5, None, True),
        (pd.Series([1, 2]), [1, 2], None, True),
        ((np.array([1, 2]), 3), ([1, 2], 3), None, True),
        ({"a": np.str_("x")}, {"a": "x"}, None, True),
        ([2, 1], {1, 2}, None, True),
        (1, [1, 1], None, False),
        ([[1], [2]], [1, 2], None, False),
        ("1", 1, None, False),
        (0.501, 0.5, None, False),
        ([-1, 1 + 1e-9], [1, -1], "sign", True),
        ([1, 1], [1, -1], "sign", False),
        ([-1 + 0j, 1], [1, -1], "sign", True),
        ([1 + 1j, -1], [1, -1], "sign", False),
        ([[1, -2], [3, -4]], [[1, 2], [3, 4]], "column signs", True),
        ([[1, -2], [3, -4]], [[1, 2], [3, 4]], "sign", False),
        ([-2, -4], [1, 2], "scale", True),
        ([0, 0], [1, 2], "scale", False),
        (["b", "b", "a"], [0, 0, 1], "relabelling", True),
        ([0, 1, 1], [0, 0, 1], "relabelling", False),
        (np.array([[3, 4], [1, 2]]), [[1, 2], [3, 4]], "order", True),
        ([[2, 1], [3, 4]], [[1, 2], [3, 4]], "order", False),
        (-2, 2, abs, True),
    ],
)
def test_any_right_spelling_passes_and_no_wrong_one(got, expected, up_to, passes):
    assert (message(got, Case(expect=expected), up_to=up_to) == "passed") == passes


def test_an_object_that_equals_everything_does_not_pass():
    class Agreeable:
        def __eq__(self, other):
            return True

    assert all(
        message(Agreeable(), Case(expect=value)) != "passed" for value in (1, "a", [1], None)
    )


def test_a_hidden_case_gives_away_nothing(capsys):
    def nosy(x):
        print(x) if x[0] > 1 else None
        return {1: 3}[x[0]]

    assert message(nosy, MEAN, SECRET).splitlines()[1:] == [
        "  It fails on an input that is not shown.",
        "  Any x.",
    ]
    assert capsys.readouterr() == ("", "")
    assert "not shown" in message(lambda x: 3, MEAN, SECRET)


def test_values_and_inputs_are_left_alone():
    mine = [3, 1, 2]
    assert message(mine, Property(lambda value: value.sort() or True, hint="")) == "passed"
    given = np.array([1.0, 2.0])
    assert message(lambda x: x.fill(0) or 1, Case({"x": given}, expect=1)) == "passed"
    assert mine == [3, 1, 2] and given.tolist() == [1, 2]


def test_a_property_reports_its_hint():
    shifts = Property(lambda mean: mean(np.array([5, 7])) == 6, hint="Between the two.")
    assert message(np.mean, shifts) == "passed"
    assert message(np.max, shifts).endswith("Between the two.")


@pytest.mark.parametrize("forbidden", ["numpy.mean", "statistics", "builtins.sum"])
def test_a_shortcut_is_seen_under_any_name(forbidden):
    def shortcut(x):
        from statistics import fmean as mine

        return (np.mean(x) + mine(x) + sum(x) / 3) / 3

    def honest(x):
        import statistics  # noqa: F401

        return x @ np.ones(3) / 3

    assert f"calls {forbidden}" in message(shortcut, MEAN, forbid=[forbidden])
    assert message(honest, MEAN, SECRET, forbid=[forbidden]) == "passed"


def test_an_authors_slip_is_no_verdict_on_the_student():
    with pytest.raises(TypeError, match="at least one test"):
        message(np.mean)
    with pytest.raises(ValueError, match="cannot be imported"):
        message(np.mean, MEAN, forbid=["numpy.maen"])
    with pytest.raises(ValueError, match="up_to"):
        message(np.mean, MEAN, up_to="signs")


def test_an_answer_that_changes_its_input_is_refused_only_on_request():
    def in_place(x, rows):
        rows[1].append(0)
        return 3

    case = Case({"x": [1, 2], "rows": [[1], [2, 3]]}, expect=3)
    assert message(in_place, case) == "passed"
    assert "changes its argument rows" in message(in_place, case, keeps_inputs=True)
    long = Case({"x": np.ones(5000)}, expect=None)
    assert "argument x" in message(lambda x: x.put(2500, 1 + 1e-15), long, keeps_inputs=True)
    assert message(np.mean, MEAN, keeps_inputs=True) == "passed"


def test_single_precision_is_judged_as_such():
    near = Case(expect=[1, 100])
    assert message(np.array([1.00002, 100.002], np.float32), near) == "passed"
    assert message(np.array([1.00002, 100.002]), near) != "passed"
    assert message(np.array([1.002, 100], np.float32), near) != "passed"


def test_truncation_is_named_only_where_it_explains_the_result():
    case = Case(expect=[1.5, -2.5], hint="Other.")
    assert "cut off" in message(np.array([1, -2]), case)
    assert message(np.array([1, -3]), case).endswith("Other.")
    assert message(np.array([1.0, -2.0]), case).endswith("Other.")


def test_passed_speaks_of_the_answer_as_it_is_now(capsys):
    def mean(x):
        return sum(x) / len(x)

    assert not passed("mean") and "○ mean has not passed" in capsys.readouterr().out
    check("mean", MEAN)
    assert passed("mean")
    with pytest.raises(CheckFailed):
        check("mean", Case({"x": [1]}, expect=2))
    assert not passed("mean")
    check("mean", MEAN)
    mean = np.median  # noqa: F811, F841
    assert not passed("mean")


@pytest.mark.parametrize(
    "notebook",
    [
        "min = 4; answer = lambda: [min, 9]; holds = lambda f: min(f()) == 4",  # the student's
        "from numpy import all; answer = lambda: [[1]]; holds = lambda f: all(f(), axis=0)",
    ],
)
def test_a_check_has_the_built_ins_that_it_was_written_for(notebook):
    variables = {"check": check, "Property": Property}
    exec(notebook, variables)
    before = dict(variables)
    exec("check('answer', Property(holds, hint=''))", variables)
    assert variables == before
    with pytest.raises(CheckFailed):
        exec("check('answer', Property(lambda f: not holds(f), hint=''))", variables)
    assert variables == before


def test_a_worked_solution_is_shown_only_if_the_course_has_it(capsys):
    show_solution(6, "fuzzy_centers")
    assert "def fuzzy_centers" in capsys.readouterr().out
    show_solution("06_prototypes", "fuzzy")
    output = capsys.readouterr().out
    assert output.startswith("○ No worked solution") and "fuzzy_centers" in output
    show_solution(99, "fuzzy_centers")
    assert "def " not in capsys.readouterr().out


def test_an_unknown_mistake_is_shown_the_right_result_unless_that_is_the_answer():
    assert message(np.max, MEAN).splitlines()[2:] == ["  A right result is 3.", "  Add up."]
    assert "417" not in message(5, Case(expect=417))
