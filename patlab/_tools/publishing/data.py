"""Which of the files kept beside the notebooks belong in a released copy."""

import re
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from urllib.parse import unquote

from patlab._core.errors import UserError
from patlab._tools.notebooks import Notebook


def used_data(notebooks: Mapping[str, Notebook], data: Mapping[str, bytes]) -> set[str]:
    """The files that the notebooks name, and those that their Python modules name in turn."""
    texts = [(name, cell.source) for name, notebook in notebooks.items() for cell in notebook.cells]
    used = set[str]()
    while texts:
        user, text = texts.pop()
        for name in data.keys() - used:
            if _is_named(name, text, user):
                used.add(name)
                if name.endswith(".py"):
                    texts.append((name, data[name].decode(errors="replace")))
    return used


def choose_data(names: Collection[str], patterns: Sequence[str]) -> set[str]:
    """The files that names such as iris.csv, exercises/images or images/*.png stand for."""
    chosen = set()
    for word in patterns:
        path = word.replace("\\", "/").removeprefix("./").rstrip("/")
        found = {
            name
            for name in names
            for form in (name, name.partition("/")[2])
            if f"{form}/".startswith(f"{path}/") or fnmatchcase(form, path)
        }
        if not found:
            raise UserError(f"There is no data file {word} in notebooks/ or exercises/.")
        chosen |= found
    return chosen


def _is_named(name: str, text: str, user: str) -> bool:
    """Whether the text has the file's path in quotes, a link or a shell line, or imports it."""
    part, _, inner = name.partition("/")
    is_beside = user.startswith(f"{part}/")
    if is_beside and inner.endswith(".py"):
        module = re.escape(inner.removesuffix(".py").partition("/")[0])
        if re.search(rf"(?m)^\s*(from +|import +(.*, *)?){module}\b", text):
            return True
    folder = rf"(\.\./{part}/|\./|)" if is_beside else rf"\.\./{part}/"
    path = folder + re.escape(inner)
    pattern = rf"""(?m)["'`(<]{path}["'`)>#]|\]\({path} "|^\s*[%!].*\s{path}(\s|$)"""
    return bool(re.search(pattern, text) or re.search(pattern, unquote(text)))
