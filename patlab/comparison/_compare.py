"""Cross-validate many classifiers on the same folds."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.pipeline import Pipeline
from tqdm import tqdm

from patlab._core.errors import UserError
from patlab._core.types import Data, Labels, Matrix, Seed
from patlab._core.validation import check_integer, generator
from patlab.comparison._classifiers import BASELINE, course_classifiers, too_slow
from patlab.comparison._columns import TrainingColumns
from patlab.comparison._folds import find_units, split
from patlab.comparison._predictions import check_unused, write_predictions
from patlab.comparison._preparation import (
    as_dataset,
    is_text,
    pipeline,
    usable_classes,
    without_empty_columns,
)
from patlab.comparison._recommendation import Recommendation, recommend
from patlab.comparison._report import as_text, check_destination, write_page
from patlab.comparison._standing import Standing, summarise
from patlab.comparison._trial import grid_search, run_fold
from patlab.comparison._warnings import feature_warnings
from patlab.datasets import Dataset


class Majority(ClassifierMixin, BaseEstimator):
    """Always answers with the commonest class: the error to beat."""

    def fit(self, X: Data, y: Labels) -> Self:
        self.classes_, counts = np.unique(y, return_counts=True)
        self.priors_ = counts / len(y)
        return self

    def predict(self, X: Data) -> Labels:
        return self.classes_[np.full(X.shape[0], self.priors_.argmax())]

    def predict_proba(self, X: Data) -> Matrix:
        return np.tile(self.priors_, (X.shape[0], 1))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The outcome of `compare`. It prints as a recommendation, warnings and a table.

    Attributes
    ----------
    notes : list of str
        Anything that was left out or may spoil the result, and last, how it was measured.
    """

    notes: list[str]
    _rows: list[Standing]
    _data: Dataset
    # Older pickles lack the fields below, and so find these defaults on the class.
    _advice: Recommendation | None = None
    _chosen: Any = None  # the recommended classifier, not yet fitted
    _units: Any = None

    @cached_property
    def best(self) -> Pipeline:
        """The recommended classifier with its preprocessing, fitted on all the compared rows.

        It predicts from a Dataset or a data frame, whose columns it matches by name, or from a
        matrix. It is fitted when first asked for, and can be pickled.
        """
        if self._advice is None or self._chosen is None:
            raise UserError("This comparison holds no classifier that ran. Run compare again.")
        data = without_empty_columns(self._data)
        steps = pipeline(self._chosen, data)
        if self._advice.choice.tuned:
            search = grid_search(self._chosen, data, self._units, np.arange(len(data.y)))
            steps.set_params(**search.best_params_ if search else {})
        return Pipeline([("columns", TrainingColumns()), *steps.steps]).fit(self._data, data.y)

    @property
    def table(self) -> pd.DataFrame:
        """The figures, with a row for each classifier. Errors are fractions; `_se` is ±."""
        rows = [{k: v for k, v in vars(row).items() if k != "trials"} for row in self._rows]
        return pd.DataFrame(rows).set_index("name")

    def write_html(self, path: str | os.PathLike[str]) -> None:
        """Write one self-contained page. An earlier report is replaced, but no other file."""
        write_page(
            Path(path), self._rows, without_empty_columns(self._data), self.notes, self._advice
        )

    def _write_predictions(self, new: Dataset, path: Path) -> str:
        return write_predictions(path, self.best, self._data, new)

    _check_destination = staticmethod(check_destination)
    _check_unused = staticmethod(check_unused)

    def __getstate__(self) -> dict[str, Any]:
        """A classifier that cannot be pickled, which has no size, is left behind."""
        if self._advice and np.isnan(self._advice.choice.row.size_bytes):
            return {k: v for k, v in vars(self).items() if k not in ("_chosen", "best")}
        return vars(self)

    def __repr__(self) -> str:
        return as_text(self._rows, self.notes, self._advice)


def compare(
    data: Data,
    y: Data = None,
    estimators: Mapping[str, Any] | Sequence[Any] | None = None,
    *,
    groups: Data = None,
    cv: int = 5,
    tune: bool = False,
    n_jobs: int | None = None,
    random_state: Seed = 0,
    progress: bool = True,
) -> Comparison:
    """Set classifiers side by side on the same stratified folds, beside a majority baseline.

    Missing values are imputed, categories encoded and features scaled inside each fold. C4.5
    alone gets the data as they are. A classifier that fails gets a row that says why. Copies
    of a row stay in one fold.

    Parameters
    ----------
    data : Dataset, or an array, sparse matrix or data frame of shape (m, n)
    y : array of shape (m,), optional
        The labels, unless `data` is a Dataset.
    estimators : dict or list, optional
        Any scikit-learn classifiers, by name. By default, the course's, less any that would
        take many minutes on data of this size.
    groups : array of shape (m,), optional
        The group of each pattern, such as its patient. A group stays in one fold. By default,
        the Dataset's `groups`.
    cv : int
        The number of folds. A class with fewer patterns is left out, with a note.
    tune : bool
        Also measure each of patlab's classifiers after a small grid search inside each fold.
    n_jobs : int, optional
        As in joblib, whose active backend is used. It changes no result but the times.
    random_state : int
        Seeds the folds and the course's classifiers.
    progress : bool
        Show a progress bar once the work has taken a few seconds.

    Examples
    --------
    >>> from patlab.datasets import load_penguins
    >>> from patlab.learners import GaussianNB
    >>> result = compare(load_penguins(), estimators={"Bayes": GaussianNB()}, progress=False)
    >>> (result.table.error < 0.2).to_dict()
    {'Bayes': True, 'majority class': False}
    >>> result.best.predict(load_penguins())[:2].tolist()
    ['Adelie', 'Adelie']
    """
    check_integer("cv", cv, low=2)
    rng = generator(random_state)
    seed = int(random_state if isinstance(random_state, int | np.integer) else rng.integers(2**31))
    whole, notes = usable_classes(as_dataset(data, y, groups), cv)
    data = without_empty_columns(whole)
    units, repeats = find_units(data, cv)
    classifiers = _named(course_classifiers(seed) if estimators is None else estimators)
    classifiers.setdefault(BASELINE, Majority())
    folds = split(data.y, units, cv, seed)

    skipped = {
        name: too_slow(e, *data.X.shape) for name, e in classifiers.items() if estimators is None
    }
    running = [name for name in classifiers if not skipped.get(name)]
    jobs = [
        delayed(run_fold)(classifiers[name], data, units, *fold, tune)
        for name in running
        for fold in folds
    ]
    results = Parallel(n_jobs, return_as="generator")(jobs)
    done = list(tqdm(results, "Comparing", len(jobs), leave=False, delay=3, disable=not progress))
    outcomes = {name: done[i * cv : (i + 1) * cv] for i, name in enumerate(running)}
    rows = [
        summarise(name, e, outcomes.get(name) or [skipped[name]], data.y, units)
        for name, e in classifiers.items()
    ]
    rows.sort(key=lambda row: row.balanced_error if row.trials else np.inf)
    method = (
        f"{cv}-fold cross-validation of {len(data.y):,} patterns; ± is one standard error. "
        "Times and sizes are for one fold."
    )
    if is_text(data.X):
        method += " The values look like counts of words, so all rows are scaled to one length."
    notes += [*repeats, *feature_warnings(data, units), method]
    advice = recommend(rows, data.y, units, of_the_course=estimators is None)
    chosen = clone(classifiers[advice.choice.row.name]) if advice else None
    return Comparison(notes, rows, whole, advice, chosen, units)


def _named(estimators: Mapping[str, Any] | Sequence[Any]) -> dict[str, Any]:
    """The user's classifiers by name; those in a list are named after their classes."""
    if isinstance(estimators, Mapping):
        names, models = [str(name) for name in estimators], list(estimators.values())
    else:
        alone = isinstance(estimators, str) or hasattr(estimators, "fit")
        models = [estimators] if alone else list(estimators)
        names = [type(model).__name__ for model in models]
    for model in models:
        if isinstance(model, type) or not hasattr(model, "fit"):
            raise UserError(f"estimators must be classifiers such as SVC(), not {model!r}.")
    return {
        name if names.count(name) == 1 else f"{name} {names[: i + 1].count(name)}": model
        for i, (name, model) in enumerate(zip(names, models))
    }
