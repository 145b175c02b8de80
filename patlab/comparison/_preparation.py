"""Getting a data set ready: once for the whole comparison, and again inside every fold."""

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

from patlab._errors import UserError
from patlab._typing import Data, Matrix
from patlab.datasets import Dataset
from patlab.datasets._dataset import from_frame
from patlab.evaluation._inputs import as_labels
from patlab.learners import C45Classifier

MAX_DENSE = 20_000_000  # values that a sparse matrix may be spread into, for one classifier
MAX_CLASSES = 100
FEW = 15  # patterns, below which a class's error rate is hardly known


def as_dataset(data: Data, y: Data) -> Dataset:
    """A checked Dataset from one, or from an array or a data frame and its labels."""
    if isinstance(data, pd.DataFrame):
        words = [name for name in data if not pd.api.types.is_numeric_dtype(data[name])]
        data = from_frame(data.astype(dict.fromkeys(words, "category")))
    X = data.X if isinstance(data, Dataset) else data
    y = data.y if y is None and isinstance(data, Dataset) else y
    if y is None:
        raise UserError("There are no labels: give a Dataset that has them, or X and y.")
    try:
        X = check_array(X, accept_sparse="csr", dtype=float, ensure_all_finite="allow-nan")
    except ValueError as error:
        raise UserError(str(error)) from None
    y = as_labels("y", y)
    if len(y) != X.shape[0]:
        raise UserError(f"X and y differ in length: {X.shape[0]} and {len(y)}.")
    if isinstance(data, Dataset):
        return replace(data, X=X, y=y)
    return Dataset(X, y, [f"x{i + 1}" for i in range(X.shape[1])], "")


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
        return ", ".join(f"{c} ({n})" for c, n in zip(classes[chosen][:10], counts[chosen]))

    rare, few = counts < folds, (folds <= counts) & (counts < FEW)
    if np.sum(~rare) < 2:
        raise UserError(
            f"{folds} folds need two classes with at least {folds} patterns each, "
            f"but the classes and their sizes are {sizes(counts > 0)}."
        )
    notes = [f"Left out, as too rare for {folds} folds: class {sizes(rare)}."] * bool(rare.any())
    notes += [f"Rare, so the balanced error is rough: class {sizes(few)}."] * bool(few.any())
    rows = np.isin(data.y, classes[~rare])
    y = data.y[rows].astype(str) if fractional else data.y[rows]  # grades such as 1.5 are names
    return replace(data, X=data.X[rows], y=y), notes


def preparer(data: Dataset) -> Any:
    """Fill gaps with the median, standardise, and give each category a column of its own."""
    fill = SimpleImputer(strategy="median", keep_empty_features=True)
    if sparse.issparse(data.X):
        numbers = make_pipeline(fill, MaxAbsScaler())  # centring would fill in the zeros
    else:
        numbers = make_pipeline(fill, StandardScaler())
    if not data.categories or sparse.issparse(data.X):
        return numbers
    one_each = OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=50)
    return ColumnTransformer([("categories", one_each, list(data.categories))], remainder=numbers)


def pipeline(estimator: Any, data: Dataset) -> Pipeline:
    """The classifier behind all that must be fitted to a fold's training patterns alone."""
    estimator, steps = clone(estimator), []
    if not isinstance(estimator, C45Classifier):
        steps.append(("prepare", preparer(data)))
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
