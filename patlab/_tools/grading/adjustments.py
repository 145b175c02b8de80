"""The instructor's last word: choices.csv about files, and adjustments.csv about marks.

Both are only ever read. A row that makes no sense is refused, and one that matches nothing is
reported, since it may be about work that is still to be graded.
"""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from patlab._core.errors import UserError
from patlab._core.files import write_whole
from patlab._tools.grading.papers import GRADED, Adjustment, Paper
from patlab._tools.grading.spreadsheets import from_csv, to_csv, to_number

CHOICES = ["file", "counts", "student"]
ADJUSTMENTS = ["student", "sheet", "question", "mark", "add", "reason"]


def choose(path: Path, papers: list[Paper]) -> list[str]:
    """Decide whose each file is, and which of a student's files for a sheet counts."""
    notices, chosen = [], dict[str, str]()
    for row in _rows(path, CHOICES):
        where, counts = (
            f"{path.name}, the row for {row['file'] or 'no file'}",
            row["counts"].lower(),
        )
        named = [paper for paper in papers if row["file"] in (paper.key, _composed(paper.file))]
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
            paper.note = "The instructor has set this file aside."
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
    """Give each paper that counts its adjustments."""
    notices, counted = [], [paper for paper in papers if paper.counts]
    for row in _rows(path, ADJUSTMENTS):
        student, sheet, question = row["student"], row["sheet"], row["question"]
        where = f"{path.name}, the row for {' '.join(filter(None, [student, sheet, question]))}"
        points = to_number(row["mark"] or row["add"])
        if not (student and sheet and row["reason"]):
            raise UserError(f"{where}: give a student, a sheet and a reason.")
        if points is None or bool(row["mark"]) != bool(question) or (question and row["add"]):
            raise UserError(f"{where}: give a question and its mark, or else a number under add.")
        handed_in = [paper for paper in counted if paper.sheet == sheet]
        named = [paper for paper in handed_in if paper.student == student]
        named = named or [paper for paper in handed_in if paper.sender.id == student]
        if len(named) != 1:
            notices.append(
                f"{where}: not applied, since this student has no such sheet that counts."
            )
            continue
        paper = named[0]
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


def _rows(path: Path, columns: list[str]) -> list[dict[str, str]]:
    """A missing file is made with its headings, for the instructor to fill in."""
    if not path.exists():
        write_whole(path, "\ufeff" + to_csv(columns, []))
    rows = from_csv(path, columns)[1]
    for row in rows:
        if any(value.strip() and re.fullmatch(r"column \d+", name) for name, value in row.items()):
            raise UserError(
                f"{path.name}, the row for {row[columns[0]]}: a cell has no heading. "
                "Put text that holds a comma in quotation marks."
            )
    return [{name: _composed(row[name].strip()) for name in columns} for row in rows]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _latest(papers: list[Paper]) -> Paper:
    """By the platform's order if there is one, then by when it was first graded, then by name."""
    ordered = all(paper.sender.order for paper in papers)

    def rank(paper: Paper) -> tuple[str, float, str]:
        stem = paper.file.removesuffix(".ipynb")  # so that "a (1)" comes after "a", and 10 after 9
        name = re.sub(r"\d+", lambda digits: digits[0].zfill(20), stem)
        return paper.sender.order if ordered else "", paper.arrived, name

    return max(papers, key=rank)
