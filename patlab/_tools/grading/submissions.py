"""The files in a learning platform's export. Nothing is unpacked to disk or changed."""

import contextlib
import io
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from patlab._core.errors import UserError
from patlab._tools.ledger import is_system_file, visible_files
from patlab._tools.notebooks import MAX_BYTES

MAX_FILES = 20_000  # in the whole export
MAX_INNER_FILES = 50  # notebooks in one student's own zip


class Refused(Exception):
    """This file cannot be graded. The arguments are the gradebook's status and note."""


@dataclass(frozen=True)
class Submission:
    """A file by its name in the export. It is read only when its turn comes."""

    file: str
    open: Callable[[], IO[bytes]]

    def read(self, size: int = MAX_BYTES + 1) -> bytes:
        """The content. A zip may lie about sizes, so it is the reading that is bounded."""
        try:
            with self.open() as stream:
                content = stream.read(size)
        except Refused:
            raise
        except Exception as error:  # a damaged zip fails in many ways, by its compression
            raise Refused(
                "unreadable", f"It is damaged or locked ({type(error).__name__})."
            ) from None
        if len(content) > MAX_BYTES:
            raise Refused("too large", f"The limit for a file is {MAX_BYTES >> 20} MB.")
        return content


def collect(export: Path) -> list[Submission]:
    """Every file in a folder or a zip, with students' own zips opened one level deep."""
    if export.is_dir():
        found = [
            Submission(name, partial(_open, path)) for name, path in visible_files(export).items()
        ]
    elif not export.exists():
        raise UserError(f"{export} does not exist.")
    elif export.suffix.lower() == ".ipynb":
        found = [Submission(export.name, partial(_open, export))]
    else:
        try:
            archive = zipfile.ZipFile(export)
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise UserError(
                f"{export} is not a folder or a whole zip. Download it again."
            ) from None
        found = [
            Submission(name, partial(archive.open, member)) for name, member in _members(archive)
        ]
    if not 0 < len(found) <= MAX_FILES:
        raise UserError(
            f"{export} holds {len(found):,} files; from 1 to {MAX_FILES:,} can be graded."
        )
    return [inner for submission in found for inner in _opened(submission)]


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _members(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """Files in order of name. Two members of one name are told apart."""
    seen: set[str] = set()
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        name = member.filename.replace("\\", "/")
        if not member.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode("utf-8")
        if name and not name.endswith("/") and not is_system_file(name):
            while name in seen:
                name += " (again)"
            seen.add(name)
            yield name, member


def _opened(submission: Submission) -> list[Submission]:
    """The notebooks in a student's zip, or the submission itself."""
    if not submission.file.lower().endswith(".zip"):
        return [submission]

    def archive() -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(submission.read()))

    def refusal(*reason: str) -> IO[bytes]:
        raise Refused(*reason)

    try:
        members = [entry for entry in _members(archive()) if ".ipynb" in entry[0].lower()]
        if not members:
            raise Refused("not a notebook", "The zip holds no notebook.")
        if len(members) > MAX_INNER_FILES:
            raise Refused("too large", f"The limit for a zip is {MAX_INNER_FILES} notebooks.")
    except (Refused, zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        reason = error.args if isinstance(error, Refused) else ("unreadable", "The zip is damaged.")
        return [Submission(submission.file, partial(refusal, *reason))]
    return [
        Submission(f"{submission.file}/{name}", partial(lambda m: archive().open(m), member))
        for name, member in members
    ]
