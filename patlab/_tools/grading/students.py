"""Whose file is it? Learning platforms say so in the names of files and folders."""

import re
from collections import Counter
from collections.abc import Collection

from patlab._tools.grading.papers import Paper, Sender

PLATFORMS = {
    "moodle": r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_.*",
    "blackboard": r".+_(?P<name>(?P<id>[^_]+))_attempt_\d{4}-.*",
    "brightspace": r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- .*",
    "canvas": r"(?P<name>.*?\D)(?P<late>_LATE|_late)?_(?P<id>\d{3,})_\d{3,}_.*",
}


def name_students(papers: list[Paper], sheets: Collection[str]) -> None:
    """Set each paper's student. Namesakes keep the platform's number, so feedback stays apart."""
    paths = [_parts(paper.file, sheets) for paper in papers]
    while _is_wrapper(paths, papers):
        paths = [path[1:] for path in paths]
    people = [_person(path, sheets) for path in paths]
    namesakes = Counter(name for name, _ in set(people))
    for paper, path, (name, number) in zip(papers, paths, people):
        platform = next((p for p, form in PLATFORMS.items() if re.fullmatch(form, path[0])), "")
        late = platform == "canvas" and "_late_" in path[0].lower()
        paper.sender = Sender(name, platform, number, late, path[0])
        paper.student = f"{name} ({number})" if number and namesakes[name] > 1 else name


def _parts(file: str, sheets: Collection[str]) -> list[str]:
    """The path down to the file or the student's own zip, without folders named for a sheet."""
    *folders, last = re.sub(r"(?i)(\.zip)/.*", r"\1", file).split("/")
    return [folder for folder in folders if folder.strip(".") and folder not in sheets] + [last]


def _is_wrapper(paths: list[list[str]], papers: list[Paper]) -> bool:
    """Whether one folder holds the whole class, and is not the folder of a class of one."""
    inside = [(path, paper) for path, paper in zip(paths, papers) if len(path) > 1]
    if len(inside) < len(paths) or len({path[0] for path in paths}) != 1 or _match(paths[0][0]):
        return False
    repeats = Counter(paper.sheet for paper in papers if paper.sheet)
    return (
        any(len(path) > 2 or _match(path[1]) for path in paths)
        or max(repeats.values(), default=0) > 1
    )


def _match(name: str) -> re.Match[str] | None:
    return next((found for form in PLATFORMS.values() if (found := re.fullmatch(form, name))), None)


def _person(path: list[str], sheets: Collection[str]) -> tuple[str, str]:
    if found := _match(path[0]):
        return found["name"], found["id"]
    if len(path) > 1:
        return path[0], ""
    stem = name = re.sub(r"(?i)\.ipynb.*|\.\w{1,4}$", "", path[0])
    for sheet in sorted(sheets, key=len, reverse=True):
        name = name.replace(sheet, "")
    return re.sub(r"\(\d+\)$", "", name).strip("_- ") or stem or path[0], ""
