"""The reports that a spreadsheet opens."""

from pathlib import Path
from typing import Any

from patlab._core.errors import UserError
from patlab._tools.grading.papers import BY_HAND, GRADED, SET_ASIDE, Paper
from patlab._tools.grading.spreadsheets import from_csv, to_csv, to_number
from patlab._tools.grading.students import MOODLE
from patlab._tools.grading.written import recovered
from patlab._tools.marking import Mark

WHO = ["file", "student", "sheet"]
POINTS = ["points", "max_points", "written_points", "max_written_points", "total", "max_total"]
GRADEBOOK = [
    *WHO,
    "status",
    *POINTS,
    "note",
    "platform_id",
    "late",
    "counts",
    "added_points",
    "key",
]
QUESTIONS = [
    *WHO,
    "question",
    "status",
    "points",
    "max_points",
    "message",
    "counts",
    "adjusted",
    "reason",
    "key",
]


def tables(papers: list[Paper]) -> dict[str, bytes]:
    """Every table, by its name in the output folder."""
    sheets = sorted({paper.sheet for paper in papers if paper.counts})
    students: dict[str, list[Paper]] = {}
    for paper in sorted(papers, key=lambda paper: paper.student.casefold()):
        students.setdefault(paper.student, []).append(paper)
    columns = ["student", "platform_id", *sheets, "total", "max_total", "missing", "unmarked"]
    files = {
        "gradebook.csv": to_csv(GRADEBOOK, map(_gradebook_row, papers)),
        "questions.csv": to_csv(QUESTIONS, (row for p in papers for row in _question_rows(p))),
        "totals.csv": to_csv(columns, (_totals_row(own, sheets) for own in students.values())),
    }
    return {name: text.encode("utf-8", "replace") for name, text in files.items()}


def _who(paper: Paper) -> dict[str, Any]:
    counts = "yes" if paper.counts else "no"
    return {name: getattr(paper, name) for name in [*WHO, "key"]} | {"counts": counts}


def _gradebook_row(paper: Paper) -> dict[str, Any]:
    names = ["status", "note", *([*POINTS, "added_points"] if paper.sheet_was_run else [])]
    sender = {"platform_id": paper.sender.id, "late": "yes" if paper.sender.late else ""}
    return _who(paper) | sender | {name: getattr(paper, name) for name in names}


def _question_rows(paper: Paper) -> list[dict[str, Any]]:
    """`points` are the check's or the marker's. The instructor's, in `adjusted`, outrank them."""
    checked = [
        vars(m) | {"points": m.points, "message": " ".join(m.message.split())} for m in paper.marks
    ]
    written = [
        vars(e) | {"status": "unmarked" if e.points is None else "marked", "message": e.comment}
        for e in paper.essays
    ]
    overrides = {a.question: {"adjusted": a.points, "reason": a.reason} for a in paper.adjustments}
    return [
        row | _who(paper) | overrides.get(str(row["question"]), {}) for row in checked + written
    ]


def _totals_row(own: list[Paper], sheets: list[str]) -> dict[str, Any]:
    """The total is of the sheets that were handed in. It is empty while one is unmarked.

    A sheet is unmarked too if its only file could not be graded.
    """
    counted = {paper.sheet: paper for paper in own if paper.counts}
    totals: dict[str, Any] = {
        sheet: paper.total for sheet, paper in counted.items() if paper.total is not None
    }
    ungraded = [p for p in own if not p.sheet_was_run and p.note != SET_ASIDE]
    if counted:  # one whose sheet is not known may be only data or a printout
        ungraded = [paper for paper in ungraded if paper.sheet or paper.status == "unreadable"]
    handed_in = [s for s in sheets if s in counted or any(p.sheet in (s, "") for p in ungraded)]
    lasting = [p.sender.id for p in own if p.sender.id and p.sender.platform != MOODLE]
    return totals | {
        "student": own[0].student,
        "platform_id": lasting[0] if lasting else "",
        "total": sum(totals.values()) if totals and len(totals) == len(handed_in) else None,
        "max_total": sum(paper.max_total for paper in counted.values()) or None,
        "missing": " ".join(sheet for sheet in sheets if sheet not in handed_in),
        "unmarked": " ".join(sheet for sheet in handed_in if sheet not in totals),
    }


def read_tables(out: Path) -> list[Paper]:
    """The papers, as far as the tables in a folder tell. Those of format 1 have no key."""

    def rows(name: str, *columns: str) -> list[dict[str, str]]:
        try:
            found = from_csv(out / name, ["file", "sheet", *columns])[1]
        except (FileNotFoundError, UserError):  # one that was edited is moved aside, not lost
            return []
        return [row for row in found if row.get("status") != BY_HAND]

    papers: dict[tuple[str, str], Paper] = {}

    def paper_of(row: dict[str, str], status: str) -> Paper:
        new = Paper(row["file"], status, sheet=row["sheet"], key=row.get("key", ""))
        new.student = row.get("student", "") if new.key else ""  # format 1 confused some
        new.arrived = 1 if row.get("counts") == "no" else 2
        return papers.setdefault((new.file, new.key), new)

    for row in rows("gradebook.csv", "status"):
        paper = paper_of(row, row["status"])
        passed_over = paper.sheet_was_run and row.get("counts") == "no"  # decided on each run
        paper.note = "" if passed_over else row.get("note", "")
    written = reversed(rows("written.csv", "question", "answer"))  # those that count come first
    answers = {(row["file"], row["sheet"], row["question"]): row for row in written}
    for row in rows("questions.csv", "question", "status", "points", "max_points", "message"):
        paper, question, status = paper_of(row, GRADED), row["question"], row["status"]
        most = to_number(row["max_points"]) or 0
        if status in ("marked", "unmarked"):
            answer = answers.get((paper.file, paper.sheet, question), {})
            paper.essays.append(recovered(answer, question, most))
        else:
            points = to_number(row["points"]) or 0
            paper.marks.append(Mark(question, status, most, row["message"], points))
    for paper in papers.values():
        if paper.sheet_was_run and not (paper.marks or paper.essays):
            paper.status, paper.note = "could not run", "Its marks are lost. Grade it again."
    return list(papers.values())
