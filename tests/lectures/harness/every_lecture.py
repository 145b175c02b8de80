"""The tests that conftest.py adds to each lecture's file."""

import pytest

from tests.lectures.harness.sheet import execute
from tests.tools.sheets import patlab


def test_the_outputs_are_those_that_are_stored(lecture_run):
    if lecture_run.nbval.returncode:
        pytest.fail(lecture_run.nbval.stdout, pytrace=False)


def test_every_control_works(lecture_run):
    report = lecture_run.controls()
    assert report["explorers"] and not report["faults"], "\n".join(report["faults"])


def test_the_solution_passes_and_the_blank_is_not_attempted(notebook):
    result = patlab("verify", notebook("solutions"))
    assert result.exit_code == 0, result.output


def test_the_blank_raises_only_where_it_waits_for_an_answer(notebook):
    execute(notebook("exercises"))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # a mistake may divide by zero
def test_every_question_names_mistakes(request, sheet):
    sheet.names_mistakes(request.module.MISTAKES)


def test_every_question_accepts_another_method(request, sheet):
    sheet.accepts(request.module.OTHER_METHODS)


def test_every_question_stands_alone(request, sheet):
    sheet.stands_alone(request.module.ASSEMBLING)
