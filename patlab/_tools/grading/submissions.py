"""The files in a learning platform's export. Nothing is unpacked to disk or changed."""

import contextlib
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO

from patlab._core.errors import UserError
from patlab._tools.ledger import is_system_file, visible_files
from patlab._tools.notebooks import MAX_BYTES

MAX_FILES = 20_000  # in the whole export
MAX_INNER_FILES = 50  # notebooks in one student's own zip
MAX_BESIDE = 200  # other files that go with one notebook
# What Moodle, Blackboard, Brightspace and Canvas put before the name that a student gave a file.
PREFIX = re.compile(
    r"(.+_assignsubmission_file_|.+_\d{4}(?:-\d\d){5}_|\d+-\d+ - .+? ?- .+? - )"
    r"|(.+?_\d{3,}_)\d{3,}_"
)


class Refused(Exception):
    """This file cannot be graded. The arguments are the gradebook's status and note."""


@dataclass(frozen=True)
class Submission:
    """A file by its name in the export. It is read only when its turn comes."""

    file: str
    open: Callable[[], IO[bytes]]
    # The same student's other files, by the names under which the notebook would open them.
    beside: dict[str, "Submission"] = field(default_factory=dict, compare=False)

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

    def own_files(self) -> dict[str, bytes]:
        """As many of the files beside it as can be read and fit the limits, Python files first."""
        files, room = {}, MAX_BYTES
        for name in sorted(self.beside, key=lambda name: not name.endswith(".py"))[:MAX_BESIDE]:
            with contextlib.suppress(Refused):
                if len(content := self.beside[name].read(room + 1)) <= room:
                    files[name], room = content, room - len(content)
        return files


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
    return [inner for submission in _with_beside(found) for inner in _opened(submission)]


def _with_beside(files: list[Submission]) -> list[Submission]:
    """Give each file those that share its folder and its platform's prefix, notebooks aside."""

    def path(file: str) -> list[str]:
        *folders, name = file.split("/")
        prefix = PREFIX.match(name)
        return (
            [*folders, prefix[1] or prefix[2], name[prefix.end() :]] if prefix else [*folders, name]
        )

    below = defaultdict[tuple[str, ...], dict[str, Submission]](dict)
    for other in files:
        if ".ipynb" not in other.file.lower().rpartition("/")[2]:
            parts = path(other.file)
            for depth in range(1, len(parts)):
                below[tuple(parts[:depth])]["/".join(parts[depth:])] = other
    return [replace(file, beside=below[tuple(path(file.file)[:-1])]) for file in files]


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
        files = [
            Submission(f"{submission.file}/{name}", partial(lambda m: archive().open(m), member))
            for name, member in _members(archive())
        ]
        members = [
            f for f in _with_beside(files) if ".ipynb" in f.file[len(submission.file) :].lower()
        ]
        if not members:
            raise Refused("not a notebook", "The zip holds no notebook.")
        if len(members) > MAX_INNER_FILES:
            raise Refused("too large", f"The limit for a zip is {MAX_INNER_FILES} notebooks.")
    except (Refused, zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        reason = error.args if isinstance(error, Refused) else ("unreadable", "The zip is damaged.")
        return [Submission(submission.file, partial(refusal, *reason))]
    return members
