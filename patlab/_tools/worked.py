"""The worked solutions that `patlab.course.show_solution` shows."""

import json
import re

from patlab._tools.markers import MARKERS
from patlab._tools.marking import questions
from patlab._tools.notebooks import Cell, Notebook, grading
from patlab._tools.sheets import WRITTEN, role

WHY = re.compile(r"(?m)^ *# Why it works:.*(\n *#(?!##).*)*\n")


def worked_solutions(solution: Notebook) -> dict[str, str]:
    """Each question's model answer as Markdown, by the question's id."""
    answers = {
        grading(question.check)["grade_id"]: [solution.cells[i] for i in question.answers]
        for question in questions(solution)
    }
    for cell in solution.cells:
        if role(cell) == WRITTEN and grading(cell).get("solution"):
            answers[grading(cell)["grade_id"]] = [cell]
    return {name: "\n\n".join(map(_markdown, cells)) for name, cells in answers.items() if cells}


def worked_file(solutions: dict[str, str]) -> str:
    """The text of worked/SHEET.json."""
    return json.dumps(solutions, indent=1, ensure_ascii=False) + "\n"


def _markdown(cell: Cell) -> str:
    """Code is fenced, and its comment "Why it works:" becomes the paragraph below it."""
    source = re.sub(r"(?s)=== BEGIN MARK SCHEME ===.*?=== END MARK SCHEME ===", "", cell.source)
    reasons = [" ".join(re.sub(r"(?m)^ *#", "", why[0]).split()) for why in WHY.finditer(source)]
    lines = WHY.sub("", source).split("\n")
    text = "\n".join(line for line in lines if line.strip() not in MARKERS).strip("\n")
    return "\n\n".join(
        [f"````python\n{text}\n````" if cell.cell_type == "code" else text, *reasons]
    )
