"""Folds that keep copies of a row, and the rows of a group, together.

Rows that must share a fold form a *unit*. Without copies or groups, each row is a unit.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from patlab._core.errors import UserError
from patlab._core.types import Data, Indices, Labels
from patlab.datasets import Dataset

MANY_UNITS = 2000  # past this, chance evens out the folds, and StratifiedGroupKFold is slow


def find_units(data: Dataset, folds: int) -> tuple[Indices, list[str]]:
    """The number of each row's unit, and notes on the repeated rows and the groups."""
    units, notes = _copies(data, folds)
    if data.groups is None:
        return units, notes
    groups = _numbered(data.groups.tolist())
    if (count := groups.max() + 1) < folds:
        raise UserError(
            f"{folds} folds need {folds} groups, but there are {count}. Use fewer folds."
        )
    notes.append(f"The rows of each of the {count:,} groups stay in one fold.")
    # A row that is in two groups joins them.
    size = len(units) + count
    links = sparse.coo_array((np.ones(len(units)), (units, len(units) + groups)), (size, size))
    joined = _numbered(connected_components(links, directed=False)[1][units].tolist())
    if joined.max() + 1 < max(folds, count / 2):
        return groups, [notes[-1], "Many groups have equal rows, which can be in different folds."]
    return joined, notes


def _copies(data: Dataset, folds: int) -> tuple[Indices, list[str]]:
    """Equal rows form a unit, unless they are so common that new data will have them too."""
    rows, classes = _row_numbers(data.X), _numbered(data.y.tolist())
    m, distinct = len(rows), rows.max() + 1
    if distinct == m:
        return rows, []
    pairs = _numbered(zip(rows.tolist(), classes.tolist()))
    is_half_a_class = 2 * np.bincount(pairs)[pairs] >= np.bincount(classes)[classes]
    common = np.isin(rows, rows[is_half_a_class]) | (distinct < folds or _few_possible_rows(data.X))
    units = _numbered(np.where(common, m + np.arange(m), rows).tolist())
    notes = []
    if copies := m - units.max() - 1:
        notes.append(
            f"Rows that repeat an earlier row's features: {copies:,}. Copies stay in one fold, "
            "so that no classifier is tested on a row that it was trained on."
        )
    if expected := units.max() + 1 - distinct:
        notes.append(
            f"Repeated rows that are treated as separate patterns: {expected:,}. Their values "
            "are so common that new data will repeat them too."
        )
    return units, notes


def _row_numbers(X: Data) -> Indices:
    """A number for each row, which is the same for equal rows."""
    if not sparse.issparse(X):
        return _numbered(row.tobytes() for row in np.where(np.isnan(X), np.nan, X + 0.0))  # no -0.0
    X = X.copy()
    X.sum_duplicates()
    X.eliminate_zeros()
    rows = map(slice, X.indptr, X.indptr[1:])
    return _numbered((X.indices[row].tobytes(), X.data[row].tobytes()) for row in rows)


def _few_possible_rows(X: Data) -> bool:
    """Whether there are five rows or more for each combination of the features' values."""
    combinations = 1
    for column in X.T.tocsr() if sparse.issparse(X) else X.T:
        combinations *= len(np.unique(column.toarray() if sparse.issparse(X) else column))
        if 5 * combinations > X.shape[0]:
            return False
    return True


def _numbered(values: Any) -> Indices:
    """0, 1, 2, ... in the order of first appearance, with one number for equal values."""
    return pd.Series(list(values), dtype=object).factorize(use_na_sentinel=False)[0]


def split(y: Labels, units: Indices, folds: int, seed: int) -> list[tuple[Indices, Indices]]:
    """Each fold's training and test rows. Units stay whole, and classes are spread evenly."""
    first = np.sort(np.unique(units, return_index=True)[1])  # a row of each unit
    if len(first) == len(y) or len(first) > MANY_UNITS:
        parts = StratifiedKFold(folds, shuffle=True, random_state=seed).split(first, y[first])
        tests = [np.isin(units, units[first[part]]) for _, part in parts]
        return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests]
    # The splitter's own shuffle spoils the stratification in some releases of scikit-learn.
    shuffled = np.random.default_rng(seed).permutation(units.max() + 1)[units]
    return list(StratifiedGroupKFold(folds).split(y, y, shuffled))
