"""tests/lectures/test_NN_topic.py gets the lecture and the sheet called NN_topic as fixtures."""

import contextlib
import io
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import matplotlib.pyplot as plt
import nbformat
import pytest

from patlab.course import CheckFailed, NotAttempted

ROOT = Path(__file__).parents[2]


def code_cells(folder, request):
    path = ROOT / folder / f"{request.path.stem.removeprefix('test_')}.ipynb"
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def execute(cells):
    variables = {"__name__": "__main__"}
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()):
        patch.setattr("patlab.plots.show", lambda description: plt.close())  # nbval renders them
        for cell in cells:
            if "raises-exception" not in cell.metadata.get("tags", []):
                exec(cell.source, variables)
    return variables


@pytest.fixture(scope="module")
def lecture(request):
    """The lecture's own variables and functions, after it has run."""
    with matplotlib.rc_context():
        yield SimpleNamespace(**execute(code_cells("notebooks", request)))


@pytest.fixture(scope="module")
def sheet(request):
    with matplotlib.rc_context():
        yield Sheet(code_cells("solutions", request))


class Sheet:
    """A solved sheet, to which other answers can be submitted one question at a time."""

    def __init__(self, cells):
        self.variables = execute(cells)
        self.questions = {}
        for cell in cells:
            grading = cell.metadata.get("nbgrader", {})
            if grading.get("solution"):
                answer = cell.source
            elif grading.get("grade"):
                self.questions[grading["grade_id"]] = answer, cell.source

    def submit(self, question, source):
        """The check's message for this answer, or "" if it passes."""
        solved = dict(self.variables)
        try:
            exec(source, self.variables)
            exec(self.questions[question][1], self.variables)
        except NotAttempted:
            raise
        except CheckFailed as failure:
            return str(failure)
        finally:
            self.variables.update(solved)
        return ""

    def names_mistakes(self, mistakes):
        """Each mistake is (text of the solution, what replaces it, part of the hint it earns),
        or (a whole answer, part of the hint). Every question needs two with different hints."""
        assert mistakes.keys() == self.questions.keys()
        for question, cases in mistakes.items():
            hints = set()
            for *change, hint in cases:
                solution = self.questions[question][0]
                assert len(change) == 1 or change[0] in solution, (question, change)
                message = self.submit(
                    question, solution.replace(*change) if change[1:] else change[0]
                )
                assert hint in message, (question, change, message)
                hints.add(message.splitlines()[-1])
            assert len(hints) >= 2, question

    def accepts(self, answers):
        """Every question also passes when it is answered by another valid method."""
        assert answers.keys() == self.questions.keys()
        for question, source in answers.items():
            assert self.submit(question, source) == "", question

    def stands_alone(self, assembling):
        """With the other answers broken, each question but the assembling ones still passes."""
        for question in self.questions.keys() - set(assembling):
            broken = "".join(f"{name} = None\n" for name in self.questions if name != question)
            assert self.submit(question, broken + self.questions[question][0]) == "", question
