"""The tests that conftest.py adds to each lecture's file."""

import pytest

from tests.lectures.harness.sheet import execute, stored_answers
from tests.tools.sheets import patlab


def test_the_outputs_are_those_that_are_stored(lecture_run):
    if lecture_run.nbval.returncode:
        pytest.fail(lecture_run.nbval.stdout, pytrace=False)


def test_every_control_works(lecture_run):
    report = lecture_run.controls()
    assert report["explorers"] and not report["faults"], "\n".join(report["faults"])


def test_the_sheet_is_verified_and_its_checks_refuse_the_mutants(notebook):
    result = patlab("verify", "--mutate", notebook("solutions"))
    assert result.exit_code == 0 and "only a hidden test" not in result.output, result.output


def test_the_blank_sheet_runs_to_the_end(notebook):
    execute(notebook("exercises"))


def test_the_sheet_judges_each_stored_answer_rightly(notebook, sheet):
    faults = [
        f"{question}: {answer.get('right') or answer.get('wrong') or answer['banned']} {fault}"
        for question, answer in stored_answers(notebook("solutions").stem)
        if (fault := sheet.fault(question, answer))
    ]
    assert not faults, "\n".join(faults)


def test_each_question_of_the_sheet_stands_alone(request, sheet):
    """With the other answers broken, each question but the assembling ones still passes."""
    assembling = set(request.module.ASSEMBLING)
    assert assembling <= sheet.models.keys()
    for question in sheet.models.keys() - assembling:
        broken = "".join(f"{name} = None\n" for name in sheet.models if name != question)
        assert sheet.submit(question, broken + sheet.models[question]) == "", question
