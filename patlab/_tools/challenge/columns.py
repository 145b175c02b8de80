"""The public columns: features and probes, their names, and their values as text."""

import re

import numpy as np
import pandas as pd

from patlab._core.types import Data, Mask
from patlab._tools.grading.spreadsheets import FORMULA, to_number
from patlab.datasets import Dataset


def as_text(text: str) -> str:
    """With an apostrophe before it if a spreadsheet would take it for a formula."""
    return f"'{text}" if FORMULA.match(text) and to_number(text) is None else text


def cells_of(data: Dataset, hide: bool, rng: np.random.Generator) -> Data:
    """Every value as text. A number has one spelling, whichever it had in the organiser's file."""
    cells = np.empty(data.X.shape, object)
    for j, column in enumerate(data.X.T):
        codes, values = pd.factorize(column + 0.0)  # adding 0 turns -0 into 0
        if j not in data.categories:
            texts = [repr(value).removesuffix(".0") for value in values.tolist()]
        elif hide:
            texts = [f"c{number + 1}" for number in rng.permutation(len(values))]
        else:
            texts = [as_text(data.categories[j][int(value)]) for value in values]
        cells[:, j] = np.array([*texts, ""], object)[codes]  # a missing value has the code -1
    return cells


def probes_like(cells: Data, count: int, is_test: Mask, rng: np.random.Generator) -> Data:
    """Copies of the real columns with their rows shuffled, so that they say nothing of the class.

    Each set of copies is shuffled as a whole, within the training rows and within the test rows.
    It then has the same values, correlations and repeated rows as the real set, in both files.
    """
    m, n = cells.shape
    probes = np.empty((m, count), object)
    for start in range(0, count, n):
        rows = np.arange(m)
        for side in (is_test, ~is_test):
            rows[side] = rng.permutation(rows[side])
        probes[:, start : start + n] = cells[np.ix_(rows, rng.permutation(n)[: count - start])]
    return probes


def usable_names(names: list[str]) -> list[str]:
    """Distinct names that an entry can list with semicolons, and that leave `id` to the rows."""
    taken = {"id": None}
    for name in names:
        name = as_text(re.sub(r"[;\s]+", " ", name).strip())
        while name in taken:
            name += "_"
        taken[name] = None
    return list(taken)[1:]
