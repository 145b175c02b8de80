"""Who entered, and which of their files counts."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from patlab._core.errors import UserError
from patlab._tools.challenge.entries import Entry, read_entry
from patlab._tools.challenge.key import EXAMPLE, TEST, TRAIN, Key
from patlab._tools.grading.students import (
    BLACKBOARD,
    Sender,
    identify,
    shared_start,
    with_username,
    without_prefix,
)
from patlab._tools.grading.submissions import Kind, Refused, Submission, collect

TABLES = Kind("table", r"\.(csv|tsv|txt|xlsx)$")
NOT_NAMES = ("entry", "entries", "example_entry", "predictions", "public", "starter")


@dataclass
class Entrant:
    """A student or a team. If no file could be scored, `entry` is None and the notes say why."""

    name: str
    sender: Sender
    file: str
    entry: Entry | None
    notes: list[str]


def entrants(export: Path, key: Key, encoding: str | None) -> list[Entrant]:
    """Everybody who has a file in the export."""
    files = collect(export, encoding, TABLES)
    senders = _senders(files)
    people = defaultdict(list)
    for each in files:
        sender = senders[each.file]
        people[sender.name or each.file, sender.id].append(each)
    namesakes = Counter(name for name, _ in people)
    return [
        _entrant(
            f"{name} ({number})" if namesakes[name] > 1 and number else name, own, senders, key
        )
        for (name, number), own in people.items()
    ]


def _senders(files: list[Submission]) -> dict[str, Sender]:
    tasks = {each.file: "entry" if _may_be_entry(each) else "" for each in files}
    senders = identify(tasks, NOT_NAMES)
    titled = {file: sender for file, sender in senders.items() if sender.platform == BLACKBOARD}
    names = {sender.name for sender in titled.values()}
    title = shared_start(names, "_")
    titles = [f"{title}_"] if title and len(names) > 1 else []
    return senders | {file: with_username(sender, titles) for file, sender in titled.items()}


def _own_name(file: Submission) -> str:
    return without_prefix(file.file.rpartition("/")[2])[-1]


def _may_be_entry(file: Submission) -> bool:
    return TABLES.matches(file.file) and _own_name(file) not in (TRAIN, TEST, EXAMPLE)


def _entrant(name: str, files: list[Submission], senders: dict[str, Sender], key: Key) -> Entrant:
    """The last file that can be scored counts: by the platform's order, and then by name."""
    tables = [each for each in files if TABLES.matches(each.file)]
    files = [each for each in tables if _may_be_entry(each)] or tables or files
    files.sort(key=lambda each: (senders[each.file].order, each.file), reverse=True)
    faults = list[str]()
    for each in files:
        try:
            content = each.read()
            if not tables:
                raise UserError("It is not a CSV or xlsx file.")
            entry = read_entry(content, key)
        except (Refused, UserError) as error:
            faults.append(f"{_own_name(each)}: {error.args[-1]}")
            continue
        choice = [f"Of {len(files)} files, {_own_name(each)} counts."] if len(files) > 1 else []
        return Entrant(
            name, senders[each.file], each.file, entry, choice + faults[:3] + entry.notes
        )
    return Entrant(name, senders[files[0].file], files[0].file, None, faults[:3])
