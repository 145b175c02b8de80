"""written.csv, the one file in which the instructor works. No row with a mark is ever dropped."""

import math
from pathlib import Path
from typing import Any

from patlab._core.errors import UserError
from patlab._core.files import write_whole
from patlab._tools.grading.papers import Essay, Paper
from patlab._tools.grading.spreadsheets import from_csv, to_csv
from patlab._tools.ledger import digest

COLUMNS = [
    "student",
    "sheet",
    "question",
    "answer",
    "mark",
    "max_points",
    "comment",
    "note",
    "file",
    "key",
]
Row = dict[str, Any]


def read_marks(path: Path) -> tuple[list[str], list[Row], str]:
    """The columns, rows and separator of the file. A mark that makes no sense is refused."""
    if not path.exists():
        return COLUMNS, [], ","
    columns, rows, separator = from_csv(path, ["key", "mark", "comment"])
    seen: dict[str, str] = {}
    for row in rows:
        row["mark"], row["key"] = row["mark"].strip(), row["key"].strip()
        whose = f"{path}: {row.get('student', row['key'])}, question {row.get('question', '?')}"
        most = _number(row.get("max_points", ""))
        mark = _number(row["mark"])
        if row["mark"] and (mark is None or mark < 0 or (most is not None and mark > most)):
            raise UserError(
                f"{whose}: the mark {row['mark']!r} is not a number from 0 to max_points."
            )
        if row["mark"] and row["key"] and seen.setdefault(row["key"], row["mark"]) != row["mark"]:
            raise UserError(f"{whose}: two rows give different marks.")
    return columns + [name for name in COLUMNS if name not in columns], rows, separator


def merge_marks(path: Path, papers: list[Paper]) -> None:
    """Give the papers the marks in the file, and the file a row for each new written answer."""
    columns, old, separator = read_marks(path)
    ours = set(COLUMNS) - {"mark", "comment"}
    old = [row for row in old if not row["key"] or any(row[c].strip() for c in row.keys() - ours)]
    pairs = [(paper, essay) for paper in papers for essay in paper.essays]
    found: dict[int, Row] = {}
    # First by file. A file that was renamed is then known by its student and its words.
    for part in (0, 1):
        for index, (paper, essay) in enumerate(pairs):
            wanted = [_key(paper, essay)[part]]
            same = [row for row in old if row["key"].split("-")[part : part + 1] == wanted]
            if same and index not in found:
                found[index] = max(same, key=lambda row: bool(row["mark"]))
                old.remove(found[index])
    rows = [_row(paper, essay, found.get(index, {})) for index, (paper, essay) in enumerate(pairs)]
    rows.sort(key=lambda row: (row["sheet"], row["question"]))
    rows += [row | {"note": "not among the submissions now"} if row["key"] else row for row in old]
    # The byte order mark is how Excel learns that the text is UTF-8.
    write_whole(path, "\ufeff" + to_csv(columns, rows, separator))


def _row(paper: Paper, essay: Essay, old: Row) -> Row:
    essay.points, essay.comment = _number(old.get("mark", "")), old.get("comment", "")
    key, note = _key(paper, essay), "" if essay.cell else "no answer"
    if essay.points is not None and old["key"].split("-")[2:] != [key[2]]:
        note = "the answer has changed since it was marked"
    elif essay.points is not None and old.get("note", "").startswith("the answer has changed"):
        note = old["note"]  # until the instructor deletes it
    return old | {
        "student": paper.student,
        "sheet": paper.sheet,
        "question": essay.question,
        "answer": essay.cell,
        "max_points": essay.max_points,
        "note": note,
        "file": paper.file,
        "key": "-".join(key),
    }


def _key(paper: Paper, essay: Essay) -> list[str]:
    """Digests of the place, of the student's words there, and of the words alone.

    A spreadsheet rewrites names that look like numbers or dates, but it leaves these be.
    """
    question = [paper.sheet, essay.question]
    parts = [[paper.file, *question], [paper.student, *question, essay.text], [essay.text]]
    return [f"k{digest(ascii(part).encode())[:10]}" for part in parts]


def _number(text: str) -> float | None:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
