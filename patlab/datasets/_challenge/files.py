"""Reading and checking a folder of files in the challenges' own formats."""

import re
from pathlib import Path

import numpy as np
from scipy import sparse

from patlab._core.errors import UserError
from patlab._core.files import to_text
from patlab._core.types import Data, Indices
from patlab.datasets._challenge.tasks import SPLITS, Task
from patlab.datasets._dataset import Dataset

ORIGIN = "origin.txt"  # a download's note on where it came from, which joins the description


def read_split(folder: Path, task: Task, split: str) -> Dataset:
    """One split, or a UserError that names the damaged file and what is wrong with it."""
    rows, positives, total = expected(folder, task, split)
    name = task.file(split, "data")
    try:
        X = parse_patterns(_lines(folder / name), task)
        # Where no check-sum pins the release, allow for a valid split rounded the other way.
        slack = int(total is None and split == "valid")
        _require("patterns", X.shape[0], rows, slack)
        _require("as the sum of its values", X.sum(), total, slack=0.5)
        name = task.file(split, "labels")
        y = parse_labels(_lines(folder / name))
        _require("labels", len(y), X.shape[0])
        _require("positive labels", np.sum(y == 1), positives)
    except (ValueError, OverflowError) as error:
        raise UserError(f"{name} is damaged: {error}") from None
    notes = [
        f"{task.name} ({task.domain}), the {split} split. From the {task.challenge}, "
        "prepared by Isabelle Guyon and colleagues.",
        task.thanks,
        *(_lines(folder / ORIGIN) if (folder / ORIGIN).is_file() else []),
    ]
    return Dataset(X, y, [f"x{i + 1}" for i in range(task.width)], " ".join(filter(None, notes)))


def expected(folder: Path, task: Task, split: str) -> tuple[int, int | None, float | None]:
    """The patterns, the positive ones and the sum of all values, as far as they are known.

    A .param file has the last word, since some tasks were released more than once.
    """
    if (folder / task.param).is_file():
        text = "\n".join(_lines(folder / task.param))
        line = rf"(?im)^{split}\s+(\d+)\s+\d+\s+(\d+)\s+(\d+\.?\d*)\s*$"
        if found := re.search(line, text):
            return int(found[2]), int(found[1]), float(found[3])
    i = SPLITS.index(split)
    return task.rows[i], None, task.sums[i] if task.sums else None


def parse_patterns(lines: list[str], task: Task) -> Data:
    """A pattern from each line: all its values, `index:value` pairs, or bare indices from 1."""
    if not any(line.strip() for line in lines):
        raise ValueError("it is empty.")
    if task.form == "dense":
        try:
            X = np.loadtxt(lines, ndmin=2, comments=None)
        except ValueError:
            raise ValueError(f"not every line holds {task.width:,} numbers.") from None
        _require("features", X.shape[1], task.width)
        values = X
    else:
        rows = [line.split() for line in lines]
        entries = [entry for row in rows for entry in row]
        if task.form == "binary":
            columns, values = np.array(entries, dtype=int), np.ones(len(entries))
        else:
            pairs = [entry.partition(":") for entry in entries]
            columns = np.array([pair[0] for pair in pairs], dtype=int)
            values = np.array([pair[2] for pair in pairs], dtype=float)
        if columns.min() < 1 or columns.max() > task.width:
            raise ValueError(f"it has an index that is not from 1 to {task.width:,}.")
        starts = np.cumsum([0, *map(len, rows)])
        positions = (columns - 1).astype(np.int32), starts.astype(np.int32)  # as libsvm needs
        X = sparse.csr_array((values, *positions), (len(rows), task.width))
        X.sum_duplicates()
    if not np.isfinite(values).all():
        raise ValueError("it has a value that is not a finite number.")
    return X


def parse_labels(lines: list[str]) -> Indices:
    y = np.array(" ".join(lines).split(), dtype=float)
    if set(y) != {-1, 1}:
        raise ValueError("its labels should be -1 and 1, with some of each.")
    return y.astype(int)


def _lines(path: Path) -> list[str]:
    text, _ = to_text(path.read_bytes())
    return text.splitlines()


def _require(what: str, found: float, wanted: float | None, slack: float = 0) -> None:
    if wanted is not None and abs(found - wanted) > slack:
        raise ValueError(f"it has {found:,.0f} {what}, and should have {wanted:,.0f}.")
