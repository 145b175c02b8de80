"""Bringing a notebook's latest edition into a copy that a student has worked in."""

import copy
import re
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, combinations, islice, product

from patlab._tools.notebooks import FORMAT, Cell, Notebook, fingerprint, grading, stamp
from patlab._tools.publishing.editions import (
    Edition,
    Editions,
    by_key,
    cell_digest,
    cell_id,
    edition_of,
)
from patlab._tools.sheets import ANSWER, WRITTEN, defined_names, is_task, role

NEW, CHANGED, RESTORED, REMOVED = "New", "Changed", "Put back", "Removed"
HELD_BACK = "Correction held back, because you edited the cell"
UNSURE = "Kept a cell that differs from the course's, in case you edited it"
LEFT_OVER = "Kept your work from a part that was removed"
KINDS = (NEW, CHANGED, RESTORED, REMOVED, LEFT_OVER, UNSURE, HELD_BACK)
COURSE_TAGS = ("optional", "raises-exception")
MAX_GUESSES = 2000


def merge(
    work: Notebook, latest: Notebook, known: Editions, base: Edition | None
) -> tuple[Notebook, list[str]]:
    """The latest edition with the student's work in it, and what has changed, section by section.

    `base` is the edition that the work started from, or None if that is not known.
    """
    new = by_key(latest.cells)
    editions = [*known.values(), edition_of(latest.cells)]
    keys = _match(work.cells, new, editions, base)
    titles = dict(zip(new, _titles(latest.cells)))
    kept: dict[str, Cell] = {}
    following: dict[str | None, list[Cell]] = defaultdict(list)
    changes: list[tuple[str, str]] = []

    anchor = None
    for cell, key, title in zip(work.cells, keys, _titles(work.cells)):
        is_untouched = any(edition.get(key) == cell_digest(cell) for edition in editions)
        if key in new:
            anchor = key
            is_same = cell_digest(cell) == cell_digest(new[key])
            if is_same or not is_untouched:
                kept[key] = _carry_over(cell, new[key])
            if is_untouched and not is_same:
                changes.append((CHANGED, titles[key]))
            elif not is_same and base is None and not _is_for_answer(new[key]):
                changes.append((UNSURE, titles[key]))
            elif not is_same and base and base.get(key) != cell_digest(new[key]):
                changes.append((HELD_BACK, titles[key]))
        elif not is_untouched:
            following[anchor].append(copy.deepcopy(cell))
            changes += [(LEFT_OVER, title)] if key else []
        elif _heading(cell) and title not in titles.values():
            changes.append((REMOVED, title))
        elif title in titles.values():
            changes.append((CHANGED, title))

    present = {titles[key] for key in keys if key in new} | set(_titles(work.cells))
    for key in new:
        if key not in keys:
            kind = CHANGED if titles[key] in present else NEW
            changes.append((RESTORED if key in (base or {}) else kind, titles[key]))

    cells = [cell for key in new for cell in (kept.get(key, new[key]), *following[key])]
    merged = copy.deepcopy(work)
    # If no cell is left to follow, the student's come last, where they cannot stop a run.
    merged.cells = copy.deepcopy(following[None] + cells if anchor else cells + following[None])
    merged.metadata.patlab = {"format": FORMAT, **stamp(latest), "fingerprint": fingerprint(latest)}
    _give_ids(merged)
    sections = dict.fromkeys([*titles.values(), *_titles(work.cells)])
    return merged, [": ".join(change) for change in product(KINDS, sections) if change in changes]


def recover_edition(work: Notebook, latest: Notebook) -> Edition | None:
    """The edition that the work started from, if a guess at it has the fingerprint in the stamp.

    The first guess takes answers for edits, cells that the latest edition lacks for additions, and
    all else for the course's. Later guesses reverse that for one cell, then for two, and so on.
    """
    new = by_key(latest.cells)
    choices: list[tuple[list[Cell], list[Cell]]] = []  # the likelier original, and the other
    for cell, key in zip(work.cells, _match(work.cells, new, [edition_of(latest.cells)], None)):
        if key not in new:
            choices.append(([], [cell]))
        elif _is_for_answer(new[key]):
            choices.append(([new[key]], [cell]))
        else:
            choices.append(([_carry_over(cell, new[key])], [new[key]]))
    doubtful = [i for i, pair in enumerate(choices) if _texts(pair[0]) != _texts(pair[1])]
    reversals = chain.from_iterable(combinations(doubtful, n) for n in range(len(doubtful) + 1))
    guess = copy.copy(work)
    for reversal in islice(reversals, MAX_GUESSES):
        guess.cells = [cell for i, pair in enumerate(choices) for cell in pair[i in reversal]]
        if fingerprint(guess) == stamp(work).get("fingerprint"):
            return edition_of(guess.cells)
    return None


def _match(
    cells: list[Cell], new: dict[str, Cell], editions: list[Edition], base: Edition | None
) -> list[str]:
    """For each of the student's cells, the key of the course's cell that it is, or else ""."""
    keys = [""] * len(cells)
    handed_out = list(base or new)
    every_key = dict.fromkeys(chain(handed_out, new, *editions))
    by_id = {key: key for key in every_key} | {cell_id(c): k for k, c in new.items() if cell_id(c)}

    def claim(candidates: Callable[[int, Cell], Iterable[str | None]]) -> None:
        for index, cell in enumerate(cells):
            if not keys[index]:
                free = (k for k in candidates(index, cell) if k in every_key and k not in keys)
                keys[index] = next(free, None) or ""

    def same_text(index: int, cell: Cell) -> list[str]:
        text = cell_digest(cell)
        found = [key for key in every_key if any(e.get(key) == text for e in editions)]
        return sorted(found, key=lambda key: key not in same_place(index, cell))

    def same_function(index: int, cell: Cell) -> list[str]:
        names = defined_names(cell.source, functions_only=True)
        answers = [key for key in handed_out if key in new and role(new[key]) == ANSWER]
        return [key for key in answers if names & defined_names(new[key].source)]

    def same_place(index: int, cell: Cell) -> list[str]:
        before = keys[index - 1] if index else None
        after = [
            key for previous, key in zip([None, *handed_out], handed_out) if previous == before
        ]
        return [key for key in after if key in new and new[key].cell_type == cell.cell_type]

    claim(lambda _, cell: [by_id.get(cell_id(cell))])
    claim(lambda _, cell: [grading(cell).get("grade_id")])
    # Some editors drop ids and metadata, and some students replace an answer's cell by their own.
    claim(same_text)
    claim(same_function)
    claim(lambda i, cell: [key for key in same_place(i, cell) if _is_for_answer(new[key])])
    return keys


def _carry_over(cell: Cell, original: Cell) -> Cell:
    """The student's cell, with the identity and the role that the course gives it."""
    cell, course = copy.deepcopy(cell), original.metadata
    own_tags = [tag for tag in cell.metadata.pop("tags", None) or [] if tag not in COURSE_TAGS]
    cell.metadata.pop("nbgrader", None)
    cell.metadata = course | cell.metadata
    if tags := list(dict.fromkeys(course.get("tags", []) + own_tags)):
        cell.metadata.tags = tags
    if "attachments" in original and cell_digest(cell) == cell_digest(original):
        cell.attachments = original.attachments
    cell.id = original.get("id")
    return cell


def _give_ids(notebook: Notebook) -> None:
    """Give a fresh id to each cell that has none, or the same as an earlier cell."""
    notebook.nbformat, notebook.nbformat_minor = 4, 5
    taken = set()
    for cell in notebook.cells:
        if not isinstance(cell.get("id"), str) or cell.id in taken:
            cell.id = uuid.uuid4().hex[:8]
        taken.add(cell.id)


def _is_for_answer(cell: Cell) -> bool:
    return role(cell) in (ANSWER, WRITTEN) and not is_task(cell)


def _texts(cells: list[Cell]) -> list[str]:
    return [cell_digest(cell) for cell in cells if cell.source.strip()]


def _heading(cell: Cell) -> str | None:
    found = re.match(r"\s*#+ +(.+)", cell.source) if cell.cell_type == "markdown" else None
    return found[1].strip() if found else None


def _titles(cells: list[Cell]) -> list[str]:
    """For each cell, the heading that it stands under."""
    titles = ["the opening cells"]
    for cell in cells:
        titles.append(_heading(cell) or titles[-1])
    return titles[1:]
