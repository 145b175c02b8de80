"""The class summary, the page of written answers and each student's feedback."""

import hashlib
import itertools
import re
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, TypeAlias

from patlab._core.html import templates_of
from patlab._tools.grading.answers import Fragments
from patlab._tools.grading.papers import BY_HAND, Paper
from patlab._tools.grading.rendering import markdown_html
from patlab._tools.ledger import Ledger
from patlab._tools.marking import FAILED, PASSED

Writer: TypeAlias = Callable[[IO[bytes]], object]  # a page can be too large to hold in memory

TEMPLATES = templates_of("patlab._tools.grading")
TEMPLATES.globals["markdown"] = markdown_html


def reports(papers: list[Paper], fragments: Fragments, notices: list[str]) -> dict[str, Writer]:
    """What writes each page, by its name in the output folder. The summary shows the `notices`."""
    by_student, questions = defaultdict(list), defaultdict(list)
    for paper in papers:
        by_student[paper.student].append(paper)
    counted = sorted((p for p in papers if p.counts), key=lambda p: (p.sheet, p.student))
    for paper in counted:
        for essay in paper.essays:
            questions[paper.sheet, essay.question].append((paper, essay))
    pages = _page_names(list(by_student))
    return {
        "summary.html": _page(
            "summary.html",
            title="Class summary",
            papers=papers,
            pages=pages,
            sheets=_tally([paper for paper in counted if paper.status != BY_HAND]),
            notices=notices,
        ),
        "written.html": _page(
            "written.html",
            title="Written answers",
            questions=questions,
            fragments=fragments,
            doubtful=Counter(essay.doubtful for paper in counted for essay in paper.essays),
        ),
    } | {pages[student]: feedback(own, fragments) for student, own in by_student.items()}


def feedback(papers: list[Paper], fragments: Fragments) -> Writer:
    """The page for these files of one student."""
    title = f"Feedback for {papers[0].student}"
    return _page("feedback.html", title=title, papers=papers, fragments=fragments)


def publish(ledger: Ledger, files: Mapping[str, bytes | Writer]) -> list[str]:
    """Write each file whole. It must be current, so one that was edited moves to another name."""
    try:
        return [line for name in files for line in _replace(ledger, name, files[name])]
    finally:
        ledger.publish({})  # which saves the ledger


def _replace(ledger: Ledger, name: str, content: bytes | Writer) -> Iterator[str]:
    path = ledger.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("wb") as file:
            if isinstance(content, bytes):
                file.write(content)
            else:
                content(file)
        old, new = _digest(path), _digest(draft)
        if old not in (new, ledger.written.get(name)) and ledger.is_edited(name, b""):
            names = (path.with_stem(f"{path.stem}-edited-{n}") for n in itertools.count(1))
            kept = path.rename(next(other for other in names if not other.exists()))
            yield f"{path} had been edited. Your version is now {kept}."
        if old != new:
            draft.replace(path)
        ledger.written[name] = new
    except OSError as error:  # as when Excel holds the file open: name the file, not the draft
        raise type(error)(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _digest(path: Path) -> str:
    if not path.exists():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _page(template: str, **values: Any) -> Writer:
    stream = TEMPLATES.get_template(template).stream
    return lambda file: stream(**values).dump(file, "utf-8", "replace")


def _tally(papers: list[Paper]) -> dict[str, list[tuple[str, str, Counter[str], Counter[str]]]]:
    """For each sheet, its questions from the hardest, with counts of outcomes and of hints."""
    tally: dict[str, dict[str, Any]] = defaultdict(dict)
    for paper in papers:
        for mark in paper.marks:
            entry = mark.question, paper.title(mark.question), Counter[str](), Counter[str]()
            *_, statuses, hints = tally[paper.sheet].setdefault(mark.question, entry)
            statuses[mark.status] += 1
            if mark.status == FAILED:
                hints[mark.message.rpartition("\n")[2]] += 1
    return {
        sheet: sorted(each.values(), key=lambda q: q[2][PASSED]) for sheet, each in tally.items()
    }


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
