"""One classifier on one fold."""

import copy
import pickle
import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV

from patlab._core.types import Data, Indices, Labels, Matrix
from patlab.comparison._classifiers import parameter_grid
from patlab.comparison._folds import split
from patlab.comparison._preparation import pipeline
from patlab.datasets import Dataset


# A pickled Comparison names this class and its module, so neither may be renamed.
@dataclass
class Trial:
    """The classifier's predictions for the fold's test patterns, with its times and size."""

    test: Indices
    predicted: Labels
    scores: Matrix | None  # a column for each class
    train_seconds: float
    test_seconds: float
    size: float
    tuned: Labels | None = None  # the predictions after a search within the training patterns
    note: str = ""


def run_fold(
    estimator: Any, data: Dataset, units: Indices, train: Indices, test: Indices, tune: bool
) -> Trial | str:
    """A Trial, or in a sentence why there is none."""
    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            trial = _run(estimator, data, train, test)
            if any(issubclass(warning.category, ConvergenceWarning) for warning in caught):
                trial.note = f"{trial.note} It stopped before converging.".strip()
            if tune and (search := grid_search(estimator, data, units, train)):
                trial.tuned = search.predict(data.X[test])
        return trial
    except Exception as error:  # one classifier's failure must not cost the others their rows
        kind = "" if type(error) is ValueError else f"{type(error).__name__}: "
        return kind + " ".join(str(error).split())[:200]


def _run(estimator: Any, data: Dataset, train: Indices, test: Indices) -> Trial:
    steps = pipeline(estimator, data)
    model, X_train, X_test = steps[-1], data.X[train], data.X[test]
    if len(steps) > 1:  # prepared apart, so that the times are the classifier's own
        X_train, X_test = (
            steps[:-1].fit_transform(X_train, data.y[train]),
            steps[:-1].transform(X_test),
        )
    start = time.perf_counter()
    model.fit(X_train, data.y[train])
    fitted = time.perf_counter()
    predicted = model.predict(X_test)
    done = time.perf_counter()
    if not set(np.ravel(predicted).tolist()) <= set(data.y.tolist()):
        raise ValueError("Its answers are not the classes, so it is no classifier.")
    scores = class_scores(model, X_test)
    note = f"On the best {X_test.shape[1]:,} features." if "select" in steps.named_steps else ""
    return Trial(test, predicted, scores, fitted - start, done - fitted, _size(model), note=note)


def class_scores(model: Any, X: Data) -> Matrix | None:
    """For each class, a column that ranks the patterns by how surely they belong to it."""
    # Probabilities round to 0 and 1, which loses the ranking, so two classes go by f(x).
    two = len(getattr(model, "classes_", ())) == 2
    if hasattr(model, "predict_proba") and not (two and hasattr(model, "decision_function")):
        return np.nan_to_num(model.predict_proba(X))
    if not hasattr(model, "decision_function"):
        return None
    f = np.nan_to_num(model.decision_function(X))
    if f.ndim == 1:
        return np.column_stack([-f, f])
    # A pattern far from every class has low values throughout. What compares from one pattern
    # to the next is a class's margin over the best of the other classes.
    second, best = np.sort(f, axis=1)[:, -2:].T[:, :, None]
    return f - np.where(f == best, second, best)


def _size(model: Any) -> float:
    """The bytes that storing the model takes, without the record of its training."""
    try:
        return len(pickle.dumps(_without_history(model)))
    except (pickle.PicklingError, AttributeError, TypeError):  # it holds a lambda, say
        return np.nan


def _without_history(part: Any) -> Any:
    """A shallow copy of a model, and of the models inside it, that cannot replay its training."""
    if isinstance(part, list):
        return [_without_history(member) for member in part]
    if not isinstance(part, BaseEstimator):
        return part
    bare = copy.copy(part)
    for name, value in vars(part).items():
        vars(bare)[name] = None if name in ("history_", "_recorder") else _without_history(value)
    return bare


def grid_search(
    estimator: Any, data: Dataset, units: Indices, train: Indices
) -> GridSearchCV | None:
    """A search that is fitted on the training rows, or None if there is nothing to search."""
    grid = {f"model__{k}": v for k, v in parameter_grid(estimator, data.X.shape[1]).items()}
    y, units = data.y[train], units[train]
    smallest = min(len(np.unique(units[y == label])) for label in np.unique(y))
    if not grid or smallest < 2:
        return None
    folds = split(y, units, min(3, smallest), seed=0)
    return GridSearchCV(pipeline(estimator, data), grid, cv=folds, n_jobs=1).fit(data.X[train], y)
