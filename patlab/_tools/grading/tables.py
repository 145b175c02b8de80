"""The reports that a spreadsheet opens."""

from typing import Any

from patlab._tools.grading.papers import Paper
from patlab._tools.grading.spreadsheets import to_csv

WHO = ["file", "student", "sheet"]
POINTS = ["points", "max_points", "written_points", "max_written_points", "total", "max_total"]


def tables(papers: list[Paper]) -> dict[str, bytes]:
    """Every table, by its name in the output folder."""
    files = {
        "gradebook.csv": to_csv([*WHO, "status", *POINTS, "note"], map(_gradebook_row, papers)),
        "questions.csv": to_csv(
            [*WHO, "question", "status", "points", "max_points", "message"],
            [row for paper in papers for row in _question_rows(paper)],
        ),
    }
    return {name: text.encode("utf-8", "replace") for name, text in files.items()}


def _gradebook_row(paper: Paper) -> dict[str, Any]:
    names = [*WHO, "status", "note", *(POINTS if paper.sheet_was_run else [])]
    return {name: getattr(paper, name) for name in names}


def _question_rows(paper: Paper) -> list[dict[str, Any]]:
    who = {name: getattr(paper, name) for name in WHO}
    checked = [
        who | vars(m) | {"points": m.points, "message": " ".join(m.message.split())}
        for m in paper.marks
    ]
    written = [
        who
        | vars(e)
        | {"status": "unmarked" if e.points is None else "marked", "message": e.comment}
        for e in paper.essays
    ]
    return checked + written
