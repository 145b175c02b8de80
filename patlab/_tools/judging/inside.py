"""What runs in a student's kernel while it is marked: the sheet's namespace, beside theirs."""

# ruff: noqa: NPY002 (sheets may use numpy's global generator)
import ast
import builtins
import numbers
import os
import random
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython
from IPython.display import display

from patlab._tools.judging import REPORT, call

FILE = "<sheet>"


class _Namespace(dict[str, Any]):
    """The sheet's variables. A check that replaces a `linked` one does so for the answer too,
    as when it deletes one function to see whether another calls it."""

    linked: frozenset[str] = frozenset()

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        if name in self.linked:
            _student()[name] = value

    def __delitem__(self, name: str) -> None:
        super().__delitem__(name)
        if name in self.linked:
            _student().pop(name, None)


_sheet = _Namespace(__name__="__main__")
_lent: dict[str, Any] = {}
_state: list[Any] = []  # the sheet's working directory and global generators


def start() -> None:
    """Prepare a kernel in which none of the student's code has run."""
    _shell().ast_transformers.append(_Forgiving())
    np.random.seed(0)
    random.seed(0)
    _state[:] = _current_state()


def adopt(names: list[str]) -> None:
    """Take the results of a set-up cell that has just run among the student's cells."""
    _copy(names, _student(), _sheet)
    _state[:] = _current_state()


def run(
    source: str, answers: list[str], wanted: list[str], linked: list[str], lend: list[str]
) -> None:
    """Run a cell in the sheet's namespace, and report its error or the number that it ends in.

    It gets the student's `answers`, and any `wanted` name that the sheet does not have. It may
    replace the student's `linked` names while it runs. The student gets the names in `lend`
    that they do not have, as they did from the check in their notebook.
    """
    student = _student()
    _copy(answers, student, _sheet)
    lacking = [name for name in wanted if name not in _sheet and not hasattr(builtins, name)]
    borrowed = {name: student[name] for name in lacking if name in student}
    _sheet.update(borrowed)
    before = {name: student[name] for name in linked if name in student}
    _sheet.linked = frozenset(linked)
    try:
        with _sheets_state():
            value = _evaluate(source)
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        _report(value=str(float(value)) if is_number else "")
    except (Exception, SystemExit) as error:
        steps = traceback.extract_tb(error.__traceback__)
        _report_error(error, next((s.lineno or 0 for s in steps if s.filename == FILE), 0))
    finally:
        _sheet.linked = frozenset()
        _copy(linked, before, student)
    for name, value in borrowed.items():
        if name not in lend and _sheet.get(name) is value:
            _sheet.pop(name, None)
    for name in _sheet.keys() & set(lend) - vars(builtins).keys():
        if name not in student or (name in _lent and student[name] is _lent[name]):
            student[name] = _lent[name] = _sheet[name]


def _evaluate(source: str) -> Any:
    blank_lines = source[: -len(source.lstrip())].count("\n")  # IPython drops them
    tree = ast.parse("\n" * blank_lines + _shell().transform_cell(source), FILE)
    tree, last = _shell().transform_ast(tree), ast.parse("None", mode="eval")
    if tree.body and isinstance(tree.body[-1], ast.Expr) and not source.rstrip().endswith(";"):
        last.body = tree.body.pop().value
    exec(compile(tree, FILE, "exec"), _sheet)
    return eval(compile(last, FILE, "eval"), _sheet)


def _copy(names: list[str], source: dict[str, Any], target: dict[str, Any]) -> None:
    for name in names:
        target.pop(name, None)
    target.update({name: source[name] for name in names if name in source})


@contextmanager
def _sheets_state() -> Iterator[None]:
    students = _current_state()
    _set_state(*_state)
    try:
        yield
    finally:
        _state[:] = _current_state()
        _set_state(*students)


def _current_state() -> list[Any]:
    return [Path.cwd(), np.random.get_state(), random.getstate()]


def _set_state(folder: Path, numpys: Any, pythons: Any) -> None:
    os.chdir(folder)
    np.random.set_state(numpys)
    random.setstate(pythons)


class _Forgiving(ast.NodeTransformer):
    """An import or a magic may have worked for the student and fail here. It costs only itself."""

    def visit_Module(self, module: ast.Module) -> ast.Module:
        for index, node in enumerate(module.body):
            match node:
                case ast.Expr(
                    ast.Call(ast.Attribute(attr="run_line_magic"), [ast.Constant("matplotlib"), _])
                ):
                    module.body[index] = ast.copy_location(ast.Pass(), node)  # there is no screen
                case ast.ImportFrom(module="__future__"):
                    pass
                case (
                    ast.Import()
                    | ast.ImportFrom()
                    | ast.Expr(ast.Call(ast.Attribute(attr="run_line_magic")))
                ):
                    template = f"try: pass\nexcept Exception: {call('skipped', node.lineno)}"
                    guard: Any = ast.parse(template).body[0]
                    guard.body = [node]
                    module.body[index] = guard
        return module


def skipped(line: int) -> None:
    """Report the error that is being handled, of a line without which its cell goes on."""
    _report_error(sys.exception(), line)


def _report_error(error: BaseException | None, line: int) -> None:
    _report(ename=type(error).__name__, evalue=str(error)[:2000], line=line)


def _report(**content: Any) -> None:
    display({REPORT: content}, raw=True)


def _shell() -> Any:
    return get_ipython()


def _student() -> dict[str, Any]:
    return _shell().user_ns
