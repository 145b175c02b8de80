"""Warnings of features that can spoil a comparison."""

import numpy as np
import pandas as pd
from scipy import sparse

from patlab._core.types import Indices, Vector
from patlab.comparison._preparation import MAX_CATEGORIES, commonest, dense
from patlab.datasets import Dataset


def feature_warnings(data: Dataset, units: Indices) -> list[str]:
    """Notes on features that give the class away, are identifiers, or are hardly categories."""
    # One row for each class of a unit, shuffled, so that copies and a sorted file prove nothing.
    labels = np.unique(data.y, return_inverse=True)[1]
    rows = np.flatnonzero(~pd.DataFrame({"unit": units, "label": labels}).duplicated())
    rows = np.random.default_rng(0).permutation(rows)
    columns = commonest(data.X, 100) if sparse.issparse(data.X) else np.arange(data.X.shape[1])
    leaks, others = [], []
    for i, x in zip(columns, dense(data.X[:, columns]).T):
        name, categories = repr(data.feature_names[i]), data.categories.get(i, [])
        if is_copy_of_target(x, labels):
            leaks.append(f"{name} has one value for each class. Is it a copy of the target?")
        elif len(categories) > min(MAX_CATEGORIES, len(x) / 2):
            others.append(
                f"{name} is text with {len(categories):,} values, each taken as a category. "
                "If it is an identifier, drop it, or name it as the groups."
            )
        elif not categories and is_identifier(x):
            others.append(
                f"{name} looks like an identifier or a row number. If it is one, drop it: "
                "it can predict the class in a sorted file, but not in new data."
            )
        elif gives_away(x[rows], labels[rows], bool(categories), len(columns)):
            leaks.append(
                f"{name} alone gives the class of almost every pattern. If it is known only "
                "after the class is, that is target leakage: drop it."
            )
    return leaks[:5] + others[:5]


def is_copy_of_target(x: Vector, labels: Indices) -> bool:
    typical = x[np.unique(labels, return_index=True)[1]]  # one pattern of each class
    return bool((x == typical[labels]).all()) and len(set(typical)) == len(typical)


def is_identifier(x: Vector) -> bool:
    """Whole numbers, nearly all different, that mostly rise from row to row or leave few gaps."""
    if len(x) < 20 or (x % 1).any() or (distinct := len(np.unique(x))) < 0.9 * len(x):
        return False
    return bool(np.mean(np.diff(x) > 0) > 0.85 or np.ptp(x) < 1.1 * distinct)


def gives_away(x: Vector, labels: Indices, categorical: bool, n_features: int) -> bool:
    """Whether, in the order of x, the class changes 25 times less often than it would by chance.

    With two equal classes, that allows about one exception in a hundred patterns.
    """
    order = np.argsort(x, kind="stable")  # missing values come last, so they can give it away too
    changes, shares = np.diff(labels[order]) != 0, np.bincount(labels) / len(labels)
    needed = len(shares) - 1
    if categorical:  # categories have no order, so only a change within one counts
        changes, needed = changes[np.diff(np.nan_to_num(x[order], nan=-1)) == 0], 0
    by_chance = len(changes) * (1 - shares @ shares) - needed
    # Among few patterns and many features, one feature can sort the classes by luck.
    return bool(by_chance > 12 + np.log2(n_features) and changes.sum() - needed <= by_chance / 25)
