"""Grading a whole class, in parallel, and writing the results."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from pathlib import Path

from joblib import cpu_count
from tqdm import tqdm

from patlab._core.errors import UserError
from patlab._core.files import write_whole
from patlab._tools.grading.answers import Fragments
from patlab._tools.grading.grader import NOT_A_NOTEBOOK, Grader
from patlab._tools.grading.papers import Paper
from patlab._tools.grading.reports import publish, reports
from patlab._tools.grading.students import name_students
from patlab._tools.grading.submissions import Submission, collect
from patlab._tools.grading.tables import tables
from patlab._tools.grading.upload import Upload
from patlab._tools.grading.written import merge_marks, read_marks
from patlab._tools.ledger import Ledger
from patlab._tools.notebooks import Notebook, notebooks_in, stamp
from patlab._tools.publishing.handout import course_folder, data_files
from patlab._tools.sandbox import Sandbox
from patlab._tools.sheets import exercise_path, read_solution

RESULTS = ".patlab-results.json"  # for --reuse; it can always be made again


def grade(
    export: Path,
    out: Path,
    solutions: Path | None = None,
    *,
    timeout: float = 30,
    total_timeout: float | None = None,
    sandbox: bool = False,
    memory: float = 2,
    jobs: int | None = None,
    reuse: bool = False,
    roster: Path | None = None,
    column: str | None = None,
    sheet: str | None = None,
) -> Iterator[str]:
    """Grade every file of the export into the folder `out`, yielding what should be known."""
    if out.resolve().is_relative_to(export.resolve()):
        raise UserError(f"{out} lies among the submissions. Name a folder outside them.")
    ledger, submissions = Ledger(out), collect(export)
    solutions = solutions or course_folder() / "solutions"
    sheets, data = _solutions(solutions)
    confinement = Sandbox(private=[export, out, solutions]) if sandbox else None
    read_marks(out / "written.csv")  # a mistake there is better found before the wait
    upload = Upload(roster, column, sheet, sheets)
    out.mkdir(parents=True, exist_ok=True)

    grader = Grader(sheets, data, timeout, memory, Fragments(out), _earlier(out) if reuse else {})
    grader.total_timeout, grader.sandbox = total_timeout or 20 * timeout, confinement
    papers = _grade_all(grader, submissions, jobs or cpu_count(), out)
    name_students(papers, sheets)
    # Other files get a row only where they are all that a student handed in.
    with_notebook = {paper.student for paper in papers if paper.status != NOT_A_NOTEBOOK}
    papers = [p for p in papers if p.status != NOT_A_NOTEBOOK or p.student not in with_notebook]

    merge_marks(out / "written.csv", papers)
    files = tables(papers) | reports(papers, Fragments(out), notices=[])
    ledger.withdraw([*files, *Upload.FILES])
    yield from publish(ledger, files)

    for paper in papers:
        if not paper.sheet_was_run:
            yield f"{repr(paper.file)[1:-1]}: {paper.status}."
    unmarked = sum(essay.points is None for paper in papers for essay in paper.essays)
    graded = sum(paper.sheet_was_run for paper in papers)
    yield f"Graded {graded} of {len(papers)} files. Start at {out / 'summary.html'}."
    if unmarked:
        yield f"Written answers still to mark in {out / 'written.csv'}: {unmarked}."
    yield from upload.write(papers, ledger)


def _solutions(folder: Path) -> tuple[dict[str, Notebook], dict[str, Path]]:
    """The solved sheets by name, and the data files that lie beside their exercises."""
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
    return sheets, data_files(exercise_path(paths[0]).parent)


def _grade_all(grader: Grader, submissions: list[Submission], jobs: int, out: Path) -> list[Paper]:
    """Threads suffice, since each only waits for its kernel. What is finished is always saved."""
    finished = dict(grader.earlier)
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = [pool.submit(grader.grade, submission) for submission in submissions]
        for future in tqdm(as_completed(futures), "Grading", len(futures), unit="file", delay=1):
            finished[future.result().file] = future.result()
    finally:
        grader.stop.set()
        pool.shutdown(cancel_futures=True)
        write_whole(out / RESULTS, json.dumps([asdict(paper) for paper in finished.values()]))
    return [future.result() for future in futures]


def _earlier(out: Path) -> dict[str, Paper]:
    try:
        return {p["file"]: Paper.from_dict(p) for p in json.loads((out / RESULTS).read_bytes())}
    except (OSError, ValueError, TypeError, KeyError):
        return {}
