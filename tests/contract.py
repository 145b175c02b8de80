"""What every estimator promises, whatever its method."""

import copy
import warnings

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import ConvergenceWarning, SkipTestWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

from patlab import datasets

NEVER_WAIVED = ("clon", "pickle", "invariance")


def keeps_contract(estimator, waived=None):
    """scikit-learn's checks, less those `waived` as {name: reason}, and patlab's on bad input."""
    assert not [name for name in waived or {} if any(word in name for word in NEVER_WAIVED)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", SkipTestWarning)
        check_estimator(estimator, expected_failed_checks=waived)
        _refuses_bad_input(estimator)


def _refuses_bad_input(estimator):
    X, y = datasets.make_blobs(40, [[0, 0, 0], [3, 3, 3]], random_state=0)
    tags = get_tags(estimator)
    bad = [(np.where(X > 3, np.inf, X), y, "inf"), (X[:0], y[:0], "0 sample")]
    if not tags.input_tags.allow_nan:
        bad.append((np.where(X > 3, np.nan, X), y, "NaN"))
    if tags.target_tags.required:
        bad.append((X, y[:-1], "inconsistent|length"))
    if is_classifier(estimator):
        bad.append((X, np.ones_like(y), "one class"))
    for patterns, labels, cause in bad:
        with pytest.raises(ValueError, match=cause):
            clone(estimator).fit(patterns, labels)

    before = copy.deepcopy((X, y))
    clone(estimator).fit(X, y)
    assert np.array_equal(X, before[0]) and np.array_equal(y, before[1])

    for name, value in estimator.get_params(deep=False).items():
        if type(value) in (int, float) and name not in ("n_jobs", "verbose"):
            with pytest.raises(ValueError, match=name):
                clone(estimator).set_params(**{name: float("nan")}).fit(X, y)
        if type(value) is bool:  # a grid search over an array hands out numpy's booleans
            clone(estimator).set_params(**{name: np.bool_(value)}).fit(X, y)
            with pytest.raises(ValueError, match=f"{name} must be True or False"):
                clone(estimator).set_params(**{name: "no"}).fit(X, y)


def classifies_real_data(classifier, grid, floor=0.9):
    """Accuracy of at least `floor` on four standardised sets, scores to rank by, and a search."""
    for load in (
        datasets.load_iris,
        datasets.load_wine,
        datasets.load_breast_cancer,
        datasets.load_digits,
    ):
        X, y = load()
        test = np.arange(len(y)) % 3 == 0
        model = make_pipeline(StandardScaler(), clone(classifier)).fit(X[~test], y[~test])
        assert model.score(X[test], y[test]) >= floor, load.__name__
    X, y = datasets.load_iris()
    search = GridSearchCV(classifier, grid, cv=2, scoring="roc_auc", error_score="raise")
    assert search.fit(StandardScaler().fit_transform(X), y == "setosa").best_score_ > 0.9
