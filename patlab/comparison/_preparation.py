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
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, OneHotEncoder, StandardScaler
from sklearn.utils import check_array, get_tags

from patlab._core.errors import UserError
from patlab._core.types import Data, Matrix
from patlab._core.validation import as_labels
from patlab.datasets import Dataset
from patlab.learners import C45Classifier

MAX_DENSE = 20_000_000  # values that a sparse matrix may be spread into, for one classifier
MAX_CLASSES = 100
MAX_CATEGORIES = 50  # columns for one feature; its rarest values share the last
FEW = 15  # patterns, below which a class's error rate is hardly known


def as_dataset(data: Data, y: Data) -> Dataset:
    """A checked Dataset from one, or from an array or a data frame and its labels."""
    if isinstance(data, str | os.PathLike):
        raise UserError("Read the file first: compare(read_table(path)).")
    if isinstance(y, str):
        raise UserError(f"y must be the labels, not their name: try y = frame.pop({y!r}).")
    if isinstance(y, dict) or (isinstance(y, list) and y and hasattr(y[0], "fit")):
        raise UserError("The second argument is y. Give classifiers as estimators=...")
    if isinstance(data, pd.DataFrame):
        data = _from_any_frame(data)
    X = data.X if isinstance(data, Dataset) else data
    y = data.y if y is None and isinstance(data, Dataset) else y
    if y is None:
        raise UserError("There are no labels: give a Dataset that has them, or X and y.")
    try:
        X = check_array(X, accept_sparse="csr", dtype=float, ensure_all_finite="allow-nan")
    except ValueError as error:
        cause = str(error).splitlines()[0].rstrip(":.")  # the other lines print the array
        raise UserError(
            f"X must be a matrix of numbers, with a row for each pattern. {cause}."
        ) from None
    y = as_labels("y", y)
    if len(y) != X.shape[0]:
        raise UserError(f"X and y differ in length: {X.shape[0]} and {len(y)}.")
    if isinstance(data, Dataset):
        return replace(data, X=X, y=y)
    return Dataset(X, y, [f"x{i + 1}" for i in range(X.shape[1])], "")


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

    rare, few = counts < folds, (folds <= counts) & (counts < FEW)
    if np.sum(~rare) < 2:
        raise UserError(
            f"{folds} folds need two classes with at least {folds} patterns each, "
            f"but the classes and their sizes are {sizes(counts > 0)}."
        )
    notes = []
    if rare.any():
        notes.append(f"Left out, as too rare for {folds} folds: class {sizes(rare)}.")
    if few.any():
        notes.append(f"Rare, so the balanced error is rough: class {sizes(few)}.")
    rows = np.isin(data.y, classes[~rare])
    y = data.y[rows].astype(str) if fractional else data.y[rows]  # grades such as 1.5 are names
    return replace(data, X=data.X[rows], y=y), notes


def feature_warnings(data: Dataset) -> list[str]:
    """Notes on features that are the target under another name, or are hardly categories."""
    if sparse.issparse(data.X):
        return []
    _, first, labels = np.unique(data.y, return_index=True, return_inverse=True)
    typical = data.X[first]  # one pattern of each class
    notes = [
        f"{data.feature_names[i]!r} has one value for each class. Is it a copy of the target?"
        for i in np.flatnonzero(np.equal(data.X, typical[labels]).all(axis=0))
        if len(set(typical[:, i])) == len(first)
    ]
    return notes[:5] + [
        f"{data.feature_names[i]!r} is text with {len(names):,} values, each taken as a category."
        for i, names in data.categories.items()
        if len(names) > min(MAX_CATEGORIES, len(data.y) / 2)
    ]


def preprocessor(data: Dataset) -> Any:
    """Impute missing values by the median, standardise, and one-hot encode categories."""
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    if sparse.issparse(data.X):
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
    estimator, steps = clone(estimator), []
    if not isinstance(estimator, C45Classifier):
        steps.append(("prepare", preprocessor(data)))
    elif estimator.categorical_features is None and data.categories:
        estimator.set_params(categorical_features=list(data.categories))
    if sparse.issparse(data.X) and not get_tags(estimator).input_tags.sparse:
        if np.prod(data.X.shape, dtype=float) > MAX_DENSE:
            raise ValueError(
                f"It needs dense data, and the limit for that is {MAX_DENSE:,} values."
            )
        steps.append(("densify", FunctionTransformer(dense)))
    return Pipeline([*steps, ("model", estimator)])


def dense(X: Data) -> Matrix:
    return X.toarray() if sparse.issparse(X) else X
