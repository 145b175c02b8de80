"""Grading a whole class, in parallel, and writing the results."""

import contextlib
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from joblib import cpu_count
from tqdm import tqdm

from patlab._core.errors import UserError
from patlab._tools.grading.adjustments import adjust, choose
from patlab._tools.grading.answers import Fragments
from patlab._tools.grading.grader import Grader
from patlab._tools.grading.papers import BY_HAND, Paper
from patlab._tools.grading.record import Record, key_of
from patlab._tools.grading.reports import publish, reports
from patlab._tools.grading.students import MOODLE
from patlab._tools.grading.submissions import Refused, Submission, collect
from patlab._tools.grading.tables import tables
from patlab._tools.grading.upload import Upload
from patlab._tools.grading.written import merge_marks, read_marks
from patlab._tools.ledger import Ledger, digest
from patlab._tools.marking import NOT_ATTEMPTED
from patlab._tools.notebooks import Notebook, grading, notebooks_in, stamp
from patlab._tools.publishing.handout import course_folder
from patlab._tools.sandbox import Sandbox
from patlab._tools.sheets import CHECK, WRITTEN, read_solution, role

SAVE_EVERY = 30  # seconds of work that a killed run can lose


def grade(
    export: Path | None,
    out: Path,
    solutions: Path | None = None,
    *,
    timeout: float = 30,
    total_timeout: float | None = None,
    sandbox: bool = False,
    memory: float = 2,
    jobs: int | None = None,
    reuse: bool = False,
    encoding: str | None = None,
    merge: Sequence[Path] = (),
    roster: Path | None = None,
    column: str | None = None,
    sheet: str | None = None,
) -> Iterator[str]:
    """Add the export, if there is one, to the record in `out`, and renew every report there.

    Yields what should be known.
    """
    if export and out.resolve().is_relative_to(export.resolve()):
        raise UserError(f"{out} lies among the submissions. Name a folder outside them.")
    Ledger(out)  # Mistakes are better found before the wait.
    record = Record(out)
    for path in [*merge, *out.glob("written.csv")]:
        read_marks(path)
    if not export and not record.papers:
        raise UserError(f"Nothing has been graded into {out}. Name the submissions.")

    submissions = collect(export, encoding) if export else []
    solutions = solutions or (course_folder() / "solutions" if export else None)
    sheets = _solutions(solutions) if solutions else {}
    upload = Upload(roster, column, sheet)
    upload.check_sheet(record.papers, sheets)

    earlier = sorted(record.papers, key=lambda paper: paper.arrived) + record.unfinished
    reusable = {paper.file: paper for paper in earlier if reuse}
    grader = Grader(sheets, solutions or Path(), timeout, memory, Fragments(out), reusable)
    grader.total_timeout = total_timeout or 20 * timeout
    if sandbox and export and solutions:
        grader.sandbox = Sandbox(private=[export, out, solutions])
    papers = _grade_all(grader, grader.separate(submissions), jobs or cpu_count(), out, encoding)
    yield from (f"{_printable(p.file)}: {p.status}." for p in papers if not p.sheet_was_run)
    if export:
        yield f"Graded {sum(paper.sheet_was_run for paper in papers)} of {len(papers)} files."

    with Record.opened(out) as record:
        added = record.add(papers, sheets)
        for name in {paper.sheet for paper in papers if paper.sheet} if export else sheets:
            _follow_written_points(record.papers, name, sheets[name])
        record.save()
        yield from _report(out, record.papers, added, merge, upload)


def _printable(line: str) -> str:
    return line if line.isprintable() else repr(line)[1:-1]


def _follow_written_points(papers: list[Paper], name: str, sheet: Notebook) -> None:
    """A written question is worth the same to everybody, whenever their file was graded."""
    points = {
        grading(c)["grade_id"]: grading(c)["points"] for c in sheet.cells if role(c) == WRITTEN
    }
    for essay in (essay for paper in papers if paper.sheet == name for essay in paper.essays):
        essay.max_points = points.get(essay.question, essay.max_points)


def _report(
    out: Path, papers: list[Paper], added: list[Paper], markers: Sequence[Path], upload: Upload
) -> Iterator[str]:
    """Apply what people have typed to the term's papers, and write every report."""
    notices = choose(out / "choices.csv", papers)
    # A copy of the whole course holds the blank original of each answered sheet.
    papers = [
        p for p in papers if p.counts or p.status != NOT_ATTEMPTED or "exercises/" not in p.file
    ]
    count = len(papers)
    notices += adjust(out / "adjustments.csv", papers)
    notices += merge_marks(out / "written.csv", papers, markers)
    notices += _doubts(papers, added)

    ledger = Ledger(out)
    files = tables(papers) | reports(papers, Fragments(out), notices)
    ledger.withdraw([*files, *Upload.FILES])
    yield from publish(ledger, files)

    yield from map(_printable, notices)
    yield f"Files in the record: {count}. Start at {out / 'summary.html'}."
    unmarked = {
        (paper.sender.group or paper.student, paper.sheet, essay.question)
        for paper in papers
        for essay in paper.essays
        if paper.counts and paper.points_for(essay) is None
    }
    if unmarked:
        yield f"Written answers still to mark in {out / 'written.csv'}: {len(unmarked)}."
    yield from map(_printable, upload.write(papers, ledger))


def _doubts(papers: list[Paper], added: list[Paper]) -> Iterator[str]:
    """What this run had to decide about its files, and the instructor may know better."""
    touched = {(paper.student, paper.sheet) for paper in added}
    versions = Counter((paper.student, paper.sheet) for paper in papers if paper.sheet_was_run)
    editions = {paper.sheet: paper.edition for paper in added if paper.edition}
    counted = [paper for paper in papers if paper.counts and paper.status != BY_HAND]
    for paper in counted:
        if (place := (paper.student, paper.sheet)) in touched and versions[place] > 1:
            yield (
                f"{paper.student} has {versions[place]} files for {paper.sheet}. {paper.file} "
                f"(key {paper.key}) counts, unless choices.csv names another."
            )
    for paper in added:
        if paper.counts and not paper.sender.name:
            yield f"{paper.file} (key {paper.key}) names nobody. choices.csv can give its student."
        elif (
            paper.counts
            and paper.sender.platform == MOODLE
            and paper.student.endswith(f"({paper.sender.id})")
        ):
            yield (
                f"{paper.student} has a namesake, and Moodle's numbers hold for one assignment. "
                "choices.csv can give this student one name for the term."
            )
    stale = Counter(
        p.sheet for p in counted if p.edition not in ("", editions.get(p.sheet, p.edition))
    )
    for sheet, count in stale.items():
        yield f"Files graded with other checks for {sheet}: {count}. Grade their export again."


def _solutions(folder: Path) -> dict[str, Notebook]:
    """The solved sheets by name."""
    paths, sheets = notebooks_in(folder), dict[str, Notebook]()
    if not paths:
        raise UserError(f"There is no solved sheet in {folder}. Name a folder with --solutions.")
    for path in paths:
        sheet = read_solution(path)
        name = str(stamp(sheet)["sheet"])
        if sheets.setdefault(name, sheet) is not sheet:
            raise UserError(
                f"{path} is the second sheet named {name}. Change metadata.patlab.sheet."
            )
    return sheets


def _edition(sheet: Notebook) -> str:
    checks = [(cell.source, grading(cell)["points"]) for cell in sheet.cells if role(cell) == CHECK]
    return digest(ascii(checks).encode())[:16]


def _grade_all(
    grader: Grader, submissions: list[Submission], jobs: int, out: Path, encoding: str | None
) -> list[Paper]:
    """Threads suffice, since each only waits for its kernel. A stopped run leaves its results."""
    editions = {name: _edition(sheet) for name, sheet in grader.sheets.items()}

    def grade_one(submission: Submission) -> Paper:
        paper, name = grader.grade(submission), submission.file
        with contextlib.suppress(Refused):
            paper.content = digest(submission.read())
        with contextlib.suppress(UnicodeError):  # the key is the same with --encoding and without
            name = name.encode(encoding or "cp437").decode("cp437")
        paper.key, paper.edition = key_of(name, paper.content), editions.get(paper.sheet, "")
        return paper

    def save() -> None:
        with Record.opened(out) as record:
            record.unfinished += unsaved
            record.save()
        unsaved.clear()

    unsaved, saved_at = list[Paper](), time.monotonic()
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = [pool.submit(grade_one, submission) for submission in submissions]
        for future in tqdm(as_completed(futures), "Grading", len(futures), unit="file", delay=1):
            unsaved.append(future.result())
            if time.monotonic() - saved_at >= SAVE_EVERY:
                save()
                saved_at = time.monotonic()
    except BaseException:
        grader.stop.set()
        save()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
    return [future.result() for future in futures]
