"""A sheet, run in the tests' own process, where trying one more answer costs little."""

import contextlib
import io

import matplotlib
import matplotlib.pyplot as plt
import nbformat
import pytest

from patlab.course import CheckFailed, NotAttempted


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def execute(path):
    """The sheet's variables. Only a cell that is tagged so may raise."""
    variables = {"__name__": "__main__"}
    with (
        pytest.MonkeyPatch.context() as patch,
        contextlib.redirect_stdout(io.StringIO()),
        matplotlib.rc_context(),
    ):
        patch.setattr("patlab.plots.show", lambda description: plt.close())  # verify renders them
        for cell in code_cells(path):
            try:
                exec(cell.source, variables)
            except Exception:
                if "raises-exception" not in cell.metadata.get("tags", []):
                    raise
    plt.close("all")
    return variables


class Sheet:
    """A solved sheet, to which other answers can be submitted one question at a time."""

    def __init__(self, path):
        self.variables = execute(path)
        self.questions = {}
        for cell in code_cells(path):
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
            # Without the `del`, an answer under a misspelt name would pass as the solution.
            assert self.submit(question, f"del {question}\n{source}") == "", question

    def stands_alone(self, assembling):
        """With the other answers broken, each question but the assembling ones still passes."""
        assert set(assembling) <= self.questions.keys() <= self.variables.keys()
        for question in self.questions.keys() - set(assembling):
            broken = "".join(f"{name} = None\n" for name in self.questions if name != question)
            assert self.submit(question, broken + self.questions[question][0]) == "", question
