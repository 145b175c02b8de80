"""The instructor's last word: choices.csv about files, and adjustments.csv about marks.

Both are only ever read. A row that makes no sense is refused, and one that matches nothing is
reported, since it may be about work that is still to be graded.
"""

import re
from collections import defaultdict
from pathlib import Path

from patlab._core.errors import UserError
from patlab._core.files import write_whole
from patlab._tools.grading.papers import BY_HAND, GRADED, SET_ASIDE, Adjustment, Paper
from patlab._tools.grading.spreadsheets import from_csv, to_csv, to_number
from patlab._tools.grading.students import MOODLE, Sender, composed
from patlab._tools.marking import Mark

CHOICES = ["file", "counts", "student"]
ADJUSTMENTS = ["student", "sheet", "question", "mark", "add", "reason"]
WHOLE = "whole sheet"  # the one question of a sheet that is marked by hand


def choose(path: Path, papers: list[Paper]) -> list[str]:
    """Decide whose each file is, and which of a student's files for a sheet counts."""
    notices, chosen = [], dict[str, str]()
    for row in _rows(path, CHOICES):
        where, counts = (
            f"{path.name}, the row for {row['file'] or 'no file'}",
            row["counts"].lower(),
        )
        named = [paper for paper in papers if row["file"] in (paper.key, composed(paper.file))]
        if counts not in ("yes", "no", "") or not (counts or row["student"]):
            raise UserError(f"{where}: give yes or no under counts, or a student.")
        if counts and len(named) > 1:
            raise UserError(
                f"{where}: {len(named)} files have this name. Give the gradebook's key."
            )
        if not named or (counts == "yes" and not named[0].sheet_was_run):
            notices.append(f"{where}: no such file has been graded.")
        for paper in named:
            paper.student = row["student"] or paper.student
            if counts and chosen.setdefault(paper.key, counts) != counts:
                raise UserError(f"{where}: another row says the opposite.")

    rivals = defaultdict(list)
    for paper in papers:
        paper.counts = False
        if chosen.get(paper.key) == "no":
            paper.note = SET_ASIDE
        elif paper.sheet_was_run:
            rivals[paper.student, paper.sheet].append(paper)
    for (student, sheet), own in rivals.items():
        picked = [paper for paper in own if paper.key in chosen]
        if len(picked) > 1:
            raise UserError(f"{path.name}: only one file of {student} can count for {sheet}.")
        best = _latest(picked or [paper for paper in own if paper.status == GRADED] or own)
        best.counts = True
        for paper in own:
            if paper is not best:
                other = "Another version" if best.file == paper.file else best.file
                paper.note = f"{other} counts in place of this file."
    return notices


def adjust(path: Path, papers: list[Paper]) -> list[str]:
    """Give each paper that counts its adjustments. A whole sheet's mark adds to the `papers`."""
    notices = []
    rows = _rows(path, ADJUSTMENTS)
    for row in sorted(rows, key=lambda row: bool(row["question"] or row["add"])):
        student, sheet, question = row["student"], row["sheet"], row["question"]
        where = f"{path.name}, the row for {' '.join(filter(None, [student, sheet, question]))}"
        points = to_number(row["mark"] or row["add"])
        if not (student and sheet and row["reason"]):
            raise UserError(f"{where}: give a student, a sheet and a reason.")
        if points is None or (row["add"] and (row["mark"] or question)):
            raise UserError(f"{where}: give a mark, or else a number under add and no question.")
        own = _papers_of(student, sheet, papers)
        paper = next((paper for paper in own if paper.counts and paper.sheet == sheet), None)
        if row["mark"] and not question:
            question = WHOLE
            if paper and paper.status == BY_HAND:
                raise UserError(f"{where}: there are two such rows.")
            if paper:
                paper.counts, paper.note = False, "The instructor's mark counts in its place."
                notices.append(f"{where}: this mark counts in place of {paper.file}.")
            if paper := _by_hand(path.name, student, sheet, own, papers):
                papers.append(paper)
                notices += [] if own else [f"{where}: no file has this student. Check the name."]
        if not paper or (paper.status == BY_HAND and row["question"]):
            notices.append(f"{where}: not applied, since no such file counts.")
            continue
        most = {answer.question: answer.max_points for answer in paper.answers}
        if question and question not in most:
            raise UserError(f"{where}: the questions are {', '.join(most)}.")
        if question and not 0 <= points <= most[question]:
            raise UserError(f"{where}: the mark must be from 0 to {most[question]:g}.")
        adjustment = Adjustment(question, points, row["reason"])
        if adjustment in paper.adjustments or (question and paper.override(question)):
            raise UserError(f"{where}: there are two such rows.")
        paper.adjustments.append(adjustment)
    return notices


def _papers_of(student: str, sheet: str, papers: list[Paper]) -> list[Paper]:
    """The papers of the one student who has this name, or else this id. The sheet's come first."""
    names = {paper.student for paper in papers} & {student} or {
        paper.student
        for paper in papers
        if paper.sender.id == student and (paper.sheet == sheet or paper.sender.platform != MOODLE)
    }
    own = [paper for paper in papers if names == {paper.student}]
    return sorted(own, key=lambda paper: paper.sheet != sheet)


def _by_hand(
    file: str, student: str, sheet: str, own: list[Paper], papers: list[Paper]
) -> Paper | None:
    """A paper of one question for a student with these `own` files, unless the sheet is unknown."""
    if not (most := max((p.max_total for p in papers if p.sheet == sheet), default=0)):
        return None
    sender = own[0].sender if own else Sender(student)
    if own and own[0].sheet != sheet:  # keep only what holds for the whole term
        platform, id = ("", "") if sender.platform == MOODLE else (sender.platform, sender.id)
        sender = Sender(sender.name, platform, id)
    student, marks = own[0].student if own else student, [Mark(WHOLE, BY_HAND, most)]
    return Paper(file, BY_HAND, sheet=sheet, student=student, marks=marks, sender=sender)


def _rows(path: Path, columns: list[str]) -> list[dict[str, str]]:
    """A missing file is made with its headings, for the instructor to fill in."""
    if not path.exists():
        write_whole(path, "\ufeff" + to_csv(columns, []))
    rows = from_csv(path, columns)[1]
    for row in rows:
        if any(value.strip() and re.fullmatch(r"column \d+", name) for name, value in row.items()):
            raise UserError(
                f"{path.name}, the row for {row[columns[0]]}: a cell has no heading. "
                "Put text that holds a comma or a semicolon in quotation marks."
            )
    return [{name: composed(row[name].strip()) for name in columns} for row in rows]


def _latest(papers: list[Paper]) -> Paper:
    """By the platform's order if there is one, then by when it was first graded, then by name."""
    ordered = all(paper.sender.order for paper in papers)

    def rank(paper: Paper) -> tuple[str, float, str]:
        stem = paper.file.removesuffix(".ipynb")  # so that "a (1)" comes after "a", and 10 after 9
        name = re.sub(r"\d+", lambda digits: digits[0].zfill(20), stem)
        return paper.sender.order if ordered else "", paper.arrived, name

    return max(papers, key=rank)
