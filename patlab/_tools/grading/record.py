"""The term's record: every file that was ever graded into a folder, and whose it is."""

import contextlib
import json
import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock

from patlab._core.errors import UserError
from patlab._core.files import write_whole
from patlab._tools.grading.papers import GRADED, Paper
from patlab._tools.grading.students import (
    BLACKBOARD,
    MOODLE,
    composed,
    identify,
    shared_start,
    titled_name,
    with_groups,
    with_username,
)
from patlab._tools.grading.tables import read_tables
from patlab._tools.ledger import digest

FOLDER, FORMAT = "patlab-record", 2
FORMAT_1_RESULTS = ".patlab-results.json"


class Record:
    """The papers in a marks folder. Change them only inside `opened`.

    `unfinished` holds the results of a run that was stopped. They serve only --reuse, since it
    takes the whole export to tell whose they are.
    """

    def __init__(self, out: Path) -> None:
        self.path = out / FOLDER / "papers.json"
        self.papers: list[Paper] = []
        self.unfinished: list[Paper] = []
        if not self.path.exists():
            self._recover(out)
            return
        try:
            stored = json.loads(self.path.read_bytes())
            if stored["format"] > FORMAT:
                raise UserError(f"{out} was made by a newer patlab. Upgrade patlab to open it.")
            self.papers = [Paper.from_dict(paper) for paper in stored["papers"]]
            self.unfinished = [Paper.from_dict(paper) for paper in stored["unfinished"]]
        except UserError:
            raise
        except (ValueError, TypeError, KeyError):
            raise UserError(
                f"{self.path} is damaged. Restore it, or move it away to start from the CSV files."
            ) from None

    @classmethod
    @contextlib.contextmanager
    def opened(cls, out: Path) -> Iterator["Record"]:
        """The record as it is now. Any other run waits until this one has done with it."""
        (out / FOLDER).mkdir(parents=True, exist_ok=True)
        with FileLock(out / FOLDER / ".lock"):
            yield cls(out)

    def save(self) -> None:
        stored = {"format": FORMAT, "papers": self.papers, "unfinished": self.unfinished}
        write_whole(self.path, json.dumps(stored, default=asdict))

    def add(self, papers: list[Paper], sheets: Collection[str] = ()) -> list[Paper]:
        """Take in one export, and return its papers. A file seen before only gets new results."""
        senders = identify(
            {paper.file: paper.sheet if paper.sheet_was_run else "" for paper in papers},
            {*sheets, *(paper.sheet for paper in self.papers + papers)} - {""},
            [paper.sender for paper in self.papers],
        )
        attempted = {p.file: p.content for p in papers if p.status == GRADED and p.content}
        senders, now = with_groups(senders, attempted), time.time()
        known = {sign: old for old in self.papers for sign in _signs(old, not old.content)}
        added = {}
        for paper in papers:
            paper.sender, paper.arrived = senders[paper.file], paper.arrived or now
            paper.key = paper.key or key_of(paper.file, paper.content)
            if old := next((known[sign] for sign in _signs(paper, True) if sign in known), None):
                if old.sheet_was_run and not paper.sheet_was_run:
                    paper = replace(old)  # as when today's solutions lack its sheet
                elif old.file == paper.file or old.key != paper.key:  # else --encoding renamed it
                    paper.student, paper.sender = old.student, old.sender
                paper.key, paper.arrived = old.key, old.arrived
            added[paper.key] = paper
        _guess_sheets(list(added.values()), sheets)
        self.papers = list(({paper.key: paper for paper in self.papers} | added).values())
        files = {paper.file for paper in papers}
        self.unfinished = [paper for paper in self.unfinished if paper.file not in files]
        _find_usernames(self.papers)
        _label(self.papers)
        return list(added.values())

    def _recover(self, out: Path) -> None:
        """Start from a folder of format 1, or from whatever tables are left of a later one."""
        papers = read_tables(out)
        with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
            stored = map(Paper.from_dict, json.loads((out / FORMAT_1_RESULTS).read_bytes()))
            exact = {paper.file: paper for paper in stored}
            # The gradebook omits the files that were since taken out of the export.
            whole = papers and (out / "gradebook.csv").exists()
            listed = papers if whole else [*papers, *exact.values()]
            papers = [paper if paper.key else exact.get(paper.file, paper) for paper in listed]
        self.add(papers)


def key_of(name: str, content: str) -> str:
    """A short name for one version of one file. The letter keeps a spreadsheet from altering it."""
    return f"f{digest(ascii([name, content]).encode())[:10]}"


def _signs(paper: Paper, by_result: bool) -> Iterator[tuple[object, ...]]:
    """Ways to know a file again: by its key, after a move, or by its name and result.

    The last is for a recovered paper, whose content is not known.
    """
    sender, last = paper.sender, paper.file.rpartition("/")[2]
    yield (paper.key,)
    if paper.content:
        yield "" if sender.platform else sender.name, sender.submitted_as, last, paper.content
    if by_result:
        yield (
            paper.file,
            paper.sheet_was_run and paper.sheet,
            sum(mark.points for mark in paper.marks),
        )


def _guess_sheets(papers: list[Paper], sheets: Collection[str]) -> None:
    """A file that could not be read is for its export's only sheet, or the one in its name."""
    exported = {paper.sheet for paper in papers} & set(sheets)
    for paper in papers:
        named = {sheet for sheet in sheets if re.search(rf"{re.escape(sheet)}(?!\d)", paper.file)}
        if not paper.sheet and len(likely := exported if len(exported) == 1 else named) == 1:
            paper.sheet = min(likely)


def _find_usernames(papers: list[Paper]) -> None:
    """Blackboard's title is what the names in an export begin with.

    The sheet's largest export decides, so a late file is read rightly even if it came first.
    """
    papers = [paper for paper in papers if paper.sender.platform == BLACKBOARD]
    exports = defaultdict(set)
    for paper in papers:
        name, folder = (
            titled_name(paper.sender),
            composed(paper.file).partition(paper.sender.submitted_as)[0],
        )
        exports[paper.sheet, paper.arrived, folder, name.partition("_")[0]].add(name)
    titles = [
        (sheet, shared_start(names, "_") + "_")
        for (sheet, *_), names in sorted(exports.items(), key=lambda export: -len(export[1]))
        if len(names) > 1
    ]
    for paper in papers:
        own_first = sorted(titles, key=lambda title: title[0] != paper.sheet)
        sender = with_username(paper.sender, [title for _, title in own_first])
        if paper.sender.id not in ("", sender.id):
            paper.student = ""
        paper.sender = sender


def _label(papers: list[Paper]) -> None:
    """Give a student to each paper that has none."""
    namesakes = defaultdict(list)
    for paper in papers:
        namesakes[paper.sender.name].append(paper)
    labels = {_identity(paper): paper.student for paper in papers if paper.student}
    for paper in papers:
        if paper.student:
            continue
        name, others = paper.sender.name, namesakes[paper.sender.name]
        if not name:
            label = re.sub(r"\.\w+$", "", paper.sender.submitted_as)
            label += f" ({paper.key})" if label in labels.values() else ""
        elif any(_are_two_people(one, other) for one in others for other in others):
            label = f"{name} ({paper.sender.id or 'no id'})"
        else:
            label = next((other.student for other in others if other.student), name)
        paper.student = labels.setdefault(_identity(paper), label)


def _identity(paper: Paper) -> tuple[str, ...]:
    sender = paper.sender
    if not sender.id:
        return (paper.key,)
    return sender.platform, sender.id, sender.name if sender.platform == MOODLE else ""


def _are_two_people(one: Paper, other: Paper) -> bool:
    """Whether the platform's ids tell two files of one name apart."""
    a, b = one.sender, other.sender
    if a.platform != b.platform or a.id == b.id:
        return False
    if a.platform != MOODLE or (one.sheet and one.sheet == other.sheet):
        return True
    # Moodle numbers a person anew in each assignment, and one export holds one assignment.
    folders = {re.sub(r"[^/]*_assignsubmission_.*", "", paper.file) for paper in (one, other)}
    return one.arrived == other.arrived and len(folders) == 1
