"""The wrapper: a subset is as good as a learner's cross-validated score on it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from statistics import fmean
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import clone, is_classifier
from sklearn.model_selection import check_cv, cross_val_score

from patlab._core.types import Data, Indices, Labels, Seed
from patlab._core.validation import check_flag, encode_classes, generator
from patlab.selection._base import SelectorAroundLearner, number_to_keep
from patlab.selection._scoreboard import SearchResult, Subset, check_jobs
from patlab.selection._sequential import forward_search

Scorer = Callable[[Any, Data, Labels], float]
SHORTCUT_LIMIT = 50_000_000  # numbers that the folds' shortcuts may hold between them: 400 MB


@dataclass
class CrossValidatedScore:
    """subset -> the mean score on the held-out part of each fold. The folds never change.

    A classifier may offer a shortcut, `_subset_predictor(X, codes, queries)`. It does once for
    a fold whatever work the subsets can share, and returns a function from a subset to the
    class codes that `fit` and `predict` would have given for the queries.
    """

    estimator: Any
    X: Data
    y: Labels
    folds: list[tuple[Indices, Indices]]
    scoring: Scorer | None
    n_jobs: int | None

    def __call__(self, subset: Subset) -> float:
        if self.shortcuts:
            scores = [accuracy(subset) for accuracy in self.shortcuts]
        else:
            X, options = self.X[:, list(subset)], {"scoring": self.scoring, "n_jobs": self.n_jobs}
            scores = cross_val_score(
                self.estimator, X, self.y, cv=self.folds, error_score="raise", **options
            )
        # Without the rounding, the same errors in other folds could pass for an improvement.
        return float(f"{fmean(scores):.12g}")

    @cached_property
    def shortcuts(self) -> list[Callable[[Subset], float]]:
        """Each fold's accuracy as a function of the subset, or [] if there is no shortcut."""
        m, n = self.X.shape
        # An inherited shortcut is not used: it knows nothing of what a subclass has changed.
        offered = "_subset_predictor" in vars(type(self.estimator))
        fits = len(self.folds) * n * (m + n) <= SHORTCUT_LIMIT
        if not (offered and fits) or self.scoring is not None or issparse(self.X):
            return []
        return [self._shortcut(train, test) for train, test in self.folds]

    def _shortcut(self, train: Indices, test: Indices) -> Callable[[Subset], float]:
        X, truth = self.X.astype(float, copy=False), self.y[test]
        classes, codes = encode_classes(self.y[train])
        predict = self.estimator._subset_predictor(X[train], codes, X[test])
        return lambda subset: np.count_nonzero(classes[predict(subset)] == truth) / len(truth)

    def __getstate__(self) -> dict[str, Any]:
        """Not every backend can send a closure to a worker, so each makes its own shortcuts."""
        return {name: value for name, value in vars(self).items() if name != "shortcuts"}


def seeded(estimator: Any, rng: np.random.Generator) -> Any:
    """A copy with every unset seed fixed, so that a subset's score is the same in any worker."""
    unset = [
        name
        for name, value in estimator.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    ]
    return clone(estimator).set_params(**{name: int(rng.integers(2**31)) for name in unset})


class WrapperSelector(SelectorAroundLearner):
    """Search for the features on which a learner cross-validates best.

    `score_` is the highest of many noisy estimates, so it is too high. For an unbiased figure,
    put the selector in a pipeline and cross-validate that.

    Parameters
    ----------
    estimator : any scikit-learn classifier, regressor or pipeline
    n_features_to_select : int, optional
        By default the search finds the number.
    search : function (score, n_features, size) -> SearchResult
        One of the seven searches. Set its options with `functools.partial`.
    cv : int, splitter or list of (train, test)
        A number means that many folds, stratified for a classifier and not shuffled.
    n_jobs : int, optional
        The number of joblib workers, or -1 for all. They share out a step's candidates, or the
        folds if the search has one candidate at a time. It does not affect the result.
    scoring : function (fitted model, X, y) -> float, optional
        Higher is better. By default the learner's own `score`: accuracy, or R².
    random_state : int, optional
        Seeds the search, and the learner if its own seed is None.
    progress : bool
        Show a progress bar if the search lasts more than five seconds.

    Attributes
    ----------
    support_ : boolean array of shape (n,)
    subset_, score_, best_by_size_, history_, n_evaluations_
        The search's result.

    Examples
    --------
    >>> from patlab.datasets import make_xor
    >>> from patlab.learners import KNeighborsClassifier
    >>> from patlab.selection import backward_search
    >>> X, y = make_xor(200, n_features=4, random_state=0)
    >>> selector = WrapperSelector(KNeighborsClassifier(), search=backward_search).fit(X, y)
    >>> selector.subset_, selector.transform(X).shape
    ((0, 1), (200, 2))
    """

    def __init__(
        self,
        estimator: Any,
        n_features_to_select: int | None = None,
        search: Callable[..., SearchResult] = forward_search,
        cv: Any = 5,
        n_jobs: int | None = None,
        *,
        scoring: Scorer | None = None,
        random_state: Seed = None,
        progress: bool = True,
    ) -> None:
        self.estimator = estimator
        self.n_features_to_select = n_features_to_select
        self.search = search
        self.cv = cv
        self.n_jobs = n_jobs
        self.scoring = scoring
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: Data, y: Data, groups: Data = None) -> Self:
        """Run the search on patterns (m, n) and targets (m,). `groups` goes to the splitter."""
        X, y = self._check_training_set(X, y)
        n, rng = X.shape[1], generator(self.random_state)
        self._check_parameters(n)
        splitter = check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        folds = list(splitter.split(X, y, groups))

        options = self._search_options(rng)
        fold_jobs = 1 if "n_jobs" in inspect.signature(self.search).parameters else self.n_jobs
        learner = seeded(self.estimator, rng)
        score = CrossValidatedScore(learner, X, y, folds, self.scoring, fold_jobs)
        found = self.search(score, n, self.n_features_to_select, **options)

        self.subset_, self.score_, self.history_ = found.subset, found.score, found.history
        self.best_by_size_, self.n_evaluations_ = found.best_by_size, found.n_evaluations
        self.support_ = np.isin(np.arange(n), found.subset)
        return self

    def _search_options(self, rng: np.random.Generator) -> dict[str, Any]:
        """Those of our settings that the search takes and has not been given already."""
        offered = {"n_jobs": self.n_jobs, "progress": self.progress, "random_state": rng}
        given = self.search.keywords if isinstance(self.search, partial) else {}
        wanted = inspect.signature(self.search).parameters.keys() - given.keys()
        return {name: value for name, value in offered.items() if name in wanted}

    def _check_parameters(self, n: int) -> None:
        check_jobs(self.n_jobs)
        check_flag("progress", self.progress)
        number_to_keep(self.n_features_to_select, n)
        if not callable(self.search):
            raise ValueError(
                f"search must be a function such as floating_search, not {self.search!r}."
            )
        if not (self.scoring is None or callable(self.scoring)):
            raise ValueError(
                f"scoring must be a function of (model, X, y), not {self.scoring!r}. "
                "sklearn.metrics.get_scorer makes one from a name."
            )
