"""The files in a learning platform's export. Nothing is unpacked to disk or changed."""

import contextlib
import io
import itertools
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import IO

from patlab._core.errors import UserError
from patlab._tools.grading.students import BLACKBOARD, BRIGHTSPACE, on_platform, without_prefix
from patlab._tools.ledger import is_system_file, visible_files
from patlab._tools.notebooks import MAX_BYTES, STUDENTS_COPY

MAX_FILES = 20_000  # in the whole export
MAX_INNER_FILES = 50  # notebooks in one student's own zip
MAX_BESIDE = 200  # other files that go with one notebook


class Refused(Exception):
    """This file cannot be graded. The arguments are the gradebook's status and note."""


@dataclass(frozen=True)
class Kind:
    """The files that were asked for: what to call one, and a pattern that its name holds."""

    noun: str
    pattern: str

    def matches(self, file: str) -> bool:
        return bool(re.search(self.pattern, file.rpartition("/")[2].lower()))


NOTEBOOKS = Kind("notebook", r"\.ipynb")


@dataclass(frozen=True)
class Submission:
    """A file by its name in the export. It is read only when its turn comes."""

    file: str
    open: Callable[[], IO[bytes]]
    # The same student's other files, by the names under which the notebook would open them.
    beside: dict[str, "Submission"] = field(default_factory=dict, compare=False)

    @property
    def is_notebook(self) -> bool:
        """By its name, that is."""
        return NOTEBOOKS.matches(self.file)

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


def collect(export: Path, encoding: str | None = None, kind: Kind = NOTEBOOKS) -> list[Submission]:
    """The files in a folder or a zip. Zips in it are opened: a week's, and a student's in that.

    `encoding` is that of the names in a zip that does not say they are UTF-8.
    """
    try:
        "a".encode(encoding or "utf-8")
    except LookupError:
        raise UserError(f"{encoding} is not an encoding. Try one such as cp850.") from None
    if export.is_dir():
        found = [Submission(name, OnDisk(path)) for name, path in visible_files(export).items()]
    elif not export.exists():
        raise UserError(f"{export} does not exist.")
    elif kind.matches(export.suffix):
        found, export = [Submission(export.name, OnDisk(export))], export.parent
    else:
        try:
            archive = zipfile.ZipFile(export)
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise UserError(
                f"{export} is not a folder or a whole zip. Download it again."
            ) from None
        found = [
            Submission(name, partial(archive.open, member))
            for name, member in _members(archive, encoding)
        ]
    own = export.resolve().name
    if on_platform([own]) or () in _repositories(found):  # it is one student's, so its name matters
        found = [Submission(f"{own}/{each.file}", each.open) for each in found]
    found = list(
        itertools.islice(_opened(_handed_in(found, kind), encoding, kind, 2), MAX_FILES + 1)
    )
    if not 0 < len(found) <= MAX_FILES:
        amount = "too many" if found else "no"
        raise UserError(f"{export} holds {amount} files; from 1 to {MAX_FILES:,} can be graded.")
    return found


def _with_beside(files: list[Submission]) -> list[Submission]:
    """Give each file those that share its folder and its platform's prefix, notebooks aside."""

    def path(file: str) -> list[str]:
        *folders, name = file.split("/")
        return [*folders, *without_prefix(name)]

    below = defaultdict[tuple[str, ...], dict[str, Submission]](dict)
    for other in files:
        if not other.is_notebook:
            parts = path(other.file)
            for depth in range(1, len(parts)):
                below[tuple(parts[:depth])]["/".join(parts[depth:])] = other
    return [replace(file, beside=below[tuple(path(file.file)[:-1])]) for file in files]


@dataclass(eq=False)
class OnDisk:
    """Opens a file that is in no zip."""

    path: Path

    def __call__(self) -> IO[bytes]:
        return self.path.open("rb")


def _members(
    archive: zipfile.ZipFile, encoding: str | None
) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """Files in order of name. Two members of one name are told apart."""
    seen: set[str] = set()
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        name = member.filename
        if not member.flag_bits & 0x800:
            for guess in (encoding or "cp437", "utf-8"):  # macOS writes UTF-8 without saying so
                with contextlib.suppress(UnicodeError):
                    name = member.filename.encode("cp437").decode(guess)
        name = name.replace("\\", "/")
        if name and not name.endswith("/") and not is_system_file(name):
            while name in seen:
                name += " (again)"
            seen.add(name)
            yield name, member


def _repositories(files: list[Submission]) -> set[tuple[str, ...]]:
    """The folders that are a copy of the whole course."""
    paths = [tuple(each.file.split("/")) for each in files]
    entries = {(path[:n], path[n]) for path in paths for n in range(len(path))}
    return {
        folder
        for folder, name in entries
        if name == STUDENTS_COPY
        or (name in ("notebooks", "pyproject.toml") and (folder, "exercises") in entries)
    }


def _handed_in(files: list[Submission], kind: Kind) -> list[Submission]:
    """Without a platform's index and receipts, and a course's lectures and other files."""
    repositories, kept = _repositories(files), []
    senders = {each.file: on_platform(each.file.split("/")) for each in files}
    indexes = {
        f"{file.partition(sender.submitted_as)[0]}index.html"
        for file, sender in senders.items()
        if sender and sender.platform == BRIGHTSPACE
    }
    receipts = {
        f"{file.partition(date)[0]}{date}.txt"
        for file, sender in senders.items()
        if sender and sender.platform == BLACKBOARD
        if f"{(date := sender.order.lstrip('0'))}_" in file
    }
    for each in _with_beside(files):
        path = tuple(each.file.split("/"))
        if any(path[:n] in repositories for n in range(len(path))):
            if kind.matches(each.file) and "notebooks" not in path[-2:]:
                kept.append(each)
        elif each.file not in indexes and each.file not in receipts:
            kept.append(each)
    return kept


def _opened(
    files: list[Submission], encoding: str | None, kind: Kind, depth: int
) -> Iterator[Submission]:
    """The files, with each zip replaced by what it holds, or by the reason why it cannot be."""

    def refusal(*reason: str) -> IO[bytes]:
        raise Refused(*reason)

    for each in files:
        if not (depth and each.file.lower().endswith(".zip")):
            yield each
            continue
        try:
            yield from _opened(_inside(each, encoding, kind), encoding, kind, depth - 1)
        except Refused as error:
            yield Submission(each.file, partial(refusal, *error.args))
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
            yield Submission(each.file, partial(refusal, "unreadable", "The zip is damaged."))


def _inside(zipped: Submission, encoding: str | None, kind: Kind) -> list[Submission]:
    files = _handed_in(
        [
            Submission(f"{zipped.file}/{name}", partial(lambda m: _archive(zipped).open(m), member))
            for name, member in _members(_archive(zipped), encoding)
        ],
        kind,
    )
    wanted = [each for each in files if kind.matches(each.file)]
    if not on_platform(zipped.file.split("/")):  # it may be a whole class's
        if len(files) - len(wanted) <= MAX_INNER_FILES or any(
            on_platform(each.file.split("/")) for each in files
        ):
            wanted = files
    elif len(wanted) > MAX_INNER_FILES:
        raise Refused("too large", f"The limit for a zip is {MAX_INNER_FILES} {kind.noun}s.")
    if not wanted:
        raise Refused(f"not a {kind.noun}", f"The zip holds no {kind.noun}.")
    return wanted


@lru_cache(maxsize=4)
def _archive(zipped: Submission) -> zipfile.ZipFile:
    """A zip within a zip is read into memory, since reading it in place is slow."""
    source = zipped.open.path if isinstance(zipped.open, OnDisk) else io.BytesIO(zipped.read())
    return zipfile.ZipFile(source)
