"""Finding the written answers in a notebook, and keeping them on disk as parts of a page."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from patlab._core.files import write_whole
from patlab._tools.grading.papers import Essay
from patlab._tools.grading.record import FOLDER
from patlab._tools.grading.rendering import cell_html, markdown_html
from patlab._tools.ledger import digest
from patlab._tools.markers import MARKERS
from patlab._tools.marking import origins
from patlab._tools.notebooks import Cell, Notebook, fingerprint, grading, stamp
from patlab._tools.publishing.editions import FIRST_EDITION, cell_digest, edition_of
from patlab._tools.sheets import WRITTEN, blank_sheet, is_task, role, student_source

MAX_TEXT = 20_000  # characters; a spreadsheet's cell holds 32,767, and stored keys rest on this


@dataclass(frozen=True)
class Fragments:
    """Pieces of HTML in the marks folder, named by digest, so that a paper holds only names."""

    out: Path

    def put(self, html: str) -> str:
        content = html.encode("utf-8", "replace")
        name = digest(content)[:32] if html else ""
        if name and not self._path(name).exists():
            write_whole(self._path(name), content)
        return name

    def get(self, name: str) -> str:
        path = self._path(name)
        return path.read_text(encoding="utf-8") if path.is_file() else ""

    def _path(self, name: str) -> Path:
        return self.out / FOLDER / "answers" / f"{name}.html"


def titles(sheet: Notebook) -> dict[str, str]:
    """Each question's nearest heading above, with its id if it shares that heading."""
    found, heading = {}, ""
    for cell in sheet.cells:
        heading = ([heading] + _headings(cell))[-1]
        if grading(cell).get("grade") or is_task(cell):
            found[grading(cell)["grade_id"]] = heading
    used = list(found.values())
    return {
        name: title if title and used.count(title) == 1 else f"{title} ({name})" if title else name
        for name, title in found.items()
    }


def essays(work: Notebook, sheet: Notebook, fragments: Fragments) -> list[Essay]:
    """The student's answer to each question that is marked by hand."""
    written = [i for i, cell in enumerate(sheet.cells) if role(cell) == WRITTEN]
    owners = {near: i for i in written for near in _after(sheet, i)}
    owners |= {near: i for i in written for near in [*_before(sheet, i), i]}
    cells: dict[int, list[tuple[Cell, int | None]]] = {i: [] for i in written}
    latest = -1
    for cell, origin in zip(work.cells, origins(work, sheet)):
        latest = latest if origin is None else origin
        # An added cell belongs to the answer above it, or to the one that its question expects.
        owner = owners.get(latest, latest + 1 if origin is None else None)
        if owner in cells and cell.source.strip():
            cells[owner].append((cell, origin))
    handed_out = _handed_out(work, sheet)
    return [_essay(sheet, i, cells[i], handed_out, fragments) for i in written]


def _essay(
    sheet: Notebook,
    i: int,
    cells: list[tuple[Cell, int | None]],
    handed_out: set[str],
    fragments: Fragments,
) -> Essay:
    """One answer, from the student's cells at its question and the sheet's that they came from."""
    question, in_question = sheet.cells[i], False
    own, shown, doubtful = list[Cell](), list[str](), list[str]()
    for cell, origin in cells:
        wording = "" if origin is None else student_source(sheet.cells[origin])
        if cell_digest(cell) in handed_out:
            continue
        if not wording.strip() or (origin == i and not is_task(question)):
            if cell.source.strip() != student_source(question).strip():
                own.append(cell)
                shown.append(cell_html(cell))
        elif html := _added(cell, wording):
            # Unless the student's edition is known, this may be only an older wording.
            (shown if handed_out else doubtful).append(html)
            in_question = bool(handed_out)

    text = "\n\n".join(dict.fromkeys(cell.source.strip() for cell in own))
    html = "".join(dict.fromkeys(shown))
    beyond = {
        "text in the question's cell": in_question,
        "a question's cell that differs from yours": doubtful and not text,
        "a picture": "<img " in html,
        "saved output": any(cell.get("outputs") for cell in own) and "<img " not in html,
        f"text beyond {MAX_TEXT:,} characters": len(text) > MAX_TEXT,
    }
    return Essay(
        grading(question)["grade_id"],
        grading(question)["points"],
        text[:MAX_TEXT],
        beyond=", ".join(what for what, present in beyond.items() if present),
        digest=_digest(own or [cell for cell, _ in cells]),
        answer=fragments.put(html),
        doubtful=fragments.put("".join(doubtful)),
        wording=fragments.put(_wording(sheet, i)),
        model=fragments.put(_model(question)),
    )


def _handed_out(work: Notebook, sheet: Notebook) -> set[str]:
    """The digests of the cells as this student was given them, or none if that is not known."""
    blank = blank_sheet(sheet)
    editions = {fingerprint(blank): edition_of(blank.cells)}
    editions |= json.loads(FIRST_EDITION.read_bytes()).get(
        f"exercises/{stamp(sheet)['sheet']}.ipynb", {}
    )
    return set(editions.get(str(stamp(work).get("fingerprint")), {}).values())


def _headings(cell: Cell) -> list[str]:
    """The headings that a student sees in a cell, as plain text."""
    if cell.cell_type != "markdown":
        return []
    text = re.sub(r"(?s)```.*?```|<details.*?</details>", "", student_source(cell))
    return [re.sub(r"[`*$]", "", line) for line in re.findall(r"(?m)^#{1,6} +(.*\S)", text)]


def _before(sheet: Notebook, i: int) -> range:
    """The text cells that ask a written question, from its heading on. A task asks its own."""
    first, cells = i, sheet.cells
    while first and not is_task(cells[i]) and not _headings(cells[first]):
        if role(cells[first - 1]) or cells[first - 1].cell_type != "markdown":
            break
        first -= 1
    return range(first, i)


def _after(sheet: Notebook, i: int) -> range:
    """The cells that a task leaves for its answer: those up to the next heading or question."""
    end = i + 1
    for cell in sheet.cells[end:] if is_task(sheet.cells[i]) else []:
        if role(cell) or _headings(cell):
            break
        end += 1
    return range(i + 1, end)


def _added(cell: Cell, wording: str) -> str:
    """The HTML of what one of the sheet's cells holds beyond its wording."""
    if cell.source.split() == wording.split():
        return ""
    if cell.cell_type == "code":
        return cell_html(cell)
    known = {tuple(paragraph.split()) for paragraph in wording.split("\n\n")}
    new = [part for part in cell.source.split("\n\n") if tuple(part.split()) not in known]
    return cell_html(_with_source(cell, "\n\n".join(new)))


def _wording(sheet: Notebook, i: int) -> str:
    """The question as students read it, without its folded hints."""
    cells = [sheet.cells[near] for near in _before(sheet, i)]
    if is_task(sheet.cells[i]):
        cells.append(sheet.cells[i])
    folded = r"(?s)<details.*</details>|\A\s*#{1,6} [^\n]*"  # the heading is shown as the title
    return "".join(
        markdown_html(re.sub(folded, "", student_source(cell)), cell.get("attachments"))
        for cell in cells
    )


def _model(cell: Cell) -> str:
    """The model answer and the mark scheme."""
    lines = [line for line in cell.source.split("\n") if line.strip() not in MARKERS]
    return cell_html(_with_source(cell, "\n".join(lines)))


def _with_source(cell: Cell, source: str) -> Cell:
    return type(cell)(cell, source=source)


def _digest(cells: list[Cell]) -> str:
    """It changes with any word or picture, but not when a cell is only run again or copied."""
    parts = []
    for cell in cells:
        pictures = re.findall(r'"image/[^"]+": "[^"]*', json.dumps(cell))
        parts += [cell.source.strip(), *sorted(pictures)]
    return digest(json.dumps(list(dict.fromkeys(parts))).encode())[:10]
