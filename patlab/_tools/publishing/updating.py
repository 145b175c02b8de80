"""A student's copy of the course: what is added, refreshed, merged or left alone."""

from collections.abc import Generator, Iterator
from itertools import count
from pathlib import Path

from patlab._core.errors import UserError
from patlab._core.files import shipped_course, write_whole
from patlab._tools.ledger import Ledger, digest, visible_files
from patlab._tools.notebooks import (
    Notebook,
    fingerprint,
    parse_notebook,
    serialise,
    stamp,
)
from patlab._tools.publishing.editions import (
    Edition,
    Editions,
    edition_of,
    read_editions,
    write_editions,
)
from patlab._tools.publishing.merging import merge, recover_edition

BACKUPS = "backups"
IF_OPEN = (
    "If one of these is open in JupyterLab, choose File > Reload Notebook from Disk. If it has "
    "unsaved work, save it instead, choose Overwrite, and run this command again."
)


def copy_course(folder: Path, source: Path | None = None, update: bool = False) -> Iterator[str]:
    """Add what is missing and refresh what is unedited, yielding what the student should know.

    With `update`, also merge the course's changes into the notebooks that have been edited.
    """
    source = source or shipped_course()
    if folder.resolve() == source.resolve():
        raise UserError(f"{folder} is the course's original. Name another folder for your copy.")
    files = {
        f"{part}/{name}": path.read_bytes()
        for part in ("notebooks", "exercises")
        for name, path in visible_files(source / part).items()
    }
    ledger, known = Ledger(folder), read_editions(folder)
    any_rewritten = False
    try:
        for name in [name for name in files if name.endswith(".ipynb")]:
            editions, content = known.setdefault(name, {}), files.pop(name)
            any_rewritten |= yield from _renew(name, content, ledger, editions, update)
    finally:
        write_editions(folder, known)
    for name in ledger.publish(files):
        yield f"Kept your {name}. For the newer one too, rename yours and run this again."
    if any_rewritten:
        yield IF_OPEN
    yield f"Your copy of the course is in {folder}."


def _renew(
    name: str, content: bytes, ledger: Ledger, editions: Editions, update: bool
) -> Generator[str, None, bool]:
    """Bring one notebook up to date as far as is allowed. Return whether a used one was changed."""
    path, latest = ledger.folder / name, parse_notebook(content, f"The course's {name}")
    newest = {fingerprint(latest): edition_of(latest.cells)}
    saved = path.read_bytes() if path.exists() else content
    try:
        work = latest if saved == content else parse_notebook(saved, f"Your {name}")
    except UserError as error:
        yield f"{error} It was left as it is. For a fresh one, rename yours and run this again."
        return False

    if not ledger.is_edited(name, content):
        editions |= {fingerprint(work): edition_of(work.cells)} | newest
        ledger.publish({name: content})
        return False
    started_from = str(stamp(work).get("fingerprint"))
    was_given_latest = ledger.written.get(name) == digest(content)
    if newest.keys() & {started_from, fingerprint(work)} or (
        was_given_latest and started_from not in editions
    ):
        editions |= newest
        return False

    # `patlab build` stamps an edited lecture too, so a stamp alone does not rule out work.
    is_course_text = fingerprint(work) in editions
    if is_course_text or fingerprint(work) == started_from:
        backup = (
            "" if is_course_text else f" The earlier one is {_back_up(ledger.folder, name, saved)}."
        )
        editions |= {fingerprint(work): edition_of(work.cells)} | newest
        ledger.written[name] = digest(saved)
        ledger.publish({name: content})
        yield f"Refreshed {name}, which you had run but not edited.{backup}"
        return True

    base = _base(work, latest, editions)
    if base == edition_of(latest.cells):
        return False
    if not update:
        yield f"An update waits for {name}. To merge it with your work, add --update."
        return False
    merged, changes = merge(work, latest, editions, base)
    text, backup = serialise(merged), _back_up(ledger.folder, name, saved)
    if path.read_bytes() != saved:
        yield f"{name} was saved during the update, and was left as it is. Run this again."
        return False
    write_whole(path, text)
    editions |= newest
    yield f"Updated {name}. The earlier one is {backup}."
    yield from (f"    {change}" for change in changes)
    return True


def _base(work: Notebook, latest: Notebook, editions: Editions) -> Edition | None:
    """The edition that the work started from: the one in its stamp, or without one the nearest."""
    if started_from := str(stamp(work).get("fingerprint", "")):
        if started_from not in editions and (recovered := recover_edition(work, latest)):
            editions[started_from] = recovered
        return editions.get(started_from)
    texts = set(edition_of(work.cells).values())
    return min(editions.values(), key=lambda e: len(texts ^ set(e.values())), default=None)


def _back_up(folder: Path, name: str, content: bytes) -> str:
    """Keep the content under a name that is not taken, and that no grader takes for a notebook."""
    backups = (f"{BACKUPS}/{name.removesuffix('.ipynb')}.{n}.ipynb.bak" for n in count(1))
    backup = next(backup for backup in backups if not (folder / backup).exists())
    write_whole(folder / backup, content)
    return backup
