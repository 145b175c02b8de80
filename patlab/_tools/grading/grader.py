"""Grading one submitted file."""

import json
import math
import shutil
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path

from patlab._core.errors import UserError
from patlab._tools.grading.answers import Fragments, essays, titles
from patlab._tools.grading.papers import GRADED, Paper
from patlab._tools.grading.submissions import Refused, Submission
from patlab._tools.ledger import digest
from patlab._tools.marking import NOT_ATTEMPTED, mark, origins
from patlab._tools.notebooks import Notebook, parse_notebook, stamp
from patlab._tools.runner import Runner
from patlab._tools.sandbox import Sandbox
from patlab._tools.titles import without_title

NOT_A_NOTEBOOK = "not a notebook"


@dataclass
class Grader:
    """The solved sheets by name, the data files that they read, and the limits on a cell."""

    sheets: dict[str, Notebook]
    data: dict[str, Path]
    timeout: float
    memory: float
    fragments: Fragments
    earlier: dict[str, Paper] = field(default_factory=dict)  # results that may be used again
    stop: threading.Event = field(default_factory=threading.Event)
    total_timeout: float = math.inf
    sandbox: Sandbox | None = None

    def grade(self, submission: Submission) -> Paper:
        """Whatever is wrong with the file, the outcome is a row of the gradebook."""
        try:
            content, work = _read(submission)
            name = self._recognise(work)
        except Refused as refusal:
            return Paper(submission.file, *refusal.args)
        sheet = self.sheets[name]
        settings = json.dumps(
            [sheet, self.timeout, self.total_timeout, self.memory], sort_keys=True
        )
        paper = Paper(
            submission.file, GRADED, sheet=name, digest=digest(content + settings.encode())
        )
        earlier = self.earlier.get(paper.file)
        if earlier and earlier.digest == paper.digest and earlier.sheet_was_run:
            return earlier

        paper.essays, paper.titles = essays(work, sheet, self.fragments), titles(sheet)
        with tempfile.TemporaryDirectory(prefix="patlab-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch, "exercises")
            folder.mkdir()
            for file, path in self.data.items():
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, folder / file)
            try:
                with Runner(
                    folder, self.timeout, self.memory, self.stop, self.total_timeout, self.sandbox
                ) as runner:
                    paper.marks = list(mark(work, sheet, runner))
            except Exception as error:  # as when the code removed the folder that it runs in
                paper.status, paper.note = "could not run", f"{type(error).__name__}: {error}"
                return paper
        if all(m.status == NOT_ATTEMPTED for m in paper.marks) and not any(
            e.text or e.beyond for e in paper.essays
        ):
            paper.status = NOT_ATTEMPTED
        return paper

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
    named = ".ipynb" in submission.file.rpartition("/")[2].lower()
    if not named and b'"cells"' not in submission.read(4096):
        raise Refused(NOT_A_NOTEBOOK, "Only Jupyter notebooks can be graded.")
    content = submission.read()
    try:
        work = parse_notebook(content, "The file")
    except UserError as error:
        raise Refused("unreadable", str(error)) from None
    for cell in work.cells:
        if cell.cell_type == "code":  # a check that was folded for Colab has not been edited
            cell.source = without_title(cell.source)
    return content, work
