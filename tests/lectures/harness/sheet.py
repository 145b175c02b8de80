"""A sheet, run in the tests' own process, where trying one more answer costs little."""

import ast
import contextlib
import io
import tomllib
import warnings
from pathlib import Path
from unittest.mock import patch

import matplotlib
import matplotlib.pyplot as plt
import nbformat

from patlab._tools.sheets import ANSWER, CHECK, role, student_source
from patlab.course import CheckFailed, NotAttempted

ANSWERS = Path(__file__).parents[1] / "answers"


def execute(path):
    """The sheet's variables. The only error allowed is a check's "not attempted"."""
    variables = {"__name__": "__main__"}
    with (
        patch("patlab.plots.show", lambda description: plt.close()),  # verify renders them
        contextlib.redirect_stdout(io.StringIO()),
        matplotlib.rc_context(),
    ):
        for cell in nbformat.read(path, 4).cells:
            if cell.cell_type == "code":
                with contextlib.suppress(*[NotAttempted] * (role(cell) == CHECK)):
                    exec(cell.source, variables)
    plt.close("all")
    return variables


def stored_answers(name):
    """Each answer in answers/NAME.toml, with its question. answers/README.md has the format."""
    listed = tomllib.loads((ANSWERS / f"{name}.toml").read_text(encoding="utf-8"))
    return [(question, answer) for question, answers in listed.items() for answer in answers]


class Sheet:
    """A solved sheet, to which other answers can be submitted one question at a time."""

    def __init__(self, path):
        self.variables = execute(path)
        self.models, self.checks = {}, {}
        for cell in nbformat.read(path, 4).cells:
            if role(cell) == ANSWER:
                model = cell.source
            elif role(cell) == CHECK:
                question = cell.metadata.nbgrader.grade_id
                self.models[question], self.checks[question] = model, cell

    def source(self, question, answer):
        """The code of a stored answer, which may be given as a change to the model answer."""
        if "code" in answer:
            return answer["code"]
        assert answer["change"][0] in self.models[question], (question, answer)
        return self.models[question].replace(*answer["change"])

    def submit(self, question, source, hidden=True):
        """The check's message for this answer, or "" if it passes."""
        check = self.checks[question]
        with (
            patch.dict(self.variables),
            contextlib.redirect_stdout(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
        ):
            del self.variables[question]  # or an answer under a misspelt name would pass
            try:
                exec(source, self.variables)
                exec(check.source if hidden else student_source(check), self.variables)
            except NotAttempted:
                raise
            except CheckFailed as failure:
                return str(failure)
        return ""

    def names_a_mistake(self, question, message):
        """Whether the message ends in the hint of one of the check's known mistakes."""
        nodes = ast.walk(ast.parse(self.checks[question].source))
        lists = [n.value for n in nodes if isinstance(n, ast.keyword) and n.arg == "mistakes"]
        pairs = [pair for mistakes in lists for pair in mistakes.elts]
        hints = [eval(ast.unparse(pair.elts[1]), self.variables) for pair in pairs]
        return message.endswith(tuple(hints))

    def fault(self, question, answer):
        """What is wrong with the check's verdict on a stored answer, or ""."""
        message = self.submit(question, self.source(question, answer), hidden="right" in answer)
        if "right" in answer:
            return message and f"is refused: {message}"
        if not message:
            return "is ticked"
        if "banned" in answer:
            return "" if "Your answer calls" in message else f"is refused, but: {message}"
        if "hint" in answer:
            return "" if answer["hint"] in message else f"gets another hint: {message}"
        return f"gets a mistake's hint: {message}" * self.names_a_mistake(question, message)
