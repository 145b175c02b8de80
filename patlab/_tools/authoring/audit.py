"""Test a sheet's checks. `patlab verify` runs this in the kernel of the solved sheet."""

import ast
import contextlib
import copy
import io
import itertools
import json
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from numbers import Real
from typing import Any, TypeAlias
from unittest.mock import patch

from patlab._tools.authoring.mutants import mutants
from patlab._tools.markers import regions
from patlab.course import Case, CheckFailed, Hidden, check

Namespace: TypeAlias = dict[str, Any]
REFUSED, MISSED, SAME = "refused", "missed", "same"
HIDDEN_REPEATS = 40  # inputs on which a mutant must be right, to count as changing nothing
MUTANT = "<mutant>"


def report(
    namespace: Namespace, answers: list[str], visible: str, whole: str, points: float
) -> None:
    """Print, as JSON, the check's ambiguous hints, and what it says of the answers' mutants."""
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        faults = list(ambiguities(namespace, visible))
        found = [m for a in answers for m in try_mutants(namespace, a, visible, whole, points)]
    print(json.dumps({"faults": faults, "mutants": found}))


def ambiguities(namespace: Namespace, visible: str) -> Iterator[str]:
    """The known mistakes that a case cannot tell from one another, or from the right result."""
    with patch("patlab.course.check") as recorder, patch.dict(namespace, check=recorder):
        _outcome(namespace, visible)
    for call in recorder.call_args_list:
        options = {key: call.kwargs[key] for key in ("tolerance", "up_to") if key in call.kwargs}
        cases = [test for test in call.args if isinstance(test, Case)]
        for number, case in enumerate(cases, 1):
            results = [(case.expect, "the right result"), *((r, repr(h)) for r, h in case.mistakes)]
            for (a, first), (b, second) in itertools.combinations(results, 2):
                if first != second and (
                    _is_taken_for(a, b, options) or _is_taken_for(b, a, options)
                ):
                    yield f"case {number} gives one value for {first} and for {second}"


def _is_taken_for(value: Any, expected: Any, options: dict[str, Any]) -> bool:
    if callable(value):  # a rule gives no value to try
        return False
    try:
        check("value", Case(expect=expected), **options)
    except CheckFailed:
        return False
    return True


def try_mutants(
    namespace: Namespace, answer: str, visible: str, whole: str, points: float = 0
) -> Iterator[tuple[str, str]]:
    """Each mutant that runs, and whether the visible check REFUSED it, MISSED what the hidden
    tests see, or it gave the SAME results as the model answer in all the tests."""
    start = time.monotonic()
    _outcome(namespace, answer, visible)
    patience = 2 + 20 * (time.monotonic() - start)

    def more_repeats(*arguments: Any, **options: Any) -> Hidden:
        return replace(Hidden(*arguments, **options), repeats=HIDDEN_REPEATS)

    for description, mutant in _mutants_of(answer):
        with patch.dict(namespace, _first_result_only=_first_result_only):
            with _time_limit(patience):
                error = _outcome(namespace, mutant, visible, points=points)
            if error is None:
                with patch("patlab.course.Hidden", more_repeats), _time_limit(20 * patience):
                    differs = _outcome(namespace, mutant, whole, points=points)
                yield description, MISSED if differs else SAME
            elif isinstance(error, AssertionError) and "your code raised" not in str(error):
                yield description, REFUSED


def _mutants_of(answer: str) -> Iterator[tuple[str, str]]:
    marked = [range(first + 1, last + 1) for _, first, last in regions(answer)]
    lines = set(itertools.chain(*marked)) or range(1, answer.count("\n") + 2)
    try:
        statements = ast.parse(answer).body
    except SyntaxError:  # it uses IPython's magics
        return
    yield from mutants(answer, lines)
    for name in [node.name for node in statements if isinstance(node, ast.FunctionDef)][-1:]:
        yield "a constant result", f"{answer}\n{name} = _first_result_only({name})"


def _first_result_only(function: Callable[..., Any]) -> Callable[..., Any]:
    results: list[Any] = []

    def constant(*arguments: Any, **options: Any) -> Any:
        if not results:
            results.append(function(*arguments, **options))
        return copy.deepcopy(results[0])

    return constant


def _outcome(namespace: Namespace, *sources: str, points: float = 0) -> Exception | None:
    """The error that running these cells ends in. The namespace is left as it was."""
    with patch.dict(namespace):
        try:
            for source in sources:
                value = _run(source, namespace)
        except Exception as error:
            return error
    is_partial = isinstance(value, Real) and type(value) is not bool and 0 <= float(value) < points
    return AssertionError("partial credit") if is_partial else None


def _run(source: str, namespace: Namespace) -> Any:
    """Run a cell, and return its last value."""
    tree = ast.parse(source)
    last = tree.body[-1] if tree.body and not source.rstrip().endswith(";") else None
    if isinstance(last, ast.Expr):
        tree.body.pop()
    exec(compile(tree, MUTANT, "exec"), namespace)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), MUTANT, "eval"), namespace)


@contextlib.contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Raise an error in a mutant whose loop does not end."""
    deadline, previous = time.monotonic() + seconds, sys.gettrace()

    def watch(frame: Any, event: str, argument: Any) -> Any:
        if frame.f_code.co_filename != MUTANT:
            return None
        if time.monotonic() > deadline:
            raise TimeoutError
        return watch

    sys.settrace(watch)
    try:
        yield
    finally:
        sys.settrace(previous)
