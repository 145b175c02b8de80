"""Check one answer, and tell the student what went wrong."""

import copy
import inspect
import io
import textwrap
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

from patlab.course._cases import Case, Hidden, Property
from patlab.course._history import cell_failure
from patlab.course._matching import STANDARD_FORMS, matches, shape_of
from patlab.course._shortcuts import Watch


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
    trial = _Trial(name, variables.get(name), caller.f_globals, watch, tolerance, standard)
    try:
        if name not in variables:
            raise NotAttempted(name, f"Nothing is called {name} yet. Write it, then run its cell.")
        trial.cases([test for test in tests if isinstance(test, Case)])
        trial.properties([test for test in tests if isinstance(test, Property)])
        trial.hidden([test for test in tests if isinstance(test, Hidden)])
    except CheckFailed as failure:
        culprit = getattr(failure, "_unwritten", "") or name
        if lines := cell_failure(culprit, caller.f_globals, isinstance(failure, NotAttempted)):
            raise CellFailed(name, *lines) from None
        raise failure.with_traceback(None) from None
    print(f"✓ {name}: passed")
    if lines := cell_failure(name, caller.f_globals, unanswered=False):
        print("  That was an earlier version.", *lines, sep="\n  ")


class _Trial:
    """One answer under test. Each method returns quietly or raises CheckFailed."""

    def __init__(
        self,
        name: str,
        answer: Any,
        notebook: dict[str, Any],
        watch: Watch,
        tolerance: float,
        standard: Callable[[Any], Any],
    ) -> None:
        self.name, self.answer, self.notebook, self.watch = name, answer, notebook, watch
        self.agrees = lambda got, expected: matches(got, expected, tolerance, standard)

    def cases(self, cases: list[Case]) -> None:
        """Of several failing cases, report one whose mistake is known."""
        unexplained = None
        for case in cases:
            try:
                got = self._value() if case.given is None else self._call(case.given)
            except CheckFailed as failure:
                raise unexplained or failure from None
            if self.agrees(got, case.expect):
                continue
            if case.given is None:
                seen = f"Your {self.name} is {_brief(got)}."
            else:
                seen = f"{_inputs(case.given)} you returned {_brief(got)}."
            for wrong, hint in case.mistakes:
                if self.agrees(got, wrong):
                    raise CheckFailed(self.name, seen, hint)
            hint = _shape_hint(got, case.expect) or case.hint or "Work this case out by hand."
            unexplained = unexplained or CheckFailed(self.name, seen, hint)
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
        return self._run(_inputs(given), _arguments(given), {})

    def _guarded(self, *args: Any, **kwargs: Any) -> Any:
        return self._run("On another input", args, kwargs)

    def _run(self, context: str, args: Iterable[Any], kwargs: dict[str, Any]) -> Any:
        try:
            with warnings.catch_warnings(action="ignore"), self.watch.watching():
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
        own = [step for (frame, _), step in steps if frame.f_globals is self.notebook]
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


def _arguments(given: Mapping[str, Any]) -> list[Any]:
    """Fresh copies, so that an answer which changes its input spoils nothing."""

    def handed_over(value: Any) -> Any:
        try:
            return np.array(value) if isinstance(value, list) else value
        except ValueError:  # rows of unequal length stay lists
            return value

    return [handed_over(copy.deepcopy(value)) for value in given.values()]


def _inputs(given: Mapping[str, Any]) -> str:
    *first, last = [f"{name} = {_brief(value)}" for name, value in given.items()] or [
        "no arguments"
    ]
    return f"For {', '.join(first)} and {last}" if first else f"For {last}"


def _shape_hint(got: Any, expected: Any) -> str:
    if got is None:
        return "A function that ends without `return` gives None. Printing is not returning."
    found, wanted = shape_of(got), shape_of(expected)
    if found is None or wanted is None or found == wanted:
        return ""
    names = [
        f"an array of shape {shape}" if shape else "a single number" for shape in (found, wanted)
    ]
    return "That is {}, where {} is wanted.".format(*names)


def _brief(value: Any) -> str:
    """A value as a student would type it, cut short if it is long."""
    if isinstance(value, np.ndarray | np.generic):
        if value.size > 200:
            return f"an array of shape {value.shape}"
        value = value.tolist()
    if isinstance(value, float):
        return repr(float(f"{value:.6g}"))
    if isinstance(value, list | tuple):
        items = ", ".join(_brief(item) for item in value[:200])
        text = f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    elif isinstance(value, dict):
        text = "{" + ", ".join(f"{_brief(k)}: {_brief(v)}" for k, v in value.items()) + "}"
    else:
        text = (
            f"the function {getattr(value, '__name__', '')}"
            if callable(value) and hasattr(value, "__name__")
            else repr(value)
        )
    return text if len(text) <= 240 else f"{text[:240]}…"
