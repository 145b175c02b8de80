"""The class summary, the page of written answers and each student's feedback."""

import re
from collections import Counter, defaultdict
from typing import Any

from patlab._core.html import templates_of
from patlab._tools.grading.papers import Paper
from patlab._tools.markers import MARKERS
from patlab._tools.marking import FAILED, PASSED
from patlab._tools.notebooks import Notebook, grading
from patlab._tools.sheets import WRITTEN, role

TEMPLATES = templates_of("patlab._tools.grading")


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(**values)


def reports(
    papers: list[Paper], sheets: dict[str, Notebook], notices: list[str]
) -> dict[str, bytes]:
    """Every page, by its name in the output folder. The summary shows the `notices`.

    `papers` are those of the whole term, and `sheets` may lack the sheet of an old one.
    """
    by_student = defaultdict(list)
    for paper in papers:
        by_student[paper.student].append(paper)
    pages = _page_names(list(by_student))
    files = {
        "summary.html": render(
            "summary.html",
            title="Class summary",
            papers=papers,
            pages=pages,
            sheets=_tally(papers),
            notices=notices,
        ),
        "written.html": render(
            "written.html", title="Written answers", questions=_written(papers, sheets)
        ),
    }
    for student, own in by_student.items():
        files[pages[student]] = render("feedback.html", title=f"Feedback for {student}", papers=own)
    return {name: text.encode("utf-8", "replace") for name, text in files.items()}


def _tally(papers: list[Paper]) -> dict[str, list[tuple[str, Counter[str], Counter[str]]]]:
    """For each sheet, its questions from the hardest, with counts of outcomes and of hints."""
    tally: dict[str, dict[str, Any]] = defaultdict(dict)
    for paper in sorted(papers, key=lambda paper: paper.sheet):
        for mark in paper.marks:
            entry = mark.question, Counter[str](), Counter[str]()
            _, statuses, hints = tally[paper.sheet].setdefault(mark.question, entry)
            statuses[mark.status] += 1
            if mark.status == FAILED:
                hints[mark.message.rpartition("\n")[2]] += 1
    return {
        sheet: sorted(each.values(), key=lambda q: q[1][PASSED]) for sheet, each in tally.items()
    }


def _written(papers: list[Paper], sheets: dict[str, Notebook]) -> list[dict[str, Any]]:
    """Each written question that was handed in, with its wording and all the answers."""
    questions = []
    for name, sheet in sheets.items():
        for before, cell in zip([None, *sheet.cells], sheet.cells):
            asked = name, grading(cell).get("grade_id")
            answers = [(p, e) for p in papers for e in p.essays if (p.sheet, e.question) == asked]
            if role(cell) == WRITTEN and answers:
                model = [line for line in cell.source.split("\n") if line.strip() not in MARKERS]
                questions.append(
                    {
                        "sheet": name,
                        "name": asked[1],
                        "max_points": grading(cell)["points"],
                        "wording": before.source.lstrip("# ")
                        if before and not role(before)
                        else "",
                        "model": "\n".join(model),
                        "answers": answers,
                    }
                )
    return questions


def _page_names(students: list[str]) -> dict[str, str]:
    """File names that every system accepts, and that differ even where case does not count."""
    pages, used = {}, Counter[str]()
    for student in students:
        stem = re.sub(r"[^\w-]+", "_", student).strip("_-")[:60] or "student"
        used[stem.casefold()] += 1
        count = used[stem.casefold()]
        reserved = re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", stem)  # by Windows
        pages[student] = f"feedback/{stem}{f'~{count}' if count > 1 or reserved else ''}.html"
    return pages
