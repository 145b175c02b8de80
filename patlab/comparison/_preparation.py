"""Preprocessing: once for the whole comparison, and again inside every fold."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    OneHotEncoder,
    StandardScaler,
    normalize,
)
from sklearn.utils import check_array, get_tags

from patlab._core.errors import UserError
from patlab._core.types import Data, Indices, Matrix
from patlab._core.validation import as_labels
from patlab.datasets import Dataset
from patlab.learners import C45Classifier
from patlab.selection import FilterSelector, signal_to_noise

MAX_DENSE = 20_000_000  # values that a sparse matrix may be spread into, for one classifier
MAX_SPREAD = 1000  # columns of a mostly zero matrix that such a classifier gets
MAX_CLASSES = 100
MAX_CATEGORIES = 50  # columns for one feature; its rarest values share the last
TEXT_LENGTH = 5  # of each row of word counts, after scaling
FEW = 15  # patterns, below which a class's error rate is hardly known; more beside a large class


def as_dataset(data: Data, y: Data, groups: Data) -> Dataset:
    """A checked Dataset from one, or from an array or a data frame and its labels."""
    if isinstance(data, str | os.PathLike):
        raise UserError("Read the file first: compare(read_table(path)).")
    if isinstance(y, str):
        raise UserError(f"y must be the labels, not their name: try y = frame.pop({y!r}).")
    if isinstance(y, dict) or (isinstance(y, list) and y and hasattr(y[0], "fit")):
        raise UserError("The second argument is y. Give classifiers as estimators=...")
    data = as_patterns(data)
    if y is None and data.y is None:
        raise UserError("There are no labels: give a Dataset that has them, or X and y.")
    if y is not None:
        data = replace(data, y=y, spellings=None)
    y, m = as_labels("y", data.y), data.X.shape[0]
    if len(y) != m:
        raise UserError(f"X and y differ in length: {m} and {len(y)}.")
    groups = data.groups if groups is None else groups
    if groups is not None and np.shape(groups) != (m,):
        raise UserError(f"groups must hold the group of each of the {m:,} patterns.")
    return replace(data, y=y, groups=None if groups is None else np.asarray(groups))


def as_patterns(data: Data) -> Dataset:
    """A Dataset whose X is checked, from one, or from an array or a data frame."""
    if isinstance(data, pd.DataFrame):
        data = _from_any_frame(data)
    X = data.X if isinstance(data, Dataset) else data
    try:
        X = check_array(X, accept_sparse="csr", dtype=float, ensure_all_finite="allow-nan")
    except ValueError as error:
        cause = str(error).splitlines()[0].rstrip(":.")  # the other lines print the array
        raise UserError(
            f"X must be a matrix of numbers, with a row for each pattern. {cause}."
        ) from None
    if isinstance(data, Dataset):
        return replace(data, X=X)
    return Dataset(X, None, default_names(X.shape[1]), "")


def default_names(n: int) -> list[str]:
    return [f"x{i + 1}" for i in range(n)]


def _from_any_frame(frame: pd.DataFrame) -> Dataset:
    """Text becomes categories. Dates are refused, for each would be a category of its own."""
    frame = frame.infer_objects()
    if dates := list(frame.select_dtypes(["datetime", "datetimetz", "timedelta"])):
        raise UserError(f"The column {dates[0]!r} holds times. Drop it, or turn it into numbers.")
    words = [name for name, kind in frame.dtypes.items() if not pd.api.types.is_numeric_dtype(kind)]
    return Dataset._from_frame(frame.astype(dict.fromkeys(words, "category")))


def usable_classes(data: Dataset, folds: int) -> tuple[Dataset, list[str]]:
    """Refuse a target that is not classes, and leave out any class too rare for every fold."""
    classes, counts = np.unique(data.y, return_counts=True)
    fractional = classes.dtype.kind == "f" and (classes % 1).any()
    if len(classes) > MAX_CLASSES or (
        len(classes) > (10 if fractional else 20) and np.median(counts) < 10
    ):
        raise UserError(
            f"The target has {len(classes):,} different values, so it looks like a measurement "
            "and not a class. Name another target, or cut this one into a few ranges."
        )

    def sizes(chosen: Any) -> str:
        each = [f"{label} ({count})" for label, count in zip(classes[chosen], counts[chosen])]
        return ", ".join(each[:10]) + (f" and {len(each) - 10} more" if each[10:] else "")

    rare = counts < folds
    few = ~rare & (counts < np.clip(counts.max() / 20, FEW, 100))
    if np.sum(~rare) < 2:
        raise UserError(
            f"{folds} folds need two classes with at least {folds} patterns each, "
            f"but the classes and their sizes are {sizes(counts > 0)}."
        )
    notes = []
    if rare.any():
        notes.append(f"Left out, as too rare for {folds} folds: class {sizes(rare)}.")
    if data.groups is not None:
        alone = ~rare & [len(set(data.groups[data.y == label])) == 1 for label in classes]
        if alone.any():
            notes.append(f"Left out, as found in one group only: class {sizes(alone)}.")
        rare, few = rare | alone, few & ~alone
        if np.sum(~rare) < 2:
            raise UserError(
                "A class must be in two groups, to be learnt in one and tested in another. "
                f"These are in one group only: class {sizes(alone)}."
            )
    if few.any():
        notes.append(
            f"A rare class makes the balanced error rough, because a few patterns decide it. "
            f"These are rare, with their sizes in brackets: class {sizes(few)}."
        )
    rows = np.isin(data.y, classes[~rare])
    y = data.y[rows].astype(str) if fractional else data.y[rows]  # grades such as 1.5 are names
    groups = None if data.groups is None else data.groups[rows]
    return replace(data, X=data.X[rows], y=y, groups=groups), notes


def used_columns(X: Data) -> Indices:
    """Every column, except those of a sparse matrix in which nothing is stored."""
    return np.unique(X.indices) if sparse.issparse(X) and X.nnz else np.arange(X.shape[1])


def without_empty_columns(data: Dataset) -> Dataset:
    """The same patterns, in a matrix that has no more columns than stored values."""
    used = used_columns(data.X)
    categories = {j: data.categories[i] for j, i in enumerate(used) if i in data.categories}
    names = [data.feature_names[i] for i in used]
    return replace(data, X=data.X[:, used], feature_names=names, categories=categories)


def commonest(X: Data, count: int) -> Indices:
    """The columns of a sparse matrix that hold the most values."""
    return np.argsort(-np.bincount(X.indices, minlength=X.shape[1]), kind="stable")[:count]


def is_mostly_zero(X: Data) -> bool:
    return sparse.issparse(X) and X.nnz < 0.2 * X.shape[0] * X.shape[1]


def is_text(X: Data) -> bool:
    """Whether X looks like counts of words: many features, mostly zero and never negative."""
    return is_mostly_zero(X) and X.shape[1] >= 100 and not (X.data < 0).any()


def missing_as_zero(X: Data) -> Data:
    """In a matrix that is mostly zero, that is the median of nearly every column."""
    X = X.copy()
    X.data[np.isnan(X.data)] = 0
    return X


def scale_rows(X: Data) -> Data:
    """Damp repeated words by a square root, and give long and short documents the same length.

    A length of 1 would make the values so small that the default penalties would underfit.
    """
    return TEXT_LENGTH * normalize(X.sign().multiply(abs(X).sqrt()))


def preprocessor(data: Dataset) -> Any:
    """Impute missing values by the median, standardise, and one-hot encode categories."""
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    if is_mostly_zero(data.X):
        imputer = FunctionTransformer(missing_as_zero)
    if is_text(data.X):
        numbers = make_pipeline(imputer, FunctionTransformer(scale_rows))
    elif sparse.issparse(data.X):
        numbers = make_pipeline(imputer, MaxAbsScaler())  # centring would fill in the zeros
    else:
        numbers = make_pipeline(imputer, StandardScaler())
    if not data.categories or sparse.issparse(data.X):
        return numbers
    one_hot = OneHotEncoder(
        handle_unknown="ignore", sparse_output=False, max_categories=MAX_CATEGORIES
    )
    return ColumnTransformer([("categories", one_hot, list(data.categories))], remainder=numbers)


def pipeline(estimator: Any, data: Dataset) -> Pipeline:
    """The classifier after its preprocessing, so that both see only the training patterns."""
    estimator, steps, (m, n) = clone(estimator), list[tuple[str, Any]](), data.X.shape
    needs_dense = sparse.issparse(data.X) and not get_tags(estimator).input_tags.sparse
    if needs_dense and is_mostly_zero(data.X) and n > MAX_SPREAD:
        n = MAX_SPREAD
        steps.append(("fill", FunctionTransformer(missing_as_zero)))
        steps.append(("select", FilterSelector(signal_to_noise, n)))
    if not isinstance(estimator, C45Classifier):
        steps.append(("prepare", preprocessor(data)))
    elif estimator.categorical_features is None and data.categories and not steps:
        estimator.set_params(categorical_features=list(data.categories))
    if needs_dense:
        if m * n > MAX_DENSE:
            raise ValueError(
                f"It needs dense data, and the limit for that is {MAX_DENSE:,} values."
            )
        steps.append(("densify", FunctionTransformer(dense)))
    return Pipeline([*steps, ("model", estimator)])


def dense(X: Data) -> Matrix:
    return X.toarray() if sparse.issparse(X) else X
