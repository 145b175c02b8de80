"""Marks and feedback for one sheet, in the forms that a learning platform takes back."""

import re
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
from patlab._tools.grading.roster import Person, Roster
from patlab._tools.grading.spreadsheets import to_number
from patlab._tools.grading.students import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    MOODLE,
    Sender,
    composed,
    titled_name,
)
from patlab._tools.ledger import Ledger

HEADINGS = UNMATCHED, AMBIGUOUS, UNMARKED, MISSING, BY_NAME, REPLACED, ABOVE, FEWER = (
    "Unmatched (handed in, but in no row)",
    "Ambiguous (cell unchanged)",
    "Unmarked (cell unchanged)",
    "Missing (no file; cell unchanged)",
    "Matched by name, since the file did not come from the platform",
    "Replaced",
    "Above the column's maximum (Moodle skips these)",
    "Out of fewer points, from another edition of the sheet",
)
# The part of a submission's name that a platform reads, and what follows it in the feedback's.
RETURNED_AS = {
    MOODLE: (r".*?_{}_assignsubmission_", "file_/feedback.html"),
    CANVAS: (r".*?_{}_\d+_", "feedback.html"),
}


class Upload:
    """What --roster, --column and --sheet ask for. A mistake in them is found before the run."""

    FILES = TABLE, ZIP = "upload.csv", "feedback.zip"

    def __init__(self, roster: Path | None, column: str | None, sheet: str | None) -> None:
        if column and not roster:
            raise UserError("--column names a column of a roster. Give that with --roster.")
        self.roster = Roster(roster, column) if roster else None
        self.sheet = sheet

    def check_sheet(self, papers: list[Paper], solved: Collection[str]) -> None:
        """Refuse now if the papers that are still to come cannot make the choice clear."""
        graded = {paper.sheet for paper in papers} - {""}
        if self.sheet is not None:
            _choose(self.sheet, {*graded, *solved})
        elif self.roster and graded:
            _choose(None, graded)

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
    lists: dict[str, list[str]] = {heading: [] for heading in HEADINGS}
    marks, maxima = {}, {}
    for person, paper in _match(roster, papers, sheet, lists):
        if paper.total is None:
            why = "written answers" if paper.counts else f"{paper.file}. {paper.note}"
            lists[UNMARKED].append(f"{person.label}: {why}")
            continue
        marks[person] = mark = float(f"{paper.total:g}")  # as the gradebook rounds it
        maxima[person] = float(f"{paper.max_total:g}")
        if paper.sender.platform != roster.platform:
            lists[BY_NAME].append(f"{person.label}: {paper.file}")
        if person.mark and to_number(person.mark) != mark:
            lists[REPLACED].append(f"{person.label}: {person.mark} becomes {mark:g}")
        if roster.maximum is not None and mark > roster.maximum:
            lists[ABOVE].append(f"{person.label}: {mark:g}")

    count = f"{len(marks)} of {len(roster.people)} students"
    lines = [f"Its column {roster.title!r} has the total of {sheet} for {count}."]
    most = max(maxima.values(), default=roster.maximum or 0)
    lists[FEWER] = [f"{p.label}: {marks[p]:g} of {maxima[p]:g}" for p in marks if maxima[p] < most]
    if roster.maximum not in (None, most):
        lines.append(
            f"The column is out of {roster.maximum:g}, but the sheet is out of {most:g}. "
            "The marks are not scaled."
        )
    for heading, entries in lists.items():
        lines += [f"{heading}:", *(f"  {entry}" for entry in entries)] if entries else []
    return roster.filled(marks), lines


def _match(
    roster: Roster, papers: list[Paper], sheet: str, lists: dict[str, list[str]]
) -> Iterator[tuple[Person, Paper]]:
    """Each row that fits one student, who fits no other row. The rest go in the `lists`."""
    index, claims = _index(roster), defaultdict(list)
    for own in _files(papers, sheet):
        paper = own[0]
        # Moodle numbers people anew in each assignment, and Brightspace's roster has no numbers.
        known = [p for p in own if p.sheet == paper.sheet or roster.platform != MOODLE]
        senders = [p.sender for p in known if p.sender.platform == roster.platform != BRIGHTSPACE]
        ids = {id for sender in senders for id in _possible_ids(sender)}
        found = {person for id in ids - {""} for person in index["id", id.casefold()]}
        if not found and paper.student != paper.sender.name:  # as choices.csv may have named them
            found = index["name", _words(paper.student)]
        if not found and not any(ids):
            found = index["name", _words(paper.sender.name)]
        for person in found:
            claims[person].append((paper, len(found)))
        if paper.sheet and not found:
            lists[UNMATCHED].append(f"{paper.student}: {paper.file}")

    for person in roster.people:
        claimed = [claim for claim in claims[person] if claim[0].sheet] or claims[person][:1]
        if not claimed:
            lists[MISSING].append(person.label)
        elif [rows for _, rows in claimed] == [1]:
            yield person, claimed[0][0]
        else:
            files = " or ".join(paper.file for paper, _ in claimed)
            lists[AMBIGUOUS].append(f"{person.label}: perhaps {files}")


def _possible_ids(sender: Sender) -> list[str]:
    """If a class's usernames all begin alike, that beginning was taken for Blackboard's title."""
    parts = titled_name(sender).split("_") if sender.platform == BLACKBOARD else []
    return [sender.id, *("_".join(parts[n:]) for n in range(1, len(parts) - sender.id.count("_")))]


def _feedback_names(papers: list[Paper], sheet: str) -> dict[str, list[Paper]]:
    """Each student's files, by the name under which Moodle or Canvas gives them the feedback."""
    names = {}
    for files in _files(papers, sheet):
        own = [paper for paper in files if paper.sheet == files[0].sheet]
        senders = [paper.sender for paper in own if paper.sender.platform in RETURNED_AS]
        if len({sender.id for sender in senders}) == 1:  # or one would read the other's work
            start, end = RETURNED_AS[senders[0].platform]
            if found := re.match(start.format(senders[0].id), senders[0].submitted_as):
                names[found[0] + end] = own
    return names


def _zip(names: dict[str, list[Paper]], fragments: Fragments, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, own in names.items():
            with archive.open(name, "w") as page:
                feedback(own, fragments)(page)


def _files(papers: list[Paper], sheet: str) -> list[list[Paper]]:
    """All the files of each student who may have handed the sheet in. The one that counts is first.

    A file whose sheet is not known may be for this one.
    """
    files = defaultdict(list)
    for paper in sorted(papers, key=lambda p: (p.sheet != sheet, bool(p.sheet), not p.counts)):
        files[paper.student].append(paper)
    return [own for own in files.values() if own[0].sheet in (sheet, "")]


def _index(roster: Roster) -> dict[tuple[str, str], set[Person]]:
    """The people by id and by name."""
    index = defaultdict(set)
    for person in roster.people:
        index["id", person.id.casefold()].add(person)
        for name in person.names:
            if _words(name):
                index["name", _words(name)].add(person)
    return index


def _words(name: str) -> str:
    """A name without its case, its commas and the order of its words."""
    return " ".join(sorted(composed(name).casefold().replace(",", " ").split()))
