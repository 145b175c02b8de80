"""The sheet's own namespace, in which its set-up and its checks run as the instructor wrote them.

It takes the answers from the student's namespace, and nothing else that it has itself.
"""

import ast
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from patlab._tools.judging import REPORT, call
from patlab._tools.judging.names import names_in, statements, without_timing
from patlab._tools.kernel import Result
from patlab._tools.notebooks import Cell, Notebook
from patlab._tools.runner import Runner
from patlab._tools.sheets import ANSWER, CHECK, is_task, role, student_source

SET_UP = "set-up"
DEFINITIONS = ast.Import | ast.ImportFrom | ast.FunctionDef


class SheetNamespace:
    """Runs the cells of `sheet`, by their positions, beside the student's in the same kernel.

    Most set-up cells run in both namespaces. One that answers are computed from, or that is
    computed from answers, is *shared*: its checks must see the very objects that the answers
    saw. So its results are taken from the student's run of it, if their copy is intact.
    """

    def __init__(self, sheet: Notebook, runner: Runner, hidden: bool) -> None:
        self._cells, self._runner = sheet.cells, runner
        self._kinds = {i: _kind(c) for i, c in enumerate(sheet.cells) if c.cell_type == "code"}
        self._sources = {
            i: student_source(c) if role(c) == CHECK and not hidden else c.source
            for i, c in enumerate(sheet.cells)
        }
        self._names = {i: names_in(self._sources[i]) for i in self._kinds}
        self._imports = set[str]().union(*(names.imports for names in self._names.values()))
        self._linked = self._read_by_answers()
        self._shared = self._shared_cells()
        self._waiting = self._needed_cells()
        self._checked = set[int]()
        self.faults: dict[int, str] = {}  # of the set-up cells
        runner.run(call("start"))

    def follow(self, position: int | None, source: str, result: Result) -> None:
        """Keep step with the student, whose copy of the cell at `position` has just run."""
        if position is None or position not in self._waiting:
            return
        if position not in self._shared and not result.stopped:
            return
        self._set_up(before=position)
        own = statements(self._sources[position])
        theirs = set(map(ast.unparse, statements(source)))
        intact = all(ast.unparse(s) in theirs for s in own if not isinstance(s, DEFINITIONS))
        if intact and result.stopped:  # it would only be stopped again
            self.faults[position] = result.stopped
        elif intact and not result.fault:
            self._runner.run(call("adopt", sorted(self._variables(position))))
            self._run(
                position, "\n".join(ast.unparse(s) for s in own if isinstance(s, DEFINITIONS))
            )
        else:
            self._set_up(before=position + 1)
        self._waiting.discard(position)

    def check(self, position: int) -> Result:
        """Run a check, after the set-up above it and any earlier check whose names it needs."""
        names = self._names[position]
        lacking = names.reads - names.binds - names.imports
        for earlier in sorted({self._binder(name, position, True) for name in lacking} - {-1}):
            if self._kinds[earlier] == CHECK and earlier not in self._checked:
                self.check(earlier)
        self._set_up(before=position)
        self._checked.add(position)
        visible = names_in(student_source(self._cells[position]))
        source = self._sources[position]
        return self._run(position, source, self._linked, visible.binds | visible.imports)

    def _set_up(self, before: int) -> None:
        for position in sorted(p for p in self._waiting if p < before):
            self._waiting.remove(position)
            if fault := self._run(position, self._sources[position]).fault:
                self.faults[position] = fault

    def _run(
        self, position: int, source: str, linked: Iterable[str] = (), lend: Iterable[str] = ()
    ) -> Result:
        bound = set[str]().union(*(self._binds(i) for i in self._kinds if i < position))
        answers = [name for name in bound if self._kinds[self._binder(name, position)] == ANSWER]
        wanted = {*re.findall(r"\w+", source), *self._imports}
        lists = map(sorted, (answers, wanted, linked, lend))
        return with_reported_error(self._runner.run(call("run", without_timing(source), *lists)))

    def _binds(self, position: int) -> set[str]:
        names = self._names[position]
        changes = set() if self._kinds[position] == CHECK else names.changes - self._imports
        return names.binds | changes

    def _variables(self, position: int) -> set[str]:
        return self._binds(position) - self._names[position].functions.keys()

    def _binder(self, name: str, position: int, imports: bool = False) -> int:
        """The last cell above `position` that gives `name` its value, or -1."""
        above = [i for i in self._kinds if i < position]
        importing = [i for i in above if imports and name in self._names[i].imports]
        return max([-1, *importing, *(i for i in above if name in self._binds(i))])

    def _of_kind(self, kind: str) -> list[int]:
        return [position for position, found in self._kinds.items() if found == kind]

    def _read_by_answers(self) -> set[str]:
        """The names that the answers read, themselves or through the set-up's functions."""
        read = set[str]().union(*(self._names[i].reads for i in self._of_kind(ANSWER)))
        functions = [f for i in self._of_kind(SET_UP) for f in self._names[i].functions.items()]
        while more := {n for name, reads in functions if name in read for n in reads} - read:
            read |= more
        return read

    def _shared_cells(self) -> set[int]:
        shared, used, derived = set[int](), set(self._linked), set[str]()
        for position in reversed(self._of_kind(SET_UP)):
            if self._variables(position) & used:
                shared.add(position)
                used |= self._names[position].reads
        for position, kind in self._kinds.items():
            if kind == SET_UP and self._names[position].reads & derived:
                shared.add(position)
            if kind == ANSWER or position in shared:
                derived |= self._binds(position)
        return shared

    def _needed_cells(self) -> set[int]:
        """The set-up, without experiments whose results no check reads."""
        needed, read = set[int](), set[str]()
        for position, kind in reversed(self._kinds.items()):
            names = self._names[position]
            gives = (self._binds(position) | names.imports) & read
            if kind == SET_UP and (gives or position not in self._shared):
                needed.add(position)
            if kind == CHECK or position in needed:
                read |= names.reads
        return needed


def reports(result: Result, key: str) -> list[Any]:
    """The errors ("ename") or the last values ("value") that `inside.py` reported for a cell."""
    found = [output.get("data", {}).get(REPORT, {}) for output in result.sent]
    return [report for report in found if key in report]


def with_reported_error(result: Result) -> Result:
    """The result, with the first error that `inside.py` caught as its error."""
    return replace(result, error=next(iter(reports(result, "ename")), result.error))


def _kind(cell: Cell) -> str:
    if role(cell) is None or is_task(cell):
        return SET_UP
    return CHECK if role(cell) == CHECK else ANSWER
