"""Whose file is it? Learning platforms say so in the names of files and folders."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import takewhile

MOODLE, BLACKBOARD, BRIGHTSPACE, CANVAS = "moodle", "blackboard", "brightspace", "canvas"
LATE = r"(?P<late>_LATE|_late)?"
DAY = r"20\d\d[01]\d[0-3]\d"
FILE = r"(?P<file>.*)"  # the name that the student gave it
FORMS = [
    (MOODLE, rf"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_(file_)?{FILE}"),
    # The name still begins with the assignment's title here. The word before the date is "attempt".
    (BLACKBOARD, rf"(?P<name>.+?_.+?)_[^\W\d_][^_]*_(?P<order>\d{{4}}(-\d\d){{5}})([_.]{FILE})?"),
    (BRIGHTSPACE, rf"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<order>.*?)( - {FILE})?"),
    (CANVAS, rf"(?P<name>anon){LATE}_(?P<id>[^\W_]{{5}})_(?P<order>\d{{3,}})_{FILE}"),
    (CANVAS, rf"(?P<name>[^_]+?){LATE}_(?P<id>\d{{3,}})_(?!{DAY}_)(?P<order>\d{{5,}})_{FILE}"),
    (CANVAS, rf"(?P<name>[^_]+?){LATE}_(?P<id>\d+)_(?P<file>(link|text)\.html)"),
]
# Anybody might name a file like this, so it is not believed inside a student's folder.
LOOSE_FORM = CANVAS, rf"(?P<name>.+?){LATE}_(?P<id>\d+)_(?P<order>\d{{3,}})_{FILE}"
NOBODY = re.compile(
    r"(?i)\.+|patlab-course|.*submissions|(late|week|sheet|exercises?|homework|hw|assignment"
    r"|submission|solutions?|solved|answers?|draft|final|untitled|copy( of)?)[\W_]*\d{0,2}"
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
    """The sender of each file of an export. Blackboard's are named `Title_username`.

    `files` gives the task, such as a sheet, that each path answers, or "". Names of `tasks` are
    not taken for names of people. `earlier` senders help to read a late file that comes alone.
    """
    paths = {file: composed(file).split("/") for file in files}
    senders = {file: found for file, path in paths.items() if (found := on_platform(path))}
    homes = {f: tuple(paths[f][: paths[f].index(s.submitted_as)]) for f, s in senders.items()}
    exports = set(homes.values())
    others = {}
    for file in files.keys() - senders.keys():
        path = paths[file]
        start = max((n for n in range(len(path)) if tuple(path[:n]) in exports), default=0)
        others[file], homes[file] = _telling_parts(path[start:], tasks), ()
    while classes := _folders_of_classes(others, files, tasks):
        for file, path in others.items():
            if path[0] in classes and len(path) > 1:
                others[file], homes[file] = path[1:], (*homes[file], path[0])

    places = defaultdict(set)
    names = {file: _plain_name(path, tasks) for file, path in others.items()}
    for file, name in names.items():
        places[name, files[file]].add(homes[file])
    for file, name in names.items():
        if name and homes[file] and len(places[name, files[file]] - {()}) > 1:
            name += f" ({'/'.join(homes[file])})"  # two classes may each have one of this name
        part = others[file][0]
        senders[file] = _read(part, *LOOSE_FORM) or Sender(name, submitted_as=part)
    return senders | _false_ids(senders, homes, files, tasks, earlier)


def composed(text: str) -> str:
    """The one spelling in Unicode of each letter with an accent."""
    return unicodedata.normalize("NFC", text)


def without_prefix(name: str) -> list[str]:
    """The platform's name for a submission, if that comes first, and the file's own name."""
    for platform, form in [*FORMS, LOOSE_FORM]:
        if (found := re.fullmatch(form, name)) and found["file"]:
            # In Canvas, each file of a submission has another number.
            return [
                name[: found.end("id") if platform == CANVAS else found.start("file")],
                found["file"],
            ]
    return [name]


def on_platform(path: list[str]) -> Sender | None:
    """The sender, if some part of the path has the form of a platform's names."""
    return next((found for form in FORMS for part in path if (found := _read(part, *form))), None)


def with_username(sender: Sender, titles: Iterable[str]) -> Sender:
    """Take the first of the `titles` that fits off Blackboard's `Title_username`.

    Both may hold `_`. If none fits, the title ends at the first, which never joins two people.
    """
    name = titled_name(sender)
    title = next((title for title in titles if name.startswith(title)), name[: name.index("_") + 1])
    return replace(sender, name=name[len(title) :], id=name[len(title) :])


def titled_name(sender: Sender) -> str:
    """Blackboard's `Title_username`."""
    return (on_platform([sender.submitted_as]) or sender).name


def shared_start(names: Iterable[str], separator: str) -> str:
    """The parts that all the names begin with. A name's last part is always its own."""
    columns = zip(*(name.split(separator)[:-1] for name in names))
    return separator.join(parts[0] for parts in takewhile(lambda p: len(set(p)) == 1, columns))


def with_groups(senders: Mapping[str, Sender], contents: Mapping[str, str]) -> dict[str, Sender]:
    """Moodle's `Group-Full Name` is known by several people with one beginning and one content."""
    copies = defaultdict(set)
    for file, content in contents.items():
        if senders[file].platform == MOODLE and "-" in senders[file].name:
            copies[content, senders[file].name.partition("-")[0]].add(senders[file].name)
    groups = {
        name: shared_start(names, "-")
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


def _false_ids(
    senders: dict[str, Sender],
    homes: dict[str, tuple[str, ...]],
    files: Mapping[str, str],
    tasks: Collection[str],
    earlier: Iterable[Sender],
) -> dict[str, Sender]:
    """The true senders of the files whose names only resemble Canvas's, as `hw_1_2026_a` does."""
    senders = {file: sender for file, sender in senders.items() if sender.platform == CANVAS}
    earlier = [sender for sender in earlier if sender.platform == CANVAS]
    seen = [*senders.values(), *earlier]
    has_class = len({each.id for each in seen}) > 1 and len({each.name for each in seen}) > 1
    names, uploads = defaultdict(set), defaultdict(set)
    for file, sender in senders.items():
        for each in [sender] if has_class else [sender, *earlier]:
            names[homes[file], each.id].add(each.name)
            uploads[each.id, each.order].add(each.submitted_as)
    work = {(files[file], sender.submitted_as) for file, sender in senders.items() if files[file]}
    versions = Counter(task for task, _ in work)

    found = {}
    for file, sender in senders.items():
        part, is_unlikely = sender.submitted_as, len(sender.id) < 3 or versions[files[file]] > 2
        is_repeated = len(uploads[sender.id, sender.order]) > 1  # Canvas numbers each upload
        if sender.order and (is_repeated or (is_unlikely and not (has_class or sender.late))):
            found[file] = Sender(_plain_name([part], tasks), submitted_as=part)
        elif len(names[homes[file], sender.id]) > 1:  # the number may be the course's
            found[file] = Sender(sender.name, submitted_as=part)
    return found


def _telling_parts(path: list[str], tasks: Collection[str]) -> list[str]:
    """The path without the folders and zips that are named for a week or a task."""
    parts = []
    for above, folder in zip(["", *path], path[:-1]):
        stem = re.sub(r"(?i)\.zip$", "", folder)
        if stem not in tasks and not NOBODY.fullmatch(stem):
            # GitHub Classroom clones into TASK-submissions/TASK-username.
            cloned = above.endswith("-submissions")
            parts.append(folder.removeprefix(above.removesuffix("submissions") if cloned else ""))
    return [*parts, path[-1]]


def _folders_of_classes(
    paths: dict[str, list[str]], files: Mapping[str, str], tasks: Collection[str]
) -> set[str]:
    """The outermost folders that hold a class, and not one student's work."""
    nested = {file: path for file, path in paths.items() if len(path) > 1}
    folders, tops = {path[0] for path in nested.values()}, {path[0] for path in paths.values()}
    if len(tops) == 1 and any(len(p) > 2 and p[0][-4:].lower() != ".zip" for p in nested.values()):
        return folders
    work = [(path, files[file]) for file, path in nested.items() if files[file]]
    outer = {(path[0], task) for path, task in work}
    inner = {(path[0], _plain_name(path[1:], tasks), task) for path, task in work}
    # Two files may be one student's versions, unless no other folder has their task, or they
    # are in folders of their own.
    apart = len(outer) == len({task for _, task in work}) or all(len(p) > 2 for p, _ in work)
    crowded = len(work) > 2 * len(outer) or (len(work) == 2 * len(outer) and apart)
    if crowded and 2 * len({(name, task) for _, name, task in inner}) > len(work):
        return folders
    students = {_plain_name(path, tasks) for path in paths.values()} - {""}
    known = Counter(folder for folder, name in {each[:2] for each in inner} if name in students)
    return {folder for folder, count in known.items() if count > 1}


def _plain_name(path: list[str], tasks: Collection[str]) -> str:
    """The outermost folder's name, or what a file's name holds beside that of its task."""
    if len(path) > 1 and not path[0].lower().endswith(".zip"):
        return path[0]
    name = re.sub(r"(?i)\.ipynb.*|\.\w{1,4}$", "", path[0])
    for task in sorted(tasks, key=len, reverse=True):
        name = re.sub(rf"(?<![^\W_]){re.escape(task)}(?![^\W_])", "", name)
    name = re.sub(r"\(\d+\)$|^Untitled\d*", "", name).strip("_- ")
    return "" if NOBODY.fullmatch(name) else name
