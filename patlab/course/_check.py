"""Check one answer, and tell the student what went wrong."""

import copy
import inspect
import io
import sys
import textwrap
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import Any

import numpy as np

from patlab.course._cases import Case, Hidden, Property
from patlab.course._history import cell_failure
from patlab.course._matching import STANDARD_FORMS, matches
from patlab.course._messages import brief, form_hint, inputs
from patlab.course._shadowing import Shadows
from patlab.course._shortcuts import Watch

_accepted: dict[str, Any] = {}  # by name, each answer whose latest check passed


class CheckFailed(AssertionError):
    """The answer is not right yet. The last line of the message is the hint."""

    verdict = "✗ {}: not right yet"

    def __init__(self, name: str, *lines: str) -> None:
        details = [f"  {' '.join(line.split())}" for line in lines if line]
        super().__init__("\n".join([self.verdict.format(name), *details]))

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of a traceback through patlab's own code."""
        # Left to itself, JupyterLab breaks a long line in the middle of a word.
        wrapper = textwrap.TextWrapper(88, subsequent_indent="  ", break_on_hyphens=False)
        return [part for line in str(self).splitlines() for part in wrapper.wrap(line)]


class NotAttempted(CheckFailed):
    """The answer has not been written, or its cell has not been run."""

    verdict = "○ {}: not attempted"
    _unwritten = ""  # the function that is still a stub: the answer, or one that it calls


class CellFailed(CheckFailed):
    """The answer's cell was run, but failed before it defined the answer."""


def check(
    name: str,
    *tests: Case | Property | Hidden,
    tolerance: float = 1e-6,
    up_to: str | Callable[[Any], Any] | None = None,
    forbid: Iterable[str] = (),
    keeps_inputs: bool = False,
) -> None:
    """Test the function or value called `name`: print that it passed, or raise with a hint.

    Parameters
    ----------
    name : str
        The answer's name in the notebook.
    *tests : Case, Property or Hidden
        Cases run first, then properties, then hidden tests.
    tolerance : float
        Numbers agree when |got - expected| <= tolerance · (1 + |expected|).
    up_to : str or function, optional
        What does not matter: "sign" (of a vector, or of each row), "column signs", "scale"
        (any non-zero factor, likewise), "relabelling" (of clusters) or "order" (of items or
        rows). A function instead is applied to both values before they are compared.
    forbid : list of str
        Dotted names of modules, classes and functions that the answer must not call.
    keeps_inputs : bool
        Whether the answer must leave the arguments of each Case as they were.

    Raises
    ------
    CheckFailed
        Or its subclass NotAttempted. Raising is what nbval and nbgrader count as a failure.

    Examples
    --------
    >>> def double(x):
    ...     return x * x
    >>> squared = (9, "That is the square.")
    >>> check("double", Case({"x": 2}, expect=4))
    ✓ double: passed
    >>> try:
    ...     check("double", Case({"x": 3}, expect=6, mistakes=[squared]))
    ... except CheckFailed as failure:
    ...     print(failure)
    ✗ double: not right yet
      For x = 3 you returned 9.
      That is the square.
    """
    if not isinstance(name, str):
        raise TypeError('check takes the name of the answer in quotes, as in check("auc", ...).')
    if not tests or not all(isinstance(test, Case | Property | Hidden) for test in tests):
        raise TypeError("check needs at least one test, and each is a Case, Property or Hidden.")
    if isinstance(up_to, str) and up_to not in STANDARD_FORMS:
        raise ValueError(
            f"up_to must be a function or one of {list(STANDARD_FORMS)}, not {up_to!r}."
        )
    standard = STANDARD_FORMS[up_to] if isinstance(up_to, str) else up_to or (lambda value: value)

    caller: Any = inspect.currentframe().f_back  # type: ignore[union-attr]
    variables = {**caller.f_globals, **caller.f_locals}
    watch = Watch([forbid] if isinstance(forbid, str) else forbid)
    trial = _Trial(
        name,
        variables.get(name),
        caller.f_globals,
        Shadows(caller.f_globals, name),
        watch,
        lambda got, expected: matches(got, expected, tolerance, standard),
        keeps_inputs,
    )
    _accepted.pop(name, None)
    try:
        if name not in variables:
            raise NotAttempted(name, f"Nothing is called {name} yet. Write it, then run its cell.")
        trial.run(tests)
    except CheckFailed as failure:
        culprit = getattr(failure, "_unwritten", "") or name
        if lines := cell_failure(culprit, caller.f_globals, isinstance(failure, NotAttempted)):
            raise CellFailed(name, *lines) from None
        raise failure.with_traceback(None) from None
    _accepted[name] = trial.answer
    print(f"✓ {name}: passed")
    if lines := cell_failure(name, caller.f_globals, unanswered=False):
        print("  That was an earlier version.", *lines, sep="\n  ")


def passed(name: str) -> bool:
    """Whether the answer called `name`, as it is now, has passed its check. If not, say so.

    With it, a cell can use the student's answer when that is right, and go on without it
    otherwise: `method = my_method if passed("my_method") else ready_made`.
    """
    caller: Any = inspect.currentframe().f_back  # type: ignore[union-attr]
    variables = {**caller.f_globals, **caller.f_locals}
    if name in _accepted and _accepted[name] is variables.get(name):
        return True
    print(f"○ {name} has not passed its check yet, so this cell goes on without it.")
    return False


@dataclass
class _Trial:
    """One answer under test. Each method returns quietly or raises CheckFailed."""

    name: str
    answer: Any
    notebook: dict[str, Any]
    shadows: Shadows
    watch: Watch
    agrees: Callable[[Any, Any], bool]
    keeps_inputs: bool
    changed: Sequence[str] = ()  # the arguments that the latest call changed

    def run(self, tests: Sequence[Case | Property | Hidden]) -> None:
        def run_all() -> None:
            self.cases([test for test in tests if isinstance(test, Case)])
            self.properties([test for test in tests if isinstance(test, Property)])
            self.hidden([test for test in tests if isinstance(test, Hidden)])

        try:
            with self.shadows.hidden():
                run_all()
        except Exception as failure:
            if not self.shadows.names:
                raise
            try:  # it may be the sheet that replaced a built-in, and its tests may rely on that
                run_all()
            except Exception:
                raise failure from None

    def cases(self, cases: list[Case]) -> None:
        """Of several failing cases, report one whose mistake is known."""
        unexplained = None
        for case in cases:
            try:
                got = self._value() if case.given is None else self._call(case.given)
            except CheckFailed as failure:
                raise unexplained or failure from None
            if self.agrees(got, case.expect):
                if self.changed:
                    raise CheckFailed(
                        self.name,
                        f"Your code changes its argument {self.changed[0]}, which the caller "
                        "still needs. Work on a copy.",
                    )
                continue
            if case.given is None:
                seen = f"Your {self.name} is {brief(got)}."
            else:
                seen = f"{inputs(case.given)} you returned {brief(got)}."
            for wrong, hint in case.mistakes:
                if self.agrees(got, wrong):
                    raise CheckFailed(self.name, seen, hint)
            hint = form_hint(got, case.expect) or case.hint or "Work this case out by hand."
            # A value to compare with helps to find the mistake, unless it is the whole answer.
            is_shown = case.given is not None and not callable(case.expect)
            right = f"A right result is {brief(case.expect)}." if is_shown else ""
            unexplained = unexplained or CheckFailed(self.name, seen, right, hint)
        if unexplained:
            raise unexplained

    def properties(self, properties: list[Property]) -> None:
        for test in properties:
            subject = self._guarded if callable(self.answer) else self._value()
            try:
                holds = bool(np.all(test.holds(subject)))
            except CheckFailed:
                raise
            except Exception as error:
                trouble = f"The result could not be used ({type(error).__name__})."
                raise CheckFailed(self.name, trouble, test.hint) from None
            if not holds:
                raise CheckFailed(self.name, test.hint)

    def hidden(self, tests: list[Hidden]) -> None:
        """Whatever the answer prints, warns or raises might hold the input, so none is shown."""
        for test in tests:
            for seed in range(test.repeats):
                given = test.given(np.random.default_rng(seed))
                expected = test.expect(*_arguments(given))
                silence = io.StringIO()
                try:
                    with redirect_stdout(silence), redirect_stderr(silence):
                        if self.agrees(self._call(given), expected):
                            continue
                except CheckFailed:
                    self._refuse_forbidden_call()
                raise CheckFailed(self.name, "It fails on an input that is not shown.", test.hint)

    def _value(self) -> Any:
        if self.answer is ...:
            raise NotAttempted(self.name, "Replace the three dots with your answer.")
        return copy.deepcopy(self.answer)

    def _call(self, given: Mapping[str, Any]) -> Any:
        if not callable(self.answer):
            raise CheckFailed(
                self.name, f"{self.name} should be a function. Did a cell reuse the name?"
            )
        arguments = _arguments(given)
        before = _written_out(arguments) if self.keeps_inputs else []
        result = self._run(inputs(given), arguments, {})
        after = _written_out(arguments) if self.keeps_inputs else []
        self.changed = [name for name, old, new in zip(given, before, after) if old != new]
        return result

    def _guarded(self, *args: Any, **kwargs: Any) -> Any:
        return self._run("On another input", args, kwargs)

    def _run(self, context: str, args: Iterable[Any], kwargs: dict[str, Any]) -> Any:
        try:
            with (
                warnings.catch_warnings(action="ignore"),
                self.shadows.restored(),
                self.watch.watching(),
            ):
                result = self.answer(*args, **kwargs)
        except (Exception, SystemExit) as error:
            self._refuse_forbidden_call()
            raise self._explain(context, error) from None
        self._refuse_forbidden_call()
        return result

    def _refuse_forbidden_call(self) -> None:
        if self.watch.seen:
            raise CheckFailed(
                self.name,
                f"Your answer calls {self.watch.seen}. Here the point is to write it yourself.",
            )

    def _explain(self, context: str, error: BaseException) -> CheckFailed:
        """Name the error, and the last of the student's own lines that it passed through."""
        steps = zip(
            traceback.walk_tb(error.__traceback__), traceback.extract_tb(error.__traceback__)
        )
        own = [
            step
            for (frame, _), step in steps
            if frame.f_globals is self.notebook or frame.f_globals.get("__name__") == "__main__"
        ]
        if type(error) is NotImplementedError and not error.args:
            where = own[-1].name if own else self.name
            unwritten = NotAttempted(
                self.name, f"Replace `raise NotImplementedError()` in {where} with your code."
            )
            unwritten._unwritten = where
            return unwritten
        line = f"Line {own[-1].lineno} of its cell: {own[-1].line}" if own and own[-1].line else ""
        return CheckFailed(
            self.name,
            f"{context} your code raised an error.",
            line,
            f"{type(error).__name__}: {error}"[:300],
        )


def _written_out(arguments: list[Any]) -> list[str]:
    """Text that changes whenever an argument does, however its arrays and lists are nested."""
    with np.printoptions(threshold=sys.maxsize, floatmode="unique"):
        return [repr(argument) for argument in arguments]


def _arguments(given: Mapping[str, Any]) -> list[Any]:
    """Fresh copies, so that an answer which changes its input spoils nothing."""

    def handed_over(value: Any) -> Any:
        try:
            return np.array(value) if isinstance(value, list) else value
        except ValueError:  # rows of unequal length stay lists
            return value

    return [handed_over(copy.deepcopy(value)) for value in given.values()]
