"""Marks and feedback for one sheet, in the forms that a learning platform takes back."""

import itertools
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from patlab._core.errors import UserError
from patlab._tools.grading.answers import Fragments
from patlab._tools.grading.papers import Paper
from patlab._tools.grading.reports import feedback, publish
from patlab._tools.grading.roster import Person, Roster, number
from patlab._tools.ledger import Ledger

UNMATCHED = "Unmatched: graded, but in no row"
AMBIGUOUS = "Ambiguous, so left as they were"
UNMARKED = "Unmarked, so left as they were"
MISSING = "Missing: no file, so left as they were"
BY_NAME = "Matched by name alone"
REPLACED = "Replaced"
ABOVE = "Above the column's maximum, which Moodle does not accept"
# The part of a submission's name that a platform reads, and what follows it in the feedback's.
RETURNED_AS = {
    "moodle": (r".*?_{}_assignsubmission_", "file_/feedback.html"),
    "canvas": (r".*?_{}_\d+_", "feedback.html"),
}


class Upload:
    """What --roster, --column and --sheet ask for. A mistake in them is found before the run."""

    FILES = TABLE, ZIP = "upload.csv", "feedback.zip"

    def __init__(
        self, roster: Path | None, column: str | None, sheet: str | None, known: Collection[str]
    ) -> None:
        if column and not roster:
            raise UserError("--column names a column of a roster. Give that with --roster.")
        self.roster = Roster(roster, column) if roster else None
        self.sheet = sheet
        if sheet is not None:
            _choose(sheet, known)

    def write(self, papers: list[Paper], ledger: Ledger) -> Iterator[str]:
        if not self.roster and self.sheet is None:
            return
        sheet, out = _choose(self.sheet, {paper.sheet for paper in papers} - {""}), ledger.folder
        if self.roster:
            content, lines = fill(self.roster, papers, sheet)
            yield from publish(ledger, {self.TABLE: content})
            yield f"Wrote {out / self.TABLE}."
            yield from lines
        if names := _feedback_names(papers, sheet):
            yield from publish(ledger, {self.ZIP: partial(_zip, names, Fragments(out))})
            yield f"Wrote {out / self.ZIP}. Pages of feedback on {sheet}: {len(names)}."
        else:
            ledger.withdraw(ledger.written.keys() - {self.ZIP})  # it was for another sheet
            yield f"There is no {self.ZIP}: no file of {sheet} came from Moodle or Canvas."


def _choose(sheet: str | None, sheets: Collection[str]) -> str:
    """The sheet that was named, or the only one that there is."""
    if sheet in sheets or (sheet is None and len(sheets) == 1):
        return sheet or min(sheets)
    fault = f"There are no marks for {sheet!r}." if sheet else "Choose one sheet with --sheet."
    raise UserError(f"{fault} The sheets are: {', '.join(sorted(sheets)) or 'none'}.")


def fill(roster: Roster, papers: list[Paper], sheet: str) -> tuple[bytes, list[str]]:
    """The roster with each finished total in it, and what the instructor should know."""
    lists = defaultdict[str, list[str]](list)
    claims = defaultdict[Person, list[Paper]](list)
    doubtful, by_name = set[Person](), set[Person]()
    index = _index(roster)
    for own in _files(papers, sheet).values():
        paper = own[0]
        if roster.platform == "moodle":  # its numbers hold for one assignment
            own = [p for p in own if p.sheet == paper.sheet]
        ids = {p.sender.id for p in own if p.sender.platform == roster.platform} - {""}
        ids = set() if roster.platform == "brightspace" else ids  # its roster lacks them
        keys = [("id", id.casefold()) for id in ids] or [("name", _words(paper.sender.name))]
        found = sorted({p for key in keys for p in index[key]}, key=lambda person: person.row)
        if len(found) == 1:
            claims[found[0]].append(paper)
            by_name |= set() if ids or paper.sender.platform == roster.platform else {*found}
        elif paper.sheet:  # a file of no known sheet may belong to another assignment
            doubtful.update(found)
            rows = " or ".join(person.label for person in found)
            lists[AMBIGUOUS if found else UNMATCHED].append(
                f"{paper.student} could be {rows}" if found else paper.student
            )

    marks, maxima = {}, set()
    for person in roster.people:
        claimed = [paper for paper in claims[person] if paper.sheet] or claims[person][:1]
        if len(claimed) > 1 or (claimed and person in doubtful):
            students = " or ".join(paper.student for paper in claimed)
            lists[AMBIGUOUS].append(f"{person.label} could be {students}")
        elif not claimed:
            lists[MISSING] += [] if person in doubtful else [person.label]
        elif (total := claimed[0].total) is None:
            paper = claimed[0]
            why = (
                "written answers to mark"
                if paper.sheet_was_run
                else f"{paper.file}: {paper.status}"
            )
            lists[UNMARKED].append(f"{person.label}: {why}")
        else:
            marks[person] = mark = float(f"{total:g}")
            maxima.add(claimed[0].max_total)
            if person in by_name:
                lists[BY_NAME].append(f"{person.label}: {claimed[0].file}")
            if person.mark and number(person.mark) != mark:
                lists[REPLACED].append(f"{person.label}: {person.mark} becomes {mark:g}")
            if roster.maximum is not None and mark > roster.maximum:
                lists[ABOVE].append(f"{person.label}: {mark:g}")

    lines = [f"{roster.title!r} has marks from {sheet} for {len(marks)} of {len(roster.people)}."]
    if roster.maximum is not None and maxima - {roster.maximum}:
        most = " or ".join(f"{maximum:g}" for maximum in sorted(maxima))
        lines.append(
            f"The column is out of {roster.maximum:g}, but the sheet is out of {most}. "
            "The marks are not scaled."
        )
    for heading, entries in lists.items():
        lines += [f"{heading}:", *(f"  {entry}" for entry in entries)] if entries else []
    return roster.filled(marks), [
        repr(line)[1:-1] if not line.isprintable() else line for line in lines
    ]


def _feedback_names(papers: list[Paper], sheet: str) -> dict[str, list[Paper]]:
    """Each student's files, by the name under which Moodle or Canvas gives them the feedback."""
    names = {}
    for student in _files(papers, sheet).values():
        own = [p for p in student if p.sheet == sheet] or [p for p in student if not p.sheet]
        for paper in own:
            form = RETURNED_AS.get(paper.sender.platform)
            if form and (
                found := re.match(form[0].format(paper.sender.id), paper.sender.submitted_as)
            ):
                names[found[0] + form[1]] = own
                break
    return names


def _zip(names: dict[str, list[Paper]], fragments: Fragments, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, own in names.items():
            with archive.open(name, "w") as page:
                feedback(own, fragments)(page)


def _files(papers: list[Paper], sheet: str) -> dict[str, list[Paper]]:
    """All the files of each student who may have handed the sheet in. The one that counts is first.

    A file that could not be read names no sheet, so it may be this one.
    """
    files = defaultdict(list)
    for paper in sorted(papers, key=lambda p: (p.sheet != sheet, bool(p.sheet), not p.counts)):
        files[paper.student].append(paper)
    return {student: own for student, own in files.items() if own[0].sheet in (sheet, "")}


def _index(roster: Roster) -> dict[tuple[str, str], set[Person]]:
    """The people by id, and by each cell or pair of neighbouring cells that may be their name."""
    index = defaultdict(set)
    for person in roster.people:
        index["id", person.id.casefold()].add(person)
        for name in [*person.names, *map(" ".join, itertools.pairwise(person.names))]:
            if _words(name):
                index["name", _words(name)].add(person)
    return index


def _words(name: str) -> str:
    """A name without its case, its commas and the order of its words."""
    return " ".join(sorted(unicodedata.normalize("NFC", name).casefold().replace(",", " ").split()))
