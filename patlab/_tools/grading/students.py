"""Whose file is it? Learning platforms say so in the names of files and folders."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

MOODLE, BLACKBOARD, BRIGHTSPACE, CANVAS = "moodle", "blackboard", "brightspace", "canvas"
LATE = r"(?P<late>_LATE|_late)?"
DAY = r"20\d\d[01]\d[0-3]\d"
FORMS = [
    (MOODLE, r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_.*"),
    # The name still begins with the assignment's title here. The word before the date is "attempt".
    (BLACKBOARD, r"(?P<name>.+?_.+?)_[^\W\d_][^_]*_(?P<order>\d{4}(-\d\d){5})([_.].*)?"),
    (BRIGHTSPACE, r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<order>.*?)( - .*)?"),
    (CANVAS, rf"(?P<name>anon){LATE}_(?P<id>[^\W_]{{5}})_(?P<order>\d{{3,}})_.*"),
    (CANVAS, rf"(?P<name>[^_]+?){LATE}_(?P<id>\d{{3,}})_(?!{DAY}_)(?P<order>\d{{5,}})_.*"),
    (CANVAS, rf"(?P<name>[^_]+?){LATE}_(?P<id>\d+)_(link|text)\.html"),
]
# Anybody might name a file like this, so it is not believed inside a student's folder.
LOOSE_FORM = CANVAS, rf"(?P<name>.+?){LATE}_(?P<id>\d{{3,}})_(?P<order>\d{{3,}})_.*"
NOBODYS_FOLDER = re.compile(
    r"(?i)\.+|patlab-course|late|.*submissions|(week|sheet|exercises?|homework|hw)[\W_]*\d{0,2}"
)


@dataclass(frozen=True)
class Sender:
    """What the names in an export say about who handed a file in."""

    name: str = ""  # in composed Unicode. Two people may have the same, and a file may give none
    platform: str = ""
    id: str = ""  # the platform's. Moodle's holds for one assignment only
    late: bool = False
    submitted_as: str = ""  # the name that the platform gave to the file, or to its folder or zip
    order: str = ""  # sorts one person's files from first to last, if the platform tells
    group: str = ""  # Moodle gives each member of a group a copy of its file


def identify(
    files: Mapping[str, str], tasks: Collection[str], earlier: Iterable[Sender] = ()
) -> dict[str, Sender]:
    """The sender of each file of an export.

    `files` gives the task, such as a sheet, that each path answers, or "". Names of `tasks` are
    not taken for names of people. `earlier` senders help to read a late file that comes alone.
    """
    paths = {file: unicodedata.normalize("NFC", file).split("/") for file in files}
    senders = {file: found for file, path in paths.items() if (found := on_platform(path))}
    homes = {f: tuple(paths[f][: paths[f].index(s.submitted_as)]) for f, s in senders.items()}
    exports = set(homes.values())
    others = {}
    for file in files.keys() - senders.keys():
        path = paths[file]
        start = max((n for n in range(len(path)) if tuple(path[:n]) in exports), default=0)
        others[file] = _telling_parts(path[start:], tasks)
    while _starts_above_students(others, files, tasks):
        others = {file: path[1:] or path for file, path in others.items()}
    for file, path in others.items():
        name = _plain_name(path, tasks)
        senders[file] = _read(path[0], *LOOSE_FORM) or Sender(name, submitted_as=path[0])
        homes[file] = ()
    return _without_titles(_without_false_ids(senders, homes), homes, earlier)


def on_platform(path: list[str]) -> Sender | None:
    """The sender, if some part of the path has the form of a platform's names."""
    return next((found for form in FORMS for part in path if (found := _read(part, *form))), None)


def with_groups(senders: Mapping[str, Sender], contents: Mapping[str, str]) -> dict[str, Sender]:
    """Moodle's `Group-Full Name` is known by several people with one beginning and one content."""
    copies = defaultdict(set)
    for file, content in contents.items():
        if senders[file].platform == MOODLE and "-" in senders[file].name:
            copies[content, senders[file].name.partition("-")[0]].add(senders[file].name)
    groups = {
        name: os.path.commonprefix(list(names)).rpartition("-")[0]
        for names in copies.values()
        if len(names) > 1
        for name in names
    }
    return {
        file: replace(sender, name=sender.name[len(group) + 1 :], group=group)
        if (group := groups.get(sender.name))
        else sender
        for file, sender in senders.items()
    }


def _read(part: str, platform: str, form: str) -> Sender | None:
    if not (match := re.fullmatch(form, part)):
        return None
    found = defaultdict(str, match.groupdict(""))
    order = _date(found["order"]) if platform == BRIGHTSPACE else found["order"]
    name = f"anon_{found['id']}" if found["name"] == "anon" else found["name"]
    return Sender(name, platform, found["id"], bool(found["late"]), part, order and order.zfill(20))


def _date(text: str) -> str:
    """Brightspace's `Jan 2, 2026 304 PM` in a form that sorts, or "" in another language."""
    try:
        return str(datetime.strptime(re.sub(r" (\d{3}) ", r" 0\1 ", text), "%b %d, %Y %I%M %p"))
    except ValueError:
        return ""


def _without_false_ids(
    senders: dict[str, Sender], homes: dict[str, tuple[str, ...]]
) -> dict[str, Sender]:
    """A number that several names in one folder share is not Canvas's. It may be the course's."""
    names = defaultdict(set)
    for file, sender in senders.items():
        names[homes[file], sender.id].add(sender.name)
    return {
        file: Sender(sender.name, submitted_as=sender.submitted_as)
        if sender.platform == CANVAS and len(names[homes[file], sender.id]) > 1
        else sender
        for file, sender in senders.items()
    }


def _without_titles(
    senders: dict[str, Sender], homes: dict[str, tuple[str, ...]], earlier: Iterable[Sender]
) -> dict[str, Sender]:
    """Split Blackboard's `Title_username`, where both may hold `_`.

    The title is one that an earlier class had, or else what the names in one folder begin with.
    For a file alone it ends at the first `_`, which cannot make one student of two.
    """
    usernames = {
        (s.submitted_as.partition(f"_{s.id}_")[0], s.id)
        for s in earlier
        if s.platform == BLACKBOARD
    }
    known = [f"{title}_" for title, n in Counter(title for title, _ in usernames).items() if n > 1]
    classes = defaultdict(list)
    for file, sender in senders.items():
        if sender.platform == BLACKBOARD:
            classes[homes[file], sender.name.partition("_")[0]].append(file)
    for (_, first), files in classes.items():
        names = {senders[file].name for file in files}
        shared = os.path.commonprefix(list(names))
        title = f"{first}_"
        if seen := [title for title in known if shared.startswith(title)]:
            title = max(seen, key=len)
        elif len(names) > 1 and " " not in first:  # a title with spaces needs no `_`
            title = shared.rpartition("_")[0] + "_"
        for file in files:
            username = senders[file].name.removeprefix(title)
            senders[file] = replace(senders[file], name=username, id=username)
    return senders


def _telling_parts(path: list[str], tasks: Collection[str]) -> list[str]:
    """The path without the folders and zips that are named for a week or a task."""
    parts = []
    for above, folder in zip(["", *path], path[:-1]):
        stem = re.sub(r"(?i)\.zip$", "", folder)
        if stem not in tasks and not NOBODYS_FOLDER.fullmatch(stem):
            # GitHub Classroom clones into TASK-submissions/TASK-username.
            cloned = above.endswith("-submissions")
            parts.append(folder.removeprefix(above.removesuffix("submissions") if cloned else ""))
    return [*parts, path[-1]]


def _starts_above_students(
    paths: dict[str, list[str]], files: Mapping[str, str], tasks: Collection[str]
) -> bool:
    """Whether the outermost folders hold classes: many files in each answer the same task."""
    nested = {file: path for file, path in paths.items() if len(path) > 1}
    tops = {path[0] for path in paths.values()}
    if len(tops) == 1 and any(len(p) > 2 and p[0][-4:].lower() != ".zip" for p in nested.values()):
        return True
    work = [(path, files[file]) for file, path in nested.items() if files[file]]
    outer = {(path[0], task) for path, task in work}
    inner = {(_plain_name(path[1:], tasks), task) for path, task in work}
    # Two files in a folder may be a draft and a final version, unless it alone has their task.
    pairs = len(work) == 2 * len(outer) and len(outer) == len({task for _, task in work})
    return (pairs or len(work) > 2 * len(outer)) and 2 * len(inner) > len(work)


def _plain_name(path: list[str], tasks: Collection[str]) -> str:
    """The outermost folder's name, or what a file's name holds beside that of its task."""
    if len(path) > 1 and not path[0].lower().endswith(".zip"):
        return path[0]
    name = re.sub(r"(?i)\.ipynb.*|\.\w{1,4}$", "", path[0])
    for task in sorted(tasks, key=len, reverse=True):
        name = re.sub(rf"(?<![^\W_]){re.escape(task)}(?![^\W_])", "", name)
    return re.sub(r"\(\d+\)$|^Untitled\d*", "", name).strip("_- ")
