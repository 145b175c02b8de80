"""written.csv, in which written answers are marked. No row with a mark is ever dropped."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from patlab._core.errors import UserError
from patlab._core.files import write_whole
from patlab._tools.grading.papers import Essay, Paper
from patlab._tools.grading.spreadsheets import from_csv, to_csv, to_number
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
# These two notes stay until the instructor deletes them.
CHANGED, CONFLICT = "the answer has changed since it was marked", "conflict:"
UNUSED = "(this answer does not count)"


def read_marks(path: Path) -> tuple[list[str], list[Row], str]:
    """The columns, rows and separator of the file. A mark that makes no sense is refused."""
    columns, rows, separator = from_csv(path, ["key", "mark", "comment"])
    seen: dict[str, str] = {}
    for row in rows:
        row["mark"], row["key"] = row["mark"].strip(), row["key"].strip()
        row["note"] = row.get("note", "").removesuffix(UNUSED).strip()
        _points(path, row)
        if row["mark"] and row["key"] and seen.setdefault(row["key"], row["mark"]) != row["mark"]:
            raise UserError(f"{path}: {_whose(row)}: two rows give different marks.")
    return columns + [name for name in COLUMNS if name not in columns], rows, separator


def merge_marks(path: Path, papers: list[Paper], markers: Sequence[Path] = ()) -> list[str]:
    """Give the papers the marks in the file, and the file a row for each answer that counts.

    The `markers` are copies of the file that others have filled in. Returns what needs attention.
    """
    columns, old, separator = read_marks(path) if path.exists() else (COLUMNS, [], ",")
    notices = [notice for marker in markers for notice in _take_in(marker, old)]
    ours = set(COLUMNS) - {"mark", "comment"}
    old = [row for row in old if not row["key"] or any(row[c].strip() for c in row.keys() - ours)]
    pairs = [(paper, essay) for paper in papers if paper.counts for essay in paper.essays]
    found, old = _match(pairs, old)
    versions = defaultdict(list)
    for paper in papers:
        versions[paper.student, paper.sheet].append(paper)

    rows: list[Row] = []
    groups: dict[tuple[str, ...], Row] = {}
    for index, (paper, essay) in sorted(enumerate(pairs), key=lambda each: each[0] not in found):
        shared = paper.sender.group, paper.sheet, essay.question, *_key(paper, essay)[2:]
        if index in found or not (paper.sender.group and shared in groups):
            typed = found.get(index) or _replaced(versions[paper.student, paper.sheet], essay, old)
            rows.append(row := _row(paper, essay, typed))
            groups.setdefault(shared, row)
        else:
            row = groups[shared]
        essay.points, essay.comment = _points(path, row, essay.max_points), row["comment"]
        if CONFLICT in row["note"]:
            essay.points, essay.comment = None, ""
    rows.sort(key=lambda row: (row["sheet"], row["question"], row["student"]))
    notices += [
        f"{_whose(row)}: {row['note']}. Settle the mark in {path.name}, and delete the note there."
        for row in rows
        if CHANGED in row["note"] or CONFLICT in row["note"]
    ]
    rows += [row | {"note": f"{row['note']} {UNUSED}".strip()} for row in old]
    # The byte order mark is how Excel learns that the text is UTF-8.
    write_whole(path, "\ufeff" + to_csv(columns, rows, separator))
    return notices


def recovered(row: Row, question: str, max_points: float) -> Essay:
    """A written answer, as far as its row tells."""
    text = row.get("answer", "")
    pointer = re.match(r"\[See written\.html for (.*)\.\]\s*", text)
    beyond, text = (pointer[1], text[pointer.end() :]) if pointer else ("", text)
    return Essay(question, max_points, text, beyond=beyond, digest=_part(row, 3)[1:])


def _take_in(marker: Path, rows: list[Row]) -> Iterator[str]:
    """Copy a marker's marks and comments into empty cells. Where they differ, note both."""
    by_words = {_part(row, 1): row for row in rows if row["key"]}
    by_key = {row["key"]: row for row in rows if row["key"]}
    for theirs in read_marks(marker)[1]:
        given = {name: theirs[name] for name in ("mark", "comment") if theirs[name].strip()}
        row = by_key.get(theirs["key"]) or by_words.get(_part(theirs, 1))
        if not given:
            continue
        if not row or not _same_pictures(row, theirs["key"].split("-")):
            rows.append({name: theirs.get(name, "") for name in COLUMNS})
            yield f"{marker.name}: {_whose(theirs)} matches no listed answer. The row is kept."
            continue
        points = _points(marker, theirs, to_number(row.get("max_points", "")))
        agrees = {
            "mark": points == to_number(row["mark"]),
            "comment": theirs["comment"].split() == row["comment"].split(),
        }
        untouched = agrees["mark"] and theirs["note"] == CHANGED
        if row["note"] == CHANGED and "mark" in given and not untouched:  # it is for the new answer
            row.update(mark=theirs["mark"], comment=theirs["comment"], note="")
        elif all(agrees[name] or not row[name].strip() for name in given):
            row.update(given)
        elif (note := f"{CONFLICT} {marker.name} gives {', '.join(given.values())}") not in row[
            "note"
        ]:
            row["note"] = f"{row['note']} {note}".strip()


def _match(pairs: list[tuple[Paper, Essay]], rows: list[Row]) -> tuple[dict[int, Row], list[Row]]:
    """The row of each answer by its position in `pairs`, and the rows that are left.

    A row still belongs to the same words when either the student's name or the file's has changed.
    """
    found: dict[int, Row] = {}
    keys = [_key(*pair) for pair in pairs]
    for parts in ([0, 1, 2], [0, 2], [1]):
        waiting = defaultdict(list)
        for row in sorted(rows, key=lambda row: bool(row["mark"])):
            waiting[tuple(_part(row, n) for n in parts)].append(row)
        for index, key in enumerate(keys):
            same = waiting[tuple(key[n] for n in parts)]
            if index not in found and (fits := [r for r in same if _same_pictures(r, key)]):
                found[index] = same.pop(same.index(fits[-1]))
        taken = set(map(id, found.values()))
        rows = [row for row in rows if id(row) not in taken]
    return found, rows


def _replaced(versions: list[Paper], essay: Essay, rows: list[Row]) -> Row:
    """What was typed for the answer that this one replaces, from the student's latest such file."""
    for paper in sorted(versions, key=lambda paper: -paper.arrived):
        place = _key(paper, essay)[0]
        words = [_key(paper, e)[2] for e in paper.essays if e.question == essay.question]
        same = [row for row in rows if row["mark"] and _part(row, 0) == place]
        if same:
            return max(same, key=lambda row: _part(row, 2) in words) | {"note": CHANGED}
    return {"mark": "", "comment": "", "note": ""}


def _row(paper: Paper, essay: Essay, typed: Row) -> Row:
    lasting = CONFLICT in typed["note"] or (typed["mark"] and CHANGED in typed["note"])
    return typed | {
        "student": paper.student,
        "sheet": paper.sheet,
        "question": essay.question,
        "answer": essay.cell,
        "max_points": essay.max_points,
        "note": typed["note"] if lasting else "" if essay.is_answered else "no answer",
        "file": paper.file,
        "key": "-".join(_key(paper, essay)),
    }


def _points(path: Path, row: Row, most: float | None = None) -> float | None:
    points = to_number(row["mark"])
    if row["mark"] and (points is None or points < 0 or (most is not None and points > most)):
        limit = "max_points" if most is None else f"{most:g}"
        raise UserError(
            f"{path}: {_whose(row)}: the mark {row['mark']!r} is not a number from 0 to {limit}."
        )
    return points


def _whose(row: Row) -> str:
    sheet = f" of {row['sheet']}" if row.get("sheet") else ""
    return f"{row.get('student', row['key'])}, question {row.get('question', '?')}{sheet}"


def _key(paper: Paper, essay: Essay) -> list[str]:
    """Digests of the place, of the student's words there, of the words, and of the whole answer.

    A spreadsheet rewrites names that look like numbers or dates, but it leaves these be.
    """
    question = [paper.sheet, essay.question]
    parts = [[paper.file, *question], [paper.student, *question, essay.text], [essay.text]]
    key = [f"k{digest(ascii(part).encode())[:10]}" for part in parts]
    return [*key, f"k{essay.digest}"] if essay.digest else key  # format 1 knew only the words


def _same_pictures(row: Row, key: list[str]) -> bool:
    """Whether what lies beyond the words agrees, as far as both keys tell."""
    return all(ours == theirs for ours, theirs in zip(row["key"].split("-")[3:], key[3:]))


def _part(row: Row, number: int) -> str:
    return [*row.get("key", "").split("-"), "", "", ""][number]
