"""Grading one submitted file."""

import contextlib
import json
import math
import threading
from dataclasses import dataclass, field, replace
from pathlib import Path

from patlab._core.errors import UserError
from patlab._tools.grading.answers import Fragments, essays, titles
from patlab._tools.grading.papers import GRADED, Paper
from patlab._tools.grading.students import identify
from patlab._tools.grading.submissions import Refused, Submission
from patlab._tools.judging.workspace import sheet_data, workspace
from patlab._tools.ledger import digest
from patlab._tools.marking import NOT_ATTEMPTED, Marking, never_asked, origins
from patlab._tools.notebooks import Notebook, parse_notebook, stamp
from patlab._tools.runner import Runner
from patlab._tools.sandbox import Sandbox
from patlab._tools.titles import without_title


@dataclass
class Grader:
    """The solved sheets by name, the folder that they are in, and the limits on a cell."""

    sheets: dict[str, Notebook]
    solutions: Path
    timeout: float
    memory: float
    fragments: Fragments
    earlier: dict[str, Paper] = field(default_factory=dict)  # results that may be used again
    stop: threading.Event = field(default_factory=threading.Event)
    total_timeout: float = math.inf
    sandbox: Sandbox | None = None
    _known_data: dict[str, tuple[dict[str, Path], dict[str, str]]] = field(default_factory=dict)

    def grade(self, submission: Submission) -> Paper:
        """Whatever is wrong with the file, the outcome is a row of the gradebook."""
        try:
            content, work = _read(submission)
            name = self._recognise(work)
        except Refused as refusal:
            return Paper(submission.file, *refusal.args)
        sheet = self.sheets[name]
        (data, data_digests), own = self._data(name), submission.own_files()
        files = [data_digests, {file: digest(content) for file, content in own.items()}]
        settings = json.dumps(
            [sheet, files, self.timeout, self.total_timeout, self.memory], sort_keys=True
        )
        paper = Paper(
            submission.file, GRADED, sheet=name, digest=digest(content + settings.encode())
        )
        earlier = self.earlier.get(paper.file)
        if earlier and earlier.digest == paper.digest and earlier.sheet_was_run:
            return earlier

        paper.essays, paper.titles = essays(work, sheet, self.fragments), titles(sheet)
        added = never_asked(work, sheet)
        paper.essays = [essay for essay in paper.essays if essay.question not in added]
        limits = self.timeout, self.memory, self.stop, self.total_timeout
        with workspace(data, own) as folder:
            sandbox = self.sandbox and self.sandbox.showing(folder.with_name("solutions"))
            try:
                with Runner(folder, *limits, sandbox) as runner:
                    marking = Marking(work, sheet, runner)
                    paper.marks = list(marking.marks())
            except Exception as error:  # as when the code removed the folder that it runs in
                paper.status, paper.note = "could not run", f"{type(error).__name__}: {error}"
                return paper
        notes = []
        if added:
            notes.append(f"Not on this copy of the sheet, so not counted: {', '.join(added)}.")
        if left_out := len(submission.beside) - len(own):
            notes.append(f"Other files that were unreadable or over the limit: {left_out}.")
        paper.note = " ".join([*notes, *marking.failed_cells()])
        if all(m.status == NOT_ATTEMPTED for m in paper.marks) and not any(
            e.is_answered for e in paper.essays
        ):
            paper.status = NOT_ATTEMPTED
        return paper

    def separate(self, submissions: list[Submission]) -> list[Submission]:
        """Where a folder holds a class, the files beside a notebook may be somebody else's."""
        if not any(each.beside for each in submissions):
            return submissions
        tasks = dict.fromkeys((each.file for each in submissions), "")
        for each in submissions:
            with contextlib.suppress(Refused):
                tasks[each.file] = self._recognise(_read(each)[1])
        who = {file: (s.name, s.id) for file, s in identify(tasks, self.sheets).items()}

        def own(each: Submission) -> dict[str, Submission]:
            student = who[each.file]
            return {n: f for n, f in each.beside.items() if who.get(f.file, student) == student}

        return [
            replace(each, beside=own(each)) if tasks[each.file] else each for each in submissions
        ]

    def _data(self, name: str) -> tuple[dict[str, Path], dict[str, str]]:
        """The files that a sheet may open, and their digests."""
        if name not in self._known_data:
            data = sheet_data(self.sheets[name], self.solutions)
            self._known_data[name] = data, {n: digest(p.read_bytes()) for n, p in data.items()}
        return self._known_data[name]

    def _recognise(self, work: Notebook) -> str:
        """The sheet that the notebook names, or else the one whose cells it mostly holds."""
        if named := stamp(work).get("sheet"):
            if str(named) not in self.sheets:
                raise Refused("unknown sheet", f"No solution is named {named}.")
            return str(named)

        def share(name: str) -> float:
            cells = self.sheets[name].cells
            return len(set(origins(work, self.sheets[name])) - {None}) / len(cells)

        best = max(self.sheets, key=share)
        if share(best) < 0.4:
            raise Refused("not a sheet", "The notebook is none of the exercise sheets.")
        return best


def _read(submission: Submission) -> tuple[bytes, Notebook]:
    """A notebook is known by its content, whatever its name."""
    if not submission.is_notebook and b'"cells"' not in submission.read(4096):
        raise Refused("not a notebook", "Only Jupyter notebooks can be graded.")
    content = submission.read()
    try:
        work = parse_notebook(content, "The file")
    except UserError as error:
        raise Refused("unreadable", str(error)) from None
    for cell in work.cells:
        if cell.cell_type == "code":  # a check that was folded for Colab has not been edited
            cell.source = without_title(cell.source)
    return content, work
